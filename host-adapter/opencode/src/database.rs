//! The databases that OpenCode keeps its sessions in.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use host_adapter::{Environment, SessionId};
use rusqlite::{Connection, OpenFlags};

use crate::config::Host;

/// Where OpenCode keeps its data.
pub(crate) fn folder(env: &Environment) -> PathBuf {
    env.data_home().join("opencode")
}

/// The file that the user has named, or else that of each release channel.
pub(crate) fn files(env: &Environment) -> Vec<PathBuf> {
    match env.variable("OPENCODE_DB") {
        Some(":memory:") => Vec::new(),
        Some(name) => vec![folder(env).join(name)],
        None => files_in(&folder(env)),
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let is_database = |name: &str| name.starts_with("opencode") && name.ends_with(".db");
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries.filter(|file| is_database(&file.file_name().to_string_lossy()));
    let mut files: Vec<_> = files.map(|file| file.path()).collect();
    files.sort();
    files
}

pub(crate) struct Databases {
    /// The same for all processes that see the same sessions.
    pub name: String,
    /// Where the host's own file is among others, unless the user has named it.
    folder: Option<PathBuf>,
    table: &'static str,
}

impl Databases {
    pub fn of(env: &Environment, version: Host, process_id: &str) -> Self {
        // V2 copies V1's sessions into a table of its own, and from then on each deletes only its own copy.
        let (generation, table) = if version == Host::V2 { ("v2", "session_v2") } else { ("v1", "session") };
        let (name, folder) = match env.variable("OPENCODE_DB") {
            Some(":memory:") => (format!("{generation} in {process_id}"), None),
            Some(path) => (format!("{generation} at {path}"), None),
            None => (generation.into(), Some(folder(env))),
        };
        Self { name, folder, table }
    }

    /// Whether a session that this host lacks may be that of a build from another release channel. Each of those has
    /// a file of its own, and does not say which.
    pub fn may_be_elsewhere(&self, session: &SessionId) -> bool {
        let files = self.folder.as_deref().map(files_in).unwrap_or_default();
        files.len() > 1 && files.iter().any(|file| self.holds(file, session).unwrap_or(true))
    }

    fn holds(&self, file: &Path, session: &SessionId) -> rusqlite::Result<bool> {
        let db = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        db.busy_timeout(Duration::ZERO)?;
        Ok(db.table_exists(None, self.table)?
            && db
                .prepare(&format!("SELECT 1 FROM {} WHERE id = ?", self.table))?
                .exists([session.as_str()])?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_channels_file_casts_doubt_only_on_the_sessions_that_it_holds() {
        let root = tempfile::tempdir().unwrap();
        let env = Environment::inside(&root);
        let folder = env.data_home().join("opencode");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("opencode.db"), "").unwrap();
        let other = Connection::open(folder.join("opencode-local.db")).unwrap();
        other.execute_batch("CREATE TABLE session (id); INSERT INTO session VALUES ('theirs')").unwrap();
        let databases = Databases::of(&env, Host::V1, "");
        assert_eq!(databases.name, "v1");
        assert_eq!(["theirs", "gone"].map(|id| databases.may_be_elsewhere(&id.into())), [true, false]);
    }
}
