//! Which originals belong to a project, wherever its folder has moved.

use rusqlite::{Connection, OptionalExtension, params};

use super::{Store, StoreError};
use crate::ProjectIdentity;

/// The keys under which `project` has stored things, as a JSON list.
pub(super) fn keys(db: &Connection, project: &str) -> rusqlite::Result<String> {
    db.prepare_cached(
        "SELECT json_group_array(key) FROM
         (SELECT key FROM projects WHERE place = (SELECT place FROM projects WHERE key = ?1) UNION SELECT ?1)",
    )?
    .query_row([project], |row| row.get(0))
}

impl Store {
    /// Notes where a project is now. `path` is its key wherever it had no identity, as in earlier formats.
    pub(crate) fn locate(&mut self, identity: &ProjectIdentity, path: &str) -> Result<(), StoreError> {
        let ProjectIdentity { key, place } = identity;
        let place_of = |key: &str| {
            self.db
                .query_row("SELECT place FROM projects WHERE key = ?", [key], |row| row.get::<_, String>(0))
                .optional()
        };
        let earlier_place = place_of(key)?;
        if earlier_place.as_ref() == Some(place) && place_of(path)?.is_some() {
            return Ok(());
        }
        let write = self.db.transaction()?;
        // A project that has since come to the old place stays there.
        write.execute(
            "UPDATE projects SET place = ?1 WHERE place = ?2
             AND (rowid <= (SELECT rowid FROM projects WHERE key = ?3) OR key = ?2)",
            params![place, earlier_place, key],
        )?;
        write.execute("INSERT OR IGNORE INTO projects VALUES (?1, ?3), (?2, ?3)", [path, key, place])?;
        Ok(write.commit()?)
    }
}
