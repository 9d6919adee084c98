//! `deskhand doctor`: tries each thing that deskhand needs, and says how to mend what fails.
//!
//! The person's apps are only read. Input goes to a window of our own, or is not sent.

mod checks;
#[cfg(target_os = "linux")]
mod linux;
mod report;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use desktop::{Deadline, Desktop};

use report::{Finding, Report};

const EXAMPLES: &str = "\
Examples:
  deskhand doctor
  deskhand headless -- deskhand doctor --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print the findings as one JSON object
    #[arg(long)]
    json: bool,
}

/// An `Err` is a finding that cut the check short.
type Check<'a> = &'a dyn Fn() -> Result<Finding, Finding>;

pub fn run(args: &Args, desktop: &dyn Desktop) -> Result<ExitCode> {
    // A back end takes a window's app to be busy while its main thread is, and one window is ours.
    std::thread::scope(|scope| scope.spawn(|| examine(args, desktop)).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn examine(args: &Args, desktop: &dyn Desktop) -> Result<ExitCode> {
    let mut report = Report::new(args.json);
    let headless = system::headless();
    let apps = desktop.running_apps(&patience());
    report.add(
        "display",
        match &apps {
            Ok(apps) => Finding::ok(format!("{}. Apps running: {}.", system::name(), apps.len())),
            // A machine without a desktop is in good health if it can make a private one.
            Err(cause) if headless.is_ok() && !system::is_expected() => Finding::warning(format!(
                "{cause} To check a private one, run: deskhand headless -- deskhand doctor"
            )),
            Err(cause) => Finding::failed(cause),
        },
    )?;

    let on_desktop: [(&str, Check); 8] = [
        ("accessibility", &|| checks::accessibility(desktop)),
        ("permissions", &|| checks::permissions(desktop)),
        ("lock", &|| checks::lock(desktop)),
        ("tree", &|| checks::tree(desktop, apps.as_deref().unwrap_or_default())),
        ("capture", &|| system::capture(desktop, apps.as_deref().unwrap_or_default())),
        ("input", &|| system::input(desktop)),
        ("portal", &system::portal),
        ("lease", &|| checks::lease(desktop)),
    ];
    for (name, check) in on_desktop {
        let (Ok(finding) | Err(finding)) =
            if apps.is_ok() { check() } else { Err(Finding::skipped("There is no desktop.")) };
        report.add(name, finding)?;
    }
    report.add("ocr", checks::ocr(desktop))?;
    report.add("headless", headless)?;
    report.finish()
}

/// Long enough for a busy machine; only a fault uses it up.
fn patience() -> Deadline {
    Deadline::after(Duration::from_secs(15))
}

#[cfg(target_os = "linux")]
use self::linux as system;

#[cfg(not(target_os = "linux"))]
mod system {
    use super::Finding;
    pub use super::checks::{capture, untried_input as input};

    pub fn name() -> String {
        "This user's desktop".into()
    }

    pub fn is_expected() -> bool {
        true
    }

    pub fn portal() -> Result<Finding, Finding> {
        Ok(Finding::skipped("Only Linux has one."))
    }

    pub fn headless() -> Finding {
        Finding::skipped("Private desktops exist only on Linux.")
    }
}
