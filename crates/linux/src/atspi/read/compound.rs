//! Makes one node of a control that a toolkit builds from several objects.

use desktop::{Node, Role, State, Text};

use super::place::Scope;
use super::rich::RichText;
use super::{Branch, Visit, Walk, date};
use crate::atspi::bus::interface::ACCESSIBLE;
use crate::atspi::bus::{Object, when};
use crate::atspi::handle::{Fit, Handle};
use crate::atspi::roles;
use crate::atspi::toolkit::{Choice, Sight};

impl Walk<'_> {
    /// Whether the node cannot be told without its children.
    pub(super) fn is_compound(&self, Visit { handle, item, is_input_line, .. }: &Visit) -> bool {
        match handle.role {
            _ if *is_input_line => true,
            Role::PopUpButton | Role::DateField => true,
            Role::Text => self.toolkit.web && item.child_count > Some(0),
            Role::Button | Role::Tab | Role::ListItem | Role::ColumnHeader => {
                self.toolkit.sloppy_names
            }
            Role::TabList => self.toolkit.choice == Choice::Name,
            _ => false,
        }
    }

    pub(super) async fn finish(&self, visit: &Visit, branch: &mut Branch) {
        if self.keeps_parts {
            return;
        }
        if self.toolkit.inline_text {
            self.add_words(visit, branch).await;
        }
        match visit.handle.role {
            Role::PopUpButton => self.finish_drop_down(visit, branch).await,
            Role::DateField => date::finish(branch),
            _ if visit.is_input_line => self.finish_input_line(branch),
            Role::Menu => self.finish_menu(visit, branch).await,
            Role::Text if self.toolkit.web => finish_label(branch),
            Role::Button | Role::Tab | Role::ColumnHeader if self.toolkit.sloppy_names => {
                finish_button(branch)
            }
            Role::ListItem if self.toolkit.sloppy_names => finish_tree_row(branch),
            Role::Table if self.toolkit.sloppy_names => {
                for part in std::mem::take(&mut branch.children) {
                    branch.node.unread_children +=
                        lift(part, &|node| node.role == Role::Row, &mut branch.children);
                }
            }
            // Browsers repeat a field's text below it.
            Role::TextArea => branch
                .children
                .retain(|child| child.find(&|node| node.is(State::PRESSABLE)).is_some()),
            // LibreOffice keeps a second menu bar that it never draws.
            Role::MenuBar if branch.node.bounds.is_some_and(|bounds| bounds.is_empty()) => {
                *branch = Branch::leaf(Node::new(branch.node.key.clone(), Role::Group));
            }
            // Qt calls a tab bar after its current tab.
            Role::TabList
                if self.toolkit.choice == Choice::Name
                    && branch.children.iter().any(|tab| tab.node.name == branch.node.name) =>
            {
                branch.node.name.clear()
            }
            Role::Tab if self.toolkit.choice == Choice::Name => finish_tab(&mut branch.node),
            Role::Table | Role::Tree | Role::List => self.finish_table(visit, branch).await,
            _ => {}
        }
    }

    async fn finish_drop_down(&self, visit: &Visit, branch: &mut Branch) {
        let Branch { node, children } = branch;
        let (lists, face): (Vec<_>, Vec<_>) =
            std::mem::take(children).into_iter().partition(|part| {
                part.node.role == Role::List
                    || Handle::of(&part.node.key).is_some_and(|part| part.fit == Fit::Floats)
            });
        let on_face = |role| {
            face.iter().find_map(|part| {
                part.find(&|node| {
                    node.role == role && (visit.place.offscreen || !node.is(State::OFFSCREEN))
                })
            })
        };
        if let Some(entry) = on_face(Role::TextField) {
            node.role = Role::ComboBox;
            node.state |= entry.node.state & (State::FOCUSED | State::PROTECTED);
            node.placeholder.clone_from(&entry.node.placeholder);
            node.text =
                match Handle::of(&entry.node.key).filter(|_| visit.place.scope == Scope::Alone) {
                    Some(entry) => Box::pin(self.read_subtree(entry, Scope::Alone))
                        .await
                        .and_then(|entry| entry.node.text),
                    None => entry.node.text.clone(),
                };
        } else {
            let choice = match self.toolkit.choice {
                Choice::Name => Some(visit.item.name.clone()),
                Choice::Label => on_face(Role::Button)
                    .map(|button| button.node.name.clone())
                    .filter(|name| !name.is_empty()),
                Choice::OwnSelection => self.selected_name(&visit.handle.object).await,
                Choice::ListSelection => self.web_choice(&visit.handle.object).await,
            };
            node.state.set(State::UNREADABLE, choice.is_none());
            node.text = choice.map(Text::whole);
        }
        let is_named_by_choice = match self.toolkit.choice {
            Choice::Name => true,
            Choice::OwnSelection => {
                node.text.as_ref().is_some_and(|text| text.content == node.name)
            }
            _ => false,
        };
        if is_named_by_choice && node.labelled_by.is_none() {
            node.name.clear();
        }
        if face.iter().any(|part| part.find(&|node| node.is(State::FOCUSED)).is_some()) {
            node.state |= State::FOCUSED;
        }
        let is_open = lists.iter().any(|list| {
            list.find(&|node| node.role != Role::List && !node.is(State::OFFSCREEN)).is_some()
        });
        node.state |= State::EXPANDABLE;
        node.state.set(State::EXPANDED, is_open || (self.toolkit.web && node.is(State::EXPANDED)));

        let unread = lists
            .into_iter()
            .map(|list| lift(list, &|node| node.role == Role::ListItem, children))
            .sum();
        node.unread_children = if is_open { unread } else { 0 };
    }

    /// Empty if nothing is selected.
    async fn selected_name(&self, list: &Object) -> Option<String> {
        match self.link.at(list).selected_child().await {
            Some(option) => self.link.at(&option).name().await,
            None => Some(String::new()),
        }
    }

    async fn web_choice(&self, drop_down: &Object) -> Option<String> {
        let remote = self.link.at(drop_down);
        let first = remote.related(ACCESSIBLE, "GetChildAtIndex", &0).await;
        let role = match &first {
            Some(first) => self.link.at(first).role().await,
            None => None,
        };
        match first.filter(|_| {
            role.is_some_and(|role| matches!(roles::look_up(role).1, Role::Menu | Role::List))
        }) {
            Some(list) => self.selected_name(&list).await,
            None => {
                let rich = RichText::read(self.link, self.toolkit, drop_down).await;
                (!rich.has_gaps).then(|| rich.text.trim().to_owned())
            }
        }
    }

    async fn finish_menu(&self, visit: &Visit, Branch { node, children }: &mut Branch) {
        let is_title =
            |node: &Node| Handle::of(&node.key).is_some_and(|handle| handle.fit != Fit::Floats);
        if self.toolkit.menus_hold_popups {
            let is_untold = self.toolkit.sight == Sight::Untold;
            if is_untold {
                let is_item = |node: &Node| node.is(State::PRESSABLE) || node.role.takes_text();
                let parts = std::mem::take(children);
                if is_title(node) {
                    children.extend(parts.into_iter().filter(|part| part.node.role == Role::Menu));
                } else {
                    for part in parts {
                        lift(part, &is_item, children);
                    }
                }
            }
            if let [popup] = &mut children[..]
                && popup.node.role == Role::Menu
                && (popup.node.name.is_empty() || popup.node.name == node.name || !self.toolkit.web)
            {
                node.unread_children = popup.node.unread_children;
                *children = std::mem::take(&mut popup.children);
            } else if children.is_empty() && node.unread_children == 1 {
                let popup = self.link.at(&visit.handle.object).children().await.unwrap_or_default();
                let count = when(popup.len() == 1, || self.link.at(&popup[0]).child_count()).await;
                node.unread_children = count.unwrap_or(1);
            }
        }
        if visit.place.scope != Scope::Alone {
            node.state
                .set(State::EXPANDED, children.iter().any(|item| !item.node.is(State::OFFSCREEN)));
        }
    }
}

