//! Recorded sessions, and what they would have cost with a bundle.

mod export;

use host_adapter::playback::{self, Bill, Conditions, Recorded};
use host_adapter::settings::Options;
use host_adapter::{Environment, Model, Prices, Registration, Runtime, Startup, Tariff};
use serde_json::Value;

pub use self::export::{ExportError, read_export};
use crate::OpenCode;

/// Dollars per million input tokens, and the multiple of that for output. Shares of a bill do not depend on them.
const INPUT_PRICE: f64 = 3.0;
const OUTPUT_MULTIPLE: f64 = 5.0;
/// Larger than any recorded session, so that none is changed for want of room.
const WINDOW: u64 = 400_000;

/// A provider's prices and cache, with a typical model of its and V1's fixed prompt for that model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Scheme {
    /// Any prefix is cached for an hour; reads cost 0.1
    Prefix,
    /// Cached at breakpoints for five minutes; reads cost 0.1 and writes 1.25
    Breakpoint,
}

impl Scheme {
    /// What sessions are played with under this scheme. The token counts are o200k's, on the real host.
    pub fn conditions(self) -> Conditions {
        let (id, tariff, fixed_tokens, spared_tokens) = match self {
            Self::Prefix => ("gpt-5.4", Tariff::PREFIX, 6849, 2686),
            Self::Breakpoint => ("claude-sonnet-4-6", Tariff::BREAKPOINT, 6922, 2858),
        };
        let [input, output, cache_read, cache_write] =
            [1.0, OUTPUT_MULTIPLE, tariff.read, tariff.write].map(|share| share * INPUT_PRICE);
        let prices = vec![Prices { above_tokens: 0, input, output, cache_read, cache_write }];
        let model = Model {
            id: id.into(),
            wire_id: id.into(),
            context_limit: Some(WINDOW),
            prices,
            ..Model::default()
        };
        Conditions { model, tariff, fixed_tokens, spared_tokens }
    }
}

/// The bill after each request of a session, with these plugins and `options`. It touches no file.
pub fn play(
    plugins: &[Registration],
    options: &Value,
    session: &[Recorded],
    conditions: &Conditions,
) -> Vec<Bill> {
    let env = Environment { is_rehearsal: true, ..Environment::inside("").with_dialect(&OpenCode) };
    let mut runtime =
        Runtime::start(plugins, &Options::new(plugins, options, "options"), &env, Startup::default());
    playback::play(&mut runtime, "recording", session, conditions)
}
