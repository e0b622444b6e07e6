//! Reads that leave the store as it is, even one of an earlier format, which an older engine may still be using.

use std::path::Path;

use rusqlite::{Connection, OpenFlags};

use super::{LOCK_WAIT, STORE_VERSION, Store, StoreError, version};
use crate::{Status, planner::State};

/// The status, with the net saving, of every session, of any project, in the store in `folder`.
pub fn past_savings(folder: &Path) -> Result<Vec<(String, Status)>, StoreError> {
    let path = Store::path_in(folder);
    if !path.exists() {
        return Ok(Vec::new());
    }
    let db = open_without_migrating(&path)?;
    if version(&db)? == 0 {
        return Ok(Vec::new());
    }
    let mut savings = Vec::new();
    for row in
        db.prepare("SELECT id, state FROM sessions WHERE NOT deleted")?.query_map([], |row| row.try_into())?
    {
        let (session, state): (String, String) = row?;
        let status = State::parse(&state).status();
        if status.requests > 0 {
            savings.push((session, status));
        }
    }
    Ok(savings)
}

impl Store {
    /// Whether opening the store in `folder` would migrate it.
    pub fn needs_migration(folder: &Path) -> Result<bool, StoreError> {
        Ok(version(&open_without_migrating(&Self::path_in(folder))?)? < STORE_VERSION)
    }
}

fn open_without_migrating(path: &Path) -> Result<Connection, StoreError> {
    // A read-only connection leaves behind any log that it has to create, and a writable one removes any that it finds.
    let has_log = path.with_extension("db-wal").exists();
    let flags = if has_log { OpenFlags::SQLITE_OPEN_READ_ONLY } else { OpenFlags::SQLITE_OPEN_READ_WRITE };
    let db = Connection::open_with_flags(path, flags)?;
    db.busy_timeout(LOCK_WAIT)?;
    Ok(db)
}
