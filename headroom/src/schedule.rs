//! Whether a rewrite is worth its price. Every cost is in uncached input tokens.

use serde::{Deserialize, Serialize};

/// The share of the bill so far that a rewrite may put at risk, beyond what earlier ones have saved.
const STAKE: f64 = 0.02;

/// A possible rewrite, and the conversation that it would happen in.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bet {
    /// Paid once, for sending again what the cache holds now.
    pub cost: f64,
    /// Saved on this request and on each later one.
    pub saving: f64,
    /// What waiting has cost since the last rewrite.
    pub forgone: f64,
    /// The requests that this turn has made, and that a finished turn made on average.
    pub steps: f64,
    pub usual_steps: f64,
    /// The conversation's net saving and bill so far.
    pub saved: f64,
    pub spent: f64,
}

impl Bet {
    /// Rewriting each time that waiting has cost as much as a rewrite gives the cheapest batch size for a
    /// steadily growing backlog, whatever the conversation's length. The rest of this turn is as good as
    /// certain, so it counts as waiting too. And since any turn may be the last, what the turn cannot
    /// repay must be covered by earlier savings and a small stake.
    pub fn is_worth_taking(&self) -> bool {
        let remaining = (self.usual_steps - self.steps).max(1.0);
        // A turn that has overrun is expected to go on for as long again.
        let horizon = remaining.max(self.steps - self.usual_steps);
        self.forgone + self.saving * remaining >= self.cost
            && self.cost - self.saving * horizon <= self.saved.max(0.0) + STAKE * self.spent
    }
}

/// How full the model's window is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Pressure {
    /// Below 45%.
    #[default]
    Low,
    /// From 45%.
    Raised,
    /// From 75%.
    High,
    /// From 95%.
    Critical,
}

impl Pressure {
    pub fn of(context: u64, window: u64) -> Self {
        match context.saturating_mul(100).checked_div(window) {
            Some(95..) => Self::Critical,
            Some(75..) => Self::High,
            Some(45..) => Self::Raised,
            _ => Self::Low,
        }
    }

    pub fn min_chars(self) -> usize {
        match self {
            Self::Low => 4000,
            Self::Raised => 2000,
            Self::High | Self::Critical => 800,
        }
    }
}

/// Fires once for each of the 45% and 75% tiers, and again after the fill has been below it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Latch(Pressure);

impl Latch {
    pub fn rearm(&mut self, pressure: Pressure) {
        self.0 = self.0.min(pressure);
    }

    pub fn is_due(self, pressure: Pressure) -> bool {
        pressure.min(Pressure::High) > self.0
    }

    pub fn fire(&mut self, pressure: Pressure) {
        self.0 = pressure.min(Pressure::High);
    }
}
