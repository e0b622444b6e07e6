//! The page's charts, as inline SVG. Colours come from the classes in `page.css`.

use host_adapter::{abbreviated, dollars};
use jiff::civil::Date;
use maud::{Markup, html};

use crate::Report;
use crate::cause::Cause;
use crate::growth::{Growth, LAYERS, Point, layer_of};
use crate::spend::Spend;
use crate::words::count;

const WIDTH: f64 = 860.0;
const HEIGHT: f64 = 230.0;
/// The room around the plot, for the labels and the marks of cache misses.
const LEFT: f64 = 64.0;
const TOP: f64 = 20.0;
const BOTTOM: f64 = 24.0;
const GRID_LINES: f64 = 6.0;
const MOST_LABELS: usize = 6;
/// The share of its slot that a day's bar fills, and its least and greatest width.
const BAR_FILL: f64 = 0.8;
const BAR_WIDTHS: (f64, f64) = (1.5, 60.0);

/// Equal slots from left to right, and values from zero up.
struct Plot {
    slots: usize,
    /// The value between two grid lines, and how many of those the plot is high.
    step: f64,
    steps: u32,
}

impl Plot {
    fn new(slots: usize, highest: f64) -> Self {
        let rough = highest / GRID_LINES;
        let magnitude = 10_f64.powf(rough.log10().floor());
        let step =
            [1.0, 2.0, 5.0].into_iter().find(|step| step * magnitude >= rough).unwrap_or(10.0) * magnitude;
        Self { slots, step, steps: (highest / step).ceil() as u32 }
    }

    fn x(&self, slot: f64) -> f64 {
        tenths(LEFT + (WIDTH - LEFT) * slot / self.slots as f64)
    }

    fn y(&self, value: f64) -> f64 {
        tenths(HEIGHT - BOTTOM - (HEIGHT - BOTTOM - TOP) * value / (self.step * f64::from(self.steps)))
    }

    fn frame(
        &self,
        name: &str,
        value: fn(f64) -> String,
        slot: impl Fn(usize) -> String,
        marks: Markup,
    ) -> Markup {
        html! {
            svg.chart viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label=(name) {
                @for level in (0..=self.steps).map(|line| f64::from(line) * self.step) {
                    line.grid x1=(LEFT) x2=(WIDTH) y1=(self.y(level)) y2=(self.y(level)) {}
                    text.value x=(LEFT) y=(self.y(level)) dx="-6" dy="4" { (value(level)) }
                }
                @for at in (0..self.slots).step_by(self.slots.div_ceil(MOST_LABELS)) {
                    // A label is centred on its slot, so one at the very end would be cut.
                    @if self.x(at as f64 + 0.5) < WIDTH - LEFT / 2.0 {
                        text.slot x=(self.x(at as f64 + 0.5)) y=(HEIGHT) dy="-6" { (slot(at)) }
                    }
                }
                (marks)
            }
        }
    }
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

pub(super) fn days(report: &Report) -> Markup {
    html! {
        (days_by(report, "Cost by day", |spend| spend.usage.cost, dollars))
        (days_by(report, "Tokens with no price, by day", |spend| spend.unpriced_tokens as f64, abbreviated))
    }
}

fn days_by(report: &Report, name: &str, value: fn(&Spend) -> f64, written: fn(f64) -> String) -> Markup {
    let highest = report.days.values().map(value).fold(0.0, f64::max);
    let (Some(&first), Some(&last)) = (report.days.keys().next(), report.days.keys().next_back()) else {
        return html! {};
    };
    if highest == 0.0 {
        return html! {};
    }
    let slot_of = |day: Date| (day - first).get_days() as usize;
    let plot = Plot::new(slot_of(last) + 1, highest);
    let width = tenths((BAR_FILL * (WIDTH - LEFT) / plot.slots as f64).clamp(BAR_WIDTHS.0, BAR_WIDTHS.1));
    let bars = html! {
        @for (day, spend) in report.days.iter().filter(|(_, spend)| value(spend) > 0.0) {
            @let (left, top) = (plot.x(slot_of(*day) as f64 + 0.5) - width / 2.0, plot.y(value(spend)));
            rect.day x=(tenths(left)) y=(top) width=(width) height=(tenths(plot.y(0.0) - top)) {
                title { (day) ": " (written(value(spend))) ", " (count(spend.requests, "request")) }
            }
        }
    };
    let label = |slot: usize| first.saturating_add(jiff::Span::new().days(slot as i64)).to_string();
    html! { h3 { (name) } (plot.frame(name, written, label, bars)) }
}

/// One row of the chart by cause. `length` is from 0 to 1.
pub(super) fn bar(cause: &Cause, length: f64) -> Markup {
    let class = match cause {
        Cause::Input(content) => format!("layer{}", layer_of(content)),
        Cause::Miss(_) => "miss".into(),
        Cause::Summarising | Cause::Reasoning | Cause::Output => "written".into(),
    };
    html! { svg aria-hidden="true" { rect class=(class) width={ (tenths(100.0 * length).max(0.0)) "%" } height="100%" {} } }
}

pub(super) fn legend() -> Markup {
    html! {
        p.legend {
            @for (layer, name) in LAYERS.iter().enumerate() { span { i class={ "layer" (layer) } {} (name) } }
            span { i.miss.round {} "cache miss" }
        }
    }
}

pub(super) fn growth(Growth(points): &Growth) -> Markup {
    let height =
        |point: &Point, layers: usize| point.layers[..layers].iter().copied().map(f64::from).sum::<f64>();
    let highest = points.iter().map(|point| height(point, LAYERS.len())).fold(1.0, f64::max);
    let plot = Plot::new(points.len(), highest);
    let outline = |layers: usize| {
        let step = |(at, point)| format!("V{}H{}", plot.y(height(point, layers)), plot.x(at as f64 + 1.0));
        format!("M{LEFT} {0}{1}V{0}Z", plot.y(0.0), points.iter().enumerate().map(step).collect::<String>())
    };
    let marks = html! {
        // Each layer is drawn down to the axis, and the lower ones cover it.
        @for layer in (0..LAYERS.len()).rev().filter(|layer| points.iter().any(|it| it.layers[*layer] > 0)) {
            path class={ "layer" (layer) } d=(outline(layer + 1)) {}
        }
        @for (at, point) in points.iter().enumerate() {
            @let (left, size) = (plot.x(at as f64), height(point, LAYERS.len()));
            @if point.miss.is_some() {
                circle.miss cx=(plot.x(at as f64 + 0.5)) cy=(plot.y(size)) r="4" {}
            }
            rect.hover x=(left) y="0" width=(tenths(plot.x(at as f64 + 1.0) - left)) height=(plot.y(0.0)) {
                title {
                    "Step " (point.request) ": " (abbreviated(size)) " tokens"
                    @if let Some(miss) = point.miss { "; cache miss: " (miss.names().1) }
                }
            }
        }
    };
    plot.frame(
        "Tokens of context at each step",
        abbreviated,
        |at| format!("step {}", points[at].request),
        marks,
    )
}
