//! Builds, tests and measures Frugal. Run it as `cargo xtask`.

#![expect(clippy::print_stdout, clippy::print_stderr, reason = "this program owns its terminal")]

mod archive;
mod bundle;
mod dist;
mod platforms;
mod test;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use cargo_metadata::{Metadata, MetadataCommand};
use clap::{Args, Parser};
use xshell::{Shell, cmd};

/// The cargo that started us.
const CARGO: &str = env!("CARGO");

/// Builds, tests and measures Frugal
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the chosen plugins into one OpenCode package
    Bundle(bundle::Bundle),
    /// Build the npm packages and the archives of a release
    Dist(dist::Dist),
    /// Run the lints and every test, those on real OpenCode hosts included (needs npm)
    Test(test::Test),
    /// Build a release, and run it for each platform that Linux x64 can emulate (slow)
    TestPlatforms(platforms::Platforms),
    /// Play one scripted conversation without and with the bundle (needs npm, but no account)
    Demo(Measure),
    /// Reproduce the figures in the docs
    Bench(Measure),
    /// Mix prompts, aborts, forks and kills at random, and check every request
    Soak(Measure),
}

#[derive(Args)]
#[command(disable_help_flag = true)]
struct Measure {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

fn main() -> ExitCode {
    match run(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(task: Task) -> Result<()> {
    let sh = Shell::new()?;
    sh.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    match task {
        Task::Bundle(bundle) => bundle.run(&sh),
        Task::Dist(dist) => dist.run(&sh),
        Task::Test(test) => test.run(&sh),
        Task::TestPlatforms(platforms) => platforms.run(&sh),
        Task::Demo(options) => measure(&sh, "demo", &options.arguments),
        Task::Bench(options) => measure(&sh, "bench", &options.arguments),
        Task::Soak(options) => measure(&sh, "soak", &options.arguments),
    }
}

fn metadata(sh: &Shell) -> Result<Metadata> {
    Ok(MetadataCommand::new().cargo_path(CARGO).current_dir(sh.current_dir()).no_deps().exec()?)
}

/// Where cargo builds.
fn target_folder(sh: &Shell) -> Result<PathBuf> {
    Ok(metadata(sh)?.target_directory.into())
}

/// The measuring program is a package of its own, so that bundling need not compile the rig.
fn measure(sh: &Shell, what: &str, arguments: &[OsString]) -> Result<()> {
    let folder = sh.create_temp_dir()?;
    let folder = folder.path();
    if !arguments.iter().any(|argument| argument == "--help" || argument == "-h") {
        let binary = bundle::build(sh, &[], false)?;
        cmd!(sh, "{binary} package {folder}").quiet().ignore_stdout().run()?;
    }
    Ok(cmd!(sh, "{CARGO} run --package measure -- {what} --bundle {folder} {arguments...}").quiet().run()?)
}
