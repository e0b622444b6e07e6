//! Ids for new messages, in the shape that both hosts give their own.

use host_adapter::MessageIds;

/// The hosts put a counter in the lowest bits, and keep 48 bits in all.
const COUNTER_BITS: u32 = 12;
const KEPT_BITS: u32 = 48;
const RANDOM_CHARS: usize = 14;

/// Its ids sort by the time of their making.
pub(super) fn generator() -> MessageIds {
    let mut last = 0;
    Box::new(move |now| {
        last = (now << COUNTER_BITS).max(last + 1);
        let random: String = std::iter::repeat_with(fastrand::alphanumeric).take(RANDOM_CHARS).collect();
        format!("msg_{:012x}{random}", last % (1 << KEPT_BITS))
    })
}
