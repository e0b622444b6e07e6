//! How full the model's window is.

use serde::{Deserialize, Serialize};

/// Early enough for the model to fold at a moment that suits its work.
pub(super) const RAISED_PERCENT: u64 = 45;
/// From here, avoiding a compaction matters more than keeping reasoning.
pub(super) const HIGH_PERCENT: u64 = 75;
/// The next large result may not fit.
const CRITICAL_PERCENT: u64 = 95;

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
            Some(CRITICAL_PERCENT..) => Self::Critical,
            Some(HIGH_PERCENT..) => Self::High,
            Some(RAISED_PERCENT..) => Self::Raised,
            _ => Self::Low,
        }
    }
}

/// The highest tier that the model was reminded at. A tier is due again after the fill has been below it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RemindedTier(Pressure);

impl RemindedTier {
    pub fn lower_to(&mut self, pressure: Pressure) {
        self.0 = self.0.min(pressure);
    }

    pub fn is_due(self, pressure: Pressure) -> bool {
        pressure.min(Pressure::High) > self.0
    }

    pub fn raise_to(&mut self, pressure: Pressure) {
        self.0 = pressure.min(Pressure::High);
    }
}
