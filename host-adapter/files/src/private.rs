//! Files that only their user can read.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io;
use std::path::Path;
use std::time::Duration;

use sha2::{Digest, Sha256};

/// Enough of a digest that two texts never share a name.
const NAME_BYTES: usize = 12;

/// Creates a folder, and its missing parents, for this user alone.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Options under which a new file is for this user alone.
pub fn private_file_options() -> OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut, reason = "only Unix has a mode to set"))]
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// A file name for any text, such as an id with `../` in it.
pub fn file_name_for(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..NAME_BYTES])
}

/// Deletes the files in `folder` that were last written more than `age` ago. Any that resists stays.
pub fn remove_files_unused_for(folder: &Path, age: Duration) {
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        let written = file.metadata().and_then(|metadata| metadata.modified());
        if written.is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age)) {
            fs::remove_file(file.path()).ok();
        }
    }
}
