//! The parts of the back end that Wine can run, against its Notepad. The saved file is the judge.

#![cfg(windows)]

use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use deskhand_windows::Windows;
use deskhand_windows::pixels::crop;
use desktop::{Button, Change, Deadline, Desktop, Direction, Error, GestureKind, Image, Input};
use desktop::{Launch, Listen, Point, Reach, Read, Rect, Tree, Window};
use tempfile::TempDir;
use testkit::{PATIENCE, eventually, wait_for_file};
use windows::Win32::Foundation::{HWND, POINT, RECT};
use windows::Win32::Graphics::Gdi::ClientToScreen;
use windows::Win32::UI::Accessibility::NotifyWinEvent;
use windows::Win32::UI::Input::KeyboardAndMouse::{
    KEYBD_EVENT_FLAGS, KEYEVENTF_KEYUP, MOUSEEVENTF_LEFTDOWN, MOUSEEVENTF_LEFTUP, keybd_event,
    mouse_event,
};
use windows::Win32::UI::WindowsAndMessaging::{
    EVENT_OBJECT_REORDER, GetCursorPos, GetDesktopWindow, GetWindowRect, HWND_TOPMOST, SWP_NOSIZE,
    SetWindowPos,
};

/// It makes Notepad save as UTF-8.
const BYTE_ORDER_MARK: &str = "\u{feff}";

fn soon() -> Deadline {
    Deadline::after(PATIENCE)
}

/// The tests share one keyboard.
fn desk() -> (Windows, MutexGuard<'static, ()>) {
    static KEYBOARD: Mutex<()> = Mutex::new(());
    (Windows::new(), KEYBOARD.lock().unwrap_or_else(PoisonError::into_inner))
}

fn key(spelling: &str) -> Input {
    Input::Key(spelling.parse().unwrap())
}

struct Notepad<'a> {
    desktop: &'a Windows,
    window: Window,
    file: PathBuf,
    child: Child,
    _folder: TempDir,
}

impl<'a> Notepad<'a> {
    fn open(desktop: &'a Windows, text: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let file = folder.path().join("note.txt");
        std::fs::write(&file, [BYTE_ORDER_MARK, text].concat()).unwrap();
        let child = Command::new("notepad.exe").arg(&file).spawn().unwrap();
        let process = desktop.lineage(child.id())[0];
        let window = eventually(|| {
            let windows = desktop.windows(&process, &soon()).unwrap();
            windows.into_iter().find(|it| it.title.contains("note.txt")).ok_or("no window".into())
        });
        let notepad = Self { desktop, window, file, child, _folder: folder };
        eventually(|| if notepad.is_frontmost() { Ok(()) } else { Err("not in front".into()) });
        notepad
    }

    fn is_frontmost(&self) -> bool {
        let apps = self.desktop.running_apps(&soon()).unwrap();
        apps.iter().any(|app| app.process == self.window.app && app.frontmost)
    }

    #[track_caller]
    fn send(&self, input: Input) {
        self.desktop.send(&self.window, &input, &soon()).unwrap();
    }

    #[track_caller]
    fn assert_saves(&self, text: &str) {
        self.send(key("ctrl+s"));
        let expected = [BYTE_ORDER_MARK, text].concat();
        // Notepad cannot save while the file is open for reading.
        eventually(|| match self.file.metadata().map(|it| it.len() as usize) {
            Ok(length) if length == expected.len() => Ok(()),
            other => Err(format!("its length is {other:?}, not that of {expected:?}")),
        });
        wait_for_file(&self.file, &expected);
    }

    fn open_dialog(&self) -> Window {
        self.send(key("ctrl+o"));
        eventually(|| {
            let first = self.desktop.windows(&self.window.app, &soon()).unwrap().remove(0);
            if first.modal { Ok(first) } else { Err("no dialog".into()) }
        })
    }

    fn picture(&self) -> Image {
        eventually(|| self.desktop.capture(&self.window, &soon()).map_err(|it| it.to_string()))
    }

