//! Making, reading, replacing and recognising files.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use host_adapter_files::{create_private_folder, private_file_options};

/// A large file is searched in pieces, so that it is never all in memory.
const CHUNK_BYTES: u64 = 1 << 20;
/// Ends the search for a free name in a folder where damage keeps recurring.
const ASIDE_NAMES: u32 = 1000;

/// Creates an empty file unless one exists. An existing one is not opened, since closing any handle to a
/// database would release this process's locks on it.
pub(crate) fn create_private_file(path: &Path) -> io::Result<()> {
    match private_file_options().write(true).create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// The text of a regular file. Opening a pipe or a device could wait for ever.
pub(crate) fn read_text(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= crate::MAX_INPUT_BYTES as u64)?;
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).into())
}

pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Renames `path` to a name that is still free, and returns that.
pub(crate) fn move_aside(path: &Path) -> io::Result<PathBuf> {
    let mut names = (1..ASIDE_NAMES).map(|number| with_suffix(path, &format!(".aside-{number}")));
    let aside = names.find(|name| !name.exists()).ok_or(io::ErrorKind::AlreadyExists)?;
    fs::rename(path, &aside)?;
    Ok(aside)
}

/// The files that [`move_aside`] has made of `path`, and those that it took along.
pub(crate) fn asides_of(path: &Path) -> Vec<PathBuf> {
    let start = with_suffix(path, ".aside-");
    let siblings = path.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let is_aside = |file: &PathBuf| {
        file.as_os_str().as_encoded_bytes().starts_with(start.as_os_str().as_encoded_bytes())
    };
    siblings.map(|file| file.path()).filter(is_aside).collect()
}

/// Whether a file of any size holds `wanted`, as far as it can be read.
pub(crate) fn contains(path: &Path, wanted: &[u8]) -> bool {
    use io::Read;

    let (Ok(file), mut window) = (fs::File::open(path), Vec::new()) else { return false };
    while (&file).take(CHUNK_BYTES).read_to_end(&mut window).is_ok_and(|read| read > 0) {
        if memchr::memmem::find(&window, wanted).is_some() {
            return true;
        }
        window.drain(..window.len().saturating_sub(wanted.len()));
    }
    false
}

/// Puts `bytes` in a private file's place in one step. Except on Windows, another thread waits for the disk.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    create_private_folder(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    io::Write::write_all(&mut draft, bytes)?;
    let (file, draft) = draft.into_parts();
    // Windows may refuse to replace a file that the last call's thread still has open.
    if cfg!(windows) {
        file.sync_data()?;
        drop(file);
        return fs::rename(&draft, path);
    }
    fs::rename(&draft, path)?;
    std::thread::spawn(move || file.sync_data());
    Ok(())
}

/// Removes a file, if there is one.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if is_absent(&error) { Ok(()) } else { Err(error) })
}

pub(crate) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// What a rename keeps of a file or folder, and another in its place does not have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct FileIdentity {
    pub number: u64,
    pub created: Option<std::time::Duration>,
}

pub(crate) fn identity_of(path: &Path) -> Option<FileIdentity> {
    let facts = fs::metadata(path).ok()?;
    #[cfg(unix)]
    let number = std::os::unix::fs::MetadataExt::ino(&facts);
    #[cfg(windows)]
    let number =
        winapi_util::Handle::from_path_any(path).and_then(winapi_util::file::information).ok()?.file_index();
    #[cfg(not(any(unix, windows)))]
    let number = 0;
    // Windows hands a deleted file's creation time on to the next of its name, and wine changes it at each write.
    if cfg!(windows) && facts.is_file() {
        return Some(FileIdentity { number, created: None });
    }
    let created = facts.created().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    #[cfg(target_env = "musl")]
    let created = created.or_else(|| created_according_to_linux(path));
    Some(FileIdentity { number, created: created.filter(|created| !created.is_zero()) })
}

/// With musl, the standard library does not ask for a file's creation time.
#[cfg(target_env = "musl")]
fn created_according_to_linux(path: &Path) -> Option<std::time::Duration> {
    use rustix::fs::{AtFlags, CWD, StatxFlags, statx};

    let facts = statx(CWD, path, AtFlags::empty(), StatxFlags::BTIME).ok()?;
    let created = std::time::Duration::new(facts.stx_btime.tv_sec.try_into().ok()?, facts.stx_btime.tv_nsec);
    (facts.stx_mask & StatxFlags::BTIME.bits() != 0).then_some(created)
}
