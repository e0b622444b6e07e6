//! Erases what deleted sessions stored, down to the bytes, in steps that leave other processes room to write.

use std::{
    io,
    path::Path,
    thread,
    time::{Duration, Instant, SystemTime},
};

use rusqlite::{OptionalExtension, Transaction, config::DbConfig, params};

use super::{Store, StoreError, Tombstone, seconds, version};
use crate::{
    files,
    original::{COMPACTED_LABEL, FOLD_LABEL},
    planner::FormKind,
};

/// How long one step holds the write lock, and how long others then have to take it.
const STEP: Duration = Duration::from_millis(50);
const PAUSE: Duration = Duration::from_millis(60);
/// The index is merged in pieces, so that a step can end on time.
const PAGES_PER_MERGE: i64 = 64;
/// Rebuilding the file cannot be done in steps, so a larger one waits until nobody uses it.
const LARGEST_REBUILT: u64 = 32 << 20;

impl Store {
    /// Forgets a session, and erases the originals that no other session refers to.
    pub fn delete_session(&mut self, session: &str) -> Result<(), StoreError> {
        Tombstone::new(session, None).place_in(&self.folder)?;
        self.finish_deletions()
    }

    /// Whether a deletion waits to be carried out.
    pub(crate) fn has_deletions(&self) -> Result<bool, StoreError> {
        Ok(!Tombstone::all_in(&self.folder).is_empty() || !self.unclaimed()?.is_empty())
    }

    /// Carries out every deletion that is noted, and empties the log. After an error or a crash, the next call goes on.
    pub(crate) fn finish_deletions(&mut self) -> Result<(), StoreError> {
        let mut tombstones = Tombstone::all_in(&self.folder);
        for tombstone in &tombstones {
            self.remove_asides(|file| files::contains(file, tombstone.session.as_bytes()))?;
            self.in_steps(|write| erase_some(write, tombstone))?;
        }
        // Those may have been the last forks of earlier ones.
        for session in self.unclaimed()? {
            let tombstone = Tombstone::new(&session, None);
            tombstone.place_in(&self.folder)?;
            self.in_steps(|write| erase_some(write, &tombstone))?;
            tombstones.push(tombstone);
        }
        // A reader can keep the log from being emptied for long, and each rebuild would add to it.
        if !tombstones.is_empty() && self.has_scraps()? {
            self.merge_index()?;
            if self.contents()?.bytes <= LARGEST_REBUILT {
                self.rebuild()?;
            }
        }
        self.empty_log()?;
        Ok(tombstones.iter().try_for_each(|tombstone| tombstone.remove_from(&self.folder))?)
    }

    /// Whether the index or the unused parts of pages may still hold deleted text.
    pub(crate) fn has_scraps(&self) -> Result<bool, StoreError> {
        Ok(self.db.prepare_cached("SELECT has_scraps FROM total")?.query_row([], |row| row.get(0))?)
    }

    /// Removes those scraps, whatever the size of the store, unless a session has written to it since `time`.
    pub(super) fn scrub_if_unused_since(&mut self, time: SystemTime) -> Result<(), StoreError> {
        if self.is_used_since(time)? || !self.has_scraps()? {
            return Ok(());
        }
        self.merge_index()?;
        // The merge can take long enough for someone to return.
        if self.is_used_since(time)? { Ok(()) } else { self.rebuild() }
    }

    fn is_used_since(&self, time: SystemTime) -> rusqlite::Result<bool> {
        self.db.prepare("SELECT 1 FROM sessions WHERE used > ?")?.exists([seconds(time)])
    }

    /// Deleted sessions whose records no fork waits for any more.
    fn unclaimed(&self) -> rusqlite::Result<Vec<String>> {
        self.db
            .prepare_cached("SELECT id FROM sessions WHERE deleted AND id NOT IN (SELECT source FROM forks)")?
            .query_map([], |row| row.get(0))?
            .collect()
    }

    /// Erases every original, the text of every short form, and all that deleted sessions left. With `sessions`,
    /// the others' records go too. Returns how many originals there were.
    pub fn purge(&mut self, sessions: bool) -> Result<u64, StoreError> {
        let tombstones = Tombstone::all_in(&self.folder);
        let write = self.db.transaction()?;
        let erased = write.execute("DELETE FROM originals", [])?;
        write.execute("DELETE FROM sessions WHERE deleted OR ?", [sessions])?;
        for tombstone in &tombstones {
            write.execute("DELETE FROM sessions WHERE id = ?", [&tombstone.session])?;
        }
        write.execute("INSERT INTO words (words) VALUES ('delete-all')", [])?;
        blank_forms(&write, None)?;
        write.commit()?;
        self.remove_asides(|_| true)?;
        self.merge_index()?;
        self.rebuild()?;
        self.empty_log()?;
        tombstones.iter().try_for_each(|tombstone| tombstone.remove_from(&self.folder))?;
        Ok(erased as u64)
    }

