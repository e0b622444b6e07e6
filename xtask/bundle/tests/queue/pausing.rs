use rig::{Host, Reply, Session, Version, json};

use crate::{assert_steps, hold, holding_host, queue, start_turn};

#[cfg(feature = "oneshot")]
const GO_ON: &str = "Your last turn was cut short. Go on with that task from where it stopped.";

rig::on_both_hosts!(a_stopped_or_failed_turn_pauses_the_queue);
fn a_stopped_or_failed_turn_pauses_the_queue(version: Version) {
    let host = holding_host(version).config(json!({ "permission": { "bash": "ask" } })).start();

    let session = paused(&host, [Reply::text("Unheard.").stall()], Session::abort, "the turn was stopped");
    session.submit("Correction.");
    assert_steps(&host, &session, &["Work.", "Correction.", "First.", "Second."]);

    let session = paused(&host, [Reply::fail(400)], |_| {}, "the turn failed");
    assert!(session.transcript().contains("400"), "the provider's error is lost");
    assert_eq!(queue(&host, &session, "skip"), "Skipped: Work.\nResumed with 2 messages.");
    assert_steps(&host, &session, &["Work.", "First.", "Second."]);

    let question = Reply::question("Which?", &["This", "That"]);
    let session =
        paused(&host, [question], |session| session.wait_for_question().dismiss(), "the turn was stopped");
    queue(&host, &session, "resume");
    assert_steps(&host, &session, &["Work.", "First.", "Second."]);

    let refuse = |session: &Session| refuse_permission(&host, session);
    let session = paused(&host, [Reply::shell("echo working")], refuse, "the turn was stopped");
    queue(&host, &session, "resume");
    assert_steps(&host, &session, &["Work.", "First.", "Second."]);

    #[cfg(feature = "oneshot")]
    {
        // The host would try a third time, and succeed.
        let session = paused(&host, [Reply::fail(500), Reply::fail(500)], |_| {}, "the turn failed");
        queue(&host, &session, "resume");
        assert_steps(&host, &session, &["Work.", "Work.", GO_ON, "First.", "Second."]);
    }

    a_turn_that_recovers_does_not(&host);
    if version == Version::V1 {
        resuming_makes_an_undo_final(&host);
    }
}

/// A session whose two messages were paused by a turn of these replies, which `end` may cut short.
#[track_caller]
fn paused<const N: usize>(host: &Host, replies: [Reply; N], end: impl Fn(&Session), cause: &str) -> Session {
    let (session, events) = (host.session(), host.events().after_now());
    let mut replies = replies.into_iter();
    let gate = start_turn(&session, replies.next().expect("a reply"));
    session.script(replies);
    hold(host, &session, ["First.", "Second."]);
    gate.open();
    end(&session);

    events.wait_for_notice(&format!("Paused with 2 messages: {cause}."));
    session.wait_idle();
    let status = format!(
        "Mode: hold\nQueued messages: 2\nSession busy: false\nPaused: {cause}\n1. First.\n2. Second."
    );
    assert_eq!(queue(host, &session, "status"), status);
    assert_eq!(session.requests().len(), N);
    session
}

fn refuse_permission(host: &Host, session: &Session) {
    let asked = host.events().wait_for(|event| event.kind == "permission.asked");
    let path = format!("/permission/{}/reply", asked.data["id"].as_str().expect("an id"));
    match host.version() {
        Version::V1 => host.api().post(&path, json!({ "reply": "reject" })),
        Version::V2 => host.api().post(&session.path(&path), json!({ "decision": "reject" })),
    };
}

fn a_turn_that_recovers_does_not(host: &Host) {
    let (session, events) = (host.session(), host.events().after_now());
    let gate = start_turn(&session, Reply::text("Half of").cut());
    session.allow_rewrites();
    hold(host, &session, ["First."]);
    gate.open();
    let requests = session.wait_for_requests(3);
    assert_eq!(requests.iter().map(|request| request.count("First.")).collect::<Vec<_>>(), [0, 0, 1]);
    session.wait_idle();
    assert!(events.notices().iter().all(|notice| !notice.text.contains("Paused")));
}

fn resuming_makes_an_undo_final(host: &Host) {
    let session = paused(host, [Reply::fail(400)], |_| {}, "the turn failed");
    session.undo();
    queue(host, &session, "resume");
    assert_steps(host, &session, &["Work.", "First.", "Second."]);
    session.ask("Next.");
    assert_eq!(session.last_request().prompts(), ["First.", "Second.", "Next."]);
}
