use std::time::{Duration, Instant};

use rig::{Host, Model, Prompt, Reply, Version, Wire, json, wait_until};

use crate::{alerts, asked, builder, wait_for_alert};

rig::on_both_hosts!(an_outage_is_waited_out);
fn an_outage_is_waited_out(version: Version) {
    let host = builder(version, json!({ "outageWaitMs": 60_000 }))
        .model(Model::new("impatient").wire(Wire::Anthropic))
        .model(Model::new("unreachable").wire(Wire::Gemini))
        .config(json!({ "provider": {
            "mock-anthropic": { "options": { "headerTimeout": 3000 } },
            "mock-gemini": { "options": { "baseURL": format!("http://127.0.0.1:{}", rig::process::free_port()) } },
        } }))
        .start();
    // These take real seconds, so they run side by side.
    std::thread::scope(|scope| {
        scope.spawn(|| beyond_the_hosts_retries(&host));
        scope.spawn(|| beyond_the_hosts_timeout(&host));
        scope.spawn(|| inside_a_stream_until_the_reply_begins(&host));
        scope.spawn(|| not_for_a_provider_that_never_answered(&host));
        until_the_user_stops_it(&host);
        not_when_waiting_cannot_help(&host);
    });
    in_a_subagent(&host);
    with_no_connection(&host);
}

fn beyond_the_hosts_retries(host: &Host) {
    let refusals =
        [529, 503, 429, 502].into_iter().cycle().take(12).map(|status| Reply::fail_with(status, "Busy now"));
    let session = asked(host, refusals.chain([Reply::fail(500), Reply::text("Got there.")]));
    let requests = session.requests();
    assert_eq!((requests.len(), session.replies()), (14, vec!["Got there.".to_owned()]));
    assert!(requests.iter().all(|request| request.body == requests[0].body));
    assert!(
        requests[..13]
            .iter()
            .all(|request| request.headers["authorization"] == requests[0].headers["authorization"])
    );
    assert_eq!((session.prompts().len(), alerts(host, session.id())), (1, Vec::new()));
    host.wait_for_notice("Waiting up to 1m for the provider. HTTP 529: Busy now");
}

/// The wait moves to the host and back, and is as long as the provider asks.
fn beyond_the_hosts_timeout(host: &Host) {
    let (session, started) = (host.session(), Instant::now());
    let refusal = || Reply::fail(529).header("retry-after-ms", "").header("retry-after", "1");
    session.script([refusal(), refusal(), refusal(), Reply::text("Got there.")]);
    session.ask(Prompt::new("Be patient.").model("impatient"));
    assert_eq!((session.requests().len(), session.replies()), (4, vec!["Got there.".to_owned()]));
    assert!(started.elapsed() >= Duration::from_secs(3));
}

fn inside_a_stream_until_the_reply_begins(host: &Host) {
    let ask = |text: &'static str| {
        let session = host.session();
        session.script([
            Reply::text(text).overloaded(),
            Reply::text(text).overloaded(),
            Reply::text("Got there."),
        ]);
        session.ask(Prompt::new(format!("Stream {text}.")).model("impatient"));
        session.requests().len()
    };
    std::thread::scope(|scope| {
        scope.spawn(|| assert_eq!(ask(""), 3));
        assert!(ask("Billed words") <= 2);
    });
}

fn not_for_a_provider_that_never_answered(host: &Host) {
    let session = host.session();
    session.ask(Prompt::new("Anyone?").model("unreachable"));
    assert!(session.transcript().contains("maxRetries"), "{}", session.transcript());
}

fn until_the_user_stops_it(host: &Host) {
    let session = host.session();
    session
        .script([Reply::fail_with(503, "Back soon").header("retry-after-ms", "4000"), Reply::text("Fresh.")]);
    session.send("Never mind.");
    host.wait_for_notice("Back soon");
    session.abort();
    session.wait_idle();
    std::thread::sleep(Duration::from_millis(4500));
    assert_eq!((session.requests().len(), alerts(host, session.id())), (1, Vec::new()));
    session.ask("Again.");
    assert_eq!(session.replies(), ["Fresh."]);
}

fn not_when_waiting_cannot_help(host: &Host) {
    let slow = |reply: Reply| reply.header("retry-after-ms", "600000");
    for (reply, told) in [
        (slow(Reply::fail_with(429, "insufficient_quota")), "HTTP 429: insufficient_quota"),
        (slow(Reply::fail_with(401, "Key 1500 is wrong")), "HTTP 401: Key 1500 is wrong"),
        (slow(Reply::fail_with(529, "Down for the day")), "HTTP 529: Down for the day"),
    ] {
        let session = asked(host, [reply]);
        assert_eq!((session.requests().len(), session.replies().len()), (1, 0));
        assert_eq!(wait_for_alert(host, session.id(), "turn-failed"), told);
    }
    host.wait_for_notice("Gave up at outageWaitMs (1m). Last failure: HTTP 529: Down for the day");
}

fn in_a_subagent(host: &Host) {
    host.provider()
        .script([529; 3].map(Reply::fail).into_iter().chain([Reply::text("The child got there.")]));
    let session = asked(host, [Reply::subagent("Look.")]);
    assert!(session.last_request().results()[0].contains("The child got there."));
}

fn with_no_connection(host: &Host) {
    let (session, events) = (host.session(), host.events().after_now());
    session.script([Reply::text("Connected.")]);
    host.with_provider_down(|| {
        session.send("Are you there?");
        events.wait_for_notice("No connection to mock");
        // Long enough for a second refusal, at which `maxRetries` would end the turn.
        std::thread::sleep(Duration::from_secs(3));
    });
    wait_until("the reply", || !session.is_busy());
    assert_eq!((session.requests().len(), session.replies()), (1, vec!["Connected.".to_owned()]));
}
