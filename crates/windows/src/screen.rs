//! The top-level windows at one moment: which are an app's windows, which are their popups, and
//! what covers what. All places are in physical screen pixels.

use std::collections::HashSet;

use desktop::{Error, Point, Process, Rect, Result, Window, WindowId};

const WS_CHILD: u32 = 0x4000_0000;
const WS_MINIMIZE: u32 = 0x2000_0000;
const WS_DISABLED: u32 = 0x0800_0000;
const WS_CAPTION: u32 = 0x00C0_0000;
const WS_EX_TRANSPARENT: u32 = 0x20;
const WS_EX_TOOLWINDOW: u32 = 0x80;
const WS_EX_LAYERED: u32 = 0x8_0000;
const WS_EX_NOACTIVATE: u32 = 0x800_0000;

const POPUP_CLASSES: &[&str] = &["#32768", "ComboLBox", "tooltips_class32"];

/// Shadows and glows, the stand-in for a frozen window, and the desktop itself.
const SCENERY_CLASSES: &[&str] = &[
    "SysShadow",
    "MSO_BORDEREFFECT_WINDOW_CLASS",
    "VisualStudioGlowWindow",
    "Ghost",
    "Progman",
    "WorkerW",
];

const TERMINAL_CLASSES: &[&str] = &[
    "ConsoleWindowClass",
    "CASCADIA_HOSTING_WINDOW_CLASS",
    "mintty",
    "PuTTY",
    "VirtualConsoleClass",
];

#[derive(Clone, Debug)]
pub struct Toplevel {
    pub id: WindowId,
    /// For a packaged app, its own process and not that of its frame. 0 if that is not known.
    pub pid: u32,
    pub thread: u32,
    pub owner: Option<WindowId>,
    pub class: String,
    pub title: String,
    /// Without the invisible borders. Its corner is the origin of window space.
    pub frame: Rect,
    pub style: u32,
    pub extended_style: u32,
}

impl Toplevel {
    pub fn origin(&self) -> Point {
        self.frame.corner()
    }

    pub fn is_minimized(&self) -> bool {
        self.style & WS_MINIMIZE != 0
    }

    pub fn is_terminal(&self) -> bool {
        TERMINAL_CLASSES.contains(&self.class.as_str())
    }

    pub fn is_tooltip(&self) -> bool {
        self.class.to_ascii_lowercase().contains("tooltip")
    }

    /// A person cannot reach a window behind a modal dialog, though UI Automation can.
    pub fn check_unblocked(&self) -> Result<()> {
        match self.is_disabled() {
            true => Err(Error::Refused("A dialog blocks this window. Answer it first.".into())),
            false => Ok(()),
        }
    }

    fn is_disabled(&self) -> bool {
        self.style & WS_DISABLED != 0
    }

    fn is_scenery(&self) -> bool {
        let click_through = WS_EX_TRANSPARENT | WS_EX_LAYERED;
        self.extended_style & click_through == click_through
            || SCENERY_CLASSES.contains(&self.class.as_str())
    }

    fn is_popup(&self) -> bool {
        let is_passing = self.style & WS_CHILD != 0
            || self.extended_style & (WS_EX_TOOLWINDOW | WS_EX_NOACTIVATE) != 0;
        POPUP_CLASSES.contains(&self.class.as_str())
            || is_passing && self.style & WS_CAPTION != WS_CAPTION
    }

    fn is_window(&self) -> bool {
        self.pid != 0 && !self.is_scenery() && !self.is_popup()
    }
}

#[derive(Clone, Debug)]
pub struct Screen {
    /// Those that show or are minimized, topmost first.
    pub toplevels: Vec<Toplevel>,
    pub foreground: Option<WindowId>,
}

impl Screen {
    pub fn get(&self, id: WindowId) -> Option<&Toplevel> {
        self.toplevels.iter().find(|it| it.id == id)
    }

    /// Handles are reused, so the window also has to be its app's.
    pub fn find(&self, window: &Window) -> Result<&Toplevel> {
        self.get(window.id).filter(|it| it.pid == window.app.pid).ok_or(Error::Gone)
    }

    pub fn app_windows(&self) -> impl Iterator<Item = &Toplevel> {
        self.toplevels.iter().filter(|it| it.is_window())
    }

    /// The one that would get keys comes first.
    pub fn windows_of(&self, app: Process) -> Vec<Window> {
        let mut own: Vec<_> = self.app_windows().filter(|it| it.pid == app.pid).collect();
        own.sort_by_key(|it| {
            let is_palette = it.extended_style & WS_EX_TOOLWINDOW != 0;
            (it.is_disabled(), Some(it.id) != self.foreground, is_palette, it.is_minimized())
        });
        let window = |it: &&Toplevel| {
            let modal = match it.owner.and_then(|owner| self.get(owner)) {
                Some(owner) => owner.is_disabled(),
                None => {
                    own.len() > 1
                        && own.iter().all(|other| other.is_disabled() != (other.id == it.id))
                }
            };
            Window { id: it.id, app, title: it.title.clone(), modal }
        };
        own.iter().map(window).collect()
    }

