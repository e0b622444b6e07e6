//! The other four plugins at work. What is printed is what the provider received or the user was shown.

use rig::{Gate, Host, Reply, Version, json};

use crate::bill::Prices;
use crate::conversation::priced_model;
use crate::{Subject, night};

pub fn run(subject: &Subject, version: Version) {
    // The tour has no TUI, and by default only a session that is on screen gets a replay.
    let mut options = json!({"oneshot": night::oneshot_options(), "smart-questions": {"timeoutMs": 2000}});
    options["oneshot"]["replay"] = "always".into();
    let host = subject.with_bundle(version, options).model(priced_model(Prices::Prefix)).start();
    concise(&host);
    host.assert_no_warnings();
    oneshot(&host);
    message_queue(&host);
    smart_questions(&host);
    a_night(&host);
}

fn a_night(host: &Host) {
    println!("\n== a night ==\nFive tasks meet a question, an outage, a loop and a budget of $2 a turn.");
    let tasks =
        ["Refactor the parser", "Add tests", "Fix the flaky test", "Port the docs", "Update the changelog"];
    night::play(host, &host.session(), &tasks.map(String::from), |command, notices| {
        println!("{command}");
        quote(notices);
    });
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
    session.script((0..20).map(|_| Reply::fail(500)));
    session.ask("Try a provider that always answers 500.");
    println!("A provider always answers 500. Requests before the turn stops: {}", session.requests().len());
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
