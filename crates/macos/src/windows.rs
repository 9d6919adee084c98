//! An app's windows: listing them, raising them, and finding them in the window server's list.
//!
//! No public call ties an accessibility window to the window server's, so they are matched by frame,
//! order and title. A doubtful match is no match.

use desktop::{Deadline, Error, Point, Rect, Result};

use crate::element::{Element, OUTLINE, Value};
use crate::errors::{AxError, AxResult, optional};
use crate::screen::{self, Surface};

/// The most windows of one app, and the most children of one window, that are looked at.
pub const MOST: usize = 256;

/// A window or sheet, and its app.
#[derive(Clone, Debug)]
pub struct Target<E> {
    pub app: E,
    pub window: E,
}

impl<E: Element> Target<E> {
    /// The window's corner on the screen, now.
    pub fn origin(&self, deadline: &Deadline) -> Result<Point> {
        let frame = self.window.attributes(OUTLINE, deadline)?.frame();
        frame.map(Rect::corner).ok_or(Error::Gone)
    }

    /// `element` and its ancestors up to this window or to one of the app's menus. Empty if it
    /// belongs to another window, another app or the Apple menu.
    pub fn own_part(&self, element: &E, deadline: &Deadline) -> AxResult<Vec<E>> {
        let (mut line, mut in_menu) = (Vec::new(), false);
        for (element, outline) in element.ancestry(deadline)? {
            match outline.role() {
                _ if element == self.app && in_menu => return Ok(line),
                _ if element == self.window => return Ok([line, vec![element]].concat()),
                "AXWindow" | "AXSheet" => break,
                "AXMenuBar" if element.first("AXChildren", 1, deadline)?.first() == line.last() => {
                    break;
                }
                role => {
                    in_menu = matches!(role, "AXMenu" | "AXMenuBar");
                    line.push(element);
                }
            }
        }
        Ok(Vec::new())
    }

    /// A floating palette takes clicks without ever taking keys.
    pub fn is_palette(&self, deadline: &Deadline) -> AxResult<bool> {
        Ok(self.window.get("AXSubrole", deadline)?.text().ends_with("FloatingWindow"))
    }

    /// Whether the app would give keys to this window.
    pub fn takes_keys(&self, deadline: &Deadline) -> AxResult<bool> {
        let Some(focused) = focused_window(&self.app, deadline)? else { return Ok(false) };
        Ok(with_sheets(focused, deadline)?.first() == Some(&self.window))
    }

    /// Makes it the app's front window, which does not bring the app forward.
    pub fn raise(&self, deadline: &Deadline) -> AxResult<()> {
        // A sheet comes forward with the window that it hangs from.
        let ancestry = self.window.ancestry(deadline)?;
        let frame = ancestry.iter().find(|(_, outline)| outline.role() == "AXWindow");
        let window = frame.map_or(&self.window, |(window, _)| window);
        if window.get("AXMinimized", deadline)?.is_true() {
            optional(window.set("AXMinimized", Value::Bool(false), deadline))?;
        }
        optional(window.set("AXMain", Value::Bool(true), deadline))?;
        optional(window.perform("AXRaise", deadline))
    }
}

pub fn focused_window<E: Element>(app: &E, deadline: &Deadline) -> AxResult<Option<E>> {
    let Some(focused) = app.get("AXFocusedWindow", deadline)?.element() else { return Ok(None) };
    // A popover can hold the focus for the window that it points at.
    let mut ancestry = focused.ancestry(deadline)?.into_iter();
    Ok(ancestry.find(|(_, outline)| is_window(outline.role())).map(|(window, _)| window))
}

fn is_window(role: &str) -> bool {
    matches!(role, "AXWindow" | "AXSheet")
}

/// The window's sheets, topmost first, then the window.
fn with_sheets<E: Element>(window: E, deadline: &Deadline) -> AxResult<Vec<E>> {
    let mut stack = vec![window];
    'deeper: while stack.len() < MOST {
        for child in optional(stack[0].first("AXChildren", MOST, deadline))? {
            let is_sheet = child.get("AXRole", deadline).map(|role| role.text() == "AXSheet");
            if optional(is_sheet)? && !stack.contains(&child) {
                stack.insert(0, child);
                continue 'deeper;
            }
        }
        break;
    }
    Ok(stack)
}

#[derive(Clone, Debug)]
pub struct Listed<E> {
    pub element: E,
    pub title: String,
    pub frame: Rect,
    pub modal: bool,
    pub minimized: bool,
}

/// From front to back, with the window that takes keys first.
pub fn list<E: Element>(app: &E, deadline: &Deadline) -> AxResult<Vec<Listed<E>>> {
    // `AXWindows` leaves out other Spaces, where the other two still reach.
    let known = app.attributes(&["AXWindows", "AXMainWindow"], deadline)?;
    let candidates = optional(focused_window(app, deadline))?
        .into_iter()
        .chain(known.get("AXWindows").elements().iter().take(MOST).cloned())
        .chain(known.get("AXMainWindow").element());
    let mut windows: Vec<Listed<E>> = Vec::new();
    for candidate in candidates {
        let is_new = |element: &E, windows: &[Listed<E>]| {
            windows.iter().all(|window| window.element != *element)
        };
        if is_new(&candidate, &windows) {
            for element in with_sheets(candidate, deadline)? {
                if is_new(&element, &windows) {
                    windows.extend(describe(element, deadline)?);
                }
            }
        }
    }
    Ok(windows)
}

