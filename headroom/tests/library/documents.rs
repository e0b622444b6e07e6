//! What the model was told to follow, and reads of files that have changed since.

use std::fs;

use headroom::{CurrentTurn, PathPatterns};

use crate::simulation::*;

const RULE: &str = "Leave the branch number 17 alone, and do not push it anywhere.";

fn document(opening: &str, item: fn(usize) -> String) -> String {
    let line = |n| format!("{}Leave the branch number {n} alone, and do not push it anywhere.\n", item(n));
    format!("{opening}\n\n{}", (1..=60).map(line).collect::<String>())
}

fn essay() -> String {
    document("# On branches", |_| String::new())
}

/// Whether the rule is still sent long after `show` has put `text` in the history.
fn is_kept(prompt: &str, patterns: &[&str], show: impl Fn(&mut Chat)) -> bool {
    let [by_default, with_trim] = [CurrentTurn::Auto, CurrentTurn::Trim].map(|current_turn| {
        let mut chat = Chat::with(NO_CACHE, |config| {
            config.policy.current_turn = current_turn;
            config.policy.protected_paths =
                Vec::from_iter(patterns.iter().map(|glob| glob.to_string())).try_into().unwrap();
        });
        chat.prompt(prompt);
        show(&mut chat);
        chat.idle_steps(18);
        chat.reply("Done.");
        chat.ask("Go on.");
        chat.ask("And on.");
        chat.sent(RULE) == 1
    });
    assert_eq!(by_default, with_trim);
    by_default
}

#[test]
fn a_named_document_stays_however_it_was_read() {
    let text = essay();
    let ways = [
        ("bash", "cat docs/Branches.md"),
        ("bash", "cd docs && sed -n '1,200p' Branches.md | head -300"),
        ("bash", "git show main:docs/Branches.md"),
        ("files_read", "/work/docs/Branches.md"),
    ];
    for (tool, subject) in ways {
        assert!(is_kept("Follow branches.md.", &[], |chat| chat.call(tool, subject, &text)), "{subject}");
        assert!(!is_kept("Follow my-branches.md.", &[], |chat| chat.call(tool, subject, &text)), "{subject}");
    }
    assert!(is_kept("Do as the README says.", &[], |chat| chat.read("/work/README", &text, 1..99)));
    assert!(is_kept("按照说明.txt去做", &[], |chat| chat.read("/work/说明.txt", &text, 1..99)));
    assert!(is_kept("See https://a.example/rules.md.", &[], |chat| chat.call(
        "webfetch",
        "https://a.example/rules.md",
        &text
    )));
    let log: String = (1..200).map(|n| format!("2026-01-01T10:00:{n} GET /v1/items/{n} 200\n")).collect();
    assert!(!is_kept("See out.txt.", &[], |chat| chat.read(
        "/work/out.txt",
        &format!("{log}{RULE}\n{log}"),
        1..999
    )));
}

#[test]
fn a_plan_stays_though_no_prompt_names_it() {
    let plans = [
        ("notes.md", document("# Night", |_| "- [ ] ".into())),
        ("notes.txt", document("Night", |n| format!("{n}. "))),
        ("notes.rst", document("Night", |n| format!("Step {n}: "))),
        ("notes.md", document("\u{feff}# Release runbook", |_| String::new())),
        ("plans/night.md", essay()),
    ];
    for (path, text) in plans {
        assert!(is_kept("Work.", &[], |chat| chat.read(path, &text, 1..99)), "{text}");
    }
    let issue = document("Night", |_| "* [ ] ".into());
    assert!(is_kept("Work.", &[], |chat| chat.call("bash", "gh issue view 4", &issue)));
    assert!(!is_kept("Work.", &[], |chat| chat.read("notes.md", &essay(), 1..99)));
}

#[test]
fn only_the_newest_read_of_a_plan_stays_with_the_edits_since() {
    let plan = document("# Plan", |_| "- [ ] ".into());
    assert!(is_kept("Work.", &[], |chat| {
        chat.read("/work/PLAN.md", &plan, 1..99);
        chat.call("bash", "cat PLAN.md", &plan.replacen("[ ]", "[x]", 1));
    }));
    assert!(is_kept("Work.", &[], |chat| {
        chat.read("/work/PLAN.md", "# Plan\n", 1..99);
        chat.edit("/work/PLAN.md", "# Plan", &plan);
    }));
}

#[test]
fn globs_protect_more() {
    let text = essay();
    for (glob, is_covered) in [
        ("*.sql", true),
        ("db/", true),
        ("./db/*.{sql,md}", true),
        ("/work/**", true),
        ("b/*.sql", false),
        ("work/*.sql", false),
    ] {
        assert_eq!(
            is_kept("Work.", &[glob], |chat| chat.read("/work/db/a.sql", &text, 1..99)),
            is_covered,
            "{glob}"
        );
    }
    assert!(is_kept("Work.", &["db/*.sql"], |chat| chat.call("bash", "head -99 db/a.sql", &text)));
    let error = PathPatterns::try_from(vec!["a[".to_owned()]).unwrap_err().to_string();
    assert!(error.starts_with("\"a[\" is not a glob: unclosed"), "{error}");
}