/// Moves the topmost nodes that are `wanted` into `found`, and counts what was unread above them.
fn lift(branch: Branch, wanted: &impl Fn(&Node) -> bool, found: &mut Vec<Branch>) -> usize {
    if wanted(&branch.node) {
        found.push(branch);
        return 0;
    }
    let below: usize = branch.children.into_iter().map(|child| lift(child, wanted, found)).sum();
    branch.node.unread_children + below
}

/// What a popup's window holds, or `None` if all that was met elsewhere.
pub fn popup_content(popup: Branch) -> Option<Branch> {
    popup.find(&|node| {
        !matches!(node.role, Role::Menu | Role::MenuBar | Role::Group | Role::List)
    })?;

    Some(popup)
}

/// Calls a nameless control after the labels inside it.
fn name_by_labels(branch: &mut Branch) {
    fn words<'a>(branch: &'a Branch, found: &mut Vec<&'a str>) {
        found.extend(Some(branch.node.name.trim()).filter(|_| branch.node.role == Role::Text));
        let is_inside = |child: &&Branch| {
            Handle::of(&child.node.key).is_some_and(|child| child.fit != Fit::Floats)
        };
        branch.children.iter().filter(is_inside).for_each(|child| words(child, found));
    }
    if branch.node.name.is_empty() {
        let mut found = Vec::new();
        words(branch, &mut found);
        branch.node.name = found.join(" ");
    }
}

