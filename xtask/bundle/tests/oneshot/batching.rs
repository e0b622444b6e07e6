use rig::{Gate, Host, Reply, Session, Version, json};

use crate::{asked, assert_told, builder, metrics};

/// Three sessions with one prompt. The first one's reply waits at the gate, and the others wait for it.
fn batch(host: &Host, prompt: &str, reply: impl FnOnce(&Gate) -> Reply) -> (Gate, [Session; 3]) {
    let (gate, sessions) = (Gate::new(), [(); 3].map(|()| host.session()));
    sessions[0].script([reply(&gate)]);
    sessions[0].send(prompt);
    gate.wait_until_reached();
    for follower in &sessions[1..] {
        follower.send(prompt);
        rig::wait_until("the follower to wait", || {
            let events = host.events().after_now();
            follower.command("frugal", "");
            events.wait_for_notice("OneShot").text.contains("sharing a call")
        });
    }
    (gate, sessions)
}

/// Waits until all have finished, and gives the number of requests that the provider got from each.
fn calls(sessions: &[Session; 3]) -> [usize; 3] {
    sessions.iter().for_each(Session::wait_idle);
    sessions.each_ref().map(|session| session.requests().len())
}

#[track_caller]
fn assert_followers_went_alone(sessions: &[Session; 3]) {
    for follower in &sessions[1..] {
        follower.wait_idle();
        assert_eq!((follower.requests().len(), follower.replies()), (1, vec!["OK".to_owned()]));
    }
}

fn host(version: Version) -> Host {
    builder(
        version,
        json!({"replay": "always", "batchWindowMs": 600_000, "maxBatchSize": 3, "cacheMaxSize": 0}),
    )
    .start()
}

rig::on_both_hosts!(identical_requests_share_a_call, followers_survive_whatever_befalls_the_first);

fn identical_requests_share_a_call(version: Version) {
    let host = host(version);

    let (gate, sessions) = batch(&host, "Together.", |gate| Reply::text("Shared.").after(gate));
    assert_eq!(asked(&host, "Together.", []).replies(), ["OK"], "the batch is full");
    gate.open();
    assert_eq!(calls(&sessions), [1, 0, 0]);
    assert_eq!(sessions.each_ref().map(Session::replies), [["Shared."]; 3]);
    assert_eq!(sessions[1].totals().usage, rig::Usage::default());

    // So large that the first request is hashed only when the second arrives.
    let (gate, sessions) =
        batch(&host, &"One leaves. ".repeat(30_000), |gate| Reply::text("Shared.").after(gate));
    sessions[1].abort();
    sessions[1].wait_idle();
    gate.open();
    assert_eq!(calls(&sessions), [1, 0, 0]);
    assert_eq!(sessions.each_ref().map(|session| session.replies().len()), [1, 0, 1]);

    asked(&host, "Delegate.", [Reply::subagent("Same job.").and(Reply::subagent("Same job."))]);
    assert_eq!(host.provider().requests().iter().filter(|request| request.parent().is_some()).count(), 2);

    assert_told(&host, "Shared another session's call", 3);
    let metrics = metrics(&host, 3);
    assert_eq!((&metrics["batchesMerged"], &metrics["cacheHitRate"]), (&json!(2), &json!("0.0%")));
}

fn followers_survive_whatever_befalls_the_first(version: Version) {
    let host = host(version);

    let (gate, sessions) = batch(&host, "Killed engine.", |gate| Reply::text("Mine.").pause(gate));
    host.kill_engine();
    assert_followers_went_alone(&sessions);
    gate.open();
    assert_eq!(calls(&sessions), [1, 1, 1]);
    assert_eq!(sessions[0].replies(), ["Mine."]);

    // Nothing else is asked of the engine while these followers wait.
    let (gate, sessions) = batch(&host, "Hung engine.", |gate| Reply::text("Mine.").after(gate));
    rig::process::signal(host.engine(), "STOP");
    assert_followers_went_alone(&sessions);
    gate.open();
    assert_eq!(calls(&sessions), [1, 1, 1]);
    assert_told(&host, "was restarted", 1);

    // Its followers give up on it by themselves, while the other cases run.
    let (_gate, stalled) = batch(&host, "Stalled.", |gate| Reply::text("Half").pause(gate));

    for (prompt, reply) in
        [("Refused.", Reply::fail(400)), ("Cut.", Reply::text("Half").cut()), ("Tool.", Reply::shell("true"))]
    {
        let (gate, sessions) = batch(&host, prompt, |gate| reply.after(gate));
        gate.open();
        assert_followers_went_alone(&sessions);
        sessions[0].wait_idle();
    }

    let (_gate, sessions) = batch(&host, "Aborted.", |gate| Reply::text("Never.").after(gate));
    sessions[0].abort();
    assert_followers_went_alone(&sessions);

    assert_followers_went_alone(&stalled);
    assert!(stalled[0].is_busy());
    stalled[0].abort();
}
