//! Real OpenCode hosts, a scripted provider and a terminal driver, for tests, the demo and benchmarks.
//!
//! Everything blocks, and everything panics with a reason instead of returning an error. A scenario is
//! written once and runs on both hosts:
//!
//! ```no_run
//! use rig::{Bundle, Gate, Host, Reply, Version, json};
//!
//! rig::on_both_hosts!(runs_a_tool); // the tests `runs_a_tool::v1` and `runs_a_tool::v2`
//! fn runs_a_tool(version: Version) {
//!     let bundle = Bundle::from_binary("target/debug/frugal"); // in tests: env!("CARGO_BIN_EXE_frugal")
//!     let host = Host::builder(version).plugin(&bundle, json!({"concise": {"level": "balanced"}})).start();
//!
//!     // Script the model, run a turn, and look at what the model was sent.
//!     let session = host.session();
//!     session.script([Reply::shell("echo hello"), Reply::text("Done.")]);
//!     session.ask("Say hello.");
//!     let request = session.last_request();
//!     assert!(request.system().contains("Level: balanced"));
//!     assert_eq!(request.results(), ["hello\n"]);
//!
//!     // A gate keeps a turn running for as long as the test needs.
//!     let gate = Gate::new();
//!     session.script([Reply::text("At last.").after(&gate)]);
//!     session.send("Take your time.");
//!     gate.wait_until_reached();
//!     session.command("queue", "status");
//!     host.wait_for_notice("busy");
//!     gate.open();
//!     session.wait_idle();
//!
//!     // The real TUI.
//!     let tui = host.tui().session(&session).attach();
//!     tui.wait_for("At last.");
//!     tui.submit("/frugal");
//! }
//! ```
//!
//! Start at [`Builder`], [`Host`], [`Session`], [`Reply`], [`Request`] and [`Tui`].
//!
//! # Checked on every request
//!
//! Dropping a [`Host`] fails the test if any request broke one of these rules:
//!
//! - A session's request extends the one before it, with the same system text and tools. So do V2's
//!   requests for a summary and its keep-alives. Declare deliberate changes to the history with [`Session::expect_rewrites`]. Compaction, undo, a new date,
//!   and another agent or model start the comparison afresh.
//! - There is at most one system message, tool calls and results pair up, reasoning is as the provider
//!   wrote it, and the last message is a user message or a tool result.
//! - No `x-initiator` header is set.
//!
//! A failing test prints the host's logs. With `RIG_KEEP=1` it also leaves the throwaway home in place.

mod bundle;
mod host;
pub mod process;
mod provider;
mod proxy;
mod registry;
mod server;
mod terminal;
mod version;
mod wait;

pub use bundle::Bundle;
pub use host::{
    Api, Builder, Event, Events, Host, Model, Notice, Project, Prompt, Question, Response, Run, Session,
    Totals,
};
pub use provider::{Gate, Kind, Message, Part, Provider, Reply, Request, Role, Usage, Wire};
pub use proxy::{ProxyMode, ScriptedProxy};
pub use registry::Registry;
pub use serde_json::{Value, json};
pub use terminal::{Key, Tui, TuiBuilder};
pub use version::{Version, npm_package};
pub use wait::{PATIENCE, wait_for, wait_until};

/// Makes each named `fn(Version)` into two tests, `NAME::v1` and `NAME::v2`.
#[macro_export]
macro_rules! on_both_hosts {
    ($($scenario:ident),+ $(,)?) => {$(
        mod $scenario {
            #[test]
            fn v1() {
                super::$scenario($crate::Version::V1);
            }

            #[test]
            fn v2() {
                super::$scenario($crate::Version::V2);
            }
        }
    )+};
}

/// Locks a mutex even if a failed assertion poisoned it, so that clean-up still runs.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// The elements of a JSON array; none for anything else.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A JSON string's text; empty for anything else.
fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
