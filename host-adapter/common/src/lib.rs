//! What `host-adapter` and the plugins' libraries share. A library can use it without the adapter.
//!
//! Each host names its tools, and wraps their output, in its own way. Its [`Dialect`] reads those into a
//! [`ToolKind`], [`Change`]s and a [`Frame`], so that no plugin needs to know them.
//!
//! ```
//! use host_adapter_common::{Dialect, NoDialect, estimate_tokens};
//!
//! assert!(NoDialect.frame("1: fn main() {}").file.is_none(), "only a host can say that this is a file");
//! assert_eq!(estimate_tokens("test result: ok"), 4);
//! ```

mod compaction;
mod dialect;
mod figures;
mod frame;
mod prompt_cache;
mod tokens;
mod tool;

pub use compaction::Compaction;
pub use dialect::{Dialect, NoDialect};
pub use figures::{abbreviated, counted, dollars, grouped, percent};
pub use frame::{FileView, Frame, split_lines};
pub use prompt_cache::{Block, PromptCache, Reading, Tariff};
pub use tokens::estimate_tokens;
pub use tool::{Change, ChangeKind, ToolKind};
