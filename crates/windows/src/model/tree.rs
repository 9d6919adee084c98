//! Puts a window's elements and those of its popups together as one tree.

use std::collections::HashSet;

use desktop::{CellRange, Error, Node, NodeId, NodeKey, Point, Reach, Read, Result, Role};
use desktop::{State, Tree, WindowId};

use super::element::{Depth, Element, Property, Provider, Toolkit};
use super::gather::{self, unless_gone};
use super::nodes::{self, Detail};
use super::roles::{self, role};
use super::sight::Sight;

const ASLEEP: &str = "The page has no accessibility tree yet. Look again; if it stays empty, \
    start the app with --force-renderer-accessibility.";
const BARE: &str = "The app gives no accessibility for this window.";

/// A window among the others on the screen.
#[derive(Default)]
pub struct Scene {
    pub origin: Point,
    pub popups: Vec<NodeKey>,
    /// UI Automation lists a window below the one that owns it, even one of another app.
    pub other_windows: HashSet<WindowId>,
}

impl Scene {
    fn is_other(&self, element: &Element) -> bool {
        element.window().is_some_and(|it| self.other_windows.contains(&it))
    }
}

pub fn read(provider: &impl Provider, root: &NodeKey, scene: &Scene, read: &Read) -> Result<Tree> {
    let detail = Detail { origin: scene.origin, text: 0..read.text_chars, every_selection: false };
    let element = match read.reach {
        Reach::Cells(_) => provider.fetch(root, Depth::Alone)?,
        // The children are for the name that is taken from one of them below.
        _ if read.root.is_none() && read.max_nodes <= 1 => provider.fetch(root, Depth::Children)?,
        _ => gather::subtree(provider, root)?,
    };
    let sight = match read.root {
        Some(_) => sight_of(provider, &element)?,
        None => Sight::default(),
    };
    let tree = Tree::new(nodes::node(provider, &element, &detail)?);
    let mut assembly = Assembly { provider, scene, read, detail, tree };
    if let Reach::Cells(range) = read.reach {
        assembly.add_cells(&element, range)?;
        return Ok(assembly.tree);
    }
    assembly.tree[Tree::ROOT].state.set(State::OFFSCREEN, sight.hides(&element));
    let is_whole = read.root.is_none() && read.max_nodes > 1;
    let is_chromium = element.class().starts_with("Chrome_WidgetWin");
    // The title bar would hide that the content needs an image. A query finds its buttons.
    if is_whole
        && read.reach == Reach::Visible
        && scene.popups.is_empty()
        && is_only_a_frame(&element, scene)
    {
        assembly.tree.notes.push(if is_chromium { ASLEEP } else { BARE }.into());
        return Ok(assembly.tree);
    }
    // Popups go first, so that a full tree cannot crowd out an open menu.
    if is_whole {
        assembly.add_popups(&element)?;
    }
    assembly.add_children(Tree::ROOT, &element, sight)?;

    let mut tree = assembly.tree;
    // Chromium says "(Incognito)" in this name and not in the window's.
    if let Some(view) = element.children.iter().find(|it| it.class() == "BrowserRootView") {
        tree[Tree::ROOT].name = view.text(Property::Name).to_owned();
    }
    let has_page = tree.all().any(|id| tree[id].role == Role::Document);
    if is_whole && is_chromium && !has_page && !tree.partial {
        tree.notes.push(ASLEEP.into());
    }
    Ok(tree)
}

/// `None` if the element is gone.
pub fn refresh(provider: &impl Provider, key: &NodeKey, detail: &Detail) -> Result<Option<Node>> {
    unless_gone(provider.fetch(key, Depth::Alone).and_then(|element| {
        let mut node = nodes::node(provider, &element, detail)?;
        node.state.set(State::OFFSCREEN, sight_of(provider, &element)?.hides(&element));
        Ok(node)
    }))
}

/// The node at a point and its ancestors, going by bounds alone. Empty where branches overlap,
/// since bounds do not tell which is on top.
pub fn hit(tree: &Tree, point: Point) -> Vec<NodeKey> {
    let holds = |id: NodeId| tree[id].bounds.is_some_and(|it| it.contains(point));
    let clips = |id: NodeId| {
        use Role::*;
        matches!(tree[id].role, ScrollArea | List | Table | Tree | Document)
    };
    let hits =
        tree.all().filter(|id| holds(*id) && tree.ancestors(*id).all(|it| holds(it) || !clips(it)));
    let hits: Vec<_> = hits.collect();
    let line: Vec<_> = hits.last().into_iter().flat_map(|id| tree.lineage(*id)).collect();
    let is_one_line = hits.iter().all(|id| line.contains(id));
    line.into_iter().filter(|_| is_one_line).map(|id| tree[id].key.clone()).collect()
}

/// Asks for the ancestors only where they can change the answer.
fn sight_of(provider: &impl Provider, element: &Element) -> Result<Sight> {
    if element.toolkit() == Toolkit::Qt || role(element) == Role::ListItem {
        return Ok(Sight::under(&provider.ancestors(&element.key)?));
    }
    Ok(Sight::default())
}

