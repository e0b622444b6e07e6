use std::collections::{BTreeMap, BTreeSet};

use oneshot_core::{
    Decision, Decisions, MAX_CACHE_BYTES, MAX_SILENCE_MS, MAX_WAIT_MS, Request, Settings, Traffic,
};
use proptest::prelude::*;

use crate::replies::{chat, chat_with_tool_call};

fn ask(traffic: &mut Traffic, id: u64, session: &str, digest: &str, now: u64) -> String {
    outline(traffic.request(Request { id, session, digest: Some(digest) }, now))
}

fn answer(traffic: &mut Traffic, id: u64, reply: &str, now: u64) -> String {
    outline([traffic.received(id, reply, now), traffic.closed(id, now)].concat())
}

fn outline(decisions: Decisions) -> String {
    let name = |(id, decision): &(u64, Decision)| match decision {
        Decision::Send => format!("send {id}"),
        Decision::Replay(_) => format!("replay {id}"),
        Decision::Share(_) => format!("share {id}"),
        Decision::Withdrawn => format!("withdrawn {id}"),
    };
    decisions.iter().map(name).collect::<Vec<_>>().join(", ")
}

/// Request 1 is under way, and 2 and 3 wait for it.
fn batch() -> Traffic {
    let mut traffic = Traffic::new(&Settings::default());
    assert_eq!(ask(&mut traffic, 1, "a", "x", 0), "send 1");
    assert_eq!(ask(&mut traffic, 2, "b", "x", 1), "");
    assert_eq!(ask(&mut traffic, 3, "c", "x", 74), "");
    traffic
}

#[test]
fn a_session_never_gets_a_replay_of_a_request_it_has_had_answered() {
    let t = &mut Traffic::new(&Settings::default());
    ask(t, 1, "a", "x", 0);
    answer(t, 1, &chat("first"), 1);
    assert_eq!(ask(t, 2, "b", "x", 2), "replay 2");
    assert_eq!(ask(t, 3, "b", "x", 100), "send 3");
    answer(t, 3, &chat("second"), 200);
    assert_eq!(ask(t, 4, "a", "x", 300), "send 4");
    assert_eq!(ask(t, 5, "c", "y", 400), "send 5");
    let newest = t.request(Request { id: 6, session: "d", digest: Some("x") }, 500);
    assert!(matches!(&newest[..], [(6, Decision::Replay(reply))] if reply.contains("second")));
}

#[test]
fn replies_expire_and_the_least_recently_used_go_first() {
    let t = &mut Traffic::new(&Settings { cache_max_size: 2, cache_ttl_ms: 1000, ..Settings::default() });
    for (id, digest) in [(1, "x"), (2, "y"), (3, "z")] {
        ask(t, id, "a", digest, 0);
        answer(t, id, &chat("Hi"), 100);
        assert_eq!(ask(t, 10 + id, digest, "x", 100), format!("replay {}", 10 + id));
    }
    assert_eq!(ask(t, 4, "b", "y", 200), "send 4");
    assert_eq!(ask(t, 5, "c", "z", 1099), "replay 5");
    assert_eq!(ask(t, 6, "d", "z", 1100), "send 6");
}

#[test]
fn the_cache_keeps_to_its_size_in_bytes() {
    let t = &mut Traffic::new(&Settings::default());
    let reply = chat(&"x".repeat(MAX_CACHE_BYTES / 3));
    for (id, digest) in [(1, "x"), (2, "y"), (3, "z")] {
        ask(t, id, "a", digest, 0);
        answer(t, id, &reply, 100);
    }
    assert_eq!(ask(t, 4, "b", "x", 200), "send 4");
    assert_eq!(ask(t, 5, "c", "y", 200), "replay 5");
}

#[test]
fn a_batch_is_limited_by_its_window_and_size() {
    let t = &mut batch();
    assert_eq!(ask(t, 4, "d", "x", 75), "send 4");
    assert_eq!(answer(t, 1, &chat("Hi"), 500), "share 2, share 3");
    assert_eq!(
        (t.metrics().requests, t.metrics().prevented_requests(), t.metrics().batches_merged),
        (4, 2, 1)
    );

    let t = &mut Traffic::new(&Settings { max_batch_size: 2, ..Settings::default() });
    let asked = [(1, "a"), (2, "b"), (3, "c"), (4, "d")].map(|(id, session)| ask(t, id, session, "x", 0));
    assert_eq!(asked, ["send 1", "", "send 3", ""]);
}

#[test]
fn with_replay_off_a_quick_call_is_still_shared_within_its_window() {
    let t = &mut Traffic::new(&Settings { cache_max_size: 0, ..Settings::default() });
    ask(t, 1, "a", "x", 0);
    answer(t, 1, &chat("Hi"), 10);
    assert_eq!(ask(t, 2, "b", "x", 20), "share 2");
    assert_eq!(ask(t, 3, "c", "x", 75), "send 3");
    assert_eq!(t.metrics().batches_merged, 1);
}

