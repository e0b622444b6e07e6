//! What a provider with a prompt cache would charge for a conversation's input.

use std::collections::HashMap;
use std::sync::Arc;

use clap::ValueEnum;
use rig::{Part, Request, Usage, Value};

/// Dollars per million uncached input tokens.
pub const INPUT_PRICE: f64 = 3.0;
/// With breakpoints, a cached prefix is found only if it ends within this many messages of the end.
const BREAKPOINT_REACH: usize = 12;
/// The tools and the system prompt, which have a breakpoint of their own.
const PREAMBLE_BLOCKS: usize = 2;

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

    /// What reading from the cache and writing to it cost, as shares of the input price.
    pub fn read_and_write(self) -> (f64, f64) {
        match self {
            Self::Prefix => (0.1, 1.0),
            Self::Breakpoint => (0.1, 1.25),
            Self::CheapReads => (0.025, 1.25),
            Self::NoCache => (1.0, 1.0),
        }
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
        let (usage, (read, write)) = (self.usage(prices), prices.read_and_write());
        (usage.cache_read as f64 * read + usage.input as f64 * write) * INPUT_PRICE / 1e6
    }
}

/// Follows one conversation, and knows what the cache holds.
#[derive(Default)]
pub struct Meter {
    pub turn: usize,
    pub readings: Vec<Reading>,
    cached: Vec<Arc<str>>,
    counts: HashMap<Arc<str>, u64>,
}

impl Meter {
    pub fn expire_cache(&mut self) {
        self.cached.clear();
    }

    pub fn read(&mut self, blocks: Vec<String>) -> Reading {
        let blocks: Vec<Arc<str>> = blocks.into_iter().map(Arc::from).collect();
        let sizes: Vec<_> = blocks
            .iter()
            .map(|block| *self.counts.entry(block.clone()).or_insert_with(|| tokens(block)))
            .collect();
        let same = self.cached.iter().zip(&blocks).take_while(|(before, now)| before == now).count();
        let reached = if blocks.len() - same > BREAKPOINT_REACH { same.min(PREAMBLE_BLOCKS) } else { same };
        let first = |count: usize| sizes[..count].iter().sum();
        let reading = Reading {
            turn: self.turn,
            total: first(sizes.len()),
            prefix: first(same),
            breakpoint: first(reached),
        };
        self.cached = blocks;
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
