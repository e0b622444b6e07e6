//! The adapter's own behaviour on real hosts, seen through a plugin that misbehaves on demand.

#![cfg(test)]

mod faults;
mod hooks;

use rig::{Builder, Bundle, Host, Version, json};

fn bundle() -> Bundle {
    Bundle::from_binary(env!("CARGO_BIN_EXE_probe"))
}

fn host(version: Version) -> Builder {
    Host::builder(version).plugin(bundle(), json!({}))
}
