//! headroom with a scripted Headroom proxy as its compressor.

use rig::{Bundle, Gate, Host, ProxyMode, Reply, ScriptedProxy, Session, Version, json};

const OURS: &str = "Retrieve original: hash=";

fn log(name: &str) -> String {
    (1..=300).map(|case| format!("test {name}::case_{case} ... ok\n")).collect()
}

/// Runs a turn with one large result and then a plain one. Returns the results as last sent.
fn two_turns(host: &Host, session: &Session, name: &str) -> Vec<String> {
    host.write(name, log(name));
    session.script([Reply::shell(format!("cat {name}"))]);
    session.ask(format!("Test {name}."));
    session.ask(format!("What about {name}?"));
    session.last_request().results()
}

fn retrieve(session: &Session, hash: &str) -> String {
    session.script([Reply::call("headroom_retrieve", json!({"hash": hash}))]);
    session.ask("Show the original.");
    session.last_request().last().text()
}

rig::on_both_hosts!(up_slow_and_down);
fn up_slow_and_down(version: Version) {
    let proxy = ScriptedProxy::start();
    let host = Host::builder(version)
        .plugin(
            Bundle::from_binary(env!("CARGO_BIN_EXE_frugal")),
            json!({"headroom": {"schedule": "always"}}),
        )
        .env("HEADROOM_PROXY_URL", proxy.url())
        .env("HEADROOM_AUTOSTART", "0")
        // Longer than a hook may take.
        .env("HEADROOM_TIMEOUT_MS", "3000")
        .start();
    let session = host.session();
    session.allow_rewrites();

    // Up: the proxy's short form under our marker, and both hashes lead to the original.
    let short = two_turns(&host, &session, "up").remove(0);
    let ours: String =
        short.split_once(OURS).expect(&short).1.chars().take_while(char::is_ascii_hexdigit).collect();
    let theirs = ScriptedProxy::hash(0);
    assert!(
        short.ends_with(&format!("[300 lines compressed to 1. Retrieve more: hash={theirs}]")),
        "{short}"
    );
    assert_eq!(proxy.texts(), [log("up")]);
    assert_eq!([retrieve(&session, &ours), retrieve(&session, &theirs)], [log("up"), log("up")]);
    let engine = host.engine();

    // Slow, then down: new results pass whole, and what was shortened stays so and stays retrievable.
    proxy.set(ProxyMode::Slow(Gate::new()));
    let sent = two_turns(&host, &session, "slow");
    assert_eq!((&sent[0], sent.last()), (&short, Some(&log("slow"))));
    host.wait_for_notice("did not answer within 3000 ms");
    proxy.stop();
    let sent = two_turns(&host, &session, "down");
    assert_eq!((&sent[0], &sent[3..]), (&short, &[log("slow"), log("down")][..]));
    assert_eq!([retrieve(&session, &ours), retrieve(&session, &theirs)], [log("up"), log("up")]);

    // Back up: what had to wait is shortened.
    proxy.set(ProxyMode::Compress);
    proxy.resume();
    session.ask("Carry on.");
    let sent = session.last_request().results();
    assert!(
        sent[3..5].iter().all(|result| result.contains(OURS) && result.contains("Retrieve more")),
        "{sent:?}"
    );

    assert_eq!((host.engine(), session.rewrites()), (engine, 2));
    let told = |cause| host.notices().iter().filter(|notice| notice.text.contains(cause)).count();
    assert_eq!([told("did not answer"), told("not running")], [1, 1]);
}
