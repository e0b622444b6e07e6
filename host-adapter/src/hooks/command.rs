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
pub struct CommandCall {
    /// Where it was typed.
    pub session: Session,
    /// The command.
    pub name: String,
    /// Whatever followed it.
    pub arguments: String,
}

/// What a command does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum CommandOutput {
    /// Shows this to the user. No request is made and nothing is stored.
    Report(Notice),
    /// Sends this to the model as the user's message.
    Prompt(String),
}
