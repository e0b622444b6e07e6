//! Keeping the store within its limits.

use std::time::{Duration, SystemTime};

use rusqlite::{Transaction, params};
use serde::Serialize;

use super::{Store, StoreError, seconds};
use crate::Limits;

/// Short forms are small and cannot be made again after an upgrade, so they outlast their originals.
const SESSION_LIFETIME: Duration = Duration::from_hours(180 * 24);
/// How long the record of a session that an earlier format deleted waits for a fork.
const FORK_GRACE: Duration = Duration::from_hours(7 * 24);
/// Ages are counted in days, so a store that has not grown can wait this long.
const BETWEEN_SEARCHES: Duration = Duration::from_mins(1);
/// Rows dropped by one write; a backlog is worked off over several.
const BATCH: i64 = 256;

/// What a store holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Contents {
    /// Originals, of all projects.
    pub originals: u64,
    /// Sessions on record.
    pub sessions: u64,
    /// The size of the database.
    pub bytes: u64,
}

/// Spares most writes the search for what has to go.
#[derive(Debug, Default)]
pub(super) struct Eviction {
    found_nothing_at: Option<SystemTime>,
}

impl Eviction {
    pub fn run_if_due(
        &mut self,
        write: &Transaction,
        limits: &Limits,
        has_grown: bool,
        now: SystemTime,
    ) -> rusqlite::Result<()> {
        let is_recent = |time| now.duration_since(time).is_ok_and(|since| since < BETWEEN_SEARCHES);
        if !has_grown && self.found_nothing_at.is_some_and(is_recent) {
            return Ok(());
        }
        let changes = write.total_changes();
        evict(write, limits, now)?;
        self.found_nothing_at = (write.total_changes() == changes).then_some(now);
        Ok(())
    }
}

fn evict(write: &Transaction, limits: &Limits, now: SystemTime) -> rusqlite::Result<()> {
    let before = |age: Duration| now.checked_sub(age).map_or(0, seconds);
    write
        .prepare_cached(
            "DELETE FROM originals WHERE id IN (SELECT id FROM originals WHERE used < ? LIMIT ?)",
        )?
        .execute([before(limits.unused), BATCH])?;
    write
        .prepare_cached(
            "DELETE FROM sessions WHERE id IN (SELECT id FROM sessions WHERE deleted IN (0, 1) AND used < ? LIMIT 1)",
        )?
        .execute([before(limits.unused.max(SESSION_LIFETIME))])?;
    write
        .prepare_cached("DELETE FROM forks WHERE fork = '' AND source IN (SELECT id FROM sessions WHERE deleted = 1 AND used < ?)")?
        .execute([before(FORK_GRACE)])?;
    let mut drop_oldest = write.prepare_cached(
        "DELETE FROM originals WHERE id = (SELECT id FROM originals ORDER BY used, id LIMIT 1)
         AND (SELECT weight FROM total) > ?",
    )?;
    let cap = i64::try_from(limits.bytes).unwrap_or(i64::MAX);
    for _ in 0..BATCH {
        if drop_oldest.execute(params![cap])? == 0 {
            break;
        }
    }
    Ok(())
}

impl Store {
    /// Counts what the store holds.
    pub fn contents(&self) -> Result<Contents, StoreError> {
        let query =
            "SELECT (SELECT count(*) FROM live_originals), (SELECT count(*) FROM sessions WHERE NOT deleted),
                     page_count * page_size FROM pragma_page_count, pragma_page_size";
        Ok(self.db.query_row(query, [], |row| {
            let count = |column| row.get(column).map(i64::unsigned_abs);
            Ok(Contents { originals: count(0)?, sessions: count(1)?, bytes: count(2)? })
        })?)
    }
}
