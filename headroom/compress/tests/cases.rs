//! Host formats, awkward inputs and retrieval.

mod checker;

use headroom_compress::{
    Error, Hash, Hints, MAX_INPUT_BYTES, Output, Selection, compress, excerpt, is_excerpt, is_short_form,
    marker, trim_noise,
};
use host_adapter_common::Dialect;
use host_adapter_opencode::OpenCode;
use insta::assert_snapshot;

const SHELL: Hints<'_> = Hints { tool: "shell", command: "make check" };

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|n| line(n) + "\n").collect()
}

fn passes(count: usize) -> String {
    lines(count, |n| format!("test suite::case_{n} ... ok"))
}

fn functions() -> String {
    let body = "    let total = items.iter().map(|item| item.price).sum();\n".repeat(12);
    lines(6, |n| format!("/// Adds up.\npub fn total_{n}(items: &[Item]) -> u32 {{\n{body}}}\n"))
}

/// A file's lines from 200 on, as both hosts number them.
fn numbered(text: &str) -> String {
    (200..).zip(text.lines()).map(|(number, line)| format!("{number}: {line}\n")).collect()
}

fn short(text: &str, hints: Hints<'_>) -> String {
    let (kind, frame) = (OpenCode.kind(hints.tool), OpenCode.frame(text));
    let output = Output { text, kind, subject: hints.command, frame: &frame };
    let short = output.compress().expect("accepted").expect("shortened").text;
    assert_eq!(checker::check(output, &short), Ok(()), "{short}");
    short
}

fn body(text: &str, hints: Hints<'_>) -> String {
    short(text, hints).lines().skip(1).collect::<Vec<_>>().join("\n")
}

#[test]
fn reads_keep_file_numbers_the_way_on_and_attached_instructions() {
    let code = numbered(&functions());
    let v1 = format!(
        "<path>/p/a.rs</path>\n<type>file</type>\n<content>\n{code}\n(Showing lines 200-295 of 900. Use offset=296 to continue.)\n\
         </content>\n\n<system-reminder>\nInstructions from: /p/AGENTS.md\nNever round money.\n</system-reminder>"
    );
    let v2 = format!(
        "Read file /p/a.rs, lines 200-295\n{code}[Output truncated. Continue reading with offset: 296]"
    );
    let hints = Hints { tool: "read", command: "/p/a.rs" };
    assert_snapshot!([short(&v1, hints), short(&v2, hints)].join("\n\n"));
    for read in [v1, v2] {
        let frame = OpenCode.frame(&read);
        let read = Output::framed(&read, &frame);
        let part = read.excerpt(&Selection::lines("201").unwrap()).unwrap();
        assert_eq!(
            part,
            "[[Excerpt of the original: lines 201-201 of 295]]\n201: pub fn total_1(items: &[Item]) -> u32 {"
        );
        assert_eq!(
            read.excerpt(&Selection::lines("1-9").unwrap()),
            Err(Error::OutOfRange { first: 200, last: 295 })
        );
        assert_eq!(read.trim_noise(), Ok(None));
    }
}

#[test]
fn host_notices_survive_in_every_shape() {
    let contents = [
        passes(200),
        functions(),
        lines(200, |n| format!("src/part_{}/file_{n}.rs", n % 7)),
        lines(200, |n| format!("{{\"id\":{n},\"state\":\"done\"}}")),
        "id,state,owner\n".to_owned() + &lines(200, |n| format!("{n},done,team")),
    ];
    let wrappers = [
        ("...output truncated...\n\nFull output saved to: /data/tool_1\n\n", ""),
        ("", "\n[showing lines 801-1000 of 1000; full output saved to /data/sh_1.out]\nExited with code 2"),
        (
            "",
            "\n...12 lines truncated...\n\nThe tool call succeeded but the output was truncated. Full output saved to: /data/t",
        ),
        ("", "\nTimed out before completion"),
    ];
    for (content, (before, after)) in
        contents.iter().flat_map(|content| wrappers.map(|wrapper| (content, wrapper)))
    {
        let text = format!("{before}{content}{after}");
        let trimmed = trim_noise(&text, SHELL).unwrap().map_or(text.clone(), |short| short.text);
        for shown in [short(&text, SHELL), trimmed] {
            assert!(before.lines().chain(after.lines()).all(|notice| shown.contains(notice)), "{shown}");
        }
    }
}

