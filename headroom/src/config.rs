//! What a [`Headroom`](crate::Headroom) is set up with.

use std::{path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{Dialect, Limits, NoDialect};

/// When results that could be shortened are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "plugin", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Schedule {
    /// When the saving outweighs the lost prompt cache, or the window is filling.
    #[default]
    Auto,
    /// At every prompt.
    Always,
}

/// What may happen to results of the running turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "plugin", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum CurrentTurn {
    /// Nothing.
    #[default]
    Keep,
    /// Noise is cut before the first send, and all but the newest results may be shortened.
    Trim,
}

/// What is shortened, and when.
#[derive(Clone, Debug)]
pub struct Policy {
    /// The smallest result to shorten, in characters. `None` means 4,000, and less under pressure.
    pub min_chars: Option<usize>,
    /// More tools whose results stay whole. A trailing `*` stands for the rest of a name.
    pub protected_tools: Vec<String>,
    /// When to rewrite.
    pub schedule: Schedule,
    /// What may happen to the running turn.
    pub current_turn: CurrentTurn,
    /// With [`CurrentTurn::Trim`], how many of the turn's newest results are not shortened.
    pub keep_recent: usize,
    /// How long the provider keeps an unused prompt cache, until its reports show otherwise.
    pub cache_lifetime: Duration,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            min_chars: None,
            protected_tools: Vec::new(),
            schedule: Schedule::default(),
            current_turn: CurrentTurn::default(),
            keep_recent: 10,
            cache_lifetime: Duration::from_mins(5),
        }
    }
}

/// Where things are kept, and the policy.
#[derive(Clone, Debug)]
pub struct Config {
    /// The project's name or path. Searches stay within it.
    pub project: String,
    /// The folder of the store.
    pub store_dir: PathBuf,
    /// The folder with a file of folds for each session.
    pub folds_dir: PathBuf,
    /// A folder of `<hash>.txt` originals that another tool wrote.
    pub legacy_dir: Option<PathBuf>,
    /// How much the store keeps.
    pub limits: Limits,
    /// What is shortened, and when.
    pub policy: Policy,
    /// Reads the host's tool calls and results.
    pub dialect: &'static dyn Dialect,
}

impl Config {
    /// The defaults, with everything kept inside `folder`.
    pub fn new(project: &str, folder: impl Into<PathBuf>) -> Self {
        let store_dir = folder.into();
        let (limits, policy) = Default::default();
        let folds_dir = store_dir.join("folds");
        Self {
            project: project.into(),
            store_dir,
            folds_dir,
            legacy_dir: None,
            limits,
            policy,
            dialect: &NoDialect,
        }
    }
}
