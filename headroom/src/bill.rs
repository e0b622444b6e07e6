//! What a session and its subagents have cost and saved.

use serde::{Deserialize, Serialize};

/// The cost and the saving of the same requests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Bill {
    /// As the host priced it.
    pub dollars: f64,
    /// All that the provider reported, input and output.
    pub tokens: u64,
    /// The input, in tokens at the price of uncached input.
    pub input_cost: f64,
    /// The estimated saving in the same unit. It may be negative.
    pub saved_input_cost: f64,
    /// The estimated saving in dollars. It may be negative.
    pub saved_dollars: f64,
    /// Whether the session has earlier requests that none of this counts.
    pub is_partial: bool,
}

impl Bill {
    /// The saving as a share of what it would have been without headroom: of the dollars, or else of the input.
    pub fn saved_share(&self) -> Option<f64> {
        let (paid, saved) = match self.dollars > 0.0 {
            true => (self.dollars, self.saved_dollars),
            false => (self.input_cost, self.saved_input_cost),
        };
        (paid + saved > 0.0).then(|| saved / (paid + saved))
    }

    /// Adds what another bill has grown by.
    pub(crate) fn add_growth(&mut self, before: &Self, after: &Self) {
        self.dollars += after.dollars - before.dollars;
        self.tokens = self.tokens.saturating_add(after.tokens.saturating_sub(before.tokens));
        self.input_cost += after.input_cost - before.input_cost;
        self.saved_input_cost += after.saved_input_cost - before.saved_input_cost;
        self.saved_dollars += after.saved_dollars - before.saved_dollars;
    }
}
