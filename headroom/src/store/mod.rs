//! Originals and the short forms sent for them, in one SQLite file that several processes share.

mod erasure;
mod eviction;
pub(crate) mod handle;
mod hosts;
mod inspection;
mod maintenance;
mod projects;
mod search;
pub(crate) mod sessions;
mod tombstones;
mod words;

use std::{
    fs::TryLockError,
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, config::DbConfig, params};

use self::eviction::Eviction;
pub(crate) use self::tombstones::Tombstone;
pub use self::{eviction::Contents, inspection::past_savings, search::Hit};
use crate::{Config, Hash, Limits, Original, StoreError, files, limits, store_error::STORE_VERSION};

/// What takes a store from each format to the next. An empty file has format 0.
const MIGRATIONS: [&str; STORE_VERSION as usize] = [
    include_str!("schema/1.sql"),
    include_str!("schema/2.sql"),
    include_str!("schema/3.sql"),
    include_str!("schema/4.sql"),
];
const FILE_NAME: &str = "originals.db";
/// Long enough for another process's write, and short enough not to hold up a request.
const LOCK_WAIT: Duration = Duration::from_millis(400);
/// Room for the statements that each request uses, so that they are prepared once.
const CACHED_STATEMENTS: usize = 32;
/// Enough for the indexes. SQLite's default would fill with originals, which the system has cached already.
const PAGE_CACHE_KIB: i64 = 512;
/// A file lock has no timeout, so it is tried this often.
const LOCK_POLL: Duration = Duration::from_millis(5);

/// On whose behalf, and when, the store is used.
#[derive(Clone, Copy, Debug)]
pub struct Owner<'a> {
    /// Searches stay within one project.
    pub project: &'a str,
    /// An original is dropped with the last session that refers to it.
    pub session: &'a str,
    /// The time of use.
    pub now: SystemTime,
}

impl<'a> Owner<'a> {
    pub(crate) fn new(config: &'a Config, session: &'a str, now: SystemTime) -> Self {
        Self { project: config.project_key(), session, now }
    }
}

/// An open store.
#[derive(Debug)]
pub struct Store {
    db: Connection,
    folder: PathBuf,
    limits: Limits,
    /// The host's database that has the sessions which write here.
    host: Option<String>,
    eviction: Eviction,
}

/// Who uses a connection.
#[derive(Clone, Copy, PartialEq, Eq)]
enum User {
    Patient,
    /// One that must never wait for the disk. It leaves that to the [`maintenance`] thread.
    Request,
}

impl Store {
    /// The database file in `folder`.
    pub fn path_in(folder: &Path) -> PathBuf {
        folder.join(FILE_NAME)
    }

    /// Opens the store in `folder`, creating both if need be.
    pub fn open(folder: &Path, limits: Limits) -> Result<Self, StoreError> {
        Self::open_for(User::Patient, folder, limits)
    }

    fn open_for(user: User, folder: &Path, limits: Limits) -> Result<Self, StoreError> {
        let path = Self::path_in(folder);
        host_adapter_files::create_private_folder(folder)?;
        files::create_private_file(&path)?;
        let mut db = Connection::open(&path)?;
        db.busy_timeout(LOCK_WAIT)?;
        db.set_transaction_behavior(TransactionBehavior::Immediate);
        db.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        // Otherwise a statement with `LIMIT ?` is compiled anew each time that it runs.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        let is_outdated = version(&db)? < STORE_VERSION;
        // A power cut may lose the last writes, which the host's history restores.
        db.execute_batch(match user {
            User::Patient => "PRAGMA synchronous = NORMAL",
            User::Request => "PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 0",
        })?;
        db.execute_batch("PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 8388608")?;
        db.pragma_update(None, "cache_size", -PAGE_CACHE_KIB)?;
        // The last connection to close would move the log into the database, and not wait until that is safe.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, user == User::Request)?;
        if is_outdated {
            migrate(&mut db, folder, user)?;
        }
        Ok(Self { db, folder: folder.into(), limits, host: None, eviction: Eviction::default() })
    }

