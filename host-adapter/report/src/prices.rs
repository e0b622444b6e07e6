//! A model's prices, worked back from what its requests cost.
//!
//! A host records one cost for each request and no prices. But that cost is a sum of four products, so a few
//! requests give the prices exactly, as they were on that day and whoever had set them.

use std::collections::HashMap;

use host_adapter::{Prices, Tariff, Usage};

use crate::Step;
use crate::amount::Amount;

/// Uncached input, cache reads, cache writes and output, in that order.
type ByKind = [f64; KINDS];
const KINDS: usize = 4;

pub(crate) const TYPICAL_OUTPUT_MULTIPLE: f64 = 5.0;
const TYPICAL_RATIOS: ByKind =
    [1.0, Tariff::BREAKPOINT.read, Tariff::BREAKPOINT.write, TYPICAL_OUTPUT_MULTIPLE];
/// Dearer tiers begin above this size of prompt, and would spoil the fit.
const BASE_TIER_TOKENS: u64 = 200_000;
/// Draws a price towards its typical ratio, so weakly that it decides only what the requests leave open.
const PULL: f64 = 1e-10;
/// A fit that misses a request's cost by more than this share has not found the real prices.
const MOST_ERROR: f64 = 0.02;

/// What each kind of token costs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PriceList {
    each: ByKind,
    is_in_dollars: bool,
}

/// What one request paid for each token, and for its reply.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Split {
    pub cached_token: Amount,
    /// Uncached input and cache writes, on average.
    pub fresh_token: Amount,
    pub input: Amount,
    pub output: Amount,
}

impl Split {
    pub fn total(&self) -> Amount {
        self.input + self.output
    }
}

impl PriceList {
    pub const UNKNOWN: Self = Self { each: TYPICAL_RATIOS, is_in_dollars: false };

    fn fit(steps: &[&Step]) -> Self {
        let mut usages: Vec<_> = steps.iter().map(|step| step.usage).collect();
        if usages.iter().any(|usage| usage.prompt() <= BASE_TIER_TOKENS) {
            usages.retain(|usage| usage.prompt() <= BASE_TIER_TOKENS);
        }
        let cost: f64 = usages.iter().map(|usage| usage.cost).sum();
        let units: f64 = usages.iter().map(|usage| dot(counts(usage), TYPICAL_RATIOS)).sum();
        let typical = TYPICAL_RATIOS.map(|ratio| ratio * cost / units);
        let [input, read, mut write, output] = least_squares(&usages, typical);
        if usages.iter().all(|usage| usage.cache_write == 0) {
            write = input * Tariff::BREAKPOINT.write;
        }
        // No provider charges more for a hit than for a miss.
        let fitted = [input, read.min(input).min(write), write, output];
        let explains = |usage: &Usage| (dot(counts(usage), fitted) / usage.cost - 1.0).abs() <= MOST_ERROR;
        let is_found = fitted[0] > 0.0 && usages.iter().all(explains);
        Self { each: if is_found { fitted } else { typical }, is_in_dollars: true }
    }

    fn amount(&self, value: f64) -> Amount {
        if self.is_in_dollars { Amount::dollars(value) } else { Amount::tokens(value) }
    }

    /// One token of uncached input.
    pub fn input_token(&self) -> Amount {
        self.amount(self.each[0])
    }

    /// A cache read and a cache write, as shares of uncached input.
    pub fn read_and_write(&self) -> (f64, f64) {
        let [input, read, write, _] = self.each;
        (read / input, write / input)
    }

    /// As a host would tell a plugin.
    pub fn per_million(&self, has_writes: bool) -> Option<Prices> {
        let [input, cache_read, write, output] = self.each.map(|price| price * 1e6);
        let cache_write = if has_writes { write } else { 0.0 };
        self.is_in_dollars.then_some(Prices { above_tokens: 0, input, output, cache_read, cache_write })
    }

    /// Divides a request's cost. In dollars the parts always add up to what the host recorded.
    pub fn split(&self, step: &Step) -> Split {
        let mut counts = counts(&step.usage);
        if !self.is_in_dollars {
            counts[3] = (step.reply_tokens() + step.usage.reasoning) as f64;
        }
        let listed = dot(counts, self.each);
        if listed <= 0.0 {
            let nothing = Amount::default();
            let output = Amount::dollars(step.usage.cost);
            return Split { cached_token: nothing, fresh_token: nothing, input: nothing, output };
        }
        let unit = self.amount(if self.is_in_dollars { step.usage.cost / listed } else { 1.0 });
        let [input, read, write, output] = std::array::from_fn(|kind| counts[kind] * self.each[kind]);
        let fresh_tokens = counts[0] + counts[2];
        Split {
            cached_token: unit * self.each[1],
            fresh_token: unit
                * if fresh_tokens > 0.0 { (input + write) / fresh_tokens } else { self.each[0] },
            input: unit * (input + read + write),
            output: unit * output,
        }
    }
}

