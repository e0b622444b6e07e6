//! OpenCode's config files: which of them each version reads, and the plugins that they list.

pub mod cache;
mod document;
mod file;
mod options;
mod spec;

use std::path::{Path, PathBuf};

use host_adapter::Environment;
use host_adapter::settings::Options;
use serde::Serialize;
use serde_json::Value;

use crate::Bundle;
pub use document::{Document, Item, List};
pub use file::{ConfigFile, Role, Scope};
pub use spec::{Target, manifest_field};

/// A major version of OpenCode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Host {
    /// 1.x.
    V1,
    /// 2.x.
    V2,
}

impl Host {
    /// Both versions.
    pub const BOTH: &[Self] = &[Self::V1, Self::V2];
}

const V1: &[Host] = &[Host::V1];
const V2: &[Host] = &[Host::V2];

/// Every config file that applies in a folder, from the lowest precedence to the highest.
#[derive(Debug)]
pub struct HostConfig<'a> {
    /// The files, missing ones included.
    pub files: Vec<ConfigFile>,
    /// Folders whose `plugin` and `plugins` subfolders OpenCode loads unasked.
    folders: Vec<PathBuf>,
    env: &'a Environment,
}

/// A plugin that a file lists.
#[derive(Clone, Debug)]
pub struct Entry<'a> {
    /// The file.
    pub file: &'a ConfigFile,
    /// The element of its list.
    pub item: Item,
    /// What that points to.
    pub target: Target,
    /// The versions that load it.
    pub hosts: Vec<Host>,
}

impl<'a> HostConfig<'a> {
    /// Reads the files that apply in `env.directory`.
    pub fn scan(env: &'a Environment) -> Self {
        let mut config = Self { files: Vec::new(), folders: Vec::new(), env };
        let standard = env.config_home().join("opencode");
        // V2 reads this folder in place of the standard one; V1 reads both.
        let custom =
            env.variable("OPENCODE_CONFIG_DIR").map(PathBuf::from).filter(|folder| *folder != standard);
        let (scope, hosts) = if custom.is_some() { (Scope::Other, V1) } else { (Scope::Global, Host::BOTH) };
        config.add(standard.join("config.json"), Role::Server, scope, V1);
        config.add_folder(&standard, scope, hosts);
        if let Some(custom) = &custom {
            config.add_folder(custom, Scope::Global, Host::BOTH);
        }
        config.add(custom.unwrap_or(standard).join("cli.json"), Role::Terminal, Scope::Global, V2);
        for (name, role, hosts) in
            [("OPENCODE_CONFIG", Role::Server, Host::BOTH), ("OPENCODE_TUI_CONFIG", Role::Terminal, V1)]
        {
            if let Some(path) = env.variable(name) {
                config.add(env.directory.join(path), role, Scope::Other, hosts);
            }
        }

        let in_repository = env.project.join(".git").exists();
        let reach = |folder: &Path| match folder.starts_with(&env.project) {
            true => (Scope::Project, Host::BOTH),
            // V1 stops at the git root.
            false => (Scope::Other, if in_repository { V2 } else { Host::BOTH }),
        };
        let mut ancestors: Vec<_> = env.directory.ancestors().collect();
        ancestors.reverse();
        for folder in &ancestors {
            let (scope, hosts) = reach(folder);
            config.add_files(folder, scope, hosts);
        }
        for folder in &ancestors {
            let (scope, hosts) = reach(folder);
            config.add_folder(
                &folder.join(".opencode"),
                scope,
                if *folder == env.home { Host::BOTH } else { hosts },
            );
        }
        config.add_folder(&env.home.join(".opencode"), Scope::Other, V1);
        config
    }

    /// Makes the edits so far readable.
    pub fn parse_again(&mut self) {
        for file in &mut self.files {
            if let Ok(document) = &file.document {
                file.document = Document::parse(&document.to_string());
            }
        }
    }

