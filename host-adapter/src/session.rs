use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The host's name for a session. It is arbitrary text: encode it before it goes into a path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct SessionId(Arc<str>);

impl SessionId {
    /// The id as the host wrote it.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for SessionId {
    fn from(id: &str) -> Self {
        Self(id.into())
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The session that a hook runs for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Session {
    /// Its id.
    pub id: SessionId,
    /// For a subagent, the session that started it. A fork has none.
    pub parent: Option<SessionId>,
    /// The agent of its latest request, once there has been one.
    pub agent: Option<String>,
}

impl From<&str> for Session {
    /// A top-level session whose agent is unknown.
    fn from(id: &str) -> Self {
        Self { id: id.into(), parent: None, agent: None }
    }
}