    /// A point on the left edge of the text, once the picture shows the text there.
    #[allow(unsafe_code)]
    fn first_character(&self) -> Point {
        eventually(|| {
            let (window, mut frame, mut corner) =
                (HWND(self.window.id.0 as _), RECT::default(), POINT::default());
            // SAFETY: Both outputs outlive their calls.
            unsafe {
                GetWindowRect(window, &mut frame).unwrap();
                ClientToScreen(window, &mut corner).unwrap();
            }
            let at = Point { x: corner.x - frame.left + 4, y: corner.y - frame.top + 8 };
            let glyph = crop(&self.picture(), Rect::new(at.x, at.y - 4, 12, 12)).unwrap();
            let has = |shade: fn(u8) -> bool| glyph.pixels.chunks(4).any(|pixel| shade(pixel[1]));
            (has(|it| it < 128) && has(|it| it == 255)).then_some(at).ok_or("no text there".into())
        })
    }

    #[allow(unsafe_code)]
    fn lay_over(&self, other: &Self) {
        let [own, other] = [self, other].map(|it| HWND(it.window.id.0 as _));
        let mut place = RECT::default();
        // SAFETY: `place` outlives the call.
        unsafe {
            GetWindowRect(other, &mut place).unwrap();
            SetWindowPos(own, Some(HWND_TOPMOST), place.left, place.top, 0, 0, SWP_NOSIZE).unwrap();
        }
    }
}

impl Drop for Notepad<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[allow(unsafe_code)]
fn pointer() -> POINT {
    let mut at = POINT::default();
    // SAFETY: `at` outlives the call.
    unsafe { GetCursorPos(&mut at) }.unwrap();
    at
}

/// Presses the keys together, as the person would.
#[allow(unsafe_code)]
fn person_presses(keys: &[u8]) {
    let downs = keys.iter().map(|key| (*key, KEYBD_EVENT_FLAGS(0)));
    for (key, flags) in downs.chain(keys.iter().rev().map(|key| (*key, KEYEVENTF_KEYUP))) {
        // SAFETY: The call takes no pointer.
        unsafe { keybd_event(key, 0, flags, 0) };
    }
}

#[test]
fn a_launched_app_is_listed_until_it_ends() {
    let (desktop, _turn) = desk();
    let command = Launch::Command(vec!["notepad.exe".into()]);
    let process = desktop.launch(&command, &soon()).unwrap().unwrap();
    let app = eventually(|| {
        let apps = desktop.running_apps(&soon()).unwrap();
        apps.into_iter().find(|app| app.process == process).ok_or("not listed".into())
    });
    assert!(app.identity.aliases.contains(&"notepad.exe".into()), "{app:?}");
    assert_eq!(desktop.lineage(process.pid)[1].pid, std::process::id());
    assert_eq!(desktop.is_locked(&soon()), Ok(false));

    let window = desktop.windows(&process, &soon()).unwrap().remove(0);
    desktop.send(&window, &key("alt+F4"), &soon()).unwrap();
    eventually(|| desktop.lineage(process.pid).is_empty().then_some(()).ok_or("it runs".into()));
    assert_eq!(desktop.capture(&window, &soon()), Err(Error::Gone));
}

#[test]
fn without_ui_automation_a_read_gives_the_root_and_says_why() {
    let (desktop, _turn) = desk();
    let notepad = Notepad::open(&desktop, "");
    let read = Read { root: None, reach: Reach::Visible, max_nodes: 100, text_chars: 100 };
    let tree = desktop.read(&notepad.window, &read, &soon()).unwrap();
    let root = &tree[Tree::ROOT];
    assert_eq!((tree.node_count(), &root.name), (1, &notepad.window.title));
    assert!(tree.notes[0].contains("UI Automation"));
    let again = desktop.refresh(&notepad.window, std::slice::from_ref(&root.key), 0..9, &soon());
    assert_eq!(again, Ok(vec![Some(root.clone())]));
}