    /// Removes the damaged stores that were moved aside, if one of their files is `wanted` gone.
    fn remove_asides(&self, wanted: impl Fn(&Path) -> bool) -> io::Result<()> {
        let asides = files::asides_of(&Self::path_in(&self.folder));
        let is_wanted = asides.iter().any(|file| wanted(file));
        if is_wanted { asides.iter().try_for_each(|file| files::remove(file)) } else { Ok(()) }
    }

    /// Takes deleted text out of the index.
    fn merge_index(&mut self) -> Result<(), StoreError> {
        // The index only marks a deleted row, until it is merged. A merge that was under way may need a second.
        for _ in 0..2 {
            let mut pages = -PAGES_PER_MERGE;
            self.in_steps(|write| {
                let before = write.total_changes();
                write.execute("INSERT INTO words (words, rank) VALUES ('merge', ?)", [pages])?;
                pages = PAGES_PER_MERGE;
                Ok(write.total_changes() - before > 1)
            })?;
        }
        Ok(())
    }

    /// Takes deleted text out of the unused parts of pages, where SQLite leaves copies of the rows that it moves.
    fn rebuild(&self) -> Result<(), StoreError> {
        Ok(self.db.execute_batch("VACUUM; UPDATE total SET has_scraps = 0")?)
    }

    /// Moves the log into the database. Only the last pass holds up writers, and it has nothing left to wait for.
    fn empty_log(&self) -> Result<(), StoreError> {
        self.db.execute_batch("PRAGMA synchronous = NORMAL")?;
        self.db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        let pass = || self.db.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |row| row.get::<_, i64>(1));
        pass()?;
        if pass()? != pass()? {
            return Err(StoreError::InUse);
        }
        match self.db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
            true => Err(StoreError::InUse),
            false => Ok(()),
        }
    }

    /// Repeats `work` for as long as it says that there is more.
    fn in_steps(
        &mut self,
        mut work: impl FnMut(&Transaction) -> rusqlite::Result<bool>,
    ) -> Result<(), StoreError> {
        loop {
            let (write, start, mut has_more) = (self.db.transaction()?, Instant::now(), true);
            version(&write)?;
            while has_more && start.elapsed() < STEP {
                has_more = work(&write)?;
            }
            write.commit()?;
            if !has_more {
                return Ok(());
            }
            thread::sleep(PAUSE);
        }
    }
}

/// Erases a few rows of a session, and says whether there are more. A fork that has made no request yet is left
/// what its own history cannot supply.
fn erase_some(write: &Transaction, tombstone: &Tombstone) -> rusqlite::Result<bool> {
    let session = &tombstone.session;
    write.prepare_cached("DELETE FROM forks WHERE fork = ?")?.execute([session])?;
    let mut latest_fork = write.prepare_cached("SELECT max(made) FROM forks WHERE source = ?")?;
    let forked: Option<i64> = latest_fork.query_row([session], |row| row.get(0))?;
    write
        .prepare_cached("UPDATE sessions SET deleted = 1, folds = ? WHERE id = ? AND NOT deleted")?
        .execute(params![tombstone.folds, session])?;
    let mut next =
        write.prepare_cached("SELECT hash FROM refs WHERE session = ? AND compacted NOT BETWEEN 1 AND ?")?;
    if let Some(hash) =
        next.query_row(params![session, forked.unwrap_or(0)], |row| row.get::<_, String>(0)).optional()?
    {
        write.prepare_cached("DELETE FROM refs WHERE session = ? AND hash = ?")?.execute([session, &hash])?;
        write
            .prepare_cached(
                "UPDATE originals SET label = substr(label, 1, instr(label || ' ', ' ') - 1)
                 WHERE hash = ?2 AND coalesce(labelled_by, ?1) = ?1 AND label NOT IN (?3, ?4)",
            )?
            .execute([session, &hash, COMPACTED_LABEL, FOLD_LABEL])?;
        write.prepare_cached("UPDATE total SET has_scraps = 1")?.execute([])?;
        return Ok(true);
    }
    if forked.is_some() {
        return blank_forms(write, Some(session)).map(|()| false);
    }
    let drop_forms = "DELETE FROM forms WHERE rowid IN (SELECT rowid FROM forms WHERE session = ? LIMIT 64)";
    if write.prepare_cached(drop_forms)?.execute([session])? > 0 {
        return Ok(true);
    }
    write.execute("DELETE FROM sessions WHERE id = ?", [session]).map(|_| false)
}

/// Erases the text of one session's forms, or of all. A session makes it again from its own history.
fn blank_forms(write: &Transaction, session: Option<&str>) -> rusqlite::Result<()> {
    // The host's reminder holds nothing of the user's, nor does a stub that is only a marker.
    let blank = "UPDATE forms SET text = '' WHERE session = coalesce(?1, session) AND text != ''
                 AND kind != ?2 AND (kind != ?3 OR instr(text, char(10)))";
    write.execute(blank, params![session, FormKind::Reminder as u8, FormKind::Stub as u8]).map(drop)
}
