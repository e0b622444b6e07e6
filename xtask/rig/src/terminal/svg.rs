//! Draws a terminal's screen as SVG.

use vt100::{Cell, Color, Screen};

const CELL_WIDTH: usize = 9;
const CELL_HEIGHT: usize = 18;
const INK: &str = "#e5e5e5";
const PAPER: &str = "#0a0a0a";

pub fn draw(screen: &Screen) -> String {
    let (rows, columns) = screen.size();
    let (mut backgrounds, mut texts) = (String::new(), String::new());
    for row in 0..rows {
        let cells: Vec<_> = (0..columns).filter_map(|column| screen.cell(row, column)).zip(0..).collect();
        let top = usize::from(row) * CELL_HEIGHT;
        for run in cells.chunk_by(|(a, _), (b, _)| colours(a).1 == colours(b).1) {
            let (left, width, fill) = (run[0].1 * CELL_WIDTH, run.len() * CELL_WIDTH, colours(run[0].0).1);
            if fill != PAPER {
                backgrounds += &format!(
                    r#"<rect x="{left}" y="{top}" width="{width}" height="{CELL_HEIGHT}" fill="{fill}"/>"#
                );
            }
        }
        // Each word is placed by itself, so that columns line up in any font.
        let is_blank = |cell: &Cell| cell.contents().trim().is_empty();
        let style = |cell: &Cell| (is_blank(cell), colours(cell).0, cell.bold());
        for run in cells.chunk_by(|(a, _), (b, _)| style(a) == style(b)).filter(|run| !is_blank(run[0].0)) {
            let (first, left, baseline) = (run[0].0, run[0].1 * CELL_WIDTH, top + 14);
            let word: String = run.iter().map(|(cell, _)| cell.contents()).collect();
            let word = word.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            let (fill, weight) = (colours(first).0, if first.bold() { r#" font-weight="bold""# } else { "" });
            texts += &format!(r#"<text x="{left}" y="{baseline}" fill="{fill}"{weight}>{word}</text>"#);
        }
    }
    let (width, height) = (usize::from(columns) * CELL_WIDTH, usize::from(rows) * CELL_HEIGHT);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}">
<g shape-rendering="crispEdges"><rect width="{width}" height="{height}" fill="{PAPER}"/>{backgrounds}</g>
<g font-family="Menlo, 'DejaVu Sans Mono', Consolas, monospace" font-size="15">{texts}</g>
</svg>
"#
    )
}

/// Foreground and background.
fn colours(cell: &Cell) -> (String, String) {
    let (ink, paper) = (css(cell.fgcolor(), INK), css(cell.bgcolor(), PAPER));
    if cell.inverse() { (paper, ink) } else { (ink, paper) }
}

fn css(colour: Color, default: &str) -> String {
    let [red, green, blue] = match colour {
        Color::Default => return default.into(),
        Color::Rgb(red, green, blue) => [red, green, blue],
        Color::Idx(index @ 0..16) => [1, 2, 4].map(|bit| u8::from(index & bit != 0) * 170 + index / 8 * 85),
        Color::Idx(index @ 16..232) => {
            [36, 6, 1].map(|step| [0, 95, 135, 175, 215, 255][usize::from((index - 16) / step % 6)])
        }
        Color::Idx(index) => [8 + (index - 232) * 10; 3],
    };
    format!("#{red:02x}{green:02x}{blue:02x}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_keeps_its_place_and_colour_and_stays_text() {
        let mut parser = vt100::Parser::new(2, 20, 0);
        parser.process(b"\r\n  \x1b[38;2;255;0;0;48;5;21m<b>&");
        let svg = super::draw(parser.screen());
        assert!(svg.contains(r##"<text x="18" y="32" fill="#ff0000">&lt;b&gt;&amp;</text>"##), "{svg}");
        assert!(svg.contains(r##"<rect x="18" y="18" width="36" height="18" fill="#0000ff"/>"##), "{svg}");
    }
}
