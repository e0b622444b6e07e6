use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::UNIX_EPOCH;

use tempfile::TempDir;

use crate::process::succeed;

/// A plugin package, as written by `<binary> package DIR`.
pub struct Bundle {
    folder: PathBuf,
    source: PathBuf,
    _private: Option<TempDir>,
}

impl Bundle {
    /// The package of this binary. It is written once per build, beside the binary, and shared by all
    /// tests: change only a [`private_copy`](Self::private_copy).
    pub fn from_binary(binary: impl AsRef<Path>) -> Self {
        let source = std::path::absolute(binary).expect("locate the binary");
        let built = fs::metadata(&source).and_then(|file| file.modified()).expect("find the binary");
        let packages = source.with_extension("packages");
        let folder =
            packages.join(built.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos().to_string());

        let guard = File::create(source.with_extension("packages.lock")).expect("create the packages' lock");
        guard.lock().expect("lock the packages");
        if !folder.exists() {
            fs::remove_dir_all(&packages).ok();
            fs::create_dir_all(&packages).expect("create the packages' folder");
            let staging = packages.join("staging");
            succeed(Command::new(&source).arg("package").arg(&staging));
            fs::rename(staging, &folder).expect("move the package into place");
        }
        Self { folder, source, _private: None }
    }

    /// A copy that the test may damage. It is deleted on drop, so keep it for as long as the host runs.
    pub fn private_copy(&self) -> Self {
        let private = tempfile::tempdir().expect("create a folder for the copy");
        let folder = private.path().join("dist");
        succeed(Command::new(&self.source).arg("package").arg(&folder));
        Self { folder, source: self.source.clone(), _private: Some(private) }
    }

    /// The package's folder.
    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// The engine inside the package.
    pub fn engine(&self) -> PathBuf {
        self.folder.join(format!("bin/frugal{EXE_SUFFIX}"))
    }
}

impl AsRef<Path> for Bundle {
    fn as_ref(&self) -> &Path {
        &self.folder
    }
}
