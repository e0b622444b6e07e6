//! The default: nobody gets another session's reply unawares, unless the request asks for no variety.

use rig::process::{signal, wait_for_exit};
use rig::{Gate, Host, Key, Model, Prompt, Reply, Session, Tui, Version, Wire, json};

use crate::{asked, assert_told, builder};

/// V2 does not send the temperature that an agent is configured with.
const TEMPERATURE_PLUGIN: &str = r#"export default { id: "temperature", server: async () => ({}), setup: async (ctx) => {
  await ctx.session.hook("context", ({ agent, options }) => void (options.temperature = { cold: 0, warm: 0.5 }[agent]))
} }"#;

rig::on_both_hosts!(a_reply_is_reused_only_before_a_tui_or_at_temperature_zero);
fn a_reply_is_reused_only_before_a_tui_or_at_temperature_zero(version: Version) {
    let model = |wire: Wire| Model::new(wire.provider_id()).wire(wire).with(json!({"temperature": true}));
    let agent = |temperature: f64| json!({"mode": "primary", "temperature": temperature});
    let builder = builder(version, json!({"batchWindowMs": 600_000}))
        .plugin_source("temperature", TEMPERATURE_PLUGIN)
        .config(json!({"agent": {"cold": agent(0.0), "warm": agent(0.5)}}));
    let host = Wire::ALL.map(model).into_iter().fold(builder, rig::Builder::model).start();

    with_no_tui(&host);
    at_each_temperature(&host);
    with_tuis_that_come_and_go(&host);
}

fn with_no_tui(host: &Host) {
    for name in ["Ada", "Brian", "Chen"] {
        assert_eq!(asked(host, "A random name.", [Reply::text(name)]).replies(), [name]);
    }
    let (gate, names) = (Gate::new(), ["Dara", "Emil", "Femi", "Gita"]);
    let sessions = names.map(|name| {
        let session = host.session();
        session.script([Reply::text(name).after(&gate)]);
        session.send("Another name.");
        session
    });
    rig::wait_until("four calls at once", || gate.arrivals() == names.len());
    gate.open();
    sessions.iter().for_each(Session::wait_idle);
    assert_eq!(sessions.each_ref().map(|session| session.replies().concat()), names);
}

fn at_each_temperature(host: &Host) {
    for wire in Wire::ALL {
        for (agent, expected) in [("cold", "First."), ("warm", "Second.")] {
            let prompt = || Prompt::new("Compute.").model(wire.provider_id()).agent(agent);
            asked(host, prompt(), [Reply::text("First.")]);
            assert_eq!(
                asked(host, prompt(), [Reply::text("Second.")]).replies(),
                [expected],
                "{wire:?}, {agent}"
            );
        }
    }
    assert_told(host, "Replayed", Wire::ALL.len());
}

fn with_tuis_that_come_and_go(host: &Host) {
    let show = |session: &Session| {
        let tui = host.tui().size(150, 60).session(session).attach();
        tui.wait_for("OneShot");
        tui
    };
    let kill = |tui: &Tui| {
        signal(tui.pid(), "KILL");
        wait_for_exit(tui.pid());
    };
    let calls_to_ask = |session: &Session, prompt: &str| {
        session.ask(prompt);
        session.requests().len()
    };

    // A TUI that has moved on to its home screen, and then to a new session.
    let left = host.session();
    let tui = show(&left);
    assert_eq!(calls_to_ask(&host.session(), "A random name."), 1, "it shows another session");
    tui.press(Key::Ctrl('x'));
    tui.type_text("n");
    tui.wait_until_gone("OneShot");
    assert_eq!(calls_to_ask(&left, "A random name."), 1, "it shows no session");
    let before = host.provider().requests().len();
    tui.submit("A random name.");
    tui.wait_for("Replayed another session's reply");
    assert_eq!(host.provider().requests().len(), before);
    drop(tui);

    let abandoned = host.session();
    show(&abandoned).quit();
    assert_eq!(calls_to_ask(&abandoned, "A random name."), 1, "it has quit");

    // Two sessions join a call, and one loses its TUI during the wait.
    let (gate, [first, watched, orphaned]) = (Gate::new(), [(); 3].map(|()| host.session()));
    let tuis = [show(&watched), show(&orphaned)];
    first.script([Reply::text("Shared.").after(&gate)]);
    first.send("Together.");
    gate.wait_until_reached();
    for (session, tui) in [&watched, &orphaned].into_iter().zip(&tuis) {
        session.send("Together.");
        tui.wait_for("sharing a call");
    }
    kill(&tuis[1]);
    gate.open();
    tuis[0].wait_for("Shared another session's call");
    for (session, reply, calls) in [(&watched, "Shared.", 0), (&orphaned, "OK", 1)] {
        session.wait_idle();
        assert_eq!((session.replies(), session.requests().len()), (vec![reply.to_owned()], calls));
    }
}
