//! The part of storing a message that waits for the disk.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Weak;

use host_adapter_files::create_private_folder;
use tempfile::NamedTempFile;

use super::header::Header;
use super::{StoreError, at, open_folder_lock};

/// 0.1.0 deletes every `draft-` file that it sees, because it wrote those under the folder's lock.
const PREFIX: &str = "drafting-";
const PREFIX_OF_ANY_RELEASE: &str = "draft";

/// A message with its place in a [`Store`](super::Store), which any thread may write.
pub struct Draft {
    pub(super) folder: PathBuf,
    pub(super) path: PathBuf,
    pub(super) header: Header,
    /// Gone once the message has been removed from the store.
    pub(super) reservation: Weak<()>,
    /// Whether it takes the place of an earlier file.
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix syncs a folder"))]
    pub(super) is_revision: bool,
}

/// What became of a [`Draft`], for [`Store::finish`](super::Store::finish).
pub struct Written {
    pub(super) draft: Draft,
    /// `None` if the message was removed before its turn came.
    pub(super) file: Option<Result<File, StoreError>>,
}

impl Draft {
    /// The message's id.
    pub fn id(&self) -> &str {
        &self.header.message.id
    }

    /// Gives it a text that replaces the one in its content. See [`Store::text`](super::Store::text).
    #[must_use]
    pub fn with_text(mut self, text: &str) -> Self {
        self.header.text = Some(text.to_owned());
        self
    }

    /// Writes the message through to the disk. It takes no lock that another process could be holding.
    pub fn write(self, content: &str) -> Written {
        let is_wanted = self.reservation.strong_count() > 0;
        let file = is_wanted.then(|| self.write_through(content).map_err(at(&self.folder)));
        Written { draft: self, file }
    }

    fn write_through(&self, content: &str) -> io::Result<File> {
        create_private_folder(&self.folder)?;
        // Created now, while the disk takes writes, since the message cannot be claimed without it.
        open_folder_lock(&self.folder)?;

        let mut temporary = self.create_locked()?;
        writeln!(temporary, "{}\n{content}", serde_json::to_string(&self.header)?)?;
        temporary.as_file().sync_all()?;
        // Unlike `persist`, this also replaces an open file on Windows. What a failure leaves is cleared as abandoned.
        let (file, temporary) = temporary.keep()?;
        fs::rename(temporary, &self.path)?;
        #[cfg(unix)]
        if let Err(error) = File::open(&self.folder).and_then(|folder| folder.sync_all())
            && !self.is_revision
        {
            // The message will not be held, so it must not be found later.
            fs::remove_file(&self.path).ok();
            return Err(error);
        }
        Ok(file)
    }

    /// Until it is locked, a new file can be taken for an abandoned one and deleted.
    fn create_locked(&self) -> io::Result<NamedTempFile> {
        loop {
            let temporary = tempfile::Builder::new().prefix(PREFIX).tempfile_in(&self.folder)?;
            match temporary.as_file().try_lock() {
                Ok(()) if temporary.path().exists() => return Ok(temporary),
                Ok(()) | Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
    }
}

pub(super) fn is_draft(name: &str) -> bool {
    name.starts_with(PREFIX_OF_ANY_RELEASE)
}

/// Deletes a draft whose writer died. What cannot be deleted now is tried again later.
pub(super) fn remove_if_abandoned(path: &Path) {
    if let Ok(file) = File::open(path)
        && file.try_lock().is_ok()
    {
        fs::remove_file(path).ok();
    }
}
