//! How many tokens a short form aims at, marker included.

pub(crate) use host_adapter_common::estimate_tokens as estimate;

/// A tenth of a small output could not hold one failure, so it may use this many tokens…
const SMALL_OUTPUT_TOKENS: usize = 310;
/// …but no more than this share of its own.
const SMALL_OUTPUT_PERCENT: usize = 40;
/// The share of its tokens that an output is meant to be left with.
const USUAL_PERCENT: usize = 10;
/// What a long output has to say grows more slowly than its length.
const LONG_OUTPUT_PERCENT: usize = 4;
/// Beyond this, retrieving a part serves better than a longer summary.
const MAX_TOKENS: usize = 1_500;
/// A failed run is read for its details, which a retrieval would cost a request to get.
const MAX_FAILED_RUN_TOKENS: usize = 1_800;
/// A CI job nests several tools, each with its own account of the failure. A small one gets twice the room, too.
const MAX_FAILED_JOB_TOKENS: usize = 2_250;
/// With this many tokens, lines need not be cropped to fit more of them.
const AMPLE_TOKENS: usize = 800;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    Clean,
    FailedRun,
    FailedJob,
}

pub(crate) fn for_output(tokens: usize, outcome: Outcome) -> usize {
    let percent = |percent: usize| tokens * percent / 100;
    let least = SMALL_OUTPUT_TOKENS.min(percent(SMALL_OUTPUT_PERCENT));
    let usual = percent(USUAL_PERCENT);
    let aim = match outcome {
        Outcome::Clean => usual.min(SMALL_OUTPUT_TOKENS + percent(LONG_OUTPUT_PERCENT)).min(MAX_TOKENS),
        Outcome::FailedRun => usual.min(MAX_FAILED_RUN_TOKENS),
        Outcome::FailedJob => usual.max((2 * SMALL_OUTPUT_TOKENS).min(2 * usual)).min(MAX_FAILED_JOB_TOKENS),
    };
    aim.max(least)
}

pub(crate) fn is_ample(budget: usize) -> bool {
    budget >= AMPLE_TOKENS
}

/// The parts of a budget that notes may take, so that they leave room for lines.
pub(crate) mod part {
    /// For the counts by file of a search, which are most of what it found.
    pub fn for_hits(budget: usize) -> usize {
        budget / 2
    }

    /// For a list of names, folders or files.
    pub fn for_list(budget: usize) -> usize {
        budget / 3
    }

    /// For the counts and ranges of columns.
    pub fn for_columns(budget: usize) -> usize {
        budget / 4
    }

    /// For counts that only add to an outline.
    pub fn for_aside(budget: usize) -> usize {
        budget / 8
    }
}
