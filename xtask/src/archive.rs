//! Archives whose bytes depend on nothing but their files' names and contents.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;
use zip::write::{SimpleFileOptions, ZipWriter};

/// A file in an archive.
pub struct Member {
    pub name: String,
    pub content: Vec<u8>,
    pub is_program: bool,
}

impl Member {
    pub fn read(path: &Path, name: String, is_program: bool) -> Result<Self> {
        let content = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { name, content, is_program })
    }

    /// Not the file's own mode, which Windows does not keep.
    fn mode(&self) -> u32 {
        if self.is_program { 0o755 } else { 0o644 }
    }
}

/// The files in `folder`, as npm wants them in a tarball.
pub fn npm_members(folder: &Path) -> Result<Vec<Member>> {
    let mut members = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            let inner = entry.path().strip_prefix(folder)?;
            let name = format!("package/{}", inner.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
            members.push(Member::read(entry.path(), name, inner.starts_with("bin"))?);
        }
    }
    Ok(members)
}

/// Writes a zip file if `path` ends in `.zip`, and otherwise a gzipped tarball.
pub fn write(path: &Path, members: &[Member], compression: Compression) -> Result<()> {
    let writer = if path.extension().is_some_and(|it| it == "zip") { write_zip } else { write_tarball };
    let written = File::create(path).map_err(Into::into).and_then(|file| writer(file, members, compression));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Debug programs are large, and are packed only to be tried at once.
pub fn compression(debug: bool) -> Compression {
    if debug { Compression::fast() } else { Compression::best() }
}

/// Writes `NAME.sha256` beside the file, in the form that `sha256sum --check` reads.
pub fn write_checksum(path: &Path) -> Result<()> {
    let name = path.file_name().context("an archive has a name")?.to_string_lossy();
    let line = format!("{}  {name}\n", hex::encode(Sha256::digest(fs::read(path)?)));
    Ok(fs::write(path.with_added_extension("sha256"), line)?)
}

fn write_tarball(file: File, members: &[Member], compression: Compression) -> Result<()> {
    /// The date that npm gives to the files it packs. Some programs take 0 for a missing one.
    const MODIFIED: u64 = 499_162_500;
    let mut archive = tar::Builder::new(GzEncoder::new(file, compression));
    for member in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(member.content.len() as u64);
        header.set_mode(member.mode());
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(MODIFIED);
        archive.append_data(&mut header, &member.name, member.content.as_slice())?;
    }
    archive.into_inner()?.finish()?;
    Ok(())
}

fn write_zip(file: File, members: &[Member], compression: Compression) -> Result<()> {
    let mut archive = ZipWriter::new(file);
    let options = SimpleFileOptions::default().compression_level(Some(compression.level().into()));
    for member in members {
        archive.start_file(&member.name, options.unix_permissions(member.mode()))?;
        archive.write_all(&member.content)?;
    }
    archive.finish()?;
    Ok(())
}
