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
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Session {
    /// Its id.
    pub id: SessionId,
    /// For a subagent, the session that started it. A fork has none.
    pub parent: Option<SessionId>,
    /// For a subagent's subagent, the session that the user talks in. See [`Self::root`].
    pub topmost_parent: Option<SessionId>,
    /// The agent of its latest request, once there has been one.
    pub agent: Option<String>,
}

impl Session {
    /// The session that the user talks in: this one, or a subagent's topmost parent.
    pub fn root(&self) -> &SessionId {
        self.topmost_parent.as_ref().or(self.parent.as_ref()).unwrap_or(&self.id)
    }
}

impl From<&str> for Session {
    /// A top-level session whose agent is unknown.
    fn from(id: &str) -> Self {
        Self { id: id.into(), parent: None, topmost_parent: None, agent: None }
    }
}
