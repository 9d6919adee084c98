//! A PipeWire video stream. The latest buffer is held back, and copied only when it is asked for.
#![allow(unsafe_code)]

mod ffi;
mod frame;
mod pod;

use std::ffi::{c_char, c_int, c_void};
use std::fmt::Display;
use std::os::fd::{IntoRawFd, OwnedFd};
use std::ptr::{null, null_mut};
use std::sync::{Condvar, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use desktop::{Deadline, Error, Point, Rect, Result};

use self::ffi::{Events, Handle, Hook, PipeWire, StreamBuffer};
pub use self::frame::Frame;
use crate::lock;

const START_TIME: Duration = Duration::from_secs(5);
/// What the compositor has drawn reaches us within two frames.
const IN_FLIGHT: Duration = Duration::from_millis(35);

static EVENTS: Events = Events {
    version: 0,
    destroy: None,
    state_changed,
    control_info: None,
    io_changed: None,
    param_changed,
    add_buffer: None,
    remove_buffer,
    process,
    drained: None,
};

pub struct Stream {
    thread: Handle,
    context: Handle,
    shared: Box<Shared>,
    hook: Box<Hook>,
    /// A stream that never starts costs one wait, not one on every look.
    starting: Deadline,
}

// SAFETY: the handles are used only while the loop's thread is not running, and `Latest` is locked.
unsafe impl Send for Stream {}

/// What the callbacks get.
struct Shared {
    library: &'static PipeWire,
    stream: Handle,
    latest: Mutex<Latest>,
    news: Condvar,
}

#[derive(Default)]
struct Latest {
    size: (u32, u32),
    /// Dequeued, so it stays as it is until it is replaced here.
    buffer: Option<*mut StreamBuffer>,
    frames: u64,
    cursor: Option<Point>,
    ended: bool,
}

pub fn unavailable(cause: impl Display) -> Error {
    Error::Failed(format!(
        "The desktop's screen stream is not available. Is PipeWire running? ({cause})"
    ))
}

impl Stream {
    /// `socket` leads to PipeWire.
    pub fn open(socket: OwnedFd, node: u32) -> Result<Self> {
        static STARTED: Once = Once::new();
        let library = PipeWire::get()?;
        let made = |handle: Handle| {
            if handle.is_null() { Err(unavailable("no connection")) } else { Ok(handle) }
        };
        let shared = Box::new(Shared {
            library,
            stream: null_mut(),
            latest: Mutex::default(),
            news: Condvar::new(),
        });
        let mut this = Self {
            thread: null_mut(),
            context: null_mut(),
            shared,
            hook: Box::default(),
            starting: Deadline::after(START_TIME),
        };
        let format = pod::formats();
        // SAFETY: each handle is checked before use, and the loop's thread starts last. The hook and
        // `shared` are boxed and outlive the stream. PipeWire takes over the socket and properties.
        let started = unsafe {
            STARTED.call_once(|| (library.pw_init)(null_mut(), null_mut()));
            this.thread = made((library.pw_thread_loop_new)(c"pipewire".as_ptr(), null()))?;
            this.context = made((library.pw_context_new)(
                (library.pw_thread_loop_get_loop)(this.thread),
                null_mut(),
                0,
            ))?;
            let core = made((library.pw_context_connect_fd)(
                this.context,
                socket.into_raw_fd(),
                null_mut(),
                0,
            ))?;
            let about = c"media.type=Video media.category=Capture media.role=Screen node.dont-fallback=true";
            let about = (library.pw_properties_new_string)(about.as_ptr());
            let stream = made((library.pw_stream_new)(core, c"deskhand".as_ptr(), about))?;
            this.shared.stream = stream;
            (library.pw_stream_add_listener)(
                stream,
                &mut *this.hook,
                &EVENTS,
                (&raw const *this.shared).cast_mut().cast(),
            );
            (library.pw_stream_connect)(
                stream,
                ffi::INPUT,
                node,
                ffi::STREAM_FLAGS,
                &format.as_ptr(),
                1,
            ) >= 0
                && (library.pw_thread_loop_start)(this.thread) >= 0
        };
        if started { Ok(this) } else { Err(unavailable("it refused the stream")) }
    }

    pub fn is_alive(&self) -> bool {
        !self.shared.latest().ended
    }

    pub fn frame(&self, deadline: &Deadline) -> Result<Frame> {
        let deadline = deadline.within(self.starting.remaining() + IN_FLIGHT);
        let latest = self.wait(&deadline, |latest| latest.buffer.is_some())?;
        let latest = latest.ok_or_else(|| unavailable("no picture came"))?;
        // SAFETY: the buffer is dequeued, and is given back or removed only under the lock we hold.
        let buffer = latest.buffer.map(|buffer| unsafe { &*(*buffer).buffer });
        let frame = buffer.and_then(|buffer| {
            let whole = Rect::new(0, 0, latest.size.0 as i32, latest.size.1 as i32);
            let crop = buffer.meta(pod::META_CROP).map(|[x, y, width, height]| Rect {
                x,
                y,
                width,
                height,
            });
            let (bytes, stride) = buffer.pixels()?;
            Frame::cut(
                bytes,
                stride,
                crop.and_then(|crop| crop.intersection(whole)).unwrap_or(whole),
            )
        });
        frame.ok_or_else(|| unavailable("its picture is damaged"))
    }

    /// A frame that shows the screen as it was when this was called, or later.
    pub fn settled_frame(&self, deadline: &Deadline) -> Result<Frame> {
        let seen = self.shared.latest().frames;
        drop(self.wait(&deadline.within(IN_FLIGHT), |latest| latest.frames > seen + 1)?);
        self.frame(deadline)
    }

    pub fn forget_cursor(&self) {
        self.shared.latest().cursor = None;
    }

    /// Whether the stream comes to have the cursor at such a place.
    pub fn sees_cursor(&self, deadline: &Deadline, fits: impl Fn(Point) -> bool) -> Result<bool> {
        Ok(self.wait(deadline, |latest| latest.cursor.is_some_and(&fits))?.is_some())
    }

    /// `None` at the deadline.
    fn wait(
        &self,
        deadline: &Deadline,
        holds: impl Fn(&Latest) -> bool,
    ) -> Result<Option<MutexGuard<'_, Latest>>> {
        let mut latest = self.shared.latest();
        while !latest.ended && !holds(&latest) {
            let slice = match deadline.slice() {
                Err(Error::TimedOut) => return Ok(None),
                slice => slice?,
            };
            latest = self
                .shared
                .news
                .wait_timeout(latest, slice)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
        if latest.ended { Err(unavailable("it has ended")) } else { Ok(Some(latest)) }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let library = self.shared.library;
        let steps = [
            (library.pw_thread_loop_stop, self.thread),
            (library.pw_stream_destroy, self.shared.stream),
            (library.pw_context_destroy, self.context),
            (library.pw_thread_loop_destroy, self.thread),
        ];
        for (step, handle) in steps.into_iter().filter(|(_, handle)| !handle.is_null()) {
            // SAFETY: the thread stops first; then each object goes once, before what it belongs to.
            unsafe { step(handle) };
        }
    }
}

impl Shared {
    fn latest(&self) -> MutexGuard<'_, Latest> {
        lock(&self.latest)
    }

    /// # Safety
    /// `data` is what `Stream::open` gave PipeWire, which calls back only while the stream lives.
    unsafe fn from<'a>(data: *mut c_void) -> &'a Self {
        // SAFETY: see above.
        unsafe { &*data.cast() }
    }
}

