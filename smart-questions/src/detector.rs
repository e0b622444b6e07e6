//! Finds the agent's recommendation in a request.

use crate::manual_words::ManualWords;
use crate::{DEFAULT_MANUAL_WORDS, Pick, Question, Selection};
use unicode_normalization::UnicodeNormalization;

/// The label endings that mean "recommended" unless others are configured.
pub const DEFAULT_MARKERS: [&str; 3] = ["[SQ:recommended]", "(Recommended)", "(Önerilen)"];

/// Anywhere in a request, in any letter case, this leaves the whole request to the user.
pub const MANUAL_MARKER: &str = "[SQ:manual]";

/// Why a list of markers cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidMarkers {
    /// The list is empty.
    #[error("expected at least one marker")]
    None,
    /// A marker is empty or only white space.
    #[error("expected a marker with visible text, since a blank one matches every label")]
    Blank,
}

/// Why a request gets no automatic answer. Questions are numbered from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LeftToUser {
    /// The request is empty.
    #[error("the request has no questions")]
    NoQuestions,
    /// The request holds [`MANUAL_MARKER`].
    #[error("the request is marked {MANUAL_MARKER}")]
    Manual,
    /// This question, or an option that would be chosen for it, has this one of the manual words.
    #[error("question {0} speaks of \"{1}\"")]
    ManualWord(usize, String),
    /// No label of this question is marked.
    #[error("question {0} has no recommendation")]
    NoRecommendation(usize),
    /// This single-choice question has several marked labels.
    #[error("question {0} takes one answer but recommends several")]
    SeveralRecommendations(usize),
    /// Two choices of this question share a marked label, so an answer would not say which is meant.
    #[error("question {0} uses a recommended label twice")]
    AmbiguousLabel(usize),
}

/// Recognises recommended labels by their ending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Detector {
    /// Canonical, not blank, and at least one.
    markers: Vec<String>,
    manual_words: ManualWords,
}

impl Default for Detector {
    fn default() -> Self {
        Self {
            markers: DEFAULT_MARKERS.map(canonical).into(),
            manual_words: ManualWords::new(DEFAULT_MANUAL_WORDS),
        }
    }
}

impl Detector {
    /// A detector for these label endings. The first is the one that the agent is asked to write.
    pub fn new(markers: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, InvalidMarkers> {
        let markers: Vec<_> = markers.into_iter().map(|marker| canonical(marker.as_ref())).collect();
        if markers.is_empty() {
            Err(InvalidMarkers::None)
        } else if markers.iter().any(String::is_empty) {
            Err(InvalidMarkers::Blank)
        } else {
            Ok(Self { markers, ..Self::default() })
        }
    }

    /// Replaces [`DEFAULT_MANUAL_WORDS`]. With none, no question is left to the user for its words.
    #[must_use]
    pub fn with_manual_words(self, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { manual_words: ManualWords::new(words), ..self }
    }

    /// The markers, in NFC.
    pub fn markers(&self) -> &[String] {
        &self.markers
    }

    /// The system line that teaches an agent the markers.
    pub fn instruction(&self) -> String {
        format!(
            "In the question tool, end recommended option labels with {}; a timer may pick them. Never mark a \
             destructive, irreversible or approval-needing choice, not with (Recommended) either; put \
             {MANUAL_MARKER} in such a question.",
            self.markers[0]
        )
    }

    /// `label` in NFC without its marker, or `None` if it is not recommended.
    pub fn unmarked(&self, label: &str) -> Option<String> {
        let label = canonical(label);
        self.markers
            .iter()
            .find_map(|marker| label.strip_suffix(marker))
            .map(|rest| rest.trim_end().to_owned())
    }

    /// The answers to a request, if every one of its questions has a clear recommendation.
    pub fn select(&self, questions: &[Question]) -> Result<Selection, LeftToUser> {
        if questions.is_empty() {
            return Err(LeftToUser::NoQuestions);
        }
        let manual = MANUAL_MARKER.to_ascii_lowercase();
        if questions.iter().flat_map(Question::texts).any(|text| text.to_ascii_lowercase().contains(&manual))
        {
            return Err(LeftToUser::Manual);
        }
        let picks = questions.iter().zip(1..).map(|(question, number)| self.pick(question, number));
        picks.collect::<Result<_, _>>().map(Selection)
    }

    fn pick(&self, question: &Question, number: usize) -> Result<Pick, LeftToUser> {
        let all = question.choices.iter().map(|choice| &choice.label);
        let labels: Vec<String> = all.filter(|label| self.unmarked(label).is_some()).cloned().collect();
        let distinct: std::collections::HashSet<_> = labels.iter().map(|label| canonical(label)).collect();
        match labels.len() {
            0 => Err(LeftToUser::NoRecommendation(number)),
            count if count > distinct.len() => Err(LeftToUser::AmbiguousLabel(number)),
            2.. if !question.multiple => Err(LeftToUser::SeveralRecommendations(number)),
            _ => match self.manual_word_in(question) {
                Some(word) => Err(LeftToUser::ManualWord(number, word.to_owned())),
                None => Ok(Pick { question: question.text.clone(), labels }),
            },
        }
    }

    fn manual_word_in(&self, question: &Question) -> Option<&str> {
        let mut texts = vec![question.header.clone(), question.text.clone()];
        for choice in &question.choices {
            if let Some(label) = self.unmarked(&choice.label) {
                texts.extend([label, choice.description.clone()]);
            }
        }
        texts.iter().find_map(|text| self.manual_words.find_in(text))
    }
}

fn canonical(text: &str) -> String {
    text.trim_end().nfc().collect()
}
