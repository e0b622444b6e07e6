//! Sums of what the host recorded.

use std::ops::AddAssign;

use host_adapter::Usage;

use crate::Step;
use crate::amount::Amount;
use crate::prices::PriceList;

/// Any number of requests.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Spend {
    pub requests: u64,
    pub usage: Usage,
    /// Of the prompts and the replies, with no reasoning counted twice.
    pub tokens: u64,
    /// The requests that have no price, and their tokens.
    pub unpriced_requests: u64,
    pub unpriced_tokens: u64,
    pub amount: Amount,
}

impl Spend {
    pub fn of(step: &Step) -> Self {
        let usage = step.usage;
        let tokens = usage.prompt() + step.reply_tokens() + usage.reasoning;
        let spend =
            Self { requests: 1, usage, tokens, amount: Amount::dollars(usage.cost), ..Self::default() };
        if step.is_priced() {
            return spend;
        }
        let amount = PriceList::UNKNOWN.split(step).total();
        Self { unpriced_requests: 1, unpriced_tokens: tokens, amount, ..spend }
    }

    /// What lists are sorted by: money first, and tokens among those that cost none.
    pub fn rank(&self) -> (f64, u64) {
        (self.usage.cost, self.tokens)
    }

    pub fn has_dollars(&self) -> bool {
        self.usage.cost > 0.0
    }
}

impl AddAssign for Spend {
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        add_usage(&mut self.usage, &other.usage);
        self.tokens += other.tokens;
        self.unpriced_requests += other.unpriced_requests;
        self.unpriced_tokens += other.unpriced_tokens;
        self.amount += other.amount;
    }
}

pub(crate) fn add_usage(sum: &mut Usage, more: &Usage) {
    sum.input += more.input;
    sum.cache_read += more.cache_read;
    sum.cache_write += more.cache_write;
    sum.output += more.output;
    sum.reasoning += more.reasoning;
    sum.cost += more.cost;
}
