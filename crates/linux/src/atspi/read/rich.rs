//! A rich text field of a page, whose words are spread over its paragraphs, links and the like.

use std::ops::Range;
use std::pin::Pin;
use std::rc::Rc;

use desktop::utf16;

use super::names::EMBEDDED;
use super::text::selection;
use crate::atspi::bus::{Link, Object, all, both};
use crate::atspi::toolkit::Toolkit;

const MAX_NESTING: usize = 32;

#[derive(Default)]
pub struct RichText {
    /// With a line break between blocks.
    pub text: String,
    /// A part could not be read, or lies too deep.
    pub has_gaps: bool,
    length: usize,
    pieces: Vec<Piece>,
}

/// A stretch of the text that one object holds. All offsets count characters.
struct Piece {
    holder: Rc<Holder>,
    start_in_holder: usize,
    range: Range<usize>,
}

struct Holder {
    object: Object,
    text: String,
    depth: usize,
}

impl RichText {
    pub async fn read(link: &Link, toolkit: &Toolkit, field: &Object) -> Self {
        Self::read_part(link, toolkit, field.clone(), 0).await
    }

    fn read_part<'a>(
        link: &'a Link,
        toolkit: &'a Toolkit,
        object: Object,
        depth: usize,
    ) -> Pin<Box<dyn Future<Output = Self> + 'a>> {
        Box::pin(async move {
            let remote = link.at(&object);
            // An editor keeps a space at the edge of a run from collapsing by making it a hard one.
            let unspaced = |text| toolkit.unpadded(text).replace('\u{A0}', " ");
            // An image has no text, and a field has.
            let Some(text) =
                remote.text(0, -1).await.map(unspaced).or((depth > 0).then(String::new))
            else {
                return Self { has_gaps: true, ..Self::default() };
            };
            let embedded = async |index: i32| {
                let anchor = remote.related("org.a11y.atspi.Hypertext", "GetLink", &index).await?;
                let child =
                    link.at(&anchor).related("org.a11y.atspi.Hyperlink", "GetObject", &0).await?;
                let (attributes, part) = both(
                    link.at(&child).attributes(),
                    Self::read_part(link, toolkit, child.clone(), depth + 1),
                )
                .await;
                Some((
                    part,
                    attributes?
                        .get("display")
                        .is_some_and(|display| !display.starts_with("inline")),
                ))
            };
            let marks = if depth < MAX_NESTING { text.matches(EMBEDDED).count() } else { 0 };
            let children = all((0..marks as i32).map(embedded)).await;
            let whole = children.iter().flatten().filter(|(child, _)| !child.has_gaps);
            let has_gaps = whole.count() < text.matches(EMBEDDED).count();
            let holder = Rc::new(Holder { object: object.clone(), text, depth });
            Self { has_gaps, ..Self::join(holder, children) }
        })
    }

    /// Puts each child, which may be a block, in the place of its mark.
    fn join(holder: Rc<Holder>, children: Vec<Option<(Self, bool)>>) -> Self {
        let (mut joined, mut children) = (Self::default(), children.into_iter());
        let (mut start_in_holder, mut after_block) = (0, false);
        let mut append = |mut part: Self, is_block: bool| {
            if after_block || (is_block && !joined.pieces.is_empty()) {
                joined.text.push('\n');
                joined.length += 1;
            }
            // An empty paragraph holds a line break only so that it has a height.
            if is_block && part.text.ends_with('\n') {
                part.text.pop();
                part.length -= 1;
            }
            for piece in &mut part.pieces {
                piece.range = joined.length + piece.range.start.min(part.length)
                    ..joined.length + piece.range.end.min(part.length);
            }
            joined.text += &part.text;
            joined.length += part.length;
            joined.pieces.append(&mut part.pieces);
            after_block = is_block;
        };
        for words in holder.text.split(EMBEDDED) {
            let length = words.chars().count();
            if length > 0 || holder.text.is_empty() {
                let piece = Piece { holder: holder.clone(), start_in_holder, range: 0..length };
                append(
                    Self { text: words.to_owned(), length, pieces: vec![piece], has_gaps: false },
                    false,
                );
            }
            start_in_holder += length + 1;
            if let Some((child, is_block)) = children.next().flatten() {
                append(child, is_block);
            }
        }
        joined
    }

    /// The selection, or else the caret. Each object around the caret has one, the innermost the right one.
    pub async fn selection(&self, link: &Link, toolkit: &Toolkit) -> Option<Range<usize>> {
        let within = async |piece: &Piece| {
            let own = selection(link.at(&piece.holder.object), toolkit).await?;
            let own =
                if toolkit.utf16 { utf16::range_to_chars(&piece.holder.text, own) } else { own };
            let (start, end) = (
                own.start.max(piece.start_in_holder),
                own.end.min(piece.start_in_holder + piece.range.len()),
            );
            let place = |offset: usize| offset - piece.start_in_holder + piece.range.start;
            (start < end || (own.is_empty() && start == end))
                .then(|| (piece.holder.depth, place(start)..place(end)))
        };
        let found: Vec<_> =
            all(self.pieces.iter().map(within)).await.into_iter().flatten().collect();
        let selected =
            found.iter().map(|(_, range)| range.clone()).filter(|range| !range.is_empty());
        let caret = || found.iter().max_by_key(|(depth, _)| *depth).map(|(_, caret)| caret.clone());
        selected.reduce(|first, last| first.start..last.end).or_else(caret)
    }

    /// The object that holds all of this range, and the range in its own characters.
    pub fn holder_of(&self, range: &Range<usize>) -> Option<(Object, Range<usize>)> {
        let piece = self
            .pieces
            .iter()
            .find(|piece| piece.range.start <= range.start && range.end <= piece.range.end)?;
        let own = |offset: usize| offset - piece.range.start + piece.start_in_holder;
        Some((piece.holder.object.clone(), own(range.start)..own(range.end)))
    }
}
