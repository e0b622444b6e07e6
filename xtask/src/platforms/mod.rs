//! `cargo xtask test-platforms`: builds a release, and runs as much of it as Linux x64 can.

mod wine;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use xshell::{Shell, cmd};

use crate::CARGO;
use crate::dist::{self, Target, Toolchain, works};
use wine::Wine;

#[derive(Args)]
pub struct Platforms {
    /// A platform to check; all, if none is named
    #[arg(long = "target", value_name = "NAME")]
    targets: Vec<Target>,
}

impl Platforms {
    pub fn run(self, sh: &Shell) -> Result<()> {
        if Target::of_this_machine() != Some(Target::LinuxX64) {
            bail!("these checks run on Linux x64");
        }
        let targets = Target::chosen(&self.targets);
        require_programs(sh, &targets)?;
        let toolchain = Toolchain::for_targets(sh, &targets)?;
        cmd!(sh, "actionlint").run()?;

        let folder = crate::target_folder(sh)?.join("platforms");
        let release = folder.join("dist");
        sh.remove_path(&release)?;
        dist::release(sh, &targets, Some(release.clone()))?;
        sh.set_var("FRUGAL_DIST", release);
        if targets.contains(&Target::LinuxArm64) {
            let libraries = fetch(sh, &folder, "linux-aarch64", "sysroot_linux-aarch64=2.17")?;
            sh.set_var("FRUGAL_ARM64_LIBRARIES", libraries.join("aarch64-conda-linux-gnu/sysroot"));
        }
        let mut _wine = None;
        if targets.contains(&Target::Win32X64) {
            sh.set_var("FRUGAL_WINDOWS_NODE", fetch(sh, &folder, "win-64", "nodejs=20")?);
            _wine = Some(Wine::start(sh)?);
        }

        let mut filters: Vec<_> = targets.iter().map(|target| target.to_string().replace('-', "_")).collect();
        if targets == Target::all() {
            filters.push("publishing".into());
        }
        cmd!(sh, "{CARGO} test --locked --package xtask --test platforms -- --ignored {filters...}").run()?;
        if targets.contains(&Target::LinuxX64) {
            cmd!(sh, "{CARGO} test --locked --package xtask --test bundles -- --ignored npm::").run()?;
        }
        if targets.contains(&Target::Win32X64) {
            wine::test_libraries(sh, &toolchain)?;
        }
        Ok(())
    }
}

/// The files of another platform's conda-forge package, which are kept inside `folder`.
fn fetch(sh: &Shell, folder: &Path, platform: &str, package: &str) -> Result<PathBuf> {
    let prefix = folder.join(platform);
    let done = prefix.join(package);
    if !done.exists() {
        sh.remove_path(&prefix)?;
        let source = ["--override-channels", "--channel", "conda-forge", "--platform", platform, "--no-deps"];
        cmd!(sh, "micromamba create --yes --quiet --prefix {prefix} {source...} {package}").run()?;
        sh.write_file(done, "")?;
    }
    Ok(prefix)
}

fn require_programs(sh: &Shell, targets: &[Target]) -> Result<()> {
    let mut needed = vec![("npm", "Node.js 20 or later"), ("actionlint", "conda-forge's actionlint")];
    if targets.contains(&Target::LinuxArm64) {
        needed.push(("qemu-aarch64", "Debian's qemu-user"));
    }
    if targets.contains(&Target::Win32X64) {
        needed.push(("wine", "Debian's wine, wine64 and wine64-preloader"));
    }
    if targets.contains(&Target::LinuxArm64) || targets.contains(&Target::Win32X64) {
        needed.push(("micromamba", "conda-forge"));
    }
    needed.retain(|(program, _)| !works(cmd!(sh, "{program} --version")));
    if !needed.is_empty() {
        let lines: Vec<_> =
            needed.iter().map(|(program, source)| format!("  {program}, from {source}")).collect();
        bail!("nothing was checked, because programs are missing:\n{}", lines.join("\n"));
    }
    Ok(())
}
