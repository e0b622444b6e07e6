//! The short forms of recorded outputs, as the model reads them.

mod checker;
mod common;

use common::Sample;
use headroom_compress::{Output, ShortForm, ToolKind};

fn samples() -> impl Iterator<Item = Sample> {
    common::sets().expect("the corpus loads").into_iter().flat_map(|set| set.1)
}

fn shortened(sample: &Sample) -> String {
    sample.output().compress().expect("accepted").map_or("declined".to_owned(), |short| short.text)
}

#[test]
fn short_forms() {
    for (name, samples) in common::sets().unwrap() {
        let forms: Vec<_> =
            samples.iter().map(|sample| format!("======== {}\n{}", sample.file, shortened(sample))).collect();
        insta::assert_snapshot!(name, forms.join("\n\n"));
    }
}

#[test]
fn nineteen_facts_in_twenty_are_kept() {
    let kept = |sample: Sample| {
        let short = shortened(&sample);
        sample.facts.into_iter().map(move |fact| short.contains(&fact))
    };
    let facts: Vec<_> = samples().flat_map(kept).collect();
    assert!(facts.iter().filter(|&&kept| kept).count() * 20 >= facts.len() * 19);
}

#[test]
fn trimming_loses_no_fact_and_touches_only_runs() {
    let mut trimmed = Vec::new();
    for sample in samples() {
        if let Some(ShortForm { text, .. }) = sample.output().trim_noise().unwrap() {
            let lost: Vec<_> = sample.facts.iter().filter(|fact| !text.contains(*fact)).collect();
            assert!(lost.is_empty(), "{} lost {lost:?}", sample.file);
            assert_eq!(checker::check(sample.output(), &text), Ok(()), "{}", sample.file);
            trimmed.push(format!(
                "{}: {} of {} lines",
                sample.file,
                text.lines().count(),
                sample.text.lines().count()
            ));
        }
    }
    insta::assert_snapshot!(trimmed.join("\n"));
}

#[test]
fn every_line_is_verbatim_every_gap_marked_and_every_note_true() {
    for sample in samples() {
        if let Some(short) = sample.output().compress().unwrap() {
            assert_eq!(checker::check(sample.output(), &short.text), Ok(()), "{}", sample.file);
        }
    }
}

#[test]
fn content_alone_decides_the_shape() {
    // Only the command tells a search's counts from its line numbers.
    let is_told_by_content =
        |sample: &Sample| sample.output().kind != ToolKind::Read && sample.file != "grep_count.txt";
    for sample in samples().filter(is_told_by_content) {
        let unhinted = Output::framed(&sample.text, sample.output().frame)
            .compress()
            .unwrap()
            .map_or("declined".to_owned(), |short| short.text);
        let hinted = shortened(&sample);
        let lost: Vec<_> =
            sample.facts.iter().filter(|fact| hinted.contains(*fact) && !unhinted.contains(*fact)).collect();
        assert!(lost.is_empty(), "{} lost {lost:?}", sample.file);
    }
}
