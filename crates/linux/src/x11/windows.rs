//! Lists windows and popups, and says which one is at a point or has the focus.

use desktop::{Point, Rect, WindowId};
use x11rb::NONE;
use x11rb::cookie::Cookie;
use x11rb::errors::ConnectionError;
use x11rb::protocol::res::{self, ClientIdMask, ClientIdSpec};
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ConnectionExt, GetPropertyReply, MapState, Window, WindowClass,
};

use super::link::{Conn, Link, Result, unless_gone};
use crate::display::Toplevel;

/// In units of four bytes.
const LONGEST_PROPERTY: u32 = 4096;
const DEEPEST_WINDOW: usize = 64;
/// The focus is `None` or `PointerRoot` up to this value.
const POINTER_ROOT: Window = 1;

/// A window or a popup.
pub struct Surface {
    pub window: Window,
    pub about: Toplevel,
    /// A panel, the desktop, a tooltip or the like: nothing that an agent works in.
    furniture: bool,
}

pub struct Property<'a>(Cookie<'a, Conn, GetPropertyReply>);

impl Property<'_> {
    pub fn numbers(self) -> Result<Vec<u32>> {
        Ok(self.0.reply()?.value32().into_iter().flatten().collect())
    }

    fn first(self) -> Result<Option<u32>> {
        Ok(self.numbers()?.first().copied().filter(|number| *number != NONE))
    }

    fn text(self) -> Result<String> {
        let reply = self.0.reply()?;
        Ok(match String::from_utf8(reply.value) {
            Ok(text) => text,
            Err(error) if reply.type_ == u32::from(AtomEnum::STRING) => {
                error.as_bytes().iter().copied().map(char::from).collect()
            }
            Err(error) => String::from_utf8_lossy(error.as_bytes()).into_owned(),
        })
    }
}

