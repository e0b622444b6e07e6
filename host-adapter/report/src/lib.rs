//! What a coding agent's sessions cost, where that went, and what [`host_adapter`] plugins would save.
//!
//! A host offers its stored sessions as an [`Archive`]. [`survey`] reads them one at a time, and returns a [`Report`].
//!
//! ```
//! use host_adapter::{Environment, Result, Usage, settings::Options};
//! use host_adapter_report::{Archive, Depth, Filter, Listing, Request, Step, Transcript, survey};
//!
//! struct OneSession([Listing; 1]);
//!
//! impl Archive for OneSession {
//!     fn listings(&self) -> &[Listing] {
//!         &self.0
//!     }
//!
//!     fn read(&self, _: usize, _: Depth) -> Result<Transcript> {
//!         let usage = Usage { input: 9000, output: 200, cost: 0.03, ..Usage::default() };
//!         Ok(Transcript { steps: vec![Step { usage, ..Step::default() }], ..Transcript::default() })
//!     }
//! }
//!
//! let request = Request {
//!     name: "mine",
//!     plugins: &[],
//!     options: &Options::new(&[], &serde_json::Value::Null, ""),
//!     replaced_options: None,
//!     is_installed: false,
//!     env: &Environment::inside("/nowhere"),
//!     filter: Filter::default(),
//!     depth: Depth::Usage,
//!     scheme: None,
//!     rows: 10,
//! };
//! let report = survey(&OneSession([Listing::default()]), &request, &mut |_, _| {});
//! assert!(report.to_text().starts_with("Spent $0.03 in 1 session"));
//! ```

mod advice;
mod amount;
mod archive;
mod breakdown;
mod cause;
mod context;
mod examination;
mod forks;
mod growth;
mod preview;
mod prices;
#[cfg(test)]
mod properties;
mod rehearsal;
mod report;
mod request;
mod scheme;
mod selection;
mod setups;
mod show;
mod spend;
mod survey;
mod words;

pub use archive::{Archive, Depth, Listing, Step, Transcript};
pub use report::{Report, Skipped};
pub use request::Request;
pub use scheme::Scheme;
pub use selection::{Filter, parse_since};
pub use survey::survey;
