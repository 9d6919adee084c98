//! The window server's view of windows, and the maths between its coordinates and ours.
//!
//! Accessibility, the window server and events share one space: points, from the top left of the
//! main display, with y downwards. Window space is that space moved to the window's corner.

use desktop::{Point, Rect};

/// The layer of open menus.
pub const MENU_LAYER: i32 = 101;
/// The layer of a dialog that blocks its whole app.
const MODAL_LAYER: i32 = 8;
/// The layer of the Dock. An app's windows, panels and dialogs lie below it.
const DOCK_LAYER: i32 = 20;

/// A window, sheet, menu or tooltip as the window server lists it. Lists run from front to back.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Surface {
    pub id: u32,
    pub pid: u32,
    pub frame: Rect,
    pub layer: i32,
    pub on_screen: bool,
    /// Empty without the Screen Recording grant.
    pub title: String,
}

impl Surface {
    pub fn is_showing_window(&self) -> bool {
        self.on_screen && (0..DOCK_LAYER).contains(&self.layer)
    }
}

/// The app that owns the frontmost ordinary window.
pub fn front_pid(surfaces: &[Surface]) -> Option<u32> {
    surfaces.iter().find(|surface| surface.on_screen && surface.layer == 0).map(|front| front.pid)
}

/// The app's menus and whatever else it shows over this window, except for its other `windows`.
pub fn popups<'a>(surfaces: &'a [Surface], window: &Surface, windows: &[Rect]) -> Vec<&'a Surface> {
    let is_popup = |surface: &&Surface| {
        let touches = surface.frame.intersection(window.frame).is_some();
        // Everything on screen comes before a window that is on another Space.
        window.on_screen
            && surface.pid == window.pid
            && surface.on_screen
            && (surface.layer == MENU_LAYER || touches)
            && !windows.iter().any(|frame| same_frame(*frame, surface.frame))
    };
    surfaces.iter().take_while(|surface| surface.id != window.id).filter(is_popup).collect()
}

/// The window that got an event which went to `pid`; for a menu, the window behind it.
pub fn receiver(surfaces: &[Surface], pid: u32, at: Option<Point>) -> Option<&Surface> {
    let own = || surfaces.iter().filter(|surface| surface.pid == pid && surface.on_screen);
    let under = at.and_then(|at| own().find(|surface| surface.frame.contains(at)));
    let front = || own().find(|surface| matches!(surface.layer, 0 | MODAL_LAYER));
    under.filter(|surface| surface.is_showing_window()).or_else(front)
}

/// The two sources round differently.
pub fn same_frame(one: Rect, other: Rect) -> bool {
    let sides = |rect: Rect| [rect.x, rect.y, rect.width, rect.height];
    sides(one).into_iter().zip(sides(other)).all(|(one, other)| one.abs_diff(other) <= 1)
}

pub fn rounded(x: f64, y: f64, width: f64, height: f64) -> Rect {
    let [x, y, width, height] = [x, y, width, height].map(|length| length.round() as i32);
    Rect::new(x, y, width, height)
}

/// Vision gives fractions of the image, from its bottom left. `area` is what the image shows.
pub fn from_vision([x, y, width, height]: [f64; 4], area: Rect) -> Rect {
    let (across, down) = (f64::from(area.width), f64::from(area.height));
    rounded(x * across, (1.0 - y - height) * down, width * across, height * down)
        .moved(area.x, area.y)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOW: Rect = Rect::new(-500, 100, 400, 300);

    fn surface(id: u32, pid: u32, layer: i32, frame: Rect) -> Surface {
        Surface { id, pid, frame, layer, on_screen: true, title: String::new() }
    }

    #[test]
    fn popups_are_the_apps_own_and_never_another_window() {
        let (inside, other_window) = (Rect::new(-450, 150, 50, 50), WINDOW.moved(20, 20));
        let surfaces = [
            surface(1, 7, MENU_LAYER, Rect::new(0, 0, 90, 90)),
            surface(2, 8, MENU_LAYER, inside),
            surface(3, 7, 0, other_window),
            surface(4, 7, 0, inside),
            surface(5, 7, 0, WINDOW),
            surface(6, 7, 0, inside),
        ];
        let found = popups(&surfaces, &surfaces[4], &[WINDOW, other_window]);
        assert_eq!(found.iter().map(|popup| popup.id).collect::<Vec<_>>(), [1, 4]);
        let elsewhere = Surface { on_screen: false, ..surface(9, 7, 0, WINDOW) };
        assert!(popups(&surfaces, &elsewhere, &[WINDOW]).is_empty());
    }

    #[test]
    fn a_click_in_a_menu_counts_for_the_window_behind_it() {
        let back = Rect::new(0, 0, 900, 900);
        let surfaces = [
            surface(1, 7, MENU_LAYER, Rect::new(0, 0, 90, 90)),
            surface(2, 7, 0, WINDOW),
            surface(3, 7, 0, back),
        ];
        let id = |pid, x| receiver(&surfaces, pid, Some(Point { x, y: 5 })).map(|window| window.id);
        assert_eq!([id(7, 5), id(7, 200), id(8, 5)], [Some(2), Some(3), None]);
    }

    #[test]
    fn text_at_the_top_of_an_image_has_a_high_y_in_vision() {
        let area = Rect::new(-10, 0, 200, 100);
        assert_eq!(from_vision([0.5, 0.8, 0.25, 0.2], area), Rect::new(90, 0, 50, 20));
    }
}
