//! How many tokens a short form may use.

pub(crate) use host_adapter_common::estimate_tokens as estimate;

/// The tokens that a short form aims at, marker included: more than its share when the output is small.
pub(crate) fn budget(original: usize) -> usize {
    let floor = (original * 2 / 5).min(310);
    let share = (original / 10).min(320 + original / 25).min(1_500);
    floor.max(share)
}