#[test]
fn a_stored_read_says_when_its_file_has_changed() {
    let folder = tempfile::tempdir().unwrap();
    let mut chat = Chat::with(NO_CACHE, |config| config.directory = Some(folder.path().into()));
    let (file, text) = (folder.path().join("a.rs"), source("first"));
    let start: String = text.split_inclusive('\n').take(200).collect();
    let reads =
        [v1_read(file.to_str().unwrap(), &text, 1..301), v2_read("a.rs", &text, 1..201), text.clone(), start];
    chat.prompt("Work.");
    for (read, (tool, subject)) in reads.iter().zip([
        ("read", "a.rs"),
        ("read", "a.rs"),
        ("bash", "cat a.rs"),
        ("bash", "sed -n 1,200p a.rs"),
    ]) {
        chat.headroom.keep("earlier", &format!("{tool} {subject}"), read, chat.now).unwrap();
    }
    let mut outdated = |now: &str| {
        fs::write(&file, now).unwrap();
        let warned = reads.each_ref().map(|read| chat.headroom.warn_if_outdated("session", read).is_some());
        let hits = chat.headroom.search("first_step_20", 9).unwrap();
        assert_eq!(
            hits.iter().filter(|hit| hit.is_outdated).count(),
            warned.iter().filter(|is| **is).count()
        );
        warned
    };
    assert_eq!(outdated(&text), [false; 4]);
    assert_eq!(outdated(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), [false; 4]);
    assert_eq!(outdated(&format!("{text}more\n")), [true, false, true, false]);
    assert_eq!(outdated(&text.replace("step_20(", "other(")), [true; 4]);
    fs::remove_file(&file).unwrap();
    assert!(chat.headroom.warn_if_outdated("session", &reads[0]).unwrap().contains("no longer exists"));
}

#[test]
fn a_printed_file_is_compared_only_where_the_command_is_understood() {
    let folder = tempfile::tempdir().unwrap();
    let mut chat = Chat::with(NO_CACHE, |config| config.directory = Some(folder.path().into()));
    fs::create_dir(folder.path().join("src")).unwrap();
    let (file, text) = (folder.path().join("src/a.rs"), source("first"));
    let lines = |skip, take| text.split_inclusive('\n').skip(skip).take(take).collect::<String>();
    let numbered = |skip| {
        (skip + 1..).zip(lines(skip, 99).lines()).map(|(n, line)| format!("{n:6}\t{line}\n")).collect()
    };
    let commands = [
        ("cd src && cat a.rs 2>&1", text.clone(), true),
        ("cat -n src/a.rs | head -99", numbered(0), true),
        ("nl -ba src/a.rs | sed -n '10,108p'", numbered(9), true),
        ("sed -n '100,$p' src/a.rs", lines(99, 999), true),
        ("docker exec app cat /etc/a.rs", lines(1, 50), false),
        ("cat /nowhere/*.rs", lines(2, 50), false),
        ("head -v src/a.rs", format!("==> src/a.rs <==\n{}", lines(0, 10)), false),
        ("cat src/a.rs", "A namesake in another folder.\n".repeat(50), false),
    ];
    for (command, output, is_understood) in commands {
        chat.headroom.keep("earlier", &format!("bash {command}"), &output, chat.now).unwrap();
        let warned = [text.clone(), format!("// moved down\n{text}")].map(|now| {
            fs::write(&file, now).unwrap();
            chat.headroom.warn_if_outdated("session", &output).is_some()
        });
        assert_eq!(warned, [false, is_understood], "{command}");
    }
}

#[test]
fn a_printed_file_is_looked_for_in_the_folder_that_its_command_ran_in() {
    let folder = tempfile::tempdir().unwrap();
    let mut chat = Chat::with(NO_CACHE, |config| config.directory = Some(folder.path().into()));
    let (inner, text) = (folder.path().join("my app"), source("first"));
    fs::create_dir(&inner).unwrap();
    fs::write(folder.path().join("a.rs"), format!("// A namesake\n{text}")).unwrap();
    let arguments = serde_json::json!({ "command": "cat a.rs", "workdir": inner }).to_string();
    let call = headroom::Call { input: arguments.into(), ..chat.call_part("bash", "cat a.rs", &text) };
    chat.prompt("Work.");
    chat.step(vec![headroom::Part::Call(call.into())]);
    chat.ask("Go on.");
    for (now, has_changed) in [(text.clone(), false), (format!("{text}more\n"), true)] {
        fs::write(inner.join("a.rs"), now).unwrap();
        // The second knows only the stored label.
        let warned = ["session", "another"].map(|id| chat.headroom.warn_if_outdated(id, &text).is_some());
        assert_eq!(warned, [has_changed; 2]);
    }
}

#[test]
fn a_plan_stays_beside_a_namesake_and_when_it_is_mostly_commands() {
    let mut chat = Chat::with(NO_CACHE, |config| config.directory = Some("/work".into()));
    let commands: String = (1..200).map(|n| format!("./ops/run.sh --shard={n} /srv/db/{n}\n")).collect();
    chat.prompt("Work.");
    chat.call("bash", "cat PLAN.md", &essay());
    chat.read("/work/archive/PLAN.md", "# Old plan\n", 1..9);
    chat.read("/work/RUNBOOK", &commands, 1..999);
    chat.reply("Done.");
    chat.ask("Go on.");
    assert_eq!((chat.sent(RULE), chat.sent("--shard=137 ")), (1, 1));
}