    /// The window itself, or the one that a popup belongs to.
    pub fn window_for(&self, id: WindowId) -> Option<&Toplevel> {
        let start = self.get(id).filter(|it| !it.is_scenery())?;
        let owners = std::iter::successors(Some(start), |it| self.get(it.owner?));
        match owners.take(self.toplevels.len()).find(|it| it.is_window()) {
            // An embedded browser's popups come from a process of its own.
            Some(window) => (window.pid == start.pid
                || start.class.starts_with("Chrome_WidgetWin"))
            .then_some(window),
            None => {
                let mut below = self.toplevels.iter().skip_while(|it| it.id != id);
                below.find(|it| it.is_window() && it.thread == start.thread)
            }
        }
    }

    /// Whether `id` is this window or one of its popups.
    pub fn is_part_of(&self, id: WindowId, window: WindowId) -> bool {
        self.window_for(id).is_some_and(|it| it.id == window)
    }

    /// Lowest first.
    pub fn popups_of(&self, window: WindowId) -> impl Iterator<Item = &Toplevel> {
        self.toplevels
            .iter()
            .rev()
            .filter(move |it| it.id != window && self.is_part_of(it.id, window))
    }

    pub fn others_than(&self, window: WindowId) -> HashSet<WindowId> {
        self.toplevels.iter().map(|it| it.id).filter(|id| !self.is_part_of(*id, window)).collect()
    }

    /// Whether anything that is not part of `window` lies over `part`.
    pub fn is_covered(&self, part: &Toplevel, window: WindowId) -> bool {
        let mut above = self.toplevels.iter().take_while(|it| it.id != part.id);
        above.any(|it| {
            it.frame.intersection(part.frame).is_some()
                // The shadows of the app's menus belong to no window.
                && (it.pid != part.pid || it.is_window())
                && !self.is_part_of(it.id, window)
        })
    }
}

/// `SendInput` spans all monitors with 65,536 steps; this is the step in the middle of the pixel.
pub fn to_absolute(point: Point, all_monitors: Rect) -> Option<Point> {
    let step = |at: i32, start: i32, length: i32| {
        (((i64::from(at) - i64::from(start)) * 65536 + 32768) / i64::from(length)) as i32
    };
    all_monitors.contains(point).then(|| Point {
        x: step(point.x, all_monitors.x, all_monitors.width),
        y: step(point.y, all_monitors.y, all_monitors.height),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const APP: Process = Process { pid: 1, started: 0 };

    fn window(id: u64, pid: u32) -> Toplevel {
        Toplevel {
            id: WindowId(id),
            pid,
            thread: pid,
            owner: None,
            class: String::new(),
            title: String::new(),
            frame: Rect::new(0, 0, 100, 100),
            style: WS_CAPTION,
            extended_style: 0,
        }
    }

    fn popup(id: u64, pid: u32, owner: Option<u64>) -> Toplevel {
        let owner = owner.map(WindowId);
        Toplevel { style: 0, extended_style: WS_EX_TOOLWINDOW, owner, ..window(id, pid) }
    }

    fn screen<const N: usize>(toplevels: [Toplevel; N]) -> Screen {
        Screen { toplevels: toplevels.into(), foreground: None }
    }

    #[test]
    fn a_modal_dialog_comes_before_the_window_it_blocks() {
        for owner in [Some(WindowId(1)), None] {
            let blocked = Toplevel { style: WS_CAPTION | WS_DISABLED, ..window(1, 1) };
            let screen = screen([blocked, popup(3, 1, None), Toplevel { owner, ..window(2, 1) }]);
            let found: Vec<_> =
                screen.windows_of(APP).iter().map(|it| (it.id.0, it.modal)).collect();
            assert_eq!(found, [(2, true), (1, false)]);
        }
    }

    #[test]
    fn popups_belong_to_their_owner_or_to_the_window_below_on_their_thread() {
        let screen = screen([
            popup(10, 2, Some(1)),
            popup(11, 1, Some(12)),
            popup(12, 1, Some(2)),
            popup(13, 1, None),
            popup(14, 3, None),
            window(1, 1),
            window(2, 1),
        ]);
        let popups = |id| screen.popups_of(WindowId(id)).map(|it| it.id.0).collect::<Vec<_>>();
        assert_eq!((popups(1), popups(2)), (vec![13], vec![12, 11]));
    }

    #[test]
    fn owners_in_a_circle_own_nothing() {
        assert!(
            screen([popup(1, 1, Some(2)), popup(2, 1, Some(1))]).window_for(WindowId(1)).is_none()
        );
    }

    #[test]
    fn only_another_window_above_covers_a_window() {
        let covered = |screen: Screen| screen.is_covered(&window(1, 1), WindowId(1));
        assert!(covered(screen([window(2, 2), window(1, 1)])));
        assert!(covered(screen([window(2, 1), window(1, 1)])));
        assert!(!covered(screen([popup(3, 1, Some(1)), window(1, 1), window(2, 2)])));
    }

    #[test]
    fn a_reused_handle_is_not_the_window() {
        let ours = screen([window(1, 1)]).windows_of(APP).remove(0);
        assert_eq!(screen([window(1, 2)]).find(&ours).err(), Some(Error::Gone));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn an_absolute_step_lands_on_its_pixel(left in -8000..1, width in 1..16000, x in -9000..17000) {
            let absolute = to_absolute(Point { x, y: 0 }, Rect::new(left, 0, width, 1));
            let landed = absolute.map(|it| left + (i64::from(it.x) * i64::from(width) / 65536) as i32);
            prop_assert_eq!(landed, (left..left + width).contains(&x).then_some(x));
        }
    }
}
