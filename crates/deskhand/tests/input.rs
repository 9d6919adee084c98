//! Real input on X11: layouts, focus, held keys and the clipboard. xdotool stands for the person.

#![cfg(target_os = "linux")]

use testkit::{Agent, App, Fixture, Headless, PYTHON, Picture, Toolkit, eventually, json, test_on};

test_on!([gtk3, gtk4, qt6, chromium]: any_text_arrives_on_any_layout_and_the_layout_stays);

/// Prints the keys and buttons that are down, in the server's own words.
const HELD: &str = "xinput query-state 'Virtual core XTEST keyboard' | grep =down; \
                    xinput query-state 'Virtual core XTEST pointer' | grep =down; true";

fn shell(desktop: &Headless, script: &str) -> String {
    desktop.run(&["sh", "-c", script]).trim().to_owned()
}

fn held(desktop: &Headless) -> String {
    desktop.run(&["xinput", "--version"]);
    shell(desktop, HELD)
}

fn activate(desktop: &Headless, app: &Fixture) {
    let search = format!("xdotool search --onlyvisible --all --pid {} --name Fixture", app.id());
    shell(desktop, &format!("{search} windowactivate --sync"));
}

fn active_pid(desktop: &Headless) -> String {
    shell(desktop, "xdotool getactivewindow getwindowpid")
}

/// A form with the focus in Name. Text that holds a tab goes in as real keys.
fn form(desktop: &Headless, toolkit: Toolkit) -> (Fixture, Agent) {
    let app = desktop.fixture(toolkit, "form");
    let mut agent = desktop.agent(&app);
    let name = agent.index("text field Name");
    agent.click(&name).ok();
    (app, agent)
}

/// Starts typing into Name, and returns when the first key is in. The rest takes many seconds.
fn begin_long_text(agent: &mut Agent, app: &Fixture, filler: &str) -> u64 {
    let text = filler.repeat(8000 / filler.chars().count()) + "\t";
    let call = agent.client.begin("type_text", json!({"app": app.id(), "text": text}));
    app.wait_for("change Name");
    call
}

/// Runs a GTK 3 script that shows a window with this title, and can `log` to the file `log`.
fn gtk_script(desktop: &Headless, script: &str, title: &str) -> (App, Agent) {
    let start = "import gi; gi.require_version('Gtk', '3.0'); from gi.repository import Gtk, Gdk, GLib\n\
                 log = open('log', 'a', buffering=1, encoding='utf-8').write";
    let app = desktop.open(&[PYTHON, "-c", &format!("{start}\n{script}\nGtk.main()")], title);
    let agent = desktop.agent_for(&app.id, "Window: ");
    (app, agent)
}

fn canvas_centre(agent: &mut Agent) -> (i32, i32) {
    let mut look = || agent.call("get_app_state", json!({})).ok().picture().find(Picture::CANVAS);
    eventually(|| look().ok_or("no canvas".into())).centre()
}

fn any_text_arrives_on_any_layout_and_the_layout_stays(toolkit: Toolkit) {
    const MIXED: &str = "zy ZY @{}\\~|^`€ üÄß éÉ Привет ✓ 😀";
    let chinese: String = ('一'..).step_by(7).take(500).collect();
    let desktop = testkit::headless!();
    let (app, mut agent) = form(&desktop, toolkit);
    // The second setting changes what Ctrl and Shift do together.
    for (setting, text, fields) in [
        ("setxkbmap de", &*chinese, ["Name", "Email"]),
        (
            "setxkbmap us,ru -option grp:ctrl_shift_toggle; xdotool key Caps_Lock",
            "ёq",
            ["Street", "City"],
        ),
    ] {
        shell(&desktop, setting);
        let keyboard = || shell(&desktop, "xkbcomp $DISPLAY - 2>&1; xset q | grep 'LED mask'");
        let before = keyboard();
        agent.type_text(&format!("{text}\t{MIXED}\t")).ok();
        app.wait_for_value(fields[0], text);
        app.wait_for_value(fields[1], MIXED);
        assert!(keyboard() == before, "the keyboard has changed");
    }
    agent.press_key("ctrl+shift+k").ok();
    app.wait_for("key ctrl+shift+k");
    assert_eq!(held(&desktop), "");
}

