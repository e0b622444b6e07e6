//! The README's chart of context size and bill by turn.

use std::path::Path;

use crate::bill::{INPUT_PRICE, Prices, Reading};
use crate::conversation::Readings;

const PLOT_WIDTH: f64 = 270.0;
const PLOT_HEIGHT: f64 = 190.0;
const LINES: [(&str, &str); 2] = [("OpenCode", "#6e7781"), ("with Frugal", "#0969da")];

pub fn write(file: &Path, bare: &Readings, frugal: &Readings, prices: Prices) {
    let by_turn = |value: &dyn Fn(&[Reading]) -> f64| {
        [bare, frugal].map(|run| {
            let turns = 0..=run.0.last().map_or(0, |last| last.turn);
            turns.map(|turn| value(&run.0[..run.0.partition_point(|reading| reading.turn <= turn)])).collect()
        })
    };
    let context = by_turn(&|so_far| so_far.last().map_or(0.0, |last| last.total as f64 / 1000.0));
    let bill = by_turn(&|so_far| so_far.iter().map(|reading| reading.dollars(prices)).sum());
    let context = panel(60, "Context, in tokens", &context, |value| format!("{value:.0}k"));
    let bill = panel(490, "Input bill so far", &bill, |value| format!("${value:.2}"));
    let (read, write) = prices.read_and_write();
    let svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 860 310" width="860" height="310" font-family="system-ui, sans-serif" font-size="13" fill="#24292f">
<title>Context size and input bill by turn, without and with Frugal</title>
<rect width="860" height="310" rx="6" fill="#fff"/>
{context}{bill}<text x="430" y="298" text-anchor="middle" font-size="11" fill="#57606a">Scripted model that never retrieves; simulated cache; ${INPUT_PRICE} per million input tokens, cache reads at {read} and writes at {write} of that.</text>
</svg>
"##
    );
    super::save(file, &svg);
}

fn panel(left: u32, title: &str, series: &[Vec<f64>; 2], label: fn(f64) -> String) -> String {
    let highest = series.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
    let step = round_up(highest / 5.0);
    let (ticks, turns) = ((highest / step).ceil(), series[0].len() - 1);
    let x = |turn: usize| turn as f64 / turns as f64 * PLOT_WIDTH;
    let y = |value: f64| (1.0 - value / (step * ticks)) * PLOT_HEIGHT;

    let mut parts = vec![format!(r#"<text y="-18" font-size="15" font-weight="600">{title}</text>"#)];
    for value in (0..=ticks as u32).map(|tick| f64::from(tick) * step) {
        let (y, label) = (y(value), label(value));
        parts.push(format!(r##"<path d="M0 {y:.1}h{PLOT_WIDTH}" stroke="#e1e4e8"/><text x="-8" y="{y:.1}" dy="4" text-anchor="end">{label}</text>"##));
    }
    for turn in (0..=turns).step_by(round_up(turns as f64 / 5.0).ceil() as usize) {
        parts.push(format!(
            r#"<text x="{:.1}" y="{PLOT_HEIGHT}" dy="18" text-anchor="middle">{turn}</text>"#,
            x(turn)
        ));
    }
    parts.push(format!(
        r#"<text x="{}" y="{PLOT_HEIGHT}" dy="36" text-anchor="middle">turn</text>"#,
        PLOT_WIDTH / 2.0
    ));
    for (values, (name, colour)) in series.iter().zip(LINES) {
        let points: Vec<_> = values
            .iter()
            .enumerate()
            .map(|(turn, value)| format!("{:.1},{:.1}", x(turn), y(*value)))
            .collect();
        let (points, top, last, right) =
            (points.join(" "), y(values[turns]), label(values[turns]), PLOT_WIDTH + 8.0);
        parts.push(format!(r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2.5" stroke-linejoin="round"/>"#));
        parts.push(format!(r#"<text x="{right}" y="{top:.1}" fill="{colour}">{name}<tspan x="{right}" dy="15" font-weight="600">{last}</tspan></text>"#));
    }
    format!("<g transform=\"translate({left} 48)\">\n{}\n</g>\n", parts.join("\n"))
}

/// The next of 1, 2, 5, 10, 20 and so on.
fn round_up(value: f64) -> f64 {
    let power = 10_f64.powf(value.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|digit| digit * power)
        .into_iter()
        .find(|round| *round >= value)
        .unwrap_or(10.0 * power)
}
