//! Fixed prices, under which different people's sessions can be compared.

use host_adapter::{Model, Prices, Tariff};

use crate::amount::TYPICAL_INPUT_PRICE;
use crate::prices::TYPICAL_OUTPUT_MULTIPLE;

/// Larger than any recorded session, so that none is changed for want of room.
pub(crate) const WINDOW: u64 = 400_000;

/// A kind of provider, with a typical model of its.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Scheme {
    /// gpt-5.4: any prefix is cached for an hour, and reads cost 0.1
    Prefix,
    /// claude-sonnet-4-6: cached at breakpoints for five minutes; reads cost 0.1 and writes 1.25
    Breakpoint,
}

impl Scheme {
    /// The name of its model.
    pub fn model_name(self) -> &'static str {
        match self {
            Self::Prefix => "gpt-5.4",
            Self::Breakpoint => "claude-sonnet-4-6",
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Prefix => "prefix",
            Self::Breakpoint => "breakpoint",
        }
    }

    pub(crate) fn tariff(self) -> Tariff {
        match self {
            Self::Prefix => Tariff::PREFIX,
            Self::Breakpoint => Tariff::BREAKPOINT,
        }
    }

    pub(crate) fn model(self) -> Model {
        let Tariff { read, write, .. } = self.tariff();
        let [input, output, cache_read, cache_write] =
            [1.0, TYPICAL_OUTPUT_MULTIPLE, read, write].map(|share| share * TYPICAL_INPUT_PRICE * 1e6);
        Model {
            id: self.model_name().into(),
            wire_id: self.model_name().into(),
            context_limit: Some(WINDOW),
            prices: vec![Prices { above_tokens: 0, input, output, cache_read, cache_write }],
            ..Model::default()
        }
    }
}
