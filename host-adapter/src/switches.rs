//! The plugins that the user has switched off in a session. Each session that has any keeps them in a file.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use host_adapter_files::{Journal, JournalError, file_name_for};
use lru::LruCache;
use serde::{Deserialize, Serialize};

use crate::{Environment, SessionId};

const FORMAT: u32 = 1;
/// Others are read from their files again.
const SESSIONS_IN_MEMORY: NonZeroUsize = NonZeroUsize::new(64).expect("not zero");

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Switch {
    On(String),
    Off(String),
}

/// Why a plugin could not be switched.
#[derive(Debug, thiserror::Error)]
pub enum SwitchError {
    /// No plugin of this name has loaded.
    #[error("it is not loaded")]
    NotLoaded,
    /// The switch could not be stored.
    #[error(transparent)]
    Storage(#[from] JournalError),
}

/// Sessions here are top-level ones.
pub(crate) struct Switches {
    /// `None` leaves every plugin on.
    folder: Option<PathBuf>,
    off: LruCache<SessionId, BTreeSet<String>>,
}

impl Default for Switches {
    fn default() -> Self {
        Self { folder: None, off: LruCache::new(SESSIONS_IN_MEMORY) }
    }
}

impl Switches {
    pub fn new(env: &Environment, bundle: &str) -> Self {
        Self { folder: (!env.is_rehearsal).then(|| env.switches_dir(bundle)), ..Self::default() }
    }

    pub fn is_off(&mut self, plugin: &str, session: &SessionId) -> bool {
        if let Some(off) = self.off.get(session) {
            return off.contains(plugin);
        }
        let mut off = BTreeSet::new();
        for switch in self.journal(session).and_then(|mut file| file.read_new().ok()).unwrap_or_default() {
            match switch {
                Switch::Off(plugin) => off.insert(plugin),
                Switch::On(plugin) => off.remove(&plugin),
            };
        }
        self.off.get_or_insert(session.clone(), || off).contains(plugin)
    }

    pub fn set(&mut self, plugin: &str, session: &SessionId, is_on: bool) -> Result<(), JournalError> {
        self.reread(session);
        let switch = if is_on { Switch::On(plugin.into()) } else { Switch::Off(plugin.into()) };
        self.journal(session).map_or(Ok(()), |journal| journal.append(&switch))
    }

    /// Another process may have had the session meanwhile.
    pub fn reread(&mut self, session: &SessionId) {
        self.off.pop(session);
    }

    /// The file holds only plugins' names, so one that resists is left.
    pub fn delete(&mut self, session: &SessionId) {
        self.reread(session);
        self.journal(session).map(Journal::remove);
    }

    fn journal(&self, session: &SessionId) -> Option<Journal<Switch>> {
        let name = format!("{}.jsonl", file_name_for(session.as_str()));
        Some(Journal::at(self.folder.as_ref()?.join(name), FORMAT))
    }
}
