//! The recorder's judgement, with apps in memory and input in a set order.

use std::sync::mpsc::{self, Receiver, Sender};

use desktop::{Button, Gesture, GestureKind, Gestures, Key, Point, Rect, State, Text, WindowId};

use super::*;
use crate::fake::{APP, Fake, soon};

const FORM: &str = r#"
standard window "Parcel"
  container "Details"
    text field "Entry" settable focused value=""
  button "Go" pressable
"#;
const GROUP: usize = 1;
const ENTRY: usize = 2;
const GO: usize = 3;
const HERE: Rect = Rect::new(0, 0, 10, 10);
const ELSEWHERE: Rect = Rect::new(0, 50, 10, 10);

struct Hands(Receiver<Gesture>);

impl Gestures for Hands {
    fn next(&mut self, deadline: &Deadline) -> desktop::Result<Option<Gesture>> {
        Ok(deadline.receive(&self.0).ok())
    }
}

struct Session {
    recorder: Recorder,
    hands: Sender<Gesture>,
    files: Files,
    _folder: tempfile::TempDir,
}

fn form() -> Fake {
    let app = Fake::new(FORM);
    app.world().node(GO).bounds = Some(HERE);
    app
}

impl Session {
    fn of(apps: &[&Fake]) -> Self {
        let follow = |app: &&Fake| Followed::start(app.engine(false).open(APP, &soon())?);
        let apps = apps.iter().map(follow).collect::<Result<_>>().unwrap();
        let (_folder, (hands, input)) = (tempfile::tempdir().unwrap(), mpsc::channel());
        let files = Files::beside(&_folder.path().join("task.json"));
        let journal = Journal::create(&files, Header::new(Vec::new(), false)).unwrap();
        let recorder = Recorder::new(journal, apps, Some(Box::new(Hands(input))));
        Self { recorder, hands, files, _folder }
    }

    /// The recorder deals with it before the app does.
    fn give(&mut self, app: &Fake, kind: GestureKind) {
        let target = app.world().process.map(|process| (process.pid, WindowId(1)));
        self.hands.send(Gesture { target, kind }).unwrap();
        self.recorder.turn().unwrap();
    }

    fn click(&mut self, app: &Fake, Rect { x, y, .. }: Rect) {
        self.give(app, GestureKind::Click { at: Point { x, y }, button: Button::Left });
    }

    fn enter(&mut self, app: &Fake, text: &str) {
        self.give(app, GestureKind::Typed);
        app.world().node(ENTRY).text = Some(Text::whole(text));
        self.pause();
    }

    fn pause(&mut self) {
        while !self.recorder.turn().unwrap() {}
    }

    /// The numbered steps, and the events file.
    fn end(mut self) -> (String, String) {
        self.recorder.finish("stopped").unwrap();
        let script = Script::parse(&std::fs::read(&self.files.steps).unwrap());
        let events = std::fs::read_to_string(&self.files.events).unwrap();
        (script.map_or(String::new(), |script| script.listing(1)), events)
    }
}

#[test]
fn a_password_that_the_first_click_unmasks_stays_secret() {
    let app = form();
    app.world().node(ENTRY).state |= State::PROTECTED;
    let mut session = Session::of(&[&app]);
    session.click(&app, HERE);
    app.world().node(ENTRY).state -= State::PROTECTED;
    session.pause();
    session.enter(&app, "plum-tree");
    let (steps, events) = session.end();
    assert!(steps.contains("2 stop \"A secret") && !events.contains("plum"), "{events}");
}

#[test]
fn a_value_is_taken_out_when_its_group_turns_out_to_name_a_secret() {
    let app = form();
    let mut session = Session::of(&[&app]);
    session.enter(&app, "plum-tree");
    session.click(&app, HERE);
    app.world().node(GROUP).name = "Security code".into();
    session.pause();
    let (steps, events) = session.end();
    assert!(steps.starts_with("1 stop \"A secret") && !events.contains("plum"), "{events}");
}

#[test]
fn a_printable_key_that_a_back_end_lets_out_is_not_written() {
    let app = form();
    let mut session = Session::of(&[&app]);
    session.give(&app, GestureKind::Command(Key::Char('ж').into()));
    let (_, events) = session.end();
    assert!(!events.contains('ж'), "{events}");
}

#[test]
fn a_click_is_not_looked_up_in_a_picture_that_could_not_be_renewed() {
    let changes: [fn(&mut crate::fake::World); 2] = [
        |world| world.node(GO).name = "Delete".into(),
        |world| world.node(GO).bounds = Some(ELSEWHERE),
    ];
    for (change, place) in changes.into_iter().zip([HERE, ELSEWHERE]) {
        let app = form();
        let mut session = Session::of(&[&app]);
        app.world().frozen = true;
        change(&mut app.world());
        session.pause();
        app.world().frozen = false;
        session.click(&app, place);
        let (steps, _) = session.end();
        assert!(steps.starts_with("1 stop"), "{steps}");
    }
}

#[test]
fn a_click_on_a_control_that_is_newer_than_the_picture_is_not_dropped() {
    let app = form();
    let mut session = Session::of(&[&app]);
    app.world().add(0, r#"button "New" pressable"#);
    app.world().node(GO + 1).bounds = Some(ELSEWHERE);
    session.recorder.turn().unwrap();
    session.click(&app, ELSEWHERE);
    let (steps, _) = session.end();
    // On a busy machine the one turn is long enough for a new picture.
    assert!(steps.starts_with("1 stop") || steps == "1 press \"New\"\n", "{steps}");
}

#[test]
fn input_is_not_dropped_in_silence_when_the_lock_cannot_be_told() {
    let app = form();
    let mut session = Session::of(&[&app]);
    app.world().lock_unknown = true;
    session.click(&app, HERE);
    assert!(session.end().0.starts_with("1 stop"));
}

#[test]
fn a_change_to_another_copy_of_the_app_is_a_stop() {
    let (first, second) = (form(), form());
    second.world().process.as_mut().unwrap().pid += 1;
    let mut session = Session::of(&[&first, &second]);
    session.click(&first, HERE);
    session.click(&second, HERE);
    let (steps, _) = session.end();
    assert!(steps.contains("2 stop") && steps.ends_with("3 press \"Go\"\n"), "{steps}");
}

#[test]
fn an_edit_that_keeps_a_long_texts_length_is_a_stop() {
    let (app, length) = (form(), crate::steps::FORM_TEXT + 1);
    app.world().node(ENTRY).text = Some(Text::whole("a".repeat(length)));
    let mut session = Session::of(&[&app]);
    session.enter(&app, &"b".repeat(length));
    assert!(session.end().0.contains("holds over"));
}
