//! `cargo xtask bundle`: chooses the features and builds the program, which writes its own package.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use cargo_metadata::Message;
use clap::Args;
use serde_json::Value;
use xshell::{Cmd, Shell, cmd};

use crate::{CARGO, archive};

pub const PACKAGE: &str = "frugal";

#[derive(Args)]
pub struct Bundle {
    /// Plugins or their crates; all, if none is named
    plugins: Vec<String>,
    /// The folder to write: a new or empty one, or an earlier bundle
    #[arg(long, value_name = "DIR", default_value = "dist")]
    out: PathBuf,
    /// Also copy the bundle to your data folder and register it with OpenCode
    #[arg(long)]
    install: bool,
    /// With --install: register it for the current project only
    #[arg(long, requires = "install")]
    project: bool,
    /// Also make an npm tarball beside the folder
    #[arg(long)]
    pack: bool,
    /// Build without optimisation: quicker to build, slower to run
    #[arg(long)]
    debug: bool,
}

impl Bundle {
    pub fn run(self, workspace: &Shell) -> Result<()> {
        let binary = build(workspace, &self.plugins, self.debug)?;
        let out = path::absolute(&self.out)?;
        // The user's own directory, which is what --project means.
        let here = Shell::new()?;
        let mut package = cmd!(here, "{binary} package {out}").quiet();
        package.set_ignore_stdout(self.install);
        package.run().ok().context("the bundle was not written")?;
        if self.pack {
            let spec = Value::from(format!("file:{}", pack(&out, self.debug)?.display()));
            println!("Or load the tarball:\n  \"plugin\": [{spec}]");
        }
        if self.install {
            let project = self.project.then_some("--project");
            cmd!(here, "{binary} install {project...}")
                .quiet()
                .run()
                .ok()
                .context("the bundle was not installed")?;
        }
        Ok(())
    }
}

/// Builds the program with just these plugins, or with all if there are none.
pub fn build(sh: &Shell, plugins: &[String], debug: bool) -> Result<PathBuf> {
    let features = features_for(sh, plugins)?.join(",");
    let choice =
        if features.is_empty() { vec![] } else { vec!["--no-default-features", "--features", &features] };
    let profile = if debug { "dev" } else { "release" };
    program_from(cmd!(sh, "{CARGO} build --profile {profile} {choice...}"))
}

/// Has a cargo command build the program, and returns its path.
pub fn program_from(build: Cmd) -> Result<PathBuf> {
    let command =
        build.args(["--package", PACKAGE, "--bin", PACKAGE, "--message-format=json-render-diagnostics"]);
    Message::parse_stream(command.read()?.as_bytes())
        .find_map(|message| match message {
            Ok(Message::CompilerArtifact(artifact)) if artifact.target.name == PACKAGE => artifact.executable,
            _ => None,
        })
        .map(PathBuf::from)
        .context("cargo built no program")
}

/// Each plugin is a feature of the program that switches on its crate.
fn features_for(sh: &Shell, names: &[String]) -> Result<Vec<String>> {
    let metadata = crate::metadata(sh)?;
    let package =
        metadata.packages.iter().find(|package| *package.name == PACKAGE).context("no program to build")?;
    let plugins = &package.features["default"];
    let feature_for = |name: &String| {
        let its_crate = format!("dep:{}", name.replace('_', "-"));
        let found =
            plugins.iter().find(|plugin| *plugin == name || package.features[*plugin].contains(&its_crate));
        found
            .cloned()
            .with_context(|| format!("there is no plugin {name:?}; choose from: {}", plugins.join(", ")))
    };
    names.iter().map(feature_for).collect()
}

/// V2 never looks at a tarball again once it has cached that path, so the name changes with the version.
fn pack(folder: &Path, debug: bool) -> Result<PathBuf> {
    let manifest: Value = serde_json::from_slice(&fs::read(folder.join("package.json"))?)?;
    let words = [&manifest["name"], &manifest["version"], &manifest["os"][0], &manifest["cpu"][0]];
    let tarball =
        folder.with_file_name(words.map(|word| word.as_str().unwrap_or_default()).join("-") + ".tgz");
    archive::write(&tarball, &archive::npm_members(folder)?, archive::compression(debug))?;
    Ok(tarball)
}
