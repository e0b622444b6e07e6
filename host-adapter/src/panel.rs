use serde::Serialize;
use ts_rs::TS;

use crate::{Millis, printable};

/// A titled list of rows that the host draws in its own theme.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Panel {
    /// Its heading.
    pub title: String,
    /// Where it goes.
    pub place: Place,
    /// Its content.
    pub rows: Vec<Row>,
    /// Whether key presses and pastes are reported as [`Event::Input`](crate::Event::Input) while it shows.
    pub watches_input: bool,
}

/// Where a panel goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Place {
    /// The sidebar, which a narrow terminal hides.
    Sidebar,
    /// Next to where the user types or answers, at any width.
    Composer,
}

/// A label and its value, on one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    /// May be empty.
    pub label: String,
    /// The value.
    pub value: Cell,
    /// The value's colour.
    pub tone: Tone,
    /// Whether it stands on the line of the row before, where there is room.
    pub is_beside: bool,
}

/// A row's value. Clocks tick on screen, with no call of the plugin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Cell {
    /// Plain text.
    Text(String),
    /// The time since this moment, as `2m 5s`.
    Since(Millis),
    /// The time left until this moment, as `2m 5s`.
    Until(Millis),
}

/// A colour of the host's theme.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Tone {
    /// Ordinary text.
    Plain,
    /// Less important text.
    Muted,
    /// Good news.
    Good,
    /// Needs attention.
    Warning,
}

impl Panel {
    /// A panel that does not watch for input.
    pub fn new(title: impl Into<String>, place: Place, rows: Vec<Row>) -> Self {
        Self { title: title.into(), place, rows, watches_input: false }
    }

    /// The panel as lines of text, with its clocks stopped at `now`.
    pub fn to_text(&self, now: Millis) -> String {
        let row = |row: &Row| {
            let value = match &row.value {
                Cell::Text(text) => text.clone(),
                Cell::Since(start) => format!("{}s", now.saturating_sub(*start) / 1000),
                Cell::Until(end) => format!("{}s", end.saturating_sub(now).div_ceil(1000)),
            };
            format!("{}  {}", if row.is_beside { "" } else { "\n" }, format!("{} {value}", row.label).trim())
        };
        self.title.clone() + &self.rows.iter().map(row).collect::<String>()
    }

    pub(crate) fn make_printable(&mut self) {
        self.title = printable(&self.title);
        for row in &mut self.rows {
            row.label = printable(&row.label);
            if let Cell::Text(text) = &mut row.value {
                *text = printable(text);
            }
        }
    }
}

impl Row {
    /// A row in the plain tone.
    pub fn new(label: impl Into<String>, value: Cell) -> Self {
        Self { label: label.into(), value, tone: Tone::Plain, is_beside: false }
    }

    /// A row of text in the plain tone.
    pub fn text(label: impl Into<String>, value: impl ToString) -> Self {
        Self::new(label, Cell::Text(value.to_string()))
    }

    /// The same row in another tone.
    #[must_use]
    pub fn toned(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    /// The same row, on the line of the one before.
    #[must_use]
    pub fn beside(self) -> Self {
        Self { is_beside: true, ..self }
    }
}
