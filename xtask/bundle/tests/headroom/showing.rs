//! `/headroom-show` and `/headroom-keep`.

use rig::{Host, Reply, Session};
use serde_json::json;

use crate::{MARKER, call, cut_line, old_calls::source, shortened, test_log, test_turn};

fn slash(host: &Host, session: &Session, command: &str, arguments: &str) -> String {
    host.reply_to_command(session, &format!("headroom-{command}"), arguments, "headroom").text
}

pub fn each_kind_is_shown_and_restored(host: &Host) {
    let session = host.session();
    session.allow_rewrites();
    let (show, keep) = (
        |arguments| slash(host, &session, "show", arguments),
        |number| slash(host, &session, "keep", number),
    );
    assert_eq!(show(""), "The model is sent nothing shortened or folded.");

    test_turn(host, &session, "folded");
    test_turn(host, &session, "shown");
    session.script([Reply::write(host.path().join("kept.rs"), &source("kept")), Reply::text("Written.")]);
    session.ask("Write it.");
    call(
        &session,
        "acp_compress",
        json!({ "ranges": [{ "from": "m1", "to": "m1", "summary": "One fails." }] }),
    );
    session.ask("Let the write grow old.");
    test_turn(host, &session, "later");
    let (before, requests) = (session.last_request(), session.requests().len());
    let list = show("");
    let starts = ["1. Folded: One fails. (~", "2. ", "3. Call left out: write ", "/headroom-show N"];
    assert!(list.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{list}");
    assert!(list.lines().nth(1).unwrap().contains("sh check shown (~"), "{list}");
    assert!(show("1").ends_with("]]\nOne fails."));
    assert!(show("2").ends_with(before.results()[0].trim_end()));
    assert!(
        keep("4").contains("nothing shortened has the number 4")
            && keep("").contains("as in /headroom-keep 2")
    );

    // The list and the wish are stored, so neither needs a request after a restart.
    host.restart();
    assert_eq!(show(""), list);
    assert!(keep("2").contains("Your next message sends it whole"));
    assert!(show("").contains("tokens, to be restored)"));
    assert_eq!(session.requests().len(), requests);
    host.kill_engine();
    host.wait_for_notice("was restarted");
    session.ask("Look again.");
    assert_eq!(session.last_request().results()[0], test_log("shown"));

    // The numbers stay as they were listed.
    host.restart();
    assert!(keep("3").starts_with("3. Call left out") && keep("1").starts_with("1. Folded"));
    session.ask("And again.");
    test_turn(host, &session, "last");
    session.ask("Go on.");
    let after = session.last_request();
    assert!(!after.prompts()[0].contains(MARKER));
    assert!(after.body.to_string().contains("body of kept 30") && !after.contains("Call left out"));
    assert!(after.contains(&cut_line("shown")) && !after.contains(&cut_line("last")));
    assert_eq!(shortened(&after), [false, false, false, false, true, true]);
}
