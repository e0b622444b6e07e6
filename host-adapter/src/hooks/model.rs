use serde::Deserialize;
use ts_rs::TS;

use crate::{Compaction, Usage};

/// What the host knows of a model, without its credentials.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Model {
    /// The provider's name in the host.
    pub provider: String,
    /// The model's name in the host.
    pub id: String,
    /// The model's name on the wire.
    pub wire_id: String,
    /// The client library, which tells the wire format, such as `@ai-sdk/anthropic`.
    pub package: String,
    /// The size of its window in tokens, if known.
    pub context_limit: Option<u64>,
    /// The largest prompt in tokens, where that is stated apart from the window.
    pub input_limit: Option<u64>,
    /// One entry for each tier. Unknown prices are missing or zero.
    pub prices: Vec<Prices>,
    /// How long the host asks the provider to keep its prompt cache, if the user has set that.
    pub cache_ttl_ms: Option<u64>,
    /// Whether the host's catalogue says that reasoning is to be sent back.
    #[serde(default)]
    pub needs_reasoning: bool,
    /// When and how the host compacts by itself; absent if it does not.
    pub compaction: Option<Compaction>,
}

impl Model {
    /// Whether the host knows what it costs. If not, every reported cost is zero.
    pub fn is_priced(&self) -> bool {
        self.prices.iter().any(|prices| prices.input > 0.0 || prices.output > 0.0)
    }

    /// The dollars that these tokens cost, as a host prices them.
    pub fn cost_of(&self, usage: &Usage) -> f64 {
        let tiers =
            self.prices.iter().filter(|tier| tier.above_tokens == 0 || usage.prompt() > tier.above_tokens);
        let Some(prices) = tiers.max_by_key(|tier| tier.above_tokens) else { return 0.0 };
        let amounts = [
            (usage.input, prices.input),
            (usage.cache_read, prices.cache_read),
            (usage.cache_write, prices.cache_write),
            (usage.output + usage.reasoning, prices.output),
        ];
        amounts.iter().map(|(tokens, price)| *tokens as f64 * price).sum::<f64>() / 1e6
    }
}

/// Dollars per million tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Prices {
    /// The tier applies to prompts of more tokens than this; 0 for the base prices.
    pub above_tokens: u64,
    /// Uncached input.
    pub input: f64,
    /// Output.
    pub output: f64,
    /// Input read from the cache.
    pub cache_read: f64,
    /// Input written to the cache.
    pub cache_write: f64,
}
