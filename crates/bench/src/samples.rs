//! Repeated measurements of one figure, for one side or for both.

use std::fmt;
use std::time::Duration;

use crate::Bench;
use crate::contender::Side;

/// One measurement, or why it does not count.
pub type Sample = Result<f64, String>;

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

#[derive(Clone, Default)]
pub struct Samples {
    sorted: Vec<f64>,
    failures: usize,
}

impl Samples {
    /// Measures deskhand alone.
    pub fn take(bench: &Bench, what: &str, mut measure: impl FnMut() -> Sample) -> Self {
        Pair::take_for(bench, what, vec![Side::Deskhand], |_| measure()).ours
    }

    fn add(&mut self, value: f64) {
        self.sorted.insert(self.sorted.partition_point(|&other| other < value), value);
    }

    /// There is none once a measurement has failed: the others would flatter.
    pub fn median(&self) -> Option<f64> {
        let last = self.sorted.len().checked_sub(1).filter(|_| self.failures == 0)?;
        Some((self.sorted[last / 2] + self.sorted[last.div_ceil(2)]) / 2.0)
    }
}

impl FromIterator<f64> for Samples {
    fn from_iter<T: IntoIterator<Item = f64>>(values: T) -> Self {
        let mut samples = Self::default();
        values.into_iter().for_each(|value| samples.add(value));
        samples
    }
}

/// The median, then the least and the greatest if they differ.
impl fmt::Display for Samples {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.median(), &self.sorted[..]) {
            (Some(median), [least, .., most]) if figure(*least) != figure(*most) => {
                write!(out, "{} ({}–{})", figure(median), figure(*least), figure(*most))
            }
            (Some(median), _) => out.write_str(&figure(median)),
            (None, _) if self.failures > 0 => out.write_str("failed"),
            (None, _) => Ok(()),
        }
    }
}

/// One figure for deskhand and for its peer.
#[derive(Clone, Default)]
pub struct Pair {
    pub ours: Samples,
    pub theirs: Samples,
}

impl Pair {
    /// Measures the sides in turn, swapping who goes first each round.
    pub fn take(bench: &Bench, what: &str, measure: impl FnMut(Side) -> Sample) -> Self {
        Self::take_for(bench, what, Side::all(bench), measure)
    }

    /// For a figure that does not vary.
    pub fn once(bench: &Bench, mut measure: impl FnMut(Side) -> f64) -> Self {
        let mut pair = Self::default();
        Side::all(bench).into_iter().for_each(|side| pair.of(side).add(measure(side)));
        pair
    }

    fn take_for(
        bench: &Bench,
        what: &str,
        mut sides: Vec<Side>,
        mut measure: impl FnMut(Side) -> Sample,
    ) -> Self {
        /// Lets the app and the other side finish what the last call left them to do.
        const REST: Duration = Duration::from_millis(30);
        let mut pair = Self::default();
        for _ in 0..bench.rounds {
            sides.retain(|&side| {
                std::thread::sleep(REST);
                match measure(side) {
                    Ok(value) => pair.of(side).add(value),
                    Err(why) => {
                        pair.of(side).failures += 1;
                        match side {
                            Side::Deskhand => bench.fail(format!("{what}: {why}")),
                            Side::Peer => eprintln!("{what}, by cua-driver: {why:.1000}"),
                        }
                    }
                }
                pair.of(side).failures == 0
            });
            sides.reverse();
        }
        pair
    }

    fn of(&mut self, side: Side) -> &mut Samples {
        match side {
            Side::Deskhand => &mut self.ours,
            Side::Peer => &mut self.theirs,
        }
    }

    pub fn all_counted(&self) -> bool {
        self.ours.failures + self.theirs.failures == 0
    }

    /// The peer's median over ours: above 1, deskhand is ahead.
    pub fn ratio(&self) -> Option<f64> {
        Some(self.theirs.median()? / self.ours.median()?).filter(|ratio| ratio.is_finite())
    }

    pub fn ratio_cell(&self) -> String {
        self.ratio().map(times).unwrap_or_default()
    }

    /// A row for a table whose header is [`Self::HEADER`].
    pub fn row(&self, name: &str) -> [String; 4] {
        [name.into(), self.ours.to_string(), self.theirs.to_string(), self.ratio_cell()]
    }

    pub const HEADER: [&str; 4] = ["", "deskhand", "cua-driver", "Ratio"];
}

/// A number with as many decimals as matter.
pub fn figure(value: f64) -> String {
    let decimals = usize::from(value.abs() < 20.0 && value.fract() != 0.0);
    format!("{value:.decimals$}")
}

/// Rounded down, so that a near miss does not pass for its target.
pub fn times(ratio: f64) -> String {
    format!("{:.1}×", (ratio * 10.0).floor() / 10.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_failure_voids_the_median() {
        let mut samples = Samples::from_iter([40.0, 1.5, 30.0, 20.0]);
        assert_eq!(samples.to_string(), "25 (1.5–40)");
        samples.failures = 1;
        assert_eq!((samples.median(), samples.to_string()), (None, "failed".into()));
    }
}
