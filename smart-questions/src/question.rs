//! What the agent asks, and what is picked for it.

/// One question of a request.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Question {
    /// A short title.
    pub header: String,
    /// The question itself.
    pub text: String,
    /// Whether several choices may be taken.
    pub multiple: bool,
    /// The choices on offer.
    pub choices: Vec<Choice>,
}

/// One possible answer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choice {
    /// The text that is given as the answer.
    pub label: String,
    /// What taking it means.
    pub description: String,
}

impl Question {
    /// A question that takes one of `labels`.
    pub fn single(text: impl Into<String>, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let choices = labels.into_iter().map(|label| Choice { label: label.into(), ..Choice::default() });
        Self { text: text.into(), choices: choices.collect(), ..Self::default() }
    }

    /// A question that takes any number of `labels`.
    pub fn multiple(text: impl Into<String>, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { multiple: true, ..Self::single(text, labels) }
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &String> {
        let choices = self.choices.iter().flat_map(|choice| [&choice.label, &choice.description]);
        [&self.header, &self.text].into_iter().chain(choices)
    }
}

/// The recommended answer to one question.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pick {
    /// The question's text.
    pub question: String,
    /// The labels exactly as the agent wrote them, marker included.
    pub labels: Vec<String>,
}

/// The recommended answers to a whole request, in the order of its questions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection(pub Vec<Pick>);

impl Selection {
    /// One list of labels for each question.
    pub fn labels(&self) -> Vec<Vec<String>> {
        self.0.iter().map(|pick| pick.labels.clone()).collect()
    }

    /// The result for the model, in place of one that says the user answered.
    pub fn report(&self) -> String {
        let picks: Vec<_> = self
            .0
            .iter()
            .map(|pick| format!("\"{}\"=\"{}\"", pick.question, pick.labels.join(", ")))
            .collect();
        format!(
            "The user did not answer, so a timer chose your recommendation: {}. This is not the user's approval: \
             go on, but do nothing destructive or irreversible because of it.",
            picks.join(", ")
        )
    }
}
