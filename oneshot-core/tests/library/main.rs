//! The library, and the plugin on a fake host.

#[cfg(feature = "plugin")]
mod budgets;
mod loops;
mod outages;
#[cfg(feature = "plugin")]
mod plugin;
mod replies;
mod small_parts;
mod streams;
mod traffic;

use proptest::test_runner::{Config, RngSeed};

fn quick() -> Config {
    Config { cases: 128, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
