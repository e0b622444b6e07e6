use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Notice, Session};

/// A slash command for the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct CommandSpec {
    /// What follows the slash.
    pub name: String,
    /// One line for the command list.
    pub description: String,
}

impl CommandSpec {
    /// Describes a command.
    pub fn new(name: &str, description: &str) -> Self {
        Self { name: name.into(), description: description.into() }
    }
}

/// The user's call of a plugin's slash command.
#[derive(Clone, Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct CommandCall {
    /// Where it was typed.
    pub session: Session,
    /// The command.
    pub name: String,
    /// Whatever followed it.
    pub arguments: String,
    /// Present after [`CommandOutput::NeedsMessage`].
    pub message: Option<CommandMessage>,
}

impl CommandCall {
    /// A call in a top-level session.
    pub fn new(session: &str, name: &str, arguments: &str) -> Self {
        Self { session: session.into(), name: name.into(), arguments: arguments.into(), message: None }
    }
}

/// The message that the user would have sent in place of a command: its agent, its model and its files.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct CommandMessage {
    /// For [`Delivery::content`](crate::Delivery::content), under any id and with any text.
    pub content: String,
    /// How many files come with it.
    pub attachments: usize,
}

/// What a command does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum CommandOutput {
    /// Shows this to the user. No request is made and nothing is stored.
    Report(Notice),
    /// Sends this to the model as the user's message.
    Prompt(String),
    /// Ask again, with the [`CommandCall::message`]. Like a prompt, that may make an undo final.
    NeedsMessage {
        /// Whether it includes the files that came with the command.
        with_attachments: bool,
    },
}
