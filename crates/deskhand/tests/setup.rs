//! `deskhand setup`: its entries start a server, and writing one keeps the rest of the file.

#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;
use testkit::{Host, Toolkit, Value, headless, json};

const DESKHAND: &str = env!("CARGO_BIN_EXE_deskhand");

/// Each host, its file for a user and its file for a project.
const HOSTS: [(&str, &str, &str); 5] = [
    ("codex", ".codex/config.toml", ".codex/config.toml"),
    ("claude", ".claude.json", ".mcp.json"),
    ("cursor", ".cursor/mcp.json", ".cursor/mcp.json"),
    ("vscode", ".config/Code/User/mcp.json", ".vscode/mcp.json"),
    ("gemini", ".gemini/settings.json", ".gemini/settings.json"),
];

const AWKWARD: &str = r#"-Zoë's "notes" \ `id` $(id) 日本"#;

struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(TempDir::new().unwrap());
        fs::create_dir(home.file("project")).unwrap();
        home
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let file = self.file(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, content).unwrap();
        file
    }

    fn try_setup(&self, arguments: &[&str]) -> Output {
        let mut command = Command::new(DESKHAND);
        command.arg("setup").args(arguments).env_clear().env("HOME", self.0.path());
        command.current_dir(self.file("project")).output().unwrap()
    }

    /// What it printed on its output and as advice.
    #[track_caller]
    fn setup(&self, arguments: &[&str]) -> (String, String) {
        let output = self.try_setup(arguments);
        assert!(output.status.success(), "{output:?}");
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    }
}

/// Our entry, as parsers other than deskhand's read it.
#[track_caller]
fn entry(host: &str, text: &str) -> Value {
    let (json, servers) = match host {
        "codex" => {
            let convert =
                "import json, sys, tomllib; print(json.dumps(tomllib.loads(sys.argv[1])))";
            let output = Command::new("python3").args(["-c", convert, text]).output().unwrap();
            (String::from_utf8(output.stdout).unwrap(), "mcp_servers")
        }
        "vscode" => (text.into(), "servers"),
        _ => (text.into(), "mcpServers"),
    };
    serde_json::from_str::<Value>(&json).expect(text)[servers]["deskhand"].take()
}

fn words(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().map(|word| word.as_str().unwrap()).collect()
}

fn read(file: &Path) -> String {
    fs::read_to_string(file).unwrap()
}

#[test]
fn each_entry_starts_a_server_that_reads_an_app() {
    let desktop = headless!();
    let app = desktop.fixture(Toolkit::Gtk3, "form");
    for (host, ..) in HOSTS {
        let entry = entry(host, &Home::new().setup(&[host, "--app", &app.id()]).0);
        let mut server = desktop.command(entry["command"].as_str().unwrap());
        server.args(words(&entry["args"]));
        // Codex passes on only the variables that the entry names.
        if host == "codex" {
            let kept = [words(&entry["env_vars"]), vec!["HOME", "PATH"]].concat();
            server
                .env_clear()
                .envs(desktop.variables().iter().filter(|it| kept.contains(&&**it.0)));
        } else if host == "gemini" {
            assert_eq!(entry["env"], json!({"XAUTHORITY": "$XAUTHORITY"}));
        }
        testkit::Agent::new(Host::default().connect(server), &app.id()).wait_for(app.landmark());
    }
}

#[test]
fn flags_arrive_unchanged_and_the_program_gets_its_whole_path() {
    let (home, name) = (Home::new(), format!("--app-name={AWKWARD}"));
    for (host, ..) in HOSTS {
        let flags = [host, &name, "--allow-actions", "--", "./my app", "--write", ""];
        let entry = entry(host, &home.setup(&flags).0);
        let program = home.file("project/my app");
        assert_eq!(
            entry["args"],
            json!(["mcp", name, "--allow-actions", "--", program, "--write", ""])
        );
        assert_eq!(entry["command"], json!(Path::new(DESKHAND).canonicalize().unwrap()));
    }
    assert_eq!(home.0.path().read_dir().unwrap().count(), 1, "only --write writes");
}

#[test]
fn the_one_line_command_survives_a_shell() {
    let (_, advice) = Home::new().setup(&["claude", "--", "app", AWKWARD]);
    let line = format!("claude() {{ printf '%s\\n' \"$@\"; }}; {}", advice.lines().last().unwrap());
    let output = Command::new("sh").args(["-c", &line]).output().unwrap();
    let output = String::from_utf8(output.stdout).unwrap();
    assert!(output.starts_with("mcp\nadd\n--scope\nuser\ndeskhand\n--\n/"), "{output}");
    assert!(output.ends_with(&format!("\nmcp\n--\napp\n{AWKWARD}\n")), "{output}");
}

