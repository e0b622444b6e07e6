//! A provider that bills by the shared simulated cache, and reports its usage.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, SystemTime},
};

use headroom::{Model, Prices, Usage};
use host_adapter_common::{self as common, Block, PromptCache};

/// Prices as shares of the input price, and how the cache behaves.
#[derive(Clone, Copy, Debug)]
pub struct Tariff {
    pub name: &'static str,
    pub read: f64,
    pub write: f64,
    /// With breakpoints, a hit must end within this many messages of the end.
    pub lookback: Option<usize>,
    pub lifetime: Duration,
    /// Counts a message's tokens.
    pub tokenizer: fn(&Arc<str>) -> u64,
}

pub const PREFIX: Tariff = Tariff::like("prefix", common::Tariff::PREFIX);
pub const BREAKPOINT: Tariff = Tariff::like("breakpoint", common::Tariff::BREAKPOINT);
pub const CHEAP_READS: Tariff = Tariff::like("cheap-reads", common::Tariff::CHEAP_READS);
/// It has a price for cached tokens, but never reports any.
pub const NO_CACHE: Tariff = Tariff { name: "no-cache", lifetime: Duration::ZERO, ..PREFIX };
pub const TARIFFS: [Tariff; 4] = [PREFIX, BREAKPOINT, CHEAP_READS, NO_CACHE];

pub const DOLLARS_PER_MILLION: f64 = 3.0;
const HOST_PROMPT: Block = Block { digest: 0, tokens: 7500 };
/// Short for every kind of cache, so that a short break shows what expiry does.
const LIFETIME: Duration = Duration::from_mins(5);

impl Tariff {
    const fn like(name: &'static str, common::Tariff { read, write, lookback, .. }: common::Tariff) -> Self {
        Self { name, read, write, lookback, lifetime: LIFETIME, tokenizer: by_length }
    }

    fn terms(self) -> common::Tariff {
        let Self { read, write, lookback, lifetime, .. } = self;
        common::Tariff { read, write, lookback, lifetime }
    }

    pub fn model(&self) -> Model {
        let [input, cache_read, cache_write] =
            [1.0, self.read, self.write].map(|share| share * DOLLARS_PER_MILLION);
        let prices = Prices { above_tokens: 0, input, output: 15.0, cache_read, cache_write };
        Model {
            id: "simulated/model".into(),
            window: 1_000_000,
            prices: vec![prices],
            cache_lifetime: Some(LIFETIME),
            ..Model::default()
        }
    }
}

#[derive(Clone)]
pub struct Provider {
    pub tariff: Tariff,
    /// In uncached input tokens.
    pub bill: f64,
    pub rewrites: usize,
    /// The messages of the latest request.
    pub last: Vec<Arc<str>>,
    last_time: SystemTime,
    /// The host's prompt and those messages, so that each is measured once.
    blocks: Vec<Block>,
    cache: PromptCache,
}

/// Quick, and unlike the library's estimate on purpose, so that the ledger has to calibrate.
fn by_length(text: &Arc<str>) -> u64 {
    text.len() as u64 * 10 / 34
}

/// A real tokenizer. It is slow, so each text is counted once.
pub fn o200k(text: &Arc<str>) -> u64 {
    thread_local!(static COUNTS: RefCell<BTreeMap<Arc<str>, u64>> = RefCell::default());
    let count = || tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len() as u64;
    COUNTS.with_borrow_mut(|counts| *counts.entry(Arc::clone(text)).or_insert_with(count))
}

impl Provider {
    pub fn new(tariff: Tariff) -> Self {
        let cache = PromptCache::new(tariff.terms());
        Self {
            tariff,
            bill: 0.0,
            rewrites: 0,
            last: Vec::new(),
            last_time: SystemTime::UNIX_EPOCH,
            blocks: vec![HOST_PROMPT],
            cache,
        }
    }

    pub fn answer(&mut self, messages: Vec<Arc<str>>, now: SystemTime) -> Usage {
        let same = self.last.iter().zip(&messages).take_while(|(a, b)| Arc::ptr_eq(a, b) || a == b).count();
        self.rewrites += usize::from(same < self.last.len());
        self.blocks.truncate(1 + same);
        self.blocks
            .extend(messages[same..].iter().map(|text| Block::of(text, 3 + (self.tariff.tokenizer)(text))));
        let idle = now.duration_since(self.last_time).unwrap_or_default();
        let reading = self.cache.read(self.blocks.clone(), idle);
        self.bill += self.tariff.terms().cost(reading);
        (self.last, self.last_time) = (messages, now);
        let fresh = reading.total - reading.cached;
        let written = if self.tariff.write > 1.0 { fresh } else { 0 };
        Usage { input: fresh - written, output: 5, cache_read: reading.cached, cache_write: written }
    }
}
