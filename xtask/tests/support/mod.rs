//! What the tests of bundles and of releases share.

use std::path::{Path, PathBuf};
use std::process::Command;

use rig::Version;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Each plugin under a name that selects it, with what only it adds to a request.
pub const PLUGINS: [(&str, &str); 5] = [
    ("concise", "[concise-communication]"),
    ("headroom", "headroom_retrieve"),
    ("oneshot-core", "ONE-SHOT mode"),
    ("message-queue", r#""name":"queue""#),
    ("smart-questions", "[SQ:manual]"),
];

pub fn plugins_in(request: &str) -> Vec<&'static str> {
    PLUGINS.into_iter().filter(|(_, trace)| request.contains(trace)).map(|(name, _)| name).collect()
}

pub fn on_both_hosts(scenario: impl Fn(Version) + Sync) {
    std::thread::scope(|scope| {
        scope.spawn(|| scenario(Version::V1));
        scenario(Version::V2);
    });
}

/// The folder of the release that `cargo xtask test-platforms` has built, if that started the tests.
pub fn given_release() -> Option<PathBuf> {
    std::env::var_os("FRUGAL_DIST").map(PathBuf::from)
}

/// The npm tarballs of a release.
pub fn tarballs_in(release: &Path) -> Vec<PathBuf> {
    let files = release.read_dir().unwrap().map(|file| file.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|it| it == "tgz")).collect()
}

pub fn unpack(tarball: &Path, folder: &Path) {
    rig::process::succeed(Command::new("tar").arg("-xf").arg(tarball).arg("-C").arg(folder));
}
