use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

/// What happens to a message that is sent while its session is busy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "plugin", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// It passes untouched, and joins the running turn.
    #[default]
    Immediate,
    /// It waits until the turn ends, and gets a turn of its own.
    Hold,
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Immediate => "immediate",
            Self::Hold => "hold",
        })
    }
}

/// A project's mode, and the sessions that have one of their own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Modes {
    project: Mode,
    sessions: BTreeMap<String, Mode>,
}

impl Modes {
    /// Puts every session in `mode`.
    pub fn all(mode: Mode) -> Self {
        Self { project: mode, sessions: BTreeMap::new() }
    }

    /// The mode of `session`.
    pub fn of(&self, session: &str) -> Mode {
        self.sessions.get(session).copied().unwrap_or(self.project)
    }

    /// The mode of the sessions that have none of their own.
    pub fn project(&self) -> Mode {
        self.project
    }

    /// Puts `session` alone in `mode`.
    pub fn set(&mut self, session: &str, mode: Mode) {
        if mode == self.project {
            self.sessions.remove(session);
        } else {
            self.sessions.insert(session.to_owned(), mode);
        }
    }
}
