//! `cargo xtask test`: everything that CI checks.

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::CARGO;

const SHIMS: &str = "host-adapter/opencode";

/// The crates that must also build without their `plugin` feature.
const LIBRARIES: [&str; 5] = ["concise", "headroom", "message-queue", "oneshot-core", "smart-questions"];

/// A test's host lives for seconds, so its optimising compiler and frequent collections only cost time: about a third.
const SHORT_LIVED_HOSTS: [(&str, &str); 4] = [
    ("BUN_JSC_useDFGJIT", "0"),
    ("BUN_JSC_useConcurrentGC", "0"),
    ("BUN_JSC_numberOfGCMarkers", "1"),
    ("BUN_JSC_largeHeapSize", "536870912"),
];

pub fn run(sh: &Shell) -> Result<()> {
    // A test of a host spends about half of its time waiting.
    let threads = (2 * std::thread::available_parallelism()?.get()).to_string();
    cmd!(sh, "{CARGO} fmt --all --check").run()?;
    check_javascript(sh)?;
    cmd!(sh, "{CARGO} clippy --locked --workspace --all-targets -- --deny warnings").run()?;
    let libraries = LIBRARIES.iter().flat_map(|name| ["--package", name]);
    cmd!(sh, "{CARGO} clippy --locked --no-default-features {libraries...} -- --deny warnings").run()?;
    cmd!(sh, "{CARGO} doc --locked --workspace --no-deps --lib")
        .env("RUSTDOCFLAGS", "--deny warnings")
        .run()?;
    let _tuned = SHORT_LIVED_HOSTS.map(|(name, value)| sh.push_env(name, value));
    cmd!(sh, "{CARGO} test --locked --workspace --no-fail-fast -- --test-threads={threads}")
        .env("INSTA_UPDATE", "no")
        .run()?;
    rehearse(sh)?;
    cmd!(sh, "{CARGO} test --locked --workspace --test bundles -- --ignored").run()?;
    Ok(())
}

/// A short soak and a short demo, on the programs that the tests have just built.
fn rehearse(sh: &Shell) -> Result<()> {
    cmd!(sh, "{CARGO} build --locked --workspace --all-targets").run()?;
    let programs = std::env::current_exe()?.with_file_name("");
    let folder = sh.create_temp_dir()?;
    let (frugal, measure, bundle) = (programs.join("frugal"), programs.join("measure"), folder.path());
    cmd!(sh, "{frugal} package {bundle}").ignore_stdout().run()?;
    cmd!(sh, "{measure} soak --bundle {bundle}").run()?;
    cmd!(sh, "{measure} demo --turns 2 --bundle {bundle}").run()?;
    Ok(())
}

fn check_javascript(sh: &Shell) -> Result<()> {
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    cmd!(sh, "{npm} ci --prefix {SHIMS}").run().context("the tests need Node.js 20 or later, with npm")?;
    cmd!(sh, "node {SHIMS}/node_modules/@biomejs/biome/bin/biome ci --error-on-warnings").run()?;
    cmd!(sh, "node {SHIMS}/node_modules/typescript/bin/tsc --project {SHIMS}").run()?;
    let tests = sh.read_dir(format!("{SHIMS}/js-tests"))?;
    cmd!(sh, "node --test {tests...}").run()?;
    Ok(())
}
