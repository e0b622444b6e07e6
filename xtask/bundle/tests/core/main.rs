//! The adapter and concise on real hosts.

#![cfg(test)]

mod concise;
mod node;

use rig::Bundle;

fn bundle() -> Bundle {
    Bundle::from_binary(env!("CARGO_BIN_EXE_frugal"))
}
