//! The platforms that a release is built for.

use std::env::consts::{ARCH, OS};
use std::fmt;

use clap::ValueEnum;

/// On the command line and in file names, each goes by npm's names for its system and processor.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Target {
    LinuxX64,
    LinuxArm64,
    DarwinArm64,
    DarwinX64,
    Win32X64,
}

impl Target {
    pub fn all() -> &'static [Self] {
        Self::value_variants()
    }

    /// Each of `named` once, or all if it is empty.
    pub fn chosen(named: &[Self]) -> Vec<Self> {
        Self::all().iter().copied().filter(|target| named.is_empty() || named.contains(target)).collect()
    }

    pub fn of_this_machine() -> Option<Self> {
        match (OS, ARCH) {
            ("linux", "x86_64") => Some(Self::LinuxX64),
            ("linux", "aarch64") => Some(Self::LinuxArm64),
            ("macos", "aarch64") => Some(Self::DarwinArm64),
            ("macos", "x86_64") => Some(Self::DarwinX64),
            ("windows", "x86_64") => Some(Self::Win32X64),
            _ => None,
        }
    }

    /// Linux programs are linked statically with musl, so one serves every distribution.
    pub fn triple(self) -> &'static str {
        match self {
            Self::LinuxX64 => "x86_64-unknown-linux-musl",
            Self::LinuxArm64 => "aarch64-unknown-linux-musl",
            Self::DarwinArm64 => "aarch64-apple-darwin",
            Self::DarwinX64 => "x86_64-apple-darwin",
            Self::Win32X64 => "x86_64-pc-windows-gnu",
        }
    }

    /// The variable that sets one of cargo's settings for this target alone.
    pub fn cargo_variable(self, setting: &str) -> String {
        format!("CARGO_TARGET_{}_{setting}", self.triple().to_uppercase().replace('-', "_"))
    }

    pub fn program_suffix(self) -> &'static str {
        if self == Self::Win32X64 { ".exe" } else { "" }
    }

    pub fn archive_extension(self) -> &'static str {
        if self == Self::Win32X64 { "zip" } else { "tar.gz" }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}
