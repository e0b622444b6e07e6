//! What a host must tell the report about its stored sessions.

use std::sync::Arc;

use host_adapter::playback::{FixedPrompt, Recorded};
use host_adapter::{Millis, Result, Usage};

/// A host's stored sessions. Several threads read it at once.
pub trait Archive: Sync {
    /// All of them, without their messages.
    fn listings(&self) -> &[Listing];

    /// Reads the session with this index among [`Self::listings`]. An error must not quote its content.
    fn read(&self, session: usize, depth: Depth) -> Result<Transcript>;
}

/// How much of a session is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Only what each request was billed, which is much quicker.
    Usage,
    /// Its messages too.
    Content,
}

/// What is known of a session before it is read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// The host's id. It may have been redacted, and so be that of others too.
    pub id: String,
    /// For a subagent, the id of the session that started it.
    pub parent: Option<String>,
    /// Its title.
    pub title: String,
    /// The folder of its project.
    pub project: Arc<str>,
    /// The folder that it worked in, which may be in a worktree elsewhere.
    pub directory: Arc<str>,
    /// When it was made.
    pub created: Millis,
    /// When its first message began. A fork's is its source's.
    pub first_message: Millis,
    /// When its last message began.
    pub last_message: Millis,
    /// Whether the host marks it as a fork.
    pub is_fork: bool,
}

/// A session's requests and messages.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    /// The requests that were answered, oldest first.
    pub steps: Vec<Step>,
    /// The messages, if they were asked for.
    pub messages: Vec<Recorded>,
    /// The bare host's tools and system text.
    pub host_prompt: FixedPrompt,
    /// What the host has counted for the session beyond its steps, such as for a title.
    pub unlisted: Usage,
}

/// One answered request.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// When it was sent.
    pub at: Millis,
    /// The provider and the model, as `provider/model`.
    pub model: Arc<str>,
    /// The agent that made it.
    pub agent: Arc<str>,
    /// What the host recorded.
    pub usage: Usage,
    /// Whether `usage.output` counts the reasoning too, as some hosts have recorded it.
    pub output_has_reasoning: bool,
    /// Whether it asked for a compaction's summary.
    pub is_summary: bool,
    /// How many of the [`Transcript::messages`] came before it. Its reply, if that has any content, is the next.
    pub position: usize,
}

impl Step {
    /// A host records no cost for a model that is free, local or on a subscription.
    pub(crate) fn is_priced(&self) -> bool {
        self.usage.cost > 0.0
    }

    /// What the model wrote, without its reasoning.
    pub(crate) fn reply_tokens(&self) -> u64 {
        let reasoning = if self.output_has_reasoning { self.usage.reasoning } else { 0 };
        self.usage.output.saturating_sub(reasoning)
    }
}
