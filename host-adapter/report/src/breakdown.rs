//! Divides what was paid among its causes. The parts add up to the bill.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use crate::Step;
use crate::amount::Amount;
use crate::cause::{Cause, Content};
use crate::context::Prompt;
use crate::prices::Split;

/// What one cause came to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Portion {
    pub amount: Amount,
    /// Counted each time that they were sent.
    pub tokens: f64,
    /// The requests that it had a part in.
    pub requests: u64,
}

impl AddAssign for Portion {
    fn add_assign(&mut self, more: Self) {
        self.amount += more.amount;
        self.tokens += more.tokens;
        self.requests += more.requests;
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Breakdown(pub BTreeMap<Cause, Portion>);

impl Breakdown {
    pub fn add_step(&mut self, step: &Step, prompt: Option<&Prompt>, split: &Split) {
        let (reply, reasoning) = (step.reply_tokens() as f64, step.usage.reasoning as f64);
        if step.is_summary {
            return self.add(
                Cause::Summarising,
                split.total(),
                step.usage.prompt() as f64 + reply + reasoning,
            );
        }
        let reasoning_cost = split.output * (reasoning / (reply + reasoning).max(1.0));
        self.add(Cause::Reasoning, reasoning_cost, reasoning);
        self.add(Cause::Output, split.output - reasoning_cost, reply);
        if let Some(prompt) = prompt {
            self.add_prompt(prompt, step.usage.cache_read as f64, split);
        }
    }

    /// Old content is charged as if it had been cached, and a miss takes the difference.
    fn add_prompt(&mut self, prompt: &Prompt, cached: f64, split: &Split) {
        let surcharge = split.fresh_token - split.cached_token;
        let old = prompt.old.total();
        let missed = (old - cached).max(0.0);
        let mut old_token = split.cached_token;
        match prompt.miss {
            Some(miss) => self.add(Cause::Miss(miss), surcharge * missed, missed),
            None if missed > 0.0 => old_token += surcharge * (missed / old),
            None => {}
        }
        // Another session may have cached the start of a prompt, and the fixed prompt comes first.
        let mut cached_new = (cached - old).max(0.0);
        for (content, tokens) in prompt.whole().0 {
            let new = prompt.new.get(&content);
            let cached = cached_new.min(new);
            cached_new -= cached;
            let amount = old_token * (tokens - new) + split.fresh_token * new - surcharge * cached;
            self.add(Cause::Input(content), amount, tokens);
        }
    }

    fn add(&mut self, cause: Cause, amount: Amount, tokens: f64) {
        if tokens > 0.0 || amount != Amount::default() {
            *self.0.entry(cause).or_default() += Portion { amount, tokens, requests: 1 };
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(cause, portion)| *self.0.entry(cause).or_default() += portion);
    }

    pub fn fixed_prompt(&self) -> Portion {
        self.0.get(&Cause::Input(Content::Fixed)).copied().unwrap_or_default()
    }

    /// The dearest first.
    pub fn ranked(&self) -> Vec<(&Cause, &Portion)> {
        let mut ranked: Vec<_> = self.0.iter().collect();
        let whole = self.0.values().map(|portion| portion.amount).sum();
        let share = |portion: &Portion| portion.amount.share_of(whole).unwrap_or(0.0);
        ranked.sort_by(|(_, a), (_, b)| share(b).total_cmp(&share(a)));
        ranked
    }
}
