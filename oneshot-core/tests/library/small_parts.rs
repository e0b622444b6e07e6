use oneshot_core::{Metrics, RetryCap, Settings, fingerprint, prompt};
use proptest::prelude::*;
use serde_json::json;

#[test]
fn what_the_model_is_told() {
    insta::assert_snapshot!(prompt::INSTRUCTION, @"ONE-SHOT mode: finish the whole task in one go. Don't stop to confirm or offer next steps; ask only when a decision truly needs the user.");
    insta::assert_snapshot!(prompt::COMPACTION_NOTE, @"The agent works in ONE-SHOT mode. List all unfinished work, so that it can finish without asking again.");
}

#[test]
fn exclusion_wins_over_the_allowlist_and_an_unknown_agent_is_allowed() {
    for (settings, agent, expected) in [
        (json!({}), Some("build"), true),
        (json!({"oneShotAgents": ["build"]}), Some("build"), true),
        (json!({"oneShotAgents": ["build"]}), Some("plan"), false),
        (json!({"oneShotAgents": []}), Some("plan"), false),
        (json!({"oneShotAgents": ["build"]}), None, true),
        (json!({"oneShotAgents": ["*"]}), Some("plan"), true),
        (json!({"oneShotAgents": ["*", "plan"], "excludeAgents": ["plan"]}), Some("plan"), false),
    ] {
        let parsed: Settings = serde_json::from_value(settings.clone()).unwrap();
        assert_eq!(prompt::applies_to(&parsed, agent), expected, "{agent:?} with {settings}");
    }
}

#[test]
fn a_fingerprint_tells_roles_order_and_boundaries_apart() {
    let conversations: [&[_]; 5] = [
        &[("user", "a"), ("user", "b")],
        &[("user", "b"), ("user", "a")],
        &[("user", "a"), ("assistant", "b")],
        &[("user", "auserb")],
        &[],
    ];
    let names = conversations.map(|messages| fingerprint(messages.iter().copied()).to_string());
    assert_eq!(std::collections::HashSet::from(names.clone()).len(), names.len());
    assert_eq!(names[4], "e3b0c44298fc1c14", "the start of SHA-256 over nothing");
}

#[test]
fn the_report_has_the_documented_fields() {
    let metrics =
        Metrics { requests: 6, cache_hits: 1, shared_calls: 2, batches_merged: 1, retries_prevented: 4 };
    insta::assert_snapshot!(json!(metrics.report(61_900)), @r#"{"requests":6,"preventedRequests":3,"retriesPrevented":4,"batchesMerged":1,"cacheHitRate":"16.7%","uptimeSeconds":61}"#);
    assert_eq!(Metrics::default().cache_hit_rate(), "0.0%");
}

proptest! {
    #![proptest_config(crate::quick())]

    #[test]
    fn a_fingerprint_ignores_padding_case_and_empty_messages(texts in prop::collection::vec("\\PC{0,9}", 0..6)) {
        let plain = texts.iter().map(|text| ("user", text));
        let noisy = texts.iter().flat_map(|text| [("USER", format!(" {text}\n")), ("tool", " ".to_owned())]);
        prop_assert_eq!(fingerprint(plain), fingerprint(noisy));
    }

    #[test]
    fn each_session_gets_exactly_its_retries_between_resets(max in 0..5u32) {
        let mut cap = RetryCap::new(max);
        for session in ["a", "b", "a"] {
            prop_assert_eq!((0..9).filter(|_| cap.allow(session)).count(), max as usize);
            cap.reset("a");
        }
        prop_assert!(cap.is_spent("b"));
    }
}
