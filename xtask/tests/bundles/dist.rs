//! What `cargo xtask dist` says when it cannot build.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use crate::{XTASK, text};

/// What it says with only the programs in `tools` to hand.
fn refusal(tools: &Path, arguments: &str) -> String {
    let out = tools.join("out");
    let mut dist = Command::new(XTASK);
    dist.arg("dist").args(arguments.split(' ')).arg("--out").arg(&out).env("PATH", tools).env_remove("RUSTC");
    let output = dist.output().unwrap();
    assert!(!output.status.success() && !out.exists());
    text(&output.stderr).to_owned()
}

fn write_script(path: &Path, body: &str) {
    fs::write(path, format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn each_target_is_told_the_tools_that_it_lacks() {
    let tools = tempfile::tempdir().unwrap();
    let tools = tools.path();
    write_script(&tools.join("rustc"), r#"echo "$PATH""#);
    fs::create_dir_all(tools.join("lib/rustlib/aarch64-unknown-linux-musl/lib")).unwrap();
    assert_eq!(
        refusal(tools, "--target win32-x64 --target linux-arm64"),
        "error: nothing was built, because tools are missing:
  linux-arm64 needs cargo-zigbuild: `pip install cargo-zigbuild`
  linux-arm64 needs zig 0.17: `pip install ziglang`
  win32-x64 needs cargo-zigbuild: `pip install cargo-zigbuild`
  win32-x64 needs zig 0.17: `pip install ziglang`
  win32-x64 needs Rust's standard library: `rustup target add x86_64-pc-windows-gnu`, or the rust-src component \
         to build it from\n"
    );

    write_script(&tools.join("cargo-zigbuild"), r#"test "$1" = --version"#);
    fs::create_dir_all(tools.join("lib/rustlib/src/rust/library")).unwrap();
    assert!(
        refusal(tools, "--target win32-x64")
            .ends_with(":\n  win32-x64 needs zig 0.17: `pip install ziglang`\n")
    );
}

#[test]
fn a_wrong_target_lists_the_valid_ones() {
    let refusal = refusal(tempfile::tempdir().unwrap().path(), "--target windows");
    assert!(refusal.contains("linux-x64, linux-arm64, darwin-arm64, darwin-x64, win32-x64"), "{refusal}");
}
