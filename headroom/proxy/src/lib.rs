//! A blocking client for the Headroom compression proxy, which it can also start.
//!
//! ```
//! use std::time::Duration;
//! use headroom_proxy::{Proxy, ProxyUrl};
//!
//! # let scripted = rig::ScriptedProxy::start();
//! # let address = scripted.url();
//! let url: ProxyUrl = address.parse()?;
//! assert!(url.is_loopback());
//! let proxy = Proxy::new(url, Duration::from_secs(10));
//!
//! let log = "GET /health 200\n".repeat(500);
//! let short = proxy.compress("bash", &log)?.expect("the proxy shortens a log");
//! assert!(short.len() < log.len());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The proxy forgets originals after half an hour and gives no hash at all for some short forms, so keep
//! your own copy. Text goes only to the given address: proxy variables in the environment are ignored,
//! redirects are not followed, and nothing is sent until the server has identified itself as Headroom.

mod autostart;
mod client;
mod owned_process;
mod url;

pub use autostart::Autostart;
pub use client::{Error, Proxy};
pub use url::{InvalidUrl, ProxyUrl};
