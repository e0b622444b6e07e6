//! What the store knows of sessions beyond their requests: which host has them, and which are fresh forks.

use std::time::SystemTime;

use rusqlite::params;

use super::{Owner, Store, StoreError, projects, seconds};
use crate::Hash;

/// How many of the most recently used sessions one round asks about, and how many of the others.
const LOOKED_UP_AT_ONCE: i64 = 48;

impl Store {
    /// Notes a fork that has made no request yet. With no `sources`, it may be a copy of any session of the project.
    pub(crate) fn note_fork(&mut self, fork: Owner, sources: &[&str]) -> Result<(), StoreError> {
        let is_known = self.state(fork.session)?.is_some();
        let mut select = self.db.prepare_cached("SELECT 1 FROM forks WHERE fork = ?")?;
        let has_begun = is_known && !select.exists([fork.session])?;
        drop(select);
        let is_ours = |source: &&str| self.state(source).is_ok_and(|state| state.is_some());
        if has_begun || !is_known && !sources.is_empty() && !sources.iter().any(is_ours) {
            return Ok(());
        }
        self.write(fork, &[], |write| {
            let sources = serde_json::json!(sources).to_string();
            // A copy of a fork that has not begun has that one's sources.
            write.execute(
                "INSERT OR IGNORE INTO forks SELECT ?1, id FROM sessions WHERE id != ?1 AND
                 iif(?2 = '[]', project IN (SELECT value FROM json_each(?3)) AND
                                (NOT deleted OR id IN (SELECT source FROM forks)),
                     id IN (SELECT value FROM json_each(?2)))",
                params![fork.session, sources, projects::keys(write, fork.project)?],
            )?;
            let named = "SELECT value FROM json_each(?2) UNION
                         SELECT source FROM forks WHERE fork IN (SELECT value FROM json_each(?2))";
            write.execute(
                &format!("INSERT OR IGNORE INTO forks SELECT ?1, value FROM ({named})"),
                [fork.session, &sources],
            )?;
            let narrow =
                format!("DELETE FROM forks WHERE fork = ?1 AND ?2 != '[]' AND source NOT IN ({named})");
            write.execute(&narrow, [fork.session, &sources]).map(drop)
        })
    }

    /// Sessions to ask this host about: the most recently used, and those that have waited longest. They include
    /// sessions of no known host, which it may turn out to have.
    pub(crate) fn due_for_look_up(&mut self, now: SystemTime) -> Result<Vec<String>, StoreError> {
        let mut select = self.db.prepare_cached(
            "WITH ours AS (SELECT id, used, looked_up FROM sessions WHERE NOT deleted AND (host = ?1 OR host IS NULL))
             SELECT * FROM (SELECT id FROM ours ORDER BY used DESC LIMIT ?2) UNION
             SELECT * FROM (SELECT id FROM ours ORDER BY looked_up, used LIMIT ?2)",
        )?;
        let due: Vec<String> = select
            .query_map(params![self.host, LOOKED_UP_AT_ONCE], |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        if due.len() as i64 >= LOOKED_UP_AT_ONCE {
            let mark = "UPDATE sessions SET looked_up = ? WHERE id IN (SELECT value FROM json_each(?))";
            self.db.execute(mark, params![seconds(now), serde_json::json!(due).to_string()])?;
        }
        Ok(due)
    }

    /// Whether the session is on record, and if so whether as this host's.
    pub(crate) fn is_of_this_host(&self, session: &str) -> Result<Option<bool>, StoreError> {
        let mut select = self.db.prepare_cached("SELECT host IS ? FROM sessions WHERE id = ?")?;
        Ok(select.query_map(params![self.host, session], |row| row.get(0))?.next().transpose()?)
    }

    /// Notes that this host has a session whose host was unknown.
    pub(crate) fn claim(&mut self, session: &str) -> Result<(), StoreError> {
        if self.is_of_this_host(session)? == Some(false) {
            self.db.execute(
                "UPDATE sessions SET host = ? WHERE id = ? AND host IS NULL",
                params![self.host, session],
            )?;
        }
        Ok(())
    }

    /// This host's sessions that refer to `hash`.
    pub(crate) fn holders(&self, hash: Hash) -> Result<Vec<String>, StoreError> {
        let mut select = self.db.prepare_cached(
            "SELECT id FROM refs JOIN sessions ON id = session WHERE hash = ? AND host = ? AND NOT deleted",
        )?;
        Ok(select
            .query_map(params![hash.to_string(), self.host], |row| row.get(0))?
            .collect::<Result<_, _>>()?)
    }
}
