//! The things that a bill is divided among.

use std::sync::Arc;

use crate::words::capitalised;

/// What a part of a prompt holds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Content {
    /// Tools, system text and instruction files.
    Fixed,
    Prompts,
    Reads,
    /// The results of this other tool.
    Results(Arc<str>),
    /// The results of calls whose name may be any text that the model wrote, and so is not shown.
    InvalidCalls,
    Edits,
    Reasoning,
    /// The model's texts, and the arguments of calls that change no file.
    Replies,
    /// A compaction's summary, with what the host keeps beside it.
    Summaries,
    /// What the record has no text of, such as images.
    Unseen,
}

/// Why tokens that had been sent before were not read from the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Miss {
    Idle,
    Model,
    Compaction,
    Agent,
    Rewritten,
    NoCache,
    /// Nothing else explains it, and the plugins were running.
    Plugins,
    Unexplained,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    Input(Content),
    /// The requests that wrote summaries, input and output.
    Summarising,
    Reasoning,
    Output,
    /// What missed tokens cost beyond a cache read.
    Miss(Miss),
}

impl Content {
    /// Its name for programs, and for people.
    pub fn names(&self) -> (&'static str, &'static str) {
        match self {
            Self::Fixed => ("fixedPrompt", "fixed prompt"),
            Self::Prompts => ("prompts", "your prompts"),
            Self::Reads => ("reads", "reads"),
            Self::Results(_) => ("results", "other results"),
            Self::InvalidCalls => ("invalidCalls", "invalid calls"),
            Self::Edits => ("edits", "edits"),
            Self::Reasoning => ("earlierReasoning", "earlier reasoning"),
            Self::Replies => ("earlierReplies", "earlier replies and calls"),
            Self::Summaries => ("summaries", "summaries"),
            Self::Unseen => ("unrecorded", "images and unrecorded text"),
        }
    }
}

impl Miss {
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Idle => ("idle", "idle"),
            Self::Model => ("modelChange", "change of model"),
            Self::Compaction => ("compaction", "compaction"),
            Self::Agent => ("agentChange", "change of agent"),
            Self::Rewritten => ("historyChange", "history changed"),
            Self::NoCache => ("noCache", "no cache at all"),
            Self::Plugins => ("possibleRewrite", "rewrites"),
            Self::Unexplained => ("unexplained", "no known cause"),
        }
    }
}

impl Cause {
    /// Its name for programs.
    pub fn key(&self) -> &'static str {
        match self {
            Self::Input(content) => content.names().0,
            Self::Summarising => "summarising",
            Self::Reasoning => "reasoning",
            Self::Output => "output",
            Self::Miss(miss) => miss.names().0,
        }
    }

    pub fn label(&self, bundle: &str) -> String {
        match self {
            Self::Input(Content::Results(tool)) => format!("{tool} results"),
            Self::Input(content) => content.names().1.into(),
            Self::Summarising => "writing summaries".into(),
            Self::Reasoning | Self::Output => self.key().into(),
            Self::Miss(miss @ Miss::Plugins) => {
                format!("cache misses (possibly {}'s {})", capitalised(bundle), miss.names().1)
            }
            Self::Miss(miss) => format!("cache misses ({})", miss.names().1),
        }
    }
}
