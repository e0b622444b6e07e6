//! Recorded tool outputs, and the tool calls that make a host produce them.

use std::fs;
use std::path::Path;

use rig::{Host, Reply};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Sample {
    file: String,
    tool: String,
    pub command: String,
    #[serde(skip)]
    pub text: String,
}

/// The compressor's corpus, in a fixed order that mixes its kinds.
pub fn load() -> Vec<Sample> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../headroom/compress/corpus");
    let read = |name: &str| {
        fs::read_to_string(corpus.join(name)).unwrap_or_else(|error| panic!("{name} in the corpus: {error}"))
    };
    let mut samples: Vec<Sample> =
        serde_json::from_str(&read("manifest.json")).expect("read the corpus's manifest");
    for sample in &mut samples {
        sample.text = read(&sample.file);
    }
    fastrand::Rng::with_seed(1).shuffle(&mut samples);
    samples
}

impl Sample {
    /// The call that returns this sample. `number` keeps its file apart from others.
    pub fn stage(&self, host: &Host, number: usize) -> Reply {
        if self.tool != "read" {
            return printing(host, number, &self.text);
        }
        // The read tool numbers the lines itself.
        let numbered = self
            .text
            .lines()
            .filter_map(|line| line.split_once(':').filter(|(n, _)| n.parse::<u32>().is_ok()));
        let source: String =
            numbered.map(|(_, line)| format!("{}\n", line.strip_prefix(' ').unwrap_or(line))).collect();
        let name = self.command.rsplit('/').next().unwrap_or_default();
        Reply::read(host.write(&format!("src/{number}/{name}"), source))
    }
}

/// A call that returns a dozen short lines.
pub fn small(host: &Host, number: usize) -> Reply {
    let lines: String = (0..12).map(|line| format!("src/module_{number}_{line}.rs | {line} +-\n")).collect();
    printing(host, number, &lines)
}

/// Runs a script, because a plain `cat` would tell the compressor that the output is a source file.
pub fn printing(host: &Host, number: usize, text: &str) -> Reply {
    host.write("step", "cat \"steps/$1\"\n");
    host.write(&format!("steps/{number}"), text);
    Reply::shell(format!("sh step {number}"))
}

/// The retrieval hash, if `result` is a short form.
pub fn hash_in(result: &str) -> Option<String> {
    let (_, rest) = result.split_once("Retrieve original: hash=")?;
    Some(rest.chars().take_while(char::is_ascii_hexdigit).collect())
}
