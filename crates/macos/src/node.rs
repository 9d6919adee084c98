//! Turns one element into a `Node`.
//!
//! One batch gives all that is small. The value, which can be huge or secret, is asked for only
//! once the role is known.

use std::ops::Range;

use desktop::{Deadline, Node, Number, Point, Role, State, Text, utf16};

use crate::element::{Attributes, Element, Value};
use crate::errors::{AxResult, optional};
use crate::place::Place;
use crate::{roles, table};

pub const BATCH: &[&str] = &[
    "AXRole",
    "AXSubrole",
    "AXPosition",
    "AXSize",
    "AXTitle",
    "AXDescription",
    "AXHelp",
    "AXPlaceholderValue",
    "AXTitleUIElement",
    "AXEnabled",
    "AXFocused",
    "AXSelected",
    "AXExpanded",
    "AXDisclosing",
    "AXRequired",
    "AXInvalid",
    "AXMenuItemMarkChar",
    "AXNumberOfCharacters",
];

/// The longest text that is fetched, in UTF-16 code units.
const LONGEST_TEXT: f64 = 4_000_000.0;

/// What holds for every node of one call.
pub struct Describer<'a, E> {
    /// The window's corner on the screen.
    pub origin: Point,
    pub focus: Option<E>,
    pub app_is_active: bool,
    pub text: Range<usize>,
    pub deadline: &'a Deadline,
}

impl<E: Element> Describer<'_, E> {
    pub fn describe(&self, element: &E, batch: &Attributes<E>, place: Place) -> AxResult<Node> {
        let mut node = Node::new(element.key(), self.role(element, batch, place)?);
        node.native_role = batch.role().to_owned().into();
        node.bounds = batch.frame().map(|frame| frame.relative_to(self.origin));
        node.state = self.state(element, batch, node.role, place);
        name(&mut node, batch);
        self.add_value(&mut node, element, batch, place)?;
        self.add_actions(&mut node, element, batch, place)?;
        Ok(node)
    }

    pub fn has_focus(&self, element: &E, batch: &Attributes<E>) -> bool {
        self.focus.as_ref() == Some(element) || batch.get("AXFocused").is_true()
    }

    fn role(&self, element: &E, batch: &Attributes<E>, place: Place) -> AxResult<Role> {
        let in_list = place.parent == Some(Role::List);
        Ok(match roles::role(batch.role(), batch.subrole()) {
            Role::MenuItem if is_separator(batch) && !place.in_web => Role::Separator,
            Role::MenuItem if place.in_drop_down => Role::ListItem,
            Role::MenuItem if place.in_web => Role::MenuItem,
            Role::MenuItem if optional(element.count("AXChildren", self.deadline))? > 0 => {
                Role::Menu
            }
            Role::Group if in_list => Role::ListItem,
            Role::Text | Role::TextField if in_list && place.in_drop_down => Role::ListItem,
            // Browsers give a list box's options as text that can be selected.
            Role::Text if in_list && batch.get("AXSelected").flag().is_some() => Role::ListItem,
            Role::RadioButton if place.parent == Some(Role::TabList) => Role::Tab,
            role => role,
        })
    }

    fn state(&self, element: &E, batch: &Attributes<E>, role: Role, place: Place) -> State {
        use Role::*;
        let mut state = State::empty();
        // An app in the background greys out commands that it takes once it is in front.
        let enabled_is_known = self.app_is_active || !place.in_menu_bar;
        // AppKit's wrappers say that they are not enabled.
        let is_wrapper = matches!(role, Group | ScrollArea | Window | Dialog | Document);
        let disabled = batch.get("AXEnabled").flag() == Some(false);
        state.set(State::DISABLED, disabled && enabled_is_known && !is_wrapper);
        state.set(State::OFFSCREEN, !place.shows(batch));
        state.set(State::FOCUSED, self.has_focus(element, batch));
        state.set(State::PROTECTED, [batch.role(), batch.subrole()].contains(&"AXSecureTextField"));
        state.set(State::REQUIRED, batch.get("AXRequired").is_true());
        state.set(State::INVALID, !matches!(batch.get("AXInvalid").text(), "" | "false"));
        let mark = batch.get("AXMenuItemMarkChar").text();
        if batch.role() == "AXMenuItem" {
            // On a menu item, `AXSelected` is only the highlight.
            state |= match (role, mark) {
                (ListItem, "") => State::SELECTABLE,
                (ListItem, _) => State::SELECTABLE | State::SELECTED,
                (_, "") => State::empty(),
                (_, "-" | "–") => State::CHECKABLE | State::MIXED,
                _ => State::CHECKABLE | State::CHECKED,
            };
        } else if let (Row | Cell | ListItem | Tab, Some(selected)) =
            (role, batch.get("AXSelected").flag())
        {
            state.insert(State::SELECTABLE);
            state.set(State::SELECTED, selected);
        }
        if batch.get("AXExpanded").is_true() || batch.get("AXDisclosing").is_true() {
            state |= State::EXPANDABLE | State::EXPANDED;
        }
        state
    }

    fn add_value(
        &self,
        node: &mut Node,
        element: &E,
        batch: &Attributes<E>,
        place: Place,
    ) -> AxResult<()> {
        use Role::*;
        let deadline = self.deadline;
        if node.role.takes_text() || matches!(node.role, Slider | Cell) {
            let settable = optional(element.is_settable("AXValue", deadline))?;
            node.state.set(State::SETTABLE, settable);
        }
        match node.role {
            _ if node.is(State::PROTECTED) => {}
            _ if batch.get("AXNumberOfCharacters").number() > Some(LONGEST_TEXT) => {
                node.state.insert(State::UNREADABLE);
            }
            Text | ListItem => match element.get("AXValue", deadline)? {
                Value::Text(text) if !text.is_empty() => node.name = text,
                Value::Failed(_) if node.name.is_empty() && node.role == Text => {
                    node.state.insert(State::UNREADABLE);
                }
                _ => {}
            },
            Checkbox | Switch | RadioButton | ToggleButton | Tab => {
                node.state |= check_state(node.role, element.get("AXValue", deadline)?.number());
            }
            Document | Link => {
                let url = element.get("AXURL", deadline)?;
                node.url = Some(url.text().to_owned()).filter(|url| !url.is_empty());
            }
            Table => node.grid = table::grid(element, place, deadline)?,
            PopUpButton => {
                node.state.insert(State::SETTABLE);
                self.add_content(node, element)?;
                // Some pop-up buttons give their choice as their title too.
                if node.text.as_ref().is_some_and(|choice| choice.content == node.name) {
                    node.name = batch.get("AXDescription").text().to_owned();
                    node.description = batch.get("AXHelp").text().to_owned();
                }
            }
            Slider | ProgressBar | ScrollBar | Cell => self.add_content(node, element)?,
            role if role.takes_text() => self.add_content(node, element)?,
            _ => {}
        }
        Ok(())
    }

    fn add_content(&self, node: &mut Node, element: &E) -> AxResult<()> {
        const CONTENT: &[&str] = &["AXValue", "AXSelectedTextRange", "AXMinValue", "AXMaxValue"];
        let content = element.attributes(CONTENT, self.deadline)?;
        let is_field = matches!(node.role, Role::TextField | Role::TextArea | Role::ComboBox);
        let limits = content.get("AXMinValue").number().zip(content.get("AXMaxValue").number());
        let number = |value| Number { value, limits: limits.filter(|(low, high)| low < high) };
        match content.get("AXValue") {
            Value::Text(whole) => {
                let units = content.get("AXSelectedTextRange").range();
                let selection = units.map(|units| utf16::range_to_chars(whole, units));
                node.text = Some(Text { selection, ..Text::part(whole, self.text.clone()) });
                if node.role == Role::SpinButton {
                    node.number = whole.parse().ok().filter(|n: &f64| n.is_finite()).map(number);
                }
            }
            Value::Time(time) => node.text = Some(Text::whole(time.date())),
            Value::Number(value) if is_field => node.text = Some(Text::whole(value.to_string())),
            value @ Value::Number(_) => node.number = value.number().map(number),
            Value::Absent if is_field => node.text = Some(Text::default()),
            Value::Failed(_) if node.role != Role::Cell => node.state.insert(State::UNREADABLE),
            _ => {}
        }
        Ok(())
    }

    fn add_actions(
        &self,
        node: &mut Node,
        element: &E,
        batch: &Attributes<E>,
        place: Place,
    ) -> AxResult<()> {
        match (batch.role(), node.role) {
            (_, Role::Text | Role::Separator | Role::MenuBar) | ("AXMenu", _) => return Ok(()),
            ("AXMenuItem" | "AXMenuBarItem", _) => {
                node.state.insert(State::PRESSABLE);
                return Ok(());
            }
            _ => {}
        }
        let actions = optional(element.actions(self.deadline))?;
        let presses = actions.iter().any(|action| action == "AXPress") && !node.role.takes_text();
        let pressable = presses || node.is(State::SELECTABLE) || node.role.is_drop_down();
        node.state.set(State::PRESSABLE, pressable);
        let words = actions.iter().filter_map(|action| roles::action_word(action, place.in_web));
        node.actions = words.collect();
        // Every row of an outline has `AXDisclosing`, but only one with children lets it be set.
        if batch.get("AXDisclosing").flag().is_some()
            && optional(element.is_settable("AXDisclosing", self.deadline))?
        {
            node.state.insert(State::EXPANDABLE);
            node.actions.push(if node.is(State::EXPANDED) { COLLAPSE } else { EXPAND }.to_owned());
        }
        Ok(())
    }
}

