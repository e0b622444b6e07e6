//! The library's front door: all of a project's sessions, and their store.

mod deletion;
mod figures;
mod originals;

use std::{
    path::PathBuf,
    time::{Duration, SystemTime},
};

use lru::LruCache;

use crate::{
    Config, Edit, FoldError, FoldRange, Hash, Plan, Request, RestoreError, Shortener, Shortening, ToMessage,
    session::{Session, Shared},
    store::handle::StoreHandle,
};

/// Bounds memory. A session that is dropped is read from the store again.
const MOST_SESSIONS: usize = 64;
/// Above this much history, sessions that have gone quiet are dropped from memory. The store has them.
const MOST_BYTES: u64 = 12 << 20;
/// A session that has paused this long is not in the middle of a turn.
const QUIET: Duration = Duration::from_mins(10);

/// Decides what each request of a project's sessions is sent with.
///
/// It reads no clock and never fails a request: while the store cannot be used, new results stay whole.
pub struct Headroom {
    shared: Shared,
    sessions: LruCache<String, Session>,
}

impl Headroom {
    /// Touches no file until it has to.
    pub fn new(config: Config) -> Self {
        Self::with_store(Some(config.store_dir.clone()), config)
    }

    /// Plans as [`Self::new`] does, but touches no file at all, so that no marker can be retrieved. It is for
    /// pricing recorded sessions.
    pub fn rehearsing(config: Config) -> Self {
        Self::with_store(None, config)
    }

    fn with_store(folder: Option<PathBuf>, config: Config) -> Self {
        let store_handle = StoreHandle::new(folder, &config);
        Self { shared: Shared { config, store_handle, prompt_tokens: 0 }, sessions: LruCache::unbounded() }
    }

    /// Says what the caller adds to the session's requests outside their history. After a change to that, some
    /// providers refuse earlier reasoning, so it is left out.
    pub fn set_preamble(&mut self, session: &str, preamble: &str, now: SystemTime) {
        self.session(session, now).0.planner.preamble = Some(Hash::of(preamble));
    }

    /// While a session is paused, its requests keep the edits that were sent before and get no new ones.
    pub fn set_paused(&mut self, session: &str, is_paused: bool, now: SystemTime) {
        self.session(session, now).0.planner.is_paused = is_paused;
    }

    /// What it was made with.
    pub fn config(&self) -> &Config {
        &self.shared.config
    }

    fn session(&mut self, id: &str, now: SystemTime) -> (&mut Session, &mut Shared) {
        if !self.sessions.contains(id) {
            self.make_room(now);
        }
        let shared = &mut self.shared;
        let session = self.sessions.get_or_insert_mut_ref(id, || Session::new(id, shared, now));
        session.last_used = now;
        (session, shared)
    }

    fn make_room(&mut self, now: SystemTime) {
        let mut bytes: u64 = self.sessions.iter().map(|(_, session)| session.conversation.bytes()).sum();
        while let Some((_, oldest)) = self.sessions.peek_lru() {
            let is_quiet = now.duration_since(oldest.last_used).unwrap_or_default() > QUIET;
            if self.sessions.len() < MOST_SESSIONS && !(is_quiet && bytes > MOST_BYTES) {
                break;
            }
            bytes -= oldest.conversation.bytes();
            self.sessions.pop_lru();
        }
    }

    /// The edits for a request. `history` is what the host stores, without earlier edits.
    pub fn plan(
        &mut self,
        request: &Request,
        history: &[impl ToMessage],
        shortener: &mut dyn Shortener,
    ) -> Plan {
        let (session, shared) = self.session(request.session, request.now);
        session.plan(request, history, shortener, shared)
    }

    /// Compresses and stores the last turn's results with the built-in compressor, so that the next plan need not. It
    /// changes no plan. Call it when a new turn has begun, while the host builds its request.
    pub fn draft_ahead(&mut self, session: &str, now: SystemTime) {
        let (session, shared) = self.session(session, now);
        session.draft_ahead(shared, now);
    }

    /// Notes that the user has taken turns back, so that [`Self::draft_ahead`] stores nothing of them.
    pub fn mark_undone(&mut self, session: &str) {
        if let Some(session) = self.sessions.peek_mut(session) {
            session.is_undone = true;
        }
    }

    /// The edits for a request that only repeats the conversation, such as one that keeps the cache warm.
    pub fn repeat(&mut self, request: &Request, history: &[impl ToMessage]) -> Vec<Edit> {
        let (session, shared) = self.session(request.session, request.now);
        session.repeat(request, history, shared)
    }

    /// What the session's last request carried shortened or folded. With `renumbers`, the numbers count from 1 again.
    pub fn shortenings(&mut self, session: &str, renumbers: bool, now: SystemTime) -> Vec<Shortening> {
        let (session, shared) = self.session(session, now);
        session.shortenings(renumbers, shared, now)
    }

    /// Has one of [`Self::shortenings`] sent whole again, and never shortened after. That is a rewrite like any other,
    /// so a model with signed reasoning gets it at the next prompt.
    pub fn restore(
        &mut self,
        session: &str,
        number: usize,
        now: SystemTime,
    ) -> Result<Shortening, RestoreError> {
        let (session, shared) = self.session(session, now);
        session.restore(number, shared, now)
    }

    /// Notes that the session's latest request is answered without the provider, so its usage says nothing.
    pub fn mark_replayed(&mut self, session: &str) {
        if let Some(session) = self.sessions.peek_mut(session) {
            session.planner.mark_replayed();
        }
    }

    /// Notes that the provider turned the session's latest request away, and gets it again at this time. Its cache
    /// then lasts from that time.
    pub fn mark_postponed(&mut self, session: &str, until: SystemTime) {
        if let Some(session) = self.sessions.peek_mut(session) {
            session.mark_postponed(until, &self.shared.config);
        }
    }

    /// Notes that the host has replaced the session's history by a summary.
    pub fn mark_compacted(&mut self, session: &str, now: SystemTime) {
        if let Some(session) = self.sessions.peek_mut(session) {
            session.note_compaction(&mut self.shared, now);
        }
    }

    /// Folds turns of the session's latest history, from its next request on, and says what that gains.
    pub fn fold(
        &mut self,
        session: &str,
        ranges: &[FoldRange],
        now: SystemTime,
    ) -> Result<String, FoldError> {
        let (session, shared) = self.session(session, now);
        session.fold(ranges, shared, now)
    }

    /// What the user should hear, since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.shared.store_handle.warnings)
    }
}
