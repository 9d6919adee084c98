//! Turns one element into a node.

use std::borrow::Cow;
use std::ops::Range;

use desktop::{Error, Node, Number, Point, Result, Role, State};

use super::element::{Element, Property, Provider, Toolkit, Value};
use super::roles;
use super::routes::{COLLAPSE, DECREMENT, EXPAND, INCREMENT, INVOKE};
use super::text::{RawText, with_line_feeds};

/// Some providers cut a value off at this many UTF-16 units.
const VALUE_LIMIT: usize = 4096;

pub struct Detail {
    /// The window's corner on the screen.
    pub origin: Point,
    pub text: Range<usize>,
    /// Read the selection even of a node that does not have the focus.
    pub every_selection: bool,
}

pub fn node(provider: &impl Provider, element: &Element, detail: &Detail) -> Result<Node> {
    let (word, role) = roles::of(element);
    let mut node = Node::new(element.key.clone(), role);
    node.native_role = Cow::Borrowed(word);
    node.name = with_line_feeds(element.text(Property::Name));
    node.state = state(element, role);
    node.actions = actions(element, role);
    node.grid = element.grid();
    node.cell = element.cell().filter(|_| role == Role::Cell);
    node.unread_children = element.unread;
    node.bounds = element.bounds().map(|it| it.relative_to(detail.origin));
    if let Value::Element(label) = element.get(Property::LabeledBy) {
        node.labelled_by = Some(label.clone());
    }
    describe(element, &mut node);
    if role == Role::Document && element.toolkit() == Toolkit::Web {
        node.url = Some(element.text(Property::Value).to_owned()).filter(|url| !url.is_empty());
    }
    if node.is(State::PROTECTED) {
        return Ok(node);
    }
    if element.is(Property::HasRangeValue) && !is_date_editor(element) {
        let value = element.number(Property::RangeValue);
        node.number = value.map(|value| Number { value, limits: element.limits() });
    }
    let with_selection = detail.every_selection || node.is(State::FOCUSED);
    match content(provider, element, role, with_selection) {
        Ok(Some(raw)) => {
            if role == Role::Cell && raw.content == element.text(Property::Name) {
                node.name.clear();
            }
            node.text = Some(raw.part(detail.text.clone()));
        }
        Ok(None) => {}
        Err(error @ (Error::TimedOut | Error::Cancelled)) => return Err(error),
        Err(_) => node.state |= State::UNREADABLE,
    }
    Ok(node)
}

/// Qt gives its date and time editors a range whose value is always 0.
pub fn is_date_editor(element: &Element) -> bool {
    matches!(element.class(), "QDateEdit" | "QTimeEdit" | "QDateTimeEdit")
}

fn describe(element: &Element, node: &mut Node) {
    let help = element.text(Property::HelpText);
    node.description = element.text(Property::FullDescription).to_owned();
    // The Edit control type keeps its placeholder in HelpText.
    if node.role.takes_text() {
        node.placeholder = help.to_owned();
    } else if node.description.is_empty() {
        node.description = help.to_owned();
    }
}

fn state(element: &Element, role: Role) -> State {
    let toggle = element.integer(Property::ToggleState).filter(|_| element.is(Property::HasToggle));
    let selectable = element.is(Property::HasSelectionItem);
    let selected = selectable && element.is(Property::IsSelected);
    let radio = role == Role::RadioButton;
    let expanded = element.is_expanded();
    let is_window = matches!(role, Role::Window | Role::Dialog);
    [
        (State::DISABLED, *element.get(Property::IsEnabled) == Value::Flag(false)),
        (State::FOCUSED, element.is(Property::HasKeyboardFocus) && !is_window),
        (State::SETTABLE, is_settable(element, role)),
        (State::PROTECTED, element.is(Property::IsPassword)),
        (State::PRESSABLE, is_pressable(element, role)),
        (State::CHECKABLE, toggle.is_some() || radio),
        (State::CHECKED, toggle == Some(1) || radio && selected),
        (State::MIXED, toggle == Some(2)),
        (State::SELECTABLE, selectable && !radio),
        (State::SELECTED, selected && !radio),
        (State::EXPANDABLE, expanded.is_some()),
        (State::EXPANDED, expanded == Some(true)),
        (State::REQUIRED, element.is(Property::IsRequiredForForm)),
        (State::INVALID, element.has_aria("invalid=true")),
    ]
    .into_iter()
    .filter_map(|(state, holds)| holds.then_some(state))
    .collect()
}

/// Goes by role first, since Qt gives nearly every widget a writable Value.
fn is_settable(element: &Element, role: Role) -> bool {
    match role {
        Role::PopUpButton => true,
        Role::Slider | Role::SpinButton => element.takes_number() || element.takes_value(),
        Role::Terminal => false,
        Role::Cell => element.takes_value() && element.toolkit() != Toolkit::Web,
        // A rich editor has no Value pattern and is typed into.
        _ => role.takes_text() && (element.takes_value() || !element.is(Property::HasValue)),
    }
}

