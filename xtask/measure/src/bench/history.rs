//! A very long session. Playing it would take minutes, so one real turn is exported, repeated and imported.

use rig::process::succeed;
use rig::{Host, Reply, Session, Value, Version, json};

use crate::samples;

pub const MESSAGES: usize = 1000;
const BYTES: usize = 5_000_000;
const CALLS: usize = 8;
/// A prompt, a message for each call, and the reply.
const MESSAGES_PER_TURN: usize = CALLS + 2;
const TURNS: usize = MESSAGES / MESSAGES_PER_TURN;
/// Becomes the turn's number, so that no two outputs are equal.
const NUMBER: &str = "TURN_NUMBER";

/// A session of up to [`MESSAGES`] messages. Sessions with different `serial`s share no output.
pub fn import(host: &Host, serial: usize, messages: usize) -> Session {
    let (seed, size) = (host.session(), BYTES / TURNS / CALLS);
    let long = samples::load().into_iter().filter(|sample| sample.text.len() > size);
    seed.script(long.take(CALLS).zip(0..).map(|(sample, number)| {
        samples::printing(
            host,
            number,
            &format!("run {serial}.{NUMBER}\n{}", &sample.text[..sample.text.floor_char_boundary(size)]),
        )
    }));
    seed.script([Reply::text("Done.")]);
    seed.ask(format!("Task {serial}.{NUMBER}."));

    let id = format!("{}0", seed.id());
    let turn = seed.transcript().replace(seed.id(), &id);
    let messages: Vec<_> = (0..messages / MESSAGES_PER_TURN).flat_map(|number| copy(&turn, number)).collect();
    let mut export = json!({"info": seed.info(), "messages": messages});
    export["info"]["id"] = id.as_str().into();
    if host.version() == Version::V1 {
        let file = host.write("~/export.json", export.to_string());
        succeed(host.command(Version::V1.binary()).args(["import", "--pure"]).arg(file));
    } else {
        host.api().post("/api/experimental/session/import", export);
    }
    host.open_session(&id)
}

/// The turn with ids and times that sort after the previous copy's, and before any new message's.
fn copy(turn: &str, number: usize) -> Vec<Value> {
    let renamed = ["\"msg_", "\"prt_", "\"call_"]
        .iter()
        .fold(turn.replace(NUMBER, &number.to_string()), |text, prefix| {
            text.replace(prefix, &format!("{prefix}00{number:04}"))
        });
    let mut messages: Vec<Value> = serde_json::from_str(&renamed).expect("read the copied turn");
    for message in &mut messages {
        let pointer = if message.get("info").is_some() { "/info/time" } else { "/time" };
        for time in message
            .pointer_mut(pointer)
            .and_then(Value::as_object_mut)
            .into_iter()
            .flat_map(|times| times.values_mut())
        {
            *time = (time.as_u64().unwrap_or_default() - (TURNS - number) as u64 * 600_000).into();
        }
    }
    messages
}
