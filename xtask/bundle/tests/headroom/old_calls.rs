use std::fs;

use rig::{Host, Kind, Part, Prompt, Reply, Request, Session, Version, Wire, json};

use crate::{MARKER, call, hash_in, host, priced, test_turn};

pub fn source(name: &str) -> String {
    (1..=60).map(|n| format!("fn {name}_{n}() {{\n    body of {name} {n};\n}}\n")).collect()
}

fn calls(request: &Request) -> Vec<&str> {
    request
        .parts()
        .filter_map(|part| if let Part::Call { name, .. } = part { Some(name.as_str()) } else { None })
        .collect()
}

fn signatures(request: &Request) -> String {
    let thoughts = request.parts().filter(|part| matches!(part, Part::Reasoning { .. }));
    thoughts.map(Part::to_string).collect()
}

/// A model that takes signed reasoning after an edit.
fn model_on(wire: Wire) -> &'static str {
    if wire == Wire::Anthropic { "claude-sonnet-4-6" } else { wire.provider_id() }
}

/// A host with one model on each wire format.
fn host_of_all_wires(version: Version, options: serde_json::Value) -> Host {
    let model = |wire: Wire| priced(model_on(wire)).wire(wire);
    let needy = priced("needy").with(json!({ "interleaved": { "field": "reasoning_content" } }));
    Wire::ALL
        .into_iter()
        .map(model)
        .chain([priced("gpt-5.4"), needy])
        .fold(host(version, options), rig::Builder::model)
        .start()
}

fn ask(session: &Session, model: &str, prompt: &str) {
    session.ask(Prompt::new(prompt).model(model));
}

rig::on_both_hosts!(old_changes_become_records_on_every_wire);
fn old_changes_become_records_on_every_wire(version: Version) {
    let host = host_of_all_wires(version, json!({ "schedule": "always" }));
    for model in Wire::ALL.map(model_on) {
        let path = |name: &str| host.path().join(model).join(name);
        let session = host.session();
        session.script([
            Reply::write(path("first.rs"), &source("first")).reasoning("Alone.", "YWxvbmU="),
            Reply::write(path("second.rs"), &source("second")).and(Reply::shell("echo beside")),
            Reply::write(path("third.rs"), &source("third"))
                .and(Reply::shell("echo tied"))
                .reasoning("Tied.", "dGllZA=="),
            Reply::edit(path("first.rs"), &source("first")[..900], &source("edited")[..900]),
            Reply::shell("echo last").reasoning("Last.", "bGFzdA=="),
            Reply::text("Done."),
        ]);
        ask(&session, model, "Write.");
        assert_eq!(calls(&session.last_request()).len(), 7, "the running turn loses nothing");

        session.expect_rewrites(1);
        ask(&session, model, "Go on.");
        let request = session.last_request();
        assert_eq!(calls(&request), [version.pick("bash", "shell"); 2], "{request:?}");
        assert!(!request.body.to_string().contains("body of"), "{request:?}");
        let thoughts = signatures(&request);
        assert!(
            thoughts.contains("Last.") && !thoughts.contains("Alone.") && !thoughts.contains("Tied."),
            "{request:?}"
        );
        assert_eq!(
            (request.prompts().len(), request.texts(rig::Role::Assistant).concat()),
            (2, "Done.".into())
        );
        assert_eq!(
            (request.count("[[Call left out"), request.count("first_1 "), request.count("result:]]\ntied")),
            (5, 1, 1)
        );

        let record = request.prompts()[0].clone();
        assert!(
            call(&session, "headroom_retrieve", json!({ "hash": hash_in(&record) }))
                .contains(&source("first"))
        );
    }

    let session = host.session();
    let added = source("patched").replace('\n', "\n+");
    session.script([
        Reply::patch(&format!("*** Begin Patch\n*** Add File: new.rs\n+{added}\n*** End Patch")),
        Reply::text("Done."),
    ]);
    ask(&session, "gpt-5.4", "Patch.");
    assert!(host.path().join("new.rs").exists());
    session.expect_rewrites(1);
    ask(&session, "gpt-5.4", "Go on.");
    let request = session.last_request();
    assert!(
        calls(&request).is_empty() && request.contains("patch new.rs (181 lines); names: patched_1"),
        "{request:?}"
    );
}

