//! Knows a project again after its folder is renamed, and from any of its git worktrees.

use std::path::{Path, PathBuf};

use crate::files;

/// What a project is, and where it is at present.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProjectIdentity {
    pub(crate) key: String,
    pub(crate) place: String,
}

impl ProjectIdentity {
    /// That of the project in `folder`, which is its git root if it has one.
    pub fn of(folder: &Path) -> Self {
        let anchor = shared_git_folder(folder).unwrap_or_else(|| folder.to_owned());
        let root = if anchor.ends_with(".git") { anchor.parent().unwrap_or(&anchor) } else { &anchor };
        let place = root.to_string_lossy().into_owned();
        // A folder's number alone may be given out again.
        let key = files::identity_of(&anchor)
            .and_then(|mark| Some(format!("folder {} of {}", mark.number, mark.created?.as_nanos())));
        Self { key: key.unwrap_or_else(|| place.clone()), place }
    }
}

/// In a worktree `.git` is a file, which leads by two steps to the folder that all worktrees share.
fn shared_git_folder(folder: &Path) -> Option<PathBuf> {
    let mut git = folder.join(".git");
    if let Some(link) = files::read_text(&git) {
        git = folder.join(link.strip_prefix("gitdir:")?.trim());
        git = git.join(files::read_text(&git.join("commondir")).unwrap_or_default().trim());
    }
    git.canonicalize().ok()
}
