use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use super::*;
use crate::process;

/// A user's data folder and a system's, with nothing else installed.
struct Home(TempDir);

impl Home {
    fn with(entries: &[(&str, &str)]) -> Self {
        let home = Self(TempDir::new().unwrap());
        entries.iter().for_each(|(id, keys)| home.install("system", id, keys));
        home
    }

    fn install(&self, place: &str, id: &str, keys: &str) {
        let text = format!("[Desktop Entry]\nType=Application\n{}\n", keys.replace(" | ", "\n"));
        self.write(&format!("{place}/applications/{id}.desktop"), &text);
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    fn apps(&self, more: &[(&str, &str)]) -> Apps {
        let mut session = Session::from_vars(more.iter().copied());
        session.set("XDG_DATA_HOME", self.0.path().join("user"));
        session.set("XDG_DATA_DIRS", self.0.path().join("system"));
        Apps::new(&session)
    }

    fn identify(&self, command: &str, wm_class: &[&str]) -> Identity {
        let program = Program::from_words(shlex::split(command).unwrap());
        identity::identify(&self.apps(&[]).read_entries(), &program, wm_class)
    }

    /// Launches a shell script and gives what it prints.
    fn output_of(&self, script: &str, launch: impl Fn(&str) -> Process) -> (Process, String) {
        let pipe = self.0.path().join("pipe");
        rustix::fs::mkfifoat(rustix::fs::CWD, &pipe, 0o600.into()).unwrap();
        let file = self.write("script", &format!("echo \"$({script})\" >{}", pipe.display()));
        let process = launch(file.to_str().unwrap());
        let mut output = String::new();
        fs::File::open(pipe).unwrap().read_to_string(&mut output).unwrap();
        (process, output)
    }
}

fn names(apps: &Apps) -> Vec<String> {
    let installed = apps.installed().into_iter().map(|app| app.identity);
    installed.map(|app| format!("{}: {}", app.id.unwrap(), app.name)).collect()
}

#[test]
fn only_what_a_menu_would_offer_is_listed() {
    let home = Home::with(&[
        ("kde/plain", "Name=Plain | Exec=true | [Desktop Action new] | Name=New"),
        ("removed", "Name=Removed | Exec=true"),
        ("helper", "Name=Helper | Exec=true | NoDisplay=true"),
        ("vim", "Name=Vim | Exec=true | Terminal=true"),
        ("uninstalled", "Name=Gone | Exec=true | TryExec=no-such-program"),
        ("here", "Name=Here | Exec=true | OnlyShowIn=GNOME;"),
        ("elsewhere", "Name=Elsewhere | Exec=true | OnlyShowIn=KDE;"),
        ("not-here", "Name=Not here | Exec=true | NotShowIn=GNOME;"),
        ("broken", "Name=Broken | Exec=\"true"),
    ]);
    home.install("user", "removed", "Hidden=true");
    let apps = home.apps(&[("XDG_CURRENT_DESKTOP", "ubuntu:GNOME")]);
    assert_eq!(names(&apps), ["here: Here", "kde-plain: Plain"]);
}

#[test]
fn names_follow_the_locale_and_keep_the_original_as_an_alias() {
    let keys = "Name=Files | Name[de]=Dateien | Name[sr@latin]=Datoteke | Name[sr]=Д | Exec=true";
    let home = Home::with(&[("f", keys)]);
    for (locale, name) in [("de_AT.UTF-8", "Dateien"), ("sr_RS@latin", "Datoteke"), ("C", "Files")]
    {
        assert_eq!(names(&home.apps(&[("LANG", locale)])), [format!("f: {name}")]);
    }
    assert_eq!(home.apps(&[("LANG", "de")]).installed()[0].identity.aliases, ["Files", "true"]);
}

#[test]
fn a_process_is_matched_by_its_class_then_by_its_program() {
    let home = Home::with(&[
        ("org.pad", "Name=Pad | Exec=true %U"),
        ("org.pad-settings", "Name=Pad settings | Exec=true --preferences"),
        ("calc", "Name=Calc | Exec=false --calc | StartupWMClass=office-calc"),
        ("writer", "Name=Writer | Exec=false --writer | StartupWMClass=office-writer"),
    ]);
    assert_eq!(home.identify("/bin/true a.txt", &[]).name, "Pad");
    assert_eq!(home.identify("/bin/true --preferences", &[]).name, "Pad settings");
    assert_eq!(home.identify("false", &[]).id, None);
    let office = home.identify("soffice.bin", &["office-calc", "Office-Writer"]);
    assert_eq!(office.id.as_deref(), Some("calc"));
    assert!(office.aliases.contains(&"writer".into()));
}

#[test]
fn a_script_is_not_named_after_its_interpreter() {
    let home = Home::with(&[
        ("python3", "Name=Python | Exec=python3"),
        ("notes", "Name=Notes | Exec=env A=1 python3 /opt/notes/main.py"),
    ]);
    let script = home.identify("python3.11 -I -W ignore /src/main.py", &["Python3"]);
    assert_eq!(script, Identity { name: "main.py".into(), ..Identity::default() });
    assert_eq!(home.identify("python3 /opt/notes/main.py", &[]).name, "Notes");
    assert_eq!(home.identify("python3 main.py", &["chess"]).name, "chess");
    assert_eq!(home.identify("python3 main.py", &["tk", "Tk"]).name, "main.py");
    assert_eq!(home.identify("python3 -m idlelib", &[]).name, "idlelib");
    assert_eq!(home.identify("python3 -c 'secret = 1'", &["tk"]).name, "tk");
    assert_eq!(home.identify("java -cp lib -jar /opt/chess.jar", &[]).name, "chess.jar");
}

#[test]
fn a_terminal_under_another_class_is_still_a_terminal() {
    let home = Home::with(&[
        ("term", "Name=Term | Exec=true | Categories=System;TerminalEmulator;"),
        ("pad", "Name=Pad | Exec=false"),
    ]);
    assert!(home.identify("true -class pad", &["pad"]).terminal);
    assert!(!home.identify("false", &["pad"]).terminal);
}

#[test]
fn an_app_that_is_installed_later_is_recognised() {
    let home = Home::with(&[]);
    let (apps, us) = (home.apps(&[]), process::find(std::process::id()).unwrap());
    assert_eq!(apps.identity(&us, &["late"]).id, None);
    home.install("user", "late", "Name=Late | Exec=true");
    assert_eq!(apps.identity(&us, &["late"]).name, "Late");
}

#[test]
fn the_latest_recorded_use_counts() {
    let home = Home::with(&[
        ("a", "Name=Alpha | Exec=true"),
        ("b", "Name=Beta | Exec=false"),
        ("c", "Name=Never | Exec=cat"),
    ]);
    home.write(
        "user/gnome-shell/application_state",
        r#"<application-state><context id="">
             <application id="a.desktop" score="3" last-seen="500"/>
             <application id="b.desktop" score="1" last-seen="30"/>
           </context></application-state>"#,
    );
    home.write(
        "user/recently-used.xbel",
        r#"<xbel xmlns:bookmark="http://www.freedesktop.org/standards/desktop-bookmarks">
             <bookmark:application name="Alpha" modified="1970-01-01T00:00:10Z" count="1"/>
             <bookmark:application name="Beta" modified="1970-01-01T00:01:00.000000Z" count="1"/>
           </xbel>"#,
    );
    let times: Vec<_> = home.apps(&[]).installed().iter().map(|app| app.last_used).collect();
    let at = |seconds| Some(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds));
    assert_eq!(times, [at(500), at(60), None]);
}

