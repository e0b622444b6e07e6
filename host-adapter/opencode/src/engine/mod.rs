//! The engine process: reads calls, keeps time, and writes what [`Engine`] answers.

mod asides;
mod attempts;
mod dispatch;
mod message_ids;
mod own_command;
mod prompts_for_user;
mod provider_errors;
mod screens;
mod standing_orders;

use std::io::{self, BufRead, BufWriter, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, SystemTime};
use std::{panic, process, thread};

use anyhow::{Result, bail};
use dispatch::Engine;
use host_adapter::{Millis, Waker};
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::Bundle;
use crate::notifier::Notifier;
use crate::protocol::{self, Call, CallId, Output};

/// How long plugins have to finish once the host is gone.
const SHUTDOWN_GRACE: Duration = Duration::from_millis(1500);

/// The shim's heartbeats are this far apart.
const HEARTBEAT: Millis = 250;
/// A host that has missed two heartbeats stands still: it was stopped, or the machine is asleep.
const SILENCE: Millis = 3 * HEARTBEAT;

enum Input {
    Line(String),
    Woken,
    Closed,
}

/// Serves one shim until it closes standard input.
pub(crate) fn serve(bundle: &Bundle) -> Result<()> {
    panic::set_hook(Box::new(report_panic));
    let (sender, inputs) = unbounded_channel();
    let woken = sender.clone();
    let waker = Waker::new(move || drop(woken.send(Input::Woken)));
    let (plugins_run, plugins_ended) = channel();
    thread::spawn(move || read_input(&sender, &plugins_ended));
    let timers = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let notifier = timers.block_on(answer(bundle, inputs, waker))?;
    drop(plugins_run);
    if let Some(notifier) = notifier {
        notifier.wait_for_all();
    }
    Ok(())
}

/// The shim logs standard error. A panic's message may quote the user's text, so only its place goes there.
fn report_panic(panic: &panic::PanicHookInfo) {
    let place = panic.location().map_or_else(|| "an unknown place".into(), ToString::to_string);
    io::stderr().write_all(format!("panicked at {place}\n").as_bytes()).ok();
}

/// Runs on a thread of its own, so that the engine ends with its host even if a plugin hangs.
fn read_input(sender: &UnboundedSender<Input>, plugins_ended: &Receiver<()>) {
    for line in io::stdin().lock().lines().map_while(Result::ok) {
        sender.send(Input::Line(line)).ok();
    }
    sender.send(Input::Closed).ok();
    if plugins_ended.recv_timeout(SHUTDOWN_GRACE) == Err(RecvTimeoutError::Timeout) {
        process::exit(1);
    }
}

async fn answer(
    bundle: &Bundle,
    mut inputs: UnboundedReceiver<Input>,
    waker: Waker,
) -> Result<Option<Notifier>> {
    let Some(Input::Line(first)) = inputs.recv().await else { return Ok(None) };
    // A shim of another version may greet in another shape, so only the version is looked at first.
    let (id, greeting): (CallId, Value) = serde_json::from_str(&first)?;
    if greeting["hello"]["protocol"] != protocol::version() {
        write([Output::Reply { id, value: json!({ "protocol": protocol::version() }) }])?;
        return Ok(None);
    }
    let Call::Hello(hello) = serde_json::from_value(greeting)? else { bail!("expected a greeting") };
    let mut engine = Engine::start(bundle, id, hello, now(), waker)?;
    let mut heard_at = now();
    loop {
        // The host may have exited already, and the calls that it left behind can still raise an alert.
        write(engine.take_outputs()).ok();
        let stands_still =
            |engine: &Engine| engine.expects_heartbeats() && now().saturating_sub(heard_at) > SILENCE;
        let deadline = if stands_still(&engine) { None } else { engine.deadline() };
        let pause = deadline.map(|deadline| Duration::from_millis(deadline.saturating_sub(now())));
        let input = tokio::select! {
            biased;
            input = inputs.recv() => Some(input.unwrap_or(Input::Closed)),
            () = tokio::time::sleep(pause.unwrap_or_default()), if pause.is_some() => None,
        };
        match input {
            Some(Input::Closed) => return Ok(engine.shut_down()),
            Some(Input::Line(line)) => {
                if stands_still(&engine) {
                    engine.suspended(now().saturating_sub(heard_at + HEARTBEAT));
                }
                engine.advance(now());
                match serde_json::from_str(&line) {
                    Ok((id, call)) => engine.call(id, call),
                    Err(error) => {
                        engine.unreadable(serde_json::from_str::<(CallId, IgnoredAny)>(&line)?.0, &error)
                    }
                }
                heard_at = now();
            }
            // The plugins' clock waits for the host.
            Some(Input::Woken) if stands_still(&engine) => engine.wake(),
            None if stands_still(&engine) => {}
            Some(Input::Woken) => {
                engine.advance(now());
                engine.wake();
            }
            None => {
                engine.advance(now());
                engine.catch_up();
            }
        }
    }
}

fn write(outputs: impl IntoIterator<Item = Output>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for output in outputs {
        serde_json::to_writer(&mut out, &output)?;
        out.write_all(b"\n")?;
    }
    Ok(out.flush()?)
}

fn now() -> Millis {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as Millis)
}