rig::on_both_hosts!(old_reasoning_is_dropped_on_every_wire);
fn old_reasoning_is_dropped_on_every_wire(version: Version) {
    let host = host_of_all_wires(version, json!({ "schedule": "always", "oldReasoning": "drop" }));
    for model in Wire::ALL.map(model_on).into_iter().chain(["needy"]) {
        let session = host.session();
        session.script([
            Reply::shell("echo one").reasoning("An old thought.", "b2xk"),
            Reply::text("Done.").reasoning("Another old thought.", "b2xkZXI="),
            Reply::shell("echo two").reasoning("A new thought.", "bmV3"),
        ]);
        ask(&session, model, "Think.");
        session.expect_rewrites((model != "needy").into());
        ask(&session, model, "Think again.");
        let request = session.last_request();
        let thoughts = signatures(&request);
        assert!(
            thoughts.contains("A new thought.") && thoughts.contains("old thought") == (model == "needy"),
            "{request:?}"
        );
        assert_eq!((calls(&request).len(), request.count("Done.")), (2, 1));
        // OpenAI refuses an item that has its id but not the reasoning that came with it.
        let items = request.body["input"]
            .as_array()
            .into_iter()
            .flatten()
            .take_while(|item| item["type"] != "reasoning");
        assert!(items.clone().all(|item| item["id"].is_null()), "{:?}", items.collect::<Vec<_>>());
    }
}

pub fn a_marker_is_never_written_into_a_file(host: &Host) {
    let session = host.session();
    session.allow_rewrites();
    test_turn(host, &session, "guarded");
    session.ask("Go on.");
    let marker = session.last_request().results()[0].lines().next().unwrap().to_owned();
    let foreign = format!("[[{MARKER}0123456789abcdef]]");
    let (plain, holder) =
        (host.write("plain.txt", "old\n"), host.write("holder.txt", format!("{marker}\nold\n")));
    let fresh = host.path().join("fresh.txt");
    session.script([
        Reply::write(&fresh, &format!("start\n{marker}\n")),
        Reply::edit(&plain, "old", &format!("// [[see hash={}]]", hash_in(&marker))),
        Reply::edit(&holder, "old", &marker),
        Reply::edit(&plain, "old", &foreign),
        Reply::text("Done."),
    ]);
    session.ask("Write it down.");
    let refused: Vec<_> = session
        .last_request()
        .results()
        .iter()
        .map(|result| result.contains("Nothing was changed"))
        .collect();
    assert_eq!(refused, [false, true, true, false, false]);
    assert!(!fresh.exists());
    assert_eq!(
        [holder, plain].map(|path| fs::read_to_string(path).unwrap()),
        [format!("{marker}\n{marker}\n"), format!("{foreign}\n")]
    );
}

pub fn a_record_hides_no_exit_code_and_reaches_the_summariser(host: &Host) {
    let session = host.session();
    session.allow_rewrites();
    let rules = host.write("docs/AGENTS.md", "Keep to the house style in every file.\n".repeat(100));
    session.script([
        Reply::read(rules),
        Reply::write(host.path().join("zebra.rs"), &source("zebra")),
        Reply::write(host.path().join("yak.rs"), &source("yak"))
            .and(Reply::shell("echo E$((6 * 7)); exit 3"))
            .reasoning("Both.", ""),
        Reply::text("Done."),
    ]);
    session.ask("Write.");
    (1..=4).for_each(|turn| session.ask(format!("Go on, {turn}.")));
    let request = session.last_request();
    assert!(request.contains("Call left out") && request.contains("E42"), "{request:?}");
    assert!(host.version() == Version::V1 || request.contains("Exited with code 3"), "{request:?}");
    session.compact();
    let summary = host.provider().requests_of(Kind::Summary).pop().unwrap();
    assert!(summary.contains("zebra.rs") && summary.body.to_string().contains("yak.rs"), "{summary:?}");
}

rig::on_both_hosts!(the_replaced_plugins_rule_is_restored);
fn the_replaced_plugins_rule_is_restored(version: Version) {
    let options = json!({
        "minChars": 4000, "oldEdits": "keep", "currentTurn": "keep", "leanResults": false, "pointToRepeats": false,
        "keepReminders": false,
    });
    let host = crate::uncached_host(version, options).start();
    let (session, small) = (host.session(), host.write("small.rs", source("small")));
    session.script([
        Reply::read(&small),
        Reply::read(&small),
        Reply::write(host.path().join("new.rs"), &source("new")),
    ]);
    session.ask("Work.");
    test_turn(&host, &session, "parser");
    session.expect_rewrites(1);
    session.ask("Go on.");
    let request = session.last_request();
    assert_eq!(
        (crate::shortened(&request), request.count("\n2:     body of small")),
        (vec![false, false, false, true], 2)
    );
    assert!(request.body.to_string().contains("body of new 9;"));

    let session = host.session();
    session.allow_rewrites();
    ["Plan.", "Plan more."].into_iter().for_each(|prompt| session.ask(Prompt::new(prompt).agent("plan")));
    assert!(version == Version::V2 || session.last_request().count("Plan mode ACTIVE") == 1);
}
