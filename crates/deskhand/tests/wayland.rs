//! The window tools on real compositors, through their real portals.

#![cfg(target_os = "linux")]

use testkit::{
    Agent, Compositor, Fixture, Headless, Picture, Reply, Toolkit, Wayland, eventually, json,
};

macro_rules! test_on_compositors {
    ($compositors:tt: $($name:ident),+ $(,)?) => {
        $(mod $name {
            test_on_compositors!(@each $name $compositors);
        })+
    };
    (@each $name:ident [$($compositor:ident),+]) => {
        $(#[test]
        fn $compositor() {
            super::$name(testkit::Compositor::named(stringify!($compositor)).unwrap());
        })+
    };
}

test_on_compositors!([sway, mutter, kwin]:
    a_form_is_filled_without_consent,
    doctor_tries_input_and_sends_none,
    elements_are_clicked_and_scrolled_at_scale_1_and_2,
    keys_arrive_whole_or_not_at_all,
    a_covering_window_gets_no_input,
    typing_stops_when_the_focus_is_taken,
    popups_are_worked_by_their_actions_or_not_at_all,
    mousepad_saves_through_its_dialog,
    chromium_fills_a_form_and_presses_a_far_button,
);

// KWin 5 sends no pictures of a virtual screen, and has no XWayland here.
test_on_compositors!([sway, mutter]:
    a_drag_goes_between_the_images_pixels_at_scale_1_and_2,
    a_covering_window_is_in_no_image,
    xwayland_and_native_apps_work_side_by_side,
);

const TOOLKITS: [Toolkit; 4] = [Toolkit::Gtk3, Toolkit::Gtk4, Toolkit::Qt6, Toolkit::Chromium];

/// The session ends before the desktop that it runs on.
struct Stage {
    session: Wayland,
    scale: u32,
    desktop: Headless,
}

impl Stage {
    fn new(compositor: Compositor, scale: u32) -> Self {
        let mut desktop = testkit::headless!();
        Self { session: Wayland::start(&mut desktop, compositor, scale), scale, desktop }
    }

    /// An agent for every app, to which the person has granted input and the screen.
    fn agent(&self) -> Agent {
        let mut client = self.desktop.serve(&["--all-apps", "--allow-actions"]);
        let is_granted = || !client.call("request_access", json!({})).text.contains("not granted");
        self.session.consent(&self.desktop, is_granted);
        Agent::new(client, "")
    }

    /// Starts a scene and turns the agent to it.
    fn open(&self, agent: &mut Agent, toolkit: Toolkit, scene: &str) -> Fixture {
        let app = self.desktop.fixture(toolkit, scene);
        agent.app = app.id();
        agent.wait_for(app.landmark());
        app
    }
}

fn canvas(agent: &mut Agent) -> testkit::Area {
    eventually(|| {
        let reply = agent.call("get_app_state", json!({})).ok();
        reply.image().and_then(|_| reply.picture().find(Picture::CANVAS)).ok_or(reply.text)
    })
}

fn a_form_is_filled_without_consent(compositor: Compositor) {
    let stage = Stage::new(compositor, 1);
    for toolkit in [Toolkit::Gtk3, Toolkit::Gtk4, Toolkit::Qt6] {
        let app = stage.desktop.fixture(toolkit, "form");
        stage.desktop.agent(&app).complete(json!([
            {"operation": "fill", "label": "Name", "value": "Zoë 東京"},
            {"operation": "press", "label": "Submit"},
        ]));
        app.assert_effects(&["change Name Zoë 東京", "click Submit", "submit"]);
    }
}

fn doctor_tries_input_and_sends_none(compositor: Compositor) {
    let stage = Stage::new(compositor, 1);
    let app = stage.desktop.fixture(Toolkit::Gtk3, "form");
    let seen = if compositor == Compositor::Sway { "sway took" } else { "The portal offers" };
    // A portal that is still starting offers nothing.
    eventually(|| {
        let report = stage.desktop.deskhand(&["doctor"]).output().unwrap().stdout;
        let report = String::from_utf8(report).unwrap();
        report.contains(&format!("ok       input          {seen}")).then_some(()).ok_or(report)
    });
    app.assert_effects(&[]);
    assert_eq!(app.keys(), [""; 0]);
}

fn at_each_scale(compositor: Compositor, check: impl Fn(&Stage, &mut Agent, Toolkit)) {
    for scale in [1, 2] {
        let stage = Stage::new(compositor, scale);
        let mut agent = stage.agent();
        TOOLKITS.into_iter().for_each(|toolkit| check(&stage, &mut agent, toolkit));
    }
}

/// A double click has no accessibility action, so it goes by the element's bounds.
fn double_click(agent: &mut Agent, element: &str) -> Reply {
    let index = agent.index(element);
    agent.call("click", json!({"element_index": index, "click_count": 2, "screenshot": false}))
}

