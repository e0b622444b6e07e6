//! Results, printed as Markdown or as JSON.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
pub struct Table {
    pub title: String,
    /// Objects with the same keys.
    pub rows: Vec<Value>,
}

impl Table {
    pub fn new(title: impl Into<String>, rows: impl IntoIterator<Item = Value>) -> Self {
        Self { title: title.into(), rows: rows.into_iter().collect() }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys: Vec<_> =
            self.rows.first().and_then(Value::as_object).into_iter().flat_map(|row| row.keys()).collect();
        let column = |key: &&String| {
            let cells: Vec<_> = [key.replace('_', " ")]
                .into_iter()
                .chain(self.rows.iter().map(|row| cell(&row[key])))
                .collect();
            let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or_default();
            let is_text = self.rows[0][key].is_string();
            let mut cells: Vec<_> = cells
                .iter()
                .map(|cell| if is_text { format!("{cell:<width$}") } else { format!("{cell:>width$}") })
                .collect();
            cells.insert(1, "-".repeat(width));
            cells
        };
        let columns: Vec<_> = keys.iter().map(column).collect();
        writeln!(f, "{}\n", self.title)?;
        (0..self.rows.len() + 2).try_for_each(|line| {
            writeln!(
                f,
                "| {} |",
                columns.iter().map(|column| column[line].as_str()).collect::<Vec<_>>().join(" | ")
            )
        })
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => "-".into(),
        _ => value.as_u64().map_or_else(|| value.to_string(), grouped),
    }
}

pub fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}
