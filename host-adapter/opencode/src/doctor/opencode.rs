//! Finds OpenCode and asks for its version.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use host_adapter::Environment;
use serde::Serialize;

use crate::config::Host;

const PATIENCE: Duration = Duration::from_secs(20);
/// Another program of that name may print without end.
const MOST_VERSION_BYTES: u64 = 4096;

/// The `opencode` that the user's shell would run.
#[derive(Debug, Serialize)]
pub(super) struct OpenCode {
    pub path: PathBuf,
    /// `None` if it did not say.
    pub version: Option<String>,
}

impl OpenCode {
    pub fn find(env: &Environment) -> Option<Self> {
        let on_path = which::which_in("opencode", env.variable("PATH"), &env.directory);
        let path = on_path
            .or_else(|_| which::which(env.home.join(".opencode").join("bin").join("opencode")))
            .ok()?;
        Some(Self { version: ask_version(&path), path })
    }

    /// The versions that it may be.
    pub fn hosts(&self) -> &'static [Host] {
        match self.version.as_ref().and_then(|version| version.split('.').next()) {
            Some("1") => &[Host::V1],
            Some("2") => &[Host::V2],
            _ => Host::BOTH,
        }
    }
}

fn ask_version(program: &Path) -> Option<String> {
    let mut command = Command::new(program);
    command.arg("--version").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().ok()?;
    let output = child.stdout.take()?;
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(std::io::read_to_string(output.take(MOST_VERSION_BYTES))));
    let text = receiver.recv_timeout(PATIENCE);
    child.kill().and_then(|()| child.wait()).ok();
    // V1 prints "1.19.5", and V2 "opencode v2.2.5".
    let text = text.ok()?.ok()?;
    let mut words = text.split_whitespace().map(|word| word.trim_start_matches('v'));
    words.find(|word| word.starts_with(|c: char| c.is_ascii_digit())).map(str::to_owned)
}
