//! Firefox fetches each kind of fact about its pages only after someone has asked for one, and
//! until then answers with nothing. So its first page is read until the answers hold still.

use std::time::Duration;

use desktop::{Deadline, Result, Role, Tree};

use super::bus::interface::TEXT;
use super::bus::{Object, Remote, both};
use super::handle::Handle;
use super::read::Stage;

/// No event tells when the facts have come.
const PAUSE: Duration = Duration::from_millis(40);
const FILLING_TIME: Duration = Duration::from_secs(3);

pub fn read_when_filled(
    stage: &Stage,
    read: impl Fn() -> Result<Tree>,
    deadline: &Deadline,
) -> Result<Tree> {
    let (peer, mut tree) = (stage.peer, read()?);
    if !stage.toolkit.fills_lazily || peer.is_filled.get() {
        return Ok(tree);
    }
    let outline = |tree: &Tree| {
        tree.all()
            .map(|id| (tree[id].name.is_empty(), tree[id].text.as_ref().map(|text| text.total)))
            .collect::<Vec<_>>()
    };
    let mut has_answers = false;
    deadline.poll(FILLING_TIME, PAUSE, || {
        let Some(page) = first_page(&tree) else { return Ok(true) };
        has_answers = peer.link.run(deadline, ask_for_everything(peer.link.at(page)))?;
        let before = std::mem::replace(&mut tree, read()?);
        Ok(has_answers && outline(&before) == outline(&tree))
    })?;
    if first_page(&tree).is_some() {
        peer.is_filled.set(true);
        tree.partial |= !has_answers;
    }
    Ok(tree)
}

fn first_page(tree: &Tree) -> Option<&Object> {
    let page = tree.all().find(|id| tree[*id].role == Role::Document)?;
    Some(&Handle::of(&tree[page].key)?.object)
}

/// Says whether the kind that is asked for last has come.
async fn ask_for_everything(page: Remote<'_>) -> bool {
    both(
        both(page.relations(), page.extents(0)),
        both(page.actions(), page.count(TEXT, "CaretOffset")),
    )
    .await;
    page.text_extents(0, 1, 0).await;
    page.attributes().await.is_some_and(|attributes| attributes.contains_key("display"))
}
