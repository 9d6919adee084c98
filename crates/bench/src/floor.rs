//! How close a look comes to the time that the app itself needs, and where the rest goes.

use testkit::{Headless, PYTHON, repository};

use crate::Bench;
use crate::contender::Contender;
use crate::race::Race;
use crate::samples::{Samples, figure, times};
use crate::table::Table;
use crate::usage::cpu_milliseconds_during;

#[derive(Default)]
pub struct Floor {
    calls: usize,
    time: Samples,
    /// CPU time during one of deskhand's looks.
    app_busy: f64,
    deskhand_busy: f64,
}

pub fn measure(bench: &Bench, desktop: &Headless, app: &str, deskhand: &mut Contender) -> Floor {
    let pids = [crate::contender::pid(app), deskhand.client.process.pid()];
    let [app_busy, deskhand_busy] = pids.map(|pid| {
        let looks = || (0..bench.rounds).for_each(|_| drop(deskhand.look(false)));
        cpu_milliseconds_during(pid, looks) / f64::from(bench.rounds)
    });
    let script = repository().join("tests/apps/bare_look.py");
    let printed = desktop.run(&[PYTHON, &script.to_string_lossy(), app, &bench.rounds.to_string()]);
    let mut numbers = printed.split_whitespace().map(|word| word.parse::<f64>().expect("a number"));
    let calls = numbers.next().expect("a count") as usize;
    Floor { calls, time: numbers.collect(), app_busy, deskhand_busy }
}

pub fn table(races: &[Race]) -> Table {
    let header =
        ["Scene", "Calls", "Floor", "Look", "Times the floor", "CPU in the app", "CPU in deskhand"];
    let mut table = Table::new("A look beside its floor, in milliseconds", header);
    for (scene, figures) in races {
        let (floor, look) = (&figures.floor, figures.look.ours.median());
        let (Some(least), Some(look)) = (floor.time.median(), look) else { continue };
        table.row([
            scene.title.to_owned(),
            floor.calls.to_string(),
            floor.time.to_string(),
            figure(look),
            times(look / least),
            figure(floor.app_busy),
            figure(floor.deskhand_busy),
        ]);
    }
    table
}
