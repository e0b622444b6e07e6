//! What was asked for and what was saved.

use serde::{Deserialize, Serialize};

/// Running totals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metrics {
    /// Model requests, whether sent or prevented.
    pub requests: u64,
    /// Requests answered with a stored reply.
    pub cache_hits: u64,
    /// Requests answered by another session's call.
    pub shared_calls: u64,
    /// Calls that answered more than one request.
    pub batches_merged: u64,
    /// Times that a retry was refused, which ends the turn.
    pub retries_prevented: u64,
}

/// The metrics as they are logged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    requests: u64,
    prevented_requests: u64,
    retries_prevented: u64,
    batches_merged: u64,
    cache_hit_rate: String,
    uptime_seconds: u64,
}

impl Metrics {
    /// Requests that the provider did not get.
    pub fn prevented_requests(&self) -> u64 {
        self.cache_hits + self.shared_calls
    }

    /// Replays as a share of all requests, such as `16.7%`.
    pub fn cache_hit_rate(&self) -> String {
        format!("{:.1}%", 100.0 * self.cache_hits as f64 / self.requests.max(1) as f64)
    }

    /// The figures to log after running for `uptime_ms`.
    pub fn report(&self, uptime_ms: u64) -> Report {
        Report {
            requests: self.requests,
            prevented_requests: self.prevented_requests(),
            retries_prevented: self.retries_prevented,
            batches_merged: self.batches_merged,
            cache_hit_rate: self.cache_hit_rate(),
            uptime_seconds: uptime_ms / 1000,
        }
    }
}
