use host_adapter::{
    Answer, Attempt, Circumstances, Environment, Event, FakeHost, Model, ModelRequest, ModelResponse,
    Outcome, RequestKind, RequestVerdict, ResponseState, Retry, Session, settings,
};
use oneshot_core::{MAX_SILENCE_MS, OneShot, Settings, prompt};
use serde_json::{Value, json};

use crate::replies::chat;

fn host(options: Value) -> FakeHost {
    FakeHost::of::<OneShot>(&Environment { is_rehearsal: true, ..Environment::inside("/nowhere") }, options)
}

fn request(id: u64, session: &str) -> ModelRequest {
    let digest = Some("same".into());
    ModelRequest {
        id,
        session: session.into(),
        kind: RequestKind::Conversation,
        retry: false,
        digest,
        circumstances: None,
    }
}

fn is_allowed(host: &mut FakeHost, number: u32) -> bool {
    host.retry(&Retry {
        session: "a".into(),
        root: "a".into(),
        number,
        status: Some(500),
        error: "\u{1b}[2Jslow down".into(),
    }) == Answer::Pass
}

fn metrics_lines(host: &mut FakeHost) -> Vec<String> {
    host.log().into_iter().map(|entry| entry.message).filter(|line| line.starts_with('{')).collect()
}

#[test]
fn the_instruction_is_not_added_beside_its_marker() {
    let mut host = host(json!({}));
    assert_eq!(host.instructions(&["primary"]), [prompt::INSTRUCTION]);
    assert_eq!(host.instructions(&["primary", "You are in ONE-SHOT mode."]), [""; 0]);
}

#[test]
fn a_repeated_conversation_is_logged_unless_it_is_too_long_to_hash() {
    let model = json!({ "provider": "p", "id": "m", "wireId": "m", "package": "", "prices": [] });
    let request = json!({ "session": { "id": "a" }, "model": model, "purpose": "turn" });
    let request = serde_json::from_value(request).unwrap();
    let lines_logged = |length| {
        let mut host = host(json!({}));
        let prompt =
            json!([{ "id": "1", "role": "user", "parts": [{ "type": "text", "text": "x".repeat(length) }] }]);
        host.update_history(&"a".into(), 0, serde_json::from_value(prompt).unwrap()).unwrap();
        (0..2).for_each(|_| drop(host.history(&request)));
        host.log().len()
    };
    assert_eq!([100, 5 << 20].map(lines_logged), [1, 0]);
}

#[test]
fn subagents_and_titles_are_only_counted() {
    let mut host = host(json!({"replay": "always"}));
    host.request(&request(1, "a"));
    host.response(&ModelResponse { id: 1, text: chat("Hi"), state: ResponseState::Closed, digest: None });
    let child = Session { parent: Some("a".into()), ..Session::from("b") };
    assert_eq!(host.request(&ModelRequest { session: child, ..request(2, "b") }), Answer::Pass);
    assert_eq!(host.request(&ModelRequest { kind: RequestKind::Aside, ..request(3, "c") }), Answer::Pass);
    assert!(matches!(host.request(&request(4, "c")), Answer::Now(RequestVerdict::Reply { .. })));
    assert!(host.panels(&"a".into())[0].to_text(0).contains("Hit rate 25.0%"));
}

