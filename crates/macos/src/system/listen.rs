//! Hears the person's input through an event tap that changes nothing, on a thread of its own.
//!
//! A key's code is turned into a gesture inside the callback, and goes no further.

use std::cell::OnceCell;
use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};

use desktop::{
    Button, Chord, Deadline, Error, Gesture, GestureKind, Gestures, Key, Listen, Point, Result,
    WindowId,
};
use objc2::rc::autoreleasepool;
use objc2_core_foundation::{CFMachPort, CFRetained, CFRunLoop, CFRunLoopSource, CFString};
use objc2_core_graphics::{
    CGEvent, CGEventField, CGEventTapLocation, CGEventTapOptions, CGEventTapPlacement,
    CGEventTapProxy, CGEventType,
};

use super::input::{OUR_MARK, layout};
use super::{access, surfaces};
use crate::input::wheel_direction;
use crate::keys;
use crate::screen::{self, Surface};

/// The most gestures that wait to be asked for.
const BACKLOG: usize = 4096;

pub struct Listener {
    listen: Listen,
    gestures: Receiver<Gesture>,
    /// The window that was last seen in front while keys were hidden.
    hiding: Option<(u32, WindowId)>,
    _running: Running,
}

/// Ends the tap's thread when it is dropped.
struct Running {
    run_loop: CFRetained<CFRunLoop>,
    source: CFRetained<CFRunLoopSource>,
}

// SAFETY: Core Foundation's run loop functions may be called from any thread.
unsafe impl Send for Running {}

impl Drop for Running {
    fn drop(&mut self) {
        // Stopping misses a loop that has not begun, but one without a source ends at once.
        self.source.invalidate();
        self.run_loop.stop();
    }
}

impl Listener {
    pub fn start(listen: Listen, deadline: &Deadline) -> Result<Self> {
        let (gesture_sender, gestures) = mpsc::sync_channel(BACKLOG);
        let (running_sender, running) = mpsc::channel();
        std::thread::spawn(move || run(listen, gesture_sender, running_sender));
        Ok(Self { listen, gestures, hiding: None, _running: deadline.receive(&running)?? })
    }

    /// Typing that cannot be heard is assumed, once, so that a replay stops at a password.
    fn hidden_typing(&mut self) -> Result<Option<Gesture>> {
        let surfaces = if access::hides_keys() { surfaces::on_screen()? } else { Vec::new() };
        let front = screen::front_pid(&surfaces);
        let target = front.and_then(|pid| screen::receiver(&surfaces, pid, None)).map(as_target);
        let is_new = std::mem::replace(&mut self.hiding, target) != target && target.is_some();
        Ok(is_new.then_some(Gesture { target, kind: GestureKind::Typed }))
    }
}

impl Gestures for Listener {
    fn next(&mut self, deadline: &Deadline) -> Result<Option<Gesture>> {
        match deadline.receive(&self.gestures) {
            Ok(gesture) => Ok(Some(gesture)),
            Err(Error::TimedOut) if self.listen == Listen::Gestures => self.hidden_typing(),
            Err(Error::TimedOut | Error::Cancelled) => Ok(None),
            Err(_) => {
                Err(Error::Failed("The input listener stopped, and input was missed.".into()))
            }
        }
    }
}

struct Tap {
    listen: Listen,
    gestures: SyncSender<Gesture>,
    port: OnceCell<CFRetained<CFMachPort>>,
}

fn run(listen: Listen, gestures: SyncSender<Gesture>, started: Sender<Result<Running>>) {
    use CGEventType as Kind;
    let (kinds, options): (&[Kind], _) = match listen {
        Listen::Escape => (&[Kind::KeyDown], CGEventTapOptions::ListenOnly),
        // An event waits for a filter, so its window is found before the event can close it.
        Listen::Gestures => (
            &[
                Kind::KeyDown,
                Kind::LeftMouseDown,
                Kind::RightMouseDown,
                Kind::OtherMouseDown,
                Kind::ScrollWheel,
            ],
            CGEventTapOptions::Default,
        ),
    };
    let tap = Tap { listen, gestures, port: OnceCell::new() };
    // SAFETY: The callback has the documented signature, and `tap` outlives the port, which is
    // invalidated below. At this location an event says which process it is for.
    let port = unsafe {
        CGEvent::tap_create(
            CGEventTapLocation::AnnotatedSessionEventTap,
            CGEventTapPlacement::TailAppendEventTap,
            options,
            kinds.iter().map(|kind| 1 << kind.0).sum(),
            Some(heard),
            ptr::from_ref(&tap).cast_mut().cast(),
        )
    };
    let source =
        port.as_ref().and_then(|port| CFMachPort::new_run_loop_source(None, Some(port), 0));
    let (Some(port), Some(source), Some(run_loop)) = (port, source, CFRunLoop::current()) else {
        let cause = crate::errors::missing_grant("Input Monitoring", None);
        return drop(started.send(Err(Error::Permission(cause))));
    };
    let port = tap.port.get_or_init(|| port);
    let mode = CFString::from_static_str("deskhand.listen");
    run_loop.add_source(Some(&source), Some(&mode));
    // If the caller has given up, this drops `Running`, and the loop ends at once.
    drop(started.send(Ok(Running { run_loop, source })));
    CFRunLoop::run_in_mode(Some(&mode), f64::MAX, false);
    port.invalidate();
}

