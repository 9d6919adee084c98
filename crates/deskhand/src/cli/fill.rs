//! `deskhand fill`. Nothing on the command line can approve; only the window's button does.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use engine::Settings;
use engine::fill::{Status, TIME_LIMIT, Values};
use engine::text::json_line;
use review::fill::{Choice, Setup, Window};

use super::STOPPED;
use super::scope::OneApp;

const EXAMPLES: &str = r#"Examples:
  deskhand fill
  echo '{"Name": "Ada Lovelace", "City": "London"}' > values.json
  deskhand fill --app-name Chromium --file values.json"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_group("OneApp", |group| group.required(false)))]
pub struct Args {
    #[command(flatten)]
    app: Option<OneApp>,
    /// Labels and values, as a JSON object or as two columns
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// How long a review waits for approval
    #[arg(long, value_name = "SECONDS", default_value_t = TIME_LIMIT.as_secs(),
        value_parser = clap::value_parser!(u64).range(1..=TIME_LIMIT.as_secs()))]
    expire_after: u64,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let app = args.app.map(|app| Choice {
        name: app.word().into(),
        word: app.word().into(),
        scope: app.spec(),
    });
    app.iter().try_for_each(|app| app.scope.check())?;
    let values = args.file.as_deref().map(review::fill::load).transpose()?;
    values.as_deref().map(Values::parse).transpose()?;

    let window = Window::default();
    let closer = window.clone();
    crate::system::on_interrupt(move || closer.close())?;
    let last = window.show(Setup {
        app,
        values: values.unwrap_or_default(),
        lifetime: Duration::from_secs(args.expire_after),
        engine: |scope| {
            let settings = Settings { scope, allow_actions: true, owner: "deskhand fill".into() };
            crate::system::engine(true, settings)
        },
        report: |receipt| {
            if let Err(error) = super::print(&json_line(receipt)) {
                eprintln!("deskhand: {error:#}");
            }
        },
    })?;
    let is_done = last.is_some_and(|receipt| receipt.status == Status::Completed);
    Ok(if is_done { ExitCode::SUCCESS } else { STOPPED.into() })
}