#[test]
fn any_text_and_chords_arrive() {
    let (desktop, _turn) = desk();
    let notepad = Notepad::open(&desktop, "old");
    notepad.send(key("ctrl+a"));
    notepad.send(Input::Text("Zoë 漢字 😀\r\nb\tc".into()));
    notepad.send(key("ctrl+Home"));
    notepad.send(key("@"));
    notepad.assert_saves("@Zoë 漢字 😀\r\nb\tc");
}

#[test]
fn clicks_and_drags_land_where_the_image_shows() {
    let (desktop, _turn) = desk();
    let notepad = Notepad::open(&desktop, "one two");
    let start = notepad.first_character();
    let end = Point { x: start.x + 200, ..start };
    notepad.send(Input::Click { at: end, button: Button::Left, count: 1 });
    notepad.send(Input::Text("!".into()));
    notepad.assert_saves("one two!");
    notepad.send(Input::Click { at: start, button: Button::Left, count: 2 });
    notepad.send(Input::Text("1 ".into()));
    notepad.assert_saves("1 two!");
    notepad.send(Input::Drag { from: end, to: start });
    notepad.send(Input::Text("all".into()));
    notepad.assert_saves("all");
}

#[test]
fn the_wheel_scrolls() {
    let (desktop, _turn) = desk();
    let lines = |from: usize| (from..200).map(|it| format!("{it}\r\n")).collect::<String>();
    let notepad = Notepad::open(&desktop, &lines(0));
    let at = notepad.first_character();
    notepad.send(Input::Wheel { at, direction: Direction::Down, notches: 2 });
    notepad.send(Input::Click { at, button: Button::Left, count: 1 });
    notepad.send(key("ctrl+shift+Home"));
    notepad.send(key("Delete"));
    notepad.assert_saves(&lines(6));
}

#[test]
fn input_goes_to_its_own_window_and_the_desk_is_put_back() {
    let (desktop, _turn) = desk();
    let (target, other) = (Notepad::open(&desktop, ""), Notepad::open(&desktop, "other"));
    let home = pointer();
    target.send(Input::Click { at: Point { x: 90, y: 120 }, button: Button::Left, count: 1 });
    target.send(Input::Text("mine".into()));
    target.assert_saves("mine");
    desktop.put_back(&soon());
    assert!(other.is_frontmost());
    eventually(|| (pointer() == home).then_some(()).ok_or("the pointer is away".into()));
    other.send(Input::Text("an".into()));
    other.assert_saves("another");
}

#[test]
fn a_covered_window_is_neither_clicked_nor_shown_through() {
    let (desktop, _turn) = desk();
    let (target, cover) = (Notepad::open(&desktop, ""), Notepad::open(&desktop, ""));
    cover.lay_over(&target);
    let click = Input::Click { at: Point { x: 90, y: 120 }, button: Button::Left, count: 1 };
    let stopped = desktop.send(&target.window, &click, &soon()).unwrap_err();
    assert!(matches!((stopped.sent, &stopped.cause), (0, Error::Refused(_))), "{stopped:?}");
    // Wine cannot have a window draw itself, which leaves no honest picture.
    assert!(matches!(desktop.capture(&target.window, &soon()), Err(Error::Failed(_))));
}

#[test]
fn a_dialog_comes_first_and_blocks_its_window() {
    let (desktop, _turn) = desk();
    let notepad = Notepad::open(&desktop, "");
    let dialog = notepad.open_dialog();
    let stopped = desktop.send(&notepad.window, &Input::Text("x".into()), &soon()).unwrap_err();
    assert!(matches!((stopped.sent, &stopped.cause), (0, Error::Refused(_))), "{stopped:?}");
    desktop.send(&dialog, &key("Escape"), &soon()).unwrap();
    eventually(|| {
        desktop.send(&notepad.window, &key("y"), &soon()).map_err(|it| format!("{it:?}"))
    });
    notepad.assert_saves("y");
}