/// The prices of each model in a session.
pub(crate) struct SessionPrices<'a>(HashMap<&'a str, PriceList>);

impl<'a> SessionPrices<'a> {
    pub fn of(steps: &'a [Step]) -> Self {
        let mut by_model: HashMap<&str, Vec<&Step>> = HashMap::new();
        for step in steps.iter().filter(|step| step.is_priced() && counts(&step.usage) != [0.0; KINDS]) {
            by_model.entry(&step.model).or_default().push(step);
        }
        Self(by_model.into_iter().map(|(model, steps)| (model, PriceList::fit(&steps))).collect())
    }

    pub fn of_model(&self, model: &str) -> PriceList {
        self.0.get(model).copied().unwrap_or(PriceList::UNKNOWN)
    }

    pub fn split(&self, step: &Step) -> Split {
        if step.is_priced() { self.of_model(&step.model) } else { PriceList::UNKNOWN }.split(step)
    }
}

fn counts(usage: &Usage) -> ByKind {
    [usage.input, usage.cache_read, usage.cache_write, usage.output + usage.reasoning]
        .map(|count| count as f64)
}

fn dot(a: ByKind, b: ByKind) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The prices that best explain `usages`. It solves for each one's relative distance from `typical`.
fn least_squares(usages: &[Usage], typical: ByKind) -> ByKind {
    let mut equations = [[0.0; KINDS + 1]; KINDS];
    for usage in usages {
        let counts = counts(usage);
        let [a, b, c, d] = std::array::from_fn(|kind| counts[kind] * typical[kind] / usage.cost);
        let terms = [a, b, c, d, 1.0 - a - b - c - d];
        for (equation, factor) in equations.iter_mut().zip(terms) {
            equation.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
        }
    }
    for (kind, equation) in equations.iter_mut().enumerate() {
        equation[kind] += PULL;
    }
    // The matrix is positive definite, so elimination needs no pivoting.
    for kind in 0..KINDS {
        let pivot = equations[kind].map(|term| term / equations[kind][kind]);
        for equation in &mut equations {
            let factor = equation[kind];
            equation.iter_mut().zip(pivot).for_each(|(term, pivot)| *term -= factor * pivot);
        }
        equations[kind] = pivot;
    }
    std::array::from_fn(|kind| typical[kind] * (1.0 + equations[kind][KINDS]).max(0.0))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn step(counts: [u64; KINDS], prices: ByKind) -> Step {
        let [input, cache_read, cache_write, output] = counts;
        let cost = dot(counts.map(|count| count as f64), prices);
        Step {
            usage: Usage { input, cache_read, cache_write, output, reasoning: 0, cost },
            ..Step::default()
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

        #[test]
        fn a_few_requests_give_the_prices(
            (input, read, write, output) in (0.1..20.0, 0.0..0.5, 1.0..2.0, 2.0..10.0),
            requests in prop::collection::vec([1..50_u64, 0..150_000, 100..20_000, 10..4000], 8..30),
        ) {
            let prices = [1.0, read, write, output].map(|ratio: f64| ratio * input * 1e-6);
            let mut steps: Vec<_> = requests.into_iter().map(|counts| step(counts, prices)).collect();
            steps.push(step([5, 300_000, 900, 70], prices.map(|price| 2.0 * price)));
            let found = SessionPrices::of(&steps);
            for (found, real) in found.of_model("").each.into_iter().zip(prices) {
                prop_assert!((found - real).abs() < 0.01 * prices[0], "{found} for {real}");
            }
            for step in &steps {
                prop_assert!((found.split(step).total().dollars / step.usage.cost - 1.0).abs() < 1e-9);
            }
        }
    }

    #[test]
    fn costs_that_no_prices_explain_are_divided_by_typical_ratios() {
        let flat_fee = |counts| {
            let mut step = step(counts, [0.0; KINDS]);
            step.usage.cost = 0.04;
            step
        };
        let steps =
            [[900, 0, 0, 10], [10, 90_000, 0, 3000], [50_000, 100, 0, 5], [20, 500, 0, 9]].map(flat_fee);
        let (read, write) = SessionPrices::of(&steps).of_model("").read_and_write();
        assert!((read - 0.1).abs() < 1e-9 && (write - 1.25).abs() < 1e-9, "{read} and {write}");
    }
}
