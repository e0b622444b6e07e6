//! `/frugal off` and `/frugal on`.

use rig::{Bundle, Gate, Host, Reply, Session, Version, json, wait_until};

use crate::log;

const FRUGAL: &str = env!("CARGO_BIN_EXE_frugal");

fn frugal(host: &Host, session: &Session, arguments: &str) -> String {
    host.reply_to_command(session, "frugal", arguments, "frugal").text
}

rig::on_both_hosts!(a_plugin_is_switched_in_one_session);
fn a_plugin_is_switched_in_one_session(version: Version) {
    let options = json!({
        "headroom": { "schedule": "always" },
        "oneshot": { "maxRepeats": 2 },
        "message-queue": { "mode": "hold" },
        "smart-questions": { "timeoutMs": 0 },
    });
    let host = Host::builder(version).plugin(Bundle::from_binary(FRUGAL), options).start();
    the_reply_says_what_happens(&host);
    the_queue_holds_nothing_and_keeps_its_tasks(&host);
    a_question_waits_for_the_user(&host);
    what_was_sent_stays_through_a_restart(&host);
}

fn the_reply_says_what_happens(host: &Host) {
    let session = host.session();
    let replies = ["off Concise", "", "on concise", "off nothing", "off"]
        .map(|arguments| frugal(host, &session, arguments).split("\n\n").next().unwrap().to_owned());
    insta::allow_duplicates! {
        insta::assert_snapshot!("replies", replies.join("\n---\n"));
    }
    assert!(host.provider().all_requests().is_empty());
}

fn the_queue_holds_nothing_and_keeps_its_tasks(host: &Host) {
    let (session, gate) = (host.session(), Gate::new());
    let queue = |arguments| host.reply_to_command(&session, "queue", arguments, "Message queue").text;
    session.script([Reply::shell("echo working").after(&gate)]);
    session.send("Work.");
    gate.wait_until_reached();
    queue("add A task");
    assert!(frugal(host, &session, "off queue").contains("Its tasks are paused"));
    session.submit("Typed mid-turn");
    wait_until("the message to be let through", || {
        host.version() == Version::V2 || session.prompts().len() == 2
    });
    gate.open();
    session.wait_for_requests(2);
    session.wait_idle();
    assert_eq!(
        (session.requests().len(), session.last_request().prompts()),
        (2, ["Work.", "Typed mid-turn"].map(String::from).into())
    );
    assert!(queue("resume").contains("is off in this session"));
    frugal(host, &session, "on message-queue");
    queue("resume");
    assert_eq!(session.wait_for_requests(3)[2].last().text(), "A task");
    session.wait_idle();
}

fn a_question_waits_for_the_user(host: &Host) {
    let (off, other) = (host.session(), host.session());
    frugal(host, &off, "off smart-questions");
    for session in [&off, &other] {
        session.script([Reply::question("Which?", &["This (Recommended)", "That"])]);
    }
    off.send("Ask me.");
    wait_until("the question", || off.transcript().contains("Which?"));
    other.ask("Ask me too.");
    assert_eq!((off.requests().len(), other.requests().len()), (1, 2));
    off.abort();
    off.wait_idle();
}

/// The rig fails any request that does not extend the one before.
fn what_was_sent_stays_through_a_restart(host: &Host) {
    let session = host.session();
    let test = |name: &str, repeats| {
        host.write(name, log(name));
        session.script(
            (0..repeats).map(|_| Reply::shell(format!("grep ok {name}"))).chain([Reply::text("Tested.")]),
        );
        session.ask(format!("Test {name}."));
    };
    let sent = || {
        ["Retrieve original: hash=", "You are in a loop"].map(|text| {
            session.last_request().results().iter().filter(|result| result.contains(text)).count()
        })
    };
    let repeat = |times| {
        session.script((0..times).map(|_| Reply::shell("echo same")).chain([Reply::text("Repeated.")]));
        session.ask(format!("Repeat, from request {}.", session.requests().len()));
    };
    test("alder", 1);
    session.expect_rewrites(1);
    repeat(2);
    assert_eq!(sent(), [1, 1]);

    for plugin in ["headroom", "oneshot", "concise"] {
        frugal(host, &session, &format!("off {plugin}"));
    }
    test("birch", 1);
    host.restart();
    repeat(5);
    assert_eq!((sent(), session.replies().last().unwrap().as_str()), ([1, 1], "Repeated."));
    assert!(session.last_request().results().contains(&log("birch")));

    frugal(host, &session, "on oneshot");
    host.kill_engine();
    host.wait_for_notice("was restarted");
    repeat(2);
    assert_eq!(sent(), [1, 2]);
    frugal(host, &session, "on headroom");
    session.expect_rewrites(1);
    session.ask("Go on.");
    assert_eq!(sent(), [2, 2]);

    let files = || host.home().join(".local/share/frugal/frugal-switches").read_dir().unwrap().count();
    let before = files();
    session.delete();
    wait_until("its switches to go", || files() == before - 1);
}