fn elements_are_clicked_and_scrolled_at_scale_1_and_2(compositor: Compositor) {
    at_each_scale(compositor, |stage, agent, toolkit| {
        let grid = stage.open(agent, toolkit, "grid 20");
        agent.wait_until_it_takes_input(&grid);
        double_click(agent, "button Button 14").ok();
        grid.assert_effects(&["click Button 14", "click Button 14"]);
        drop(grid);
        let app = stage.open(agent, toolkit, "views");
        let item =
            agent.look().lines().into_iter().find(|it| it.text.contains("Parcel 2")).unwrap();
        agent
            .call(
                "scroll",
                json!({"element_index": item.index, "direction": "down", "screenshot": false}),
            )
            .ok();
        app.wait_for("scroll Parcels");
    });
}

fn a_drag_goes_between_the_images_pixels_at_scale_1_and_2(compositor: Compositor) {
    at_each_scale(compositor, |stage, agent, toolkit| {
        let app = stage.open(agent, toolkit, "views");
        agent.wait_until_it_takes_input(&app);
        if (compositor, toolkit, stage.scale) == (Compositor::Mutter, Toolkit::Chromium, 2) {
            // Mutter 43 cuts its picture, and later versions may not. Either is told truly.
            let reply = agent.call("get_app_state", json!({})).ok();
            if reply.image().is_none() {
                return drop(reply.has("only a part"));
            }
        }
        let (seen, real) = (canvas(agent), app.locate("Canvas"));
        let (x, y) = (seen.x + seen.width / 4, seen.y + seen.height / 4);
        agent
            .call("drag", json!({"from_x": x, "from_y": y, "to_x": x + seen.width / 4, "to_y": y}))
            .ok();
        let told =
            format!("{} {}", app.wait_for("press Canvas").value, app.wait_for("drag Canvas").value);
        let wanted = [1, real.width / 4, real.height / 4, real.width / 4, 0];
        let mut misses =
            told.split(' ').zip(wanted).map(|(told, wanted)| told.parse::<i32>().unwrap() - wanted);
        assert!(misses.all(|miss| miss.abs() <= 3), "{toolkit:?}: {told} is not {wanted:?}");
    });
}

fn keys_arrive_whole_or_not_at_all(compositor: Compositor) {
    let stage = Stage::new(compositor, 1);
    let mut agent = stage.agent();
    let foreign: String = "é € 😀 ".chars().chain(('一'..).take(300)).collect();
    for toolkit in [Toolkit::Gtk3, Toolkit::Gtk4, Toolkit::Qt6] {
        let app = stage.open(&mut agent, toolkit, "form");
        let name = agent.index("text field Name");
        agent.click(&name).ok();
        // A tab makes them real keys.
        agent.type_text("Ada @ {x} ~|\t").ok();
        let reply = agent.type_text(&format!("a{foreign}\t"));
        agent.press_key("ctrl+shift+k").ok();
        app.wait_for("key ctrl+shift+k");
        agent.press_key("super+Return").refused().has("shortcut");
        if compositor == Compositor::Sway {
            app.assert_effects(&["change Name Ada @ {x} ~|", &format!("change Email a{foreign}")]);
        } else {
            reply.refused().has("keyboard layout");
            app.assert_effects(&["change Name Ada @ {x} ~|"]);
        }
    }
}

/// Gives a window that has been looked at, and one that has opened over it since.
fn covered(stage: &Stage, agent: &mut Agent) -> (Fixture, Fixture) {
    let app = stage.open(agent, Toolkit::Gtk3, "views");
    agent.wait_until_it_takes_input(&app);
    agent.call("get_app_state", json!({})).ok();
    let cover = stage.open(agent, Toolkit::Qt6, "logger");
    agent.wait_until_it_takes_input(&cover);
    agent.app = app.id();
    (app, cover)
}

fn a_covering_window_gets_no_input(compositor: Compositor) {
    let stage = Stage::new(compositor, 1);
    let mut agent = stage.agent();
    let (app, cover) = covered(&stage, &mut agent);
    let (click, key) = (double_click(&mut agent, "canvas Canvas"), agent.press_key("F6"));
    // GNOME lets nobody raise a window.
    if compositor == Compositor::Mutter {
        click.refused().has("covers");
        key.refused().has("focus");
        app.assert_effects(&[]);
    } else {
        app.wait_for("press Canvas");
        app.wait_for("key f6");
    }
    cover.assert_effects(&[]);
    assert!(cover.keys().iter().all(|key| key == "f8"), "{:?}", cover.keys());
}

