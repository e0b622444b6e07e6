//! One of OpenCode's config files on disk.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use host_adapter::settings::read_text;

use super::{Document, Host, List};
use crate::files;

/// What a file configures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// `opencode.json`: the half of a plugin that does the work, and its options.
    Server,
    /// V1's `tui.json` or V2's `cli.json`: the half that draws.
    Terminal,
}

/// Whom a file serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// All of the user's projects.
    Global,
    /// This project.
    Project,
    /// Read here too, but never installed into: a parent folder's file, or one named by a variable.
    Other,
}

/// A file that OpenCode looks for. It need not exist.
#[derive(Debug)]
pub struct ConfigFile {
    /// Where it is.
    pub path: PathBuf,
    /// What it configures.
    pub role: Role,
    /// Whom it serves.
    pub scope: Scope,
    /// The versions that read it.
    pub hosts: &'static [Host],
    /// Its content, or why that cannot be read. A missing file starts with only its `$schema`.
    pub document: Result<Document, String>,
    /// Whether it was there when it was read.
    pub exists: bool,
    unedited: String,
}

impl ConfigFile {
    pub(super) fn read(path: PathBuf, role: Role, scope: Scope, hosts: &'static [Host]) -> Self {
        let text = read_text(&path);
        let exists = !matches!(text, Ok(None));
        let schema = if role == Role::Server { "config" } else { "tui" };
        let blank = || format!("{{\n  \"$schema\": \"https://opencode.ai/{schema}.json\"\n}}\n");
        let text = text.map(|text| text.unwrap_or_else(blank));
        let document = text.clone().and_then(|text| Document::parse(&text));
        Self { path, role, scope, hosts, document, exists, unedited: text.unwrap_or_default() }
    }

    /// The folder that holds it.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// Whether it has a `plugin` key, even an empty one.
    pub fn has_plugin_list(&self) -> bool {
        self.document.as_ref().is_ok_and(|document| document.has(List::Plugin))
    }

    /// Its new text, if it has been edited.
    fn edited(&self) -> Option<String> {
        self.document.as_ref().ok().map(Document::to_string).filter(|text| *text != self.unedited)
    }

    /// Fails if it has been edited but should not be replaced.
    pub fn check_writable(&self) -> io::Result<()> {
        if self.edited().is_none() {
            Ok(())
        } else if self.path.metadata().is_ok_and(|file| file.permissions().readonly()) {
            Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"))
        } else if read_text(&self.path).map_err(io::Error::other)?.as_ref()
            != self.exists.then_some(&self.unedited)
        {
            Err(io::Error::other("another program has just changed it"))
        } else {
            Ok(())
        }
    }

    /// Replaces it in one step, keeping its permissions and any link to it. False if it has not been edited.
    pub fn save(&self) -> io::Result<bool> {
        let Some(text) = self.edited() else { return Ok(false) };
        self.check_writable()?;
        let target = if self.path.is_symlink() { self.path.canonicalize()? } else { self.path.clone() };
        #[cfg(unix)]
        let mode = target.metadata().map_or(0o600, |file| std::os::unix::fs::MetadataExt::mode(&file));
        #[cfg(not(unix))]
        let mode = 0;
        files::replace(&target, text.as_bytes(), mode).map(|()| true)
    }
}
