//! What the report says about made-up sessions.

use serde_json::{Value, json};

use crate::made_up::{DAY, PRICES, START, Session, eventful, history};
use crate::{Home, column, contents, number};

#[test]
fn the_report_has_four_parts_and_stores_nothing() {
    let home = Home::with(&history().each_ref());
    home.write(".config/opencode/opencode.json", "{}");
    let before = contents(home.path());
    insta::assert_snapshot!(home.text(&["exports"]));
    assert_eq!(contents(home.path()), before);
}

#[test]
fn the_json_has_every_figure() {
    let [eventful, subagent, _] = history();
    let mut report = Home::with(&[&eventful, &subagent]).json(&["exports"]);
    for list in ["days", "models", "causes", "advice"] {
        report[list].as_array_mut().unwrap().truncate(1);
    }
    // Any change to a plugin's wording moves the later digits of the preview.
    insta::with_settings!({ filters => [(r"(\d\.\d\d)\d+", "$1…")] }, {
        insta::assert_snapshot!(format!("{report:#}"));
    });
}

#[test]
fn with_no_price_at_all_it_shows_tokens_and_says_so() {
    let [_, _, free] = history();
    let text = Home::with(&[&free]).text(&["exports"]);
    assert!(text.starts_with("Used 19.9k tokens, on models with no price") && !text.contains('$'), "{text}");
}

#[test]
fn totals_are_as_reported_and_each_miss_is_priced_at_the_models_own_prices() {
    let mut session = Session::new("ses_a", "A", "/work", START, 9000);
    session.prompt("Go.").read("a.rs").test("a").read("b.rs").test("b").say("Done.");
    let last = &session.messages.last().unwrap()["info"]["tokens"];
    let held = number(&last["input"]) + number(&last["cache"]["read"]) + number(&last["cache"]["write"]);
    session.now += DAY;
    session.prompt("Again.").say("Done.");

    let report = Home::with(&[&session]).json(&["exports"]);
    for (total, field) in
        [("input", "input"), ("cacheRead", "cache/read"), ("cacheWrite", "cache/write"), ("output", "output")]
    {
        assert_eq!(number(&report["total"][total]), session.sum(&format!("/tokens/{field}")), "{total}");
    }
    let cause = |key: &str, name: &str| {
        report["causes"].as_array().unwrap().iter().find(|it| it[key] == name).unwrap()
    };
    assert_eq!(cause("cause", "fixedPrompt")["tokens"], 6 * 9000);
    assert_eq!(number(&cause("after", "idle")["tokens"]), held);
    let surcharge = held * (PRICES[2] - PRICES[1]) / 1e6;
    assert!((number(&cause("after", "idle")["cost"]) / surcharge - 1.0).abs() < 0.001);
    let explained: f64 = column(&report["causes"], "cost").into_iter().map(number).sum();
    assert!((explained - session.sum("/cost")).abs() < 1e-6);
}

#[test]
fn a_forks_copied_steps_count_once_whether_or_not_their_source_is_there() {
    let mut source = Session::new("ses_source", "Source", "/work", START, 7000);
    source.prompt("Go.").test("a").say("Done.");
    let [mut first, mut second] = ["ses_first", "ses_second"].map(|id| source.fork(id));
    first.prompt("Left.").say("Went left.");
    second.now += 500;
    second.prompt("Right.").say("Went right.");
    source.prompt("Straight on.").say("Went on.");

    let all = Home::with(&[&second, &source, &first, &first]);
    let requests = |home: &Home, arguments: &[&str]| {
        let report = home.json(&[&["exports"], arguments].concat());
        assert_eq!(report["total"]["requests"], report["preview"]["requests"]);
        number(&report["total"]["requests"])
    };
    assert_eq!(requests(&all, &[]), 5.0);
    assert_eq!(requests(&all, &["--session", "ses_first"]), 1.0);
    assert_eq!(requests(&Home::with(&[&first, &second]), &[]), 4.0);
}

