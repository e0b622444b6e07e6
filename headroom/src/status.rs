//! Figures for the user and the model.

use std::fmt;

use host_adapter_common::{dollars, grouped};
use serde::{Deserialize, Serialize};

use crate::{Bill, Usage};

/// Why results that could be shortened are not yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Hold {
    /// A rewrite would cost more in lost cache than it saves.
    WarmCache,
    /// The model would lose its signed reasoning.
    SignedReasoning,
}

/// What has been done in a session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Counts {
    /// Results that the last request carried shortened.
    pub shortened: usize,
    /// Calls that the last request carried a record of.
    pub calls_left_out: usize,
    /// Results and calls that wait for the next rewrite.
    pub pending: usize,
    /// About how many tokens that rewrite will remove.
    pub pending_tokens: u64,
    /// Why they wait.
    pub hold: Option<Hold>,
    /// Folds in force.
    pub folds: usize,
    /// Requests that changed what had been sent before.
    pub rewrites: u64,
    /// Originals that the model fetched.
    pub retrievals: u64,
}

/// An estimated saving, which may be negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Saving {
    /// In tokens at the price of uncached input.
    pub tokens: i64,
    /// In dollars, where prices are known.
    pub dollars: Option<f64>,
}

/// A session's figures.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// Requests that the provider reported usage for.
    pub requests: u64,
    /// The sum of those reports.
    pub usage: Usage,
    /// The last reported prompt size; zero if there is none for the present history.
    pub context: u64,
    /// The model's window; zero if unknown.
    pub window: u64,
    /// What has been done.
    #[serde(flatten)]
    pub counts: Counts,
    /// After lost cache, the steps spent on our tools, and our own prompt.
    pub net_saving: Saving,
    /// The cost and the saving, subagents included.
    pub bill: Bill,
    /// What `currentTurn: "trim"` would have saved more.
    pub trim_would_save: Option<Saving>,
    /// Why nothing new is being shortened.
    pub store_problem: Option<String>,
}

/// A finished turn, or several that are folded together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TurnSize {
    /// Such as `m3` or `m1-m2`.
    pub refs: String,
    /// About how many tokens it takes as it is sent.
    pub tokens: u64,
    /// Whether a summary stands for it.
    pub is_folded: bool,
    /// How its prompt or summary begins.
    pub opening: String,
}

impl Status {
    /// How full the window is, in percent.
    pub fn fill(&self) -> Option<u64> {
        if self.context == 0 { None } else { self.context.saturating_mul(100).checked_div(self.window) }
    }
}

impl fmt::Display for Saving {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} tokens", grouped(self.tokens))?;
        self.dollars.iter().try_for_each(|amount| write!(f, ", {}", dollars(*amount)))
    }
}

impl fmt::Display for TurnSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let folded = if self.is_folded { ", folded" } else { "" };
        write!(f, "{} (~{} tokens{folded}): {}", self.refs, grouped(self.tokens), self.opening)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counts { shortened, calls_left_out, pending, pending_tokens, hold, folds, rewrites, retrievals } =
            self.counts;
        let Usage { output, cache_read, cache_write, .. } = self.usage;
        let [prompt, read, written, output, context, window] =
            [self.usage.prompt(), cache_read, cache_write, output, self.context, self.window].map(grouped);
        writeln!(
            f,
            "Provider-reported usage: {prompt} input tokens ({read} read from cache, {written} written), {output} output"
        )?;
        match self.fill() {
            Some(fill) => writeln!(f, "Context: {context} of {window} tokens ({fill}%)")?,
            None if self.context > 0 => writeln!(f, "Context: {context} tokens; the window is unknown")?,
            None => writeln!(f, "Context: not reported yet")?,
        }
        write!(f, "Results: {shortened} shortened, {pending} pending")?;
        if pending > 0 {
            write!(f, " (~{} tokens)", grouped(pending_tokens))?;
        }
        match hold {
            Some(Hold::WarmCache) => writeln!(f, " until a rewrite is worth the lost prompt cache")?,
            Some(Hold::SignedReasoning) => writeln!(
                f,
                "\nThis model drops signed reasoning after an edit, so rewrites wait for a prompt at 75% of the window."
            )?,
            None => writeln!(f)?,
        }
        writeln!(
            f,
            "Requests: {}; rewrites: {rewrites}; old calls left out: {calls_left_out}; folds: {folds}; retrievals: {retrievals}",
            self.requests
        )?;
        write!(f, "Estimated net saving: {}", self.net_saving)?;
        write!(
            f,
            " (at the uncached input price; after cache rewrites, retrievals, headroom's own prompt and the host's compactions)"
        )?;
        if let Some(saving) = self.trim_would_save {
            write!(f, "\ncurrentTurn: \"trim\" would have saved an estimated {saving} on top of that.")?;
        }
        self.store_problem.iter().try_for_each(|problem| write!(f, "\n{problem}"))
    }
}
