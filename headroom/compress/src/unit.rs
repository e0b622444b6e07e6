//! What recognisers offer to the selector.

use crate::{crop::Crop, tally::List};

/// Why a unit is offered. The selector takes classes in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    /// How a run ended: its totals, its exit status and the step that failed.
    Verdict,
    /// A count of what a region holds, or a table's header.
    Summary,
    /// The first failure of each kind.
    Failure,
    /// A failure's message, compared values and location.
    Cause,
    /// A top-level definition, a changed file, or the one thing that an output lists.
    Outline,
    /// What a failed job printed last.
    LastWords,
    /// A failure of a kind that is shown already.
    FurtherFailure,
    Heading,
    /// A line, row or value that differs from the many around it.
    Unusual,
    /// A method, or the like one level into an outline.
    Member,
    /// The first warning of each kind.
    Warning,
    /// The cause of a further failure.
    FurtherCause,
    /// What stands around something more important.
    Context,
    /// An example of the ordinary.
    Sample,
    /// What is shown only to use spare room.
    Filler,
}

impl Class {
    pub const ALL: [Self; 15] = [
        Self::Verdict,
        Self::Summary,
        Self::Failure,
        Self::Cause,
        Self::Outline,
        Self::LastWords,
        Self::FurtherFailure,
        Self::Heading,
        Self::Unusual,
        Self::Member,
        Self::Warning,
        Self::FurtherCause,
        Self::Context,
        Self::Sample,
        Self::Filler,
    ];

    /// A unit is taken while the short form stays within this percentage of the budget. What a reader would
    /// otherwise have to retrieve may overdraw it, and what is merely nice to have may not fill it.
    pub fn limit_percent(self) -> usize {
        match self {
            Self::Verdict => 250,
            Self::Summary | Self::Failure | Self::Cause | Self::Outline | Self::LastWords => 165,
            Self::FurtherFailure | Self::Heading => 140,
            Self::Unusual | Self::Member | Self::Warning | Self::FurtherCause => 120,
            Self::Context => 100,
            Self::Sample => 85,
            Self::Filler => 60,
        }
    }
}

/// A line, or part of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub line: usize,
    pub crop: Crop,
}

/// Text that is computed from every line that it covers.
pub(crate) enum Note {
    /// Stands at the end of the unit's first line.
    Remark(String),
    /// Stands after the region.
    Footer(String),
    /// A footer that names as many items as fit, and counts the rest.
    List(List),
}

/// What is shown all together or not at all.
#[derive(Default)]
pub(crate) struct Unit {
    /// The unit's own span, then those that it cannot be shown without.
    pub spans: Vec<Span>,
    pub note: Option<Note>,
    /// It is taken only if this line is shown.
    pub only_with: Option<usize>,
    /// It is passed over if the lines shown have said the same.
    pub must_be_new: bool,
}

impl Unit {
    pub fn line(line: usize, crop: Crop) -> Self {
        Self { spans: vec![Span { line, crop }], ..Self::default() }
    }

    pub fn lines(lines: impl IntoIterator<Item = usize>, crop: Crop) -> Self {
        Self::default().with(lines, crop)
    }

    pub fn footer(text: String) -> Self {
        Self { note: Some(Note::Footer(text)), ..Self::default() }
    }

    pub fn list(list: List) -> Self {
        Self { note: Some(Note::List(list)), ..Self::default() }
    }

    /// Adds lines that it cannot be shown without, such as its heading.
    pub fn with(mut self, lines: impl IntoIterator<Item = usize>, crop: Crop) -> Self {
        self.spans.extend(lines.into_iter().map(|line| Span { line, crop }));
        self
    }

    pub fn only_with(self, line: impl Into<Option<usize>>) -> Self {
        Self { only_with: line.into(), ..self }
    }

    pub fn if_new(self) -> Self {
        Self { must_be_new: true, ..self }
    }

    pub fn remark(self, text: String) -> Self {
        Self { note: Some(Note::Remark(text)), ..self }
    }
}