fn a_covering_window_is_in_no_image(compositor: Compositor) {
    let stage = Stage::new(compositor, 1);
    let mut agent = stage.agent();
    let _windows = covered(&stage, &mut agent);
    let reply = agent.call("get_app_state", json!({})).ok();
    if compositor == Compositor::Mutter {
        assert!(reply.picture().find(Picture::CANVAS).is_some());
        assert_eq!(reply.picture().find(Picture::LOGGER), None);
    } else {
        assert!(reply.has("lies over").image().is_none());
    }
}

fn typing_stops_when_the_focus_is_taken(compositor: Compositor) {
    let stage = Stage::new(compositor, 1);
    let mut agent = stage.agent();
    let app = stage.open(&mut agent, Toolkit::Gtk3, "form");
    let name = agent.index("text field Name");
    agent.click(&name).ok();
    let call =
        agent.client.begin("type_text", json!({"app": app.id(), "text": "ab".repeat(4900) + "\t"}));
    app.wait_for("change Name");
    let thief = stage.desktop.fixture(Toolkit::Qt6, "logger");
    agent.client.finish(call).error("interrupted").has("focus");
    thief.sync();
    // Wayland cannot check and send in one step, so what is already on its way goes astray.
    // How much depends on the load, but deskhand hears from the app after each burst of 48.
    assert!(thief.keys().len() <= 48, "{:?}", thief.keys());
}

fn xwayland_and_native_apps_work_side_by_side(compositor: Compositor) {
    let mut stage = Stage::new(compositor, 1);
    let mut agent = stage.agent();
    let native = stage.open(&mut agent, Toolkit::Qt6, "form");
    stage.desktop.set_variable("GDK_BACKEND", "x11");
    let x11 = stage.open(&mut agent, Toolkit::Gtk3, "views");
    let (x, y) = canvas(&mut agent).centre();
    agent.call("click", json!({"x": x, "y": y})).ok();
    agent.press_key("é").ok();
    x11.wait_for("press Canvas 1");
    eventually(|| (!x11.keys().is_empty()).then_some(()).ok_or("no key".into()));
    agent.app = native.id();
    let name = agent.index("text field Name");
    agent.set_value(&name, "Ada").outcome("verified");
    native.assert_effects(&["change Name Ada"]);
    assert_eq!(native.keys(), [""; 0]);
}

fn popups_are_worked_by_their_actions_or_not_at_all(compositor: Compositor) {
    let stage = Stage::new(compositor, 1);
    let mut agent = stage.agent();
    for toolkit in TOOLKITS {
        let app = stage.open(&mut agent, toolkit, "controls");
        agent.wait_until_it_takes_input(&app);
        agent.complete(json!([{"operation": "menu", "label": "File > New"}]));
        let choice =
            agent.run_steps(json!([{"operation": "select", "label": "Colour", "value": "Blue"}]));
        // The other toolkits commit an option only when it is clicked.
        if matches!(toolkit, Toolkit::Gtk3 | Toolkit::Chromium) {
            app.assert_effects(&["menu New", "change Colour Blue"]);
        } else {
            choice.has("cannot be clicked");
            app.assert_effects(&["menu New"]);
        }
    }
}

fn mousepad_saves_through_its_dialog(compositor: Compositor) {
    const NOTE: &str = "Crêpes at the café 🙂\n東京 on Friday";
    let stage = Stage::new(compositor, 1);
    let mut agent = stage.agent();
    let mousepad = stage.desktop.spawn(&["mousepad"]);
    agent.app = mousepad.id();
    agent.wait_for("text entry area");
    let file = stage.desktop.home().join("note.txt");
    agent.complete(json!([
        {"operation": "type", "value": NOTE},
        {"operation": "menu", "label": "File > Save As"},
        {"operation": "fill", "label": "Name", "role": "text field", "value": file},
        {"operation": "press", "label": "Save"},
    ]));
    testkit::wait_for_file(&file, NOTE);
}

fn chromium_fills_a_form_and_presses_a_far_button(compositor: Compositor) {
    let stage = Stage::new(compositor, 1);
    let mut agent = stage.agent();
    let form = stage.open(&mut agent, Toolkit::Chromium, "form");
    agent.complete(json!([
        {"operation": "fill", "label": "Name", "value": "Ada Lovelace"},
        {"operation": "check", "label": "Subscribe"},
        {"operation": "press", "label": "Submit"},
    ]));
    form.assert_effects(&[
        "change Name Ada Lovelace",
        "change Subscribe on",
        "click Submit",
        "submit",
    ]);
    drop(form);
    let table = stage.open(&mut agent, Toolkit::Chromium, "table 300");
    let button = agent.query("Order 250").index("button Open");
    agent.click(&button).ok();
    table.assert_effects(&["click Open/Order 250"]);
}
