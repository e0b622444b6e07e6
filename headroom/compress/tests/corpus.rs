//! The short forms of recorded outputs, as the model reads them.

mod common;

use std::collections::BTreeMap;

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
            assert_faithful(&sample, &text);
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
fn kept_text_is_verbatim_in_order_and_rightly_numbered() {
    for sample in samples() {
        if let Some(short) = sample.output().compress().unwrap() {
            assert_faithful(&sample, &short.text);
        }
    }
}

/// Follows a short form by its numbers and gap notes alone, and finds each line where they say it is.
fn assert_faithful(sample: &Sample, short: &str) {
    let unpadded = |text: &str| text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let plain = |line| anstream::adapter::strip_str(line).collect::<String>();
    let original: BTreeMap<_, _> =
        sample.output().numbered_lines().map(|(number, line)| (number, plain(line))).collect();
    let numbered = short.lines().next().is_some_and(|marker| marker.contains("numbered"));
    let mut at = 0;
    for line in short.lines().skip(1).filter(|line| !line.is_empty()) {
        if let Some(note) = line.strip_prefix("[[") {
            let range = note.split_once(" cut").map(|gap| gap.0.split('-').map(str::parse::<usize>));
            at = range.and_then(|mut range| range.next_back()?.ok()).unwrap_or(at);
            continue;
        }
        let line =
            line.strip_suffix("]]").and_then(|line| line.rsplit_once(" [[")).map_or(line, |kept| kept.0);
        let is_part_of = |shown: &str, number: usize| {
            let (whole, shown) = (unpadded(&original[&number]), unpadded(shown));
            let in_order = shown
                .split('…')
                .try_fold(whole.as_str(), |rest, piece| Some(rest.split_once(piece.trim())?.1));
            in_order.is_some()
                && (shown.contains('…') || whole.split('\r').any(|state| state.trim() == shown.trim()))
        };
        let number = if let Some((number, shown)) = line.split_once(": ").filter(|_| numbered) {
            // The host's notes after a file have no number.
            let Ok(number) = number.parse::<usize>() else { continue };
            (number > at && is_part_of(shown, number)).then_some(number)
        } else if numbered {
            continue;
        } else {
            let next = original.range(at + 1..).find(|next| !next.1.trim().is_empty()).map(|next| *next.0);
            let redrawn = original.get(&at).is_some_and(|line| line.contains('\r')).then_some(at);
            next.into_iter().chain(redrawn).find(|&number| is_part_of(line, number))
        };
        at = number.unwrap_or_else(|| panic!("{}: {line:?} does not follow line {at}", sample.file));
    }
}

#[test]
fn content_alone_decides_the_shape() {
    for sample in samples().filter(|sample| sample.output().kind != ToolKind::Read) {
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
