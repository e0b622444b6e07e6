//! Prints the o200k tokens left and the facts kept: `score [--trim] [--show] [FOLDER...]`, by default for
//! `corpus/`. `--show` also prints each short form. Whatever the checker finds false is reported.

#[path = "../tests/checker/mod.rs"]
mod checker;
#[path = "../tests/common/mod.rs"]
mod common;

use std::{
    io::{self, Write},
    path::Path,
};

#[derive(Clone, Copy, Default)]
struct Score {
    files: usize,
    tokens: usize,
    left: usize,
    bytes_left: usize,
    facts: usize,
    missed: usize,
    /// The sum over files of the share of facts kept.
    shares: f64,
}

impl std::fmt::Display for Score {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { files, tokens, left, bytes_left, facts, missed, shares } = *self;
        let percent = |part: usize, whole: usize| 100.0 * part as f64 / whole as f64;
        let (left, kept) = (percent(left, tokens), percent(facts - missed, facts));
        let (mean_kept, mean_bytes) = (100.0 * shares / files as f64, bytes_left / files.max(1));
        write!(f, "{files} files, {left:.1}% of {tokens} tokens left, {kept:.1}% of {facts} facts kept")?;
        write!(f, "; a file's mean is {mean_kept:.1}% in {mean_bytes} bytes")
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (flags, folders): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|word| word.starts_with("--"));
    let has = |wanted: &str| flags.iter().any(|flag| flag == wanted);
    let named = folders.iter().map(|folder| Ok((folder.clone(), common::samples(Path::new(folder))?)));
    let sets = if folders.is_empty() { common::sets()? } else { named.collect::<io::Result<_>>()? };
    let (tokenizer, mut out, mut total) = (tiktoken_rs::o200k_base()?, io::stdout(), Score::default());
    for (name, samples) in sets {
        let mut set = Score::default();
        for sample in samples {
            let short = if has("--trim") { sample.output().trim_noise() } else { sample.output().compress() };
            let short = short?;
            if let Some(Err(error)) = short.as_ref().map(|short| checker::check(sample.output(), &short.text))
            {
                writeln!(out, "  {} is untrue: {error}", sample.file)?;
            }
            let short = short.map_or(sample.text.clone(), |short| short.text);
            let [tokens, left] = [&sample.text, &short].map(|text| tokenizer.encode_ordinary(text).len());
            if has("--show") {
                writeln!(out, "======== {}: {left} of {tokens} tokens\n{short}", sample.file)?;
            }
            let missed: Vec<_> = sample.facts.iter().filter(|fact| !short.contains(*fact)).collect();
            if !missed.is_empty() {
                writeln!(out, "  {} misses {missed:?}", sample.file)?;
            }
            for score in [&mut set, &mut total] {
                score.files += 1;
                score.tokens += tokens;
                score.left += left;
                score.bytes_left += short.len();
                score.facts += sample.facts.len();
                score.missed += missed.len();
                score.shares += 1.0 - missed.len() as f64 / sample.facts.len().max(1) as f64;
            }
        }
        writeln!(out, "{name}: {set}")?;
    }
    Ok(writeln!(out, "total: {total}")?)
}
