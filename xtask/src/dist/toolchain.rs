//! Runs cargo for any target. Zig is the C compiler and linker, except where Apple's own are to hand.

use std::path::PathBuf;

use anyhow::{Result, bail};
use xshell::{Cmd, Shell, cmd};

use super::Target;
use crate::CARGO;

pub struct Toolchain<'a> {
    sh: &'a Shell,
    /// Where rustc keeps each target's standard library, and perhaps its source.
    libraries: PathBuf,
}

impl<'a> Toolchain<'a> {
    /// Fails with the tools that each of `targets` lacks, before anything is built.
    pub fn for_targets(sh: &'a Shell, targets: &[Target]) -> Result<Self> {
        let rustc = sh.var_os("RUSTC").unwrap_or_else(|| "rustc".into());
        let sysroot = PathBuf::from(cmd!(sh, "{rustc} --print sysroot").read()?);
        let toolchain = Self { sh, libraries: sysroot.join("lib").join("rustlib") };
        let linkers = lacking_linkers(sh);
        let mut lines = Vec::new();
        for &target in targets {
            let mut lacking = Vec::new();
            if needs_zig(target) {
                lacking.extend(linkers.iter().map(ToString::to_string));
            }
            lacking.extend(toolchain.lacking_library(target));
            lines.extend(lacking.iter().map(|tool| format!("  {target} needs {tool}")));
        }
        if !lines.is_empty() {
            bail!("nothing was built, because tools are missing:\n{}", lines.join("\n"));
        }
        Ok(toolchain)
    }

    /// `cargo build` or `cargo test` for `target`.
    pub fn cargo(&self, subcommand: &str, target: Target) -> Result<Cmd<'a>> {
        let triple = target.triple();
        // Apart from the everyday builds, which the different variables would keep making stale.
        let folder = crate::target_folder(self.sh)?.join("cross");
        let (program, subcommand) = match subcommand {
            _ if !needs_zig(target) => (CARGO, subcommand),
            "build" => ("cargo-zigbuild", "zigbuild"),
            _ => ("cargo-zigbuild", subcommand),
        };
        let command =
            cmd!(self.sh, "{program} {subcommand} --locked --target {triple} --target-dir {folder}");
        let command = command.env("CARGO", CARGO);
        if self.has_library(target) {
            return Ok(command);
        }
        let command = command.arg("-Zbuild-std").env("RUSTC_BOOTSTRAP", "1");
        if !triple.ends_with("musl") {
            return Ok(command);
        }
        // musl's start-up files come only with the prebuilt library, so zig has to supply them.
        Ok(command.env(target.cargo_variable("RUSTFLAGS"), "-Clink-self-contained=no"))
    }

    fn has_library(&self, target: Target) -> bool {
        self.libraries.join(target.triple()).join("lib").is_dir()
    }

    fn lacking_library(&self, target: Target) -> Option<String> {
        if self.has_library(target) || self.libraries.join("src/rust/library").is_dir() {
            return None;
        }
        Some(format!(
            "Rust's standard library: `rustup target add {}`, or the rust-src component to build it from",
            target.triple()
        ))
    }
}

fn needs_zig(target: Target) -> bool {
    !(cfg!(target_os = "macos") && target.triple().ends_with("darwin"))
}

fn lacking_linkers(sh: &Shell) -> Vec<&'static str> {
    const ZIG: &str = "zig 0.17: `pip install ziglang`";
    // cargo-zigbuild also finds a zig that is not on PATH, such as Python's.
    if works(cmd!(sh, "cargo-zigbuild zig cc -- --version")) {
        return Vec::new();
    }
    if works(cmd!(sh, "cargo-zigbuild --version")) {
        return vec![ZIG];
    }
    let mut lacking = vec!["cargo-zigbuild: `pip install cargo-zigbuild`"];
    if !works(cmd!(sh, "zig version")) {
        lacking.push(ZIG);
    }
    lacking
}

/// Whether the program is there and ends well.
pub fn works(command: Cmd) -> bool {
    command.quiet().ignore_stdout().ignore_stderr().run().is_ok()
}
