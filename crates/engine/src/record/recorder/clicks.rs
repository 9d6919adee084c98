//! Works out what a click or a turn of the wheel meant.

use std::time::{Duration, Instant};

use desktop::{Button, Change, Direction, NodeId, NodeKey, Point, Role, State};
use serde_json::json;

use super::Recorder;
use crate::record::edits::Edit;
use crate::record::event::{Event, Kind, stop};
use crate::record::naming;
use crate::record::picture::{Picture, is_item};
use crate::steps::Ability;

const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(400);
const DOUBLE_CLICK_PIXELS: u32 = 4;
const TOO_SOON: &str = "A click came before the window could be read again.";

pub struct Click {
    at: Point,
    time: Instant,
    target: Option<NodeKey>,
    /// It opened a drop-down that held this.
    opened: Option<String>,
}

impl Click {
    fn is_repeated_at(&self, at: Point) -> bool {
        self.time.elapsed() < DOUBLE_CLICK_TIME
            && self.at.x.abs_diff(at.x).max(self.at.y.abs_diff(at.y)) <= DOUBLE_CLICK_PIXELS
    }
}

impl Recorder {
    /// Toolkits do not reliably say where the options are, so all input counts as the drop-down's.
    pub(super) fn open_drop_down(&self) -> Option<NodeId> {
        let picture = self.picture()?;
        let just_opened = self.last_click.as_ref().and_then(|click| {
            let key = click.target.as_ref()?;
            picture
                .tree()
                .find(key)
                .filter(|_| click.opened.as_deref() == Some(self.edits.text_of(key)))
        });
        picture.field_at(just_opened.or_else(|| picture.open_popup())?)
    }

    pub(super) fn click(&mut self, at: Point, button: Button) {
        let (drop_down, last) = (self.open_drop_down(), self.last_click.take());
        let mut event = Event::new(Kind::Click, format!("{button:?}").to_lowercase());
        let Some(picture) = self.picture() else { return };
        let last_target = last.as_ref().and_then(|last| picture.tree().find(last.target.as_ref()?));
        let repeated =
            last_target.filter(|_| last.as_ref().is_some_and(|last| last.is_repeated_at(at)));

        let popup = picture.open_popup();
        if let Some(drop_down) = drop_down {
            self.add(event, Some(drop_down));
            self.touch(drop_down, true);
            return self.edits.expect(Edit::Changes);
        }
        let target = match repeated
            .filter(|_| picture.commanded)
            .map_or_else(|| self.hit(picture, at), |same| Ok(Some(same)))
        {
            Ok(target) => target,
            Err(reason) => return self.command(event.replayed_as(stop(reason)), None),
        };
        let (snapshot, tree) = (&picture.snapshot, picture.tree());
        let mut click = Click {
            at,
            time: Instant::now(),
            target: target.map(|id| picture.key(picture.field_at(id).unwrap_or(id)).clone()),
            opened: None,
        };
        let is_in_menus =
            target.is_some_and(|id| picture.is_in_popup(id) || tree[id].role == Role::Menu);
        let field = target.and_then(|id| picture.field_at(id));
        let step = match target {
            _ if popup.is_some() && !is_in_menus => {
                json!({ "operation": "key", "value": "escape" })
            }
            None if snapshot.is_bare() => {
                stop("A click went to a window that tells nothing of its content.")
            }
            Some(id)
                if matches!(tree[id].role, Role::Canvas | Role::Terminal)
                    && button != Button::Right =>
            {
                stop(format!("A point in {} was clicked.", snapshot.describe(id)))
            }
            Some(id) if button == Button::Right => {
                naming::step(snapshot, id, "rightClick", Ability::Any)
            }
            None if button == Button::Right => stop("A right click went to no control."),
            Some(id) if field.is_none() && !tree[id].is(State::DISABLED) => match button {
                Button::Left if repeated == target && is_item(&tree[id]) => {
                    event.input = "double".into();
                    naming::step(snapshot, id, "doubleClick", Ability::Any)
                }
                Button::Left => naming::press(snapshot, id),
                _ => stop(format!("{} was clicked with the middle button.", snapshot.describe(id))),
            },
            // It places the caret or changes a value, which may be that of a label's control.
            _ => {
                let role = field.map(|field| tree[field].role);
                self.close_edits();
                self.add(event, field.or(target));
                self.edits.arm();
                if let (Some(field), Some(role)) = (field, role) {
                    click.opened = self.click_field(field, role);
                }
                return self.last_click = Some(click);
            }
        };
        self.command(event.replayed_as(step), target);
        self.last_click = Some(click);
    }