#[test]
fn a_failure_after_other_content_is_not_hidden() {
    let contents = [
        (functions(), "cat a.rs && make"),
        (
            lines(80, |n| {
                format!("## Part {n}\n\nThis part tells how the ledger is kept and why it is so.\n")
            }),
            "cat a.md && make",
        ),
        (lines(200, |n| format!("src/part_{}/file_{n}.rs", n % 7)), "find src && make"),
        (lines(200, |n| format!("src/file_{n}.rs:{n}:    total += 1;")), "grep -rn total && make"),
        (lines(200, |n| format!("{{\"id\":{n},\"state\":\"done\"}}")), "./export && make"),
        (lines(200, |n| format!("service_{n}:\n  port: {n}")), "cat a.yml && make"),
        (lines(200, |n| format!("abc{n:04x} Tidy part {n}")), "git log --oneline && make"),
        ("id,state,owner\n".to_owned() + &lines(200, |n| format!("{n},done,team")), "cat a.csv && make"),
    ];
    for (content, command) in contents {
        let shown = short(
            &format!("{content}make: *** [Makefile:4: all] Error 2\n"),
            Hints { tool: "bash", command },
        );
        assert!(shown.contains("make: *** [Makefile:4: all] Error 2"), "{command}: {shown}");
    }
}

#[test]
fn line_ends_colour_and_a_byte_order_mark_change_nothing() {
    let clean = passes(150) + "test rounds ... FAILED\n\ntest result: FAILED. 150 passed; 1 failed\n";
    let saved = [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.replace("FAILED", "\x1b[31mFAILED\x1b[0m"),
    ];
    for text in saved {
        assert_eq!(body(&text, SHELL), body(&clean, SHELL));
    }
}

#[test]
fn an_unfinished_escape_sequence_hides_nothing() {
    assert!(
        short(&format!("\x1b]0;title\n{}error: disk full\n", passes(100)), SHELL)
            .contains("error: disk full")
    );
}

#[test]
fn one_enormous_line_shows_its_failure_and_is_retrieved_in_windows() {
    let text = format!(
        "{}fatal: 磁盘 is full {}",
        "chunk stored; ".repeat(20_000),
        "chunk skipped; ".repeat(20_000)
    );
    let shown = short(&text, SHELL);
    assert!(shown.len() < 2_000 && shown.contains("fatal: 磁盘 is full"), "{shown}");
    let found = excerpt(&text, &Selection::Pattern("FATAL".into())).unwrap();
    assert!(found.len() < 600 && found.contains("1: …") && found.contains("磁盘"), "{found}");
    for selection in [Selection::Pattern("chunk".into()), Selection::Lines { from: 1, to: 1 }] {
        let part = excerpt(&text, &selection).unwrap();
        assert!(part.len() < 41_000 && part.ends_with("]]"));
    }
}

