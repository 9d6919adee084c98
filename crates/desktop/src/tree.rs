//! A window's nodes as a tree that is sound by construction.
//!
//! Apps report cycles, duplicates and absurd depths; `push` takes none of them, so code that walks
//! a `Tree` may recurse.

use std::collections::HashMap;
use std::ops::{Index, IndexMut};

use crate::{Node, NodeKey};

/// A node's place in one `Tree`. A parent's is lower than its children's.
pub type NodeId = usize;

#[derive(Clone, Debug)]
pub struct Tree {
    entries: Vec<Entry>,
    ids: HashMap<NodeKey, NodeId>,
    /// A limit or a failed read left out nodes that were asked for.
    pub partial: bool,
    /// Whole sentences on what could not be read, why, and how to mend it. They hold no app text.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
struct Entry {
    node: Node,
    parent: Option<NodeId>,
    children: Vec<NodeId>,
    depth: usize,
}

impl Tree {
    pub const ROOT: NodeId = 0;
    pub const MAX_DEPTH: usize = 128;

    pub fn new(root: Node) -> Self {
        let ids = HashMap::from([(root.key.clone(), Self::ROOT)]);
        let entry = Entry { node: root, parent: None, children: Vec::new(), depth: 0 };
        Self { entries: vec![entry], ids, partial: false, notes: Vec::new() }
    }

    /// Adds a node after its parent's other children; push siblings in reading order. Refuses a
    /// node that is already there, or too deep.
    pub fn push(&mut self, parent: NodeId, node: Node) -> Option<NodeId> {
        let depth = self.entries[parent].depth + 1;
        if self.ids.contains_key(&node.key) {
            return None;
        }
        if depth > Self::MAX_DEPTH {
            self.partial = true;
            return None;
        }
        let id = self.entries.len();
        self.ids.insert(node.key.clone(), id);
        self.entries[parent].children.push(id);
        self.entries.push(Entry { node, parent: Some(parent), children: Vec::new(), depth });
        Some(id)
    }

    pub fn node_count(&self) -> usize {
        self.entries.len()
    }

    /// Asked before adding a node. If there is no room for it, the tree becomes partial.
    pub fn is_full(&mut self, max_nodes: usize) -> bool {
        let full = self.node_count() >= max_nodes;
        self.partial |= full;
        full
    }

    pub fn find(&self, key: &NodeKey) -> Option<NodeId> {
        self.ids.get(key).copied()
    }

    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        self.entries[id].parent
    }

    pub fn children(&self, id: NodeId) -> &[NodeId] {
        &self.entries[id].children
    }

    /// Puts a node's children in another order.
    pub fn sort_children<K: Ord>(&mut self, id: NodeId, mut order: impl FnMut(&Node) -> K) {
        let mut children = std::mem::take(&mut self.entries[id].children);
        children.sort_by_key(|child| order(&self[*child]));
        self.entries[id].children = children;
    }

    /// From the parent up to the root.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        std::iter::successors(self.parent(id), |id| self.parent(*id))
    }

    /// The node, then its ancestors.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        std::iter::once(id).chain(self.ancestors(id))
    }

    /// The node and all below it, in reading order.
    pub fn subtree(&self, id: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        let mut pending = vec![id];
        std::iter::from_fn(move || {
            let id = pending.pop()?;
            pending.extend(self.children(id).iter().rev());
            Some(id)
        })
    }

    /// Every node, in reading order.
    pub fn all(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.subtree(Self::ROOT)
    }
}

impl Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.entries[id].node
    }
}

impl IndexMut<NodeId> for Tree {
    /// The node's key must stay as it is.
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.entries[id].node
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Role;

    fn node(key: usize) -> Node {
        Node::new(NodeKey::new(key), Role::Group)
    }

    #[test]
    fn keys_are_equal_only_for_the_same_native_object() {
        assert_eq!(NodeKey::new(7_u32), NodeKey::new(7_u32));
        assert_ne!(NodeKey::new(7_u32), NodeKey::new(8_u32));
        assert_ne!(NodeKey::new(7_u32), NodeKey::new(7_i32));
        assert_eq!(NodeKey::new("path").native(), Some(&"path"));
    }

    #[test]
    fn an_endless_chain_is_cut_and_marked() {
        let mut tree = Tree::new(node(0));
        let deepest = (1..).try_fold(Tree::ROOT, |parent, key| tree.push(parent, node(key)));
        assert_eq!((deepest, tree.node_count(), tree.partial), (None, Tree::MAX_DEPTH + 1, true));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn cycles_orphans_and_duplicates_leave_each_node_once(
            edges in prop::collection::vec((0..20_usize, 0..20_usize), 0..80),
        ) {
            let mut tree = Tree::new(node(0));
            for (parent, child) in edges {
                if let Some(parent) = tree.find(&NodeKey::new(parent)) {
                    tree.push(parent, node(child));
                }
            }
            let keys: HashSet<_> = tree.all().map(|id| tree[id].key.clone()).collect();
            prop_assert_eq!((keys.len(), tree.all().count()), (tree.node_count(), tree.node_count()));
        }
    }
}
