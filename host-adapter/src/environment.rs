use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::{Dialect, NoDialect};

/// The folders and variables that a plugin may depend on. Plugins never ask the process for them.
#[derive(Clone, Debug)]
pub struct Environment {
    /// The user's home folder.
    pub home: PathBuf,
    /// The folder that the host works in.
    pub directory: PathBuf,
    /// The git root of `directory`, or else `directory`.
    pub project: PathBuf,
    /// Environment variables.
    pub variables: BTreeMap<String, String>,
    /// Reads the host's tool calls and results.
    pub dialect: &'static dyn Dialect,
    /// Whether the plugins only play recorded sessions, and so must touch no file and no network.
    pub is_rehearsal: bool,
}

/// The user has no home folder.
#[derive(Debug, thiserror::Error)]
#[error("cannot find your home folder; set HOME")]
pub struct NoHome;

impl Environment {
    /// This process's environment, for work in `directory`.
    pub fn of_process(directory: PathBuf) -> Result<Self, NoHome> {
        let project = directory.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&directory);
        Ok(Self {
            home: std::env::home_dir().ok_or(NoHome)?,
            project: project.to_owned(),
            directory,
            variables: std::env::vars_os()
                .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
                .collect(),
            dialect: &NoDialect,
            is_rehearsal: false,
        })
    }

    /// For tests: no variables, and the folders `home` and `project` inside `root`.
    pub fn inside(root: impl AsRef<Path>) -> Self {
        let project = root.as_ref().join("project");
        Self {
            home: root.as_ref().join("home"),
            directory: project.clone(),
            project,
            variables: BTreeMap::new(),
            dialect: &NoDialect,
            is_rehearsal: false,
        }
    }

    /// Where a bundle notes the plugins that are [switched off](crate::Runtime::switch) in a session.
    pub fn switches_dir(&self, bundle: &str) -> PathBuf {
        self.data_dir().join(format!("{bundle}-switches"))
    }

    /// The same environment in a host that speaks `dialect`.
    #[must_use]
    pub fn with_dialect(self, dialect: &'static dyn Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// The same environment with one more variable.
    #[must_use]
    pub fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    /// A variable's value. An empty one counts as unset. On Windows the name's case does not matter.
    pub fn variable(&self, name: &str) -> Option<&str> {
        let mut value = self.variables.get(name);
        if cfg!(windows) && value.is_none() {
            value = self.variables.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|it| it.1);
        }
        value.map(String::as_str).filter(|value| !value.trim().is_empty())
    }

    /// `XDG_DATA_HOME`, or `~/.local/share`, on every platform.
    pub fn data_home(&self) -> PathBuf {
        self.xdg("XDG_DATA_HOME", ".local/share")
    }

    /// `XDG_CONFIG_HOME`, or `~/.config`, on every platform.
    pub fn config_home(&self) -> PathBuf {
        self.xdg("XDG_CONFIG_HOME", ".config")
    }

    /// The folder for plugins' data. Each keeps to a subfolder with its own name, and creates it.
    pub fn data_dir(&self) -> PathBuf {
        self.data_home().join("frugal")
    }

    fn xdg(&self, name: &str, default: &str) -> PathBuf {
        let folder = self.variable(name).map_or_else(|| self.home.join(default), PathBuf::from);
        // With the system's own separator throughout: Windows' shell takes a slash for an option.
        folder.components().collect()
    }
}
