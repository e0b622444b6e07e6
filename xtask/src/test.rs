//! `cargo xtask test`: everything that CI checks.

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::CARGO;

const SHIMS: &str = "host-adapter/opencode";

pub fn run(sh: &Shell) -> Result<()> {
    cmd!(sh, "{CARGO} fmt --all --check").run()?;
    check_javascript(sh)?;
    cmd!(sh, "{CARGO} clippy --locked --workspace --all-targets -- --deny warnings").run()?;
    cmd!(sh, "{CARGO} test --locked --workspace --no-fail-fast").env("INSTA_UPDATE", "no").run()?;
    Ok(())
}

fn check_javascript(sh: &Shell) -> Result<()> {
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    cmd!(sh, "{npm} ci --prefix {SHIMS}").run().context("the tests need Node.js 20 or later, with npm")?;
    cmd!(sh, "node {SHIMS}/node_modules/@biomejs/biome/bin/biome ci --error-on-warnings").run()?;
    cmd!(sh, "node {SHIMS}/node_modules/typescript/bin/tsc --project {SHIMS}").run()?;
    Ok(())
}
