//! `frugal report`, on exports, on databases that the real hosts wrote, and in a real browser.

#![cfg(test)]

mod browser;
mod exports;
mod figures;
mod hosts;
mod made_up;
mod mixed;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

const FRUGAL: &str = env!("CARGO_BIN_EXE_frugal");

/// An empty home, in which the command runs.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With one export for each session, in the folder `exports`.
    fn with(sessions: &[&made_up::Session]) -> Self {
        let home = Self::new();
        for (number, session) in sessions.iter().enumerate() {
            home.write(&format!("exports/{number}.json"), session.export());
        }
        home
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(FRUGAL);
        command.current_dir(self.path()).env_clear().env("HOME", self.path()).env("TZ", "UTC0");
        command.arg("report").args(arguments);
        command
    }

    fn text(&self, arguments: &[&str]) -> String {
        rig::process::succeed(&mut self.command(arguments))
    }

    fn json(&self, arguments: &[&str]) -> Value {
        json_of(&mut self.command(arguments))
    }

    fn refusal(&self, arguments: &[&str]) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        assert!(!status.success() && stdout.is_empty(), "{arguments:?} is not refused");
        String::from_utf8(stderr).unwrap().replace(self.path().to_str().unwrap(), "~")
    }
}

fn json_of(command: &mut Command) -> Value {
    serde_json::from_str(&rig::process::succeed(command.arg("--json"))).unwrap()
}

fn number(figure: &Value) -> f64 {
    figure.as_f64().unwrap_or_else(|| panic!("{figure} is not a number"))
}

/// One field of each object in a list.
fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a Value> {
    rows.as_array().unwrap().iter().map(|row| &row[field]).collect()
}

/// Every file and folder under `folder`.
fn contents(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().flat_map(|path| [contents(&path), vec![path]].concat()).collect()
}
