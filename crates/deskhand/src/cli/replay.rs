//! `deskhand replay`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use desktop::Deadline;
use engine::record::Script;
use engine::text::json_line;

use super::one_shot::{CALL_TIME, read_file};
use super::scope::OneApp;
use super::{STOPPED, exit_status, print};

/// Longer than any one step waits.
const STEP_TIME: Duration = Duration::from_secs(30);

const EXAMPLES: &str = "\
Examples:
  deskhand replay --app-name Chromium order.json --set City=Ghent --set Subscribe=false
  deskhand replay --app-name Chromium order.json --from 4
  deskhand replay --app-name Chromium order.json --dry-run";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    app: OneApp,
    /// A steps file, or a recording's .events.jsonl
    file: PathBuf,
    /// Give a control another value than the file does
    #[arg(long, value_name = "LABEL=VALUE")]
    set: Vec<String>,
    /// Begin with this step, counted from 1
    #[arg(long, value_name = "N", default_value_t = 1)]
    from: usize,
    /// Print the steps that would run, and touch nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let mut script = Script::parse(&read_file(&args.file, Script::MAX_BYTES)?)?;
    args.set.iter().try_for_each(|assignment| script.set(assignment))?;
    let total = script.step_count();
    ensure!((1..=total).contains(&args.from), "--from takes a step's number, from 1 to {total}.");
    if args.dry_run {
        return print(&script.listing(args.from)).map(|()| ExitCode::SUCCESS);
    }
    let time = CALL_TIME + STEP_TIME * total as u32;
    let deadline = Deadline::new(time, crate::system::cancel_on_interrupt()?);
    let mut engine = args.app.engine(true, "deskhand replay")?;
    let replay = || engine.replay(args.app.word(), &script, args.from, &deadline);
    let (text, status) = match super::progress::during("replay", replay) {
        Ok(receipt) => {
            (json_line(&receipt), if receipt.stopped_by.is_some() { STOPPED } else { 0 })
        }
        Err(error) => (error.to_string(), exit_status(&error)),
    };
    Ok(print(&text).map_or_else(|error| super::unreported(&error), |()| status.into()))
}
