//! Finds the accessible side of a window.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::time::{Duration, Instant};

use desktop::{Deadline, Error, Process, Rect, Result, Window, WindowId};

use super::bounds::Placed;
use super::bus::Object;
use super::frames::{Frame, pair};
use super::peer::Peer;
use super::read::Stage;
use super::space::{Space, is_in, relative};
use super::states::States;
use super::toolkit::FrameCovers;
use super::{Accessibility, Reached, wayland};
use crate::display::{Described, Display, Toplevel};

/// How long an app that has a window may still take to appear on the bus.
const JOINING_TIME: Duration = Duration::from_millis(800);
const LOOK_AGAIN: Duration = Duration::from_millis(25);

/// What is kept about an app's windows from one call to the next.
#[derive(Default)]
pub struct Remembered {
    /// Windows whose frame was already waited for.
    awaited: HashSet<WindowId>,
    /// What the last refresh found, for the action that follows it at once.
    pub(super) just_located: Option<(Instant, Located)>,
}

pub struct AppAccess<'a> {
    pub(super) accessibility: &'a Accessibility,
    pub(super) process: Process,
    pub(super) reached: &'a mut Reached,
    pub(super) display: &'a dyn Display,
    pub(super) deadline: &'a Deadline,
}

/// A window and the frame that stands for it.
pub(super) struct Located {
    pub(super) frame: Frame,
    /// `None` where the display server lists no windows.
    pub(super) toplevel: Option<Toplevel>,
    /// The app's other top-level objects that are showing and are no window.
    loose: Vec<Frame>,
}

