//! The library's front door: all of a project's sessions, and their store.

mod deletion;

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, SystemTime},
};

use lru::LruCache;

use crate::{
    Config, Contents, Edit, Error, FoldError, FoldRange, Hash, Hit, Original, Output, Plan, Request,
    RestoreError, Selection, Shortener, Shortening, Status, StoreError, ToMessage, TurnSize, Usage,
    freshness,
    planner::State,
    retrieval::{self, Miss, Reference},
    session::{Session, Shared},
    store::keeper::Keeper,
};

const MOST_SESSIONS: usize = 64;
/// Above this much history, sessions that have gone quiet are dropped from memory. The store has them.
const MOST_BYTES: u64 = 12 << 20;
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
        let keeper = Keeper::new(folder, &config);
        Self { shared: Shared { config, keeper, prompt_tokens: 0 }, sessions: LruCache::unbounded() }
    }

    /// Counts `text`, which the caller adds to every request for headroom's sake, against the saving.
    pub fn count_prompt(&mut self, text: &str) {
        self.shared.prompt_tokens += crate::text::tokens(text);
    }

    /// Counts `tokens`, which the caller takes off each of the session's requests, towards the saving.
    pub fn count_spared(&mut self, session: &str, tokens: u64, now: SystemTime) {
        self.session(session, now).0.spared_tokens = tokens;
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

    /// The edits for a request that only repeats the conversation, such as one that keeps the cache warm.
    pub fn repeat(&mut self, request: &Request, history: &[impl ToMessage]) -> Vec<Edit> {
        let (session, shared) = self.session(request.session, request.now);
        session.repeat(request, history, shared)
    }

    /// Whether `hash` names one of the session's originals, and so may stand in a marker that its model has seen.
    pub fn has_marker(&mut self, session: &str, hash: Hash, now: SystemTime) -> bool {
        self.sessions.peek(session).is_some_and(|session| session.has_marker(hash))
            || self.shared.keeper.attempt(now, |store| store.is_referenced_by(session, hash)) == Some(true)
    }

    /// Takes the provider's report for the request that the message with id `reply` answered.
    pub fn record_usage(&mut self, session: &str, reply: &str, usage: &Usage, now: SystemTime) {
        if let Some(session) = self.sessions.peek_mut(session) {
            session.record_usage(reply, usage, &mut self.shared, now);
        }
    }

    /// Takes the provider's report for a summary, before [`Self::mark_compacted`].
    pub fn record_summary(&mut self, session: &str, usage: &Usage, now: SystemTime) {
        if let Some(session) = self.sessions.peek_mut(session) {
            session.planner.record_summary(usage);
            session.save(&mut self.shared, now);
        }
    }

    /// Adds the price of a request to the session's [`Bill`](crate::Bill). Call it before that request's usage is
    /// recorded, which stores both.
    pub fn count_cost(&mut self, session: &str, dollars: f64, now: SystemTime) {
        self.session(session, now).0.planner.state.bill_mut().dollars += dollars;
    }

    /// Stores the session's figures. For a subagent, it first adds what is new on its bill to that of `root`.
    pub fn settle_bill(&mut self, session: &str, root: &str, now: SystemTime) {
        let (own, shared) = self.session(session, now);
        let (before, after) = own.planner.state.pass_on_bill();
        own.save(shared, now);
        if session != root {
            let (root, shared) = self.session(root, now);
            root.planner.state.bill_mut().add_growth(&before, &after);
            root.save(shared, now);
        }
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

    /// Stores `text` for a session, under [`Hash::of`] it.
    pub fn keep(
        &mut self,
        session: &str,
        label: &str,
        text: &str,
        now: SystemTime,
    ) -> Result<(), StoreError> {
        self.store(session, Original { hash: Hash::of(text), label, text }, now)
    }

    fn store(&mut self, session: &str, original: Original, now: SystemTime) -> Result<(), StoreError> {
        let owner = self.shared.config.owner(session, now);
        self.shared.keeper.run(|store| store.save(owner, &[original]))
    }

    /// The exact original: from the store, the session's history, or the replaced plugin's files.
    pub fn retrieve(
        &mut self,
        session: &str,
        reference: &Reference,
        now: SystemTime,
    ) -> Result<Arc<str>, Miss> {
        let found = match reference.hash() {
            Some(hash) => self.find(session, hash, now),
            None => Err(Miss::Unknown(reference.clone())),
        };
        let legacy = || retrieval::read_legacy(self.shared.config.legacy_dir.as_deref()?, reference);
        let text = found.or_else(|miss| legacy().ok_or(miss))?;
        self.count_retrieval(session);
        Ok(text)
    }

    fn find(&mut self, session: &str, hash: Hash, now: SystemTime) -> Result<Arc<str>, Miss> {
        let owner = self.shared.config.owner(session, now);
        // The outer value says whether the hash is known here at all.
        let stored = self
            .shared
            .keeper
            .run(|store| store.is_within_reach(owner, hash)?.then(|| store.get(hash)).transpose());
        if let Ok(Some(Some(text))) = stored {
            self.shared.keeper.attempt(now, |store| store.renew(hash, now));
            return Ok(text.into());
        }
        if let Some((label, text)) = self.sessions.peek(session).and_then(|session| session.recover(hash)) {
            // The model has its answer either way.
            let _ = self.store(session, Original { hash, label: &label, text: &text }, now);
            return Ok(text);
        }
        Err(match stored {
            Ok(Some(_)) => Miss::Evicted(hash.into()),
            Ok(None) => Miss::Unknown(hash.into()),
            Err(error) => Miss::Store(error),
        })
    }

    /// Part of an original, numbered as in its short form.
    pub fn excerpt(&self, original: &str, selection: &Selection) -> Result<String, Error> {
        Output::framed(original, &self.shared.config.dialect.frame(original)).excerpt(selection)
    }

    /// Counts a retrieval that something else has served.
    pub fn count_retrieval(&mut self, session: &str) {
        if let Some(session) = self.sessions.peek_mut(session) {
            session.planner.state.counts.retrievals += 1;
        }
    }

    /// Our hash for the result whose short form holds another compressor's hash.
    pub fn original_quoting(&self, session: &str, foreign: &Reference) -> Option<Hash> {
        self.sessions.peek(session)?.original_quoting(foreign.as_str())
    }

    /// Searches the project's originals.
    pub fn search(&mut self, query: &str, limit: usize) -> Result<Vec<Hit>, StoreError> {
        let config = &self.shared.config;
        let is_outdated = |original: &str, label: &str| freshness::warning(original, label, config).is_some();
        self.shared.keeper.run(|store| {
            store.search_framed(config.project_key(), query, limit, config.dialect, &is_outdated)
        })
    }

    /// What to say before `original` if it shows a file that has changed since, going by [`Config::directory`].
    pub fn warn_if_outdated(&mut self, session: &str, original: &str) -> Option<String> {
        let hash = Hash::of(original);
        let results = self.sessions.peek(session).map_or(&[][..], |session| &session.conversation.results);
        let label = match results.iter().rfind(|result| result.hash == hash) {
            Some(result) => format!("{} {}", result.call.tool, result.call.subject),
            None => self.shared.keeper.run(|store| store.label(hash)).ok().flatten().unwrap_or_default(),
        };
        freshness::warning(original, &label, &self.shared.config)
    }

    /// The session's figures as they stand, which costs nothing.
    pub fn headline(&mut self, session: &str, now: SystemTime) -> Status {
        let (session, shared) = self.session(session, now);
        Status { store_problem: shared.keeper.last_error.clone(), ..session.planner.state.status() }
    }

    /// The session's figures, with the estimate of what trimming would have saved.
    pub fn status(&mut self, session: &str, now: SystemTime) -> Status {
        let (own, shared) = self.session(session, now);
        if own.planner.update_forecast(&own.conversation, &shared.config) {
            own.save(shared, now);
        }
        self.headline(session, now)
    }

    /// The finished turns of the session's latest history.
    pub fn turns(&self, session: &str) -> Vec<TurnSize> {
        self.sessions
            .peek(session)
            .map(|session| session.planner.turn_sizes(&session.conversation))
            .unwrap_or_default()
    }

    /// What the store holds, and the project's sessions with their figures, most recently used first.
    pub fn overview(&mut self) -> Result<(Contents, Vec<(String, Status)>), StoreError> {
        self.shared.keeper.run(|store| {
            let states = store.states(self.shared.config.project_key())?.into_iter();
            let statuses = states.map(|(id, state)| (id, State::parse(&state).status()));
            Ok((store.contents()?, statuses.filter(|(_, status)| status.requests > 0).collect()))
        })
    }

    /// What the user should hear, since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.shared.keeper.warnings)
    }
}