#[test]
fn bad_flags_and_text_that_a_host_would_expand_are_refused() {
    for (flags, cause) in [
        (&["claude", "--write", "--allow-action"][..], "--allow-action"),
        (&["emacs"], "codex"),
        (&["claude", "--write", "--app-name", "${HOME}"], "variable"),
        (&["gemini", "--write", "--app-name", "Ca$h"], "variable"),
    ] {
        let home = Home::new();
        let output = home.try_setup(flags);
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
        assert_eq!(home.0.path().read_dir().unwrap().count(), 1);
    }
}

#[test]
fn writing_creates_the_users_or_the_projects_file() {
    for (host, user, project) in HOSTS {
        let home = Home::new();
        let (printed, _) = home.setup(&[host, "--all-apps", "--write"]);
        assert_eq!(read(&home.file(user)), printed);
        let (printed, _) = home.setup(&[host, "--write", "--project"]);
        assert_eq!(read(&home.file("project").join(project)), printed);
    }
}

#[test]
fn writing_keeps_comments_other_servers_and_the_users_own_keys() {
    let toml = "# mine\nmodel = 'o'  # why\n\n[mcp_servers.deskhand]\ncommand = 'old' # ours\n\
                tool_timeout_sec = 9\n\n[mcp_servers.other]\ncommand = 'x'\n";
    let json = "{\n\t// mine\n\t\"mcpServers\": {\n\t\t\"deskhand\": {\n\t\t\t\"command\": \"old\", // ours\n\
                \t\t\t\"env\": {\"A\": \"1\"},\n\t\t},\n\t\t\"other\": {\"command\": \"x\"},\n\t},\n}\n";
    for (host, name, before) in [("codex", HOSTS[0].1, toml), ("gemini", HOSTS[4].1, json)] {
        // Also as Notepad saves it.
        for before in [before.to_owned(), format!("\u{feff}{}", before.replace('\n', "\r\n"))] {
            let home = Home::new();
            let file = home.write(name, &before);
            home.setup(&[host, "--write", "--all-apps"]);
            let after = read(&file);
            let mut lines = after.split_inclusive('\n');
            for old in
                before.split_inclusive('\n').filter(|it| !it.contains("old") && !it.contains("env"))
            {
                assert!(lines.any(|line| line == old), "{old:?} is missing from:\n{after}");
            }
            assert!(
                after.contains(" ours") && after.contains("--all-apps") && !after.contains("old")
            );
            assert_eq!(after.contains("\"A\": \"1\""), host == "gemini");
            home.setup(&[host, "--write", "--all-apps"]);
            assert_eq!(read(&file), after);
        }
    }
}

#[test]
fn writing_follows_a_link_and_keeps_the_permissions() {
    let home = Home::new();
    let real = home.write("dotfiles/claude", "{}");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, home.file(".claude.json")).unwrap();
    home.setup(&["claude", "--write"]);
    assert_eq!(entry("claude", &read(&real))["args"], json!(["mcp"]));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone() {
    for (host, content, cause) in [
        (0, &b"a = 1\ntoken = \"hunter2"[..], "line 2 is not valid TOML"),
        (0, b"mcp_servers = 3", "not a table"),
        (2, b"{\"mcpServers\": {\"hunter2\": ", "not valid JSON"),
        (2, b"[]", "does not hold an object"),
        (2, b"{\"mcpServers\": []}", "not an object"),
        (2, b"\xff\xfe{\0}\0", "UTF-8"),
    ] {
        let (home, (host, name, _)) = (Home::new(), HOSTS[host]);
        let file = home.write(name, content);
        let output = home.try_setup(&[host, "--write"]);
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(complaint.contains(name) && complaint.contains(cause), "{complaint}");
        assert!(!complaint.contains("hunter2") && !output.status.success(), "{complaint}");
        assert_eq!(fs::read(&file).unwrap(), content);
    }
}

#[test]
fn completions_offer_the_public_commands() {
    let script = r#"source <("$0" completions bash); COMP_WORDS=(deskhand head); COMP_CWORD=1
                    _deskhand deskhand head deskhand; echo "${COMPREPLY[@]}""#;
    let output = Command::new("bash").args(["-c", script, DESKHAND]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "headless\n");
}

#[test]
fn the_help_of_every_command_has_an_example() {
    let help = |command: &str| {
        let output = Command::new(DESKHAND).arg("help").args(command.split_whitespace()).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let overview = help("");
    let lines = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = lines.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"doctor"), "{overview}");
    for command in commands.into_iter().filter(|command| *command != "help") {
        let text = help(command);
        let examples = text.split_once("Examples:").unwrap_or_default().1;
        assert!(examples.contains(&format!("deskhand {command}")), "{text}");
    }
}

#[test]
fn the_help_offers_no_flag_that_starts_no_server() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_deskhand"));
    let help =
        String::from_utf8(command.args(["setup", "--help"]).output().unwrap().stdout).unwrap();
    assert!(help.contains("--full-state") && !help.contains("--list-apps"), "{help}");
}
