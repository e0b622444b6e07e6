//! `install`, `uninstall` and `doctor`, through the built program.
#![cfg(all(unix, feature = "concise", feature = "smart-questions"))]
#![allow(clippy::unwrap_used, reason = "test helpers")]

mod doctor;
mod editing;
mod hosts;
mod npm;
mod options;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Output};

use rig::Value;
use tempfile::TempDir;

const FRUGAL: &str = env!("CARGO_BIN_EXE_frugal");
const INSTALLED: &str = ".local/share/frugal/opencode-frugal";
const GLOBAL: &str = ".config/opencode/opencode.json";
const GLOBAL_JSONC: &str = ".config/opencode/opencode.jsonc";
const TUI: &str = ".config/opencode/tui.json";
const CLI: &str = ".config/opencode/cli.json";
const PROJECT: &str = "project/opencode.json";

/// A home with a git project. In the text that goes in and out, `/HOME` stands for its path.
struct Home {
    path: PathBuf,
    _folder: TempDir,
}

impl Home {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().canonicalize().unwrap();
        for inner in ["project/.git", "project/src"] {
            fs::create_dir_all(path.join(inner)).unwrap();
        }
        Self { path, _folder: folder }
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path.join(name).parent().unwrap()).unwrap();
        fs::write(self.path.join(name), text.replace("/HOME", self.path.to_str().unwrap())).unwrap();
    }

    fn write_script(&self, name: &str, body: &str) {
        self.write(name, &format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path.join(name), Permissions::from_mode(0o700)).unwrap();
    }

    fn read(&self, name: &str) -> String {
        self.hide(fs::read(self.path.join(name)).unwrap())
    }

    fn has(&self, name: &str) -> bool {
        self.path.join(name).exists()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.command_of(FRUGAL);
        command.args(arguments.split(' '));
        command
    }

    /// Runs in a folder below the project's root.
    fn command_of(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path.join("project/src"));
        command.env_clear().env("HOME", &self.path).env("PATH", self.path.join("bin"));
        command
    }

    #[track_caller]
    fn finish(&self, command: &mut Command, status: i32) -> String {
        let Output { status: actual, stdout, stderr } = command.output().unwrap();
        let text = self.hide([stdout, stderr].concat());
        assert_eq!(actual.code(), Some(status), "{text}");
        text
    }

    #[track_caller]
    fn succeed(&self, arguments: &str) -> String {
        self.finish(&mut self.command(arguments), 0)
    }

    #[track_caller]
    fn fail(&self, arguments: &str) -> String {
        self.finish(&mut self.command(arguments), 1)
    }

    #[track_caller]
    fn doctor(&self, status: i32) -> Value {
        serde_json::from_str(&self.finish(&mut self.command("doctor --json"), status)).unwrap()
    }

    fn hide(&self, bytes: Vec<u8>) -> String {
        String::from_utf8(bytes).unwrap().replace(self.path.to_str().unwrap(), "/HOME")
    }
}

#[track_caller]
fn assert_has(text: &str, expected: &[&str]) {
    for part in expected {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
