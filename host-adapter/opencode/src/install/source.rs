//! Where OpenCode gets the package from, once it is installed.

use std::path::PathBuf;

use anyhow::{Context, Result};
use host_adapter::Environment;
use host_adapter_files::create_private_folder;

use crate::package::{self, npm};
use crate::{Bundle, file_url};

pub(super) enum Source {
    /// The registry that this program came from.
    Npm,
    /// A folder that this program copies itself to.
    Folder(PathBuf),
}

impl Source {
    pub fn of(bundle: &Bundle, env: &Environment) -> Self {
        if npm::is_our_source(bundle) { Self::Npm } else { Self::Folder(bundle.installed_folder(env)) }
    }

    /// How the config names it. V1 fetches each spec once and for all, so only a new one upgrades.
    pub fn spec(&self, bundle: &Bundle) -> String {
        match self {
            Self::Npm => format!("{}@{}", bundle.package_name(), bundle.version),
            Self::Folder(folder) => file_url::of(folder),
        }
    }

    /// Makes the package available, and returns a line that says so.
    pub fn provide(&self, bundle: &Bundle) -> Result<String> {
        let release = format!("{} {}", bundle.package_name(), bundle.version);
        let Self::Folder(folder) = self else {
            return Ok(format!("Installed {release}, which OpenCode fetches from npm when it starts"));
        };
        let verb = if package::is_package(folder) { "Upgraded to" } else { "Installed" };
        create_private_folder(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        bundle.write_package(folder)?;
        Ok(format!("{verb} {release} in {}", folder.display()))
    }

    /// What the user types to run the installed program.
    pub fn command(&self, bundle: &Bundle) -> String {
        match self {
            // A later version could move the stored data to a format that the installed one cannot read.
            Self::Npm => format!("npx {}", self.spec(bundle)),
            Self::Folder(folder) => {
                shell_escape::escape(package::engine_of(bundle, folder).to_string_lossy()).into_owned()
            }
        }
    }
}
