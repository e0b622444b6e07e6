//! What sessions have cost and saved: counting it, and reporting it.

use std::time::SystemTime;

use super::Headroom;
use crate::{Contents, Status, StoreError, TurnSize, Usage, planner::State};

impl Headroom {
    /// Counts `text`, which the caller adds to every request for headroom's sake, against the saving.
    pub fn count_prompt(&mut self, text: &str) {
        self.shared.prompt_tokens += crate::text::tokens(text);
    }

    /// Counts `tokens`, which the caller takes off each of the session's requests, towards the saving.
    pub fn count_spared(&mut self, session: &str, tokens: u64, now: SystemTime) {
        self.session(session, now).0.spared_tokens = tokens;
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

    /// Counts a retrieval that something else has served.
    pub fn count_retrieval(&mut self, session: &str) {
        if let Some(session) = self.sessions.peek_mut(session) {
            session.planner.state.counts.retrievals += 1;
        }
    }

    /// The session's figures as they stand, which costs nothing.
    pub fn headline(&mut self, session: &str, now: SystemTime) -> Status {
        let (session, shared) = self.session(session, now);
        Status { store_problem: shared.store_handle.last_error.clone(), ..session.planner.state.status() }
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
        self.shared.store_handle.run(|store| {
            let states = store.states(self.shared.config.project_key())?.into_iter();
            let statuses = states.map(|(id, state)| (id, State::parse(&state).status()));
            Ok((store.contents()?, statuses.filter(|(_, status)| status.requests > 0).collect()))
        })
    }
}
