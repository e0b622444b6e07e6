//! Fewer model requests: a one-shot prompt, replayed duplicates, shared calls, and limits on retries, loops and cost.
//!
//! [`Traffic`] decides which requests need the provider. It does no I/O and reads no clock: tell it
//! of each request and of the reply's bytes, with the time in milliseconds, and do what it returns.
//!
//! ```
//! use oneshot_core::{Decision, Request, Settings, Traffic};
//!
//! let mut traffic = Traffic::new(&Settings::default());
//! let ask = |id, session| Request { id, session, digest: Some("digest of endpoint, account and body") };
//!
//! assert_eq!(traffic.request(ask(1, "first"), 0), [(1, Decision::Send)]);
//! traffic.received(1, r#"data: {"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}]}"#, 400);
//! traffic.received(1, "\n\ndata: [DONE]\n\n", 410);
//! traffic.closed(1, 410);
//!
//! let decisions = traffic.request(ask(2, "second"), 5_000);
//! assert!(matches!(&decisions[..], [(2, Decision::Replay(reply))] if reply.contains("Hi")));
//! assert_eq!(traffic.metrics().cache_hit_rate(), "50.0%");
//! ```
//!
//! The other parts stand alone: [`Recording`] tells whether a stream may be replayed, [`RetryCap`]
//! limits retries, [`Outage`] spaces the tries while a provider is down, [`Spending`] checks budgets,
//! [`LoopDetector`] notices repeated calls, [`fingerprint`] names a conversation, and [`prompt`] holds the instruction.

mod budget;
mod cache;
mod fingerprint;
mod loops;
mod metrics;
mod outage;
#[cfg(feature = "plugin")]
mod plugin;
pub mod prompt;
mod retry;
mod settings;
mod stream;
mod traffic;

pub use budget::{Account, Gauge, Scope, Spending};
pub use cache::MAX_CACHE_BYTES;
pub use fingerprint::{Fingerprint, fingerprint};
pub use loops::{Loop, LoopDetector, ToolCall};
pub use metrics::{Metrics, Report};
pub use outage::{Cause, Outage, Refusal, Tries};
#[cfg(feature = "plugin")]
pub use plugin::OneShot;
pub use retry::RetryCap;
pub use settings::{Replay, Settings};
pub use stream::Recording;
pub use traffic::{Decision, Decisions, MAX_SILENCE_MS, MAX_WAIT_MS, Request, RequestId, Traffic};
