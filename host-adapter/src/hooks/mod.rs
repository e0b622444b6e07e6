//! What each hook is given and what it returns.

mod attempt;
mod command;
mod edit;
mod history;
mod model;
mod prompt;
mod question;
mod request;
mod system;
mod tool;

pub use attempt::*;
pub use command::*;
pub use edit::*;
pub use history::*;
pub use model::*;
pub use prompt::*;
pub use question::*;
pub use request::*;
pub use system::*;
pub use tool::*;