    /// Every listed plugin, as the files were when read.
    pub fn entries(&self) -> Vec<Entry<'_>> {
        let mut entries = Vec::new();
        for file in &self.files {
            for item in file.document.iter().flat_map(Document::items) {
                let loads = |host: &Host| match host {
                    Host::V1 => item.list == List::Plugin && self.file_that_hides(file).is_none(),
                    Host::V2 => true,
                };
                let hosts =
                    file.hosts.iter().copied().filter(|host| item.is_well_formed() && loads(host)).collect();
                let target = Target::parse(&self.substitute(&item.spec), file.folder());
                entries.push(Entry { file, item, target, hosts });
            }
        }
        entries
    }

    /// The entries of any copy of `bundle`.
    pub fn entries_of(&self, bundle: &Bundle) -> Vec<Entry<'_>> {
        let (installed, package) = (bundle.installed_folder(self.env), bundle.package_name());
        let is_ours = |entry: &Entry| entry.target.is_folder(&installed) || entry.target.name() == package;
        self.entries().into_iter().filter(is_ours).collect()
    }

    /// The scripts and folders that load with no entry, because they lie in a `plugin` or `plugins` folder.
    pub fn dropped_in(&self) -> Vec<PathBuf> {
        let folders = self.folders.iter().flat_map(|folder| [folder.join("plugin"), folder.join("plugins")]);
        let paths =
            folders.flat_map(|folder| folder.read_dir()).flatten().flatten().map(|child| child.path());
        paths
            .filter(|path| path.is_dir() || path.extension().is_some_and(|it| it == "js" || it == "ts"))
            .collect()
    }

    /// The user's options for `bundle` as OpenCode hands them over, with `{env:NAME}` filled in.
    pub fn options_of(&self, bundle: &Bundle) -> Options {
        let entries = self.entries_of(bundle);
        let entry = effective(&entries);
        let options = entry.map(|entry| self.options_in(entry)).unwrap_or_default();
        self.read_options(bundle, &options, &entries, entry)
    }

    /// The options that OpenCode has handed over, which it does without naming their file.
    pub fn options_from_host(&self, bundle: &Bundle, options: &Value) -> Options {
        let entries = self.entries_of(bundle);
        let holds_them =
            |entry: &&Entry| entry.file.role == Role::Server && self.options_in(entry) == *options;
        self.read_options(bundle, options, &entries, entries.iter().rfind(holds_them).or(effective(&entries)))
    }

    fn read_options(
        &self,
        bundle: &Bundle,
        options: &Value,
        entries: &[Entry],
        source: Option<&Entry>,
    ) -> Options {
        let read = |options: &Value, entry: Option<&Entry>| {
            let file = entry.map_or("opencode.json".into(), |entry| entry.file.path.to_string_lossy());
            Options::new(&bundle.plugins, options, &file)
        };
        let global =
            Vec::from_iter(entries.iter().filter(|entry| entry.file.scope == Scope::Global).cloned());
        match effective(&global) {
            Some(global) => read(options, source)
                .with_safeguards_of(&read(&self.options_in(global), Some(global)), &bundle.plugins),
            None => read(options, source),
        }
    }

    /// The file whose `plugin` list V1 takes in place of this one's: among its global files, only the last counts.
    pub fn file_that_hides(&self, file: &ConfigFile) -> Option<&ConfigFile> {
        let later = self.files.iter().skip_while(|other| other.path != file.path).skip(1);
        later.filter(|other| self.compete(file, other)).find(|other| other.has_plugin_list())
    }

    /// The file whose plugins V1 loads only as long as `file` has no `plugin` list.
    pub fn beneath(&self, file: &ConfigFile) -> Option<&ConfigFile> {
        let earlier = self.files.iter().take_while(|other| other.path != file.path);
        let nearest = earlier.filter(|other| self.compete(file, other) && other.has_plugin_list()).last()?;
        nearest
            .document
            .iter()
            .flat_map(Document::items)
            .any(|item| item.list == List::Plugin)
            .then_some(nearest)
    }

    /// False for the file of a folder below the project's root.
    pub fn covers_its_scope(&self, file: &ConfigFile) -> bool {
        let root = &self.env.project;
        file.scope != Scope::Project || file.folder() == root || file.folder() == root.join(".opencode")
    }

    fn compete(&self, one: &ConfigFile, other: &ConfigFile) -> bool {
        let standard = self.env.config_home().join("opencode");
        [one, other].iter().all(|file| file.role == Role::Server && file.folder() == standard)
    }

    fn options_in(&self, entry: &Entry) -> Value {
        let mut options = entry.item.options().unwrap_or_default();
        self.substitute_within(&mut options);
        options
    }

    fn substitute(&self, text: &str) -> String {
        let mut pieces = text.split("{env:");
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |done, piece| match piece.split_once('}') {
            Some((name, rest)) => done + self.env.variable(name).unwrap_or_default() + rest,
            None => done + "{env:" + piece,
        })
    }

    fn substitute_within(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.substitute(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.substitute_within(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.substitute_within(field)),
            _ => {}
        }
    }

    fn add_folder(&mut self, folder: &Path, scope: Scope, hosts: &'static [Host]) {
        if !self.folders.iter().any(|known| known == folder) {
            self.folders.push(folder.to_owned());
            self.add_files(folder, scope, hosts);
        }
    }

    fn add_files(&mut self, folder: &Path, scope: Scope, hosts: &'static [Host]) {
        for extension in ["json", "jsonc"] {
            self.add(folder.join("opencode").with_extension(extension), Role::Server, scope, hosts);
            if hosts.contains(&Host::V1) {
                self.add(folder.join("tui").with_extension(extension), Role::Terminal, scope, V1);
            }
        }
    }

    fn add(&mut self, path: PathBuf, role: Role, scope: Scope, hosts: &'static [Host]) {
        if self.files.iter().all(|file| file.path != path) {
            self.files.push(ConfigFile::read(path, role, scope, hosts));
        }
    }
}

/// Of one package's entries, the one whose options apply: they replace all earlier ones whole.
pub fn effective<'e, 'a>(entries: &'e [Entry<'a>]) -> Option<&'e Entry<'a>> {
    entries.iter().rfind(|entry| entry.file.role == Role::Server && !entry.hosts.is_empty())
}

impl std::fmt::Display for Entry<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} in {}", self.item.spec, self.file.path.display())
    }
}
