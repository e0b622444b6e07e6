use std::time::Duration;

use rig::{Reply, Version, json, wait_until};

use crate::{
    ENDLESS_MS, TIMER_CHOSE, host, last_result, logged, outlast_countdowns, recommend, set_timeout,
    start_countdown,
};

rig::on_both_hosts!(answers_only_what_is_clear, anything_else_ends_the_countdown);

fn answers_only_what_is_clear(version: Version) {
    let host = host(version, json!({"timeoutMs": 0, "maxConsecutive": 2}))
        .config(
            json!({"permission": {"bash": "ask"}, "agent": {"plan": {"permission": {"question": "deny"}}}}),
        )
        .start();

    // The model is told who chose, now and on every later request.
    let session = host.session();
    let option = |label: &str| json!({"label": label, "description": "An option"});
    let questions = json!({"questions": [
        {"question": "保存?", "header": "A", "options": [option("No"), option("保存 [SQ:recommended] ")]},
        {"question": "Checks?", "header": "B", "multiple": true,
            "options": [option("حفظ (Recommended)"), option("No"), option("Evet (O\u{308}nerilen)")]},
    ]});
    session.script([Reply::call("question", questions)]);
    session.ask("Decide.");
    session.ask("Thanks.");
    insta::allow_duplicates! {
        insta::assert_snapshot!(last_result(&session).replace('\u{308}', "¨"), @r#"The user did not answer, so a timer chose your recommendation: "保存?"="保存 [SQ:recommended] ", "Checks?"="حفظ (Recommended), Evet (O¨nerilen)". This is not the user's approval: go on, but do nothing destructive or irreversible because of it."#);
    }
    assert_eq!(session.requests().len(), 3);
    assert_eq!(session.last_request().system().matches("put [SQ:manual] in such a question").count(), 1);
    assert!(!session.transcript().contains("User has answered"));

    // Unclear requests wait, and the user's own answer passes untouched.
    for (question, reason) in [
        (Reply::question("Drop it? [SQ:manual]", &["Yes (Recommended)", "No"]), "is marked [SQ:manual]"),
        (Reply::question("Which?", &["A (Recommended)", "B (Recommended)"]), "recommends several"),
        (Reply::question("Which?", &["A", "B"]), "has no recommendation"),
    ] {
        session.script([question]);
        session.send("Decide.");
        wait_until(reason, || logged(&host, reason) == 1);
        session.wait_for_question().reply(&[&["Mine"]]);
        session.wait_idle();
        assert!(last_result(&session).starts_with("User has answered"), "{reason}");
    }

    // The third in a row waits, a subagent's counts, and the user's answer lifts the limit.
    let session = host.session();
    host.provider().script([recommend("Delegated")]);
    session.script([recommend("One"), Reply::subagent("Ask away."), recommend("Three"), recommend("Four")]);
    session.send("Decide.");
    wait_until("the limit", || logged(&host, "maxConsecutive is reached") == 1);
    session.wait_for_question().reply(&[&["Mine"]]);
    session.wait_idle();
    let request = session.last_request();
    let by_timer: Vec<_> = request.results().iter().map(|result| result.contains(TIMER_CHOSE)).collect();
    assert_eq!(by_timer, [true, false, false, true]);
    let requests = host.provider().requests();
    assert!(requests.iter().any(|it| it.parent().is_some() && it.count(TIMER_CHOSE) == 1));

    // A message that a plugin makes up, to keep the agent going, does not lift the limit.
    if version == Version::V1 {
        let session = host.session();
        session.script([recommend("One"), recommend("Two"), Reply::text("Done."), recommend("Three")]);
        session.ask("Decide.");
        let parts = json!([{"type": "text", "text": "Go on.", "synthetic": true}]);
        host.api().post(&session.path("/prompt_async"), json!({"parts": parts}));
        wait_until("the limit again", || logged(&host, "maxConsecutive is reached") == 2);
        session.abort();
    }

    // An agent that may not ask gets no answer, and a permission prompt is left waiting.
    let denied = host.session();
    denied.script([recommend("Denied")]);
    denied.ask(rig::Prompt::new("Decide.").agent("plan"));
    assert!(!last_result(&denied).contains(TIMER_CHOSE));
    let events = host.events().after_now();
    let gated = host.session();
    gated.script([Reply::shell("echo 'Allow (Recommended)'")]);
    gated.send("Run it.");
    wait_until("the permission prompt", || !events.of("permission.asked").is_empty());
    outlast_countdowns(&host);
    assert!(gated.is_busy() && gated.requests().len() == 1);
}

/// V1 hands every plugin the same client, so this one can make a single reply fail. V2 sends no reply.
const REFUSE_A_REPLY: &str = r#"
export default { id: "refuse", setup() {}, async server({ client: { _client: http } }) {
  const post = http.post.bind(http)
  http.post = (call) => call.body?.answers?.[0][0].startsWith("Refused") ? Promise.reject(new Error("no")) : post(call)
  return {}
} }"#;

fn anything_else_ends_the_countdown(version: Version) {
    let host =
        host(version, json!({"timeoutMs": ENDLESS_MS})).plugin_source("refuse", REFUSE_A_REPLY).start();
    let counting = |label| {
        let session = host.session();
        start_countdown(&host, &session, label);
        session
    };

    let orphaned = counting("Orphaned");
    host.kill_engine();
    host.wait_for_notice("restarted");
    let answered = counting("Answered");
    answered.wait_for_question().reply(&[&["Answered [SQ:recommended]"]]);
    let dismissed = counting("Dismissed");
    dismissed.wait_for_question().dismiss();
    let aborted = counting("Aborted");
    aborted.abort();
    let deleted = counting("Gone");
    deleted.delete();
    let [steered, held] = [counting("Steered"), counting("Held")];
    held.command("queue", "hold here");
    [&steered, &held].iter().for_each(|session| session.submit("No, leave it."));
    wait_until("six cancellations", || logged(&host, "is cancelled") == 6);
    assert_eq!(logged(&host, "is due"), 0);
    set_timeout(&host, 0);
    let refused = counting("Refused");
    outlast_countdowns(&host);

    assert_eq!(logged(&host, "is due"), 2);
    assert!(last_result(&answered).starts_with("User has answered"));
    for session in [&orphaned, &dismissed, &aborted, &deleted, &steered, &held] {
        assert_eq!(session.requests().len(), 1);
    }
    assert!(!dismissed.is_busy() && !aborted.is_busy());

    let mut waiting = vec![orphaned];
    if version == Version::V1 {
        host.wait_for_notice("Please answer by hand");
        waiting.push(refused);
    }
    for session in waiting {
        session.wait_for_question().reply(&[&["By hand"]]);
        session.wait_idle();
        assert!(last_result(&session).starts_with("User has answered"));
    }

    // The engine runs on while the host is stopped, as by Ctrl+Z. A stop that comes too late is tried again.
    set_timeout(&host, 1500);
    let (suspended, due) = loop {
        let due = logged(&host, "is due");
        let session = counting("Suspended");
        rig::process::signal(host.pid(), "STOP");
        // The engine takes this long to notice the silence.
        std::thread::sleep(Duration::from_millis(800));
        if logged(&host, "is due") == due {
            break (session, due);
        }
        rig::process::signal(host.pid(), "CONT");
        session.wait_idle();
        assert!(due < 6, "every countdown ended while the host stood still");
    };
    std::thread::sleep(Duration::from_millis(1500));
    let due_meanwhile = logged(&host, "is due") - due;
    rig::process::signal(host.pid(), "CONT");
    assert_eq!(due_meanwhile, 0);
    suspended.wait_idle();
    assert!(last_result(&suspended).contains(TIMER_CHOSE));
}
