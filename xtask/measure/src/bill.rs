//! What a provider with a prompt cache would charge for a conversation's input.

use std::collections::HashMap;
use std::time::Duration;

use clap::ValueEnum;
use host_adapter_common::{Block, PromptCache, Tariff};
use rig::{Part, Request, Usage, Value};

/// Dollars per million uncached input tokens.
pub const INPUT_PRICE: f64 = 3.0;
/// The tools and the system prompt, which the cache takes as one block.
const PREAMBLE_TEXTS: usize = 2;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Prices {
    /// Any prefix is cached; reads cost 0.1
    Prefix,
    /// Cached at breakpoints; reads cost 0.1 and writes 1.25
    Breakpoint,
    /// The same, but reads cost 0.025
    CheapReads,
    /// Every token costs the input price
    NoCache,
}

impl Prices {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    fn tariff(self) -> Tariff {
        match self {
            Self::Prefix => Tariff::PREFIX,
            Self::Breakpoint => Tariff::BREAKPOINT,
            Self::CheapReads => Tariff::CHEAP_READS,
            Self::NoCache => Tariff { read: 1.0, ..Tariff::PREFIX },
        }
    }

    /// What reading from the cache and writing to it cost, as shares of the input price.
    pub fn read_and_write(self) -> (f64, f64) {
        (self.tariff().read, self.tariff().write)
    }
}

/// One request, in tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    pub turn: usize,
    pub total: u64,
    /// What a cache of any prefix would hold.
    prefix: u64,
    /// What a cache with breakpoints would hold.
    breakpoint: u64,
}

impl Reading {
    pub fn usage(&self, prices: Prices) -> Usage {
        let cached = match prices {
            Prices::Prefix => self.prefix,
            Prices::Breakpoint | Prices::CheapReads => self.breakpoint,
            Prices::NoCache => 0,
        };
        Usage::prompt(self.total, cached)
    }

    pub fn dollars(&self, prices: Prices) -> f64 {
        let reading =
            host_adapter_common::Reading { total: self.total, cached: self.usage(prices).cache_read };
        prices.tariff().cost(reading) * INPUT_PRICE / 1e6
    }
}

/// Follows one conversation through both kinds of cache, so that one run can be priced under every scheme.
pub struct Meter {
    pub turn: usize,
    pub readings: Vec<Reading>,
    caches: [PromptCache; 2],
    counts: HashMap<String, u64>,
}

impl Default for Meter {
    fn default() -> Self {
        let caches = [Tariff::PREFIX, Tariff::BREAKPOINT].map(PromptCache::new);
        Self { turn: 0, readings: Vec::new(), caches, counts: HashMap::new() }
    }
}

impl Meter {
    pub fn expire_cache(&mut self) {
        self.caches.iter_mut().for_each(|cache| cache.hold(Vec::new()));
    }

    pub fn read(&mut self, texts: Vec<String>) -> Reading {
        let (preamble, messages) = texts.split_at(PREAMBLE_TEXTS);
        let mut count = |text: &String| *self.counts.entry(text.clone()).or_insert_with(|| tokens(text));
        let groups = [preamble].into_iter().chain(messages.chunks(1));
        let blocks: Vec<_> =
            groups.map(|texts| Block::of(&texts.join("\0"), texts.iter().map(&mut count).sum())).collect();
        let [prefix, breakpoint] =
            self.caches.each_mut().map(|cache| cache.read(blocks.clone(), Duration::ZERO));
        let reading = Reading {
            turn: self.turn,
            total: prefix.total,
            prefix: prefix.cached,
            breakpoint: breakpoint.cached,
        };
        self.readings.push(reading);
        reading
    }
}

/// The tools, the system prompt and each message, as the model reads them.
pub fn blocks(request: &Request) -> Vec<String> {
    let messages = request.messages.iter().map(|message| message.parts.iter().map(Part::to_string).collect());
    [Value::from(request.tools.clone()).to_string(), request.system()].into_iter().chain(messages).collect()
}

pub fn tokens(text: &str) -> u64 {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A block of one token for each letter.
    fn read(meter: &mut Meter, letters: &str) -> [u64; 3] {
        let reading = meter.read(letters.chars().map(String::from).collect());
        [reading.total, reading.prefix, reading.breakpoint]
    }

    #[test]
    fn a_deep_edit_or_expiry_forfeits_the_cache() {
        let mut meter = Meter::default();
        assert_eq!(read(&mut meter, "tsabcdefghijklmnop"), [18, 0, 0]);
        assert_eq!(read(&mut meter, "tsabcdefghijklmnopq"), [19, 18, 18]);
        assert_eq!(read(&mut meter, "tsabcdefghijklmnXpq"), [19, 16, 16]);
        assert_eq!(read(&mut meter, "tsabXdefghijklmnXpq"), [19, 4, 2]);
        meter.expire_cache();
        assert_eq!(read(&mut meter, "tsabXdefghijklmnXpq"), [19, 0, 0]);
    }

    #[test]
    fn each_scheme_prices_the_same_request_its_own_way() {
        let reading = Reading { turn: 1, total: 1_000_000, prefix: 800_000, breakpoint: 400_000 };
        let cents = Prices::value_variants().iter().map(|prices| (reading.dollars(*prices) * 100.0).round());
        assert_eq!(cents.collect::<Vec<_>>(), [84.0, 237.0, 228.0, 300.0]);
    }
}
