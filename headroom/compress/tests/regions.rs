//! Outputs of several parts: a CI job's steps, chained commands and loops.

mod checker;

use headroom_compress::{Hints, Output, compress};
use insta::assert_snapshot;

const NAMES: [&str; 12] = [
    "alpha", "bravo", "cargo", "delta", "ember", "frost", "gamma", "harbor", "island", "jungle", "kernel",
    "lumen",
];

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

fn short(command: &str, text: &str) -> String {
    let short = compress(text, Hints { tool: "bash", command }).expect("accepted").expect("shortened").text;
    assert_eq!(checker::check(Output::plain(text), &short), Ok(()), "{short}");
    short
}

/// A step as `gh run view --log` prints it.
fn step(name: &str, script: &str, output: &str) -> String {
    let text =
        format!("##[group]Run {script}\n{script}\nshell: /usr/bin/bash -e {{0}}\n##[endgroup]\n{output}");
    text.lines().map(|line| format!("build\t{name}\t2026-03-02T09:00:00.1234567Z {line}\n")).collect()
}

fn passes(count: usize) -> String {
    lines(count, |n| format!("test suite::case_{n} ... ok"))
}

#[test]
fn a_job_is_shown_by_the_step_that_failed_without_its_timestamps() {
    let install = lines(150, |n| format!("Downloading part_{n} v1.{n}"));
    let lint = "##[error]src/cart.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.\n";
    let job = [
        step("Install", "npm ci", &install),
        step(
            "Check",
            "npm run check",
            &format!("{}{lint}##[error]Process completed with exit code 2.\n", passes(80)),
        ),
        step("Upload", "./upload || true", &lines(40, |n| format!("uploaded report {n}"))),
    ];
    assert_snapshot!(short("gh run view --log", &job.concat()));
}

#[test]
fn a_group_that_a_tool_opens_does_not_hide_its_failure() {
    let output = format!(
        "##[group]Run the suite\n{}error: tariff table is empty\n{}##[endgroup]\n##[error]Process completed with exit code 1.\n",
        passes(100),
        passes(100)
    );
    let shown = short("gh run view --log", &step("Test", "make test", &output));
    assert!(shown.contains("error: tariff table is empty") && shown.contains("Run make test"), "{shown}");
}

#[test]
fn a_failed_run_with_much_to_say_gets_more_room_than_a_clean_one() {
    let message =
        |n: usize| format!("the {} of {} is left {}", NAMES[n % 12], NAMES[n / 12 % 12], NAMES[n / 144]);
    let size =
        |level: &str| short("make", &lines(900, |n| format!("{level}: {} in step_{n}.c", message(n)))).len();
    assert!(size("error") > 2 * size("note"));
}

#[test]
fn what_a_command_echoes_divides_its_parts() {
    let files = lines(60, |n| format!("src/{}/part_{n}.rs", NAMES[n % 3]));
    let commits = lines(40, |n| format!("abc{n:04x} Tidy part {n}"));
    let text = format!(
        "FILES\n{files}HISTORY\n{commits}TESTS\n{}test result: ok. 60 passed; 0 failed\n",
        passes(60)
    );
    assert_snapshot!(short(
        "echo FILES; find src; echo HISTORY; git log --oneline; echo TESTS; cargo test",
        &text
    ));
}

#[test]
fn a_line_brings_the_heading_of_its_round_however_that_is_set_off() {
    let layouts = [("Host @", ""), ("Deploying to @", "  "), ("\n> Task :@:deploy", ""), ("=== @ ===", "")];
    for (heading, indent) in layouts {
        let round = |n: usize| {
            let copies = lines(10, |file| format!("{indent}copied part_{file}.jar"));
            let ending = if n == 8 { "error: disk full" } else { "restarted service" };
            format!("{}\n{copies}{indent}{ending}", heading.replace('@', &format!("{}.prod", NAMES[n])))
        };
        let shown = short("./rollout", &lines(12, round));
        let (above, _) = shown.split_once("error: disk full").expect("the failure is shown");
        assert!(
            above.lines().rfind(|line| line.contains(".prod")).is_some_and(|line| line.contains("island")),
            "{shown}"
        );
    }
}

#[test]
fn a_line_that_looks_like_a_pass_can_stand_out() {
    let cases = [
        ("signature check OK", "signature check OK (expired key)"),
        ("signature check OK", "signature NOT verified, key OK"),
        ("ok=true", "ok=false"),
    ];
    for (usual, odd) in cases {
        let shown = short(
            "./verify",
            &lines(150, |n| format!("probe part_{n}: {}", if n == 70 { odd } else { usual })),
        );
        assert!(shown.contains(&format!("part_70: {odd}")), "{shown}");
    }
}

#[test]
fn a_key_with_a_list_in_some_records_is_not_called_empty_there() {
    let record = |n: usize| {
        format!(
            r#"{{"id":{n},"state":"open","members":[{}]}}"#,
            if n.is_multiple_of(9) { "\"ann\"" } else { "" }
        )
    };
    let shown = short("./groups", &lines(90, record));
    assert!(shown.contains("state: all open") && !shown.contains("members: "), "{shown}");
}
