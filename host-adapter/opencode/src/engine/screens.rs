use std::num::NonZeroUsize;

use host_adapter::{Millis, Panel, Runtime, SessionId};
use lru::LruCache;

use crate::protocol::Output;

const MAX_WATCHED: NonZeroUsize = NonZeroUsize::new(16).expect("not zero");

/// Panels are redrawn this long after a change, off the path of the request that caused it.
const REDRAW_DELAY: Millis = 100;

/// The sessions that a TUI shows, with the panels that it was last sent.
///
/// Panels are pushed when they change, so an idle engine does nothing, and one without a TUI draws none.
pub(super) struct Screens {
    shown: LruCache<SessionId, Option<Vec<Panel>>>,
    due: Option<Millis>,
}

impl Screens {
    pub fn new() -> Self {
        Self { shown: LruCache::new(MAX_WATCHED), due: None }
    }

    pub fn watch(&mut self, session: SessionId, now: Millis) {
        self.shown.put(session, None);
        self.due = Some(now);
    }

    pub fn forget(&mut self, session: &SessionId) {
        self.shown.pop(session);
    }

    pub fn may_have_changed(&mut self, now: Millis) {
        if !self.shown.is_empty() {
            self.due.get_or_insert(now + REDRAW_DELAY);
        }
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.due
    }

    /// The panels that changed, if a redraw is due.
    pub fn redraw(&mut self, runtime: &mut Runtime) -> Vec<Output> {
        let now = runtime.now();
        if self.due.take_if(|due| *due <= now).is_none() {
            return Vec::new();
        }
        let changed = |(session, shown): (&SessionId, &mut Option<Vec<Panel>>)| {
            let panels = runtime.panels(session);
            let before = shown.replace(panels.clone());
            (before != *shown).then(|| Output::Panels { session: session.clone(), now, panels })
        };
        self.shown.iter_mut().filter_map(changed).collect()
    }
}
