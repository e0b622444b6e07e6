//! What the shims and the engine say to each other, as one JSON value a line.
//!
//! A shim sends `[id, Call]`, first of all a [`Hello`]. The engine answers every call within the shim's
//! deadline, with [`Output::Reply`] or [`Output::Later`].

mod attempts;
#[cfg(test)]
mod typescript;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use host_adapter::{
    CommandCall, CommandSpec, Edit, Event, HistoryRequest, Hook, HostProcess, InboxAction, LogEntry, Message,
    Millis, ModelRequest, ModelResponse, Notice, Outcome, Panel, Prompt, QuestionRequest, Session, SessionId,
    SystemRequest, ToolCall, ToolSpec,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use ts_rs::TS;

pub(crate) use attempts::*;

/// A digest of the protocol's types, so that it cannot be forgotten when they change.
pub(crate) fn version() -> String {
    hex::encode(&Sha256::digest(include_bytes!("../../js/protocol.d.ts"))[..8])
}

pub(crate) type CallId = u64;

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Call {
    Hello(Hello),
    System(SystemRequest),
    History(HistoryUpdate),
    Describe(Vec<ToolSpec>),
    Veto(ToolCall),
    CompactionNotes(Session),
    Attempt(AttemptStart),
    Request(ModelRequest),
    Response(ModelResponse),
    HttpFailure {
        session: SessionId,
        failure: HttpFailure,
    },
    HostRetry(HostRetry),
    StepEvent {
        session: SessionId,
        event: StepEvent,
    },
    Prompt(Prompt),
    Question(QuestionRequest),
    Tool(ToolCall),
    Command(CommandCall),
    Event {
        session: SessionId,
        event: Event,
    },
    Watch(SessionId),
    Asked(Asked),
    /// The question or permission prompt with this id no longer waits.
    Answered(String),
    Shared(SharedValue),
    /// Sent four times a second while a call waits, to see that both sides still run.
    Heartbeat(()),
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Hello {
    #[expect(dead_code, reason = "it is checked before the rest is parsed")]
    pub protocol: String,
    pub directory: PathBuf,
    #[ts(type = "unknown")]
    pub options: Value,
    pub host: HostProcess,
    pub restarted: bool,
    #[ts(type = "Record<string, unknown>")]
    pub memory: BTreeMap<String, Value>,
    pub busy: Vec<SessionId>,
}

/// What the shim has to register with the host.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Manifest {
    pub protocol: String,
    pub hooks: BTreeSet<Hook>,
    pub tools: Vec<ToolSpec>,
    pub commands: Vec<CommandSpec>,
    /// A tool call is put to [`Call::Veto`] only if its arguments hold one of these.
    pub veto_keywords: Vec<&'static str>,
    /// Whether to report [`Asked`].
    pub has_notifier: bool,
}

/// The host shows the user a question or a permission prompt.
#[derive(Deserialize, TS)]
pub(crate) struct Asked {
    pub id: String,
    pub session: Session,
    pub kind: AskKind,
    pub text: String,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) enum AskKind {
    Question,
    Permission,
}

/// A plugin's value for all folders of a project.
#[derive(Serialize, Deserialize, TS)]
pub(crate) struct SharedValue {
    pub plugin: String,
    pub project: String,
    #[ts(type = "unknown")]
    pub value: Value,
}

/// What the shim does about a session's held messages when it cannot ask.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StandingOrder {
    /// While the engine is down, V1's shim sends the first of these after each completed turn.
    pub send_after_turn: Vec<String>,
    /// The shim sets this after any other turn.
    pub is_paused: bool,
    /// Whether the shim clears `is_paused` at the user's next prompt.
    pub resumes_at_prompt: bool,
    pub interrupts: Vec<Interrupt>,
}

/// V2's shim interrupts the session at this event, if each of these facts matches its pattern whole.
#[derive(Serialize, TS)]
pub(crate) struct Interrupt {
    pub event: &'static str,
    pub facts: BTreeMap<&'static str, &'static str>,
    /// How the turn really ended.
    pub outcome: Outcome,
}

/// One of the host's tools, as the model is to be told of it.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Described {
    pub tool: ToolSpec,
    pub spared_tokens: usize,
}

/// A history, as the first `keep` messages of the session's last update followed by `messages`.
#[derive(Deserialize, TS)]
pub(crate) struct HistoryUpdate {
    pub request: HistoryRequest,
    pub keep: usize,
    pub messages: Vec<Message>,
}

#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum HistoryReply {
    /// The first `keep` edits of the session's last reply, followed by `edits`.
    Edits { keep: usize, edits: Vec<Edit> },
    /// A plugin failed: apply those of the last edits that still fit.
    Repeat,
    /// The engine does not hold the kept messages.
    Resend,
}

#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum Output {
    Reply {
        id: CallId,
        #[ts(type = "unknown")]
        value: Value,
    },
    /// The reply will follow, with no deadline.
    Later {
        id: CallId,
    },
    Notice(Notice),
    Log(LogEntry),
    Remember {
        plugin: &'static str,
        #[ts(type = "unknown")]
        value: Value,
    },
    Panels {
        session: SessionId,
        now: Millis,
        panels: Vec<Panel>,
    },
    Inbox {
        session: SessionId,
        action: InboxAction,
    },
    Order {
        session: SessionId,
        order: Option<StandingOrder>,
    },
    Share(SharedValue),
    LookUp {
        sessions: Vec<SessionId>,
    },
}