#[test]
fn five_thousand_keys_arrive_on_a_german_layout() {
    let desktop = testkit::headless!();
    shell(&desktop, "setxkbmap de");
    let xterm = desktop.open(&["xterm", "-T", "Sink", "-e", "sh", "-c", "cat > typed"], "Sink");
    let mut agent = desktop.agent_for(&xterm.id, "Sink");
    let text = "Zwölf Boxkämpfer @ Sylt {€} \\ ~ é 東京 yz, YZ [|]?!\n".repeat(100);
    agent.type_text(&text).ok();
    testkit::wait_for_file(&desktop.home().join("typed"), &text);
}

#[test]
fn keys_left_borrowed_by_a_killed_server_are_used_again_and_given_back() {
    let desktop = testkit::headless!();
    let keymap = || shell(&desktop, "xkbcomp $DISPLAY - 2>&1");
    let (app, mut agent) = form(&desktop, Toolkit::Gtk3);
    let before = keymap();
    begin_long_text(&mut agent, &app, &('一'..).take(400).collect::<String>());
    agent.client.process.kill();
    agent.client.process.wait();
    assert!(keymap() != before, "the server was killed too late");
    assert_eq!(held(&desktop), "");
    desktop.agent(&app).type_text("\t東京").ok();
    app.wait_for_value("Email", "東京");
    assert!(keymap() == before, "the keymap has changed");
}

#[test]
fn typing_stops_when_the_focus_is_taken_and_says_how_far_it_got() {
    let desktop = testkit::headless!();
    let thief = desktop.fixture(Toolkit::Qt6, "logger");
    let (app, mut agent) = form(&desktop, Toolkit::Gtk3);
    let call = begin_long_text(&mut agent, &app, "ab");
    activate(&desktop, &thief);
    let reply = agent.client.finish(call).error("interrupted").has("focus");
    app.sync();
    reply.has(&format!("first {} of", app.value("Name").unwrap().len()));
    thief.sync();
    assert_eq!(thief.keys(), [""; 0]);
    assert_eq!(active_pid(&desktop), thief.id());
}

#[test]
fn keys_wait_for_a_modifier_that_the_person_holds() {
    let desktop = testkit::headless!();
    let (app, mut agent) = form(&desktop, Toolkit::Gtk3);
    shell(&desktop, "xdotool keydown Control_L");
    agent.press_key("a").refused().has("held down");
    assert_ne!(held(&desktop), "", "the person's key was released");
    let call = agent.client.begin("press_key", json!({"app": app.id(), "key": "b"}));
    shell(&desktop, "xdotool keyup Control_L");
    agent.client.finish(call).ok();
    app.assert_effects(&["change Name b"]);
    assert_eq!(held(&desktop), "");
}

#[test]
fn a_cancel_or_a_signal_stops_typing_and_leaves_the_keyboard_as_it_was() {
    for signal in [None, Some("TERM"), Some("INT")] {
        let desktop = testkit::headless!();
        let keymap = || shell(&desktop, "xkbcomp $DISPLAY - 2>&1");
        let (app, mut agent) = form(&desktop, Toolkit::Gtk3);
        let before = keymap();
        let call = begin_long_text(&mut agent, &app, "Aé");
        if let Some(signal) = signal {
            agent.client.process.signal(signal);
            agent.client.process.wait();
        } else {
            agent.client.cancel(call);
            agent.look();
        }
        app.sync();
        let typed = app.value("Name").unwrap();
        assert!(typed.chars().count() < 8000 && typed.replace("Aé", "").len() <= 1, "{signal:?}");
        assert_eq!(held(&desktop), "", "{signal:?}");
        assert!(keymap() == before, "{signal:?} left the keymap changed");
    }
}