fn describe<E: Element>(element: E, deadline: &Deadline) -> AxResult<Option<Listed<E>>> {
    const FACTS: &[&str] =
        &["AXRole", "AXTitle", "AXDescription", "AXPosition", "AXSize", "AXModal", "AXMinimized"];
    let facts = match element.attributes(FACTS, deadline) {
        Err(AxError::InvalidElement) => return Ok(None),
        facts => facts?,
    };
    let frame = facts.frame().filter(|frame| !frame.is_empty() && is_window(facts.role()));
    let mut titles = ["AXTitle", "AXDescription"].map(|name| facts.get(name).text()).into_iter();
    Ok(frame.map(|frame| Listed {
        element,
        title: titles.find(|title| !title.is_empty()).unwrap_or_default().to_owned(),
        frame,
        modal: facts.role() == "AXSheet" || facts.get("AXModal").is_true(),
        minimized: facts.get("AXMinimized").is_true(),
    }))
}

/// The surface of `window`, which is one of `windows`, among those of its app.
pub fn surface_of<'a, E: Element>(
    window: &Listed<E>,
    windows: &[Listed<E>],
    surfaces: &'a [Surface],
) -> Option<&'a Surface> {
    let alike = |frame| screen::same_frame(frame, window.frame);
    let candidates: Vec<_> = surfaces.iter().filter(|surface| alike(surface.frame)).collect();
    let twins: Vec<_> = windows.iter().filter(|other| alike(other.frame)).collect();
    if let ([only], [_]) = (&candidates[..], &twins[..]) {
        return Some(only);
    }
    if let [titled] =
        candidates.iter().filter(|one| one.title == window.title).collect::<Vec<_>>()[..]
        && !window.title.is_empty()
        && twins.iter().filter(|twin| twin.title == window.title).count() == 1
    {
        return Some(titled);
    }
    // Both lists run from front to back, which settles it if they hold the same windows.
    let showing: Vec<_> = candidates.into_iter().filter(|surface| surface.on_screen).collect();
    let twins: Vec<_> = twins.into_iter().filter(|twin| !twin.minimized).collect();
    let rank = twins.iter().position(|twin| twin.element == window.element)?;
    (showing.len() == twins.len()).then(|| showing[rank])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fake::{Fake, soon};

    const FRAME: Rect = Rect::new(0, 25, 800, 600);

    fn window(title: &str) -> Fake {
        Fake::new("AXWindow").titled(title).at(FRAME)
    }

    fn surface(id: u32, title: &str, on_screen: bool) -> Surface {
        Surface { id, frame: FRAME, on_screen, title: title.into(), ..Surface::default() }
    }

    fn app(windows: &[Fake]) -> Fake {
        Fake::new("AXApplication")
            .with("AXWindows", Value::Elements(windows.to_vec()))
            .holding(windows)
    }

    #[test]
    fn a_sheet_comes_before_the_window_that_it_blocks_and_takes_its_keys() {
        let sheet = Fake::new("AXSheet").titled("Save").at(Rect::new(100, 50, 300, 200));
        let blocked = window("Draft").holding(std::slice::from_ref(&sheet));
        let app = app(&[window("Other"), blocked.clone()])
            .with("AXFocusedWindow", Value::Element(blocked.clone()));
        let listed = list(&app, &soon()).unwrap();
        let seen: Vec<_> = listed.iter().map(|one| (one.title.as_str(), one.modal)).collect();
        assert_eq!(seen, [("Save", true), ("Draft", false), ("Other", false)]);
        let takes_keys = |window| Target { app: app.clone(), window }.takes_keys(&soon());
        assert_eq!((takes_keys(sheet), takes_keys(blocked)), (Ok(true), Ok(false)));
    }

    #[test]
    fn windows_with_one_frame_are_told_apart_or_not_matched() {
        let listed = list(&app(&[window("A"), window("B")]), &soon()).unwrap();
        let second = |surfaces: &[Surface]| surface_of(&listed[1], &listed, surfaces).map(|s| s.id);
        assert_eq!(second(&[surface(1, "B", false), surface(2, "A", true)]), Some(1));
        assert_eq!(second(&[surface(1, "", true), surface(2, "", true)]), Some(2));
        assert_eq!(second(&[surface(1, "", true), surface(2, "", false)]), None);
        assert_eq!(second(&[surface(1, "", true)]), None);
    }

    #[test]
    fn other_windows_other_apps_and_the_apple_menu_are_not_the_targets_own() {
        let [ours, theirs, foreign] = [(); 3].map(|()| Fake::new("AXButton"));
        let titles = [(); 2].map(|()| Fake::new("AXMenuBarItem"));
        let desktop_icons = Fake::new("AXScrollArea");
        let own_window = window("A").holding(std::slice::from_ref(&ours));
        let app = app(&[
            own_window.clone(),
            window("B").holding(std::slice::from_ref(&theirs)),
            Fake::new("AXMenuBar").holding(&titles),
            desktop_icons.clone(),
        ]);
        let _stranger = Fake::new("AXApplication").holding(std::slice::from_ref(&foreign));
        let target = Target { app, window: own_window };
        let owns = |element| !target.own_part(element, &soon()).unwrap().is_empty();
        let owned = [&ours, &titles[1], &theirs, &foreign, &titles[0], &desktop_icons].map(owns);
        assert_eq!(owned, [true, true, false, false, false, false]);
    }
}
