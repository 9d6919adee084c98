//! The benchmark. docs/benchmarks.md gives its method.

mod chart;
mod contender;
mod context;
mod floor;
mod forms;
mod growth;
mod other_apps;
mod peer_tasks;
mod race;
mod samples;
mod scenes;
mod shell;
mod soak;
mod start;
mod table;
mod tasks;
mod usage;
#[cfg(target_os = "linux")]
mod wayland;

use std::cell::RefCell;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Parser;
use testkit::Headless;

use scenes::SCENES;
use table::Table;

/// Measures something, and gives the tables that show it.
type Part = fn(&Bench) -> Vec<Table>;

/// What runs after the scenes when no part is named.
const PARTS: &[(&str, Part)] =
    &[("start", start::run), ("cli", shell::run), ("growth", growth::run)];

/// What runs only when it is named.
const SLOW_PARTS: &[(&str, Part)] = &[
    ("apps", race::run_others),
    ("context", context::run),
    ("soak", soak::run),
    ("tasks", tasks::run),
    #[cfg(target_os = "linux")]
    ("wayland", wayland::run),
];

#[derive(Parser)]
#[command(bin_name = "cargo xtask bench", about)]
pub struct Bench {
    /// What to measure [default: every scene, start, cli and growth]
    #[arg(value_parser = names())]
    parts: Vec<String>,
    /// How often each figure is measured
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// How many workflows the soak runs
    #[arg(long, default_value_t = 1000)]
    workflows: usize,
    /// What the soak draws its workflows and disturbances from
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Leave cua-driver out
    #[arg(long)]
    alone: bool,
    #[arg(long, hide = true)]
    deskhand: PathBuf,
    #[arg(long, hide = true)]
    peer: PathBuf,
    #[arg(long, hide = true)]
    out: PathBuf,
    #[arg(skip)]
    failures: RefCell<Vec<String>>,
}

impl Bench {
    pub fn desktop(&self) -> Headless {
        Headless::start(&self.deskhand)
    }

    /// Notes that deskhand got something wrong, which fails the run once all is printed.
    pub fn fail(&self, what: String) {
        eprintln!("{what:.3000}");
        self.failures.borrow_mut().extend(what.lines().next().map(String::from));
    }

    fn wants(&self, name: &str) -> bool {
        self.parts.iter().any(|part| part == name)
    }
}

fn names() -> Vec<&'static str> {
    let parts = PARTS.iter().chain(SLOW_PARTS).map(|(name, _)| *name);
    SCENES.iter().map(|scene| scene.name).chain(parts).collect()
}

/// The length of a text in `o200k_base` tokens.
pub fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

fn main() -> Result<()> {
    let mut bench = Bench::parse();
    ensure!(bench.deskhand.is_file(), "{} is not built", bench.deskhand.display());
    bench.deskhand = bench.deskhand.canonicalize()?;
    bench.peer = std::path::absolute(&bench.peer)?;
    fs::create_dir_all(&bench.out)?;
    let usual = |name| bench.parts.is_empty() || bench.wants(name);

    let mut report = String::new();
    let mut publish = |tables: Vec<Table>| {
        for table in tables {
            println!("{table}");
            report += &format!("{table}\n");
        }
    };
    let scenes = SCENES.iter().filter(|scene| usual(scene.name));
    let results: Vec<_> = scenes.map(|scene| race::run(&bench, scene)).collect();
    if !results.is_empty() {
        publish(race::tables(&results));
    }
    if results.len() == SCENES.len() {
        fs::write(bench.out.join("benchmarks.svg"), chart::draw(&results))?;
    }
    let slow = SLOW_PARTS.iter().filter(|(name, _)| bench.wants(name));
    for (name, part) in PARTS.iter().filter(|(name, _)| usual(name)).chain(slow) {
        eprintln!("Measuring {name}");
        publish(part(&bench));
    }
    fs::write(bench.out.join("results.md"), report)?;
    eprintln!("The results are in {}", bench.out.display());

    match &bench.failures.borrow()[..] {
        [] => Ok(()),
        failures => bail!("deskhand got these wrong:\n{}", failures.join("\n")),
    }
}
