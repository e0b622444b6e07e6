//! A provider's prompt cache and bill.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, SystemTime},
};

use headroom::{Model, Prices, Usage};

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

pub const PREFIX: Tariff = Tariff {
    name: "prefix",
    read: 0.1,
    write: 1.0,
    lookback: None,
    lifetime: Duration::from_mins(5),
    tokenizer: by_length,
};
pub const BREAKPOINT: Tariff = Tariff { name: "breakpoint", write: 1.25, lookback: Some(12), ..PREFIX };
pub const CHEAP_READS: Tariff = Tariff { name: "cheap-reads", read: 0.025, ..BREAKPOINT };
/// It has a price for cached tokens, but never reports any.
pub const NO_CACHE: Tariff = Tariff { name: "no-cache", lifetime: Duration::ZERO, ..PREFIX };
pub const TARIFFS: [Tariff; 4] = [PREFIX, BREAKPOINT, CHEAP_READS, NO_CACHE];

pub const DOLLARS_PER_MILLION: f64 = 3.0;
const HOST_PROMPT: u64 = 7500;

impl Tariff {
    pub fn model(&self) -> Model {
        let [input, cache_read, cache_write] =
            [1.0, self.read, self.write].map(|share| share * DOLLARS_PER_MILLION);
        let prices = Prices { above_tokens: 0, input, output: 15.0, cache_read, cache_write };
        Model {
            id: "simulated/model".into(),
            window: 1_000_000,
            prices: vec![prices],
            cache_lifetime: Some(Duration::from_mins(5)),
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
    last_time: Option<SystemTime>,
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
        Self { tariff, bill: 0.0, rewrites: 0, last: Vec::new(), last_time: None }
    }

    pub fn answer(&mut self, messages: Vec<Arc<str>>, now: SystemTime) -> Usage {
        let mut same =
            self.last.iter().zip(&messages).take_while(|(a, b)| Arc::ptr_eq(a, b) || a == b).count();
        self.rewrites += usize::from(same < self.last.len());
        if self.tariff.lookback.is_some_and(|lookback| messages.len() - same > lookback) {
            same = 0;
        }
        let tokens =
            |texts: &[Arc<str>]| texts.iter().map(|text| 3 + (self.tariff.tokenizer)(text)).sum::<u64>();
        let is_warm = self.last_time.is_some_and(|last| now < last + self.tariff.lifetime);
        let cached = if is_warm { HOST_PROMPT + tokens(&messages[..same]) } else { 0 };
        let fresh = HOST_PROMPT + tokens(&messages) - cached;
        self.bill += cached as f64 * self.tariff.read + fresh as f64 * self.tariff.write;
        (self.last, self.last_time) = (messages, Some(now));
        let written = if self.tariff.write > 1.0 { fresh } else { 0 };
        Usage { input: fresh - written, output: 5, cache_read: cached, cache_write: written }
    }
}
