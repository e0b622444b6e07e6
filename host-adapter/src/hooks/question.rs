use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Session;

/// The agent's questions for the user.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct QuestionRequest {
    /// The session that it belongs to.
    pub session: Session,
}

/// What becomes of a question.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub enum QuestionVerdict {}

/// How a question was settled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub enum QuestionEvent {}
