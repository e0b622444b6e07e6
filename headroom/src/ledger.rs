//! The bill as reported, against an estimate of the same conversation without headroom.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Model, Usage, cache::Offer};

/// Growth smaller than this says more about framing than about the tokenizer.
const TELLING_GROWTH: f64 = 300.0;
const PLAUSIBLE_SCALE: std::ops::RangeInclusive<f64> = 0.5..=2.0;

/// A request that awaits its usage. Sizes are estimated tokens of history.
#[derive(Clone, Debug)]
pub(crate) struct Sent {
    pub tokens: f64,
    /// How much larger it would have been without headroom. Negative when our prompt outweighs the saving.
    pub removed: f64,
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
    pub kept: f64,
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Billed {
    estimated: f64,
    prompt: f64,
    bare_prompt: f64,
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
    previous: Option<Billed>,
    reported_growth: f64,
    estimated_growth: f64,
}

impl Ledger {
    /// Provider tokens for each estimated one.
    pub fn scale(&self) -> f64 {
        (self.reported_growth + TELLING_GROWTH) / (self.estimated_growth + TELLING_GROWTH)
    }

    /// An empty ledger for a fork, which shares the tokenizer but not the bill.
    pub fn for_fork(&self) -> Self {
        Self {
            reported_growth: self.reported_growth,
            estimated_growth: self.estimated_growth,
            ..Self::default()
        }
    }

    /// Notes a request that no provider saw, so the next one has nothing to be compared with.
    pub fn skip(&mut self) {
        self.previous = None;
    }

    pub fn offer(&self, sent: &Sent) -> Option<Offer> {
        let (idle, previous) = sent.idle.zip(self.previous)?;
        let kept = sent.rewrite.map_or(previous.estimated, |rewrite| rewrite.kept).min(sent.tokens);
        let depth = sent.rewrite.map(|rewrite| rewrite.depth);
        Some(Offer { idle, kept: kept * self.scale(), changed: (sent.tokens - kept) * self.scale(), depth })
    }

    pub fn record(&mut self, sent: &Sent, usage: &Usage, model: &Model, reports_writes: bool) {
        let (prompt, cached) = (usage.prompt() as f64, usage.cache_read as f64);
        let previous = self.previous.filter(|_| sent.idle.is_some());
        if let Some(previous) = previous.filter(|_| sent.rewrite.is_none()) {
            self.calibrate(prompt - previous.prompt, sent.tokens - previous.estimated);
        }

        // Without us, the host would have compacted before it overflowed the window.
        let ceiling = if model.window == 0 { f64::MAX } else { prompt.max(model.window as f64) };
        let mut bare_prompt = (prompt + sent.removed * self.scale()).clamp(0.0, ceiling);
        let bare_cached = match previous {
            Some(previous) if sent.rewrite.is_some() && sent.was_warm => previous.bare_prompt,
            Some(previous) if cached >= previous.prompt / 2.0 && sent.rewrite.is_none() => {
                cached + previous.bare_prompt - previous.prompt
            }
            None if cached >= prompt / 2.0 => cached + bare_prompt - prompt,
            _ => cached,
        };
        let mut bare_cost =
            model.rates(bare_prompt, reports_writes).cost(bare_prompt, bare_cached.clamp(0.0, bare_prompt));
        if sent.is_extra {
            bare_cost = 0.0;
            bare_prompt = previous.map_or(bare_prompt, |previous| previous.bare_prompt);
        }

        let rates = model.rates(prompt, reports_writes);
        let cost = rates.cost(prompt, cached);
        let saved = bare_cost - cost - sent.own_written * self.scale() * rates.output;
        self.spent += cost;
        self.saved += saved;
        if let Some(price) = model.dollars_per_token() {
            *self.saved_dollars.get_or_insert(0.0) += saved * price;
        }
        self.previous = Some(Billed { estimated: sent.tokens, prompt, bare_prompt });
        self.add(usage);
    }

    fn add(&mut self, usage: &Usage) {
        let total = &mut self.usage;
        total.input = total.input.saturating_add(usage.input);
        total.output = total.output.saturating_add(usage.output);
        total.cache_read = total.cache_read.saturating_add(usage.cache_read);
        total.cache_write = total.cache_write.saturating_add(usage.cache_write);
        self.requests += 1;
    }

    /// Images and hidden reasoning grow a prompt without any text; such steps fall outside the range.
    fn calibrate(&mut self, reported: f64, estimated: f64) {
        if estimated >= TELLING_GROWTH && PLAUSIBLE_SCALE.contains(&(reported / estimated)) {
            self.reported_growth += reported;
            self.estimated_growth += estimated;
        }
    }
}
