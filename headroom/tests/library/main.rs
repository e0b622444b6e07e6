//! The library, driven by a simulated host and provider.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod bill;
mod deletion;
mod documents;
mod first_send;
mod folds;
mod forks;
mod formats;
mod layout;
mod old_calls;
mod projects;
mod properties;
mod reasoning;
mod schedule;
mod search;
mod shortening;
#[path = "../simulation/mod.rs"]
mod simulation;
mod store;
mod waiting;
