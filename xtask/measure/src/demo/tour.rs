//! The other four plugins at work. What is printed is what the provider received or the user was shown.

use rig::{Gate, Host, Reply, Version, json};

use crate::Subject;

pub fn run(subject: &Subject, version: Version) {
    // The tour has no TUI, and by default only a session that is on screen gets a replay.
    let options = json!({"oneshot": {"replay": "always"}, "smart-questions": {"timeoutMs": 2000}});
    let host = subject.with_bundle(version, options).start();
    concise(&host);
    host.assert_no_warnings();
    oneshot(&host);
    message_queue(&host);
    smart_questions(&host);
}

fn quote(text: &str) {
    text.lines().for_each(|line| println!("  > {line}"));
}

fn concise(host: &Host) {
    println!("\n== concise ==\nThe system prompt now holds:");
    let session = host.session();
    session.ask("Hello.");
    let system = session.last_request().system();
    let policy = system.lines().skip_while(|line| *line != "[concise-communication]");
    policy.take(3).for_each(quote);
}

fn oneshot(host: &Host) {
    println!("\n== oneshot ==\nTwo sessions ask the same question, with replay set to \"always\".");
    let sessions = [host.session(), host.session()];
    sessions[0].script([Reply::text("MIT.")]);
    for (session, name) in sessions.iter().zip(["first", "second"]) {
        session.ask("Which licence does this project use?");
        println!(
            "  The {name} gets {:?}. Requests to the provider: {}",
            session.replies().concat(),
            session.requests().len()
        );
    }

    let session = host.session();
    session.script((0..20).map(|_| Reply::fail(429)));
    session.ask("Try a provider that always answers 429.");
    println!("A provider always answers 429. Requests before the turn stops: {}", session.requests().len());
}

fn message_queue(host: &Host) {
    println!(
        "\n== message-queue ==\nAfter `/queue hold`, a message is sent in the middle of a turn. `/queue status` shows:"
    );
    let (session, gate) = (host.session(), Gate::new());
    session.command("queue", "hold");
    session.script([Reply::shell("echo 12 tests passed").after(&gate), Reply::text("Fixed.")]);
    session.send("Fix the parser.");
    gate.wait_until_reached();
    session.send("Then update the changelog.");
    quote(&session.wait_until_held("changelog"));
    gate.open();
    println!("The running turn finishes first. The model is asked to answer, in this order:");
    for request in session.wait_for_requests(3) {
        println!("  {:?}: {}", request.last().role, request.last().text().trim());
    }
    session.wait_idle();
}

fn smart_questions(host: &Host) {
    println!(
        "\n== smart-questions ==\nThe agent asks \"SQLite [SQ:recommended]\" or \"Postgres\", and nobody answers."
    );
    let session = host.session();
    session.script([Reply::question("Which database?", &["SQLite [SQ:recommended]", "Postgres"])]);
    session.ask("Add a database.");
    println!("After the countdown (2 s here, 30 s by default) the model is told:");
    quote(&session.last_request().last().text());
}
