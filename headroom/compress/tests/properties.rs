//! What holds for every input.

mod checker;
mod common;

use std::sync::LazyLock;

use headroom_compress::{
    Hash, Hints, Output, Selection, ShortForm, compress, excerpt, is_short_form, trim_noise,
};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

static SAMPLES: LazyLock<Vec<common::Sample>> =
    LazyLock::new(|| common::sets().expect("the corpus loads").into_iter().flat_map(|set| set.1).collect());

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\n", "\n", "\n\n", "\r", "\r\n", " ", "  ", "\t", ",", "|", ":", "=", "\"", "(", ")", "{", "}", "[", "]", "/", "-",
    "+", "# ", "é", "错误", "✓ ", "🦀", "\u{feff}", "\u{a0}", "\x1b[31m", "\x1b]", "\0", "error", "FAIL ", "ok ", "warning",
    "expected: ", "a.rs:1:2: ", "  at f (a.js:1)", "12", "07:10:11", "fn ", "class ", "def a(", "diff --git a b\n",
    "--- a\n+++ b\n@@ -1,2 +1,2 @@\n", "commit abcdef12\n", "{\"a\":", "name: ", "├── ", "```", "<h1>", "</h1>", "-rw-r--r-- ",
    "  Line 3: ", "'", "\\", "{\n", "[{", "3c3\n< ", "#define ", "E   ", "Exited with code 1", "```", "word ", "0123456789abcdef0123456789abcdef", "━━━━━━━━━━━━",
];

fn scraps(most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..most).prop_map(|pieces| pieces.concat())
}

/// Recorded outputs cut and spliced at any character, with scraps strewn in, and scraps alone or repeated.
fn outputs() -> impl Strategy<Value = String> {
    let edits = prop::collection::vec((any::<Index>(), scraps(4)), 0..30);
    let damaged =
        (any::<[Index; 4]>(), any::<bool>(), edits).prop_map(|([a, b, from, to], splice, edits)| {
            let (a, b) = (&a.get(&SAMPLES).text, &b.get(&SAMPLES).text);
            let cut = |text: &str, at: Index| text.floor_char_boundary(at.index(text.len()));
            let mut text = if splice { [&a[..cut(a, to)], &b[cut(b, from)..]].concat() } else { a.clone() };
            for (at, scrap) in edits.into_iter().filter(|_| !a.is_empty()) {
                text.insert_str(text.floor_char_boundary(at.index(text.len() + 1)), &scrap);
            }
            text
        });
    let repeated =
        (scraps(8), scraps(12), 1..200usize).prop_map(|(head, body, times)| head + &body.repeat(times));
    prop_oneof![2 => damaged, 1 => scraps(900), 2 => repeated]
}

fn hints() -> impl Strategy<Value = Hints<'static>> {
    let commands = [
        ("bash", ""),
        ("shell", "make"),
        ("bash", "cat a.rs"),
        ("read", "a.md"),
        ("read", "a.yml"),
        ("grep", "a"),
        ("webfetch", ""),
    ];
    prop::sample::select(commands.to_vec()).prop_map(|(tool, command)| Hints { tool, command })
}

fn config() -> ProptestConfig {
    let cases =
        if std::env::var_os("PROPTEST_CASES").is_some() { ProptestConfig::default().cases } else { 150 };
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn short_forms_are_repeatable_smaller_marked_and_final(text in outputs(), hints in hints()) {
        for shorten in [compress, trim_noise] {
            let result = shorten(&text, hints)?;
            prop_assert_eq!(&result, &shorten(&text, hints)?);
            if let Some(ShortForm { text: short, hash }) = result {
                prop_assert!(short.len() < text.len());
 // Two readers may count the rows or items of a damaged text differently, but not its lines and words.
                let is_of_structure = |error: &String| error.starts_with("[[") && !error.contains("× ") && !error.contains("similar");
                let untruth = checker::check(Output::plain(&text), &short).err().filter(|error| !is_of_structure(error));
                prop_assert_eq!(untruth, None, "{}", short);
                prop_assert_eq!(hash, Hash::of(&text));
                let pointer = format!("Retrieve original: hash={hash}");
                prop_assert!(is_short_form(&short) && short.contains(&pointer));
                prop_assert_eq!(compress(&short, hints)?, None);
                prop_assert_eq!(trim_noise(&short, hints)?, None);
            }
        }
    }

    #[test]
    fn tiny_outputs_are_declined(text in "[ -~\n]{0,70}", hints in hints()) {
        prop_assert_eq!(compress(&text, hints)?, None);
    }

    #[test]
    fn excerpts_are_bounded_and_left_alone(text in outputs(), pattern in scraps(3), from in 0..300usize, span in 0..3000usize) {
        for selection in [Selection::Pattern(pattern), Selection::Lines { from, to: from + span }] {
            if let Ok(part) = excerpt(&text, &selection) {
                prop_assert!(part.len() < 51_200 && part.lines().count() < 2_000);
                prop_assert_eq!(compress(&part, Hints::default())?, None);
            }
        }
    }

    #[test]
    fn a_failure_anywhere_among_passes_is_kept(passes in 40..400usize, place in any::<Index>(), style in 0..4usize) {
        let (pass, fail) = [("test # ... ok", "test # ... FAILED"), ("ok 1 - #", "not ok 1 - #"), ("  ✓ #", "  ✗ #"), ("# PASSED", "# FAILED")][style];
        let mut lines: Vec<_> = (0..passes).map(|n| pass.replace('#', &format!("handles_error_{n}"))).collect();
        lines.insert(place.index(passes + 1), fail.replace('#', "rounds_down"));
        for shorten in [compress, trim_noise] {
            let short = shorten(&lines.join("\n"), Hints::default())?.map(|short| short.text);
            let failure = fail.replace('#', "rounds_down");
            prop_assert!(short.as_ref().is_some_and(|short| short.contains(&failure)), "{short:?}");
        }
    }

    #[test]
    fn hashes_survive_writing_and_reading(text in ".*") {
        let hash = Hash::of(&text);
        prop_assert_eq!(hash.to_string().to_uppercase().parse::<Hash>()?, hash);
        prop_assert_eq!(serde_json::from_str::<Hash>(&serde_json::to_string(&hash)?)?, hash);
    }
}

#[test]
fn every_sample_has_its_own_facts() {
    for sample in SAMPLES.iter() {
        assert!(
            sample.facts.iter().all(|fact| sample.text.contains(fact)),
            "{} {:?}",
            sample.file,
            sample.output().subject
        );
    }
}
