//! `cargo xtask dist`: the files of a release. The program writes its npm packages, and this packs them.

mod target;
mod toolchain;

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::archive::{self, Member};
use crate::bundle::{self, PACKAGE};
pub use target::Target;
pub use toolchain::{Toolchain, works};

#[derive(Args)]
pub struct Dist {
    /// A platform to build for; all, if none is named
    #[arg(long = "target", value_name = "NAME")]
    targets: Vec<Target>,
    /// The folder to write into [default: target/dist]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Build for this machine alone, without optimisation or cross tools: to try the packages, not to publish
    #[arg(long, conflicts_with = "targets")]
    debug: bool,
}

impl Dist {
    pub fn run(self, sh: &Shell) -> Result<()> {
        if self.debug {
            let Some(target) = Target::of_this_machine() else {
                bail!("this machine is none of the targets")
            };
            let packer = Packer::new(sh, self.out, true)?;
            return packer.pack(&[(target, bundle::build(sh, &[], true)?)]);
        }
        release(sh, &Target::chosen(&self.targets), self.out)
    }
}

/// Builds and packs `targets`.
pub fn release(sh: &Shell, targets: &[Target], out: Option<PathBuf>) -> Result<()> {
    let toolchain = Toolchain::for_targets(sh, targets)?;
    let packer = Packer::new(sh, out, false)?;
    let mut programs = Vec::new();
    for &target in targets {
        eprintln!("Building {target}");
        let build = toolchain.cargo("build", target)?.arg("--release");
        let program = bundle::program_from(build).with_context(|| format!("{target} was not built"))?;
        programs.push((target, program));
    }
    packer.pack(&programs)
}

struct Packer<'a> {
    sh: &'a Shell,
    out: PathBuf,
    debug: bool,
}

impl<'a> Packer<'a> {
    fn new(sh: &'a Shell, out: Option<PathBuf>, debug: bool) -> Result<Self> {
        let out = match out {
            Some(out) => path::absolute(out)?,
            None => crate::target_folder(sh)?.join(if debug { "dist-debug" } else { "dist" }),
        };
        fs::create_dir_all(&out).with_context(|| format!("cannot create {}", out.display()))?;
        Ok(Self { sh, out, debug })
    }

    fn pack(&self, programs: &[(Target, PathBuf)]) -> Result<()> {
        let writer = match programs.iter().find(|(target, _)| Some(*target) == Target::of_this_machine()) {
            Some((_, runs_here)) => runs_here.clone(),
            None => bundle::build(self.sh, &[], true)?,
        };
        for (target, program) in programs {
            let (program_text, name) = (program.to_string_lossy(), target.to_string());
            let kind = ["--engine-only", "--program", &program_text, "--platform", &name];
            self.npm_tarball(&writer, &kind, &["LICENSE"])?;
            self.archive(*target, program)?;
        }
        // It names all platforms, so that it is the same whichever of them are built here.
        let names: Vec<_> = Target::all().iter().map(ToString::to_string).collect();
        self.npm_tarball(&writer, &["--shims-for", &names.join(",")], &["LICENSE", "README.md"])
    }

    /// Has `writer` write one `kind` of package, and packs it with the workspace's `documents`.
    fn npm_tarball(&self, writer: &Path, kind: &[&str], documents: &[&str]) -> Result<()> {
        let staging = self.sh.create_temp_dir()?;
        let folder = staging.path();
        cmd!(self.sh, "{writer} package {folder} {kind...}").quiet().run()?;
        let mut manifest: Value = serde_json::from_slice(&fs::read(folder.join("package.json"))?)?;
        manifest["license"] = env!("CARGO_PKG_LICENSE").into();
        if self.debug {
            // The release script refuses it. A test's registry would refuse a private package too.
            manifest["debugBuild"] = true.into();
        }
        // npm resolves the README's links by it.
        if let Ok(repository) = self.sh.var("GITHUB_REPOSITORY") {
            manifest["repository"] = format!("github:{repository}").into();
        }
        fs::write(folder.join("package.json"), format!("{manifest:#}\n"))?;
        for document in documents {
            self.sh.copy_file(document, folder)?;
        }
        let [name, version] = ["name", "version"].map(|field| manifest[field].as_str().unwrap_or_default());
        self.write(&format!("{name}-{version}.tgz"), &archive::npm_members(folder)?)?;
        Ok(())
    }

    /// For those without npm: the program, which installs itself.
    fn archive(&self, target: Target, program: &Path) -> Result<()> {
        let folder = format!("{PACKAGE}-{}-{target}", env!("CARGO_PKG_VERSION"));
        let mut members =
            vec![Member::read(program, format!("{folder}/{PACKAGE}{}", target.program_suffix()), true)?];
        for document in ["LICENSE", "README.md"] {
            let path = self.sh.current_dir().join(document);
            members.push(Member::read(&path, format!("{folder}/{document}"), false)?);
        }
        archive::write_checksum(&self.write(&format!("{folder}.{}", target.archive_extension()), &members)?)
    }

    fn write(&self, name: &str, members: &[Member]) -> Result<PathBuf> {
        let path = self.out.join(name);
        archive::write(&path, members, archive::compression(self.debug))?;
        println!("{}", path.display());
        Ok(path)
    }
}