    /// Keeps `originals` for a session: all of them, or none.
    pub fn save(&mut self, owner: Owner, originals: &[Original]) -> Result<(), StoreError> {
        self.write(owner, originals, |_| Ok(()))
    }

    fn write(
        &mut self,
        owner: Owner,
        originals: &[Original],
        more: impl FnOnce(&Transaction) -> rusqlite::Result<()>,
    ) -> Result<(), StoreError> {
        if let Some(large) = originals.iter().find(|original| !self.limits.admits(original.text)) {
            return Err(StoreError::TooLarge(large.text.len()));
        }
        let write = self.db.transaction()?;
        // Another process may have upgraded the file since it was opened.
        version(&write)?;
        write
            .prepare_cached(
                "INSERT INTO sessions (id, project, used, state) VALUES (?1, ?2, ?3, '{}')
                 ON CONFLICT DO UPDATE SET project = ?2, used = ?3, deleted = 0",
            )?
            .execute(params![owner.session, owner.project, seconds(owner.now)])?;
        hosts::claim(&write, owner.session, self.host.as_deref())?;
        for original in originals {
            insert(&write, owner, original)?;
        }
        more(&write)?;
        self.eviction.run_if_due(&write, &self.limits, !originals.is_empty(), owner.now)?;
        Ok(write.commit()?)
    }

    /// The original with this hash, from whichever project.
    pub fn get(&self, hash: Hash) -> Result<Option<String>, StoreError> {
        if !self.is_referenced(hash)? {
            return Ok(None);
        }
        let query = "SELECT text FROM originals JOIN bodies USING (id) WHERE hash = ?";
        Ok(self.db.prepare_cached(query)?.query_row([hash.to_string()], |row| row.get(0)).optional()?)
    }

    pub(crate) fn label(&self, hash: Hash) -> Result<Option<String>, StoreError> {
        let mut select = self.db.prepare_cached("SELECT label FROM originals WHERE hash = ?")?;
        Ok(select.query_row([hash.to_string()], |row| row.get(0)).optional()?)
    }

    /// Whether a session refers to this hash, though its original may be gone.
    pub fn is_referenced(&self, hash: Hash) -> Result<bool, StoreError> {
        Ok(Reach::new(self, None)?.covers(&self.db, hash)?)
    }

    /// Whether the owner's session refers to this hash, or another of its project.
    pub(crate) fn is_within_reach(&self, owner: Owner, hash: Hash) -> Result<bool, StoreError> {
        Ok(self.is_referenced_by(owner.session, hash)?
            || Reach::new(self, Some(owner.project))?.covers(&self.db, hash)?)
    }

    /// Marks an original as used, which puts off its eviction.
    pub fn renew(&self, hash: Hash, now: SystemTime) -> Result<(), StoreError> {
        Ok(renew(&self.db, hash, now).map(drop)?)
    }

    /// Marks originals as used by a session, and returns those that the store does not hold for its project.
    pub fn touch(&mut self, owner: Owner, hashes: &[Hash]) -> Result<Vec<Hash>, StoreError> {
        let (mut missing, reach) = (Vec::new(), Reach::new(self, Some(owner.project))?);
        self.write(owner, &[], |write| {
            let mut select = write.prepare_cached(
                "SELECT 1 FROM originals WHERE hash = ? AND project IN (SELECT value FROM json_each(?))",
            )?;
            for &hash in hashes {
                let is_live = reach.covers(write, hash)? && renew(write, hash, owner.now)? > 0;
                match is_live && select.exists(params![hash.to_string(), reach.projects])? {
                    true => refer(write, owner, hash)?,
                    false => missing.push(hash),
                }
            }
            Ok(())
        })?;
        Ok(missing)
    }
}

/// The sessions whose originals may be seen: those that are not deleted, in one project or in all.
struct Reach {
    /// Both are JSON lists.
    projects: Option<String>,
    dying: String,
    /// A session that this host has deleted is out of its reach, though another host still has it.
    host: Option<String>,
}

