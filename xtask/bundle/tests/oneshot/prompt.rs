use rig::{Kind, Prompt, Reply, Session, Version, json};

use crate::{asked, builder};

const MARKER: &str = "ONE-SHOT mode";

fn markers(session: &Session) -> usize {
    session.last_request().system().matches(MARKER).count()
}

rig::on_both_hosts!(two_projects_have_their_own_prompt_and_retry_cap);
fn two_projects_have_their_own_prompt_and_retry_cap(version: Version) {
    let host = builder(version, json!({}))
        .file("~/.config/opencode/opencode-oneshot.json", r#"{"excludeAgents": ["plan"]}"#)
        .start();

    let session = host.untitled_session();
    session.script([Reply::shell("echo one")]);
    session.ask("First.");
    assert_eq!((session.requests().len(), markers(&session)), (2, 1));
    let title = host.provider().wait_for_request(|request| request.kind == Kind::Title);
    assert!(!title.body.to_string().contains(MARKER));

    session.ask("Second.");
    session.compact();
    let summary = host.provider().wait_for_request(|request| request.kind == Kind::Summary).body.to_string();
    assert_eq!(
        (summary.matches(MARKER).count(), summary.matches("List all unfinished work").count()),
        (version.pick(1, 2), 1)
    );

    assert_eq!(markers(&asked(&host, Prompt::new("Plan it.").agent("plan"), [])), 0);

    let other = host.add_project("other");
    host.write("~/other/.opencode/opencode-oneshot.json", r#"{"maxRetries": 0}"#);
    host.write("~/other/AGENTS.md", format!("Work in {MARKER}."));
    let sessions = [other.session(), host.session()];
    for session in &sessions {
        session.script([Reply::fail(500), Reply::text("Second try.")]);
        session.send("Same words.");
    }
    sessions.iter().for_each(Session::wait_idle);
    assert_eq!(sessions.each_ref().map(markers), [1, 1]);
    assert_eq!(sessions.each_ref().map(|session| session.requests().len()), [1, 2]);
}
