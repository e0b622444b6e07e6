//! The sidebar.

use host_adapter::{Panel, Place, Row, Tone, abbreviated, dollars, percent};

use crate::{Bill, Status};

/// From this share of the window, in percent, the model is urged to fold.
const FULL_CONTEXT: u64 = 75;

pub(super) fn of(status: &Status, is_off: bool) -> Panel {
    let mut rows = vec![cost(&status.bill)];
    rows.extend(saving(&status.bill));
    let shortened = status.counts.shortened + status.counts.calls_left_out + status.counts.folds;
    rows.push(Row::text("Shortened", shortened));
    if let Some(fill) = status.fill() {
        let tone = if fill >= FULL_CONTEXT { Tone::Warning } else { Tone::Plain };
        rows.push(Row::text("Context", format!("{fill}%")).toned(tone).beside());
    }
    if status.store_problem.is_some() {
        rows.push(Row::text("Store", "unusable").toned(Tone::Warning));
    }
    Panel::new(if is_off { "Headroom (off)" } else { "Headroom" }, Place::Sidebar, rows)
}

fn cost(bill: &Bill) -> Row {
    let amount = match bill.dollars == 0.0 && bill.tokens > 0 {
        true => format!("{} tokens, no price", abbreviated(bill.tokens as f64)),
        false => dollars(bill.dollars),
    };
    Row::text("Session", if bill.is_partial { amount + " + earlier turns" } else { amount })
}

fn saving(bill: &Bill) -> Option<Row> {
    let share = bill.saved_share()?;
    let (label, amount) = match (share >= 0.0, bill.dollars > 0.0) {
        (true, true) => ("Saved", format!("{} ({})", dollars(bill.saved_dollars), percent(share))),
        (true, false) => ("Saved", format!("{} of the input", percent(share))),
        (false, true) => ("Cost", format!("{} extra", dollars(-bill.saved_dollars))),
        (false, false) => ("Cost", format!("{} extra input", percent(-share))),
    };
    let tone = if share > 0.0 { Tone::Good } else { Tone::Muted };
    Some(Row::text(label, format!("{amount}, estimated")).toned(tone))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_leads_with_the_cost_and_the_saving() {
        let priced = Bill { dollars: 0.93, tokens: 500_000, input_cost: 90_000.0, ..Bill::default() };
        let unpriced = Bill { dollars: 0.0, ..priced };
        let panels = [
            Bill::default(),
            Bill { saved_dollars: 0.42, ..priced },
            Bill { saved_dollars: -0.01, is_partial: true, ..priced },
            Bill { saved_input_cost: 30_000.0, ..unpriced },
            Bill { saved_input_cost: -2000.0, ..unpriced },
        ]
        .map(|bill| of(&Status { bill, context: 12, window: 100, ..Status::default() }, false).to_text(0));
        insta::assert_snapshot!(panels.join("\n"));
    }
}