fn is_pressable(element: &Element, role: Role) -> bool {
    use Role::*;
    match role {
        Button | ToggleButton | Checkbox | Switch | RadioButton | Link | MenuItem | Tab
        | ListItem | PopUpButton => true,
        _ if role.takes_text() => false,
        Menu => element.is_expanded().is_some(),
        // Qt offers Invoke on whatever can take the focus.
        _ => {
            element.is(Property::HasSelectionItem)
                || element.is(Property::HasInvoke) && element.toolkit() != Toolkit::Qt
        }
    }
}

fn actions(element: &Element, role: Role) -> Vec<String> {
    let mut names = Vec::new();
    if !matches!(role, Role::Menu | Role::PopUpButton) {
        names.extend(element.is_expanded().map(|open| if open { COLLAPSE } else { EXPAND }));
    }
    if matches!(role, Role::Slider | Role::SpinButton)
        && element.takes_number()
        && !is_date_editor(element)
    {
        names.extend([INCREMENT, DECREMENT]);
    }
    // A press selects an item; Invoke opens it.
    if matches!(role, Role::ListItem | Role::Row)
        && element.is(Property::HasInvoke)
        && element.is(Property::HasSelectionItem)
        && !matches!(element.toolkit(), Toolkit::Qt | Toolkit::Web)
    {
        names.push(INVOKE);
    }
    names.into_iter().map(str::to_owned).collect()
}

fn content(
    provider: &impl Provider,
    element: &Element,
    role: Role,
    with_selection: bool,
) -> Result<Option<RawText>> {
    let plain = |content: &str| Ok(Some(RawText { content: content.to_owned(), selection: None }));
    let (has_value, has_text) = (element.is(Property::HasValue), element.is(Property::HasText));
    let value = match element.get(Property::Value) {
        Value::Text(value) if has_value => Some(value.as_str()),
        _ => None,
    };
    let is_web = element.toolkit() == Toolkit::Web;
    match (role, value) {
        (Role::Cell, Some(value)) if !is_web && element.toolkit() != Toolkit::Qt => plain(value),
        (Role::Cell, _) => plain(element.text(Property::Name)),
        (Role::PopUpButton, Some(value)) => plain(value),
        (Role::PopUpButton, None) if element.is(Property::HasSelection) => {
            plain(&provider.choice(&element.key)?)
        }
        (Role::Document, _) if has_text && !is_web => {
            provider.text(&element.key, with_selection).map(Some)
        }
        _ if !role.takes_text() => Ok(None),
        (_, Some(value)) if !has_text => plain(value),
        // Preferred to the Text pattern, which in an empty web field gives the placeholder.
        (_, Some(value)) if value.encode_utf16().count() < VALUE_LIMIT => {
            let text = with_selection.then(|| provider.text(&element.key, true).ok()).flatten();
            let selection = text.and_then(|text| text.selection);
            Ok(Some(RawText { content: value.to_owned(), selection }))
        }
        _ if has_text => provider.text(&element.key, with_selection).map(Some),
        _ if has_value => Err(Error::Failed("The value could not be read.".into())),
        _ => Ok(None),
    }
}

#[cfg(test)]
mod tests {
    use desktop::Rect;

    use super::super::fake::Fake;
    use super::*;

    fn read(line: &str) -> Node {
        let app = Fake::new(line);
        let detail = Detail { origin: Point { x: -100, y: 50 }, text: 0..9, every_selection: true };
        node(&app, &app.root, &detail).unwrap()
    }

    #[test]
    fn bounds_are_in_window_space() {
        assert_eq!(read("Button at=-90,60,5,5").bounds, Some(Rect::new(10, 10, 5, 5)));
        assert_eq!(read("Button at=0,0,0,0").bounds, None);
    }

    #[test]
    fn a_password_has_no_text_whatever_the_app_gives() {
        let node = read("Edit IsPassword HasValue HasText Value=plum");
        assert!(node.is(State::PROTECTED | State::SETTABLE));
        assert_eq!(node.text, None);
    }

    #[test]
    fn a_value_that_did_not_come_is_unknown_and_not_empty() {
        let node = read("Edit HasValue");
        assert_eq!((node.is(State::UNREADABLE), node.text), (true, None));
        assert_eq!(read("Edit HasValue Value=").text.unwrap().total, 0);
    }

    #[test]
    fn a_value_that_may_be_cut_off_is_read_through_the_text_pattern() {
        let node = read(&format!("Edit HasValue HasText Value={}", "v".repeat(VALUE_LIMIT)));
        assert_eq!(node.text.unwrap().content, Fake::TEXT);
    }

    #[test]
    fn a_selected_radio_button_is_checked() {
        let state = read("RadioButton HasSelectionItem IsSelected").state;
        assert_eq!(state, State::PRESSABLE | State::CHECKABLE | State::CHECKED);
    }

    #[test]
    fn the_patterns_that_qt_gives_every_widget_mean_nothing() {
        let node = read("Group FrameworkId=Qt HasValue Value= HasInvoke");
        assert_eq!((node.state, node.text), (State::empty(), None));
    }

    #[test]
    fn a_cell_is_not_named_after_its_content() {
        let node = read("DataItem HasGridItem Name=12 FrameworkId=Qt");
        assert_eq!((node.name.as_str(), node.text.unwrap().content.as_str()), ("", "12"));
        let node = read("DataItem HasGridItem HasValue Name=A1 Value=");
        assert_eq!((node.name.as_str(), node.text.unwrap().content.as_str()), ("A1", ""));
    }
}
