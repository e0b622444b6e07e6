/// The first line of the instruction.
pub const MARKER: &str = "[concise-communication]";

const ARTIFACTS: &str = "Code, docs, commits and other task artifacts keep their full detail.";

/// How much the agent says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "plugin", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
#[cfg_attr(feature = "plugin", serde(rename_all = "lowercase"))]
pub enum Level {
    /// Results only.
    #[default]
    Compact,
    /// Results, decisions and blockers, with brief reasons.
    Balanced,
    /// Context, explanations and options, in prose.
    Expansive,
}

impl Level {
    /// The name that users type.
    pub fn name(self) -> &'static str {
        match self {
            Self::Compact => "compact",
            Self::Balanced => "balanced",
            Self::Expansive => "expansive",
        }
    }

    /// The instruction for this level, marker included.
    pub fn instruction(self) -> String {
        let policy = match self {
            Self::Compact => {
                "Report results only: no preamble, praise, summaries, optional detail, or narration of \
                 intentions or tool work. Stay silent during routine work. Use three lines at most unless \
                 correctness needs more."
            }
            Self::Balanced => {
                "Report results, decisions, blockers, surprises and requests for input, with brief reasons \
                 where they matter. Do not narrate routine tool work."
            }
            Self::Expansive => {
                "Give context, explanations and options, in natural prose rather than terse lists."
            }
        };
        format!("{MARKER}\nLevel: {}\n{policy} {ARTIFACTS}", self.name())
    }
}

/// Whether any segment of a system prompt already holds the instruction.
pub fn is_present(segments: &[impl AsRef<str>]) -> bool {
    segments.iter().any(|segment| segment.as_ref().contains(MARKER))
}

/// Puts the instruction directly after the primary segment, unless it is present. Says whether it did.
pub fn inject(segments: &mut Vec<String>, level: Level) -> bool {
    let is_missing = !is_present(segments);
    if is_missing {
        segments.insert(segments.len().min(1), level.instruction());
    }
    is_missing
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instructions() {
        let all = [Level::Compact, Level::Balanced, Level::Expansive].map(Level::instruction);
        insta::assert_snapshot!(all.join("\n\n"));
    }

    #[test]
    fn an_empty_prompt_gets_the_instruction_alone() {
        let mut segments = Vec::new();
        assert!(inject(&mut segments, Level::Compact));
        assert_eq!(segments, [Level::Compact.instruction()]);
    }

    #[test]
    fn a_marker_anywhere_leaves_the_prompt_alone() {
        let before = vec!["primary".to_owned(), "rules".to_owned(), format!("someone else's {MARKER} text")];
        let mut after = before.clone();
        assert!(!inject(&mut after, Level::Expansive));
        assert_eq!(after, before);
    }
}
