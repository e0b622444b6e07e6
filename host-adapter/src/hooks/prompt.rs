//! Messages from the user, and those that are held for a later turn.
//!
//! A held message has an id, and someone has its content: the plugin, or else the host, in an inbox of its own. The
//! plugin states their [`Lineup`], and says [`InboxAction::Send`] when one's turn has come. The host side keeps to the
//! lineup while it cannot ask, so the first message may arrive before it is asked for.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Session;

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

/// A message from the user, or from an agent to its subagent. Notices, and messages that a plugin sends, do not come
/// this way.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct Prompt {
    /// The session that it belongs to.
    pub session: Session,
    /// Its id and text.
    pub summary: PromptSummary,
}

/// What becomes of a message that does not simply pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PromptVerdict {
    /// It waits, and an [`InboxEvent::Held`] follows.
    Hold,
}

/// A message that waits.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, TS)]
#[ts(optional_fields)]
pub struct HeldMessage {
    /// Its id and text.
    pub summary: PromptSummary,
    /// All of it, in a form that only the host reads, for the plugin to store. `None` while the host stores it.
    pub content: Option<String>,
}

/// A change among a session's held messages. Any may be repeated.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum InboxEvent {
    /// A message waits, whether a plugin or the user chose that.
    Held(HeldMessage),
    /// The user's message with this id has just entered the transcript. It need not have waited.
    Arrived(String),
    /// The message with this id entered the transcript some time ago.
    AlreadySent(String),
    /// The host's own inbox no longer has the message with this id.
    Left(String),
    /// The last action was not carried out, because only the host's terminal interface can change its inbox.
    NeedsTerminal,
    /// The runtime has restarted, and the last [`Lineup`] has not been paused meanwhile.
    LineupStands,
}

/// The order in which a session's held messages get their turns.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lineup {
    /// The messages. Each follows a completed turn, and never one that failed or was stopped.
    pub messages: Vec<LineupEntry>,
    /// Whether even a completed turn is followed by none.
    pub is_paused: bool,
    /// Whether the user's next prompt ends a pause.
    pub resumes_at_prompt: bool,
}

/// One message of a [`Lineup`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineupEntry {
    /// Its id.
    pub id: String,
    /// Whether the host stores it.
    pub is_with_host: bool,
}

/// A message to deliver. Sending one id twice still makes one message.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    /// A held message's id, or a [new one](crate::Context::new_message_id).
    pub id: String,
    /// The content that the plugin stores. With neither this nor `text`, the host has the message.
    pub content: Option<String>,
    /// Replaces the content's text. Without content, this is the message, for the agent and model of the last turn.
    pub text: Option<String>,
    /// Whether it is meant to join a running turn.
    pub joins_turn: bool,
}

/// Something to do with a session's held messages, which are named by their ids.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum InboxAction {
    /// Delivers a message now.
    Send(Delivery),
    /// These are ahead of the message that is being held, which the host's inbox would deliver first. Unless it can
    /// be withdrawn in time, they go there too, and each gets an [`InboxEvent::Held`] without content.
    KeepAhead(Vec<Delivery>),
    /// The host side need no longer keep these in memory. They are dropped, or will come with their content.
    Discard(Vec<String>),
    /// Asks for the content of these, which the host stores. Each gets an [`InboxEvent::Held`].
    Fetch(Vec<String>),
    /// Takes these out of the host's inbox. Each gets an [`InboxEvent::Left`].
    Withdraw(Vec<String>),
    /// Asks for an [`InboxEvent::AlreadySent`] for each of these that is in the transcript.
    Check(Vec<String>),
}
