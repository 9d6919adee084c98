//! `inspect`: reads a window's controls, and keeps what it showed until the references die.

use std::time::{Duration, Instant, SystemTime};

use desktop::{Deadline, Node, NodeId, Reach, State, TextLine};

use super::report::{Facts, report};
use crate::fields::{Field, Parsed};
use crate::reader::Reader;
use crate::snapshot::Snapshot;
use crate::steps::{Ability, FORM_TEXT, MAX_LABEL, MAX_ROLE, is_control, labelled, role_matches};
use crate::{Code, Engine, Result, new_token};

pub const LIFETIME: Duration = Duration::from_secs(30);
pub const DEFAULT_CONTROLS: usize = 64;
pub const DEFAULT_TEXT: usize = 4_000;

#[derive(Clone, Debug)]
pub struct Inspect {
    pub max_controls: usize,
    pub max_text: usize,
    pub query: Option<Query>,
}

#[derive(Clone, Debug)]
pub struct Query {
    pub label: String,
    pub role: Option<String>,
}

impl Inspect {
    pub fn parse(input: &Field) -> Parsed<Self> {
        let query = |query: &Field| {
            query.only(&["label", "role"])?;
            Ok(Query {
                label: query.get("label").word(MAX_LABEL)?,
                role: query.get("role").optional(|role| role.word(MAX_ROLE))?,
            })
        };
        Ok(Self {
            max_controls: input
                .get("maxControls")
                .optional(|limit| limit.integer(1..=128))?
                .unwrap_or(DEFAULT_CONTROLS),
            max_text: input
                .get("maxTextChars")
                .optional(|limit| limit.integer(0..=16_000))?
                .unwrap_or(DEFAULT_TEXT),
            query: input.get("query").optional(query)?,
        })
    }
}

pub enum Control {
    Native(NodeId),
    Pixels(TextLine),
}

/// What one `inspect` showed.
pub struct Observation {
    pub token: String,
    pub(super) taken: Instant,
    pub request: Inspect,
    pub snapshot: Snapshot,
    /// Every control that is not protected, shown or not.
    pub controls: Vec<Control>,
    /// Places in `controls`; `c1` is the first.
    pub shown: Vec<usize>,
}

impl Observation {
    pub fn control(&self, reference: &str) -> Option<(usize, &Control)> {
        let at = (0..self.shown.len()).find(|at| reference_at(*at) == reference)?;
        Some((at, &self.controls[self.shown[at]]))
    }

    pub fn label(&self, control: &Control) -> String {
        match control {
            Control::Native(id) => {
                self.snapshot.redactor.redact(self.snapshot.label(*id)).into_owned()
            }
            Control::Pixels(line) => line.text.clone(),
        }
    }
}

pub fn reference_at(at: usize) -> String {
    format!("c{}", at + 1)
}

pub fn is_editable(node: &Node) -> bool {
    Ability::Fill.fits(node)
}

impl Engine {
    /// A server that may act holds the lease for as long as the references live.
    pub fn inspect(&mut self, app: &str, request: &Inspect, deadline: &Deadline) -> Result<String> {
        self.observation = None;
        let inspect = |engine: &mut Self| {
            let reader = engine.open(app, deadline)?;
            engine.observe(&reader, request)
        };
        if self.allow_actions { self.holding_lease(deadline, inspect) } else { inspect(self) }
    }

    /// Kills the references, as any new `inspect` does even when its arguments are wrong.
    pub fn drop_observation(&mut self) {
        self.observation = None;
    }

    pub(super) fn observation(&self, token: &str) -> Result<&Observation> {
        match self.observation.as_ref().filter(|observation| observation.token == token) {
            None => Err(Code::InvalidSnapshot
                .because("This snapshotToken is not the current one. Call inspect again.")),
            Some(observation) if observation.taken.elapsed() > LIFETIME => Err(Code::StaleSnapshot
                .because(format!(
                    "The snapshot has expired after {} s. Call inspect again.",
                    LIFETIME.as_secs()
                ))),
            Some(observation)
                if !crate::scope::is_alive(&*self.desktop, observation.snapshot.window.app) =>
            {
                Err(Code::StaleSnapshot.because("The app has ended since the snapshot."))
            }
            Some(observation) => Ok(observation),
        }
    }

    pub(super) fn observe(&mut self, reader: &Reader, request: &Inspect) -> Result<String> {
        let (taken, time) = (Instant::now(), SystemTime::now());
        let mut snapshot = reader.snapshot(&reader.key_window()?, Reach::Everything, FORM_TEXT)?;
        let (protected, native): (Vec<_>, Vec<_>) = snapshot
            .tree
            .all()
            .filter(|id| is_control(&snapshot, *id))
            .partition(|id| snapshot.tree[*id].is(State::PROTECTED));
        let ocr = snapshot.is_bare().then(|| {
            let mut image = reader.desktop.capture(&snapshot.window, &reader.deadline)?;
            self.ocr.read_redacted(reader, &snapshot, &mut image)
        });
        let ocr_omitted = matches!(ocr, Some(Err(_)));
        let ocr = ocr.and_then(Result::ok).unwrap_or_default();

        let mut shown: Vec<usize> = match &request.query {
            None => (0..native.len() + ocr.len()).collect(),
            Some(query) => {
                let of_role = native.iter().copied().filter(|id| {
                    query.role.as_ref().is_none_or(|role| role_matches(&snapshot.tree[*id], role))
                });
                let found: std::collections::HashSet<_> =
                    labelled(&snapshot, &query.label, of_role).into_iter().collect();
                (0..native.len()).filter(|at| found.contains(&native[*at])).collect()
            }
        };
        let matches = shown.len();
        shown.truncate(request.max_controls);
        if self.allow_actions {
            // `act` compares bounds.
            let ids: Vec<_> = shown.iter().filter_map(|at| native.get(*at).copied()).collect();
            reader.add_bounds(&mut snapshot, &ids)?;
        }
        let controls = native
            .into_iter()
            .map(Control::Native)
            .chain(ocr.into_iter().map(Control::Pixels))
            .collect();
        let observation = Observation {
            token: new_token()?,
            taken,
            request: request.clone(),
            snapshot,
            controls,
            shown,
        };
        let facts =
            Facts { app: &reader.app, time, protected: protected.len(), matches, ocr_omitted };
        let text = report(&observation, &facts);
        reader.deadline.check()?;
        self.observation = Some(observation);
        Ok(text)
    }
}
