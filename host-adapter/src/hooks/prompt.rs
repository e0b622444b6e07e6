//! Messages from the user, and a session's inbox of those that wait.
//!
//! Where the host has an inbox of its own ([`HostProcess::has_inbox`](crate::HostProcess::has_inbox)), a held
//! message goes there and the host delivers it after the running turn. Elsewhere it waits until the plugin says
//! [`InboxAction::Send`].

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Millis, Session};

/// What can be shown of a message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct PromptSummary {
    /// The id that it will have in the transcript.
    pub id: String,
    /// What the user typed.
    pub text: String,
    /// How many files come with it.
    pub attachments: usize,
}

/// A message from the user, or from an agent to its subagent. Notices do not come this way.
#[derive(Clone, Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Prompt {
    /// The session that it belongs to.
    pub session: Session,
    /// Its id and text.
    pub summary: PromptSummary,
    /// After [`PromptVerdict::NeedsContent`]: all of the message, in a form that only the host needs to read.
    pub content: Option<String>,
}

/// What becomes of a message that does not simply pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PromptVerdict {
    /// It waits in the inbox.
    Hold,
    /// Where the host has no inbox: ask again with [`Prompt::content`], before asking about any later message.
    NeedsContent,
}

/// An order to start or stop holding messages in all of a project's sessions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ModeSwitch {
    /// The project's root folder.
    pub project: String,
    /// Whether to hold.
    pub hold: bool,
    /// When it was given, which tells a new order from a repeated one.
    pub at: Millis,
}

/// A change among a session's waiting messages. Any may be repeated.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum InboxEvent {
    /// A message joined the host's own inbox, whether a plugin or the user put it there.
    Joined(PromptSummary),
    /// The user's message with this id has just entered the transcript. It need not have waited.
    Arrived(String),
    /// The message with this id no longer waits: it was cancelled, promoted, or delivered some time ago.
    Left(String),
    /// The turn has failed, and is interrupted to keep the host's inbox from going on.
    TurnFailing,
    /// The last [`InboxAction::Promote`] or [`InboxAction::Cancel`] needs the host's terminal interface.
    NeedsTerminal,
    /// An [`InboxAction::Switch`] from any directory and any project of this host process.
    Switched(ModeSwitch),
    /// The runtime has restarted under a host with no inbox, and these messages waited meanwhile.
    Recovered {
        /// The messages, in the order of holding.
        waiting: Vec<PromptSummary>,
        /// The last [`InboxAction::Flowing`], unless a turn has since been aborted or has failed.
        flowing: bool,
    },
}

/// Something to do with a session's waiting messages, which are named by their ids.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum InboxAction {
    /// Delivers a held message now. Doing so twice still makes one message.
    Send {
        /// The message.
        id: String,
        /// Its [`Prompt::content`], for one that an earlier host process held.
        content: Option<String>,
    },
    /// Starts the host's inbox, in which this message waits.
    Wake(String),
    /// Has the host's inbox deliver these now, even into a running turn.
    Promote(Vec<String>),
    /// Throws these away.
    Cancel(Vec<String>),
    /// Asks for an [`InboxEvent::Left`] for each of these that is in the transcript already.
    Check(Vec<String>),
    /// Passes this on to every directory that the host process serves, now or later.
    Switch(ModeSwitch),
    /// Says whether messages wait that should follow a completed turn, and only a completed one. The host
    /// side needs this in advance, for the moments when it cannot ask.
    Flowing(bool),
}
