use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde_json::json;
use tempfile::TempDir;

use super::Builder;
use crate::server::Server;
use crate::{Provider, Version, lock};

pub const PASSWORD: &str = "rig";

/// A throwaway home and its provider, shared by every process that runs in it. The last one to leave
/// checks the rules.
pub struct Home {
    pub path: PathBuf,
    pub setup: Builder,
    pub provider: Provider,
    port: u16,
    server: Mutex<Option<Server>>,
    folder: TempDir,
}

impl Home {
    pub fn new(setup: Builder) -> Self {
        let folder = tempfile::Builder::new().prefix("rig-").tempdir().expect("create a throwaway home");
        let path = folder.path().canonicalize().expect("locate the home");
        let (provider, server) = Provider::start(setup.version, &path);
        let home =
            Self { path, setup, provider, port: server.port, server: Mutex::new(Some(server)), folder };

        // Without these V1 first installs its plugin SDK from npm.
        let lock = json!({"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}});
        home.write("~/.config/opencode/package-lock.json", lock.to_string());
        fs::create_dir(home.path.join(".config/opencode/node_modules")).expect("create node_modules");
        home.add_project("project");
        for (path, content) in &home.setup.files {
            home.write(path, content);
        }
        home
    }

    pub fn provider_url(&self) -> String {
        format!("http://127.0.0.1:{}/v1", self.port)
    }

    pub fn with_provider_down(&self, meanwhile: impl FnOnce()) {
        drop(lock(&self.server).take());
        meanwhile();
        *lock(&self.server) = Some(self.provider.listen(self.port));
    }

    pub fn model_ids(&self) -> impl Iterator<Item = &str> {
        self.setup.models.iter().map(|model| model.id.as_str())
    }

    pub fn add_project(&self, name: &str) -> PathBuf {
        let config = self.setup.opencode_json(&self.provider_url());
        self.write(&format!("~/{name}/opencode.json"), format!("{config:#}"));
        self.write(&format!("~/{name}/tui.json"), json!({"plugin": self.setup.plugins}).to_string());
        self.path.join(name)
    }

    pub fn project(&self) -> PathBuf {
        self.path.join("project")
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path =
            path.strip_prefix("~/").map_or_else(|| self.project().join(path), |rest| self.path.join(rest));
        fs::create_dir_all(path.parent().expect("a file has a folder")).expect("create the file's folder");
        fs::write(&path, content).expect("write the file");
        path
    }

    pub fn env(&self) -> BTreeMap<OsString, OsString> {
        let mut env = BTreeMap::new();
        let mut set = |name: &str, value: OsString| env.insert(OsString::from(name), value);
        for switch in ["MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "FREE_MODELS"] {
            set(&format!("OPENCODE_DISABLE_{switch}"), "1".into());
        }
        set("PATH", std::env::var_os("PATH").unwrap_or_default());
        set("LANG", "C.UTF-8".into());
        set("HOME", self.path.clone().into());
        set("PWD", self.project().into());
        set("TMPDIR", self.scratch().into());
        set("OPENCODE_PASSWORD", PASSWORD.into());
        // A registry of our own that has no packages.
        set("npm_config_registry", format!("http://127.0.0.1:{}/registry/", self.port).into());
        set("npm_config_fetch_retries", "0".into());
        // `cargo xtask test` tunes the hosts' runtime for short lives.
        env.extend(std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("BUN_JSC_")));
        env.extend(self.setup.env.clone());
        env
    }

    /// Each host process unpacks its native libraries here, so they go when the home does.
    pub fn scratch(&self) -> PathBuf {
        let scratch = self.path.join("tmp");
        fs::create_dir_all(&scratch).expect("create the scratch folder");
        scratch
    }

    pub fn plugin_log(&self) -> String {
        self.logs_in(self.setup.version.pick(HOST_LOGS, ENGINE_LOGS))
    }

    pub fn logs_in(&self, folder: &str) -> String {
        let entries = fs::read_dir(self.path.join(folder)).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
        files.retain(|file| file.extension().is_some_and(|extension| extension == "log"));
        files.sort();
        files.iter().map(|file| read_text(file)).collect()
    }

    #[expect(clippy::print_stderr, reason = "this is a failing test's report")]
    fn print_evidence(&mut self) {
        let version: Version = self.setup.version;
        for folder in [OUTPUT, HOST_LOGS, ENGINE_LOGS] {
            let log = self.logs_in(folder);
            let lines: Vec<_> = log.lines().map(|line| &line[..line.floor_char_boundary(500)]).collect();
            eprintln!(
                "--- {version}: end of ~/{folder} ---\n{}",
                lines[lines.len().saturating_sub(30)..].join("\n")
            );
        }
        let requests = self.provider.all_requests();
        eprintln!("--- {version}: the last of {} requests ---\n{:?}", requests.len(), requests.last());
        if std::env::var_os("RIG_KEEP").is_some() {
            self.folder.disable_cleanup(true);
            eprintln!("--- {version}: the home is kept at {} ---", self.path.display());
        }
    }
}

/// Where the servers' stdout and stderr go.
pub const OUTPUT: &str = "output";
pub const HOST_LOGS: &str = ".local/share/opencode/log";
const ENGINE_LOGS: &str = ".local/share/frugal/logs";

pub fn read_text(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned()
}

impl Drop for Home {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return self.print_evidence();
        }
        let violations = self.provider.take_violations();
        if !violations.is_empty() {
            self.print_evidence();
            panic!(
                "requests broke the rules {} times:\n\n{}",
                violations.len(),
                violations[..violations.len().min(3)].join("\n\n")
            );
        }
    }
}
