mod draft;
mod header;

use crate::Message;
use header::{Header, Place, VERSION, in_order};
use host_adapter_files::{file_name_for, private_file_options};
use same_file::Handle;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use draft::{Draft, Written};

const EXTENSION: &str = ".jsonl";
/// A file, because Windows cannot lock a folder.
const FOLDER_LOCK: &str = "lock";

/// Why a message could not be stored or read.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// The file system refused.
    #[error("cannot use {}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// A file is not a held message. It is left as it is.
    #[error("{} is damaged: {source}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: serde_json::Error,
    },
    /// A file comes from a later release. It is left as it is.
    #[error("{} has format {version}, and this release reads format {VERSION}", path.display())]
    Newer {
        /// The file.
        path: PathBuf,
        /// Its format.
        version: u32,
    },
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> StoreError {
    move |source| StoreError::Io { path: path.to_owned(), source }
}

/// A change to a stored message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Revision {
    /// It gets this text, and keeps its attachments.
    Text(String),
    /// It moves in front of the message with this id, or else to the end.
    Before(Option<String>),
    /// It has moved into the host's inbox, or out of it.
    WithHost(bool),
}

/// The messages of a session that a [`Store`] may send: its own, and those whose owner is gone.
#[derive(Debug, Default)]
pub struct Found {
    /// The messages, in order.
    pub messages: Vec<Message>,
    /// The files that could not be read.
    pub problems: Vec<StoreError>,
}

struct Owned {
    header: Header,
    /// Locked, so Windows lets only this handle read it.
    file: File,
}

/// A message whose [`Draft`] is out.
struct Reserved {
    header: Header,
    reservation: Arc<()>,
}

/// Held messages in a folder, one file each, shared safely between processes.
///
/// Only the store that owns a message may send or drop it. Owning is holding the lock on its file,
/// so a crash gives it up, and the next store to [`claim`](Self::claim) its session takes over.
///
/// [`put`](Self::put) waits for the disk, and `claim` and [`peek`](Self::peek) may wait for another process.
/// A caller that must not wait has [`begin`](Self::begin), [`try_claim`](Self::try_claim) and
/// [`try_peek`](Self::try_peek).
pub struct Store {
    folder: PathBuf,
    database: Option<String>,
    owned: HashMap<PathBuf, Owned>,
    reserved: HashMap<PathBuf, Reserved>,
    /// Files that should be gone, and must not be found again.
    undeletable: HashSet<PathBuf>,
}