pub const EXPAND: &str = "Expand";
pub const COLLAPSE: &str = "Collapse";

fn is_separator<E: Clone>(item: &Attributes<E>) -> bool {
    item.get("AXTitle").text().is_empty() && item.get("AXEnabled").flag() == Some(false)
}

fn name<E: Element>(node: &mut Node, batch: &Attributes<E>) {
    let [title, summary, help] =
        ["AXTitle", "AXDescription", "AXHelp"].map(|name| batch.get(name).text());
    let fallback = roles::window_button(batch.subrole()).unwrap_or_default();
    let name = [title, summary, fallback].into_iter().find(|word| !word.is_empty()).unwrap_or("");
    let description = [summary, help].into_iter().find(|word| !word.is_empty() && *word != name);
    node.name = name.to_owned();
    node.description = description.unwrap_or_default().to_owned();
    node.placeholder = batch.get("AXPlaceholderValue").text().to_owned();
    node.labelled_by = batch.get("AXTitleUIElement").element().map(|label| label.key());
}

fn check_state(role: Role, value: Option<f64>) -> State {
    match (role, value) {
        (Role::Tab, Some(1.0)) => State::SELECTABLE | State::SELECTED,
        (Role::Tab, _) => State::SELECTABLE,
        (_, None) => State::CHECKABLE | State::UNREADABLE,
        (_, Some(0.0)) => State::CHECKABLE,
        (_, Some(1.0)) => State::CHECKABLE | State::CHECKED,
        (_, Some(_)) => State::CHECKABLE | State::MIXED,
    }
}
