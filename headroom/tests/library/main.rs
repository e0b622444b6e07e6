//! The library, driven by a simulated host and provider.

mod bill;
mod folds;
mod formats;
mod properties;
mod schedule;
mod search;
mod shortening;
#[path = "../simulation/mod.rs"]
mod simulation;
mod store;