struct Assembly<'a, P> {
    provider: &'a P,
    scene: &'a Scene,
    read: &'a Read,
    detail: Detail,
    tree: Tree,
}

impl<P: Provider> Assembly<'_, P> {
    fn add_popups(&mut self, window: &Element) -> Result<()> {
        for key in self.scene.popups.iter().filter(|key| !contains(window, key)) {
            if let Some(popup) = unless_gone(gather::subtree(self.provider, key))?
                // A drop-down's list may show both below the drop-down and as a window.
                && !popup.children.iter().any(|child| contains(window, &child.key))
            {
                self.add(Tree::ROOT, &popup, Sight::default())?;
            }
        }
        Ok(())
    }

    fn add_cells(&mut self, table: &Element, range: CellRange) -> Result<()> {
        let no_grid = || Error::Unsupported("This element has no rows and columns.".into());
        let grid = table.grid().ok_or_else(no_grid)?;
        let sight = Sight::default().within(table);
        for at in range.within(grid).into_iter().flat_map(CellRange::cells) {
            if self.is_full() {
                break;
            }
            let cell = self.provider.cell(&table.key, at)?;
            let mut node = nodes::node(self.provider, &cell, &self.detail)?;
            node.cell = Some(at);
            node.state.set(State::OFFSCREEN, sight.hides(&cell));
            self.tree.push(Tree::ROOT, node);
        }
        Ok(())
    }

    fn add(&mut self, parent: NodeId, element: &Element, sight: Sight) -> Result<()> {
        let shows = shows(element, sight);
        if !shows && self.read.reach == Reach::Visible {
            self.tree[parent].unread_children += 1;
            return Ok(());
        }
        if self.is_full() {
            return Ok(());
        }
        let mut node = nodes::node(self.provider, element, &self.detail)?;
        node.state.set(State::OFFSCREEN, !shows);
        if self.tree[parent].grid.is_none() {
            node.cell = None;
        }
        let Some(id) = self.tree.push(parent, node) else { return Ok(()) };
        self.add_children(id, element, sight)
    }

    fn add_children(&mut self, id: NodeId, element: &Element, sight: Sight) -> Result<()> {
        // A table with rows of its own is shown row by row.
        if !element.children.iter().any(|child| role(child) == Role::Cell) {
            self.tree[id].grid = None;
        }
        // Their parts are arrows and thumbs, which the value stands for.
        if matches!(self.tree[id].role, Role::ScrollBar | Role::Slider) {
            return Ok(());
        }
        let sight = sight.within(element);
        let mut header_line = None;
        for child in &element.children {
            // Qt gives row headers the control type of column headers.
            let is_row_header = self.tree[id].grid.is_some()
                && role(child) == Role::ColumnHeader
                && child.bounds().is_some_and(|it| *header_line.get_or_insert(it.y) != it.y);
            if !is_row_header && !self.scene.is_other(child) {
                self.add(id, child, sight)?;
            }
        }
        Ok(())
    }

    fn is_full(&mut self) -> bool {
        self.tree.is_full(self.read.max_nodes)
    }
}

/// A wrapper without a size counts as off screen although its content shows.
fn shows(element: &Element, sight: Sight) -> bool {
    let inner = || sight.within(element);
    !sight.hides(element)
        || role(element) == Role::Group && element.children.iter().any(|it| shows(it, inner()))
}

/// Whether it holds just the title bar that Windows gives it, and empty panes.
fn is_only_a_frame(element: &Element, scene: &Scene) -> bool {
    element.children.iter().all(|child| match roles::of(child) {
        ("TitleBar", _) => true,
        _ if scene.is_other(child) => true,
        (_, Role::Group) => child.text(Property::Name).is_empty() && is_only_a_frame(child, scene),
        _ => false,
    })
}

fn contains(element: &Element, key: &NodeKey) -> bool {
    element.key == *key || element.children.iter().any(|child| contains(child, key))
}

#[cfg(test)]
mod tests {
    use desktop::CellAt;
    use expect_test::expect;

    use super::super::fake::Fake;
    use super::*;

    fn asking(reach: Reach) -> Read {
        Read { root: None, reach, max_nodes: 100, text_chars: 100 }
    }

    fn outline(tree: &Tree) -> String {
        let line = |id| {
            let node: &Node = &tree[id];
            let indent = " ".repeat(tree.ancestors(id).count());
            let mut line = format!("{indent}{} {}", node.role.word(), node.name);
            if let Some(CellAt { row, column }) = node.cell {
                line += &format!("@{row},{column}");
            }
            if node.is(State::OFFSCREEN) {
                line += " (off)";
            }
            if node.unread_children > 0 {
                line += &format!(" +{}", node.unread_children);
            }
            line.trim_end().to_owned() + "\n"
        };
        tree.all().map(line).collect()
    }

    fn look(app: &Fake, scene: &Scene, reach: Reach) -> String {
        outline(&read(app, &app.root.key, scene, &asking(reach)).unwrap())
    }

