//! Files that only their owner can read.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

pub(crate) fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Creates an empty file unless one exists. An existing one is not opened, since closing any handle to a
/// database would release this process's locks on it.
pub(crate) fn create_private_file(path: &Path) -> io::Result<()> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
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
    let mut names = (1..1000).map(|number| with_suffix(path, &format!(".aside-{number}")));
    let aside = names.find(|name| !name.exists()).ok_or(io::ErrorKind::AlreadyExists)?;
    fs::rename(path, &aside)?;
    Ok(aside)
}