#[test]
fn an_open_menu_is_in_the_picture_and_is_left_open() {
    let (desktop, _turn) = desk();
    let notepad = Notepad::open(&desktop, "");
    let Rect { width, height, .. } = notepad.picture().area;
    let home = pointer();
    let at = Point { x: width - 40, y: height / 2 };
    notepad.send(Input::Click { at, button: Button::Right, count: 1 });
    eventually(|| (notepad.picture().area.width > width).then_some(()).ok_or("no menu".into()));
    desktop.put_back(&soon());
    assert_ne!(pointer(), home);
}

#[test]
fn the_person_is_heard_without_their_letters_and_we_are_not() {
    let (desktop, _turn) = desk();
    let notepad = Notepad::open(&desktop, "");
    let mut gestures = desktop.listen(Listen::Gestures, &soon()).unwrap();
    let mut escapes = desktop.listen(Listen::Escape, &soon()).unwrap();
    notepad.send(key("Escape"));
    for keys in [&[b'Q'][..], &[0xA2, b'A'], &[0x1B]] {
        person_presses(keys);
    }
    let command = |spelling: &str| GestureKind::Command(spelling.parse().unwrap());
    for expected in [GestureKind::Typed, command("ctrl+a"), command("escape")] {
        let heard = gestures.next(&soon()).unwrap().unwrap();
        assert_eq!(heard.kind, expected);
        assert_eq!(heard.target, Some((notepad.window.app.pid, notepad.window.id)));
    }
    assert_eq!(escapes.next(&soon()).unwrap().unwrap().kind, command("escape"));
    assert_eq!(escapes.next(&Deadline::after(Duration::ZERO)), Ok(None));
}

#[test]
fn a_key_that_closes_a_dialog_is_heard_as_the_dialogs() {
    let (desktop, _turn) = desk();
    let notepad = Notepad::open(&desktop, "");
    let dialog = notepad.open_dialog();
    // It has the focus once it has taken a key.
    desktop.send(&dialog, &key("x"), &soon()).unwrap();
    let mut gestures = desktop.listen(Listen::Gestures, &soon()).unwrap();
    person_presses(&[0x1B]);
    eventually(|| match desktop.windows(&dialog.app, &soon()).unwrap().len() {
        1 => Ok(()),
        _ => Err("the dialog is open".into()),
    });
    assert_eq!(gestures.next(&soon()).unwrap().unwrap().target, Some((dialog.app.pid, dialog.id)));
}

#[test]
#[allow(unsafe_code)]
fn the_persons_click_is_heard_in_window_space_and_ours_is_not() {
    let (desktop, _turn) = desk();
    let notepad = Notepad::open(&desktop, "");
    let mut gestures = desktop.listen(Listen::Gestures, &soon()).unwrap();
    let (at, button) = (Point { x: 90, y: 120 }, Button::Left);
    notepad.send(Input::Click { at, button, count: 2 });
    // SAFETY: The call takes no pointer.
    unsafe { mouse_event(MOUSEEVENTF_LEFTDOWN | MOUSEEVENTF_LEFTUP, 0, 0, 0, 0) };
    let heard = gestures.next(&soon()).unwrap().unwrap();
    assert_eq!(heard.kind, GestureKind::Click { at, button });
    assert_eq!(heard.target, Some((notepad.window.app.pid, notepad.window.id)));
    assert_eq!(gestures.next(&Deadline::after(Duration::ZERO)), Ok(None));
}

#[test]
#[allow(unsafe_code)]
fn a_watch_hears_its_own_app_only_and_its_end() {
    let (desktop, _turn) = desk();
    let notepad = Notepad::open(&desktop, "");
    let mut notepads = desktop.watch(&notepad.window.app, &soon()).unwrap();
    let mut own = desktop.watch(&desktop.lineage(std::process::id())[0], &soon()).unwrap();
    // SAFETY: The calls take no pointer. Wine's own windows raise no events, so the test does.
    unsafe { NotifyWinEvent(EVENT_OBJECT_REORDER, GetDesktopWindow(), 0, 0) };
    assert_eq!(own.next(&soon()), Some(Change::Structure));
    drop(notepad);
    assert_eq!(notepads.next(&soon()), Some(Change::Window));
}
