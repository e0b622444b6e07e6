//! `cargo xtask test`: everything that CI checks.

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::CARGO;

const SHIMS: &str = "host-adapter/opencode";

/// The crates that must also build without their `plugin` feature.
const LIBRARIES: [&str; 5] = ["concise", "headroom", "message-queue", "oneshot-core", "smart-questions"];

pub fn run(sh: &Shell) -> Result<()> {
    cmd!(sh, "{CARGO} fmt --all --check").run()?;
    check_javascript(sh)?;
    cmd!(sh, "{CARGO} clippy --locked --workspace --all-targets -- --deny warnings").run()?;
    let libraries = LIBRARIES.iter().flat_map(|name| ["--package", name]);
    cmd!(sh, "{CARGO} clippy --locked --no-default-features {libraries...} -- --deny warnings").run()?;
    cmd!(sh, "{CARGO} doc --locked --workspace --no-deps --lib")
        .env("RUSTDOCFLAGS", "--deny warnings")
        .run()?;
    cmd!(sh, "{CARGO} test --locked --workspace --no-fail-fast").env("INSTA_UPDATE", "no").run()?;
    cmd!(sh, "{CARGO} test --locked --workspace --test bundles -- --ignored").run()?;
    Ok(())
}

fn check_javascript(sh: &Shell) -> Result<()> {
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    cmd!(sh, "{npm} ci --prefix {SHIMS}").run().context("the tests need Node.js 20 or later, with npm")?;
    cmd!(sh, "node {SHIMS}/node_modules/@biomejs/biome/bin/biome ci --error-on-warnings").run()?;
    cmd!(sh, "node {SHIMS}/node_modules/typescript/bin/tsc --project {SHIMS}").run()?;
    Ok(())
}