#[test]
fn a_drag_that_is_cut_short_lets_go_where_it_began() {
    for signal in [None, Some("TERM")] {
        let desktop = testkit::headless!();
        let app = desktop.fixture(Toolkit::Gtk3, "views");
        let mut agent = desktop.agent(&app);
        let (x, y) = canvas_centre(&mut agent);
        // The app stalls as soon as it is pressed, which holds the drag up.
        app.command(json!({"do": "freeze", "ms": 1500, "on": "Canvas"}));
        let path = json!({"app": app.id(), "from_x": x, "from_y": y, "to_x": x + 100, "to_y": y});
        let call = agent.client.begin("drag", path);
        app.wait_for("press Canvas");
        match signal {
            Some(signal) => agent.client.process.signal(signal),
            None => agent.client.cancel(call),
        }
        app.wait_for("release Canvas 0 0");
        assert_eq!(held(&desktop), "", "{signal:?}");
    }
}

#[test]
fn the_clipboard_is_left_alone() {
    let desktop = testkit::headless!();
    let (app, mut agent) = form(&desktop, Toolkit::Gtk3);
    agent.type_text("copied").ok();
    agent.press_key("ctrl+a").ok();
    agent.press_key("ctrl+c").ok();
    agent.type_text("\t東京 😀\t").ok();
    agent.press_key("ctrl+v").ok();
    app.assert_effects(&["change Name copied", "change Email 東京 😀", "change Street copied"]);
}

#[test]
fn the_pointer_and_the_active_window_are_put_back() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Gtk3, "views");
    let other = desktop.fixture(Toolkit::Qt6, "logger");
    activate(&desktop, &other);
    shell(&desktop, "xdotool mousemove 7 9");
    let mut agent = desktop.agent(&app);
    let (x, y) = canvas_centre(&mut agent);
    agent.call("click", json!({"x": x, "y": y})).ok();
    agent.press_key("F6").ok();
    app.wait_for("press Canvas 1");
    app.wait_for("key f6");
    eventually(|| (active_pid(&desktop) == other.id()).then_some(()).ok_or("not put back".into()));
    assert!(shell(&desktop, "xdotool getmouselocation").starts_with("x:7 y:9 "));
    other.assert_effects(&[]);
    assert_eq!(other.keys(), [""; 0]);
}

#[test]
fn keys_do_not_overtake_a_click_that_the_window_manager_holds_back() {
    let desktop = testkit::headless!();
    let (app, mut agent) = form(&desktop, Toolkit::Gtk3);
    agent.call("get_app_state", json!({})).ok();
    let (x, y) = app.locate("City").centre();
    let manager = shell(&desktop, "xprop -root _OPENBOX_PID | cut -d= -f2");
    shell(&desktop, &format!("kill -STOP {manager}"));
    agent.call("click", json!({"x": x, "y": y, "screenshot": false}));
    agent.press_key("a").refused();
    shell(&desktop, &format!("kill -CONT {manager}"));
    agent.press_key("b").ok();
    app.assert_effects(&["change City b"]);
}

#[test]
fn a_click_under_a_window_that_stays_on_top_is_refused() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Qt6, "views");
    let cover = desktop.fixture(Toolkit::Gtk3, "logger");
    let mut agent = desktop.agent(&app);
    let (x, y) = canvas_centre(&mut agent);
    agent.call("click", json!({"x": x, "y": y})).refused().has("covers");
    cover.assert_effects(&[]);
    app.assert_effects(&[]);
}

#[test]
fn another_apps_open_menu_gets_none_of_our_keys() {
    let desktop = testkit::headless!();
    let (app, mut agent) = form(&desktop, Toolkit::Qt6);
    agent.client.call("release_control", json!({})).ok();
    let other = desktop.fixture(Toolkit::Gtk3, "views");
    let mut person = desktop.agent(&other);
    let (x, y) = canvas_centre(&mut person);
    person.call("click", json!({"x": x, "y": y, "mouse_button": "right"})).ok().has("Rename");
    person.press_key("Down").ok();
    person.client.close();
    agent.press_key("Return").refused().has("Another program");
    other.sync();
    assert!(other.events().iter().all(|it| it.event != "menu"));
    app.assert_effects(&[]);
}

#[test]
fn a_shortcut_of_the_desktop_is_refused() {
    let desktop = testkit::headless!();
    let (app, mut agent) = form(&desktop, Toolkit::Gtk3);
    let bindings = "\"touch launched\"\n  control + F9\n";
    std::fs::write(desktop.home().join("keys"), bindings).unwrap();
    let _shortcuts = desktop.spawn(&["xbindkeys", "--nodaemon", "--file", "keys"]);
    let launched = desktop.home().join("launched");
    eventually(|| {
        shell(&desktop, "xdotool key ctrl+F9");
        launched.exists().then_some(()).ok_or("the shortcut is not bound".into())
    });
    agent.press_key("ctrl+F9").refused().has("shortcut");
    agent.press_key("ctrl+F8").ok();
    app.wait_for("key ctrl+f8");
}

