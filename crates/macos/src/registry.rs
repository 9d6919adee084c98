//! Gives each window one id for good. It is the window server's number where that is known, so that
//! the input listener can name a window without asking its app.

use std::collections::VecDeque;

use desktop::{Process, WindowId};

use crate::element::Element;

pub struct Registry<E> {
    /// The most recently listed come last.
    known: VecDeque<(Process, WindowId, E)>,
    invented: u64,
}

impl<E> Default for Registry<E> {
    fn default() -> Self {
        Self { known: VecDeque::new(), invented: u32::MAX.into() }
    }
}

impl<E: Element> Registry<E> {
    const CAPACITY: usize = 4096;

    pub fn id_of(&mut self, app: Process, window: &E, surface: Option<u32>) -> WindowId {
        let old = self.known.iter().position(|(owner, _, old)| *owner == app && old == window);
        let old = old.and_then(|old| self.known.remove(old)).map(|(_, id, _)| id);
        let offered = surface.map(|number| WindowId(number.into()));
        let free = offered.filter(|id| self.known.iter().all(|(_, taken, _)| taken != id));
        let id = old.or(free).unwrap_or_else(|| {
            self.invented += 1;
            WindowId(self.invented)
        });
        if self.known.len() == Self::CAPACITY {
            self.known.pop_front();
        }
        self.known.push_back((app, id, window.clone()));
        id
    }

    pub fn element(&self, app: Process, id: WindowId) -> Option<E> {
        let known = self.known.iter().find(|(owner, known, _)| (*owner, *known) == (app, id));
        known.map(|(_, _, window)| window.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fake::Fake;

    #[test]
    fn an_id_stays_with_its_window_and_its_process() {
        let (mut registry, app) = (Registry::default(), Process { pid: 9, started: 1 });
        let (one, other) = (Fake::new("AXWindow"), Fake::new("AXWindow"));
        let id = registry.id_of(app, &one, Some(40));
        assert_eq!((id, registry.id_of(app, &one, Some(41))), (WindowId(40), WindowId(40)));
        assert_ne!(registry.id_of(app, &other, Some(40)), id);
        assert_eq!(registry.element(app, id), Some(one));
        assert_eq!(registry.element(Process { started: 2, ..app }, id), None);
    }
}
