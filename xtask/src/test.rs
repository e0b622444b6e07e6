//! `cargo xtask test`: everything that CI checks.

use std::thread;

use anyhow::{Context, Result, anyhow};
use clap::Args;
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

/// With these, a first run would take more than a quarter of an hour on two cores. `--all` runs them.
const SLOW_TESTS: [&str; 13] = [
    // Long sessions
    "the_status_allows_for_the_bare_hosts_compactions",
    "a_large_session_is_shortened_while_another_works",
    "one_long_turn_loses_older_results_in_place_of_a_compaction",
    // Several starts of a host or a terminal
    "a_fork_outlives_its_source_and_a_deleted_data_folder",
    "a_standalone_tui_keeps_its_queue_when_it_quits",
    "followers_survive_whatever_befalls_the_first",
    "old_reasoning_is_dropped_on_every_wire",
    "the_hosts_cache_lifetime_is_used",
    "upgrades_mid_turn",
    // Installs from a registry
    "the_hosts_own_plugin_commands_install_it",
    "a_missing_platform_package_is_named_once",
    // The rig's own, which the other tests exercise too
    "conversations::v",
    "terminals::v",
];

#[derive(Args)]
pub struct Test {
    /// Also run the slowest tests, and the demo
    #[arg(long)]
    all: bool,
}

impl Test {
    pub fn run(self, sh: &Shell) -> Result<()> {
        cmd!(sh, "{CARGO} fmt --all --check").run()?;
        cmd!(sh, "{CARGO} build --locked --workspace --all-targets").run()?;
        let _tuned = SHORT_LIVED_HOSTS.map(|(name, value)| sh.push_env(name, value));
        let _strict = sh.push_env("INSTA_UPDATE", "no");
        let slow = if self.all { &[][..] } else { &SLOW_TESTS };
        let skips: Vec<_> = slow.iter().flat_map(|name| ["--skip", name]).collect();

        // Neither half keeps all cores busy alone.
        let (beside, with_demo) = (sh.clone(), self.all);
        let others = thread::spawn(move || lint(&beside).and_then(|()| rehearse(&beside, with_demo)));
        let tested = test(sh, &skips);
        others.join().map_err(|_| anyhow!("the lints panicked"))?.and(tested)?;
        cmd!(sh, "{CARGO} test --locked --workspace --test bundles -- --ignored {skips...}").run()?;
        Ok(())
    }
}

fn test(sh: &Shell, skips: &[&str]) -> Result<()> {
    // A test of a host spends about half of its time waiting.
    let threads = format!("--test-threads={}", 2 * thread::available_parallelism()?.get());
    let all = ["--locked", "--workspace", "--no-fail-fast"];
    // nextest leaves no core idle between test programs.
    if cmd!(sh, "{CARGO} nextest --version").quiet().ignore_stderr().read().is_ok() {
        let config = "--config-file=xtask/nextest.toml";
        let tested = cmd!(sh, "{CARGO} nextest run {config} {all...} {threads} -- {skips...}").run();
        cmd!(sh, "{CARGO} test {all...} --doc").run()?;
        return Ok(tested?);
    }
    Ok(cmd!(sh, "{CARGO} test {all...} -- {threads} {skips...}").run()?)
}

fn lint(sh: &Shell) -> Result<()> {
    check_javascript(sh)?;
    cmd!(sh, "{CARGO} clippy --locked --workspace --all-targets -- --deny warnings").run()?;
    let libraries = LIBRARIES.iter().flat_map(|name| ["--package", name]);
    cmd!(sh, "{CARGO} clippy --locked --no-default-features {libraries...} -- --deny warnings").run()?;
    cmd!(sh, "{CARGO} doc --locked --workspace --no-deps --lib")
        .env("RUSTDOCFLAGS", "--deny warnings")
        .run()?;
    Ok(())
}

/// A short soak and a short demo, on the programs that the tests have just built.
fn rehearse(sh: &Shell, with_demo: bool) -> Result<()> {
    let programs = std::env::current_exe()?.with_file_name("");
    let folder = sh.create_temp_dir()?;
    let (frugal, measure, bundle) = (programs.join("frugal"), programs.join("measure"), folder.path());
    cmd!(sh, "{frugal} package {bundle}").ignore_stdout().run()?;
    cmd!(sh, "{measure} soak --bundle {bundle}").run()?;
    if with_demo {
        cmd!(sh, "{measure} demo --turns 2 --bundle {bundle}").run()?;
    }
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
