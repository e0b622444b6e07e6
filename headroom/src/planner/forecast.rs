//! Estimates what `currentTurn: "trim"` would have saved, by playing the history through the planner again.

use std::time::{Duration, SystemTime};

use host_adapter_common::{Block, PromptCache, Tariff};

use super::{Planner, State};
use crate::{
    BuiltIn, Config, CurrentTurn, Message, Request, Role, Saving, Usage, conversation::Conversation,
};

/// An estimate plays only this much of the newest history, so that it answers well within a hook's deadline.
const MOST_TOKENS: u64 = 500_000;
const MOST_MESSAGES: usize = 400;

/// What trimming would have saved beyond the present policy, if it is off and would have saved anything.
fn trim_would_save(state: &State, conversation: &Conversation, config: &Config) -> Option<Saving> {
    let keep_recent = config.policy.keep_recent;
    let has_long_turn =
        conversation.turns.iter().any(|turn| conversation.results_in(&turn.messages).len() > keep_recent);
    if config.policy.current_turn == CurrentTurn::Trim || !has_long_turn {
        return None;
    }
    let mut tokens = 0;
    let newest = conversation.entries.iter().rev().take(MOST_MESSAGES).take_while(|entry| {
        tokens += entry.tokens;
        tokens <= MOST_TOKENS
    });
    let start = conversation.entries.len() - newest.count();
    let prompt = conversation.turn_start(start);
    let played = (prompt < start).then_some(prompt).into_iter().chain(start..conversation.entries.len());
    let history: Vec<_> = played.map(|at| conversation.entries[at].message.clone()).collect();

    let mut trimming = config.clone();
    trimming.policy.current_turn = CurrentTurn::Trim;
    let saved = bill(state, &history, config) - bill(state, &history, &trimming);
    let dollars = state.model.dollars_per_token().map(|price| saved * price);
    (saved >= 1.0).then_some(Saving { tokens: saved as i64, dollars })
}

/// The input bill of `history`, with the session's own prices and kind of cache, and no pauses.
fn bill(state: &State, history: &[Message], config: &Config) -> f64 {
    let rates = state.rates(state.context as f64);
    let lookback =
        if state.cache.keeps_prefix(&state.model, usize::MAX) { None } else { Tariff::BREAKPOINT.lookback };
    let tariff = Tariff { read: rates.cached, write: rates.fresh, lookback, lifetime: Duration::MAX };
    let preamble = Block { digest: 0, tokens: state.ledger.project(0.0).unwrap_or(0.0).max(0.0) as u64 };

    let (mut cache, mut conversation, mut bill) = (PromptCache::new(tariff), Conversation::default(), 0.0);
    let known = State { model: state.model.clone(), cache: state.cache.clone(), ..State::default() };
    let mut planner = Planner { state: known, ..Planner::default() };
    for end in (1..history.len()).filter(|end| history[*end].role == Role::Assistant) {
        let unchanged = conversation.entries.len();
        let request = Request {
            session: "",
            model: &state.model,
            is_compaction: false,
            unchanged,
            now: SystemTime::UNIX_EPOCH,
        };
        conversation.update(&history[..end], unchanged, config);
        planner.plan_without_store(&request, &conversation, config);

        // No edit leaves a message's size as it was, so that stands for its content.
        let sizes = planner.view(&conversation, true).sizes;
        let blocks =
            sizes.iter().map(|size| Block { digest: *size, tokens: (*size as f64 * state.scale()) as u64 });
        let reading = cache.read([preamble].into_iter().chain(blocks).collect(), Duration::ZERO);
        let usage =
            Usage { input: reading.total - reading.cached, cache_read: reading.cached, ..Usage::default() };
        planner.record_usage(None, &usage, config);
        bill += tariff.cost(reading);
    }
    bill
}

impl Planner {
    /// Works out what trimming would have saved, unless that is known. Says whether it has.
    pub fn update_forecast(&mut self, conversation: &Conversation, config: &Config) -> bool {
        let requests = self.state.ledger.requests;
        if conversation.entries.is_empty()
            || self.state.trim_forecast.is_some_and(|(after, _)| after == requests)
        {
            return false;
        }
        self.state.trim_forecast = Some((requests, trim_would_save(&self.state, conversation, config)));
        true
    }

    fn plan_without_store(&mut self, request: &Request, conversation: &Conversation, config: &Config) {
        let mut is_unfinished = true;
        while is_unfinished {
            let batch = self.draft(request, conversation, config, &mut BuiltIn);
            is_unfinished = batch.is_unfinished;
            let drafts = batch.drafts;
            self.drafts.extend(drafts);
        }
        let outcome = self.decide(request, conversation, config, true).outcome;
        self.adopt(outcome);
    }
}
