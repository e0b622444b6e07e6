//! The store's errors, apart from the store so that modules which do not use it can pass them on.

use std::io;

use rusqlite::ErrorCode;

/// The newest format of the store.
pub(crate) const STORE_VERSION: i64 = 4;

/// Why the store could not be used.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// A later release wrote the file, which is left as it is.
    #[error("it has format {0}, and this version reads up to {STORE_VERSION}; upgrade Frugal")]
    Newer(i64),
    /// The file is not a usable database.
    #[error("it is damaged ({0})")]
    Damaged(rusqlite::Error),
    /// One text is larger than the cap on the whole store.
    #[error("a text of {0} bytes does not fit under its size cap")]
    TooLarge(usize),
    /// The database is locked, full or read-only.
    #[error("{0}")]
    Database(rusqlite::Error),
    /// Another process kept reading or writing.
    #[error("another program has it locked")]
    InUse,
    /// The folder or the file could not be made.
    #[error("{0}")]
    Io(#[from] io::Error),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged(error),
            _ => Self::Database(error),
        }
    }
}
