//! What a [`Headroom`](crate::Headroom) is set up with.

use std::{path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{Dialect, Limits, NoDialect, PathPatterns, ProjectIdentity};

/// The model is still working from the results of its last few steps.
const DEFAULT_KEEP_RECENT: usize = 10;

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
    /// They lose nothing until the window is 75% full. Then all but the newest may be shortened.
    #[default]
    Auto,
    /// They lose nothing, even if the host then has to compact.
    Keep,
    /// Noise is cut and bulk is shortened before the first send, and all but the newest may be shortened.
    Trim,
}

/// What happens to old calls that wrote, edited or patched files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "plugin", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum OldEdits {
    /// A rewrite leaves a record in place of the call and its result.
    #[default]
    Record,
    /// Nothing.
    Keep,
}

/// What happens to the reasoning of finished turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "plugin", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum OldReasoning {
    /// It stays with its step.
    #[default]
    Keep,
    /// A rewrite leaves it out, unless the model's provider requires it back.
    Drop,
}

/// What is shortened, and when.
#[derive(Clone, Debug)]
pub struct Policy {
    /// The smallest result to shorten, in characters. `None` means 800, and any size for old edits and
    /// for reads that were repeated.
    pub min_chars: Option<usize>,
    /// More tools whose results stay whole. A trailing `*` stands for the rest of a name.
    pub protected_tools: Vec<String>,
    /// More files whose reads and changes stay whole.
    pub protected_paths: PathPatterns,
    /// When to rewrite.
    pub schedule: Schedule,
    /// What may happen to the running turn.
    pub current_turn: CurrentTurn,
    /// How many of the running turn's newest results are never shortened.
    pub keep_recent: usize,
    /// How long the provider keeps an unused prompt cache, until its reports show otherwise. `None`
    /// means the model's own.
    pub cache_lifetime: Option<Duration>,
    /// What happens to old changes of files.
    pub old_edits: OldEdits,
    /// What happens to old reasoning.
    pub old_reasoning: OldReasoning,
    /// Whether new results get sparse line numbers, a shared folder once and no colour codes.
    pub lean_results: bool,
    /// Whether a pointer stands for a new result that is identical to one still sent whole.
    pub point_to_repeats: bool,
    /// Whether a reminder stays on its prompt when the host takes it off.
    pub keep_reminders: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            min_chars: None,
            protected_tools: Vec::new(),
            protected_paths: PathPatterns::default(),
            schedule: Schedule::default(),
            current_turn: CurrentTurn::default(),
            keep_recent: DEFAULT_KEEP_RECENT,
            cache_lifetime: None,
            old_edits: OldEdits::default(),
            old_reasoning: OldReasoning::default(),
            lean_results: true,
            point_to_repeats: true,
            keep_reminders: true,
        }
    }
}

/// Where things are kept, and the policy.
#[derive(Clone, Debug)]
pub struct Config {
    /// The project's name or path. Search and retrieval stay within it.
    pub project: String,
    /// With this, the project is also known under another path.
    pub identity: Option<ProjectIdentity>,
    /// Names the place where the host keeps its sessions. Only a host with the same name can say that one is gone.
    pub host: Option<String>,
    /// The folder that tools work in. With it, a retrieved read says whether its file has changed.
    pub directory: Option<PathBuf>,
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
    /// What the store knows the project by.
    pub(crate) fn project_key(&self) -> &str {
        self.identity.as_ref().map_or(&self.project, |identity| &identity.key)
    }

    /// The defaults, with everything kept inside `folder`.
    pub fn new(project: &str, folder: impl Into<PathBuf>) -> Self {
        let store_dir = folder.into();
        let (limits, policy) = Default::default();
        let folds_dir = store_dir.join("folds");
        Self {
            project: project.into(),
            identity: None,
            host: None,
            directory: None,
            store_dir,
            folds_dir,
            legacy_dir: None,
            limits,
            policy,
            dialect: &NoDialect,
        }
    }
}