/// A menu button is a button inside a button.
fn finish_button(branch: &mut Branch) {
    if let Some(position) = branch.children.iter().position(|child| child.node.role == Role::Button)
    {
        let inner = branch.children.remove(position);
        branch.node.state |= inner.node.state & State::FOCUSED;
        if branch.node.name.is_empty() {
            branch.node.name = inner.node.name;
        }
    }
    name_by_labels(branch);
    let name = &branch.node.name;
    let says_more = |node: &Node| {
        !matches!(node.role, Role::Group | Role::Image)
            && (node.role != Role::Text || node.name != *name)
    };
    branch.children.retain(|child| child.find(&says_more).is_some());
}

/// A row of a GTK 4 tree is a list item around an expander, which holds an arrow and the content.
fn finish_tree_row(Branch { node, children }: &mut Branch) {
    if let [expander] = &mut children[..]
        && !expander.node.name.is_empty()
        && expander.node.role == Role::Group
    {
        let arrows = usize::from(expander.node.is(State::EXPANDABLE));
        node.state |= expander.node.state & (State::EXPANDABLE | State::EXPANDED | State::FOCUSED);
        node.actions = std::mem::take(&mut expander.node.actions);
        *children = std::mem::take(&mut expander.children).into_iter().skip(arrows).collect();
    }
}

/// Qt marks the current tab as focused, whoever has the focus.
fn finish_tab(tab: &mut Node) {
    tab.state |= State::SELECTABLE;
    if tab.is(State::FOCUSED) {
        tab.state = (tab.state - State::FOCUSED) | State::SELECTED;
    }
}

/// A page's label holds its words as children, and may hold its field as well.
fn finish_label(Branch { node, children }: &mut Branch) {
    if children.is_empty() {
        return;
    }
    if children.iter().all(|child| child.node.role == Role::Text) {
        node.name = children.drain(..).map(|child| child.node.name).collect();
        return;
    }
    node.role = Role::Group;
    node.name.clear();
    let mut words = children
        .iter()
        .filter(|child| child.node.role == Role::Text && !child.node.name.trim().is_empty());
    if let (Some(only), None) = (words.next(), words.next()) {
        let only = only.node.key.clone();
        for field in children.iter_mut().filter(|child| child.node.role != Role::Text) {
            if field.node.labelled_by.as_ref().is_none_or(|label| *label == node.key) {
                field.node.labelled_by = Some(only.clone());
            }
        }
    }
}
