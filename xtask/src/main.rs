//! Project chores, run as `cargo xtask`.

mod cross_check;
mod fresh_root;
mod layers;
mod package;
mod packages;
mod shell;
mod test;
mod tools;
mod wine;

use anyhow::{Result, ensure};
use clap::Parser;

use shell::{cargo, run};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Chore {
    /// Install what is missing, then run the lints and the tests
    Test {
        /// Also run the slow suites: browsers, LibreOffice, compositors, whole tasks
        #[arg(long)]
        full: bool,
    },
    /// Do a real task over MCP: in Mousepad on a private desktop, or off Linux in a fixture app
    Demo,
    /// Type-check the whole binary for macOS and Windows
    CrossCheck,
    /// Build for Windows and test under Wine
    Wine,
    /// Build a release archive and, on Debian or Ubuntu, a .deb
    Package(package::Args),
    /// Run chores in a new minimal Debian root; needs root
    FreshRoot(fresh_root::Args),
    /// Time deskhand beside cua-driver; `bench --help` lists the parts
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
}

fn main() -> Result<()> {
    std::env::set_current_dir(shell::root())?;
    match Chore::parse() {
        Chore::Test { full } => test::all(full),
        Chore::Demo => demo(),
        Chore::Package(args) => package::all(args),
        Chore::FreshRoot(args) => fresh_root::check(args),
        Chore::CrossCheck => cross_check::all(),
        Chore::Wine => wine::all(),
        Chore::Bench { arguments } => bench(&arguments),
    }
}

fn demo() -> Result<()> {
    let mut demo = cargo("run --quiet --package deskhand-testkit --example demo --");
    if cfg!(target_os = "linux") {
        packages::install(&[packages::DEMO])?;
        demo.arg("note");
    } else {
        demo.arg("form").env("PYTHONPATH", tools::qt()?);
    }
    run(&mut cargo("build --package deskhand"))?;
    run(demo.arg(shell::target().join("debug/deskhand")).arg(shell::target().join("demo.jpg")))
}

fn bench(arguments: &[String]) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "The bench needs a private desktop, which only Linux has.");
    packages::install(&[packages::DEMO, packages::TESTS, packages::FULL, packages::BENCH])?;
    let peer = tools::peer()?;
    run(&mut cargo("build --release --package deskhand"))?;
    let mut bench = cargo("run --quiet --package deskhand-bench --");
    bench.arg("--deskhand").arg(shell::target().join("release/deskhand"));
    bench.arg("--peer").arg(peer).arg("--out").arg(shell::target().join("bench"));
    run(bench.args(arguments))
}
