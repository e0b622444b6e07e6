//! Shortens one line. Every cut leaves a `…`.

/// The start of `text`, in about `width` bytes.
pub(crate) fn head(text: &str, width: usize) -> String {
    if text.len() <= width + 8 {
        text.to_owned()
    } else {
        format!("{}…", &text[..break_before(text, width)])
    }
}

/// The start of `text` without its bulk, in about `width` bytes.
pub(crate) fn line(text: &str, width: usize) -> String {
    head(&bulk(&head(text, 4 * width)), width)
}

/// Both ends of `text` and the part around `focus`, in about `width` bytes.
pub(crate) fn ends(text: &str, width: usize, focus: Option<usize>) -> String {
    if text.len() <= width + 16 {
        return text.to_owned();
    }
    let tail = break_after(text, text.len() - width / 3);
    let Some(focus) = focus.filter(|&focus| focus > width / 2) else {
        return format!("{}…{}", &text[..break_before(text, width * 2 / 3)], &text[tail..]);
    };
    let opening = &text[..break_before(text, width / 4)];
    let from = break_after(text, focus - width / 5).min(focus);
    format!("{opening}…{}", ends(&text[from..], width * 3 / 4, None))
}

/// A cut falls between words where it can, since half a number reads as another number.
fn break_before(text: &str, at: usize) -> usize {
    let at = text.floor_char_boundary(at);
    let sign = text.as_bytes()[..at].iter().rev().take(20).position(is_break);
    sign.map_or(at, |back| at - back)
}

fn break_after(text: &str, at: usize) -> usize {
    let at = text.ceil_char_boundary(at);
    at + text.as_bytes()[at..].iter().take(20).position(is_break).unwrap_or(0)
}

fn is_break(byte: &u8) -> bool {
    b" \t,;/(\"".contains(byte)
}

/// Crops what costs tokens and says little: the start of deep paths, long ids and drawn bars.
pub(crate) fn bulk(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for piece in text.split_inclusive([' ', '"', '\'', '(', '=', '|', '`']) {
        let deep = piece.len() > 44 && (piece.starts_with('/') || piece.starts_with("file:///"));
        let hex = piece.trim_start_matches("0x").bytes().take_while(u8::is_ascii_hexdigit).count();
        if let Some((at, _)) = piece.rmatch_indices('/').nth(2).filter(|&(at, _)| deep && at > 24) {
            shown.extend(["…", &piece[at..]]);
        } else if hex >= 32 && !piece.starts_with("0x") {
            shown.extend([&piece[..12], "…", &piece[hex..]]);
        } else if piece.len() > 24 && piece.starts_with(is_drawn) {
            let rest = piece.trim_start_matches(is_drawn);
            let first = piece.chars().take(1).filter(|_| piece.len() - rest.len() > 24);
            match first.last() {
                Some(first) => shown.extend([first.encode_utf8(&mut [0; 4]), "…", rest]),
                None => shown += piece,
            }
        } else {
            shown += piece;
        }
    }
    shown
}

/// Box, block and rule characters.
pub(crate) fn is_drawn(c: char) -> bool {
    matches!(c, '\u{2500}'..='\u{259f}' | '⎯')
}

/// Narrows the padding between a table's columns to two spaces.
pub(crate) fn unpadded(text: &str) -> String {
    let body = text.trim_start();
    let cells: Vec<_> =
        body.split("  ").map(|cell| cell.trim_start_matches(' ')).filter(|cell| !cell.is_empty()).collect();
    format!("{}{}", &text[..text.len() - body.len()], cells.join("  "))
}

/// Narrows the padding before the right side of a box.
pub(crate) fn unboxed(text: &str) -> String {
    let (inner, side) = text.split_at(text.floor_char_boundary(text.len() - 1));
    format!("{}{}{side}", inner.trim_end(), if inner.ends_with(' ') { " " } else { "" })
}
