//! What the store knows of sessions beyond their requests: which host has them, and which are fresh forks.

use std::time::SystemTime;

use rusqlite::{Connection, params};

use super::{Owner, Store, StoreError, millis, projects, seconds};
use crate::Hash;

/// How many of the most recently used sessions one round asks about, and how many of the others.
const LOOKED_UP_AT_ONCE: i64 = 48;

#[derive(Clone, Copy)]
pub(crate) struct Claims {
    pub ours: bool,
    pub others: bool,
}

impl Store {
    /// Notes a fork that has made no request yet. With no `sources`, it may be a copy of any session of the project.
    pub(crate) fn note_fork(&mut self, fork: Owner, sources: &[&str]) -> Result<(), StoreError> {
        let is_known = self.state(fork.session)?.is_some();
        let has_begun = is_known && !self.is_waiting_fork(fork.session)?;
        let is_ours = |source: &&str| self.state(source).is_ok_and(|state| state.is_some());
        if has_begun || !is_known && !sources.is_empty() && !sources.iter().any(is_ours) {
            return Ok(());
        }
        self.write(fork, &[], |write| {
            let (session, made) = (fork.session, millis(fork.now));
            if sources.is_empty() {
                let any = "INSERT OR IGNORE INTO forks SELECT ?1, id, ?3 FROM sessions
                           WHERE id != ?1 AND project IN (SELECT value FROM json_each(?2))
                           AND (NOT deleted OR id IN (SELECT source FROM forks))";
                return write
                    .execute(any, params![session, projects::keys(write, fork.project)?, made])
                    .map(drop);
            }
            // A copy of a fork that has not begun has that one's sources too.
            let named = "SELECT value FROM json_each(?2) UNION
                         SELECT source FROM forks WHERE fork IN (SELECT value FROM json_each(?2))";
            let sources = serde_json::json!(sources).to_string();
            write.execute(
                &format!("INSERT OR IGNORE INTO forks SELECT ?1, value, ?3 FROM ({named})"),
                params![session, sources, made],
            )?;
            write
                .execute(
                    &format!("DELETE FROM forks WHERE fork = ?1 AND source NOT IN ({named})"),
                    [session, &sources],
                )
                .map(drop)
        })
    }

    /// Whether it is a fork that has made no request yet.
    pub(super) fn is_waiting_fork(&self, session: &str) -> rusqlite::Result<bool> {
        self.db.prepare_cached("SELECT 1 FROM forks WHERE fork = ?")?.exists([session])
    }

    /// Sessions to ask this host about: the most recently used, and those that have waited longest. They include
    /// other hosts' sessions, of which it may have copies.
    pub(crate) fn due_for_look_up(&mut self, now: SystemTime) -> Result<Vec<String>, StoreError> {
        let mut select = self.db.prepare_cached(
            "WITH ours AS (SELECT id, used, looked_up FROM sessions WHERE NOT deleted)
             SELECT * FROM (SELECT id FROM ours ORDER BY used DESC LIMIT ?1) UNION
             SELECT * FROM (SELECT id FROM ours ORDER BY looked_up, used LIMIT ?1)",
        )?;
        let due: Vec<String> =
            select.query_map([LOOKED_UP_AT_ONCE], |row| row.get(0))?.collect::<Result<_, _>>()?;
        if due.len() as i64 >= LOOKED_UP_AT_ONCE {
            let mark = "UPDATE sessions SET looked_up = ? WHERE id IN (SELECT value FROM json_each(?))";
            self.db.execute(mark, params![seconds(now), serde_json::json!(due).to_string()])?;
        }
        Ok(due)
    }

    /// Whether this host has had the session, and whether another still has it.
    pub(crate) fn claims(&self, session: &str) -> Result<Claims, StoreError> {
        let mut select = self.db.prepare_cached(
            "SELECT total(host = ?2) > 0, total(host != ?2) > 0 FROM claims WHERE session = ?1 AND NOT gone",
        )?;
        Ok(select.query_row(params![session, self.host], |row| {
            Ok(Claims { ours: row.get(0)?, others: row.get(1)? })
        })?)
    }

    /// Notes that this host has a session that is on record.
    pub(crate) fn claim(&mut self, session: &str) -> Result<(), StoreError> {
        if !self.claims(session)?.ours && self.state(session)?.is_some() {
            claim(&self.db, session, self.host.as_deref())?;
        }
        Ok(())
    }

    /// Notes that this host has deleted its copy of a session.
    pub(crate) fn disclaim(&mut self, session: &str) -> Result<(), StoreError> {
        Ok(self
            .db
            .execute("INSERT OR REPLACE INTO claims VALUES (?, ?, 1)", params![session, self.host])
            .map(drop)?)
    }

    /// This host's sessions that refer to `hash`.
    pub(crate) fn holders(&self, hash: Hash) -> Result<Vec<String>, StoreError> {
        let mut select = self.db.prepare_cached(
            "SELECT id FROM refs JOIN claims USING (session) JOIN sessions ON id = session
             WHERE hash = ? AND host = ? AND NOT gone AND NOT deleted",
        )?;
        Ok(select
            .query_map(params![hash.to_string(), self.host], |row| row.get(0))?
            .collect::<Result<_, _>>()?)
    }
}

pub(super) fn claim(db: &Connection, session: &str, host: Option<&str>) -> rusqlite::Result<()> {
    let mut insert = db.prepare_cached(
        "INSERT INTO claims SELECT ?1, ?2, 0 WHERE ?2 IS NOT NULL ON CONFLICT DO UPDATE SET gone = 0 WHERE gone",
    )?;
    insert.execute(params![session, host]).map(drop)
}
