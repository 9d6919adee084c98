//! Consent on GNOME and KDE, against a portal that grants, denies, stalls or drops the token.
//!
//! The app runs on X11 and deskhand is told of a Wayland session instead, so it knows the app only
//! through accessibility, as it knows a native one.

#![cfg(target_os = "linux")]

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::{Arc, Mutex};

use testkit::{Agent, Fixture, Headless, Reply, Toolkit, eventually, json};
use zbus::export::futures_core::Stream;
use zbus::{Connection, Message, MessageStream, OwnedObjectPath, OwnedVariant, Variant, block_on};

const PATH: &str = "/org/freedesktop/portal/desktop";

type Options = HashMap<String, OwnedVariant>;

#[derive(Clone, Copy, PartialEq)]
enum Person {
    /// With these devices.
    Grants(u32),
    Denies,
    /// Leaves the dialog open, whatever token is offered.
    Stalls,
    /// The portal itself hangs.
    NeverAsked,
}

struct Record {
    person: Person,
    /// The devices that the portal has.
    offered: u32,
    /// The restore token that came with each question.
    tokens: Vec<Option<String>>,
    session: String,
    /// The request that the open dialog belongs to.
    dialog: String,
}

#[derive(Clone)]
struct Portal {
    bus: Connection,
    record: Arc<Mutex<Record>>,
}

impl Portal {
    fn start(desktop: &Headless, person: Person) -> Self {
        let address = &*desktop.variables()["DBUS_SESSION_BUS_ADDRESS"];
        let bus = block_on(zbus::connection::Builder::address(address).build()).unwrap();
        let mut calls = MessageStream::from(&bus);
        for name in ["org.freedesktop.portal.Desktop", "org.gnome.Mutter.ScreenCast"] {
            block_on(bus.request_name(name)).unwrap();
        }
        let record = Record {
            person,
            offered: 3,
            tokens: Vec::new(),
            session: String::new(),
            dialog: String::new(),
        };
        let portal = Self { bus, record: Arc::new(record.into()) };
        let serving = portal.clone();
        std::thread::spawn(move || {
            let mut next =
                || block_on(std::future::poll_fn(|it| Pin::new(&mut calls).poll_next(it)));
            while let Some(Ok(call)) = next() {
                serving.serve(&call);
            }
        });
        portal
    }

    fn serve(&self, call: &Message) {
        let (header, body) = (call.header(), call.body());
        let method = header.member().map(|it| it.to_string()).unwrap_or_default();
        let options: Options = match &*method {
            "CreateSession" => body.deserialize::<(Options,)>().unwrap().0,
            "SelectDevices" | "SelectSources" => {
                body.deserialize::<(OwnedObjectPath, Options)>().unwrap().1
            }
            "Start" => body.deserialize::<(OwnedObjectPath, String, Options)>().unwrap().2,
            "Close" | "Ping" => return block_on(self.bus.reply(&header, &())).unwrap(),
            "Get" => {
                let offered = Variant::from(self.record.lock().unwrap().offered);
                return block_on(self.bus.reply(&header, &offered)).unwrap();
            }
            _ => return,
        };
        let text = |name: &str| {
            options.get(name).map(|it| String::try_from(it.try_clone().unwrap()).unwrap())
        };
        let sender = header.sender().unwrap()[1..].replace('.', "_");
        let request = format!("{PATH}/request/{sender}/{}", text("handle_token").unwrap());
        let mut record = self.record.lock().unwrap();
        let person = record.person;
        if person == Person::NeverAsked {
            return;
        }
        block_on(self.bus.reply(&header, &OwnedObjectPath::try_from(&*request).unwrap())).unwrap();
        match &*method {
            "CreateSession" => {
                record.session =
                    format!("{PATH}/session/{sender}/{}", text("session_handle_token").unwrap())
            }
            "SelectDevices" => record.tokens.push(text("restore_token")),
            "Start" => {
                record.dialog = request;
                drop(record);
                return self.answer(person);
            }
            _ => {}
        }
        self.respond(&request, 0, HashMap::new());
    }

    /// Answers the open dialog, and every later one, in this way.
    fn answer(&self, person: Person) {
        let mut record = self.record.lock().unwrap();
        record.person = person;
        match person {
            Person::Grants(devices) => {
                let streams = vec![(7u32, HashMap::from([("size", Variant::from((1280, 800)))]))];
                let token = format!("token{}", record.tokens.len());
                let results = [
                    ("devices", devices.into()),
                    ("streams", streams.into()),
                    ("restore_token", token.into()),
                ];
                self.respond(&record.dialog, 0, results.into());
            }
            Person::Denies => self.respond(&record.dialog, 1, HashMap::new()),
            Person::Stalls | Person::NeverAsked => {}
        }
    }

    fn respond(&self, request: &str, code: u32, results: HashMap<&str, Variant>) {
        let interface = "org.freedesktop.portal.Request";
        block_on(self.bus.emit_signal(
            None::<&str>,
            request,
            interface,
            "Response",
            &(code, results),
        ))
        .unwrap();
    }

    fn end_session(&self) {
        let (session, interface) =
            (self.record.lock().unwrap().session.clone(), "org.freedesktop.portal.Session");
        block_on(self.bus.emit_signal(
            None::<&str>,
            session,
            interface,
            "Closed",
            &(Options::new(),),
        ))
        .unwrap();
    }