#[test]
fn a_left_handed_mouse_still_gives_a_left_click() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Gtk3, "views");
    shell(&desktop, "xmodmap -e 'pointer = 3 2 1'");
    let mut agent = desktop.agent(&app);
    let (x, y) = canvas_centre(&mut agent);
    agent.call("click", json!({"x": x, "y": y})).ok();
    assert!(app.wait_for("press Canvas").value.starts_with("1 "));
}

#[test]
fn a_frozen_app_gets_no_input_for_later() {
    let desktop = testkit::headless!();
    let (app, mut agent) = form(&desktop, Toolkit::Gtk3);
    app.process.signal("STOP");
    agent.press_key("F6").refused();
    app.process.signal("CONT");
    agent.press_key("F7").ok();
    app.wait_for("key f7");
    assert_eq!(app.keys(), ["f7"]);
}

/// Chromium is such an app at times, on a busy machine.
#[test]
fn borrowed_keys_wait_for_an_app_that_takes_in_a_new_keymap_only_when_idle() {
    const LATE: &str = "
keymap, known = Gdk.Keymap.get_for_display(Gdk.Display.get_default()), {}
def learn():
    for code in range(8, 256):
        known[code] = Gdk.keyval_to_unicode(keymap.translate_keyboard_state(code, 0, 0).keyval)
learn()
keymap.connect('keys-changed', lambda _: GLib.idle_add(learn))
window = Gtk.Window(title='Late')
window.connect('key-press-event', lambda _, key: log(chr(known[key.hardware_keycode]) + '\\n'))
window.show()";
    let desktop = testkit::headless!();
    let (_app, mut agent) = gtk_script(&desktop, LATE, "Late");
    agent.type_text("東京").ok();
    agent.press_key("é").ok();
    testkit::wait_for_file(&desktop.home().join("log"), "東\n京\né\n");
}

#[test]
fn keys_for_one_window_stay_out_of_the_menu_of_another_in_its_app() {
    const TWO: &str = "
menu, item = Gtk.Menu(), Gtk.MenuItem(label='Erase', visible=True)
menu.append(item)
item.connect('activate', lambda _: log('erased\\n'))
one, two = Gtk.Window(title='One'), Gtk.Window(title='Two')
two.connect('key-press-event', lambda _, key: menu.popup_at_widget(two, 5, 1, key))
one.show()
two.show()";
    let desktop = testkit::headless!();
    let (_app, mut agent) = gtk_script(&desktop, TWO, "Two");
    let mut press_in = |window: &str, key: &str| {
        agent.call("get_app_state", json!({"window": window, "screenshot": false})).ok();
        agent.press_key(key)
    };
    press_in("Two", "F6").ok();
    press_in("Two", "Down").ok();
    press_in("One", "Return").refused().has("open menu");
    press_in("Two", "Return").ok();
    testkit::wait_for_file(&desktop.home().join("log"), "erased\n");
}

#[test]
fn a_context_menu_stays_open_in_a_slow_app_that_has_just_lost_the_focus() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Qt6, "views");
    let other = desktop.fixture(Toolkit::Qt6, "logger");
    shell(&desktop, "xdotool search --name 'Fixture logger' windowmove --sync 1200 700");
    let mut agent = desktop.agent(&app);
    let (x, y) = canvas_centre(&mut agent);
    activate(&desktop, &app);
    app.command(json!({"do": "freeze", "ms": 400, "on": "Canvas"}));
    // Qt acts on a loss of the focus a moment after it hears of it, which is now with the click.
    app.process.signal("STOP");
    activate(&desktop, &other);
    let click = json!({"app": app.id(), "x": x, "y": y, "mouse_button": "right"});
    let call = agent.client.begin("click", click);
    app.process.signal("CONT");
    agent.client.finish(call).ok();
    app.sync();
    agent.wait_for("Rename");
}