unsafe extern "C-unwind" fn heard(
    _: CGEventTapProxy,
    kind: CGEventType,
    event: NonNull<CGEvent>,
    tap: *mut c_void,
) -> *mut CGEvent {
    // SAFETY: `tap` is the one in `run`, on this thread.
    let tap = unsafe { &*tap.cast::<Tap>() };
    let missed = match kind {
        CGEventType::TapDisabledByTimeout | CGEventType::TapDisabledByUserInput => {
            // A gap spoils a recording, but a later Esc is still worth hearing.
            if let (Listen::Escape, Some(port)) = (tap.listen, tap.port.get()) {
                CGEvent::tap_enable(port, true);
            }
            tap.listen == Listen::Gestures
        }
        _ => autoreleasepool(|_| {
            let mut is_blind = false;
            let surfaces =
                || surfaces::on_screen().inspect_err(|_| is_blind = true).unwrap_or_default();
            // SAFETY: The event is lent for this call.
            let gesture = gesture(kind, unsafe { event.as_ref() }, tap.listen, surfaces);
            gesture.is_some_and(|gesture| tap.gestures.try_send(gesture).is_err()) || is_blind
        }),
    };
    // A listener with a gap must not pass for whole. Ending the thread makes `next` fail.
    if missed && let Some(run_loop) = CFRunLoop::current() {
        run_loop.stop();
    }
    event.as_ptr()
}

fn as_target(window: &Surface) -> (u32, WindowId) {
    (window.pid, WindowId(window.id.into()))
}

fn gesture(
    kind: CGEventType,
    event: &CGEvent,
    listen: Listen,
    surfaces: impl FnOnce() -> Vec<Surface>,
) -> Option<Gesture> {
    let field = |field| CGEvent::integer_value_field(Some(event), field);
    if field(CGEventField::EventSourceUserData) == OUR_MARK {
        return None;
    }
    let location = CGEvent::location(Some(event));
    let on_screen = Point { x: location.x.floor() as i32, y: location.y.floor() as i32 };
    // Gives the target, and the pointer in its window space.
    let place = |at: Option<Point>| {
        let surfaces = surfaces();
        let pid = field(CGEventField::EventTargetUnixProcessID) as u32;
        let window = screen::receiver(&surfaces, pid, at);
        let origin = window.map(|window| window.frame.corner()).unwrap_or_default();
        (window.map(as_target), on_screen.relative_to(origin))
    };
    match kind {
        CGEventType::KeyDown => {
            let code = field(CGEventField::KeyboardEventKeycode) as u16;
            let kind = keys::gesture(code, CGEvent::flags(Some(event)).0, layout);
            let is_escape = matches!(kind, GestureKind::Command(Chord { key: Key::Escape, .. }));
            (listen == Listen::Gestures || is_escape)
                .then(|| Gesture { target: place(None).0, kind })
        }
        CGEventType::LeftMouseDown | CGEventType::RightMouseDown | CGEventType::OtherMouseDown => {
            let button = match kind {
                CGEventType::LeftMouseDown => Button::Left,
                CGEventType::RightMouseDown => Button::Right,
                _ if field(CGEventField::MouseEventButtonNumber) == 2 => Button::Middle,
                _ => return None,
            };
            let (target, at) = place(Some(on_screen));
            Some(Gesture { target, kind: GestureKind::Click { at, button } })
        }
        // What goes on after the fingers have lifted is not the person's doing.
        CGEventType::ScrollWheel if field(CGEventField::ScrollWheelEventMomentumPhase) == 0 => {
            let direction = wheel_direction(
                field(CGEventField::ScrollWheelEventDeltaAxis1),
                field(CGEventField::ScrollWheelEventDeltaAxis2),
            )?;
            let (target, at) = place(Some(on_screen));
            Some(Gesture { target, kind: GestureKind::Scroll { at, direction } })
        }
        _ => None,
    }
}
