use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;
use ts_rs::TS;

use crate::{History, Part, Role, Ticket, ToolStatus};

/// What a plugin wants done with a history.
#[derive(Debug, PartialEq, Eq)]
pub enum Rewrite {
    /// Send it with these edits. Keep their order from call to call: only the changed tail reaches the host.
    Edits(Vec<Edit>),
    /// Hold the request, and ask again once this ticket is resolved.
    Wait(Ticket<()>),
}

/// A change to what the model is sent, never to what the host stores. Indices are those of the [`History`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Edit {
    /// Replaces the output of a completed tool call.
    Output {
        /// The message.
        message: usize,
        /// The part of that message.
        part: usize,
        /// The new output.
        text: Arc<str>,
    },
    /// Adds a line after the output or error of a tool call, whether or not that is replaced.
    Annotate {
        /// The message.
        message: usize,
        /// The part of that message.
        part: usize,
        /// The addition.
        text: Arc<str>,
    },
    /// Leaves out reasoning, or a tool call together with its result. The message must keep a text or a call.
    Omit {
        /// The message. The last one keeps its calls.
        message: usize,
        /// The part of that message.
        part: usize,
    },
    /// Adds text to the end of a user's message, or of a note.
    Append {
        /// The message.
        message: usize,
        /// The addition.
        text: Arc<str>,
    },
    /// Replaces whole messages, tool results included. The last message cannot be among them.
    Replace {
        /// The first message.
        start: usize,
        /// The message after the last.
        end: usize,
        /// What takes their place, perhaps nothing.
        with: Vec<StandIn>,
    },
}

/// A text message that takes the place of others.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum StandIn {
    /// Sent as the user's.
    User(Arc<str>),
    /// Sent as the model's.
    Assistant(Arc<str>),
}

impl Edit {
    /// The messages that it changes.
    pub fn messages(&self) -> Range<usize> {
        match *self {
            Self::Output { message, .. }
            | Self::Annotate { message, .. }
            | Self::Omit { message, .. }
            | Self::Append { message, .. } => message..message + 1,
            Self::Replace { start, end, .. } => start..end,
        }
    }
}

impl History {
    /// Whether the request is still valid after `edits`.
    pub(crate) fn admits(&self, edits: &[Edit]) -> bool {
        let (mut replaced, mut omitted) = (Vec::new(), HashSet::new());
        let part_at = |message: usize, part: usize| self.messages.get(message)?.parts.get(part);
        let fits = edits.iter().all(|edit| match edit {
            Edit::Output { message, part, text } | Edit::Annotate { message, part, text } => {
                let has_result = |status| match status {
                    ToolStatus::Completed | ToolStatus::Cleared => true,
                    ToolStatus::Failed => matches!(edit, Edit::Annotate { .. }),
                    ToolStatus::Absent => false,
                };
                !text.is_empty()
                    && matches!(part_at(*message, *part), Some(Part::Tool(tool)) if has_result(tool.status))
            }
            Edit::Append { message, text } => {
                let role = self.messages.get(*message).map(|message| message.role);
                !text.is_empty() && matches!(role, Some(Role::User | Role::Note))
            }
            Edit::Omit { message, part } => {
                omitted.insert((*message, *part));
                match part_at(*message, *part) {
                    Some(Part::Tool(_)) => *message + 1 < self.messages.len(),
                    part => matches!(part, Some(Part::Reasoning { .. })),
                }
            }
            Edit::Replace { start, end, .. } => {
                replaced.push((*start, *end));
                start < end && *end < self.messages.len()
            }
        });
        replaced.sort_unstable();
        let still_speaks = |message: usize| {
            let mut parts = self.messages[message].parts.iter().enumerate();
            parts.any(|(at, part)| {
                matches!(part, Part::Text { .. } | Part::Tool(_)) && !omitted.contains(&(message, at))
            })
        };
        fits && replaced.windows(2).all(|pair| pair[0].1 <= pair[1].0)
            && omitted.iter().all(|(message, _)| still_speaks(*message))
    }
}
