//! Questions that the agent puts to the user. Permission prompts and other forms are not among them.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Session, SessionId};

/// The agent asked, and the host is showing the questions to the user.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct QuestionRequest {
    /// The host's name for the request, never used for another.
    pub id: String,
    /// The session that asks.
    pub session: Session,
    /// The session that the user talks in: `session` itself, or a subagent's topmost parent.
    pub root: SessionId,
    /// What is asked.
    pub questions: Vec<Question>,
}

/// One question of a request.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct Question {
    /// A short title.
    pub header: String,
    /// The question itself.
    pub text: String,
    /// Whether several options may be taken.
    pub multiple: bool,
    /// The options on offer.
    pub options: Vec<QuestionOption>,
}

/// One possible answer.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct QuestionOption {
    /// The text that is given as the answer.
    pub label: String,
    /// What taking it means.
    pub description: String,
}

/// An answer on the user's behalf. It is dropped if the user was faster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct QuestionVerdict {
    /// One list of labels for each question.
    pub answers: Vec<Vec<String>>,
    /// What the model reads in place of the host's result, which would say that the user answered.
    pub result: String,
    /// What the transcript shows after each answer, to say who gave it.
    pub note: String,
}

/// News of a request.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct QuestionEvent {
    /// The request's id.
    pub id: String,
    /// As in the request.
    pub root: SessionId,
    /// What happened.
    pub outcome: QuestionOutcome,
    /// With [`QuestionOutcome::PluginAnswered`], each question and the answer that was given.
    pub answers: Vec<(String, String)>,
}

/// How a request, or the attempt to answer it, ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum QuestionOutcome {
    /// The user answered.
    UserAnswered,
    /// It was dismissed, or its turn was stopped.
    Dismissed,
    /// A verdict was delivered.
    PluginAnswered,
    /// A verdict could not be delivered, and the request still waits.
    ReplyFailed,
}
