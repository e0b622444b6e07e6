//! What the store remembers of each session, so that a restart or a fork sends the same bytes.

use rusqlite::{OptionalExtension, Transaction, params};

use super::{Original, Owner, Store, StoreError, Tombstone, millis, projects};
use crate::{
    Hash,
    conversation::Key,
    planner::{Form, FormChanges, FormKind, FormsByKey},
};

pub(crate) struct Record {
    pub state: String,
    pub forms: FormsByKey,
}

impl Store {
    pub(crate) fn state(&self, session: &str) -> Result<Option<String>, StoreError> {
        let mut select = self.db.prepare_cached("SELECT state FROM sessions WHERE id = ?")?;
        Ok(select.query_row([session], |row| row.get(0)).optional()?)
    }

    /// `None` also for a fork that has made no request yet.
    pub(crate) fn record(&self, session: &str) -> Result<Option<Record>, StoreError> {
        if self.is_waiting_fork(session)? {
            return Ok(None);
        }
        let Some(state) = self.state(session)? else { return Ok(None) };
        let mut select = self.db.prepare_cached("SELECT key, text, kind FROM forms WHERE session = ?")?;
        let mut forms = FormsByKey::default();
        for row in select.query_map([session], |row| row.try_into())? {
            let (key, text, kind): (String, String, u8) = row?;
            forms.extend(
                Key::try_from(key).ok().zip(FormKind::from_number(kind).map(|kind| Form::new(kind, &text))),
            );
        }
        Ok(Some(Record { state, forms }))
    }

    /// The project's sessions with their states, most recently used first.
    pub(crate) fn states(&self, project: &str) -> Result<Vec<(String, String)>, StoreError> {
        let mut select = self
            .db
            .prepare("SELECT id, state FROM sessions WHERE project IN (SELECT value FROM json_each(?)) AND NOT deleted ORDER BY used DESC")?;
        Ok(select
            .query_map([projects::keys(&self.db, project)?], |row| row.try_into())?
            .collect::<Result<_, _>>()?)
    }

    pub(crate) fn save_state(
        &mut self,
        owner: Owner,
        state: &str,
        history_keys: &[Key],
    ) -> Result<(), StoreError> {
        self.write(owner, &[], |write| {
            let mut update = write.prepare_cached("UPDATE sessions SET state = ? WHERE id = ?")?;
            update.execute([state, owner.session])?;
            history_keys.iter().try_for_each(|key| add_history_key(write, owner, key))
        })
    }

    /// Stores forms together with their originals, so that no marker is ever on record without its text.
    pub(crate) fn save_forms(
        &mut self,
        owner: Owner,
        originals: &[Original],
        changes: &FormChanges,
    ) -> Result<(), StoreError> {
        self.write(owner, originals, |write| {
            let mut delete = write.prepare_cached("DELETE FROM forms WHERE session = ? AND key = ?")?;
            changes.iter().try_for_each(|(key, form)| match form {
                Some(form) => insert_form(write, owner, key, form),
                None => delete.execute([owner.session, &key.to_string()]).map(drop),
            })
        })
    }

    /// Whether the session refers to this hash, though its original may be gone.
    pub(crate) fn is_referenced_by(&self, session: &str, hash: Hash) -> Result<bool, StoreError> {
        let mut select = self.db.prepare_cached("SELECT 1 FROM refs WHERE session = ? AND hash = ?")?;
        Ok(select.exists([session, &hash.to_string()])?)
    }

    pub(crate) fn referrers(&self, hash: Hash) -> Result<Vec<String>, StoreError> {
        let mut select = self.db.prepare_cached("SELECT session FROM refs WHERE hash = ?")?;
        Ok(select.query_map([hash.to_string()], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// The session that made the latest of `requests`, or else shares most of `contents`. V1 does not say
    /// where a fork came from, and by contents alone a sibling can look closer than the source.
    pub(crate) fn find_source(
        &self,
        project: &str,
        contents: &[Key],
        requests: &[Key],
    ) -> Result<Option<String>, StoreError> {
        let keys = serde_json::Value::from_iter(contents.iter().chain(requests).map(Key::to_string));
        let mut select = self.db.prepare_cached(
            "SELECT session FROM json_each(?1) AS wanted
             CROSS JOIN landmarks ON landmarks.key = wanted.value JOIN sessions ON sessions.id = session
             WHERE project IN (SELECT value FROM json_each(?2)) GROUP BY session
             ORDER BY max(wanted.key) FILTER (WHERE wanted.key >= ?3) DESC NULLS LAST,
                      count(*) DESC, max(used) DESC, max(sessions.rowid) DESC LIMIT 1",
        )?;
        let arguments = params![keys.to_string(), projects::keys(&self.db, project)?, contents.len() as i64];
        Ok(select.query_row(arguments, |row| row.get(0)).optional()?)
    }

    /// Writes the forms of a session, which from now on stands by itself. A fork of a compacted session is given
    /// the references of that `source` which its own history cannot restore.
    pub(crate) fn inherit(
        &mut self,
        owner: Owner,
        source: Option<&str>,
        forms: &FormsByKey,
    ) -> Result<(), StoreError> {
        self.write(owner, &[], |write| {
            let copy =
                "INSERT OR IGNORE INTO refs SELECT ?1, hash, compacted FROM refs WHERE session = ?2
                        AND compacted BETWEEN 1 AND coalesce((SELECT max(made) FROM forks WHERE fork = ?1), compacted)";
            write.execute(copy, params![owner.session, source])?;
            write.execute("DELETE FROM forks WHERE fork = ?", [owner.session])?;
            forms.iter().try_for_each(|(key, form)| insert_form(write, owner, key, form))
        })
    }

    /// Notes that the session's history is about to lose all that it refers to.
    pub(crate) fn mark_compacted(&mut self, owner: Owner) -> Result<(), StoreError> {
        let mark = "UPDATE refs SET compacted = ? WHERE session = ? AND NOT compacted";
        self.write(owner, &[], |write| {
            write.execute(mark, params![millis(owner.now), owner.session]).map(drop)
        })
    }

    /// The file of folds that a session had when it was deleted.
    pub(crate) fn folds_left_by(&self, session: &str) -> Result<Option<String>, StoreError> {
        let tombstone = Tombstone::all_in(&self.folder).into_iter().find(|dead| dead.session == session);
        let mut select = self.db.prepare_cached("SELECT folds FROM sessions WHERE id = ? AND deleted")?;
        let stored: Option<Option<String>> = select.query_row([session], |row| row.get(0)).optional()?;
        Ok(stored.flatten().or(tombstone.and_then(|dead| dead.folds)))
    }
}

fn insert_form(write: &Transaction, owner: Owner, key: &Key, form: &Form) -> rusqlite::Result<()> {
    let mut insert = write.prepare_cached("INSERT OR REPLACE INTO forms VALUES (?, ?, ?, ?)")?;
    insert.execute(params![owner.session, key.to_string(), form.kind as u8, form.stored_text()])?;
    if form.kind.is_cut() { add_history_key(write, owner, key) } else { Ok(()) }
}

/// The table `landmarks` has keys from each session's history, by which a fork finds its source.
fn add_history_key(write: &Transaction, owner: Owner, key: &Key) -> rusqlite::Result<()> {
    let mut insert = write.prepare_cached("INSERT OR IGNORE INTO landmarks VALUES (?, ?)")?;
    insert.execute([&key.to_string(), owner.session]).map(drop)
}
