//! What a model charges, and what its provider reports.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Compaction;

/// Prices in dollars per million tokens. Zero means unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prices {
    /// These prices hold for prompts larger than this; zero for the base prices.
    pub above_tokens: u64,
    /// An uncached input token.
    pub input: f64,
    /// An output token.
    pub output: f64,
    /// A token read from the prompt cache.
    pub cache_read: f64,
    /// A token written to the prompt cache.
    pub cache_write: f64,
}

/// The model that a request goes to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Model {
    /// Provider and model. A change of it means a cold cache.
    pub id: String,
    /// How many input tokens fit; zero if unknown.
    pub window: u64,
    /// The base prices and any tiers, in any order.
    pub prices: Vec<Prices>,
    /// How long the provider is asked to keep its prompt cache. Unset, the model's family decides.
    pub cache_lifetime: Option<Duration>,
    /// Whether its provider is known to want all reasoning sent back. Some are also known by the model's name.
    pub needs_reasoning: bool,
    /// When and how the host compacts by itself, if it does.
    pub compaction: Option<Compaction>,
}

/// The tokens that a provider reported for one request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Input that was neither read from the cache nor written to it.
    pub input: u64,
    /// Output, with reasoning.
    pub output: u64,
    /// Input read from the cache.
    pub cache_read: u64,
    /// Input written to the cache.
    pub cache_write: u64,
}

impl Usage {
    /// The size of the whole prompt.
    pub fn prompt(&self) -> u64 {
        self.input.saturating_add(self.cache_read).saturating_add(self.cache_write)
    }
}

/// Prices as multiples of the base input price, so that every cost is counted in uncached input tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rates {
    pub cached: f64,
    pub fresh: f64,
    pub output: f64,
}

impl Rates {
    pub fn cost(&self, prompt: f64, cached: f64) -> f64 {
        cached * self.cached + (prompt - cached) * self.fresh
    }
}

/// Where a price is unknown, Anthropic's stand in, as multiples of the price of input.
const TYPICAL_READ: f64 = 0.1;
const TYPICAL_WRITE: f64 = 1.25;
/// Anthropic's price for a write to the one-hour cache.
const LONG_LIVED_WRITE: f64 = 2.0;
/// Anthropic's price for output.
const TYPICAL_OUTPUT: f64 = 5.0;
const FIRST_TO_BIND_REASONING: (u32, u32) = (5, 1);
const CLAUDE_NAMES: [&str; 6] = ["claude", "opus", "sonnet", "haiku", "fable", "mythos"];
/// Families whose signatures cover only their own step.
const OTHER_FAMILIES: [&str; 9] = ["gpt", "codex", "/o1", "/o3", "/o4", "gemini", "grok", "qwen", "nova"];
/// Anthropic's default.
const CLAUDE_CACHE_LIFETIME: Duration = Duration::from_mins(5);
/// DeepSeek states "hours to days".
const DEEPSEEK_CACHE_LIFETIME: Duration = Duration::from_hours(12);
/// OpenAI states at least 30 minutes, and most state nothing. In real sessions three in four requests still hit
/// after a pause of 5 to 60 minutes.
const USUAL_CACHE_LIFETIME: Duration = Duration::from_hours(1);
/// Families whose providers refuse a tool call that comes without its reasoning, or ask that it be kept.
const NEED_REASONING: [&str; 6] = ["deepseek", "kimi", "moonshot", "mimo", "minimax", "glm"];

impl Model {
    fn prices_at(&self, prompt: f64) -> Option<&Prices> {
        let known = self.prices.iter().filter(|prices| prices.input > 0.0);
        let reached = known.filter(|prices| prices.above_tokens == 0 || prompt > prices.above_tokens as f64);
        reached.max_by_key(|prices| prices.above_tokens)
    }

    pub(crate) fn dollars_per_token(&self) -> Option<f64> {
        self.prices_at(0.0).map(|base| base.input / 1e6)
    }

    pub(crate) fn has_prices(&self) -> bool {
        self.prices_at(0.0).is_some()
    }

    fn is_named(&self, family: &str) -> bool {
        self.id.as_bytes().windows(family.len()).any(|part| part.eq_ignore_ascii_case(family.as_bytes()))
    }

    pub(crate) fn likely_cache_lifetime(&self) -> Duration {
        match self.cache_lifetime {
            Some(lifetime) => lifetime,
            None if self.is_named("claude") => CLAUDE_CACHE_LIFETIME,
            None if self.is_named("deepseek") => DEEPSEEK_CACHE_LIFETIME,
            None => USUAL_CACHE_LIFETIME,
        }
    }

    pub(crate) fn needs_reasoning_back(&self) -> bool {
        self.needs_reasoning || NEED_REASONING.iter().any(|family| self.is_named(family))
    }

    /// OpenAI's breakpoints, unlike Anthropic's, are found at any distance from the end.
    pub(crate) fn caches_at_any_depth(&self) -> bool {
        self.is_named("gpt-")
    }

    /// The size at which the host compacts or, if it does not, the window overflows.
    pub(crate) fn largest_prompt(&self) -> Option<f64> {
        let tokens = self.compaction.map_or(self.window, |compaction| compaction.at_tokens);
        (tokens > 0 && self.window > 0).then_some(tokens as f64)
    }

