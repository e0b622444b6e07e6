//! The bill as reported, against an estimate of the same conversation without headroom.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::cache::CacheablePrompt;
use crate::{Bill, Compaction, Model, Usage, model::Rates};

/// Growth smaller than this says more about framing than about the tokenizer.
const LEAST_MEASURABLE_GROWTH: f64 = 300.0;
const PLAUSIBLE_SCALE: std::ops::RangeInclusive<f64> = 0.5..=2.0;
/// The size of a host's summary. Real ones run a little longer, which makes the saving an understatement.
const SUMMARY_TOKENS: f64 = 600.0;
/// The share of a history that is left when a host crops each result for its summariser, in real sessions.
const SUMMARISED_SHARE: f64 = 0.4;
/// A compaction below this share of the host's limit was asked for, and would have been without us too.
const NEAR_LIMIT: f64 = 0.8;

/// A request that awaits its usage. Sizes are estimated tokens of history.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sent {
    pub messages: usize,
    pub tokens: f64,
    /// Its history without headroom, and the end of that which the bare host would not have read from the cache.
    pub bare_tokens: f64,
    pub bare_resends: Option<f64>,
    /// What we add outside the history, less what we take off there.
    pub overhead: f64,
    /// The time since the request that it follows on from, if there is one.
    pub idle: Option<Duration>,
    pub was_warm: bool,
    pub rewrite: Option<Rewrite>,
    /// What the model has just written to call our tools.
    pub own_written: f64,
    /// Whether the model called nothing but our tools, so that the request is wholly our doing.
    pub is_extra: bool,
    /// Whether it was answered without the provider.
    pub is_replayed: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rewrite {
    /// The tokens before the first edit, and the blocks after it.
    pub unchanged: f64,
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Billed {
    estimated: f64,
    prompt: f64,
    bare_prompt: f64,
    #[serde(default)]
    bare_history: f64,
}

impl Billed {
    /// Whether a compaction after this request is one that the bare host would have had no need of.
    fn compacts_early(self, compaction: Compaction) -> bool {
        let near_limit = NEAR_LIMIT * compaction.at_tokens as f64;
        self.prompt >= near_limit && self.bare_prompt < near_limit
    }
}

struct BareRequest {
    prompt: f64,
    history: f64,
    cost: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Ledger {
    pub requests: u64,
    pub usage: Usage,
    /// In uncached input tokens.
    pub spent: f64,
    pub saved: f64,
    /// Absent until a request has had known prices.
    pub saved_dollars: Option<f64>,
    pub bill: Bill,
    /// How much of a subagent's bill is on that of the session above it.
    pub passed_on: Bill,
    previous: Option<Billed>,
    /// The tokens by which the bare host's history would be shorter, for having been compacted at other times.
    bare_dropped: f64,
    /// After a compaction that the bare host would not have made, the size of its prompt.
    bare_goes_on_from: Option<f64>,
    /// What the summary of the compaction under way has cost.
    summary_cost: Option<f64>,
    reported_growth: f64,
    estimated_growth: f64,
}

impl Ledger {
    /// Provider tokens for each estimated one.
    pub fn scale(&self) -> f64 {
        (self.reported_growth + LEAST_MEASURABLE_GROWTH) / (self.estimated_growth + LEAST_MEASURABLE_GROWTH)
    }

    /// An empty ledger for a fork, which shares the tokenizer but not the bill.
    pub fn for_fork(&self) -> Self {
        Self {
            reported_growth: self.reported_growth,
            estimated_growth: self.estimated_growth,
            bill: Bill { is_partial: true, ..Bill::default() },
            ..Self::default()
        }
    }

    /// Notes a request that no provider saw, so the next one has nothing to be compared with.
    pub fn skip(&mut self) {
        self.previous = None;
    }

    /// The size that the provider would report for a history of `estimated` tokens, going by its last report.
    pub fn project(&self, estimated: f64) -> Option<f64> {
        self.previous.map(|previous| previous.prompt + (estimated - previous.estimated) * self.scale())
    }

    /// Notes a compaction of our own history, which is a cost if the bare host would have had no need of it.
    pub fn note_compaction(&mut self, model: &Model, reports_writes: bool) {
        self.bare_dropped = 0.0;
        let reported = self.summary_cost.take();
        let Some((previous, compaction)) = self.previous.take().zip(model.compaction) else { return };
        if previous.compacts_early(compaction) {
            let rates = model.rates(previous.prompt, reports_writes);
            let estimated =
                || summary_cost(compaction, previous.prompt, previous.estimated * self.scale(), rates);
            self.add_saving(-reported.unwrap_or_else(estimated), model);
            self.bare_goes_on_from = Some(previous.bare_prompt);
        }
    }

    /// Counts the request for a summary. Where that extends the conversation, the bare host's is larger or smaller by
    /// as much as the last turn's.
    pub fn record_summary(&mut self, usage: &Usage, model: &Model, reports_writes: bool) {
        let (prompt, cached) = (usage.prompt() as f64, usage.cache_read as f64);
        let cost = model.rates(prompt, reports_writes).cost(prompt, cached);
        self.add(usage, cost);
        let Some((previous, compaction)) = self.previous.zip(model.compaction) else { return };
        self.summary_cost = Some(cost);
        if compaction.is_cached && !previous.compacts_early(compaction) {
            let more = previous.bare_prompt - previous.prompt;
            let bare_cached = if cached >= previous.prompt / 2.0 { cached + more } else { cached };
            let bare = (prompt + more).max(0.0);
            self.add_saving(
                model.rates(bare, reports_writes).cost(bare, bare_cached.clamp(0.0, bare)) - cost,
                model,
            );
        }
    }

    pub fn cacheable(&self, sent: &Sent) -> Option<CacheablePrompt> {
        let (idle, previous) = sent.idle.zip(self.previous)?;
        let unchanged = sent.rewrite.map_or(previous.estimated, |rewrite| rewrite.unchanged).min(sent.tokens);
        let depth = sent.rewrite.map(|rewrite| rewrite.depth);
        Some(CacheablePrompt {
            idle,
            unchanged: unchanged * self.scale(),
            changed: (sent.tokens - unchanged) * self.scale(),
            depth,
        })
    }

    pub fn record(&mut self, sent: &Sent, usage: &Usage, model: &Model, reports_writes: bool) {
        let (prompt, cached) = (usage.prompt() as f64, usage.cache_read as f64);
        let previous = if sent.idle.is_some() { self.previous } else { None };
        if sent.rewrite.is_none()
            && let Some(previous) = previous
        {
            self.calibrate(prompt - previous.prompt, sent.tokens - previous.estimated);
        }

        let bare = self.bare_request(sent, usage, model, reports_writes);
        let rates = model.rates(prompt, reports_writes);
        let cost = rates.cost(prompt, cached);
        self.add_saving(bare.cost - cost - sent.own_written * self.scale() * rates.output, model);
        self.previous = Some(Billed {
            estimated: sent.tokens,
            prompt,
            bare_prompt: bare.prompt,
            bare_history: bare.history,
        });
        self.add(usage, cost);
    }

    /// The same request on the bare host, which compacts whenever its own prompt has reached the limit.
    fn bare_request(
        &mut self,
        sent: &Sent,
        usage: &Usage,
        model: &Model,
        reports_writes: bool,
    ) -> BareRequest {
        let (prompt, cached, scale) = (usage.prompt() as f64, usage.cache_read as f64, self.scale());
        let previous = if sent.idle.is_some() { self.previous } else { None };
        if sent.is_extra
            && let Some(previous) = previous
        {
            return BareRequest { prompt: previous.bare_prompt, history: previous.bare_history, cost: 0.0 };
        }
        let uncompacted = prompt + (sent.bare_tokens - sent.tokens - sent.overhead) * scale;
        let went_on_from = self.bare_goes_on_from.take();
        if let Some(earlier) = went_on_from {
            self.bare_dropped = uncompacted - earlier;
        }

        let mut cost = 0.0;
        let overflow = previous
            .zip(model.compaction)
            .filter(|(previous, compaction)| previous.bare_prompt >= compaction.at_tokens as f64);
        if let Some((previous, compaction)) = overflow {
            let rates = model.rates(previous.bare_prompt, reports_writes);
            // A host that extends the conversation for its summary does so in place of the request that overflows.
            if !compaction.is_cached {
                cost += summary_cost(compaction, previous.bare_prompt, previous.bare_history, rates);
            }
            self.bare_dropped +=
                (previous.bare_history - compaction.keeps_tokens as f64 - SUMMARY_TOKENS).max(0.0);
        }
        let history = (sent.bare_tokens * scale - self.bare_dropped).max(0.0);
        // A host that does not compact still cannot send more than the window.
        let ceiling = if model.window == 0 { f64::MAX } else { prompt.max(model.window as f64) };
        let bare_prompt = (uncompacted - self.bare_dropped).clamp(0.0, ceiling);

        let is_alive = cached > 0.0;
        let mut bare_cached = match previous {
            _ if overflow.is_some() => cached.min(bare_prompt - history),
            // Any hit at all is taken to show a cache that our rewrite has forfeited.
            Some(previous) if sent.rewrite.is_some() && (sent.was_warm || is_alive) => previous.bare_prompt,
            Some(previous) if cached >= previous.prompt / 2.0 => {
                cached + previous.bare_prompt - previous.prompt
            }
            None if went_on_from.is_some() && is_alive => bare_prompt,
            None if cached >= prompt / 2.0 => cached + bare_prompt - prompt,
            _ if is_alive => cached - sent.overhead * scale,
            _ => 0.0,
        };
        if let Some(resent) = sent.bare_resends {
            bare_cached = bare_cached.min(bare_prompt - resent * scale);
        }
        cost +=
            model.rates(bare_prompt, reports_writes).cost(bare_prompt, bare_cached.clamp(0.0, bare_prompt));
        BareRequest { prompt: bare_prompt, history, cost }
    }

    fn add_saving(&mut self, saved: f64, model: &Model) {
        self.saved += saved;
        self.bill.saved_input_cost += saved;
        if let Some(price) = model.dollars_per_token() {
            *self.saved_dollars.get_or_insert(0.0) += saved * price;
            self.bill.saved_dollars += saved * price;
        }
    }

    fn add(&mut self, usage: &Usage, cost: f64) {
        self.spent += cost;
        self.bill.input_cost += cost;
        self.bill.tokens = self.bill.tokens.saturating_add(usage.prompt()).saturating_add(usage.output);
        let total = &mut self.usage;
        total.input = total.input.saturating_add(usage.input);
        total.output = total.output.saturating_add(usage.output);
        total.cache_read = total.cache_read.saturating_add(usage.cache_read);
        total.cache_write = total.cache_write.saturating_add(usage.cache_write);
        self.requests += 1;
    }

    /// Images and hidden reasoning grow a prompt without any text; such steps fall outside the range.
    fn calibrate(&mut self, reported: f64, estimated: f64) {
        if estimated >= LEAST_MEASURABLE_GROWTH && PLAUSIBLE_SCALE.contains(&(reported / estimated)) {
            self.reported_growth += reported;
            self.estimated_growth += estimated;
        }
    }
}

/// What the request for a summary costs, when `history` tokens of `prompt` are the conversation.
fn summary_cost(compaction: Compaction, prompt: f64, history: f64, rates: Rates) -> f64 {
    match compaction.is_cached {
        true => prompt * rates.cached,
        false => (history - compaction.keeps_tokens as f64).max(0.0) * SUMMARISED_SHARE * rates.fresh,
    }
}