impl Store {
    /// A store in `folder`, which is created with the first message.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            database: None,
            owned: HashMap::new(),
            reserved: HashMap::new(),
            undeletable: HashSet::new(),
        }
    }

    /// Names the database that keeps this store's sessions, for a folder that hosts with different ones share.
    #[must_use]
    pub fn for_database(self, name: impl Into<String>) -> Self {
        Self { database: Some(name.into()), ..self }
    }

    /// Writes a message through to the disk, after the session's others or, with `first`, before them.
    pub fn put(
        &mut self,
        session: &str,
        message: &Message,
        content: &str,
        first: bool,
    ) -> Result<(), StoreError> {
        self.begin(session, message, first).map_or(Ok(()), |draft| self.finish(draft.write(content)))
    }

    /// The first step of [`put`](Self::put), which touches no file. `None` means that the message is here already.
    pub fn begin(&mut self, session: &str, message: &Message, first: bool) -> Option<Draft> {
        let path = self.path(session, &message.id);
        if self.owned.contains_key(&path) || self.reserved.contains_key(&path) {
            return None;
        }
        let place = match first {
            true => Place::between(None, self.headers(session).map(|header| &header.place).min()),
            false => self.place_before(session, None),
        };
        let (session, database) = (session.to_owned(), self.database.clone());
        Some(self.reserve(
            path,
            Header { version: VERSION, session, database, place, message: message.clone(), text: None },
        ))
    }

    /// Like [`begin`](Self::begin), for a message that this store owns. Its file is replaced in one step, so give the
    /// draft its [`content`](Self::content) again. `None` means that it is not here, or is being written.
    pub fn revise(&mut self, session: &str, id: &str, revision: &Revision) -> Option<Draft> {
        let path = self.path(session, id);
        if self.reserved.contains_key(&path) {
            return None;
        }
        let mut header = self.owned.get(&path)?.header.clone();
        header.version = VERSION;
        match revision {
            Revision::Text(text) => {
                (header.message, header.text) = (header.message.with_text(text), Some(text.clone()))
            }
            Revision::Before(next) => header.place = self.place_before(session, next.as_deref()),
            Revision::WithHost(is_with_host) => header.message.is_with_host = *is_with_host,
        }
        Some(self.reserve(path, header))
    }

    fn reserve(&mut self, path: PathBuf, header: Header) -> Draft {
        let reserved = Reserved { header: header.clone(), reservation: Arc::new(()) };
        let (reservation, is_revision) =
            (Arc::downgrade(&reserved.reservation), self.owned.contains_key(&path));
        self.reserved.insert(path.clone(), reserved);
        Draft { folder: self.folder.clone(), path, header, reservation, is_revision }
    }

    fn headers(&self, session: &str) -> impl Iterator<Item = &Header> {
        let headers =
            self.owned.values().map(|it| &it.header).chain(self.reserved.values().map(|it| &it.header));
        headers.filter(move |header| header.session == session)
    }

    fn place_before(&self, session: &str, next: Option<&str>) -> Place {
        let later = self
            .headers(session)
            .find(|header| Some(&*header.message.id) == next)
            .map(|header| &header.place);
        let places = self.headers(session).map(|header| &header.place);
        Place::between(places.filter(|place| later.is_none_or(|later| *place < later)).max(), later)
    }

    /// How many of the session's messages this store owns or is writing.
    pub fn count(&self, session: &str) -> usize {
        self.headers(session).map(|header| &header.message.id).collect::<HashSet<_>>().len()
    }

    /// Whether this store owns the message.
    pub fn has(&self, session: &str, id: &str) -> bool {
        self.owned.contains_key(&self.path(session, id))
    }

    /// The text that replaces the one in the content of a message that this store owns, if it has been given one.
    pub fn text(&self, session: &str, id: &str) -> Option<&str> {
        self.owned.get(&self.path(session, id))?.header.text.as_deref()
    }

    /// The last step of [`put`](Self::put). A message that was removed in the meantime stays removed.
    pub fn finish(&mut self, written: Written) -> Result<(), StoreError> {
        let Written { draft: Draft { path, header, reservation, .. }, file } = written;
        let is_wanted = reservation.strong_count() > 0;
        match file {
            Some(file) if is_wanted => {
                self.reserved.remove(&path);
                self.owned.insert(path, Owned { header, file: file? });
                Ok(())
            }
            // If the message was put again since, the file is the newer draft's.
            Some(Ok(_)) if !self.reserved.contains_key(&path) && !self.owned.contains_key(&path) => {
                self.remove_file(path)
            }
            _ => Ok(()),
        }
    }

    /// The content of a message that this store owns.
    pub fn content(&self, session: &str, id: &str) -> Result<Option<String>, StoreError> {
        let path = self.path(session, id);
        let Some(mut file) = self.owned.get(&path).map(|owned| &owned.file) else { return Ok(None) };
        let text = file.rewind().and_then(|()| io::read_to_string(file)).map_err(at(&path))?;
        Ok(text.split_once('\n').map(|(_, content)| content.trim_end_matches('\n').to_owned()))
    }

    /// Deletes a message, if it is there. Own it first, unless it is known to have been sent.
    pub fn remove(&mut self, session: &str, id: &str) -> Result<(), StoreError> {
        self.remove_file(self.path(session, id))
    }

    /// Deletes the messages of a session that was deleted, whoever owns them, unless they name another database.
    pub fn remove_session(&mut self, session: &str) -> Result<(), StoreError> {
        let ours = self.database.clone();
        self.remove_where(session, |header| {
            header.is_none_or(|it| it.database.is_none() || it.database == ours)
        })
    }

    /// Deletes the messages of a session that the database lacks. As it may never have had the session, only those go
    /// that name this database or that this store owns.
    pub fn remove_missing_session(&mut self, session: &str) -> Result<(), StoreError> {
        let ours = self.database.clone();
        self.remove_where(session, |header| header.is_some_and(|it| it.database == ours))
    }

    /// The sessions that have messages which name this database, whoever owns them. It waits for the disk.
    ///
    /// It takes no lock, since that would turn away a [`try_claim`](Self::try_claim) made meanwhile.
    pub fn sessions(&self) -> BTreeSet<String> {
        let headers = self.files_starting("").into_iter().flatten().filter_map(|path| Header::at(&path));
        headers.filter(|header| header.database == self.database).map(|header| header.session).collect()
    }

    /// The session's messages that do not name another database, whoever owns them. It takes no lock.
    pub fn list(&self, session: &str) -> Vec<Message> {
        let headers = self.files_of(session).into_iter().flatten().filter_map(|path| Header::at(&path));
        in_order(
            headers.filter(|header| header.database.is_none() || header.database == self.database).collect(),
        )
    }

    /// Deletes this store's own messages of the session, and the others that are `chosen` by their header.
    fn remove_where(
        &mut self,
        session: &str,
        chosen: impl Fn(Option<Header>) -> bool,
    ) -> Result<(), StoreError> {
        self.reserved.retain(|_, reserved| reserved.header.session != session);
        let own: HashSet<_> =
            self.owned.extract_if(|_, owned| owned.header.session == session).map(|(path, _)| path).collect();
        let paths =
            self.files_of(session)?.into_iter().filter(|path| own.contains(path) || chosen(Header::at(path)));
        let removals: Vec<_> = paths.map(|path| self.remove_file(path)).collect();
        removals.into_iter().collect()
    }

    fn remove_file(&mut self, path: PathBuf) -> Result<(), StoreError> {
        let removed = fs::remove_file(&path);
        self.owned.remove(&path);
        self.reserved.remove(&path);
        if removed.is_err() && path.exists() {
            self.undeletable.insert(path.clone());
            return removed.map_err(at(&path));
        }
        Ok(())
    }

    /// Lists the messages of `session`, and leaves the ownerless ones free for other processes.
    pub fn peek(&mut self, session: &str) -> Found {
        self.scan(session, false, wait_for_lock).unwrap_or_default()
    }

    /// Lists the messages of `session`, and takes over the ownerless ones.
    pub fn claim(&mut self, session: &str) -> Found {
        self.scan(session, true, wait_for_lock).unwrap_or_default()
    }

    /// [`peek`](Self::peek), or `None` where that would wait for another process.
    pub fn try_peek(&mut self, session: &str) -> Option<Found> {
        self.scan(session, false, File::try_lock)
    }

    /// [`claim`](Self::claim), or `None` where that would wait for another process.
    pub fn try_claim(&mut self, session: &str) -> Option<Found> {
        self.scan(session, true, File::try_lock)
    }

    fn path(&self, session: &str, id: &str) -> PathBuf {
        self.folder.join(format!("{}-{}{EXTENSION}", file_name_for(session), file_name_for(id)))
    }

    fn files_of(&self, session: &str) -> Result<Vec<PathBuf>, StoreError> {
        self.files_starting(&file_name_for(session))
    }

    /// The messages' files whose names have this start, apart from those that this store is still writing.
    fn files_starting(&self, prefix: &str) -> Result<Vec<PathBuf>, StoreError> {
        let files = match fs::read_dir(&self.folder) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(Vec::new());
            }
            listed => listed.map_err(at(&self.folder))?,
        };
        let mut paths = Vec::new();
        for file in files.flatten() {
            let (name, path) = (file.file_name().to_string_lossy().into_owned(), file.path());
            if draft::is_draft(&name) {
                draft::remove_if_abandoned(&path);
            } else if name.starts_with(prefix)
                && name.ends_with(EXTENSION)
                && !self.reserved.contains_key(&path)
            {
                paths.push(path);
            }
        }
        Ok(paths)
    }

    fn scan(
        &mut self,
        session: &str,
        claim: bool,
        lock: fn(&File) -> Result<(), TryLockError>,
    ) -> Option<Found> {
        let failed = |problem| Some(Found { messages: Vec::new(), problems: vec![problem] });
        let paths = match self.files_of(session) {
            Ok(paths) => paths,
            Err(problem) => return failed(problem),
        };
        if paths.iter().all(|path| self.owned.contains_key(path)) {
            return Some(self.inspect_all(paths, claim));
        }
        // Others are kept out, so that a session is claimed whole and a peek is not taken for an owner.
        let folder = open_folder_lock(&self.folder).map_err(TryLockError::Error);
        match folder.and_then(|folder| lock(&folder).map(|()| folder)) {
            Ok(_locked) => {
                self.files_of(session).map_or_else(failed, |paths| Some(self.inspect_all(paths, claim)))
            }
            Err(TryLockError::WouldBlock) => None,
            Err(TryLockError::Error(error)) => failed(at(&self.folder)(error)),
        }
    }

    fn inspect_all(&mut self, paths: Vec<PathBuf>, claim: bool) -> Found {
        let (mut found, mut headers) = (Found::default(), Vec::new());
        for path in paths {
            match self.inspect(path, claim) {
                Ok(header) => headers.extend(header),
                Err(problem) => found.problems.push(problem),
            }
        }
        found.messages = in_order(headers);
        found
    }

    /// The header of the file at `path`, unless another store owns it.
    fn inspect(&mut self, path: PathBuf, claim: bool) -> Result<Option<Header>, StoreError> {
        if let Some(owned) = self.owned.get(&path) {
            return Ok(Some(owned.header.clone()));
        }
        let file = match File::open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened.map_err(at(&path))?,
        };
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(at(&path)(error)),
            // Its owner may have deleted or replaced it since it was opened here.
            Ok(()) if !is_still_at(&file, &path) || self.undeletable.contains(&path) => return Ok(None),
            Ok(()) => {}
        }
        let header = Header::read(&file, &path)?;
        if claim {
            self.owned.insert(path, Owned { header: header.clone(), file });
        }
        Ok(Some(header))
    }
}

fn open_folder_lock(folder: &Path) -> io::Result<File> {
    let path = folder.join(FOLDER_LOCK);
    // Reading comes first, so that messages are still found on a disk that has turned read-only.
    File::open(&path).or_else(|_| private_file_options().write(true).create(true).open(&path))
}

fn is_still_at(file: &File, path: &Path) -> bool {
    let opened = file.try_clone().and_then(Handle::from_file);
    opened.and_then(|opened| Ok(opened == Handle::from_path(path)?)).unwrap_or(false)
}

fn wait_for_lock(file: &File) -> Result<(), TryLockError> {
    file.lock().map_err(TryLockError::Error)
}