#[test]
fn filters_narrow_it() {
    let home = Home::with(&history().each_ref());
    let requests = |filter: &[&str]| {
        number(&home.json(&[&["exports", "--spent"], filter].concat())["total"]["requests"])
    };
    assert_eq!(requests(&[]), 18.0);
    assert_eq!(requests(&["--since", "2026-10-02"]), 8.0);
    assert_eq!(requests(&["--since", "2030-01-01"]), 0.0);
    assert_eq!([requests(&["--project", "site"]), requests(&["--project", "/work/shop/"])], [2.0, 16.0]);
    assert_eq!(
        [requests(&["--session", "ses_eventful"]), requests(&["--session", "ses_subagent"])],
        [16.0, 2.0]
    );

    let in_zone =
        crate::json_of(home.command(&["exports", "--spent", "--session", "ses_free"]).env("TZ", "NZDT-13"));
    assert_eq!(column(&in_zone["days"], "day"), ["2026-10-05"]);
    let part = home.json(&["exports", "--since", "2026-10-02"]);
    assert_eq!(part["preview"]["requests"], 7, "the summary's request is not played");
}

#[test]
fn a_line_that_an_edit_needs_from_a_short_form_is_charged_as_a_lookup() {
    let [with_lookup, without] =
        ["total += price(150) * 2; // a.rs", "a line that was never shown"].map(|old| {
            let mut session = Session::new("ses_a", "A", "/work", START, 7000);
            session.prompt("Look.").read("a.rs").say("Seen.");
            session.now += DAY;
            let change = json!({ "filePath": "a.rs", "oldString": old, "newString": "" });
            session.prompt("Change it.").call("edit", change, "Done.").say("Changed.");
            Home::with(&[&session]).json(&["exports", "--prices", "prefix"])["preview"]["settings"]["default"]
                .take()
        });
    assert_eq!([&with_lookup["lookups"], &without["lookups"]], [0.25, 0.0]);
    let [with_lookup, without] = [with_lookup, without].map(|figures| number(&figures["share"]));
    assert!(without + 0.05 < with_lookup && with_lookup < 1.0, "{without} and {with_lookup}");
}

#[test]
fn the_users_settings_are_played_and_a_saving_may_be_negative() {
    let home = Home::with(&[&eventful()]);
    let with_options = |options: Value| {
        home.write(
            ".config/opencode/opencode.json",
            json!({ "plugin": [["opencode-frugal", options]] }).to_string(),
        );
        home.json(&["exports"])
    };
    let trimming = with_options(json!({ "headroom": { "currentTurn": "trim" } }));
    let shares = &trimming["total"]["preview"];
    assert!(
        shares["yours"] == shares["trim"] && number(&shares["yours"]) < number(&shares["default"]),
        "{shares}"
    );
    assert!(column(&trimming["advice"], "key").iter().all(|key| *key != "install" && *key != "trim"));

    let without = with_options(json!({ "headroom": false }));
    assert!(number(&without["total"]["preview"]["yours"]) > 1.0, "the other plugins add a little text");
    assert!(home.text(&["exports"]).lines().nth(2).unwrap().starts_with("Frugal would cost an estimated $"));
    assert_eq!(home.json(&["exports", "--options", "{}"])["total"]["preview"]["yours"], shares["default"]);
}

#[test]
fn a_name_that_the_model_made_up_is_never_shown() {
    let mut session = Session::new("ses_a", "A", "/work", START, 7000);
    session.prompt("Go.").call("cat /etc/hunter2 <b>", json!({}), "No such tool.");
    session.call(&"hunter2".repeat(10), json!({}), "No such tool.");
    for name in ["hunter2", "my-server.find_2"] {
        session.call(name, json!({}), "It failed.");
        session.messages.last_mut().unwrap()["parts"][0]["state"] =
            json!({ "status": "error", "input": {}, "error": "It failed." });
    }
    session.call("my-server.find_2", json!({}), "Found.").say("Done.");

    let home = Home::with(&[&session]);
    let (text, report) = (home.text(&["exports", "--html", "page.html"]), home.json(&["exports"]));
    assert!(text.contains("invalid calls") && text.contains("my-server.find_2 results"), "{text}");
    assert!(column(&report["causes"], "cause").contains(&&json!("invalidCalls")));
    for shown in [text, report.to_string(), std::fs::read_to_string(home.path().join("page.html")).unwrap()] {
        assert!(!shown.contains("hunter2"), "{shown}");
    }
}
