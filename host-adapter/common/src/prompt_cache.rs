//! A simulated prompt cache, and what a provider would charge with it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Duration;

/// How a provider caches and bills. Prices are shares of the price of uncached input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tariff {
    /// A token that is read from the cache.
    pub read: f64,
    /// Any other token.
    pub write: f64,
    /// With breakpoints, a hit ends within this many blocks of the end, or else with the preamble.
    pub lookback: Option<usize>,
    /// How long an unused cache is kept.
    pub lifetime: Duration,
}

impl Tariff {
    /// Any unchanged prefix is cached for an hour, as with OpenAI.
    pub const PREFIX: Self =
        Self { read: 0.1, write: 1.0, lookback: None, lifetime: Duration::from_hours(1) };
    /// Prefixes are cached at breakpoints for five minutes, as with Anthropic.
    pub const BREAKPOINT: Self =
        Self { read: 0.1, write: 1.25, lookback: Some(12), lifetime: Duration::from_mins(5) };
    /// As [`Self::BREAKPOINT`], with the cheapest reads that a provider offers.
    pub const CHEAP_READS: Self = Self { read: 0.025, ..Self::BREAKPOINT };

    /// What a request costs, in uncached input tokens.
    pub fn cost(&self, reading: Reading) -> f64 {
        reading.cached as f64 * self.read + (reading.total - reading.cached) as f64 * self.write
    }
}

/// A message, or the preamble of tools and system text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// Any hash of its content.
    pub digest: u64,
    /// Its size.
    pub tokens: u64,
}

impl Block {
    /// The block with this content.
    pub fn of(content: &str, tokens: u64) -> Self {
        Self { digest: BuildHasherDefault::<DefaultHasher>::default().hash_one(content), tokens }
    }
}

/// A request's size, in tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// All of it.
    pub total: u64,
    /// What was read from the cache.
    pub cached: u64,
}

/// What a provider holds of one conversation.
#[derive(Clone, Debug)]
pub struct PromptCache {
    tariff: Tariff,
    held: Vec<Block>,
}

impl PromptCache {
    /// An empty cache.
    pub fn new(tariff: Tariff) -> Self {
        Self { tariff, held: Vec::new() }
    }

    /// Makes it hold these blocks, whatever it held before.
    pub fn hold(&mut self, blocks: Vec<Block>) {
        self.held = blocks;
    }

    /// Serves a request that comes `idle` after the last. The first of its `blocks` is the preamble.
    pub fn read(&mut self, blocks: Vec<Block>, idle: Duration) -> Reading {
        if idle > self.tariff.lifetime {
            self.held.clear();
        }
        let mut same = self.held.iter().zip(&blocks).take_while(|(held, block)| held == block).count();
        if self.tariff.lookback.is_some_and(|lookback| blocks.len() - same > lookback) {
            same = same.min(1);
        }
        let tokens = |blocks: &[Block]| blocks.iter().map(|block| block.tokens).sum();
        let reading = Reading { total: tokens(&blocks), cached: tokens(&blocks[..same]) };
        self.held = blocks;
        reading
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deep_edit_or_a_long_pause_forfeits_the_cache() {
        let requests = [
            ("pabcdefghijklmnop", 0),
            ("pabcdefghijklmnopq", 5),
            ("pabcdefghijklmnXpq", 0),
            ("pabXdefghijklmnXpq", 0),
            ("pabXdefghijklmnXpq", 6),
        ];
        let cached = [Tariff::PREFIX, Tariff::BREAKPOINT].map(|tariff| {
            let mut cache = PromptCache::new(tariff);
            requests.map(|(letters, minutes)| {
                let blocks = letters.bytes().map(|letter| Block { digest: letter.into(), tokens: 1 });
                cache.read(blocks.collect(), Duration::from_mins(minutes)).cached
            })
        });
        assert_eq!(cached, [[0, 17, 15, 3, 18], [0, 17, 15, 1, 0]]);
        assert_eq!(Tariff::BREAKPOINT.cost(Reading { total: 1000, cached: 400 }), 790.0);
    }
}
