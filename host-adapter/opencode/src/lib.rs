//! Runs [`host_adapter`] plugins in OpenCode V1 and V2.
//!
//! A [`Bundle`] lists plugins and becomes a whole program: it writes its own OpenCode package, installs
//! it, and serves as the engine that the package's shims talk to.
//!
//! ```
//! use host_adapter_opencode::Bundle;
//!
//! let bundle = Bundle::new("mine", "1.0.0"); // then `.with::<MyPlugin>()` for each plugin
//! let folder = tempfile::tempdir()?;
//! bundle.write_package(folder.path())?;
//! assert!(folder.path().join("server.js").exists());
//! // A real `main` ends with `bundle.main()`.
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bundle;
mod cli;
mod config;
mod configure;
mod database;
mod doctor;
mod engine;
mod file_url;
mod files;
mod install;
mod notifier;
mod output;
mod package;
mod protocol;
mod recording;
mod report;
mod tools;

pub use bundle::Bundle;
pub use package::PackageError;
pub use tools::OpenCode;
