use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt};

/// Which OpenCode to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// OpenCode 1, the npm package `opencode-ai`.
    V1,
    /// OpenCode 2, the npm package `@opencode/cli`.
    V2,
}

impl Version {
    /// Both hosts.
    pub const ALL: [Self; 2] = [Self::V1, Self::V2];

    /// `v1` on V1 and `v2` on V2.
    pub fn pick<T>(self, v1: T, v2: T) -> T {
        match self {
            Self::V1 => v1,
            Self::V2 => v2,
        }
    }

    /// The pinned release.
    pub fn release(self) -> &'static str {
        self.pick("1.19.5", "2.2.5")
    }

    /// The host's executable, fetched on first use.
    pub fn binary(self) -> PathBuf {
        let os = if OS == "macos" { "darwin" } else { OS };
        let arch = if ARCH == "aarch64" { "arm64" } else { "x64" };
        let libc = if cfg!(target_env = "musl") { "-musl" } else { "" };
        let package = format!("{}-{os}-{arch}{libc}", self.pick("opencode", "@opencode/cli"));
        npm_package(&package, self.release()).join(format!("bin/opencode{EXE_SUFFIX}"))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.pick("v1", "v2"))
    }
}

/// The folder of an npm package, installed on first use with no install scripts.
pub fn npm_package(name: &str, release: &str) -> PathBuf {
    let root = installed(&format!("{}@{release}", name.replace('/', "+")), |folder| {
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        // With --force, npm also installs a package for another platform.
        npm.args(["install", "--force", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"]);
        crate::process::succeed(npm.arg(folder).arg(format!("{name}@{release}")));
    });
    root.join("node_modules").join(name)
}

/// The folder of ripgrep's program, built on first use.
pub(crate) fn ripgrep_folder() -> PathBuf {
    const RIPGREP: &str = "ripgrep@15.2.0";
    let root = installed(RIPGREP, |folder| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([
            "install",
            "--locked",
            "--debug",
            "--config",
            "profile.dev.debug=false",
            RIPGREP,
            "--root",
        ]);
        crate::process::succeed(cargo.arg(folder));
    });
    root.join("bin")
}

/// The folder `name` in `~/.cache/frugal-rig`, which `install` fills the first time.
fn installed(name: &str, install: impl FnOnce(&Path)) -> PathBuf {
    let cache = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .expect("no home folder to keep OpenCode in")
        .join("frugal-rig");
    let root = cache.join(name);
    if root.exists() {
        return root;
    }

    fs::create_dir_all(&cache).expect("create the cache folder");
    let guard = File::create(cache.join("lock")).expect("create the cache's lock");
    guard.lock().expect("lock the cache");
    if !root.exists() {
        let staging = tempfile::tempdir_in(&cache).expect("create a staging folder");
        install(staging.path());
        fs::rename(staging.path(), &root).expect("move the package into the cache");
    }
    root
}
