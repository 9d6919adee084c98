//! Times both servers on one scene, in turns.

use std::time::Duration;

use testkit::{Fixture, Headless, PYTHON, Reply, eventually, repository};

use crate::contender::{Contender, Side};
use crate::floor::{self, Floor};
use crate::other_apps::OTHER_APPS;
use crate::samples::{Pair, Sample, Samples, figure, times};
use crate::scenes::{Scene, Window, empty_form, time_if_it_holds, was_filled};
use crate::table::Table;
use crate::{Bench, tokens, usage};

const COLUMNS: [&str; 6] =
    ["First look", "Look", "With image", "Fill six", "Click, new state", "Tokens"];
const IDLE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Figures {
    first_look: Pair,
    pub look: Pair,
    with_image: Pair,
    fill: Pair,
    click: Pair,
    pub tokens: Pair,
    memory: Pair,
    own_memory: Pair,
    idle: Pair,
    toolkit_delay: Samples,
    pub floor: Floor,
}

impl Figures {
    fn columns(&self) -> [&Pair; 6] {
        [&self.first_look, &self.look, &self.with_image, &self.fill, &self.click, &self.tokens]
    }
}

pub type Race = (&'static Scene, Figures);

pub fn run(bench: &Bench, scene: &'static Scene) -> Race {
    eprintln!("Measuring {}", scene.name);
    let desktop = bench.desktop();
    let window = (scene.open)(&desktop);
    let app = window.app();
    let start = |side| Contender::start(bench, &desktop, side, &app);
    let what = |column: &str| format!("{}, {column}", scene.title);
    let judge = |reply: &Reply, side, image: bool| {
        if image && reply.image().is_none() {
            return Err(format!("no image with:\n{reply}"));
        }
        let ours = if side == Side::Deskhand { scene.our_landmarks } else { &[] };
        time_if_it_holds(reply, &[scene.landmarks, ours].concat())
    };
    let look = |contender: &mut Contender, side, image| judge(&contender.look(image), side, image);

    // An app builds its tree for whoever asks first, so both ask before either is timed.
    for side in Side::all(bench) {
        let mut contender = start(side);
        for _ in 0..10 {
            let is_ready = look(&mut contender, side, false).is_ok();
            std::thread::sleep(Duration::from_millis(500));
            if is_ready {
                break;
            }
        }
    }
    let mut figures = Figures {
        first_look: Pair::take(bench, &what("first look"), |side| {
            look(&mut start(side), side, false)
        }),
        ..Figures::default()
    };

    let mut both: Vec<Contender> = Side::all(bench).into_iter().map(start).collect();
    let mut states = [String::new(), String::new()];
    for contender in &mut both {
        contender.look(false);
    }
    figures.look = Pair::take(bench, &what("look"), |side| {
        let reply = both[side as usize].look(false);
        states[side as usize].clone_from(&reply.text);
        judge(&reply, side, false)
    });
    if figures.look.all_counted() {
        figures.tokens = Pair::once(bench, |side| tokens(&states[side as usize]) as f64);
    }
    for side in Side::all(bench) {
        let file = bench.out.join(format!("{}-{}.txt", scene.name, side.name()));
        std::fs::write(file, &states[side as usize]).expect("the results folder");
    }
    figures.with_image =
        Pair::take(bench, &what("with image"), |side| look(&mut both[side as usize], side, true));
    if let (Window::Fixture(app), true) = (&window, scene.has_form) {
        figures.fill = Pair::take(bench, &what("fill"), |side| fill(&mut both[side as usize], app));
    }
    if let (Window::Fixture(app), Some((button, counter))) = (&window, scene.button) {
        figures.click = Pair::take(bench, &what("click"), |side| {
            click(&mut both[side as usize], app, button, counter)
        });
        figures.toolkit_delay =
            Samples::take(bench, &what("bare press"), || Ok(bare_press(&desktop, app, button)));
    }

    let pid = |side: Side| both[side as usize].client.process.pid();
    figures.memory = Pair::once(bench, |side| usage::peak_mebibytes(pid(side)));
    figures.own_memory = Pair::once(bench, |side| usage::own_peak_mebibytes(pid(side)));
    figures.idle = Pair::once(bench, |side| {
        usage::cpu_milliseconds_during(pid(side), || std::thread::sleep(IDLE))
    });
    if scene.has_floor {
        figures.floor = floor::measure(bench, &desktop, &app, &mut both[Side::Deskhand as usize]);
    }
    (scene, figures)
}

/// Fills the form's six fields. It counts if the app saw them and the reply shows them.
pub fn fill(contender: &mut Contender, app: &Fixture) -> Sample {
    let fields = empty_form(app);
    let reply = contender.fill(&fields)?;
    was_filled(app, &fields).map_err(|why| format!("{why}:\n{reply}"))?;
    time_if_it_holds(&reply, &fields.iter().map(|(_, value)| value.as_str()).collect::<Vec<_>>())
}

/// It counts if the app saw exactly one click and the reply shows the counter's new value.
fn click(contender: &mut Contender, app: &Fixture, button: &str, counter: &str) -> Sample {
    let expected = click_times(app).len() + 1;
    let reply = contender.click(button)?;
    app.sync();
    match click_times(app).len() {
        seen if seen == expected => time_if_it_holds(&reply, &[&format!("{counter}: {seen}")]),
        seen => Err(format!("the app saw {seen} clicks, not {expected}:\n{reply}")),
    }
}

/// Milliseconds from a lone accessibility call to the app's handler.
fn bare_press(desktop: &Headless, app: &Fixture, button: &str) -> f64 {
    let earlier = click_times(app).len();
    let script = repository().join("tests/apps/bare_press.py");
    let sent = desktop.run(&[PYTHON, &script.to_string_lossy(), &app.id(), button]);
    let seen = eventually(|| click_times(app).get(earlier).copied().ok_or("no click".into()));
    (seen - sent.trim().parse::<f64>().expect("a time")) * 1000.0
}

fn click_times(app: &Fixture) -> Vec<f64> {
    app.events().iter().filter(|it| it.event == "click").map(|it| it.time).collect()
}

pub fn tables(races: &[Race]) -> Vec<Table> {
    vec![
        ratios(races, "Times better than cua-driver"),
        medians(races, "Milliseconds and tokens"),
        resources(races),
        floor::table(races),
        clicks(races),
    ]
}

/// The same race on apps and pages that are not among the targets.
pub fn run_others(bench: &Bench) -> Vec<Table> {
    let races: Vec<_> = OTHER_APPS.iter().map(|scene| run(bench, scene)).collect();
    let tables = [
        ratios(&races, "Other apps: times better than cua-driver"),
        medians(&races, "Other apps: milliseconds and tokens"),
    ];
    tables.map(Table::without_empty_columns).into()
}

fn ratios(races: &[Race], title: &str) -> Table {
    let mut table = Table::new(title, ["Scene"].into_iter().chain(COLUMNS));
    for (scene, figures) in races {
        let cells =
            figures.columns().into_iter().zip(scene.targets).map(|(pair, target)| {
                match pair.ratio() {
                    Some(ratio) if ratio < target => format!("{} (aim {target})", times(ratio)),
                    _ => pair.ratio_cell(),
                }
            });
        table.row([scene.title.to_owned()].into_iter().chain(cells));
    }
    let looks: Option<Vec<f64>> = races.iter().map(|(_, figures)| figures.look.ratio()).collect();
    if let Some(looks) = looks {
        let mean = looks.iter().product::<f64>().powf(1.0 / looks.len() as f64);
        table.note(format!("The geometric mean of the Look column is {}.", times(mean)));
    }
    table
}

fn medians(races: &[Race], title: &str) -> Table {
    let header = ["Scene", "Server"].into_iter().chain(COLUMNS);
    let mut table = Table::new(title, header);
    for (scene, figures) in races {
        let ours = figures.columns().map(|pair| pair.ours.to_string());
        let theirs = figures.columns().map(|pair| pair.theirs.to_string());
        table.row([scene.title.into(), Side::Deskhand.name().into()].into_iter().chain(ours));
        table.row([String::new(), Side::Peer.name().into()].into_iter().chain(theirs));
    }
    table
}

fn resources(races: &[Race]) -> Table {
    let header = ["Scene", "Peak MiB", "Ratio", "Without program files", "Ratio", "Idle CPU"];
    let mut table = Table::new("Peak memory and idle CPU", header);
    let both = |pair: &Pair| format!("{} / {}", pair.ours, pair.theirs);

    for (scene, Figures { memory, own_memory, idle, .. }) in races {
        let title = scene.title.to_owned();
        table.row([
            title,
            both(memory),
            memory.ratio_cell(),
            both(own_memory),
            own_memory.ratio_cell(),
            both(idle),
        ]);
    }
    table.note(format!(
        "Each pair is deskhand / cua-driver. Idle CPU is milliseconds used in {} seconds.",
        IDLE.as_secs()
    ));
    table
}

fn clicks(races: &[Race]) -> Table {
    let header = ["Scene", "Toolkit's own delay", "deskhand adds", "cua-driver adds"];
    let mut table = Table::new("What a click with its new state costs, in milliseconds", header);
    for (scene, Figures { click, toolkit_delay, .. }) in races {
        let Some(delay) = toolkit_delay.median() else { continue };
        let beyond =
            |side: &Samples| side.median().map(|it| figure(it - delay)).unwrap_or_default();
        let title = scene.title.to_owned();
        table.row([title, toolkit_delay.to_string(), beyond(&click.ours), beyond(&click.theirs)]);
    }
    table
}
