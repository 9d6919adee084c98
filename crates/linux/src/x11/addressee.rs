//! Remembers where input would go, since by the time it is reported its window may have closed.
//!
//! It follows the events that other clients get, which come on the same tape as the input and so
//! in the right order.

use desktop::Point;
use x11rb::connection::Connection;
use x11rb::errors::ConnectionError;
use x11rb::protocol::record::{Range, Range8};
use x11rb::protocol::xproto::{
    CONFIGURE_NOTIFY_EVENT, EventMask, FOCUS_IN_EVENT, FOCUS_OUT_EVENT, FocusInEvent, NotifyDetail,
    NotifyMode, PROPERTY_NOTIFY_EVENT, PropertyNotifyEvent, UNMAP_NOTIFY_EVENT, Window,
};
use x11rb::x11_utils::TryParse;

use super::link::{Link, Result, unless_gone};
use crate::display::Toplevel;

/// A window or popup, as it last was.
struct Shown {
    about: Toplevel,
    /// It and the window manager's frames around it. Often only a frame hears of the focus.
    path: Vec<Window>,
    /// The window that it belongs to.
    owner: Option<Toplevel>,
}

impl Shown {
    fn is_popup(&self) -> bool {
        self.owner.as_ref().is_none_or(|owner| owner.id != self.about.id)
    }
}

pub enum Taker {
    Window(Toplevel),
    /// The desktop, a panel or the window manager.
    NoApp,
    Unknown,
}

#[derive(Default)]
pub struct Addressee {
    /// Topmost first.
    shown: Vec<Shown>,
    is_stale: bool,
    /// The window with the focus, and its owner once that is known.
    focus: Option<(Window, Option<Toplevel>)>,
}

impl Addressee {
    pub fn ranges() -> [Range; 3] {
        [
            (FOCUS_IN_EVENT, FOCUS_OUT_EVENT),
            (UNMAP_NOTIFY_EVENT, CONFIGURE_NOTIFY_EVENT),
            (PROPERTY_NOTIFY_EVENT, PROPERTY_NOTIFY_EVENT),
        ]
        .map(|(first, last)| Range { delivered_events: Range8 { first, last }, ..Range::default() })
    }

    pub fn new(link: &Link) -> Result<Self> {
        // Only what some client asks for is on the tape.
        link.select(link.root, EventMask::PROPERTY_CHANGE | EventMask::SUBSTRUCTURE_NOTIFY)?;
        let focus = link.focus_path()?.first().map(|window| (*window, None));
        let mut addressee = Self { focus, is_stale: true, ..Self::default() };
        addressee.catch_up(link)?;
        Ok(addressee)
    }

    /// False if the event is input.
    pub fn note(&mut self, link: &Link, bytes: &[u8]) -> Result<bool> {
        match bytes[0] & 0x7f {
            ..FOCUS_IN_EVENT => return Ok(false),
            kind @ (FOCUS_IN_EVENT | FOCUS_OUT_EVENT) => {
                let (event, _) = FocusInEvent::try_parse(bytes).map_err(ConnectionError::from)?;
                if [NotifyMode::NORMAL, NotifyMode::WHILE_GRABBED].contains(&event.mode)
                    && ![NotifyDetail::INFERIOR, NotifyDetail::POINTER].contains(&event.detail)
                {
                    let is_taken = kind == FOCUS_IN_EVENT && event.event != link.root;
                    self.focus = is_taken.then_some((event.event, None));
                    self.is_stale = true;
                }
            }
            // A new window can get the focus before it is listed.
            PROPERTY_NOTIFY_EVENT => {
                let (event, _) =
                    PropertyNotifyEvent::try_parse(bytes).map_err(ConnectionError::from)?;
                self.is_stale |= event.atom == link.atoms._NET_CLIENT_LIST_STACKING;
            }
            _ => self.is_stale = true,
        }
        Ok(true)
    }

    /// Call it when the tape has run out, so that what the server says now belongs to that moment.
    pub fn catch_up(&mut self, link: &Link) -> Result<()> {
        while link.conn.poll_for_event()?.is_some() {}
        if std::mem::take(&mut self.is_stale) {
            // A window that has closed is only in the old list, and a new one only in the new.
            self.name_focus(link)?;
            self.shown = shown(link)?;
            self.name_focus(link)?;
        }
        Ok(())
    }

    fn name_focus(&mut self, link: &Link) -> Result<()> {
        if let Some((window, owner @ None)) = &mut self.focus {
            let path = unless_gone(link.ancestry(*window))?.unwrap_or(vec![*window]);
            *owner = owner_among(&self.shown, &path);
        }
        Ok(())
    }

    /// The focus and its ancestors; `None` if it went before it could be named. The window that
    /// has the focus by now did not get the input.
    fn focus_path(&mut self, link: &Link) -> Result<Option<Vec<Window>>> {
        self.name_focus(link)?;
        match &self.focus {
            Some((_, Some(owner))) => Ok(Some(vec![owner.id.0 as Window])),
            Some((window, None)) => unless_gone(link.ancestry(*window)),
            None => link.focus_path().map(Some),
        }
    }

    pub fn of_keys(&mut self, link: &Link) -> Result<Taker> {
        let Some(path) = self.focus_path(link)? else { return Ok(Taker::Unknown) };
        let owner = match &self.focus {
            Some((_, Some(owner))) => Some(owner.clone()),
            _ => owner_among(&shown(link)?, &path),
        };
        Ok(owner.map_or(Taker::NoApp, Taker::Window))
    }

    /// The server knows best, unless the click has closed its window or opened another over it.
    pub fn of_click(&mut self, link: &Link, point: Point) -> Result<Taker> {
        if self.focus_path(link)?.is_none() {
            return Ok(Taker::Unknown);
        }
        let path = link.path_at(point)?;
        let mut now = shown(link)?;
        // A click on a frame is the window manager's.
        now.iter_mut().for_each(|shown| shown.path.truncate(1));
        let mut owner = owner_among(&now, &path);
        if let Some(then) = self.shown.iter().find(|shown| shown.about.content.contains(point)) {
            let has_closed = now.iter().all(|open| open.about.id != then.about.id);
            let is_new = |now: &Toplevel| self.shown.iter().all(|known| known.about.id != now.id);
            if has_closed || owner.as_ref().is_some_and(is_new) {
                owner = then.owner.clone();
            }
        }
        // An open menu takes every click.
        let nobody =
            if self.shown.iter().any(Shown::is_popup) { Taker::Unknown } else { Taker::NoApp };
        Ok(owner.map_or(nobody, Taker::Window))
    }
}

/// The owner of the window that is, or is framed by, the innermost of `path`.
fn owner_among(shown: &[Shown], path: &[Window]) -> Option<Toplevel> {
    let around = |window| shown.iter().find(|shown| shown.path.contains(window));
    path.iter().find_map(around)?.owner.clone()
}

/// Popups, then windows, topmost first.
fn shown(link: &Link) -> Result<Vec<Shown>> {
    let windows = link.toplevels()?;
    let mut shown = Vec::new();
    for popup in link.popups()? {
        let (path, about) = (vec![popup.window], popup.about);
        let own = windows.iter().filter(|window| window.pid == about.pid);
        let owner = own.min_by_key(|own| (Some(own.id) != about.transient_for, !own.active));
        shown.push(Shown { path, owner: owner.cloned(), about });
    }
    for about in windows.into_iter().filter(|window| !window.hidden) {
        let path = unless_gone(link.ancestry(about.id.0 as Window))?;
        shown.extend(path.map(|path| Shown { path, owner: Some(about.clone()), about }));
    }
    Ok(shown)
}
