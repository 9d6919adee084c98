//! `deskhand setup`: the entry that connects an agent's host to `deskhand mcp`.

mod flags;
mod host;
mod json;
mod toml;

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use tempfile::NamedTempFile;

use flags::Flags;
use host::Host;

/// The entry's name in every host.
const NAME: &str = "deskhand";

const EXAMPLES: &str = "\
Examples:
  deskhand setup claude --app-name Mousepad --allow-actions
  deskhand setup codex --write --all-apps --allow-actions
  deskhand setup cursor --write --project --headless --allow-actions -- ./my-app";

// `Server` holds the flags of `deskhand mcp`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("list_apps", |flag| flag.hide(true)))]
#[group(skip)]
pub struct Args<Server: clap::Args> {
    /// The program that runs the agent
    host: Host,
    /// Also put the entry in the host's file, keeping all else in it
    #[arg(long)]
    write: bool,
    /// Set it up for the project in this folder, not for this user
    #[arg(long)]
    project: bool,
    #[command(flatten, next_help_heading = "Server flags")]
    server: Flags<Server>,
}

/// How a host starts the server.
struct Entry {
    command: String,
    arguments: Vec<String>,
    /// The names of the variables that the host has to be told to pass on.
    variables: &'static [&'static str],
}

pub fn run(args: Args<impl clap::Args>) -> Result<ExitCode> {
    let Args { host, write, project, server } = args;
    ensure!(!server.has("list-apps"), "--list-apps starts no server, so no host can use it.");
    let program = std::env::current_exe()?.into_os_string().into_string();
    let needs_desktop = cfg!(target_os = "linux") && !server.has("headless");
    let entry = Entry {
        command: program.map_err(|_| anyhow!("deskhand's own path is not valid Unicode."))?,
        arguments: [vec!["mcp".into()], server.words()?].concat(),
        variables: if needs_desktop { host.stripped_variables() } else { &[] },
    };
    host.check(&entry)?;
    let file = host.file(project)?;
    if write {
        let kept = || format!("{} was left as it is", file.display());
        rewrite(&file, |text| host.add(&entry, text)).with_context(kept)?;
    }

    crate::cli::print(&host.add(&entry, "")?)?;
    if !server.has("allow-actions") {
        eprintln!("Without --allow-actions, the agent can only read.");
    }
    if write {
        eprintln!("Written to {}. Restart the host to use it.", file.display());
    } else if let Some(command) = host.add_command(&entry, project) {
        eprintln!("Put this in {} with --write, or run:\n{}", file.display(), shell_line(&command));
    } else {
        eprintln!("Put this in {} with --write.", file.display());
    }
    Ok(ExitCode::SUCCESS)
}

/// Replaces the file in one step, keeping its permissions, its line ends and any link to it.
fn rewrite(file: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<()> {
    let file = if file.is_symlink() { &file.canonicalize()? } else { file };
    let old = match fs::read_to_string(file) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => String::new(),
        other => other?,
    };
    let (mark, text) = old.split_at(if old.starts_with('\u{feff}') { 3 } else { 0 });
    let mut new = change(text)?;
    if text.contains("\r\n") {
        new = new.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    if new == text {
        return Ok(());
    }

    let folder = file.parent().context("it is in no folder")?;
    fs::create_dir_all(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    write!(draft, "{mark}{new}")?;
    if let Ok(found) = file.metadata() {
        ensure!(!found.permissions().readonly(), "it is read-only");
        draft.as_file().set_permissions(found.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    Ok(())
}

/// For a POSIX shell or, on Windows, for PowerShell.
fn shell_line(words: &[String]) -> String {
    let quote = |word: &String| {
        let is_plain = |char: char| char.is_ascii_alphanumeric() || "-_./=:".contains(char);
        // PowerShell keeps a bare `--` from the scripts that npm installs.
        if !word.is_empty() && word.chars().all(is_plain) && !(cfg!(windows) && word == "--") {
            return word.clone();
        }
        format!("'{}'", word.replace('\'', if cfg!(windows) { "''" } else { r"'\''" }))
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}
