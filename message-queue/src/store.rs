use crate::Message;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::collections::{HashMap, HashSet};
use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;
const EXTENSION: &str = ".jsonl";
/// A file, because Windows cannot lock a folder.
const FOLDER_LOCK: &str = "lock";
const DRAFT_PREFIX: &str = "draft-";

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

/// A file's first line. The rest of the file is the message's content.
#[derive(Clone, Serialize, Deserialize)]
struct Header {
    version: u32,
    session: String,
    order: i64,
    #[serde(flatten)]
    message: Message,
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

/// Held messages in a folder, one file each, shared safely between processes.
///
/// Only the store that owns a message may send or drop it. Owning is holding the lock on its file,
/// so a crash gives it up, and the next store to [`claim`](Self::claim) its session takes over.
pub struct Store {
    folder: PathBuf,
    owned: HashMap<PathBuf, Owned>,
    /// Files that should be gone, and must not be found again.
    undeletable: HashSet<PathBuf>,
}

impl Store {
    /// A store in `folder`, which is created with the first message.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), owned: HashMap::new(), undeletable: HashSet::new() }
    }

    /// Writes a message through to the disk, after the session's others or, with `first`, before them.
    pub fn put(
        &mut self,
        session: &str,
        message: &Message,
        content: &str,
        first: bool,
    ) -> Result<(), StoreError> {
        let path = self.path(session, &message.id);
        if self.owned.contains_key(&path) {
            return Ok(());
        }
        let siblings = self.owned.values().filter(|owned| owned.header.session == session);
        let orders = siblings.map(|owned| owned.header.order);
        let order =
            if first { orders.min().map(|n| n - 1) } else { orders.max().map(|n| n + 1) }.unwrap_or(0);
        let header =
            Header { version: VERSION, session: session.to_owned(), order, message: message.clone() };
        let file = self.write(&path, &header, content).map_err(at(&self.folder))?;
        self.owned.insert(path, Owned { header, file });
        Ok(())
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
        let path = self.path(session, id);
        let removed = fs::remove_file(&path);
        self.owned.remove(&path);
        if removed.is_err() && path.exists() {
            self.undeletable.insert(path.clone());
            return removed.map_err(at(&path));
        }
        Ok(())
    }

    /// Lists the messages of `session`, and leaves the ownerless ones free for other processes.
    pub fn peek(&mut self, session: &str) -> Found {
        self.scan(session, false)
    }

    /// Lists the messages of `session`, and takes over the ownerless ones.
    pub fn claim(&mut self, session: &str) -> Found {
        self.scan(session, true)
    }

    fn path(&self, session: &str, id: &str) -> PathBuf {
        self.folder.join(format!("{}-{}{EXTENSION}", file_safe(session), file_safe(id)))
    }

    /// Keeps other processes out, so that a session is claimed whole and a peek is not taken for an owner.
    fn lock_folder(&self) -> io::Result<File> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let path = self.folder.join(FOLDER_LOCK);
        // Reading comes first, so that messages are still found on a disk that has turned read-only.
        let lock = File::open(&path).or_else(|_| options.write(true).create(true).open(&path))?;
        lock.lock()?;
        Ok(lock)
    }

    fn write(&self, path: &Path, header: &Header, content: &str) -> io::Result<File> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder)?;

        let _folder = self.lock_folder()?;
        let mut draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile_in(&self.folder)?;
        draft.as_file().lock()?;
        writeln!(draft, "{}\n{content}", serde_json::to_string(header)?)?;
        draft.as_file().sync_all()?;
        let file = draft.persist(path)?;
        #[cfg(unix)]
        File::open(&self.folder)?.sync_all()?;
        Ok(file)
    }

    fn scan(&mut self, session: &str, claim: bool) -> Found {
        let mut found = Found::default();
        let mut headers = Vec::new();
        let listing = self.lock_folder().and_then(|lock| Ok((lock, fs::read_dir(&self.folder)?)));
        let (_folder, files) = match listing {
            Ok(listing) => listing,
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return found;
            }
            Err(error) => return Found { problems: vec![at(&self.folder)(error)], ..found },
        };
        let prefix = file_safe(session);
        for file in files.flatten() {
            let name = file.file_name().to_string_lossy().into_owned();
            if name.starts_with(DRAFT_PREFIX) {
                // Its writer died before holding the message. What cannot be deleted now is tried again later.
                let _ = fs::remove_file(file.path());
            } else if name.starts_with(&prefix) && name.ends_with(EXTENSION) {
                match self.inspect(file.path(), claim) {
                    Ok(header) => headers.extend(header),
                    Err(problem) => found.problems.push(problem),
                }
            }
        }
        headers.sort_by(|a, b| (a.order, &a.message.id).cmp(&(b.order, &b.message.id)));
        found.messages = headers.into_iter().map(|header| header.message).collect();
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
            // Its owner may have sent and deleted it since it was opened here.
            Ok(()) if !path.exists() || self.undeletable.contains(&path) => return Ok(None),
            Ok(()) => {}
        }
        let header = read_header(&file, &path)?;
        if claim {
            self.owned.insert(path, Owned { header: header.clone(), file });
        }
        Ok(Some(header))
    }
}

fn read_header(file: &File, path: &Path) -> Result<Header, StoreError> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    let mut line = String::new();
    BufReader::new(file).read_line(&mut line).map_err(at(path))?;
    let damaged = |source| StoreError::Damaged { path: path.to_owned(), source };
    match serde_json::from_str(&line).map_err(damaged)? {
        Versioned { version } if version > VERSION => {
            Err(StoreError::Newer { path: path.to_owned(), version })
        }
        _ => serde_json::from_str(&line).map_err(damaged),
    }
}

/// A file name for any text, such as an id with `../` in it.
fn file_safe(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..12])
}