    const FORM: &str = "Window Name=Form FrameworkId=Qt at=0,0,100,100
 Group Name=Wrapper IsOffscreen
  Button Name=Shown
 Button Name=Away IsOffscreen
 Button Name=Scrolled FrameworkId=Qt at=0,500,10,10
 ComboBox Name=Size HasExpandCollapse ExpandCollapseState=0
  ListItem Name=Small
 Window Name=Dialog NativeWindowHandle=-2";

    fn beside_a_dialog() -> Scene {
        Scene { other_windows: HashSet::from([WindowId(0xffff_fffe)]), ..Scene::default() }
    }

    #[test]
    fn a_look_counts_what_is_out_of_sight_and_leaves_other_windows_out() {
        expect![[r#"
            standard window Form +2
             container Wrapper
              button Shown
             pop up button Size +1
        "#]]
        .assert_eq(&look(&Fake::new(FORM), &beside_a_dialog(), Reach::Visible));
    }

    #[test]
    fn reading_everything_marks_what_is_out_of_sight() {
        expect![[r#"
            standard window Form
             container Wrapper
              button Shown
             button Away (off)
             button Scrolled (off)
             pop up button Size
              item Small (off)
        "#]]
        .assert_eq(&look(&Fake::new(FORM), &beside_a_dialog(), Reach::Everything));
    }

    #[test]
    fn a_refresh_agrees_with_the_read() {
        let app = Fake::new(FORM);
        let tree =
            read(&app, &app.root.key, &Scene::default(), &asking(Reach::Everything)).unwrap();
        let detail = Detail { origin: Point::default(), text: 0..100, every_selection: false };
        for node in tree.all().map(|id| &tree[id]).filter(|node| node.role != Role::Group) {
            assert_eq!(refresh(&app, &node.key, &detail).unwrap().as_ref(), Some(node));
        }
        assert_eq!(refresh(&app, &NodeKey::new("gone"), &detail), Ok(None));
    }

    #[test]
    fn a_popup_is_listed_once_wherever_it_hangs() {
        let app = Fake::new("Pane\n Window Name=Main\n  Menu Name=Own\n Menu Name=Loose");
        let popups = vec![app.key("Own"), app.key("Loose"), NodeKey::new("gone")];
        let scene = Scene { popups, ..Scene::default() };
        let tree = read(&app, &app.key("Main"), &scene, &asking(Reach::Visible)).unwrap();
        assert_eq!(outline(&tree), "standard window Main\n menu Loose\n menu Own\n");
    }

    #[test]
    fn bounds_tell_what_is_at_a_point_unless_branches_overlap() {
        let app = Fake::new(
            "Window Name=Main at=0,0,100,100
 List at=0,0,100,50
  ListItem Name=Clipped at=0,45,100,20
 Button Name=Delete at=0,50,50,20
 Image at=40,50,60,20",
        );
        let tree = read(&app, &app.root.key, &Scene::default(), &asking(Reach::Visible)).unwrap();
        assert_eq!(hit(&tree, Point { x: 10, y: 55 }), [app.key("Delete"), app.key("Main")]);
        assert_eq!(hit(&tree, Point { x: 45, y: 55 }), []);
    }

    #[test]
    fn the_node_limit_makes_the_tree_partial() {
        let app = Fake::new("Window\n Button\n Button");
        let limited = |max_nodes| {
            let asked = Read { max_nodes, ..asking(Reach::Visible) };
            let tree = read(&app, &app.root.key, &Scene::default(), &asked).unwrap();
            (tree.node_count(), tree.partial)
        };
        assert_eq!([limited(2), limited(3)], [(2, true), (3, false)]);
    }

    #[test]
    fn the_root_alone_is_read_without_its_subtree() {
        let app = Fake::new("Pane\n Pane ClassName=BrowserRootView Name=Incognito\n  Button");
        let tree = read(&app, &app.root.key, &Scene::default(), &Read::ROOT_ONLY).unwrap();
        assert_eq!((tree.node_count(), tree[Tree::ROOT].name.as_str()), (1, "Incognito"));
        assert_eq!(*app.fetches.borrow(), [Depth::Children]);
    }

    #[test]
    fn a_window_with_nothing_but_its_title_bar_has_no_accessibility() {
        let app = Fake::new("Window\n TitleBar\n  Button Name=Close\n Pane\n  Pane");
        let tree = |reach| read(&app, &app.root.key, &Scene::default(), &asking(reach)).unwrap();
        assert_eq!(
            (tree(Reach::Visible).node_count(), tree(Reach::Visible).notes),
            (1, vec![BARE.into()])
        );
        assert_eq!(tree(Reach::Everything).node_count(), 5);
    }

    #[test]
    fn a_range_of_cells_stops_at_the_edge_of_the_grid() {
        let app = Fake::new("Table HasGrid GridRowCount=10 GridColumnCount=2");
        let first = CellAt { row: 9, column: 0 };
        let range = CellRange { first, last: CellAt { row: u32::MAX, column: u32::MAX } };
        let cells = look(&app, &Scene::default(), Reach::Cells(range));
        assert_eq!(cells, "table\n cell @9,0\n cell @9,1\n");
    }
}
