//! A night's run of five tasks, with an outage, a question, a loop and a budget. The demo shows it, and the soak
//! repeats it.

use rig::{Host, Reply, Session, Usage, Value, json, wait_until};

use crate::bill::INPUT_PRICE;

/// How many requests start with each task. The second is refused three times.
pub const REQUESTS_FOR_TASKS: [usize; 5] = [1, 4, 1, 1, 1];

const TURN_DOLLARS: f64 = 2.0;
/// Three such steps pass the cap, and each fits the window.
const DEAR_STEP_DOLLARS: f64 = 0.75;

/// The options for oneshot that the night needs, with a model at [`INPUT_PRICE`].
pub fn oneshot_options() -> Value {
    json!({ "maxTurnDollars": TURN_DOLLARS })
}

/// Plays the night in an idle session. `tell` gets each command, and each notice that the user is shown.
pub fn play(host: &Host, session: &Session, tasks: &[String; 5], mut tell: impl FnMut(&str, &str)) {
    host.write("tonight.md", tasks.iter().map(|task| format!("- [ ] {task}\n")).collect::<String>());
    session.script(script());
    let mut queue = |arguments: &str, last_notice: &str| {
        let events = host.events().after_now();
        session.command("queue", arguments);
        events.wait_for_notice(last_notice);
        session.wait_idle();
        let notices: Vec<_> = events.notices().into_iter().map(|notice| notice.text).collect();
        tell(&format!("/queue {arguments}"), &notices.join("\n"));
    };
    queue("load tonight.md", "Added 5 tasks");
    queue("resume", "Stopped a loop");
    queue("skip", "Stopped at the budget");
    queue("resume", "Going on with");
    wait_until("the last task", || session.last_request().contains(&tasks[4]) && !session.is_busy());
    wait_until("the receipt", || {
        let events = host.events().after_now();
        session.command("queue", "log");
        events.wait_for_notice("1. done").text.starts_with("4 done, 1 failed.")
    });
    queue("log", "4 done, 1 failed.");
}

fn script() -> Vec<Reply> {
    let done = || Reply::text("Done.");
    let dear = |step| {
        let tokens = DEAR_STEP_DOLLARS / INPUT_PRICE * 1e6;
        Reply::shell(format!("echo part {step}")).usage(Usage::prompt(tokens as u64, 0))
    };
    let mut script =
        vec![Reply::question("Which parser?", &["The strict one (Recommended)", "The lenient one"]), done()];
    script.extend([(); 3].map(|()| Reply::fail_with(529, "Overloaded")));
    script.push(done());
    script.extend([(); 10].map(|()| Reply::shell("echo 1 test failed; exit 1")));
    script.extend([dear(1), dear(2), dear(3), done(), done()]);
    script
}
