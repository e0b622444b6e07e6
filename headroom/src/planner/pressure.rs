//! How full the model's window is.

use serde::{Deserialize, Serialize};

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
