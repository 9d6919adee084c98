//! Knows the pieces of one long text, so that the focus is not taken back between them.

use std::sync::Mutex;

use desktop::{Input, WindowId};

use super::Target;
use crate::lock;

/// The window in which a text has stopped short of Enter or Tab.
#[derive(Default)]
pub struct Typing(Mutex<Option<(u32, Option<WindowId>)>>);

impl Typing {
    /// Notes this input, and tells whether it goes on with the text before it.
    pub fn continues(&self, target: Target, input: &Input) -> bool {
        let text = if let Input::Text(text) = input { text.as_str() } else { "" };
        let window = Some((target.pid, target.id)).filter(|_| !text.is_empty());
        let last = self.replace(window.filter(|_| !text.ends_with(['\n', '\t'])));
        window.is_some() && last == window
    }

    pub fn end(&self) {
        self.replace(None);
    }

    fn replace(&self, window: Option<(u32, Option<WindowId>)>) -> Option<(u32, Option<WindowId>)> {
        std::mem::replace(&mut lock(&self.0), window)
    }
}
