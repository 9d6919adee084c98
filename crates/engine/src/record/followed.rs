//! An app that is being recorded: its events, and when its windows are to be read again.

use std::collections::{HashMap, HashSet, VecDeque};
use std::time::{Duration, Instant};

use desktop::{Change, Changes, Deadline, State, Window, WindowId};

use super::picture::Picture;
use crate::Result;
use crate::reader::Reader;

const READ_TIME: Duration = Duration::from_secs(10);
/// How long an app that never rests may go unread.
const RESTLESS: Duration = Duration::from_millis(400);
/// After this many reads with no input between them, an app is read once a second at most.
const EAGER_READS: usize = 20;
/// How long after a window has closed the input that it got may still be on its way.
const LATEST_REPORT: Duration = Duration::from_secs(2);
const MAX_WAITING: usize = 4_096;
const MAX_WINDOWS: usize = 8;

pub struct Followed {
    pub reader: Reader,
    changes: Box<dyn Changes>,
    /// Changes that have not been looked at.
    pub waiting: VecDeque<Change>,
    pub pictures: HashMap<WindowId, Picture>,
    /// Windows that were open at the start, or have had input.
    pub familiar: HashSet<WindowId>,
    /// The first and the last time since the last read that something happened.
    stirred: Option<(Instant, Instant)>,
    window_changed: Option<Instant>,
    next_read: Instant,
    idle_reads: usize,
}

impl Followed {
    pub fn start(reader: Reader) -> Result<Self> {
        let mut app = Self {
            changes: reader.desktop.watch(&reader.app.process, &reader.deadline)?,
            reader,
            waiting: VecDeque::new(),
            pictures: HashMap::new(),
            familiar: HashSet::new(),
            stirred: None,
            window_changed: None,
            next_read: Instant::now(),
            idle_reads: 0,
        };
        let pictures = app.read(None);
        app.keep(pictures);
        app.familiar = app.pictures.keys().copied().collect();
        Ok(app)
    }

    pub fn renew_deadline(&mut self) {
        self.reader.deadline = Deadline::after(READ_TIME);
    }

    /// Queues the changes that have come, waiting this long for the first.
    pub fn collect(&mut self, patience: Duration) -> bool {
        let Some(first) = self.changes.next(&Deadline::after(patience)) else { return false };
        let now = Deadline::after(Duration::ZERO);
        self.waiting.push_back(first);
        self.waiting.extend(std::iter::from_fn(|| self.changes.next(&now)).take(MAX_WAITING));
        if self.waiting.contains(&Change::Window) {
            self.window_changed = Some(Instant::now());
        }
        true
    }

    pub fn catch_up(&mut self) {
        let _ = self.changes.catch_up(&self.reader.deadline);
        self.collect(Duration::ZERO);
    }

    /// Whether input that was reported late may have gone to a window that is no more.
    pub fn has_window_news(&mut self) -> bool {
        self.catch_up();
        self.window_changed.is_some_and(|time| time.elapsed() < LATEST_REPORT)
    }

    /// Something has happened that the pictures do not show.
    pub fn stir(&mut self) {
        let now = Instant::now();
        self.stirred = Some((self.stirred.map_or(now, |(first, _)| first), now));
    }

    pub fn note_input(&mut self) {
        let now = Instant::now();
        (self.stirred, self.next_read, self.idle_reads) = (Some((now, now)), now, 0);
    }

    pub fn is_stirred(&self) -> bool {
        self.stirred.is_some()
    }

    pub fn is_due(&self, quiet: Duration) -> bool {
        Instant::now() >= self.next_read
            && self
                .stirred
                .is_some_and(|(first, last)| last.elapsed() >= quiet || first.elapsed() >= RESTLESS)
    }

    /// New pictures of the key window, of `also`, and of windows that have none. Forgets the windows
    /// that have closed or turned out to be private.
    pub fn read(&mut self, also: Option<WindowId>) -> Vec<Picture> {
        let started = Instant::now();
        self.renew_deadline();
        let windows = self.reader.windows().unwrap_or_default();
        self.pictures.retain(|id, _| windows.iter().any(|window| window.id == *id));
        let mut pictures = Vec::new();
        for (at, window) in windows.iter().enumerate() {
            let is_new = at < MAX_WINDOWS && !self.pictures.contains_key(&window.id);
            if at == 0 || is_new || Some(window.id) == also {
                match (Picture::take(&self.reader, window), self.pictures.get_mut(&window.id)) {
                    (Ok(picture), _) => pictures.push(picture),
                    (Err(_), Some(old)) => old.late = true,
                    (Err(_), None) => {}
                }
            }
        }
        self.idle_reads += 1;
        let pause =
            if self.idle_reads > EAGER_READS { Duration::from_secs(1) } else { Duration::ZERO };
        self.next_read = Instant::now() + started.elapsed() + pause;
        pictures
    }

    pub fn keep(&mut self, pictures: Vec<Picture>) {
        self.stirred = None;
        for mut picture in pictures {
            // Where several nodes claim the focus, the one that last got it has it.
            let old = self.pictures.get(&picture.snapshot.window.id);
            let same = old.and_then(|old| picture.tree().find(old.key(old.focus?)));
            picture.focus =
                same.filter(|id| picture.tree()[*id].is(State::FOCUSED)).or(picture.focus);
            self.pictures.insert(picture.snapshot.window.id, picture);
        }
    }

    /// Toolkits pass the keys for a blocked window on to the dialog that blocks it.
    pub fn taker_of_keys(&self, window: WindowId) -> WindowId {
        let mut windows = self.pictures.values().map(|picture| &picture.snapshot.window);
        let is_blocked = windows.clone().any(|own| own.id == window && !own.modal);
        let dialog =
            windows.find(|other| is_blocked && other.modal && self.window(other.id).is_some());
        dialog.map_or(window, |dialog| dialog.id)
    }

    /// The window if it is open, private or not.
    pub fn window(&self, id: WindowId) -> Option<Window> {
        let windows = self.reader.desktop.windows(&self.reader.app.process, &self.reader.deadline);
        windows.ok()?.into_iter().find(|window| window.id == id)
    }
}
