//! A host-neutral plugin trait for coding agents, with its runtime and settings loader.
//!
//! A plugin implements [`Plugin`] (what it does) and [`Definition`] (what it is called and how it loads).
//! A host drives any number of them through a [`Runtime`], which keeps one plugin's failure from the
//! others and from the request. [`FakeHost`] drives one in a test.
//!
//! ```
//! use host_adapter::{
//!     Context, Definition, Environment, FakeHost, Hook, Instruction, Loaded, Plugin, Result, SystemRequest,
//! };
//!
//! #[derive(Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
//! #[serde(default)]
//! struct Settings {
//!     language: Option<String>,
//! }
//!
//! struct Language(Settings);
//!
//! impl Plugin for Language {
//!     fn hooks(&self) -> Vec<Hook> {
//!         vec![Hook::System]
//!     }
//!
//!     fn system(&mut self, _: &mut Context, _: &SystemRequest) -> Result<Option<Instruction>> {
//!         Ok(self.0.language.as_ref().map(|name| Instruction::at_end(format!("Answer in {name}."))))
//!     }
//! }
//!
//! impl Definition for Language {
//!     const NAME: &str = "language";
//!     const SUMMARY: &str = "sets the language of answers";
//!     type Settings = Settings;
//!
//!     fn load(_: &mut Context, _: &Environment, settings: Loaded<Settings>) -> Result<Self> {
//!         Ok(Self(settings.value))
//!     }
//! }
//!
//! let options = serde_json::json!({ "language": { "language": "Welsh" } });
//! let mut host = FakeHost::of::<Language>(&Environment::inside("/nowhere"), options);
//! assert_eq!(host.instructions(&["You are an agent."]), ["Answer in Welsh."]);
//! ```

mod context;
mod definition;
mod environment;
mod event;
mod fake;
mod hooks;
mod notice;
mod panel;
pub mod playback;
mod plugin;
mod runtime;
mod session;
pub mod settings;
mod switches;
mod ticket;
mod worker;

pub use context::{Context, Effect, HostProcess, MessageIds, Waker};
pub use definition::{Check, Definition, Inspection, PastSaving, Registration, Variant};
pub use environment::{Environment, NoHome};
pub use event::{Event, Failure, Outcome, Usage};
pub use fake::FakeHost;
pub use hooks::*;
pub use host_adapter_common::*;
pub use notice::{Alert, Level, LogEntry, Notice, printable};
pub use panel::{Cell, Panel, Place, Row, Tone};
pub use plugin::{Hook, Plugin};
pub use runtime::{Runtime, Startup, UnknownHistory};
pub use session::{Session, SessionId};
pub use settings::Loaded;
pub use switches::SwitchError;
pub use ticket::{Answer, Ticket, TicketId};
pub use worker::Worker;
pub use {clap, schemars};

/// Milliseconds since the Unix epoch.
pub type Millis = u64;

/// Why a hook failed. Its text is logged and shown, so it must not quote prompts or tool output.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// What a hook returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;