impl Link {
    pub fn property(&self, window: Window, name: impl Into<Atom>) -> Result<Property<'_>> {
        let any = AtomEnum::ANY;
        Ok(Property(self.conn.get_property(false, window, name, any, 0, LONGEST_PROPERTY)?))
    }

    pub fn active_window(&self) -> Result<Option<Window>> {
        self.property(self.root, self.atoms._NET_ACTIVE_WINDOW)?.first()
    }

    /// The window manager's windows, bottom first; `None` without a window manager.
    pub fn managed(&self) -> Result<Option<Vec<Window>>> {
        let list = self.property(self.root, self.atoms._NET_CLIENT_LIST_STACKING)?.0.reply()?;
        Ok(list.value32().map(Iterator::collect))
    }

    /// Topmost first.
    pub fn toplevels(&self) -> Result<Vec<Toplevel>> {
        let active = self.property(self.root, self.atoms._NET_ACTIVE_WINDOW)?;
        let (windows, active) = match self.managed()? {
            Some(windows) => (windows, active.first()?),
            None => (self.shown_on_root(false)?, self.focus_path()?.last().copied()),
        };
        let with_focus =
            |surface: Surface| Toplevel { active: Some(surface.window) == active, ..surface.about };
        Ok(self.surfaces(&windows)?.into_iter().map(with_focus).collect())
    }

    /// The popups of all apps, topmost first.
    pub fn popups(&self) -> Result<Vec<Surface>> {
        let mut popups = self.surfaces(&self.shown_on_root(true)?)?;
        // Toolkits keep helper windows mapped, a pixel wide or parked beyond the top left corner.
        let real = |area: Rect| area.width > 1 && area.right() > 0 && area.bottom() > 0;
        popups.retain(|popup| real(popup.about.content));
        Ok(popups)
    }

    pub fn popups_of(&self, window: Window, pid: u32) -> Result<Vec<Surface>> {
        let mut own = Vec::new();
        for popup in self.popups()? {
            if self.is_popup_of(&popup, window, pid)? {
                own.push(popup);
            }
        }
        Ok(own)
    }

    /// Any popup of the window's app counts, unless it says that it is another window's, itself or
    /// through the menus that it hangs from.
    pub fn is_popup_of(&self, popup: &Surface, window: Window, pid: u32) -> Result<bool> {
        if popup.about.pid != pid {
            return Ok(false);
        }
        let mut owner = popup.about.transient_for.map(|owner| owner.0 as Window);
        for _ in 0..DEEPEST_WINDOW {
            let Some(other) = owner.filter(|owner| *owner != window) else { break };
            if self.managed()?.map_or_else(|| self.shown_on_root(false), Ok)?.contains(&other) {
                return Ok(false);
            }
            owner =
                unless_gone(self.property(other, AtomEnum::WM_TRANSIENT_FOR)?.first())?.flatten();
        }
        Ok(true)
    }

    pub fn surface(&self, window: Window) -> Result<Surface> {
        self.ask_about(window)?()
    }

    /// The window with the keyboard focus, then its ancestors below the root.
    pub fn focus_path(&self) -> Result<Vec<Window>> {
        let focus = self.conn.get_input_focus()?.reply()?.focus;
        Ok(unless_gone(self.ancestry(focus))?.unwrap_or_default())
    }

    /// A window, then its ancestors below the root.
    pub fn ancestry(&self, mut window: Window) -> Result<Vec<Window>> {
        let mut path = Vec::new();
        while window > POINTER_ROOT && window != self.root && path.len() < DEEPEST_WINDOW {
            path.push(window);
            window = self.conn.query_tree(window)?.reply()?.parent;
        }
        Ok(path)
    }

    /// The window that takes the pointer at a point on screen, then its ancestors below the root.
    pub fn path_at(&self, point: Point) -> Result<Vec<Window>> {
        let (Ok(x), Ok(y)) = (i16::try_from(point.x), i16::try_from(point.y)) else {
            return Ok(Vec::new());
        };
        let mut path = Vec::new();
        while path.len() < DEEPEST_WINDOW {
            let parent = path.first().copied().unwrap_or(self.root);
            let reply = self.conn.translate_coordinates(self.root, parent, x, y)?.reply();
            match unless_gone(reply.map_err(Into::into))? {
                Some(reply) if reply.child != NONE => path.insert(0, reply.child),
                _ => break,
            }
        }
        Ok(path)
    }

    /// Bottom first.
    fn shown_on_root(&self, popups: bool) -> Result<Vec<Window>> {
        let children = self.conn.query_tree(self.root)?.reply()?.children;
        let asked = children.iter().map(|child| self.conn.get_window_attributes(*child));
        let mut shown = Vec::new();
        for (cookie, child) in asked.collect::<Result<Vec<_>, _>>()?.into_iter().zip(children) {
            let wanted = unless_gone(cookie.reply().map_err(Into::into))?.is_some_and(|window| {
                window.map_state == MapState::VIEWABLE
                    && window.class == WindowClass::INPUT_OUTPUT
                    && window.override_redirect == popups
            });
            shown.extend(wanted.then_some(child));
        }
        Ok(shown)
    }

    /// Describes windows in one round trip, in reverse order.
    fn surfaces(&self, windows: &[Window]) -> Result<Vec<Surface>> {
        let asked: Result<Vec<_>> = windows.iter().rev().map(|id| self.ask_about(*id)).collect();
        let mut surfaces = Vec::new();
        for answer in asked? {
            surfaces.extend(unless_gone(answer())?.filter(|surface| !surface.furniture));
        }
        Ok(surfaces)
    }

    /// Sends the questions; the closure collects the answers.
    fn ask_about(&self, window: Window) -> Result<impl FnOnce() -> Result<Surface>> {
        let atoms = &self.atoms;
        let attributes = self.conn.get_window_attributes(window)?;
        let size = self.conn.get_geometry(window)?;
        let corner = self.conn.translate_coordinates(window, self.root, 0, 0)?;
        let pid = self.ask_pid(window)?;
        let title = self.property(window, atoms._NET_WM_NAME)?;
        let old_title = self.property(window, AtomEnum::WM_NAME)?;
        let gtk_id = self.property(window, atoms._GTK_APPLICATION_ID)?;
        let kde_id = self.property(window, atoms._KDE_NET_WM_DESKTOP_FILE)?;
        let class = self.property(window, AtomEnum::WM_CLASS)?;
        let parent = self.property(window, AtomEnum::WM_TRANSIENT_FOR)?;
        let state = self.property(window, atoms._NET_WM_STATE)?;
        let kind = self.property(window, atoms._NET_WM_WINDOW_TYPE)?;
        let shadow = self.property(window, atoms._GTK_FRAME_EXTENTS)?;
        Ok(move || {
            let (size, corner, state) = (size.reply()?, corner.reply()?, state.numbers()?);
            let (x, y) = (corner.dst_x.into(), corner.dst_y.into());
            let surface = Rect::new(x, y, size.width.into(), size.height.into());
            let mut classes = vec![gtk_id.text()?, kde_id.text()?];
            classes.extend(class.text()?.rsplit('\0').map(str::to_owned));
            classes.retain(|class| !class.is_empty());
            let (title, old_title) = (title.text()?, old_title.text()?);
            let furniture = [
                atoms._NET_WM_WINDOW_TYPE_DESKTOP,
                atoms._NET_WM_WINDOW_TYPE_DND,
                atoms._NET_WM_WINDOW_TYPE_DOCK,
                atoms._NET_WM_WINDOW_TYPE_NOTIFICATION,
                atoms._NET_WM_WINDOW_TYPE_SPLASH,
                atoms._NET_WM_WINDOW_TYPE_TOOLTIP,
            ];
            let (kind, pid) = (kind.first()?, pid()?);
            let about = Toplevel {
                id: WindowId(window.into()),
                pid: pid.unwrap_or(0),
                title: if title.is_empty() { old_title } else { title },
                classes,
                transient_for: parent.first()?.map(|parent| WindowId(parent.into())),
                modal: state.contains(&atoms._NET_WM_STATE_MODAL),
                active: false,
                hidden: attributes.reply()?.map_state != MapState::VIEWABLE
                    || state.contains(&atoms._NET_WM_STATE_HIDDEN),
                content: without_shadow(surface, &shadow.numbers()?),
                surface,
                wayland: false,
            };
            let furniture = pid.is_none() || kind.is_some_and(|kind| furniture.contains(&kind));
            Ok(Surface { window, about, furniture })
        })
    }

    /// The server's word comes before the window's own, which is wrong from inside a sandbox.
    fn ask_pid(&self, window: Window) -> Result<impl FnOnce() -> Result<Option<u32>>> {
        let client = ClientIdSpec { client: window, mask: ClientIdMask::LOCAL_CLIENT_PID };
        let known = match res::query_client_ids(&self.conn, &[client]) {
            Err(ConnectionError::UnsupportedExtension) => None,
            cookie => Some(cookie?),
        };
        let claimed = self.property(window, self.atoms._NET_WM_PID)?;
        Ok(move || {
            let claimed = claimed.first()?;
            let ids = known.and_then(|cookie| cookie.reply().ok()).map(|reply| reply.ids);
            let mut pids = ids.into_iter().flatten().flat_map(|id| id.value);
            Ok(pids.find(|pid| *pid != 0).or(claimed))
        })
    }
}

fn without_shadow(surface: Rect, shadow: &[u32]) -> Rect {
    let sides: Vec<i32> = shadow.iter().map(|side| (*side).min(u16::MAX.into()) as i32).collect();
    let [left, right, top, bottom] = sides[..] else { return surface };
    let (width, height) = (surface.width - left - right, surface.height - top - bottom);
    let content = Rect::new(surface.x + left, surface.y + top, width, height);
    if content.is_empty() { surface } else { content }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shadow_is_cut_off_unless_it_is_nonsense() {
        let surface = Rect::new(10, 20, 100, 50);
        assert_eq!(without_shadow(surface, &[1, 2, 3, 4]), Rect::new(11, 23, 97, 43));
        assert_eq!(without_shadow(surface, &[u32::MAX; 4]), surface);
        assert_eq!(without_shadow(surface, &[1]), surface);
    }
}
