//! Shortens old tool output in what a model is sent, and keeps the originals retrievable.
//!
//! Hand [`Headroom::plan`] the history before each request, and apply the [`Edit`]s that it returns. It
//! weighs each rewrite against the prompt cache that it would forfeit, so report each reply's usage too.
//!
//! ```
//! # #[cfg(feature = "store")] {
//! use std::{sync::Arc, time::SystemTime};
//!
//! use headroom::{BuiltIn, Call, Config, Edit, Hash, Headroom, Message, Model, Outcome, Part, Plan, Request, Role};
//!
//! let log: String = (1..=400).map(|n| format!("test case_{n} ... ok\n")).collect();
//! let call = Call {
//!     id: "call_1".into(),
//!     tool: "bash".into(),
//!     input: r#"{"command":"cargo test"}"#.into(),
//!     subject: "cargo test".into(),
//!     outcome: Outcome::Completed(log.as_str().into()),
//!     carries_instructions: false,
//! };
//! let message = |id: &str, role, part| Message { id: id.into(), role, parts: vec![part] };
//! let history = [
//!     message("1", Role::User, Part::Text("Run the tests.".into())),
//!     message("2", Role::Assistant, Part::Call(Arc::new(call))),
//!     message("3", Role::User, Part::Text("Now write the changelog.".into())),
//! ];
//!
//! let folder = tempfile::tempdir()?;
//! let mut headroom = Headroom::new(Config::new("my project", folder.path()));
//! let (model, now) = (Model::default(), SystemTime::now());
//! let request = Request { session: "s1", model: &model, is_compaction: false, unchanged: 0, now };
//!
//! let Plan::Send(edits) = headroom.plan(&request, &history, &mut BuiltIn) else { panic!("little to do") };
//! assert!(matches!(&edits[..], [Edit::Output { message: 1, text, .. }] if text.len() < log.len() / 10));
//! assert_eq!(*headroom.retrieve("s1", &Hash::of(&log).into(), now)?, *log);
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! With default features off, only the compressor ([`compress`], [`excerpt`]) is built. `store` adds the
//! rest of the library and SQLite, `proxy` the client for a Headroom proxy, and `plugin` the host plugin.

pub use headroom_compress::*;
#[cfg(feature = "proxy")]
pub use headroom_proxy as proxy;
pub use host_adapter_common::{Change, ChangeKind, Compaction, Dialect, NoDialect};

#[cfg(feature = "plugin")]
pub use self::plugin::{Address, Backend, HeadroomPlugin, Settings};
#[cfg(feature = "store")]
pub use self::{
    bill::Bill,
    config::{Config, CurrentTurn, OldEdits, OldReasoning, Policy, Schedule},
    conversation::{Call, Message, Outcome, Part, Role, ToMessage},
    folds::{FoldError, FoldRange},
    identity::ProjectIdentity,
    lean::lay_out,
    limits::Limits,
    model::{Model, Prices, Usage},
    original::Original,
    path_patterns::{BadPattern, PathPatterns},
    project::Headroom,
    request::{BuiltIn, Edit, Plan, Request, Shortened, Shortener},
    retrieval::{Miss, Reference},
    session::{RestoreError, Shortening},
    status::{Counts, Hold, Saving, Status, TurnSize},
    store::{Contents, Hit, Owner, Store, past_savings},
    store_error::StoreError,
};

#[cfg(feature = "store")]
mod bill;
#[cfg(feature = "store")]
mod config;
#[cfg(feature = "store")]
mod conversation;
#[cfg(feature = "store")]
mod files;
#[cfg(feature = "store")]
mod folds;
#[cfg(feature = "store")]
mod freshness;
#[cfg(feature = "store")]
mod identity;
#[cfg(feature = "store")]
mod lean;
#[cfg(feature = "store")]
mod limits;
#[cfg(feature = "store")]
mod model;
#[cfg(feature = "store")]
mod names;
#[cfg(feature = "store")]
mod original;
#[cfg(feature = "store")]
mod own_tools;
#[cfg(feature = "store")]
mod path_patterns;
#[cfg(feature = "store")]
mod planner;
#[cfg(feature = "plugin")]
mod plugin;
#[cfg(feature = "store")]
mod project;
#[cfg(feature = "store")]
mod request;
#[cfg(feature = "store")]
mod retrieval;
#[cfg(feature = "store")]
mod session;
#[cfg(feature = "store")]
mod status;
#[cfg(feature = "store")]
mod store;
#[cfg(feature = "store")]
mod store_error;
#[cfg(feature = "store")]
mod text;