unsafe extern "C" fn state_changed(data: *mut c_void, _: c_int, state: c_int, _: *const c_char) {
    // SAFETY: this is a callback of the stream.
    let shared = unsafe { Shared::from(data) };
    shared.latest().ended |= state <= ffi::UNCONNECTED;
    shared.news.notify_all();
}

unsafe extern "C" fn param_changed(data: *mut c_void, kind: u32, parameter: *const u32) {
    if kind != pod::FORMAT || parameter.is_null() {
        return;
    }
    let wanted = pod::buffers();
    let wanted = wanted.each_ref().map(|pod| pod.as_ptr());
    // SAFETY: this is a callback of the stream. A parameter is its size, its type and then its body.
    unsafe {
        let (shared, body) = (
            Shared::from(data),
            std::slice::from_raw_parts(parameter.add(2), *parameter as usize / 4),
        );
        shared.latest().size = pod::video_size(body).unwrap_or_default();
        (shared.library.pw_stream_update_params)(
            shared.stream,
            wanted.as_ptr(),
            wanted.len() as u32,
        );
    }
}

unsafe extern "C" fn remove_buffer(data: *mut c_void, buffer: *mut StreamBuffer) {
    // SAFETY: this is a callback of the stream.
    unsafe { Shared::from(data) }.latest().buffer.take_if(|held| *held == buffer);
}

unsafe extern "C" fn process(data: *mut c_void) {
    // SAFETY: this is a callback of the stream. A buffer is read only while it is dequeued, and is
    // queued again once.
    unsafe {
        let shared = Shared::from(data);
        while let Some(new) = (shared.library.pw_stream_dequeue_buffer)(shared.stream).as_mut() {
            let (buffer, mut latest) = (&*new.buffer, shared.latest());
            let cursor = buffer.meta(pod::META_CURSOR).filter(|[id, ..]| *id != 0);
            latest.cursor = cursor.map(|[_, _, x, y]| Point { x, y });
            let has_pixels = buffer.pixels().is_some();
            latest.frames += u64::from(has_pixels);
            let spent = if has_pixels { latest.buffer.replace(new) } else { Some(&raw mut *new) };
            drop(latest);
            if let Some(spent) = spent {
                (shared.library.pw_stream_queue_buffer)(shared.stream, spent);
            }
        }
        shared.news.notify_all();
    }
}
