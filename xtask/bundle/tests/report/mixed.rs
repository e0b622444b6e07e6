//! Histories of which some part ran with Frugal.

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::made_up::{START, Session, eventful};
use crate::{Home, column, number};

const STORE: &str = ".local/share/frugal/headroom/originals.db";

/// Headroom has on record that it took part in `requests` of the session `id`, and saved a cent.
fn with_record(sessions: &[&Session], id: &str, requests: u64) -> Home {
    let home = Home::with(sessions);
    home.write(STORE, "");
    let db = Connection::open(home.path().join(STORE)).unwrap();
    db.execute_batch("PRAGMA user_version = 1; CREATE TABLE sessions (id, state, deleted)").unwrap();
    let state = json!({ "ledger": { "requests": requests, "saved": 2500.0, "saved_dollars": 0.01 } });
    db.execute("INSERT INTO sessions VALUES (?, ?, 0)", [id, &state.to_string()]).unwrap();
    home
}

fn tiny() -> Session {
    let mut session = Session::new("ses_tiny", "Tiny", "/work", START, 7000);
    session.prompt("Hello.").say("Hello.");
    session
}

#[test]
fn the_headline_is_about_the_group_with_the_larger_bill() {
    let headline = |id, requests| {
        let text = with_record(&[&eventful(), &tiny()], id, requests).text(&["exports"]);
        text.lines().nth(2).unwrap().to_owned()
    };
    let (trial, habit) = (headline("ses_tiny", 1), headline("ses_eventful", 13));
    assert!(trial.starts_with("Frugal would save") && trial.contains("where it was off"), "{trial}");
    assert!(habit.starts_with("Frugal saved") && habit.contains("where it ran"), "{habit}");
}

#[test]
fn a_resumed_session_ran_with_frugal_only_in_its_last_requests() {
    let bare = Home::with(&[&eventful()]).json(&["exports"]);
    let mut resumed = eventful();
    resumed.prompt("Thanks.").say("Welcome.");
    let home = with_record(&[&resumed], "ses_eventful", 1);
    let report = home.json(&["exports"]);
    assert_eq!(report["preview"]["requests"], bare["preview"]["requests"]);
    for setup in ["default", "trim"] {
        let share = |report: &Value| number(&report["total"]["preview"][setup]);
        assert!((share(&report) - share(&bare)).abs() < 0.01, "{setup}");
    }
    assert_eq!(report["total"]["saved"]["saving"]["dollars"], 0.01);
    assert_eq!(home.json(&["exports", "--since", "2026-10-02"])["total"]["saved"], report["total"]["saved"]);
}

#[test]
fn options_are_priced_against_the_settings_in_use_where_frugal_ran() {
    let (home, trim) =
        (with_record(&[&eventful()], "ses_eventful", 13), r#"{"headroom": {"currentTurn": "trim"}}"#);
    let share =
        |options| number(&home.json(&["exports", "--options", options])["preview"]["options"]["share"]);
    assert!(share("{}") == 1.0 && share(trim) < 1.0);
    assert!(home.text(&["exports", "--options", trim]).contains("With --options in place of your settings"));
    assert!(!home.text(&["exports"]).contains("--options"));

    home.write(".config/opencode/opencode.json", format!(r#"{{"plugin": [["opencode-frugal", {trim}]]}}"#));
    assert!(share("{}") > 1.0 && share(trim) == 1.0);
}

#[test]
fn a_miss_that_frugal_may_have_caused_is_not_blamed_on_the_provider() {
    let mut session = Session::new("ses_a", "A", "/work", START, 9000);
    session.prompt("Go.").read("a.rs").test("a").lose_cache().read("b.rs").test("b").say("Done.");
    for (requests, after) in [(5, "possibleRewrite"), (2, "unexplained")] {
        let home = with_record(&[&session], "ses_a", requests);
        let (report, is_ours) = (home.json(&["exports"]), after == "possibleRewrite");
        let misses: Vec<_> =
            column(&report["causes"], "after").into_iter().filter_map(Value::as_str).collect();
        assert_eq!(misses, [after]);
        let text = home.text(&["exports"]);
        assert_eq!(text.contains("possibly Frugal's rewrites"), is_ours, "{text}");
        assert_eq!(text.contains("another provider"), !is_ours, "{text}");
    }
}
