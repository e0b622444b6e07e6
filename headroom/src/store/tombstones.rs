//! Deletions that are not done yet. Each is a small file, since the database may be locked when one is asked for.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{Hash, files};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Tombstone {
    version: u32,
    pub session: String,
    /// Its file of folds, for a fork that has yet to take them over.
    pub folds: Option<String>,
}

impl Tombstone {
    pub fn new(session: &str, folds: Option<String>) -> Self {
        Self { version: VERSION, session: session.into(), folds }
    }

    /// Those beside the store in `folder`.
    pub fn all_in(folder: &Path) -> Vec<Self> {
        let files = fs::read_dir(folder.join("deleted")).into_iter().flatten().flatten();
        let read = files.filter_map(|file| serde_json::from_slice::<Self>(&fs::read(file.path()).ok()?).ok());
        read.filter(|tombstone| tombstone.version == VERSION).collect()
    }

    /// An earlier one for the same session stays, since it has the folds.
    pub fn place_in(&self, folder: &Path) -> io::Result<()> {
        let path = self.path_in(folder);
        if path.exists() { Ok(()) } else { files::replace(&path, &serde_json::to_vec(self)?) }
    }

    pub fn remove_from(&self, folder: &Path) -> io::Result<()> {
        files::remove(&self.path_in(folder))
    }

    fn path_in(&self, folder: &Path) -> PathBuf {
        folder.join("deleted").join(format!("{}.json", Hash::of(&self.session)))
    }
}