#[test]
fn followers_go_out_when_the_first_fails_is_cut_calls_a_tool_or_stops() {
    assert_eq!(outline(batch().failed(1, 100)), "send 2, send 3");
    assert_eq!(answer(&mut batch(), 1, &chat("Hi")[..150], 100), "send 2, send 3");
    assert_eq!(outline(batch().received(1, &chat_with_tool_call()[..150], 100)), "send 2, send 3");
    assert_eq!(outline(batch().leave("a", 100)), "send 2, send 3");
}

#[test]
fn a_follower_that_leaves_disturbs_nobody_and_saves_nothing() {
    assert_eq!(outline(batch().failed(2, 100)), "withdrawn 2");
    let t = &mut batch();
    assert_eq!(outline(t.leave("b", 100)), "withdrawn 2");
    assert_eq!(answer(t, 1, &chat("Hi"), 500), "share 3");
    assert_eq!((t.metrics().requests, t.metrics().prevented_requests()), (2, 1));
}

#[test]
fn followers_outwait_neither_a_stall_nor_an_endless_reply() {
    let t = &mut batch();
    assert_eq!(t.next_deadline(), Some(MAX_SILENCE_MS));
    assert_eq!(outline(t.tick(MAX_SILENCE_MS)), "send 2, send 3");
    assert_eq!(t.next_deadline(), None);

    let t = &mut batch();
    for now in (0..MAX_WAIT_MS).step_by(10_000) {
        assert_eq!(outline([t.tick(now), t.received(1, ": thinking\n\n", now)].concat()), "");
    }
    assert_eq!(outline(t.tick(MAX_WAIT_MS)), "send 2, send 3");
}

#[test]
fn a_request_without_a_digest_serves_others_only_once_identified() {
    let t = &mut Traffic::new(&Settings::default());
    for (id, session) in [(1, "a"), (2, "b")] {
        assert_eq!(t.request(Request { id, session, digest: None }, 0), [(id, Decision::Send)]);
    }
    t.identify(2, "x");
    assert_eq!(ask(t, 3, "c", "x", 1), "");
    assert_eq!(answer(t, 1, &chat("Hi"), 2), "");
    assert_eq!(answer(t, 2, &chat("Hi"), 3), "share 3");
}

proptest! {
    #![proptest_config(crate::quick())]

    /// Each reply names the digest it answers and the call that produced it.
    #[test]
    fn every_request_is_settled_once_rightly_and_counted(
        cache_max_size in 0..3usize,
        steps in prop::collection::vec((0..8u8, 0..5usize, 0..2usize, 0..50u64), 0..80),
    ) {
        let t = &mut Traffic::new(&Settings { cache_max_size, max_batch_size: 3, ..Settings::default() });
        let (mut waiting, mut sent, mut seen) = (BTreeMap::new(), BTreeMap::new(), BTreeSet::new());
        let (mut now, mut calls, mut prevented) = (0, 0, 0);
        let last_tick = (7, 0, 0, MAX_WAIT_MS);
        for (id, (step, who, what, pause)) in (0..).zip(steps.into_iter().chain([last_tick])) {
            now += pause;
            let (session, digest) = (["a", "b", "c", "d", "e"][who], ["x", "y"][what]);
            let decisions = match (step, sent.get(session).copied()) {
                (0..=2, _) => {
                    waiting.insert(id, (session, digest));
                    sent.remove(session);
                    t.request(Request { id, session, digest: Some(digest) }, now)
                }
                (3 | 4, Some((call, digest))) => {
                    let reply = chat(&format!("answer to {digest} from {session} in {call}"));
                    [t.received(call, &reply, now), t.closed(call, now)].concat()
                }
                (5, Some((call, _))) => t.failed(call, now),
                (6, _) => t.leave(session, now),
                _ => t.tick(now),
            };
            for (id, decision) in decisions {
                let (session, digest) = waiting.remove(&id).expect("settled twice");
                match decision {
                    Decision::Send => {
                        sent.insert(session, (id, digest));
                        calls += 1;
                    }
                    Decision::Replay(reply) | Decision::Share(reply) => {
                        assert!(reply.contains(&format!("answer to {digest}")));
                        assert!(!reply.contains(&format!("from {session}")));
                        assert!(seen.insert((session, reply)));
                        prevented += 1;
                    }
                    Decision::Withdrawn => {}
                }
            }
        }
        prop_assert!(waiting.is_empty());
        prop_assert_eq!((t.metrics().requests, t.metrics().prevented_requests()), (calls + prevented, prevented));
    }
}
