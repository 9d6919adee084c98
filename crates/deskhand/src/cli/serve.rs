//! `deskhand mcp`.

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use desktop::Deadline;
use engine::{ScopeSpec, Settings};
use serde_json::json;

use super::one_shot::all_apps;
use super::scope::Apps;
use crate::tools::{Options, ToolSet, Toolbox};

const START_TIME: Duration = Duration::from_secs(20);

const EXAMPLES: &str = "\
Examples:
  deskhand mcp --app-name Mousepad --allow-actions
  deskhand mcp --tools forms --app-name Chromium --allow-actions
  deskhand mcp --headless --allow-actions -- ./my-app --its-flag";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The tool set to serve
    #[arg(long, value_enum, default_value_t)]
    tools: ToolSet,
    #[command(flatten)]
    apps: Apps,
    /// Let the agent click, type and launch; without this it only reads
    #[arg(long)]
    allow_actions: bool,
    /// Never send an image
    #[arg(long)]
    no_screenshots: bool,
    /// Send every state whole, never as changes
    #[arg(long)]
    full_state: bool,
    /// Do it all on a private desktop (Linux)
    #[arg(long)]
    headless: bool,
    /// Print all running apps and the permissions held, and exit
    #[arg(long, conflicts_with_all = ["ids", "names", "all_apps", "allow_actions", "headless", "command"])]
    list_apps: bool,
    /// A program to launch and put in scope
    #[arg(last = true)]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let scope = ScopeSpec { command: args.command, ..args.apps.spec() };
    scope.check()?;
    ensure!(
        args.tools == ToolSet::Window || args.list_apps || !scope.is_empty(),
        "The forms tools need a scope: add --app ID or --app-name NAME. `deskhand list-apps` shows both."
    );
    if args.headless
        && let Some(status) = super::headless::enter()?
    {
        return Ok(status);
    }
    let options = Options {
        set: args.tools,
        allow_actions: args.allow_actions,
        has_command: !scope.command.is_empty(),
        asks_per_app: scope.is_empty(),
        screenshots: !args.no_screenshots,
        full_state: args.full_state,
    };
    let owner =
        if args.tools == ToolSet::Forms { "deskhand mcp --tools forms" } else { "deskhand mcp" };
    let settings = Settings { scope, allow_actions: args.allow_actions, owner: owner.into() };
    let mut engine = crate::system::engine(args.tools == ToolSet::Window, settings)?;
    let jev = crate::jev::Jev::from_environment();
    jev.iter().for_each(|jev| engine.keep_secret(jev.key()));
    let deadline = Deadline::after(START_TIME);
    if args.list_apps {
        let mut list = all_apps(&engine, &deadline)?;
        let platform = if cfg!(windows) {
            "win32"
        } else if cfg!(target_os = "macos") {
            "darwin"
        } else {
            std::env::consts::OS
        };
        list["permissions"] = json!({
            "accessibility": engine.is_granted("Accessibility", &deadline),
            "screenCapture": engine.is_granted("Screen Recording", &deadline),
            "platform": platform,
        });
        super::print(&engine::text::json_line(&list))?;
    } else {
        // A host may start a second server only to probe it. On a shared desktop, that one must
        // not open the app too, so there the launch waits for the tool list to be asked for.
        if args.headless {
            engine.launch_command(&deadline)?;
        }
        crate::mcp::serve(Toolbox { engine, options, jev, recording: None })?;
    }
    Ok(ExitCode::SUCCESS)
}
