//! All five plugins, with many sessions at once.
#![cfg(test)]

mod switches;

use std::path::Path;

use rig::{Bundle, Gate, Host, Reply, Session, Version, json, wait_until};

/// The first four work in one project, the others in a second.
const NAMES: [&str; 8] = ["alder", "birch", "cedar", "damson", "elder", "fig_tree", "ginkgo", "hazel"];

fn log(name: &str) -> String {
    (1..=300).map(|case| format!("test {name}::case_{case} ... ok\n")).collect()
}

fn script(session: &Session, project: &Path, name: &str, gate: &Gate) {
    std::fs::write(project.join(name), log(name)).expect("the project is writable");
    session.script([
        Reply::shell(format!("cat {name}")).after(gate),
        Reply::subagent(&format!("Inspect {name}.")),
        Reply::question("Which?", &["Neither", &format!("Keep {name} [SQ:recommended]")]),
        Reply::text("Done."),
    ]);
}

rig::on_both_hosts!(eight_sessions_with_subagents_in_two_projects);
fn eight_sessions_with_subagents_in_two_projects(version: Version) {
    let options = json!({
        "headroom": {"schedule": "always"}, "message-queue": {"mode": "hold"}, "smart-questions": {"timeoutMs": 100},
    });
    let host =
        Host::builder(version).plugin(Bundle::from_binary(env!("CARGO_BIN_EXE_frugal")), options).start();
    let other = host.add_project("other");
    let (parents, subagents) = (Gate::new(), Gate::new());
    let gate = subagents.clone();
    host.provider().respond(move |request| match request.parent() {
        Some(_) => Reply::text(format!("Report on: {}", request.last().text())).after(&gate),
        None => Reply::text("Noted."),
    });

    // All eight are mid-turn at once, each with a message held; then so are their subagents.
    let sessions: [Session; 8] = std::array::from_fn(|index| {
        let project = if index < 4 { &*host } else { &other };
        let session = project.session();
        script(&session, project.path(), NAMES[index], &parents);
        session.send(format!("Test {}.", NAMES[index]));
        session
    });
    wait_until("eight turns", || parents.arrivals() == 8);
    let engines = host.engines();
    assert_eq!(engines.len(), 2);
    for (session, name) in sessions.iter().zip(NAMES) {
        session.submit(format!("Follow up on {name}."));
        session.wait_until_held(&format!("Follow up on {name}."));
    }
    parents.open();
    wait_until("eight subagents", || subagents.arrivals() == 8);
    subagents.open();

    for (session, name) in sessions.iter().zip(NAMES) {
        session.expect_rewrites(1);
        session.wait_for_requests(5);
        session.wait_idle();
        let requests = session.requests();
        let prompts = [format!("Test {name}."), format!("Follow up on {name}.")];
        assert_eq!(requests.len(), 5);
        assert_eq!((requests[3].prompts(), requests[4].prompts()), (prompts[..1].to_vec(), prompts.to_vec()));
        assert_eq!(session.prompts(), prompts);

        let results = requests[4].results();
        assert_eq!(requests[3].results()[0], log(name));
        assert!(results[0].contains("Retrieve original: hash="), "{results:?}");
        assert!(results[1].contains(&format!("Inspect {name}.")), "{results:?}");
        assert!(results[2].contains("timer") && results[2].contains(&format!("Keep {name}")), "{results:?}");
    }
    for request in host.provider().requests() {
        assert_eq!(NAMES.iter().filter(|name| request.contains(name)).count(), 1, "{request:?}");
        assert_eq!(request.system().matches("[concise-communication]").count(), 1);
    }

    // Originals are shared within a project, and not between projects.
    let search = |session: &Session| {
        session.script([Reply::call("headroom_search", json!({"query": "birch::case_150"}))]);
        session.ask("Search.");
        session.last_request().last().text().contains("test birch::case_150 ... ok")
    };
    assert_eq!([search(&sessions[0]), search(&sessions[7])], [true, false]);
    assert_eq!(host.engines(), engines);
    host.assert_no_warnings();
}