impl Reach {
    fn new(Store { db, folder, host, .. }: &Store, project: Option<&str>) -> rusqlite::Result<Self> {
        let dying =
            serde_json::Value::from_iter(Tombstone::all_in(folder).into_iter().map(|dead| dead.session));
        Ok(Self {
            projects: project.map(|project| projects::keys(db, project)).transpose()?,
            dying: dying.to_string(),
            host: host.clone(),
        })
    }

    fn covers(&self, db: &Connection, hash: Hash) -> rusqlite::Result<bool> {
        db.prepare_cached(
            "SELECT 1 FROM refs JOIN sessions ON id = session
             WHERE hash = ?1 AND NOT deleted AND id NOT IN (SELECT value FROM json_each(?2))
             AND (?3 IS NULL OR project IN (SELECT value FROM json_each(?3)))
             AND NOT EXISTS (SELECT 1 FROM claims WHERE claims.session = id AND host = ?4 AND gone)",
        )?
        .exists(params![hash.to_string(), self.dying, self.projects, self.host])
    }
}

fn version(db: &Connection) -> Result<i64, StoreError> {
    match db.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get(0))? {
        newer if newer > STORE_VERSION => Err(StoreError::Newer(newer)),
        version => Ok(version),
    }
}

fn migrate(db: &mut Connection, folder: &Path, user: User) -> Result<(), StoreError> {
    // SQLite does not wait for its lock when it switches to WAL, so processes that start together take turns.
    let turn = folder.join("setup.lock");
    files::create_private_file(&turn)?;
    let turn = std::fs::File::open(turn)?;
    let start = Instant::now();
    while user == User::Request && matches!(turn.try_lock(), Err(TryLockError::WouldBlock)) {
        if start.elapsed() > LOCK_WAIT {
            return Err(StoreError::InUse);
        }
        std::thread::sleep(LOCK_POLL);
    }
    if user == User::Patient {
        turn.lock()?;
    }
    if version(db)? == 0 {
        db.execute_batch("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL")?;
    }
    let write = db.transaction()?;
    for migration in MIGRATIONS.iter().skip(usize::try_from(version(&write)?).unwrap_or(0)) {
        write.execute_batch(migration)?;
    }
    write.pragma_update(None, "user_version", STORE_VERSION)?;
    Ok(write.commit()?)
}

fn insert(write: &Transaction, owner: Owner, original: &Original) -> rusqlite::Result<()> {
    let (hash, now) = (original.hash.to_string(), seconds(owner.now));
    refer(write, owner, original.hash)?;
    let touch = "UPDATE originals SET used = ? WHERE hash = ? AND project = ?";
    if write.prepare_cached(touch)?.execute(params![now, hash, owner.project])? > 0 {
        return Ok(());
    }
    let weight = limits::weight(original.text) as i64;
    let id = write
        .prepare_cached("INSERT INTO originals (hash, project, label, labelled_by, weight, used) VALUES (?, ?, ?, ?, ?, ?)")?
        .insert(params![hash, owner.project, original.label, owner.session, weight, now])?;
    write.prepare_cached("INSERT INTO bodies VALUES (?, ?)")?.execute(params![id, original.text])?;
    let words = words::to_index(owner.project, original.text);
    write.prepare_cached("INSERT INTO words (rowid, text) VALUES (?, ?)")?.execute(params![id, words])?;
    Ok(())
}

fn renew(db: &Connection, hash: Hash, now: SystemTime) -> rusqlite::Result<usize> {
    db.prepare_cached("UPDATE originals SET used = ? WHERE hash = ?")?
        .execute(params![seconds(now), hash.to_string()])
}

fn refer(write: &Transaction, owner: Owner, hash: Hash) -> rusqlite::Result<()> {
    let mut insert = write.prepare_cached("INSERT OR IGNORE INTO refs (session, hash) VALUES (?, ?)")?;
    insert.execute([owner.session, &hash.to_string()]).map(drop)
}

fn seconds(time: SystemTime) -> i64 {
    millis(time) / 1000
}

fn millis(time: SystemTime) -> i64 {
    time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}
