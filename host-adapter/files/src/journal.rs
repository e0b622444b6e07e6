//! A file of JSON lines that several processes add to without a lock.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::{create_private_folder, private_file_options};

/// Why a journal could not be written or read.
#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    /// The file system refused.
    #[error("cannot use {}: {source}", path.display())]
    Io {
        /// The journal.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// A line comes from a later release.
    #[error("{} has format {version}, which this release cannot read", path.display())]
    Newer {
        /// The journal.
        path: PathBuf,
        /// The line's format.
        version: u32,
    },
}

#[derive(Serialize, Deserialize)]
struct Line<T> {
    version: u32,
    entry: T,
}

/// Entries of type `T`, each on a line with the version of its format.
///
/// An entry is one write at the end of the file, so writers need no lock. It survives a crash of the process, but is
/// not synced: a power cut may cost the last ones.
#[derive(Debug)]
pub struct Journal<T> {
    path: PathBuf,
    version: u32,
    bytes_read: u64,
    entries: PhantomData<fn(T)>,
}

impl<T: Serialize + DeserializeOwned> Journal<T> {
    /// The journal at `path`, which is created with its first entry.
    pub fn at(path: impl Into<PathBuf>, version: u32) -> Self {
        Self { path: path.into(), version, bytes_read: 0, entries: PhantomData }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Adds an entry.
    pub fn append(&self, entry: &T) -> Result<(), JournalError> {
        self.write_line(entry).map_err(|source| self.io_error(source))
    }

    /// The entries that anyone has added since the last call. A line that a full disk cut short is skipped.
    pub fn read_new(&mut self) -> Result<Vec<T>, JournalError> {
        let bytes = self.unread_bytes().map_err(|source| self.io_error(source))?;
        let mut entries = Vec::new();
        let mut consumed = 0;
        for line in bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n")) {
            consumed += line.len() as u64;
            match serde_json::from_slice::<Line<IgnoredAny>>(line) {
                Ok(Line { version, .. }) if version > self.version => {
                    return Err(JournalError::Newer { path: self.path.clone(), version });
                }
                _ => entries.extend(serde_json::from_slice::<Line<T>>(line).map(|line| line.entry)),
            }
        }
        self.bytes_read += consumed;
        Ok(entries)
    }

    /// Deletes the file, if there is one.
    pub fn remove(self) -> Result<(), JournalError> {
        match fs::remove_file(&self.path) {
            Err(error) if self.path.exists() => Err(self.io_error(error)),
            _ => Ok(()),
        }
    }

    fn write_line(&self, entry: &T) -> io::Result<()> {
        // The first line break parts this entry from one that was cut short.
        let line = format!("\n{}\n", serde_json::to_string(&Line { version: self.version, entry })?);
        if let Some(folder) = self.path.parent() {
            create_private_folder(folder)?;
        }
        private_file_options().append(true).create(true).open(&self.path)?.write_all(line.as_bytes())
    }

    fn unread_bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut file = match File::open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(bytes),
            opened => opened?,
        };
        file.seek(SeekFrom::Start(self.bytes_read))?;
        file.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn io_error(&self, source: io::Error) -> JournalError {
        JournalError::Io { path: self.path.clone(), source }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_was_cut_short_costs_only_itself() {
        let folder = tempfile::tempdir().unwrap();
        let mut journal = Journal::at(folder.path().join("journal"), 1);
        fs::write(journal.path(), "{\"version\":1,\"entry\":1}\n{\"version\":1,\"ent").unwrap();
        assert_eq!(journal.read_new().unwrap(), [1]);
        journal.append(&3).unwrap();
        assert_eq!(journal.read_new().unwrap(), [3]);
    }

    #[test]
    fn a_later_format_is_named_and_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        Journal::at(&path, 2).append(&"text".to_owned()).unwrap();
        let error = Journal::<u32>::at(&path, 1).read_new().unwrap_err();
        assert!(matches!(error, JournalError::Newer { version: 2, .. }));
    }

    #[test]
    fn writers_that_share_a_file_lose_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Journal::<u32>::at(folder.path().join("new/journal"), 1);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (1..=200).for_each(|number| open().append(&number).unwrap()));
            }
        });
        assert_eq!(open().read_new().unwrap().iter().sum::<u32>(), 4 * 20_100);
    }
}
