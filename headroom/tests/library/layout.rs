//! The lean layout loses nothing: each test reads it back as the model would, without the code that wrote it.

use headroom::{Dialect, Output, lay_out};
use host_adapter_opencode::OpenCode;
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use crate::simulation::*;

fn lean(tool: &str, subject: &str, text: &str) -> Option<String> {
    lay_out(Output { text, kind: OpenCode.kind(tool), subject, frame: &OpenCode.frame(text) })
}

fn split_number(line: &str) -> Option<(usize, &str)> {
    let (number, text) = line.split_once(": ")?;
    Some((number.parse().ok().filter(|_| !number.starts_with('+'))?, text))
}

/// The file's lines under their numbers: a line without one follows the line before it.
fn lines_seen(lean: &str) -> Vec<(usize, &str)> {
    let lines: Vec<_> = lean.split('\n').skip(1).collect();
    let last = lines.iter().rposition(|line| split_number(line).is_some()).unwrap();
    let mut next = split_number(lines[0]).unwrap().0;
    let seen = lines[..=last].iter().map(|line| {
        let (number, text) = split_number(line).unwrap_or((next, line));
        assert_eq!(number, next, "a number is out of step");
        next += 1;
        (number, text)
    });
    seen.collect()
}

fn files() -> impl Strategy<Value = Vec<String>> {
    let awkward = [
        "",
        " ",
        "7: seven",
        "10: ",
        "3:x",
        "[[bin]]",
        "</content>",
        "(End of file - total 3 lines)",
        "\tif x {\r",
        "\x1b[31m",
        "日本語",
    ];
    prop::collection::vec(
        prop_oneof![prop::sample::select(awkward.to_vec()).prop_map(String::from), "[ -~]{0,30}"],
        1..60,
    )
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_read_can_be_restored_and_edited_from(lines in files(), start: prop::sample::Index, count in 1..70usize, cut: [prop::sample::Index; 2], is_v1: bool) {
        let (file, read) = (lines.join("\n") + "\n", if is_v1 { v1_read } else { v2_read });
        let first = 1 + start.index(lines.len());
        let original = read("/work/a.txt", &file, first..first + count);
        let lean = lean("read", "/work/a.txt", &original).unwrap();
        let seen = lines_seen(&lean);

        let mut known = lines.clone();
        known[first - 1..first - 1 + seen.len()].fill("not seen".into());
        seen.iter().for_each(|(number, text)| known[number - 1] = (*text).into());
        let end = seen.last().unwrap().0 + 1;
        prop_assert_eq!(read("/work/a.txt", &(known.join("\n") + "\n"), first..end), original.as_str());
        prop_assert_eq!(lean.starts_with("[[a.txt, to its end]]"), end > lines.len());
        prop_assert_eq!(lean.contains(&format!("offset={end}")) || lean.contains(&format!("offset: {end}")), end <= lines.len());

        let [a, b] = cut.map(|index| index.index(seen.len()));
        let old_string: Vec<_> = seen[a.min(b)..=a.max(b)].iter().map(|(_, text)| *text).collect();
        prop_assert!(file.contains(&old_string.join("\n")));
    }

    #[test]
    fn a_list_or_a_search_can_be_restored(
        paths in prop::collection::vec("(src/|src/ui/|\\(app\\)/|12: )?[a-c ]{1,3}\\.rs", 1..9),
        hits in prop::option::of("[ -~]{0,20}"),
        is_cut: bool,
    ) {
        let entry = |path: &String| match &hits {
            Some(hit) => format!("/work/{path}:\n  Line 3: {hit}\n  Line 40: {hit}\n"),
            None => format!("/work/{path}"),
        };
        let opening = if hits.is_some() { "Found 9 matches\n" } else { "" };
        let ending = if is_cut { "\n\n(Results truncated. Use a narrower path/pattern.)" } else { "" };
        let original = format!("{opening}{}{ending}", paths.iter().map(entry).collect::<Vec<_>>().join("\n"));
        let Some(lean) = lean(if hits.is_some() { "grep" } else { "glob" }, "", &original) else { return Ok(()) };

        let (before, rest) = lean.split_once("[[").unwrap();
        let (heading, rest) = rest.split_once("]]\n").unwrap();
        let (mut left, folder) = (heading.split(' ').next().unwrap().parse::<usize>()?, heading.split_once(" under ").unwrap().1);
        let restored = rest.split('\n').map(|line| match split_number(line) {
            Some(_) => format!("  Line {line}"),
            None if line.is_empty() || left == 0 => line.to_owned(),
            None => {
                left -= 1;
                format!("{folder}{line}")
            }
        });
        prop_assert_eq!(before.to_owned() + &restored.collect::<Vec<_>>().join("\n"), original);
    }

    #[test]
    fn only_colour_is_taken_from_a_run(pieces in prop::collection::vec(("([ -~\n\r]|\x1b\\[2K){0,12}", "[0-9;]{0,8}"), 1..12)) {
        let coloured: String = pieces.iter().map(|(text, code)| format!("{text}\x1b[{code}m")).collect();
        prop_assert_eq!(lean("bash", "npm test | tail", &coloured), Some(pieces.into_iter().map(|(text, _)| text).collect()));
    }
}

#[test]
fn colour_stays_where_it_is_content_or_meaning() {
    let text = "let red = \"\x1b[31m\";";
    for command in
        ["cat colours.rs", "cd src && sed -n 1,9p colours.rs", "git diff", "git diff --color-words"]
    {
        assert_eq!(lean("bash", command, text), None, "{command}");
    }
}

/// A restart makes these again, so a change here would cost every resumed session its cache.
#[test]
fn the_layouts_never_change() {
    let file = source("parse");
    let attached =
        "\n\n<system-reminder>\nInstructions from: /work/AGENTS.md\n\nNever round.\n</system-reminder>";
    let layouts = [
        lean("read", "/work/a.rs", &(v1_read("/work/a.rs", &file, 7..22) + attached)),
        lean("read", "b.rs", &v2_read("src/b.rs", &file, 289..400)),
        lean(
            "grep",
            "x",
            "Found 3 matches\n/work/src/a.rs:\n  Line 3: x\n  Line 9:   x\n\n/work/src/ui/b.rs:\n  Line 1: x",
        ),
        lean("shell", "find /work -name '*.rs'", "/work/src/a.rs\n/work/tests/b.rs\n"),
        lean("glob", "*", "C:\\work\\a.rs\nC:\\work\\b.rs"),
    ];
    insta::assert_snapshot!(layouts.map(Option::unwrap).join("\n----\n"));
}
