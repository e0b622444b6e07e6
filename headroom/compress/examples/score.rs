//! Prints the o200k tokens left and the facts kept: `score [--trim] [FOLDER...]`, by default for `corpus/`.

#[path = "../tests/common/mod.rs"]
mod common;

use std::{
    io::{self, Write},
    path::Path,
};

use headroom_compress::Output;

#[derive(Clone, Copy, Default)]
struct Score {
    files: usize,
    tokens: usize,
    left: usize,
    facts: usize,
    missed: usize,
}

impl std::fmt::Display for Score {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { files, tokens, left, facts, missed } = *self;
        let percent = |part: usize, whole: usize| 100.0 * part as f64 / whole as f64;
        let (left, kept) = (percent(left, tokens), percent(facts - missed, facts));
        write!(f, "{files} files, {left:.1}% of {tokens} tokens left, {kept:.1}% of {facts} facts kept")
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (flags, folders): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word == "--trim");
    let shorten = |output: Output<'_>| if flags.is_empty() { output.compress() } else { output.trim_noise() };
    let named = folders.iter().map(|folder| Ok((folder.clone(), common::samples(Path::new(folder))?)));
    let sets = if folders.is_empty() { common::sets()? } else { named.collect::<io::Result<_>>()? };
    let (tokenizer, mut out, mut total) = (tiktoken_rs::o200k_base()?, io::stdout(), Score::default());
    for (name, samples) in sets {
        let mut set = Score::default();
        for sample in samples {
            let short = shorten(sample.output())?.map_or(sample.text.clone(), |short| short.text);
            let missed: Vec<_> = sample.facts.iter().filter(|fact| !short.contains(*fact)).collect();
            if !missed.is_empty() {
                writeln!(out, "  {} misses {missed:?}", sample.file)?;
            }
            let [tokens, left] = [&sample.text, &short].map(|text| tokenizer.encode_ordinary(text).len());
            for score in [&mut set, &mut total] {
                score.files += 1;
                score.tokens += tokens;
                score.left += left;
                score.facts += sample.facts.len();
                score.missed += missed.len();
            }
        }
        writeln!(out, "{name}: {set}")?;
    }
    Ok(writeln!(out, "total: {total}")?)
}