#[test]
fn a_call_is_shared_only_with_sessions_that_are_shown_when_it_ends() {
    let look_up = |id, session, is_shown| ModelRequest {
        circumstances: Some(Circumstances { is_shown, has_zero_temperature: false }),
        ..request(id, session)
    };
    let sent = Answer::Now(RequestVerdict::Send { watch: true });
    for (shown_at_the_end, figures) in [
        ([true, true], r#""requests":4,"preventedRequests":2,"retriesPrevented":0,"batchesMerged":1,"#),
        ([false, true], r#""requests":4,"preventedRequests":1,"retriesPrevented":0,"batchesMerged":1,"#),
        ([false, false], r#""requests":4,"preventedRequests":0,"retriesPrevented":0,"batchesMerged":0,"#),
    ] {
        let mut host = host(json!({}));
        assert_eq!(host.request(&request(1, "first")), sent);
        let followers = [(2, "b"), (3, "c")];
        for (id, session) in [followers[0], followers[1], (4, "unseen")] {
            assert_eq!(host.request(&request(id, session)), Answer::Now(RequestVerdict::NeedsCircumstances));
        }
        // The time that the look-up takes does not count against the batch window.
        host.wait(500);
        let waits = followers.map(|(id, session)| host.request(&look_up(id, session, true)));
        assert_eq!(host.request(&look_up(4, "unseen", false)), sent);

        host.response(&ModelResponse { id: 1, text: chat("Hi"), state: ResponseState::Closed, digest: None });
        for (((id, session), wait), is_shown) in followers.into_iter().zip(waits).zip(shown_at_the_end) {
            let Answer::Later(ticket) = wait else { panic!("it should wait") };
            assert_eq!(host.resolved(ticket), Some(json!({"type": "needsCircumstances"})));
            let verdict = host.request(&look_up(id, session, is_shown));
            assert_eq!(matches!(verdict, Answer::Now(RequestVerdict::Reply { .. })), is_shown);
        }
        host.wait(60_000);
        assert!(metrics_lines(&mut host)[0].contains(figures), "{:?}", metrics_lines(&mut host));
    }
}

#[test]
fn a_stalled_call_lets_its_followers_go() {
    let mut host = host(json!({"replay": "always"}));
    host.request(&request(1, "a"));
    let Answer::Later(ticket) = host.request(&request(2, "b")) else { panic!("it should wait") };
    host.wait(MAX_SILENCE_MS - 1);
    assert_eq!(host.resolved(ticket), None);
    host.wait(1);
    assert_eq!(host.resolved(ticket), Some(json!({"type": "send", "watch": true})));
}

#[test]
fn a_fresh_attempt_resets_the_retry_count_and_a_title_does_not() {
    let mut host = host(json!({}));
    assert!(is_allowed(&mut host, 1));
    host.veto_request(&Attempt {
        session: "a".into(),
        model: Model::default(),
        is_summary: true,
        is_retry: false,
    });
    assert!(is_allowed(&mut host, 2));
    host.request(&ModelRequest { kind: RequestKind::Aside, ..request(1, "a") });
    assert!(!is_allowed(&mut host, 3));
    host.event(&"a".into(), &Event::Idle(Outcome::Failed));
    insta::assert_snapshot!(host.notices()[0].text, @"Gave up at maxRetries (1). Last failure: HTTP 500: ␛[2Jslow down");
    assert!(is_allowed(&mut host, 1));
}

#[test]
fn metrics_are_logged_only_after_a_change_and_outlast_a_restart() {
    let mut host = host(json!({"maxRetries": 0}));
    assert_eq!(host.deadline(), None);
    host.wait(70_000);
    host.request(&request(1, "a"));
    assert!(!is_allowed(&mut host, 1));
    host.event(&"ses_0123456789abcdefghij".into(), &Event::Idle(Outcome::Completed));
    host.restart();
    host.request(&request(2, "a"));
    host.wait(600_000);
    assert_eq!(host.deadline(), None);
    insta::assert_snapshot!(metrics_lines(&mut host).join("\n"), @r#"{"requests":2,"preventedRequests":0,"retriesPrevented":1,"batchesMerged":0,"cacheHitRate":"0.0%","uptimeSeconds":120}"#);
    let panel = host.panels(&"a".into())[0].to_text(host.now()).replace(env!("CARGO_PKG_VERSION"), "X");
    insta::assert_snapshot!(panel, @"
    OneShot
      Version X  Status active
      Requests 2  Retries blocked 1
      Replays, not the provider's cache:
      Cache hits 0  Hit rate 0.0%
      Batches merged 0  Uptime 670s
      Last idle ses_0123456789ab
    ");
}

#[test]
fn an_interval_of_zero_logs_no_metrics() {
    let mut host = host(json!({"periodicMetricsIntervalMs": 0}));
    host.request(&request(1, "a"));
    assert_eq!(host.deadline(), None);
}

#[test]
fn each_source_of_settings_overrides_the_one_before() {
    let root = tempfile::tempdir().unwrap();
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/opencode-oneshot-slim-compat.json");
    for (folder, text) in [
        ("home/.config/opencode", r#"{"cacheTtlMs": 1, "cacheMaxSize": 1, "maxRetries": 7}"#.to_owned()),
        ("xdg/opencode", r#"{"cacheMaxSize": 2, "maxRetries": 8, "excludeAgents": ["plan"]}"#.to_owned()),
        ("project/.opencode", std::fs::read_to_string(example).unwrap()),
    ] {
        std::fs::create_dir_all(root.path().join(folder)).unwrap();
        std::fs::write(root.path().join(folder).join("opencode-oneshot.json"), text).unwrap();
    }
    let env = Environment::inside(root.path())
        .with_variable("XDG_CONFIG_HOME", root.path().join("xdg").to_str().unwrap())
        .with_variable("ONESHOT_MAX_BATCH_SIZE", "5");
    let values = serde_json::from_value(json!({"batchWindowMs": 4, "maxBatchSize": 4})).unwrap();
    let options = settings::Layer { values, ..settings::Layer::default() };

    let loaded =
        settings::load::<Settings>(&<OneShot as host_adapter::Definition>::sources(&env), &options, &env);
    let expected = Settings {
        cache_ttl_ms: 1,
        cache_max_size: 2,
        max_retries: 1,
        exclude_agents: ["oracle", "designer", "councillor"].map(String::from).into(),
        batch_window_ms: 4,
        max_batch_size: 5,
        ..Settings::default()
    };
    assert_eq!((loaded.value, loaded.problems), (expected, Vec::new()));
}