impl AppAccess<'_> {
    fn frames(&self) -> Result<Vec<Frame>> {
        let of = |peer: &Peer| peer.frames(peer.about(self.deadline)?.toolkit, self.deadline);
        Ok(self.reached.peers.iter().map(of).collect::<Result<Vec<_>>>()?.concat())
    }

    fn find_peers(&mut self) -> Result<()> {
        self.accessibility.find_peers(self.process, &mut self.reached.peers, self.deadline)
    }

    pub(super) fn toplevels(&self) -> Result<Vec<Toplevel>> {
        let mut windows = self.display.toplevels(self.deadline)?;
        windows.retain(|window| window.pid == self.process.pid);
        Ok(windows)
    }

    /// The windows that only accessibility knows, and whether each is the active one.
    pub fn unlisted_windows(&mut self) -> Result<Vec<(Window, bool)>> {
        self.find_peers()?;
        let is_window = |frame: &Frame| {
            // Chromium keeps nameless frames for its address bar's suggestions.
            let is_spare = frame.name.is_empty()
                && frame.covers == FrameCovers::Surface
                && !frame.states.contains(States::ACTIVE);
            !frame.is_popup
                && !is_spare
                && frame.states.contains(States::SHOWING)
                && !frame.extents.is_empty()
        };
        let window = |frame: Frame| {
            let (id, modal) = (frame.id(), frame.states.contains(States::MODAL));
            (
                Window { id, app: self.process, title: frame.name, modal },
                frame.states.contains(States::ACTIVE),
            )
        };
        Ok(self.frames()?.into_iter().rev().filter(is_window).map(window).collect())
    }

    pub fn mark_modal(&mut self, windows: &mut [Toplevel]) -> Result<()> {
        self.find_peers()?;
        let frames = self.frames()?;
        for (frame, window) in pair(windows, &frames).into_iter().zip(windows) {
            window.modal |= frame.is_some_and(|at| frames[at].states.contains(States::MODAL));
        }
        Ok(())
    }

    pub fn described(&self, id: WindowId) -> Result<Described> {
        let is_it = |frame: &Frame| frame.id() == id && frame.states.contains(States::SHOWING);
        let frame = self.frames()?.into_iter().find(is_it).ok_or(Error::Gone)?;
        let (size, active) =
            ((frame.extents.width, frame.extents.height), frame.states.contains(States::ACTIVE));
        Ok(Described { key: id.0, title: frame.name, size, active })
    }

    /// `None` if the window is there and has no frame.
    pub(super) fn locate(&mut self, id: WindowId) -> Result<Option<Located>> {
        let windows = self.toplevels()?;
        let index = windows.iter().position(|window| window.id == id);
        for is_fresh in [false, true] {
            if is_fresh {
                self.find_peers()?;
            }
            let mut frames = self.frames()?;
            let paired = pair(&windows, &frames);
            let found = match index {
                Some(index) => paired[index],
                None => frames
                    .iter()
                    .position(|frame| frame.id() == id && frame.states.contains(States::SHOWING)),
            };
            if let Some(found) = found {
                let frame = frames[found].clone();
                let mut indexes = 0..;
                frames.retain(|other| {
                    let is_paired = paired.contains(&indexes.next());
                    !is_paired
                        && other.object != frame.object
                        && other.object.bus == frame.object.bus
                        && other.states.contains(States::SHOWING)
                });
                return Ok(Some(Located {
                    frame,
                    toplevel: index.map(|index| windows[index].clone()),
                    loose: frames,
                }));
            }
        }
        index.map(|_| None).ok_or(Error::Gone)
    }

    /// An app may show its first window before it has joined the bus.
    pub(super) fn locate_patiently(&mut self, id: WindowId) -> Result<Option<Located>> {
        let mut located = self.locate(id)?;
        let awaited = &mut self.reached.windows.awaited;
        if awaited.len() > 256 {
            awaited.clear();
        }
        if located.is_none() && awaited.insert(id) && could_join(self.process) {
            self.deadline.poll(JOINING_TIME, LOOK_AGAIN, || {
                located = self.locate(id)?;
                Ok(located.is_some())
            })?;
        }
        Ok(located)
    }

    pub(super) fn stage<'a>(&'a self, located: &'a Located) -> Result<Stage<'a>> {
        let Located { frame, toplevel, .. } = located;
        let peer = self
            .reached
            .peers
            .iter()
            .find(|peer| peer.root.bus == frame.object.bus)
            .ok_or(Error::Gone)?;
        let toolkit = peer.about(self.deadline)?.toolkit;
        let (space, placed) = match toplevel.as_ref() {
            Some(window) if !window.wayland => (frame.space(window), Placed::Everything),
            window => match wayland::space(peer, toolkit, frame, window, self.deadline)? {
                Some(space) => (space, Placed::NoPopups),
                None => (Space::anchored(1.0, frame.extents, Rect::default()), Placed::Nothing),
            },
        };
        let popups = move || {
            let Some(window) = toplevel else { return Vec::new() };
            let popups = self.display.popups(window, self.deadline).unwrap_or_default();
            popups.into_iter().map(|popup| relative(popup, window.content)).collect()
        };
        Ok(Stage {
            peer,
            toolkit,
            space,
            placed,
            find_popups: Box::new(popups),
            popups: OnceCell::new(),
        })
    }
}

impl Located {
    /// The top-level objects that are this window's open popups.
    pub fn popups(&self, stage: &Stage) -> Vec<Object> {
        let is_open = |loose: &&Frame| match &self.toplevel {
            Some(window) if !window.wayland => {
                let area = stage.space.to_window(loose.extents);
                stage.popups().iter().any(|popup| is_in(*popup, area))
            }
            _ => loose.is_popup,
        };
        self.loose.iter().filter(is_open).map(|popup| popup.object.clone()).collect()
    }
}

/// Whether the process has loaded a toolkit that can speak AT-SPI.
fn could_join(process: Process) -> bool {
    let maps = std::fs::read_to_string(format!("/proc/{}/maps", process.pid)).unwrap_or_default();
    ["libatk-bridge", "libgtk-4", "libQt5Gui", "libQt6Gui"]
        .iter()
        .any(|library| maps.contains(library))
}
