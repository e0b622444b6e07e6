//! What the user can set.

use serde::{Deserialize, Serialize};

/// Settings of the `oneshot` plugin. Every field is optional.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "plugin", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// Retries in a row after failures that may have been billed. 0 allows none.
    pub max_retries: u32,
    /// How long a refusal that is not billed is waited out. With 0, `maxRetries` covers those too.
    pub outage_wait_ms: u64,
    /// The dollars that a turn may cost. Unset or 0 means no cap.
    #[cfg_attr(feature = "plugin", schemars(range(min = 0)))]
    pub max_turn_dollars: Option<f64>,
    /// The dollars that a session may cost. Unset or 0 means no cap.
    #[cfg_attr(feature = "plugin", schemars(range(min = 0)))]
    pub max_session_dollars: Option<f64>,
    /// The dollars that a day may cost, in all projects together. Unset or 0 means no cap.
    #[cfg_attr(feature = "plugin", schemars(range(min = 0)))]
    pub max_day_dollars: Option<f64>,
    /// The steps that a turn may take, for models with no price. Unset or 0 means no cap.
    pub max_turn_steps: Option<u32>,
    /// The model is told after this many equal results in a row, and stopped after as many more. 0 turns that off.
    pub max_repeats: u32,
    /// When a session may be given another's reply, whether replayed or shared.
    pub replay: Replay,
    /// Identical requests this soon after the first share its call. 0 turns sharing off.
    pub batch_window_ms: u64,
    /// The most requests that share one call, the first included.
    pub max_batch_size: usize,
    /// The most replies kept for replay. 0 turns replay off.
    pub cache_max_size: usize,
    /// How long a reply may be replayed.
    pub cache_ttl_ms: u64,
    /// How often changed metrics are logged. 0 turns the log line off.
    pub periodic_metrics_interval_ms: u64,
    /// If set, only these agents get the one-shot instruction. `["*"]` means all.
    pub one_shot_agents: Option<Vec<String>>,
    /// Agents that never get the one-shot instruction.
    pub exclude_agents: Vec<String>,
}

/// When a session may be given another's reply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "plugin", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Replay {
    /// Only when a TUI shows the session and so can say so, or the request's temperature is 0.
    #[default]
    Announced,
    /// Whenever the requests are identical.
    Always,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_retries: 1,
            outage_wait_ms: 1_800_000,
            max_turn_dollars: None,
            max_session_dollars: None,
            max_day_dollars: None,
            max_turn_steps: None,
            max_repeats: 5,
            replay: Replay::default(),
            batch_window_ms: 75,
            max_batch_size: 10,
            cache_max_size: 1000,
            cache_ttl_ms: 3_600_000,
            periodic_metrics_interval_ms: 60_000,
            one_shot_agents: None,
            exclude_agents: Vec::new(),
        }
    }
}
