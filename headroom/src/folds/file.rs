//! One session's folds on disk.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::Folds;
use crate::{Hash, files};

const VERSION: u64 = 1;
/// Well within the 255 bytes that file systems allow a name.
const LONGEST_PLAIN_NAME: usize = 128;

#[derive(Serialize, Deserialize)]
struct Contents<List> {
    version: u64,
    #[serde(default)]
    folds: List,
}

pub(crate) struct FoldFile {
    path: PathBuf,
    /// Why the file must be left as it is.
    off_limits: Option<String>,
}

impl FoldFile {
    pub fn of(folder: &Path, session: &str) -> Self {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        let name = match (1..=LONGEST_PLAIN_NAME).contains(&session.len()) && session.bytes().all(is_plain) {
            true => format!("{session}.json"),
            false => format!("{}.hashed.json", Hash::of(session)),
        };
        Self { path: folder.join(name), off_limits: None }
    }

    /// The folds, or what to tell the user.
    pub fn read(&mut self) -> Result<Folds, String> {
        let bytes = match fs::read(&self.path) {
            Ok(bytes) => bytes,
            Err(error) if files::is_absent(&error) => return Ok(Folds::default()),
            Err(error) => return Err(self.leave(&format!("cannot be read ({error})"))),
        };
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        match serde_json::from_slice::<Contents<serde::de::IgnoredAny>>(json) {
            Ok(Contents { version, .. }) if version > VERSION => {
                return Err(self.leave(&format!("has format {version}, which needs a newer Frugal")));
            }
            _ => {}
        }
        Self::parse(json).ok_or_else(|| {
            let problem = "is damaged, or was written by acp-headroom-opencode";
            match files::move_aside(&self.path) {
                Ok(aside) => format!("{} {problem}. Its folds are not applied.", aside.display()),
                Err(error) => self.leave(&format!("{problem}, and cannot be moved aside ({error})")),
            }
        })
    }

    fn leave(&mut self, problem: &str) -> String {
        let problem = self.off_limits.insert(format!("{} {problem}", self.path.display()));
        format!("{problem}. Its folds are not applied.")
    }

    pub fn write(&self, folds: &Folds) -> io::Result<()> {
        if let Some(problem) = &self.off_limits {
            return Err(io::Error::other(problem.as_str()));
        }
        files::replace(
            &self.path,
            &serde_json::to_vec_pretty(&Contents { version: VERSION, folds: &folds.all })?,
        )
    }

    pub fn text(&self) -> Option<String> {
        fs::read_to_string(&self.path).ok()
    }

    pub fn delete(&self) -> io::Result<()> {
        files::asides_of(&self.path).iter().chain([&self.path]).try_for_each(|path| files::remove(path))
    }

    pub fn parse(json: &[u8]) -> Option<Folds> {
        let contents: Contents<_> = serde_json::from_slice(json).ok()?;
        (contents.version == VERSION).then_some(Folds { all: contents.folds, ..Folds::default() })
    }
}

/// The files in `folder` that we wrote, damaged ones included. The replaced plugin shares the folder.
#[cfg(feature = "plugin")]
pub(crate) fn own_files(folder: &Path) -> Vec<PathBuf> {
    let is_ours = |path: &PathBuf| {
        let is_named = path.file_name().is_some_and(|name| {
            let name = name.to_string_lossy();
            name.ends_with(".json") || name.contains(".json.aside-")
        });
        let opens_as_ours = |bytes: Vec<u8>| {
            let opening = format!(r#"{{"version":{VERSION},"folds":["#);
            bytes
                .into_iter()
                .filter(|byte| !byte.is_ascii_whitespace())
                .take(opening.len())
                .eq(opening.bytes())
        };
        is_named && path.is_file() && fs::read(path).is_ok_and(opens_as_ours)
    };
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).filter(is_ours).collect()
}
