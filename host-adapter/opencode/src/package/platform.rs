//! An operating system and a processor, by npm's names for them.

use std::env::consts::{ARCH, OS};
use std::fmt;
use std::str::FromStr;

use crate::Bundle;

/// Written as `linux-x64`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Platform {
    pub os: String,
    pub cpu: String,
}

impl Platform {
    /// The one that this program was built for.
    pub fn current() -> Self {
        let os = match OS {
            "macos" => "darwin",
            "windows" => "win32",
            other => other,
        };
        let cpu = match ARCH {
            "x86_64" => "x64",
            "aarch64" => "arm64",
            other => other,
        };
        Self { os: os.into(), cpu: cpu.into() }
    }

    /// The processors that run its programs. Windows on Arm emulates x64.
    pub fn processors(&self) -> Vec<&str> {
        if self.os == "win32" && self.cpu == "x64" { vec!["x64", "arm64"] } else { vec![&self.cpu] }
    }

    /// The engine's path inside a package.
    pub fn program(&self, bundle: &Bundle) -> String {
        let suffix = if self.os == "win32" { ".exe" } else { "" };
        format!("bin/{}{suffix}", bundle.name)
    }

    /// The npm package that holds its engine.
    pub fn package_name(&self, bundle: &Bundle) -> String {
        format!("{}-{self}", bundle.package_name())
    }
}

impl FromStr for Platform {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_name = |word: &str| {
            !word.is_empty() && word.chars().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit())
        };
        match text.split_once('-') {
            Some((os, cpu)) if is_name(os) && is_name(cpu) => Ok(Self { os: os.into(), cpu: cpu.into() }),
            _ => Err("expected npm's names for a system and a processor, such as linux-x64"),
        }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{}", self.os, self.cpu)
    }
}