#[test]
fn an_entry_is_launched_without_a_shell() {
    let home = Home::with(&[]);
    let (_, output) = home.output_of(r#"pwd; printf '<%s>' "$@""#, |script| {
        let exec = format!(r#"sh {script} "a \\$b" %U ; 50%% %c"#);
        home.install("user", "app", &format!("Name=My $(app) | Path=/usr | Exec={exec}"));
        home.apps(&[]).launch(&Launch::Installed("app".into())).unwrap()
    });
    assert_eq!(output, "/usr\n<a $b><;><50%><My $(app)>\n");
}

#[test]
fn a_launched_app_is_detached_accessible_and_reaped() {
    let home = Home::with(&[]);
    let report = "cut -d' ' -f6 /proc/$$/stat; readlink /proc/$$/fd/[012]; \
                  echo $QT_LINUX_ACCESSIBILITY_ALWAYS_ON$NO_AT_BRIDGE";
    let (process, output) = home.output_of(report, |script| {
        let command = Launch::Command(vec!["sh".into(), script.into()]);
        home.apps(&[("NO_AT_BRIDGE", "1")]).launch(&command).unwrap()
    });
    assert_eq!(output, format!("{}\n/dev/null\n/dev/null\n/dev/null\n1\n", process.pid));
    let deadline = desktop::Deadline::after(Duration::from_secs(60));
    while process::child(process.pid) == Some(process) {
        std::thread::sleep(deadline.slice().expect("the child stayed a zombie"));
    }
}

#[test]
fn chromium_and_electron_apps_are_told_to_expose_their_pages() {
    let home = Home::with(&[]);
    home.write("editor/chrome_100_percent.pak", "");
    for (program, expected) in [
        ("bin/chromium-browser", "a --force-renderer-accessibility -- b"),
        ("editor/bin/editor", "a --force-renderer-accessibility -- b"),
        ("bin/chromedriver", "a -- b"),
    ] {
        let file = home.write(program, "");
        fs::set_permissions(&file, fs::Permissions::from_mode(0o700)).unwrap();
        let arguments = ["a", "--", "b"].map(OsString::from);
        let words = launch::with_switches(&home.apps(&[]).session, file.as_ref(), &arguments);
        assert_eq!(words.join(" ".as_ref()), expected);
    }
    let flatpak = ["run", "--branch=stable", "org.chromium.Chromium"].map(OsString::from);
    let words = launch::with_switches(&home.apps(&[]).session, "flatpak".as_ref(), &flatpak);
    assert_eq!(words[3], "--force-renderer-accessibility");
}

#[test]
fn a_missing_program_is_named() {
    let launch = Launch::Command(vec!["no-such-program".into()]);
    let error = Home::with(&[]).apps(&[]).launch(&launch).unwrap_err();
    assert_eq!(error.to_string(), "The program \"no-such-program\" was not found.");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_argument_survives_being_quoted_in_an_entry(argument in r#"[a-c é%\\"'$`#;\n]{0,12}"#) {
        let quoted = ['\\', '"', '$', '`']
            .iter()
            .fold(argument.replace('%', "%%"), |text, &it| text.replace(it, &format!("\\{it}")));
        let value = quoted.replace('\\', r"\\").replace('\n', r"\n");
        let text = format!("[Desktop Entry]\nType=Application\nName=A\nExec=true \"{value}\"");
        let entry = Entry::parse("a".into(), &text, &Session::from_vars([("A", "")])).unwrap();
        prop_assert_eq!(entry.command, ["true".to_owned(), argument]);
    }
}
