//! Whether a rewrite is worth its price. Every cost is in uncached input tokens.

use super::{needs::Need, pending_change::PendingChange, planning::Planning, view::View};
use crate::{Schedule, model::Rates};

/// The requests that a turn is expected to make while none has finished: the median of real sessions.
const TYPICAL_STEPS: f64 = 6.0;
/// A turn that has run long is expected to go on for this share as long again.
const OVERRUN: f64 = 0.5;
/// The requests that a change is expected to serve before its session ends or is compacted.
const STEPS_SERVED: f64 = 30.0;
/// The requests that a session is as good as sure to make, this one included.
const CERTAIN_STEPS: f64 = 3.0;
/// The share of the bare bill that stays saved if the session ends right after a rewrite.
const SHARE_THAT_STAYS_SAVED: f64 = 0.06;
/// What a rewrite may risk when little has been saved, as a share of the bare bill.
const SHARE_AT_RISK: f64 = 0.01;
/// Half of the usual price of a cache read, as a share of a write's.
const VERY_CHEAP_READS: f64 = 0.04;
/// A rewrite averts a compaction only if it frees at least this share of the window.
const LEAST_ROOM_GAINED: f64 = 0.05;
/// What a lookup adds beyond its own request: the call, and its answer for the rest of the session.
const LOOKUP_TOKENS: f64 = 2000.0;
/// A lookup also costs the user's time, and the model may guess instead of making it.
const LOOKUP_WEIGHT: f64 = 3.0;

/// What is known of the coming request, and expected of the rest of the session.
pub(super) struct CostModel {
    /// The prompt's size without a rewrite, in the provider's tokens, and those for each estimated one.
    prompt: f64,
    scale: f64,
    rates: Rates,
    /// The requests that the running turn is expected to make, this one included.
    steps_left: f64,
    /// Whether the host is expected to compact within those.
    faces_compaction: bool,
    is_always: bool,
}

/// What to do with the pending changes.
pub(super) enum Verdict {
    /// Make those from this position on.
    Rewrite(usize),
    /// Wait, which costs this much on this request.
    Wait(f64),
}

/// The price of making the pending changes from position `first` on.
#[derive(Default)]
struct RewritePrice {
    first: usize,
    /// Paid once, for sending again what the cache holds now.
    cost: f64,
    /// Saved on this request and on each later one.
    saving: f64,
}

impl CostModel {
    pub fn of(planning: &Planning, view: &View) -> Self {
        let (conversation, state) = (planning.conversation, &planning.state);
        let (start, prompt, scale) =
            (conversation.current_start(), planning.prompt_size(view), state.scale());
        let steps = conversation.steps(start..conversation.entries.len()) as f64;
        let earlier_steps = conversation.steps(0..start) as f64;
        let usual_steps = (earlier_steps + TYPICAL_STEPS) / (conversation.finished_turns().len() + 1) as f64;
        let steps_left = (usual_steps - steps).max(steps * OVERRUN).max(CERTAIN_STEPS);

        let history: u64 = conversation.entries.iter().map(|entry| entry.tokens).sum();
        let growth = history as f64 * scale / (earlier_steps + steps).max(1.0) * steps_left;
        let overflows = state.model.largest_prompt().is_some_and(|limit| prompt + growth >= limit);
        Self {
            prompt,
            scale,
            rates: state.rates(prompt),
            steps_left,
            faces_compaction: overflows && planning.is_nearly_full(view),
            is_always: planning.config.policy.schedule == Schedule::Always,
        }
    }

    /// Whether to keep a result through this turn, because a lookup would be expected to cost more.
    pub fn should_keep(&self, need: Need) -> bool {
        match need {
            Need::InUse | Need::Followed => true,
            Need::ReadAgain => false,
            _ if self.faces_compaction || self.is_always => false,
            Need::Named => true,
            Need::Possible { chance, tokens } => {
                let Rates { cached, fresh, .. } = self.rates;
                let keeping = tokens as f64 * self.scale * (fresh + cached * (self.steps_left - 1.0));
                chance * LOOKUP_WEIGHT * (self.prompt * cached + LOOKUP_TOKENS * fresh) > keeping
            }
        }
    }

    /// `pending` is in the order of the history, and not empty.
    pub fn judge(&self, planning: &Planning, view: &View, pending: &[PendingChange]) -> Verdict {
        let (conversation, state) = (planning.conversation, &planning.state);
        let gain = pending.iter().map(|pending| pending.gain).sum::<u64>() as f64 * self.scale;
        let averts_compaction =
            self.faces_compaction && gain >= LEAST_ROOM_GAINED * state.model.window as f64;
        if !planning.continuity.is_warm || averts_compaction || self.is_always && conversation.is_at_prompt()
        {
            return Verdict::Rewrite(0);
        }
        let RewritePrice { first, cost, saving } = self.best_price(planning, view, pending);

        // Rewriting each time that waiting has cost as much as a rewrite gives the cheapest batches for a
        // growing backlog, whatever the session's length. Where nothing joins the backlog before the next
        // prompt, the rest of this turn counts as waiting too.
        let grows_each_step = planning.first_recent_result(view)
            > conversation.results_in(&(0..conversation.current_start())).len();
        let steps = CERTAIN_STEPS + if grows_each_step { 0.0 } else { self.steps_left };
        let is_due = state.cost_of_waiting + saving * steps >= cost;

        // Any turn may be the last, so what the next requests cannot repay must come out of earlier savings.
        // Where reads are very cheap they repay next to nothing, and that alone would put off every rewrite.
        let (saved, bare_bill) = (state.ledger.saved, state.ledger.spent + state.ledger.saved);
        let is_affordable = match self.rates.cached < VERY_CHEAP_READS * self.rates.fresh {
            true => cost - saving * self.steps_left <= saved.max(0.0) + SHARE_AT_RISK * bare_bill,
            false => {
                cost - saving * CERTAIN_STEPS
                    <= (saved - SHARE_THAT_STAYS_SAVED * bare_bill).max(SHARE_AT_RISK * bare_bill)
            }
        };
        if is_due && is_affordable { Verdict::Rewrite(first) } else { Verdict::Wait(saving) }
    }

    /// Where the cache keeps what precedes an edit, a few small early changes may not be worth their depth.
    fn best_price(&self, planning: &Planning, view: &View, pending: &[PendingChange]) -> RewritePrice {
        let (conversation, state) = (planning.conversation, &planning.state);
        let mut start = planning.continuity.first_unsent;
        let all_cached = view.tokens(0..start);
        let (mut tail_tokens, mut depth, mut gain) =
            (0, conversation.blocks(start..conversation.entries.len()), 0.0);
        let prices = pending.iter().enumerate().rev().map(|(first, change)| {
            let further = change.message.min(start)..start;
            start = further.start;
            tail_tokens += view.tokens(further.clone());
            depth += conversation.blocks(further);
            gain += change.gain as f64 * self.scale;

            let lost = if state.cache.keeps_prefix(&state.model, depth) { tail_tokens } else { all_cached };
            let prompt = (self.prompt - gain).max(0.0);
            let rates = state.rates(prompt);
            let cost = (lost as f64 * self.scale - gain).max(0.0) * (rates.fresh - rates.cached);
            RewritePrice { first, cost, saving: self.prompt * self.rates.cached - prompt * rates.cached }
        });
        let profit = |price: &RewritePrice| price.saving * STEPS_SERVED - price.cost;
        prices.max_by(|a, b| profit(a).total_cmp(&profit(b))).unwrap_or_default()
    }
}
