use super::Problem;

/// Finding a key's nearest known one takes time, and nobody reads a longer list.
const MAX_REPORTED: usize = 100;

/// Counts unknown keys, so that only the first are reported.
#[derive(Default)]
pub(super) struct UnknownKeys {
    count: usize,
    /// The place of the last reported one among the problems.
    last_reported: usize,
}

impl UnknownKeys {
    pub fn note(&mut self, problems: &mut Vec<Problem>, problem: impl FnOnce() -> Problem) {
        self.count += 1;
        if self.count <= MAX_REPORTED {
            self.last_reported = problems.len();
            problems.push(problem());
        }
    }

    /// Has the last report say how many keys go unreported, and returns that number.
    pub fn finish(self, problems: &mut [Problem]) -> usize {
        let unreported = self.count.saturating_sub(MAX_REPORTED);
        if unreported > 0 {
            problems[self.last_reported].message +=
                &format!(". Further unknown keys, not listed: {unreported}");
        }
        unreported
    }
}
