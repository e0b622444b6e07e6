use rig::{Key, Reply, Version, json, wait_until};

use crate::{ENDLESS_MS, TIMER_CHOSE, host, last_result, logged, recommend, set_timeout, start_countdown};

rig::on_both_hosts!(an_attached_terminal_cancels, a_standalone_terminal_counts_down);

const COUNTING: &str = "Selecting in";
const CANCELLED: &str = "AUTO-SELECTION DISABLED";

fn an_attached_terminal_cancels(version: Version) {
    let host = host(version, json!({"timeoutMs": ENDLESS_MS})).start();
    let session = host.session();
    session.ask("Hello.");
    // Too narrow for the sidebar.
    let tui = host.tui().size(90, 40).session(&session).attach();
    tui.wait_for("Hello.");

    // An arrow cancels for good, and only in the session on screen.
    let elsewhere = host.session();
    start_countdown(&host, &elsewhere, "Elsewhere");
    start_countdown(&host, &session, "Left");
    tui.wait_for("Another way");
    let screen = tui.wait_for(COUNTING);
    for text in ["Recommendation: Left", "Agent: build", &format!("Session: {}", session.id())] {
        assert!(screen.contains(text), "{text}\n{screen}");
    }
    tui.press(Key::Down);
    assert!(!tui.wait_for(CANCELLED).contains(COUNTING));
    assert_eq!(logged(&host, "is cancelled"), 1);
    assert_eq!(session.requests().len(), 2);
    tui.press(Key::Enter);
    session.wait_idle();
    assert!(last_result(&session).contains(r#"answered your questions: "Which way?"="Another way""#));
    tui.wait_until_gone(CANCELLED);
    tui.wait_until_gone("Type your own answer");

    // A subagent's question shows in its parent, where a paste cancels it.
    host.provider().script([recommend("Delegated")]);
    session.script([Reply::subagent("Ask away.")]);
    session.send("Delegate.");
    tui.wait_for("Type your own answer");
    assert!(tui.wait_for("Recommendation: Delegated").contains("Agent: general"));
    tui.paste("some text");
    tui.wait_for(CANCELLED);
    assert_eq!(logged(&host, "is cancelled"), 2);
    tui.press(Key::Enter);
    session.wait_idle();
    tui.wait_until_gone("Type your own answer");

    // The timer's answer takes the question off the screen.
    set_timeout(&host, 500);
    session.script([recommend("Right"), Reply::text("Went right.")]);
    session.ask("Decide.");
    assert!(last_result(&session).contains(TIMER_CHOSE));
    tui.wait_for("Went right.");
    tui.wait_until_gone(COUNTING);
    tui.wait_until_gone("Type your own answer");
}

fn a_standalone_terminal_counts_down(version: Version) {
    let ui_text = json!({"recommendation": "Öneri:", "disabled": "Durduruldu"});
    let host = host(version, json!({"timeoutMs": ENDLESS_MS, "uiText": ui_text})).build();
    host.provider().script([recommend("Right")]);
    let tui = host.tui().standalone();
    tui.submit("Decide.");

    let seconds = |screen: &str| {
        screen.split(COUNTING).nth(1).and_then(|rest| {
            let (minutes, seconds) = rest.split('s').next()?.split_once('m')?;
            Some(minutes.trim().parse::<u32>().ok()? * 60 + seconds.trim().parse::<u32>().ok()?)
        })
    };
    tui.wait_for("Type your own answer");
    let first = tui.wait_for(COUNTING);
    assert!(first.contains("Öneri: Right"), "{first}");
    tui.wait_until("fewer seconds", |screen| {
        seconds(screen).is_some_and(|left| Some(left) < seconds(&first))
    });
    // A click.
    tui.type_text("\x1b[<0;5;5M\x1b[<0;5;5m");
    tui.wait_for("Durduruldu");
    wait_until("the cancellation", || logged(&host, "is cancelled") == 1);
}
