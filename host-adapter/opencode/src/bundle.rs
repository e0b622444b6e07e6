use std::path::PathBuf;

use host_adapter::{Definition, Environment, Registration};

/// The plugins that make up one OpenCode package.
#[derive(Clone, Debug)]
pub struct Bundle {
    pub(crate) name: &'static str,
    pub(crate) version: &'static str,
    pub(crate) plugins: Vec<Registration>,
}

impl Bundle {
    /// An empty bundle. `name` is its program, its slash command, and its package after `opencode-`.
    pub fn new(name: &'static str, version: &'static str) -> Self {
        Self { name, version, plugins: Vec::new() }
    }

    /// Adds a plugin. Plugins are called in the order of adding.
    #[must_use]
    pub fn with<P: Definition>(mut self) -> Self {
        self.plugins.push(Registration::of::<P>());
        self
    }

    /// The plugin that has this name or alias.
    pub(crate) fn plugin_named(&self, name: &str) -> Option<&Registration> {
        self.plugins.iter().find(|plugin| plugin.name == name || plugin.aliases.contains(&name))
    }

    pub(crate) fn package_name(&self) -> String {
        format!("opencode-{}", self.name)
    }

    /// Where `install` puts the package. One place serves all projects, since two paths would both load.
    pub(crate) fn installed_folder(&self, env: &Environment) -> PathBuf {
        env.directory.join(env.data_dir()).join(self.package_name())
    }

    /// The file that `js/log.js` writes.
    pub(crate) fn log_path(&self, env: &Environment) -> PathBuf {
        env.data_dir().join("logs").join(format!("{}.log", self.name))
    }
}
