//! What is known of the provider's prompt cache: guessed from prices, then corrected by reported usage.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Model, Usage};

/// Anthropic looks for a cached prefix up to 20 content blocks before a breakpoint. A hit from well beyond
/// that shows a provider that caches every prefix.
const BEYOND_BREAKPOINTS: usize = 40;
/// A prefix smaller than this is lost in the error of our estimates.
const LEAST_MEASURABLE_PREFIX: f64 = 2000.0;
/// Any cache misses now and then, so it takes several in a row.
const MISSES_THAT_SHOW_NO_CACHE: u32 = 3;
/// One pause in four loses a cache that mostly outlasts it, so a single miss does not show its lifetime.
const EXPIRIES_THAT_SHOW_LIFETIME: u32 = 2;
/// No provider is known to keep a cache for less.
const SHORTEST_LIFETIME: Duration = Duration::from_mins(5);
/// Bounds the lifetime that one late hit can suggest.
const LONGEST_LIFETIME: Duration = Duration::from_hours(24);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Cache {
    pub reports_writes: bool,
    has_hit: bool,
    /// Requests in a row that should have been read from the cache, and were not.
    misses: u32,
    /// How many blocks from the end an edit may be, and still keep the prefix before it.
    reach: Option<usize>,
    lifetime: Option<Duration>,
    /// Pauses in a row that the cache should have outlasted, and did not.
    early_expiries: u32,
}

/// What one request offered the cache, in provider tokens.
pub(crate) struct CacheablePrompt {
    pub idle: Duration,
    /// The history that was sent before unchanged, and the rest of it.
    pub unchanged: f64,
    pub changed: f64,
    /// For a rewrite, how many blocks from the end its first edit was.
    pub depth: Option<usize>,
}

impl Cache {
    /// One miss is no proof against a cache that has worked: requests get routed to other machines.
    /// And a local server may have a cache without saying so, where a rewrite costs time in place of money.
    pub fn is_in_use(&self, model: &Model) -> bool {
        match self.has_hit {
            true => self.misses < MISSES_THAT_SHOW_NO_CACHE,
            false => self.misses == 0 || !model.has_prices(),
        }
    }

    pub fn has_expired(&self, idle: Duration, assumed: Duration) -> bool {
        idle > self.lifetime.unwrap_or(assumed)
    }

    pub fn keeps_prefix(&self, model: &Model, depth: usize) -> bool {
        // A breakpoint near the edit may have expired, so none is counted on until one has been seen to hold.
        let breakpoints = (self.reports_writes || model.charges_for_writes()) && !model.caches_at_any_depth();
        depth <= self.reach.unwrap_or(if breakpoints { 0 } else { usize::MAX })
    }

    /// Learns from a request; `offer` is absent if it did not follow on from another.
    pub fn observe(
        &mut self,
        model: &Model,
        usage: &Usage,
        cacheable: Option<&CacheablePrompt>,
        assumed: Duration,
    ) {
        self.reports_writes |= usage.cache_write > 0;
        self.has_hit |= usage.cache_read > 0;
        if usage.cache_read > 0 {
            self.misses = 0;
        }
        let Some(cacheable) = cacheable else { return };
        let expired = self.has_expired(cacheable.idle, assumed);
        let follows_pause = cacheable.idle > SHORTEST_LIFETIME.min(assumed);
        if usage.cache_read == 0 && !expired && !follows_pause && cacheable.depth.is_none() {
            self.misses = self.misses.saturating_add(1);
        }
        if cacheable.unchanged < LEAST_MEASURABLE_PREFIX || !self.has_hit {
            return;
        }
        let uncached = (usage.prompt() - usage.cache_read) as f64;
        let was_hit = usage.cache_read > 0 && uncached < cacheable.changed + cacheable.unchanged / 2.0;
        match (was_hit, cacheable.depth) {
            (true, _) if expired => {
                self.lifetime = Some(cacheable.idle.saturating_mul(2).min(LONGEST_LIFETIME))
            }
            (true, None) if follows_pause => self.early_expiries = 0,
            (false, None) if !expired && follows_pause => {
                self.early_expiries += 1;
                if self.early_expiries >= EXPIRIES_THAT_SHOW_LIFETIME {
                    self.lifetime = Some(SHORTEST_LIFETIME.min(assumed).max(cacheable.idle / 2));
                }
            }
            (true, Some(depth)) if depth > BEYOND_BREAKPOINTS => self.reach = Some(usize::MAX),
            (true, Some(depth)) if !self.keeps_prefix(model, depth) => self.reach = Some(depth),
            (false, Some(depth)) if !expired && !follows_pause && self.keeps_prefix(model, depth) => {
                self.reach = Some(0)
            }
            _ => {}
        }
    }
}
