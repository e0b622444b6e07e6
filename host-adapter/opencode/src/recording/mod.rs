//! OpenCode's stored sessions, from its databases or from exports, as the report reads them.

mod builder;
mod connection;
mod export;
mod json;
mod tables;
mod v1;
mod v2;

use std::fs::{self, File};
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use host_adapter_report::{Archive, Depth, Listing, Skipped, Transcript};

use self::export::{ExportFile, STANDARD_INPUT};
use self::tables::{Copies, Tables};
pub use self::v1::fixed_prompt as fixed_prompt_of_v1;

const EXTENSIONS: [&str; 4] = ["json", "jsonl", "gz", "db"];
const SQLITE_MAGIC: [u8; 16] = *b"SQLite format 3\0";

/// Where a session is stored.
enum Place {
    Database(Arc<Tables>, Copies),
    Export(Arc<ExportFile>, Range<usize>),
}

#[derive(Default)]
pub struct Recordings {
    listings: Vec<Listing>,
    places: Vec<Place>,
    /// The files that could not be read.
    pub skipped: Vec<Skipped>,
}

impl Recordings {
    /// Lists the sessions in an export, in a database, or in the exports that a folder holds.
    pub fn add(&mut self, path: &Path) {
        let added = if path == STANDARD_INPUT {
            self.add_export(path)
        } else if path.is_dir() {
            exports_in(path).map(|files| files.iter().for_each(|file| self.add(file)))
        } else if is_database(path) || path.extension().is_some_and(|extension| extension == "db") {
            self.add_database(path)
        } else {
            self.add_export(path)
        };
        if let Err(error) = added {
            self.skipped.push(Skipped { name: path.display().to_string(), reason: error.to_string() });
        }
    }

    fn add_database(&mut self, file: &Path) -> Result<()> {
        let (tables, sessions) = Tables::open(file)?;
        let tables = Arc::new(tables);
        for (listing, copies) in sessions {
            self.listings.push(listing);
            self.places.push(Place::Database(Arc::clone(&tables), copies));
        }
        Ok(())
    }

    fn add_export(&mut self, path: &Path) -> Result<()> {
        let (file, sessions, damage) = ExportFile::open(path)?;
        let file = Arc::new(file);
        for (listing, place) in sessions {
            self.listings.push(listing);
            self.places.push(Place::Export(Arc::clone(&file), place));
        }
        damage.map_or(Ok(()), |damage| Err(damage.into()))
    }
}

impl Archive for Recordings {
    fn listings(&self) -> &[Listing] {
        &self.listings
    }

    fn read(&self, session: usize, depth: Depth) -> host_adapter::Result<Transcript> {
        let listing = &self.listings[session];
        match &self.places[session] {
            Place::Database(tables, copies) => Ok(tables.read(listing, *copies, depth)?),
            Place::Export(file, place) => file
                .read(listing, place.clone(), depth)
                .map_err(|error| format!("in {}, {error}", file.path().display()).into()),
        }
    }
}

/// A pipe is never one, and must not lose its first bytes to the question.
fn is_database(path: &Path) -> bool {
    let mut start = [0; SQLITE_MAGIC.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == SQLITE_MAGIC
}

fn exports_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        files.push(entry?.path());
    }
    files.retain(|file| file.is_file() && is_named_like_input(file));
    ensure!(!files.is_empty(), "it is a folder with no file that ends in {}", EXTENSIONS.join(", "));
    files.sort();
    Ok(files)
}

/// Whether a file has the extension of an export or of a database.
pub fn is_named_like_input(file: &Path) -> bool {
    file.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
}