    /// Gives a drop-down's value if the click opens it.
    fn click_field(&mut self, field: NodeId, role: Role) -> Option<String> {
        let changes_it = !role.takes_text() && role != Role::PopUpButton;
        self.touch(field, changes_it);
        if changes_it {
            self.edits.expect(Edit::Changes);
        }
        let picture = self.picture_mut()?;
        picture.focus = Some(field);
        let key = picture.key(field).clone();
        (role == Role::PopUpButton).then(|| self.edits.text_of(&key).to_owned())
    }

    /// The control that was under the point, or why that cannot be told.
    fn hit(&self, picture: &Picture, at: Point) -> Result<Option<NodeId>, &'static str> {
        let app = &self.apps[self.current.ok_or(TOO_SOON)?.0];
        let (reader, window) = (&app.reader, &picture.snapshot.window);
        let has_moved = picture.moved
            || app
                .waiting
                .iter()
                .any(|change| matches!(change, Change::Structure | Change::Window));
        let hits = picture.under(at);
        let is_harmless = matches!(hits[..], [only] if picture.tree()[only].role.takes_text());
        // What was hit may be newer than the picture.
        let may_be_missing = picture.moved && hits.is_empty();
        if (picture.commanded && has_moved) || (picture.late && !is_harmless) || may_be_missing {
            return Err(TOO_SOON);
        }
        if hits.is_empty() || (hits.len() == 1 && !app.is_stirred() && !picture.moved) {
            return Ok(hits.first().copied());
        }
        let keys: Vec<_> = hits.iter().map(|id| picture.key(*id).clone()).collect();
        let now = reader.refresh(window, &keys, 0..0).unwrap_or_else(|_| vec![None; keys.len()]);
        let now: Vec<_> =
            now.into_iter().map(|node| node.filter(|node| !node.is(State::OFFSCREEN))).collect();
        let vanished: Vec<_> = hits.iter().zip(&now).filter(|(_, node)| node.is_none()).collect();
        match (&now[..], &vanished[..]) {
            ([Some(only)], _) if only.bounds.is_some_and(|bounds| !bounds.contains(at)) => {
                Err(TOO_SOON)
            }
            ([_], _) => Ok(Some(hits[0])),
            // What lay on top may be what the click has closed.
            (_, [(only, _)]) => Ok(Some(**only)),
            (_, []) => {
                let topmost =
                    reader.desktop.nodes_at(window, at, &reader.deadline).unwrap_or_default();
                let hit = hits.iter().copied().find(|id| topmost.contains(picture.key(*id)));
                hit.map(Some).ok_or("A click went to one of several controls that overlap.")
            }
            _ => Err("A click went to one of several controls that overlap."),
        }
    }

    /// Replay reaches what is out of sight, so scrolling needs no step.
    pub(super) fn scroll(&mut self, at: Point, direction: Direction) {
        let Some(picture) = self.picture_mut() else { return };
        let under = picture.under(at).first().copied();
        let turns = |id: &NodeId| {
            matches!(
                picture.tree()[*id].role,
                Role::Slider | Role::SpinButton | Role::PopUpButton | Role::ComboBox
            )
        };
        let dial =
            under.and_then(|id| picture.field_at(id)).filter(turns).filter(|_| !picture.commanded);
        let area = under.and_then(|id| {
            picture.tree().lineage(id).find(|id| Ability::Scroll.fits(&picture.tree()[*id]))
        });
        (picture.moved, picture.commanded) = (true, true);
        self.add(Event::new(Kind::Scroll, format!("{direction:?}").to_lowercase()), dial.or(area));
        if let Some(dial) = dial {
            self.edits.arm();
            self.touch(dial, false);
        }
    }
}
