use std::fs;

use rig::{Host, Part, Prompt, Reply, Request, Session, Usage, Version, Wire, json};

use crate::{host, priced, run_tests, shortened};

const MODELS: [(&str, Wire); 3] = [
    ("claude-opus-5-5", Wire::Anthropic),
    ("best", Wire::Anthropic),
    ("anthropic/claude-sonnet-latest", Wire::Chat),
];

fn thoughts(request: &Request) -> usize {
    request
        .parts()
        .filter(|part| matches!(part, Part::Reasoning { signature, .. } if !signature.is_empty()))
        .count()
}

/// One turn of two steps, both with signed reasoning. Returns how many thoughts its requests had.
fn turn(host: &Host, session: &Session, model: &str, percent: u64) -> [usize; 2] {
    let (name, usage) = (format!("suite{}", session.requests().len()), Usage::prompt(percent * 4000, 0));
    session.script([
        run_tests(host, &name).reasoning(&format!("Run {name}."), "cnVu").usage(usage),
        Reply::text("It fails.").reasoning(&format!("Report {name}."), "cmVwb3J0").usage(usage),
    ]);
    session.ask(Prompt::new(format!("Test {name}.")).model(model));
    session.requests().last_chunk().unwrap().each_ref().map(|request| thoughts(request))
}

rig::on_both_hosts!(no_route_gets_reasoning_after_a_change);
fn no_route_gets_reasoning_after_a_change(version: Version) {
    let models = MODELS.into_iter().map(|(id, wire)| priced(id).wire(wire));
    let host = models.fold(host(version, json!({})), rig::Builder::model).start();
    let sessions = MODELS.map(|(model, _)| {
        let session = host.session();
        assert_eq!(
            [10, 10, 80].map(|percent| turn(&host, &session, model, percent)),
            [[0, 1], [2, 3], [4, 5]],
            "{model}"
        );
        assert_eq!(shortened(&session.last_request()), [false; 3], "{model}");
        session.expect_rewrites(1);
        assert_eq!(turn(&host, &session, model, 10), [0, 1], "{model}");
        assert_eq!(shortened(&session.last_request()), [true, true, true, false], "{model}");
        assert!(!session.last_request().body.to_string().contains("Run suite0"), "{model}");
        (model, session)
    });

    host.restart();
    for (model, session) in &sessions {
        assert_eq!(turn(&host, session, model, 10), [2, 3], "{model}: a restart changes nothing");
    }

    let (model, session) = &sessions[0];
    host.reply_to_command(session, "headroom-keep", "1", "headroom");
    session.expect_rewrites(1);
    assert_eq!(turn(&host, session, model, 10), [0, 1], "restoring is a rewrite like any other");
    assert_eq!(shortened(&session.last_request())[..2], [false, true]);

    host.stop();
    let path = host.path().join("opencode.json");
    let mut config: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    config["plugin"][0][1]["concise"] = json!({});
    fs::write(path, config.to_string()).unwrap();
    host.start();
    for (model, session) in &sessions {
        session.start_afresh();
        assert_eq!(turn(&host, session, model, 10), [0, 1], "{model}: the system text is new");
    }
}