    /// Whether the provider caches only up to marked points, which it charges extra for.
    pub(crate) fn charges_for_writes(&self) -> bool {
        match self.prices_at(0.0) {
            Some(base) => base.cache_write > base.input,
            None => self.is_named("claude"),
        }
    }

    /// The rates for a prompt of this size, with typical ratios in place of unknown prices.
    pub(crate) fn rates(&self, prompt: f64, reports_writes: bool) -> Rates {
        let tier = self.prices_at(prompt).copied().unwrap_or(Prices { input: 1.0, ..Prices::default() });
        let base = self.prices_at(0.0).map_or(tier.input, |base| base.input);
        let rate = |price: f64, typical: f64| if price > 0.0 { price } else { tier.input * typical } / base;
        let write = if reports_writes || self.charges_for_writes() { TYPICAL_WRITE } else { 1.0 };
        let is_long_lived =
            self.cache_lifetime.is_some_and(|asked| asked >= USUAL_CACHE_LIFETIME) && self.is_named("claude");
        let least_write = if is_long_lived { LONG_LIVED_WRITE } else { 1.0 };
        Rates {
            cached: rate(tier.cache_read, TYPICAL_READ),
            fresh: rate(tier.cache_write, write).max(least_write * tier.input / base),
            output: rate(tier.output, TYPICAL_OUTPUT),
        }
    }

    /// Whether an edit makes the signed reasoning after it invalid. A name that does not rule that out may be an
    /// alias of the newest Claude.
    pub(crate) fn binds_reasoning(&self) -> bool {
        let id = self.id.to_ascii_lowercase();
        // The name on the wire comes last, and is the least likely to be an alias.
        let claude = id.rsplit('/').find_map(|name| {
            CLAUDE_NAMES.iter().filter_map(|family| name.find(family)).min().map(|start| &name[start..])
        });
        match claude {
            Some(name) => version_in(name).is_none_or(|version| version >= FIRST_TO_BIND_REASONING),
            None => !self.needs_reasoning_back() && !OTHER_FAMILIES.iter().any(|family| id.contains(family)),
        }
    }
}

/// Reads `claude-sonnet-5-1`, `claude-5.1-opus` and the like. A date is not a version.
fn version_in(name: &str) -> Option<(u32, u32)> {
    let name = name.split([':', '@']).next()?;
    let words = name.split(|c: char| !c.is_ascii_alphanumeric());
    let number = |word: &str| {
        let digits = CLAUDE_NAMES.iter().find_map(|family| word.strip_prefix(family)).unwrap_or(word);
        // A longer number is a date.
        if digits.len() <= 2 { digits.parse::<u32>().ok() } else { None }
    };
    let mut numbers = words.map(number).skip_while(Option::is_none);
    Some((numbers.next()??, numbers.next().flatten().unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(id: &str) -> Model {
        Model { id: id.into(), ..Model::default() }
    }

    #[test]
    fn claude_5_1_and_whatever_may_be_an_alias_of_it_bind_reasoning() {
        let newer =
            ["a/claude-sonnet-5-1", "a/claude-opus-5.2", "b/us.anthropic.claude-6-haiku-v1:0", "p/fable-5.1"];
        let aliases =
            ["a/claude-opus-latest", "o/~anthropic/claude-sonnet", "p/opus", "p/smart", "b/claude-opus-v1:0"];
        for id in newer.into_iter().chain(aliases).chain(["a/sonnet-4/claude-sonnet-5-5"]) {
            assert!(named(id).binds_reasoning(), "{id}");
        }
        let older = [
            "a/claude-sonnet-5-20260901",
            "a/claude-opus-4-5",
            "a/claude-5-v1:0",
            "v/claude-sonnet-4@20250514",
        ];
        for id in older.into_iter().chain([
            "a/best/claude-3-7-sonnet-latest",
            "p/opus4.5",
            "o/gpt-5.1",
            "m/kimi-k3",
        ]) {
            assert!(!named(id).binds_reasoning(), "{id}");
        }
    }

    #[test]
    fn unknown_prices_take_typical_ratios() {
        assert_eq!(named("o/gpt").rates(1e4, false), Rates { cached: 0.1, fresh: 1.0, output: 5.0 });
        assert_eq!(named("o/gpt").rates(1e4, true).fresh, 1.25);
        assert_eq!(named("a/claude-opus-4-5").rates(1e4, false).fresh, 1.25);
        assert_eq!(named("o/gpt").dollars_per_token(), None);
    }

    #[test]
    fn a_tier_applies_above_its_size() {
        let base = Prices { input: 2.0, output: 8.0, cache_read: 0.5, ..Prices::default() };
        let tier = Prices { above_tokens: 200_000, input: 4.0, output: 12.0, cache_read: 1.0, ..base };
        let model = Model { prices: vec![tier, base], ..named("g/gemini") };
        assert_eq!(model.rates(200_000.0, false), Rates { cached: 0.25, fresh: 1.0, output: 4.0 });
        assert_eq!(model.rates(200_001.0, false), Rates { cached: 0.5, fresh: 2.0, output: 6.0 });
    }
}
