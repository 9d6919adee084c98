//! How deskhand's cost grows with the size of the job.

use testkit::Toolkit::{self, Chromium, Gtk3, Qt6};

use crate::contender::{Contender, Side};
use crate::samples::{Samples, figure};
use crate::scenes::{new_values, time_if_it_holds, was_filled};
use crate::table::Table;
use crate::{Bench, usage};

/// Fields in the form, and how many of the last ones are filled.
const FORMS: [(usize, usize); 5] = [(4, 4), (16, 16), (64, 64), (30, 6), (300, 6)];

const BIG: [(Toolkit, &str, &str, usize); 4] = [
    (Gtk3, "table", "GTK 3 table, rows", 100_000),
    (Qt6, "table", "Qt 6 table, rows", 100_000),
    (Chromium, "links", "Chromium page, links", 5_000),
    (Gtk3, "text", "GTK 3 text, characters", 1_000_000),
];

pub fn run(bench: &Bench) -> Vec<Table> {
    vec![fills(bench), looks(bench)]
}

fn fills(bench: &Bench) -> Table {
    let header = ["Fields in the form", "Filled", "ms", "ms a field"];
    let mut table = Table::new("Growth with fields, on GTK 3", header);
    let desktop = bench.desktop();
    for (size, filled) in FORMS {
        let app = desktop.fixture(Gtk3, &format!("fields {size}"));
        let mut server = Contender::start(bench, &desktop, Side::Deskhand, &app.id());
        let time = Samples::take(bench, &format!("{filled} of {size} fields"), || {
            let fields = new_values((size - filled + 1..=size).map(|n| format!("Field {n}")));
            let reply = server.fill(&fields)?;
            was_filled(&app, &fields).map_err(|why| format!("{why}:\n{reply}"))?;
            time_if_it_holds(&reply, &[])
        });
        let each = time.median().map(|time| figure(time / filled as f64)).unwrap_or_default();
        table.row([size.to_string(), filled.to_string(), time.to_string(), each]);
    }
    table
}

fn looks(bench: &Bench) -> Table {
    let header = ["Content", "Size", "Look with image, ms", "Characters", "Peak MiB"];
    let mut table = Table::new("Growth with content", header);
    let desktop = bench.desktop();
    for (toolkit, scene, title, largest) in BIG {
        for size in [largest / 10, largest] {
            let app = desktop.fixture(toolkit, &format!("{scene} {size}"));
            desktop.agent(&app);
            let mut server = Contender::start(bench, &desktop, Side::Deskhand, &app.id());
            let mut characters = 0;
            let time = Samples::take(bench, &format!("{title}: {size}"), || {
                let state = server.look(true);
                characters = state.text.chars().count();
                state.image().ok_or("no image")?;
                time_if_it_holds(&state, &[app.landmark()])
            });
            let memory = figure(usage::peak_mebibytes(server.client.process.pid()));
            table.row([
                title.into(),
                size.to_string(),
                time.to_string(),
                characters.to_string(),
                memory,
            ]);
        }
    }
    table
}