#[test]
fn patterns_are_plain_text_and_long_answers_say_where_to_go_on() {
    let text = "a.b[0]\naxb0\n\x1b[1mÉtat\x1b[0m: 失败\n";
    let find = |pattern: &str| excerpt(text, &Selection::Pattern(pattern.into()));
    assert_snapshot!([find("a.b["), find("état: 失败"), find("a.*0")].map(Result::unwrap).join("\n"), @r"
    [[Excerpt of the original: 1 matching line of 3]]
    1: a.b[0]
    [[Excerpt of the original: 1 matching line of 3]]
    3: État: 失败
    [[Excerpt of the original: 0 matching lines of 3; a pattern is plain text within one line, not a regex]]
    ");
    assert_eq!(find(" "), Err(Error::EmptyPattern));
    let part = excerpt(&"x\n".repeat(5_000), &Selection::lines("11-").unwrap()).unwrap();
    assert!(
        is_excerpt(&part) && part.ends_with("1910: x\n[[Size limit reached; ask for lines 1911-5000 next]]")
    );
}

#[test]
fn several_ranges_are_given_once_and_in_order() {
    let text = lines(600, |n| format!("row {n}"));
    let get = |ranges: &str| excerpt(&text, &Selection::lines(ranges).unwrap());
    assert_snapshot!(get("518-520, 1-2,2,599-,700").unwrap(), @r"
    [[Excerpt of the original: lines 1-2,518-520,599-600 of 600]]
    1: row 1
    2: row 2
    518: row 518
    519: row 519
    520: row 520
    599: row 599
    600: row 600
    ");
    assert_eq!(get("700,800-900"), Err(Error::OutOfRange { first: 1, last: 600 }));
    let long = excerpt(&"x\n".repeat(5_000), &Selection::lines("1-1000,2001-3000,4000").unwrap()).unwrap();
    assert!(long.ends_with("2900: x\n[[Size limit reached; ask for lines 2901-3000,4000-4000 next]]"));
}

#[test]
fn a_bar_means_or_only_when_no_line_has_it() {
    let text = "cat a | wc\nError: a.b\nfine\nFAILED\n";
    let find = |pattern: &str| excerpt(text, &Selection::Pattern(pattern.into())).unwrap();
    assert_snapshot!(["a | wc", "error|failed|", r"a\.b\|none", "x|y"].map(find).join("\n"), @r#"
    [[Excerpt of the original: 1 matching line of 4]]
    1: cat a | wc
    [[Excerpt of the original: 2 matching lines of 4, taking | for "or"]]
    2: Error: a.b
    4: FAILED
    [[Excerpt of the original: 1 matching line of 4, taking | for "or"]]
    2: Error: a.b
    [[Excerpt of the original: 0 matching lines of 4; a pattern is plain text within one line, not a regex]]
    "#);
}

#[test]
fn a_flood_of_tiny_lines_keeps_its_failure_and_is_not_described() {
    let text = format!("{}error: disk full\n{}", "a\n".repeat(12_000), "b\n".repeat(12_000));
    let shown = body(&text, SHELL);
    assert!(shown.contains("-12000 cut]]\nerror: disk full\n") && !shown.contains('×'), "{shown}");
}

#[test]
fn bad_input_is_refused_by_name() {
    for range in ["", "0", "9-3", "a-b", "-4", "1-5,x", "1,,3"] {
        assert_eq!(Selection::lines(range), Err(Error::BadRange(range.into())));
    }
    assert_eq!("../etc".parse::<Hash>(), Err(Error::BadHash("../etc".into())));
    let huge = "x".repeat(MAX_INPUT_BYTES + 1);
    assert_eq!(
        [compress(&huge, SHELL), trim_noise(&huge, SHELL)],
        [Err(Error::TooLarge), Err(Error::TooLarge)]
    );
}

#[test]
fn the_hash_is_the_start_of_sha_256() {
    assert_eq!(
        marker("abc"),
        "[[Only this view is shortened; 1 line. Retrieve original: hash=ba7816bf8f01cfea]]"
    );
}

#[test]
fn retrieved_and_marked_texts_are_left_alone_but_a_quoted_marker_is_not() {
    let text = passes(200);
    assert_eq!(compress(&text, Hints { tool: "headroom_retrieve", command: "" }), Ok(None));
    assert_eq!(compress(&format!("{}\n{text}", marker(&text)), SHELL), Ok(None));
    assert!(!is_short_form(&format!("{text}{}", marker(&text))));
}

#[test]
fn an_output_of_800_characters_is_shortened() {
    assert_eq!(body(&(passes(29) + "error: disk full"), SHELL), "[[1-29 cut: 29× ok]]\nerror: disk full");
}

#[test]
fn trimming_keeps_all_that_a_failed_test_printed() {
    let log = lines(30, |n| format!("10:00:{n:02} INFO polled queue {n}"));
    let text = format!("{}____ test_drain ____\nE   assert 1 == 0\n{log}", passes(200));
    assert!(trim_noise(&text, SHELL).unwrap().unwrap().text.ends_with(log.trim_end()));
}

#[test]
fn trimming_leaves_files_diffs_and_searches_whole() {
    let diff =
        format!("--- a\n+++ b\n@@ -1,0 +1,200 @@\n{}", lines(200, |n| format!("+test case_{n} ... ok")));
    let cases = [
        (passes(200), "cat expected.snap"),
        (passes(200), "grep ok run.log"),
        (diff, "make check"),
        (functions(), "make"),
    ];
    for (text, command) in cases {
        assert_eq!(trim_noise(&text, Hints { tool: "bash", command }), Ok(None), "{command}");
    }
}

#[test]
fn a_failure_that_looks_like_something_harmless_is_kept() {
    let disguised = [
        "│ Error: Invalid provider configuration",
        "09:00:07 | ERROR | ledger is locked",
        "error: expected the status to be OK",
        "health check: NOT OK",
        "at least one shard failed: eu-2",
        "10:00:07 GET /api/cart 503 12ms",
    ];
    let routine = lines(100, |n| format!("10:00:{:02} GET /api/item/{n} 200 4ms", n % 60));
    for line in disguised {
        let text = format!("{routine}{line}\n{routine}");
        assert!(short(&text, SHELL).contains(line), "{line}");
        assert!(trim_noise(&text, SHELL).unwrap().unwrap().text.contains(line), "{line}");
    }
}

#[test]
fn directories_are_counted_as_both_hosts_list_them() {
    let names = lines(300, |n| if n % 100 == 0 { format!("part_{n}/") } else { format!("file_{n}.rs") });
    let v1 =
        format!("<path>/p</path>\n<type>directory</type>\n<entries>\n{names}\n(300 entries)\n</entries>");
    for text in [v1, format!("Read directory /p, entries 1-300\n{names}")] {
        let shown = short(&text, Hints { tool: "read", command: "/p" });
        assert!(
            shown.contains("300 entries: .rs ×297]]") && shown.contains("part_100/, part_200/, part_300/"),
            "{shown}"
        );
    }
}