    fn tokens(&self) -> Vec<Option<String>> {
        self.record.lock().unwrap().tokens.clone()
    }
}

struct Stage {
    app: Fixture,
    portal: Portal,
    desktop: Headless,
}

impl Stage {
    fn new(person: Person) -> Self {
        let mut desktop = testkit::headless!();
        let app = desktop.fixture(Toolkit::Gtk3, "form");
        desktop.remove_variable("DISPLAY");
        desktop.set_variable(
            "WAYLAND_DISPLAY",
            &desktop.home().join("no-compositor").to_string_lossy(),
        );
        Self { app, portal: Portal::start(&desktop, person), desktop }
    }

    fn agent(&self) -> Agent {
        self.desktop.agent(&self.app)
    }

    fn token_file(&self) -> PathBuf {
        self.desktop.home().join(".local/state/deskhand/portal-token")
    }
}

/// A default look, which has to deliver the tree whatever becomes of the image.
fn look(agent: &mut Agent) -> Reply {
    agent.call("get_app_state", json!({})).ok().has("Postcode")
}

fn request_access(agent: &mut Agent) -> Reply {
    agent.client.call("request_access", json!({})).ok()
}

#[test]
fn reading_filling_and_the_forms_tools_never_ask() {
    let stage = Stage::new(Person::Denies);
    let mut agent = stage.agent();
    agent.complete(json!([{"operation": "fill", "label": "Name", "value": "Ada"}]));
    stage.app.assert_effects(&["change Name Ada"]);
    agent.client.close();
    let mut forms = stage.desktop.serve(&["--tools", "forms", "--app", &stage.app.id()]);
    forms.call("inspect", json!({"appId": stage.app.id()})).ok().has("Postcode");
    assert_eq!(stage.portal.tokens(), []);
}

#[test]
fn a_refusal_stands_until_access_is_requested_again() {
    let stage = Stage::new(Person::Denies);
    let mut agent = stage.agent();
    eventually(|| {
        Some(look(&mut agent).text).filter(|it| it.contains("declined")).ok_or("no refusal".into())
    });
    agent.press_key("a").refused().has("declined");
    assert_eq!(stage.portal.tokens().len(), 1);
    stage.portal.record.lock().unwrap().person = Person::Grants(3);
    request_access(&mut agent).lacks("not granted");
    stage.app.assert_effects(&[]);
}

#[test]
fn an_open_dialog_holds_up_no_call_and_its_late_answer_counts() {
    let stage = Stage::new(Person::Stalls);
    let mut agent = stage.agent();
    assert!(look(&mut agent).has("waiting for consent").image().is_none());
    agent.press_key("a").refused().has("waiting for consent");
    stage.portal.answer(Person::Grants(3));
    request_access(&mut agent).lacks("not granted");
    assert_eq!(stage.portal.tokens(), [None]);
}

#[test]
fn a_portal_that_hangs_is_an_error() {
    let stage = Stage::new(Person::NeverAsked);
    look(&mut stage.agent()).has("portal does not work");
}

#[test]
fn each_new_token_is_kept_for_its_owner_and_a_dropped_one_is_told() {
    let stage = Stage::new(Person::Grants(3));
    for expected in ["token1", "token2"] {
        request_access(&mut stage.agent()).lacks("not granted").lacks(expected);
        assert_eq!(fs::read_to_string(stage.token_file()).unwrap(), expected);
        assert_eq!(stage.token_file().metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    stage.portal.record.lock().unwrap().person = Person::Stalls;
    look(&mut stage.agent()).has("did not accept the saved one");
    assert_eq!(stage.portal.tokens(), [None, Some("token1".into()), Some("token2".into())]);
}

#[test]
fn sharing_the_screen_alone_allows_no_input() {
    let stage = Stage::new(Person::Grants(0));
    let mut agent = stage.agent();
    request_access(&mut agent).has("Screen Recording: granted").has("Input: not granted");
    agent.press_key("a").refused().has("declined remote interaction");
}

#[test]
fn ending_the_session_ends_the_consent_and_its_token() {
    let stage = Stage::new(Person::Grants(3));
    let mut agent = stage.agent();
    request_access(&mut agent).lacks("not granted");
    stage.portal.end_session();
    eventually(|| {
        Some(agent.press_key("a").refused().text)
            .filter(|it| it.contains("ended"))
            .ok_or("still granted".into())
    });
    assert!(!stage.token_file().exists());
    assert_eq!(stage.portal.tokens().len(), 1);
}

#[test]
fn doctor_tells_which_devices_the_portal_has_and_asks_nobody() {
    let stage = Stage::new(Person::Stalls);
    for (offered, status, detail) in [
        (3, "ok", "The portal offers a keyboard and a pointer"),
        (1, "warning", "The portal offers no pointer"),
        (2, "warning", "The portal offers no keyboard"),
    ] {
        stage.portal.record.lock().unwrap().offered = offered;
        let report = stage.desktop.deskhand(&["doctor"]).output().unwrap().stdout;
        let report = String::from_utf8(report).unwrap();
        assert!(report.contains(&format!("{status:<8} input          {detail}")), "{report}");
    }
    assert_eq!(stage.portal.record.lock().unwrap().session, "");
    stage.app.assert_effects(&[]);
}
