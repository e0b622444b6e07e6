//! Exports as people save them, and input that is wrong.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::made_up::{START, Session, eventful};
use crate::{Home, column, number};

fn short() -> Session {
    let mut session = Session::new("ses_short", "Prüfen 😀", "/work", START, 7000);
    session.prompt("Test é.").test("a").say("Fine.").prompt("Thanks.").say("Welcome.");
    session
}

fn gzipped(text: &str) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(text.as_bytes()).unwrap();
    packer.finish().unwrap()
}

#[test]
fn an_export_gives_the_same_figures_however_it_was_saved() {
    let (home, plain) = (Home::new(), short().export());
    let figures = |file: &[u8]| {
        home.write("saved", file);
        let mut report = home.json(&["saved"]);
        report["sessions"][0]["id"].take();
        report
    };
    let redacted =
        plain.replace("ses_short", "REDACTED").replace("msg_1", "REDACTED").replace("msg_2", "REDACTED");
    let utf_16 = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        ("a banner", format!("Exporting session: ses_short\n{plain}").into_bytes()),
        ("a banner with no line break", format!("\x1b[0mExporting {{session}}{plain}\n$ ").into()),
        ("a log line", format!("{{\"level\": \"info\"}}\n{plain}").into()),
        ("a BOM and CRLF", format!("\u{feff}{}", plain.replace('\n', "\r\n")).into()),
        ("one line", plain.parse::<Value>().unwrap().to_string().replace('é', "\\u00e9").into()),
        ("the export twice", format!("{plain}\n{plain}").into()),
        ("redacted ids", redacted.into()),
        ("UTF-16", utf_16),
        ("gzip", gzipped(&plain)),
    ];
    let expected = figures(plain.as_bytes());
    assert_eq!(expected["total"]["requests"], 3);
    for (name, file) in variants {
        assert_eq!(figures(&file), expected, "{name}");
    }

    let mut piped =
        home.command(&["-", "--json"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    piped.stdin.take().unwrap().write_all(plain.as_bytes()).unwrap();
    let report: Value = serde_json::from_slice(&piped.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(report["total"], expected["total"]);
}

#[test]
fn sessions_whose_ids_are_all_redacted_stay_apart() {
    let mut sessions = crate::made_up::history();
    for session in &mut sessions {
        (session.info["id"], session.info["parentID"]) = (json!("REDACTED"), json!("REDACTED"));
    }
    let total = &Home::with(&sessions.each_ref()).json(&["exports", "--spent"])["total"];
    assert_eq!([&total["sessions"], &total["requests"]], [3, 18]);
}

#[test]
fn older_releases_records_count_each_step_and_each_reasoning_token_once() {
    let mut old = short();
    // One message for two steps, which keeps the tokens of the last; and the reasoning also in the output.
    let first = old.messages.remove(1);
    old.messages[1]["parts"].as_array_mut().unwrap().splice(..0, first["parts"].as_array().unwrap().clone());
    let tokens = &mut old.messages[3]["info"]["tokens"];
    tokens["output"] = json!(number(&tokens["output"]) + number(&tokens["reasoning"]));
    let kinds = ["/input", "/output", "/cache/read", "/cache/write"];
    tokens["total"] = json!(kinds.map(|kind| number(tokens.pointer(kind).unwrap())).iter().sum::<f64>());

    let [old, new] =
        [old, short()].map(|session| Home::with(&[&session]).json(&["exports", "--spent"])["total"].take());
    for figure in ["requests", "tokens", "cost"] {
        assert_eq!(old[figure], new[figure], "{figure}");
    }
}

#[test]
fn a_damaged_or_unknown_session_is_named_and_skipped() {
    let (home, plain) = (Home::with(&[&short()]), eventful().export());
    home.write("exports/cut.json", &plain[..plain.len() / 2]);
    home.write("exports/cut.gz", &gzipped(&plain)[..200]);
    home.write("exports/empty.json", "");
    home.write("exports/other.json", r#"{"messages": [{"speaker": "me", "words": "hunter2"}]}"#);
    let billed = json!({ "type": "oracle", "time": { "created": START }, "tokens": { "input": 900 } });
    home.write(
        "exports/newer.json",
        json!({ "info": { "id": "ses_newer" }, "messages": [billed] }).to_string(),
    );
    home.write("exports/text.db", "This is not a database, though it is named like one.");
    let mut wrong = eventful();
    wrong.messages[3]["info"]["tokens"]["input"] = json!("hunter2");
    home.write("exports/wrong.json", wrong.export());
    (wrong.info["id"], wrong.messages[3]["info"]["tokens"]["input"]) = (json!("ses_huge"), json!(1e30));
    home.write("exports/huge.json", wrong.export());

    let arguments = ["exports", "missing.json", "--spent"];
    assert_eq!(home.json(&arguments)["total"]["requests"], 3);
    let text = home.text(&arguments);
    insta::assert_snapshot!(text[text.find("Skipped").unwrap()..]);
}

#[test]
fn half_an_emoji_is_no_damage() {
    let home = Home::new();
    home.write(
        "cut.json",
        short().export().replace("200 passed", "200 passed \\ud83d").replace('😀', "\\ud83d"),
    );
    assert_eq!(column(&home.json(&["cut.json"])["sessions"], "title"), ["Prüfen \u{fffd}"]);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let home = Home::with(&[&short()]);
    std::fs::File::create(home.path().join("huge.json")).unwrap().set_len(600 << 20).unwrap();
    let mistakes: [&[&str]; 9] = [
        &[],
        &["missing.json"],
        &["huge.json"],
        &["exports", "--session", "ses_other"],
        &["exports", "--project", "elsewhere"],
        &["exports", "--since", "01/10/2026"],
        &["exports", "--options", r#"{"headroom": {"currentTurn": "trimm"}}"#],
        &["--html", "exports/0.json", "exports"],
        &["--html", "nowhere/report.html", "exports"],
    ];
    let refusals =
        mistakes.map(|arguments| format!("$ report {}\n{}", arguments.join(" "), home.refusal(arguments)));
    insta::assert_snapshot!(refusals.join("\n"));
}

#[test]
fn the_page_replaces_only_a_page_or_an_empty_file() {
    let (home, export) = (Home::with(&[&short()]), short().export());
    let saved_page = format!("<html>{export}");
    for (content, input, reason) in [
        (export.as_str(), "./target", "also an input"),
        (&saved_page, "./target", "also an input"),
        (&export, "exports", "not an HTML page"),
        ("SQLite format 3\0", "exports", "not an HTML page"),
    ] {
        home.write("target", content);
        assert!(home.refusal(&["--html", "target", input]).contains(reason));
        assert_eq!(std::fs::read_to_string(home.path().join("target")).unwrap(), content);
    }
    home.write("target", "");
    for _ in 0..2 {
        home.text(&["--html", "target", "exports"]);
    }
}

#[test]
fn damage_is_noted_and_costs_no_other_session_in_the_file() {
    let [bad, good] = [eventful(), short()].map(|it| it.export().parse::<Value>().unwrap().to_string());
    let cut_after = |text: &str| &bad[..bad.find(text).unwrap() + text.len()];
    let unknown = r#"{"info":{"id":"ses_newer"},"messages":[{"speaker":"me"}]}"#;
    let home = Home::new();
    for line in [&bad[..bad.len() / 2], cut_after("\"messages\":["), cut_after("\"title\":"), unknown] {
        home.write("all.jsonl", format!("{line}\n{good}\n"));
        let report = home.json(&["all.jsonl", "--spent"]);
        assert_eq!(column(&report["sessions"], "id"), ["ses_short"]);
        assert_eq!(column(&report["skipped"], "name"), ["all.jsonl"]);
    }
}

#[test]
fn json_in_a_banner_is_no_damage() {
    let (home, plain) = (Home::new(), short().export());
    for banner in [
        r#"INFO service=config data={"a":1}"#,
        r#"INFO service=config data={"a":"#,
        r#"INFO {"messages":3}"#,
        r#"INFO {"messages":["started"]}"#,
        r#"$ jq '{"info":.info}'"#,
    ] {
        home.write("saved", format!("{banner}\n{plain}\n{banner}\n"));
        let report = home.json(&["saved", "--spent"]);
        assert_eq!([&report["total"]["requests"], &report["skipped"]], [&json!(3), &json!([])], "{banner}");
    }
}
