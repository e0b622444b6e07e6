//! Read-only connections to a database that OpenCode may be using.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags};

/// OpenCode's writes do not hold up a reader, but its recovery from a crash does.
const LOCK_WAIT: Duration = Duration::from_secs(5);

/// Whether any process has the file open.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Live,
    Closed { changed: Option<SystemTime> },
}

/// Keeps a connection for each thread that has needed one.
pub struct Connections {
    file: PathBuf,
    log: PathBuf,
    spare: Mutex<Vec<(Use, Connection)>>,
}

impl Connections {
    pub fn to(file: &Path) -> Self {
        // SQLite keeps the log beside the file that a link leads to.
        let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
        let mut log = file.clone().into_os_string();
        log.push("-wal");
        Self { file, log: log.into(), spare: Mutex::default() }
    }

    /// Runs `read` on one moment's state. Keep it short: OpenCode cannot empty its log meanwhile.
    pub fn read<T, E: From<rusqlite::Error>>(
        &self,
        read: impl FnOnce(&Connection) -> Result<T, E>,
    ) -> Result<T, E> {
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let (now, known) = (self.present_use(), spare().pop());
        let mut db = match known {
            Some((then, db)) if then == now => db,
            _ => self.open(now)?,
        };
        let result = read(&*db.transaction()?);
        spare().push((now, db));
        result
    }

    fn present_use(&self) -> Use {
        if self.log.exists() {
            return Use::Live;
        }
        Use::Closed { changed: self.file.metadata().and_then(|file| file.modified()).ok() }
    }

    /// A closed file is opened as immutable, since even a read-only connection would create a log beside it.
    fn open(&self, present: Use) -> rusqlite::Result<Connection> {
        let flags =
            OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let path = percent_encode(self.file.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        let db =
            Connection::open_with_flags(format!("file:{path}?immutable={}", present != Use::Live), flags)?;
        db.busy_timeout(LOCK_WAIT)?;
        db.execute_batch("PRAGMA temp_store = MEMORY")?;
        Ok(db)
    }
}
