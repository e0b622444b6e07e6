//! The recorded outputs in `corpus/`.

use std::{fs, io, path::Path};

use headroom_compress::{Frame, Output};
use host_adapter_common::Dialect;
use host_adapter_opencode::OpenCode;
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
    #[serde(skip)]
    frame: Frame,
}

impl Sample {
    pub fn output(&self) -> Output<'_> {
        Output {
            text: &self.text,
            kind: OpenCode.kind(&self.tool),
            subject: &self.command,
            frame: &self.frame,
        }
    }
}

/// The samples that `folder`'s manifest lists.
pub fn samples(folder: &Path) -> io::Result<Vec<Sample>> {
    let listed: Vec<Sample> = serde_json::from_slice(&fs::read(folder.join("manifest.json"))?)?;
    let load = |sample: Sample| {
        let text = fs::read_to_string(folder.join(&sample.file))?;
        Ok(Sample { frame: OpenCode.frame(&text), text, ..sample })
    };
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
