//! The `package` command.

use std::fs;
use std::io::Write;
use std::path::{self, PathBuf};

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::{Platform, at, contents, write_files};
use crate::{Bundle, file_url};

#[derive(Args)]
pub(crate) struct Arguments {
    /// An empty folder, or one that holds an earlier package
    folder: PathBuf,
    /// Package this build of the same version and plugins, in place of the running program
    #[arg(long, value_name = "FILE", requires = "platform")]
    program: Option<PathBuf>,
    /// What that program was built for, such as win32-x64
    #[arg(long, value_name = "NAME", requires = "program")]
    platform: Option<Platform>,
    /// For npm: write that platform's package, which holds the program alone
    #[arg(long, requires = "program")]
    engine_only: bool,
    /// For npm: write the shims alone, with a dependency on each of these platforms' packages
    #[arg(long, value_name = "NAMES", value_delimiter = ',', conflicts_with = "program")]
    shims_for: Vec<Platform>,
}

impl Arguments {
    pub fn run(self, bundle: &Bundle, out: &mut dyn Write) -> Result<()> {
        let folder = &self.folder;
        if !self.shims_for.is_empty() {
            return Ok(write_files(folder, &contents::shims_only(bundle, &self.shims_for))?);
        }
        if let (Some(path), Some(platform)) = (&self.program, &self.platform) {
            let program = fs::read(path).map_err(at(path))?;
            if self.engine_only {
                return Ok(write_files(folder, &contents::engine_only(bundle, platform, program))?);
            }
            write_files(folder, &contents::whole(bundle, platform, program))?;
        } else {
            bundle.write_package(folder)?;
        }
        let line = json!([file_url::of(&path::absolute(folder)?.components().collect::<PathBuf>())]);
        writeln!(out, "Put this line in opencode.json, and for V1's panels also in tui.json:")?;
        Ok(writeln!(out, "  \"plugin\": {line}")?)
    }
}
