use std::fs;

use rig::{Host, Prompt, Reply, Usage, Version, json};

use crate::{MARKER, hash_in, run_tests, test_log};

pub fn new_results_are_lean_and_edits_still_match(host: &Host) {
    let source: String =
        (1..=8).map(|n| format!("fn part_{n}() {{\n\t{n}: one,\n\n{n}: two\n}}\n")).collect();
    let path = host.write("lean/deep/down/main.rs", &source);
    (1..=6).for_each(|n| drop(host.write(&format!("lean/deep/down/part_{n}.txt"), "needle\nhay\nneedle\n")));
    let session = host.session();
    session.script([
        Reply::read(&path),
        Reply::call("grep", json!({ "pattern": "needle", "path": host.path().join("lean") })),
        Reply::call("glob", json!({ "pattern": "lean/**/*.txt" })),
        Reply::shell(r"for n in 1 2 3 4; do printf '\033[1;32mok\033[0m\n'; done"),
        Reply::text("Seen."),
    ]);
    session.ask("Look around.");
    let results = session.last_request().results();
    insta::allow_duplicates!(insta::assert_snapshot!("lean-read", results[0]));
    for listing in &results[1..3] {
        assert_eq!(
            (listing.matches("lean/deep/down/").count(), listing.matches("\npart_").count()),
            (1, 6),
            "{listing}"
        );
    }
    assert!(results[1].contains("part_2.txt:\n1: needle\n\n3: needle"), "{}", results[1]);
    assert_eq!(results[3], "ok\n".repeat(4));
    assert!(session.transcript().contains("12: \\t3: one"), "the host's own history is not rewritten");

    // As a model would: copy some lines, and take off each one's number if it has one.
    let unnumbered = |line: &str| match line.split_once(": ") {
        Some((number, text)) if number.parse::<u32>().is_ok() => text.to_owned(),
        _ => line.to_owned(),
    };
    let copied: Vec<_> = results[0].lines().skip(8).take(14).map(unnumbered).collect();
    session.script([Reply::edit(&path, &copied.join("\n"), "gone"), Reply::text("Edited.")]);
    session.ask("Edit main.rs.");
    let lines: Vec<_> = source.lines().collect();
    assert_eq!(
        fs::read_to_string(&path).unwrap(),
        format!("{}\ngone\n{}\n", lines[..7].join("\n"), lines[21..].join("\n"))
    );
}

pub fn a_repeated_result_is_a_pointer(host: &Host) {
    let session = host.session();
    session.script([run_tests(host, "twice"), run_tests(host, "twice"), Reply::text("The same.")]);
    session.ask("Test twice.");
    let pointer = "[[Identical to this same call's last output, which is shown whole above]]";
    assert_eq!(session.last_request().results(), [test_log("twice").as_str(), pointer]);

    session.expect_rewrites(1);
    session.ask("Go on.");
    let results = session.last_request().results();
    assert!(results[1].contains(MARKER) && hash_in(&results[0]) == hash_in(&results[1]), "{results:?}");
}

/// The rig checks that each request extends the last, reminders included.
pub fn plan_mode_costs_no_cache(host: &Host) {
    host.provider().meter(|_| Usage::prompt(20_000, 19_900));
    let session = host.session();
    for (agent, prompt) in
        [("plan", "Plan."), ("plan", "Plan more."), ("build", "Build."), ("build", "Build more.")]
    {
        session.script([Reply::call("glob", json!({ "pattern": "*.none" })), Reply::text("Done.")]);
        session.ask(Prompt::new(prompt).agent(agent));
    }
    host.restart();
    session.ask(Prompt::new("After a restart.").agent("build"));
    if host.version() == Version::V1 {
        let request = session.last_request();
        assert_eq!((request.count("Plan mode ACTIVE"), request.count("from plan to build")), (2, 3));
    }
}
