use rig::{Kind, Reply, Session, Version, json};

use crate::{asked, assert_told, builder, metrics};

#[track_caller]
fn assert_stopped(session: &Session, requests: usize) {
    assert_eq!(session.requests().len(), requests);
    let transcript = session.transcript();
    assert!(transcript.contains("maxRetries"), "{transcript}");
}

rig::on_both_hosts!(retries_stop_at_the_cap);
fn retries_stop_at_the_cap(version: Version) {
    let host = builder(version, json!({ "outageWaitMs": 0 })).start();
    let refusal = || Reply::fail_with(429, "Rate limit reached for gold members");

    // A title that succeeds in between does not reset the count, and the last wait is not sat out.
    let session = host.untitled_session();
    session.script([refusal(), refusal().header("retry-after-ms", "600000")]);
    session.ask("Always refused.");
    assert_stopped(&session, 2);
    assert_told(&host, "gold members", 1);
    host.provider().wait_for_request(|request| request.kind == Kind::Title);

    // A new prompt resets the count, and so does each success.
    session.script([refusal(), Reply::shell("true"), Reply::fail(500), Reply::text("Got there.")]);
    session.ask("Again.");
    assert_eq!((session.requests().len(), session.replies()), (6, vec!["Got there.".to_owned()]));

    assert_stopped(&asked(&host, "Alternating.", [429, 500, 429, 500].map(Reply::fail)), 2);
    assert_stopped(&asked(&host, "Cut.", [(); 4].map(|()| Reply::text("Half").cut())), 2);

    let truncated = || Reply::text("Half").truncated();
    assert_stopped(&asked(&host, "Truncated.", [truncated(), truncated(), truncated()]), 2);
    assert_stopped(&asked(&host, "Mixed.", [truncated(), refusal(), truncated(), refusal()]), 2);
    // V1 itself goes on from a truncated reply, with a request that ends in the assistant's message.
    assert_eq!(host.provider().take_violations().len(), version.pick(2, 0));

    // An error that the host would not retry keeps its own words.
    let denied = asked(&host, "Denied.", [refusal(), Reply::fail_with(401, "No such key")]);
    assert!(denied.transcript().contains("No such key") && !denied.transcript().contains("maxRetries"));

    // Failing titles use up none of the turn's retries.
    let mut failures = 0..1;
    host.provider().respond_aside(move |_| failures.next().map(|_| Reply::fail(429)));
    let session = host.untitled_session();
    session.script([refusal(), Reply::text("Fine.")]);
    session.ask("Title fails.");
    assert_eq!(session.replies(), ["Fine."]);
    rig::wait_until("the title's retry", || host.provider().requests_of(Kind::Title).len() == 3);

    assert_told(&host, "Gave up at maxRetries", 5);
    assert_eq!(metrics(&host, 0)["retriesPrevented"], 5);
}
