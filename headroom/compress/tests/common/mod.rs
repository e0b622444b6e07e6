//! The recorded outputs in `corpus/`.

use std::{fs, io, path::Path};

use headroom_compress::Hints;
use serde::Deserialize;

pub const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus");

#[derive(Deserialize)]
pub struct Sample {
    pub file: String,
    tool: String,
    command: String,
    /// Substrings that a reader needs.
    pub facts: Vec<String>,
    #[serde(skip)]
    pub text: String,
}

impl Sample {
    pub fn hints(&self) -> Hints<'_> {
        Hints { tool: &self.tool, command: &self.command }
    }
}

/// The samples that `folder`'s manifest lists.
pub fn samples(folder: &Path) -> io::Result<Vec<Sample>> {
    let listed: Vec<Sample> = serde_json::from_slice(&fs::read(folder.join("manifest.json"))?)?;
    let load = |sample: Sample| Ok(Sample { text: fs::read_to_string(folder.join(&sample.file))?, ..sample });
    listed.into_iter().map(load).collect()
}

/// The corpus and each set within it, by name.
pub fn sets() -> io::Result<Vec<(String, Vec<Sample>)>> {
    let mut sets = vec![("base".to_owned(), samples(Path::new(CORPUS))?)];
    for entry in fs::read_dir(CORPUS)? {
        let entry = entry?;
        if entry.path().is_dir() {
            sets.push((entry.file_name().to_string_lossy().into_owned(), samples(&entry.path())?));
        }
    }
    sets.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(sets)
}
