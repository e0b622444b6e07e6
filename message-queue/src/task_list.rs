//! Reads tasks from a Markdown list, as people write one: by its indentation, and not by CommonMark's strict rules.

/// Markdown's bullets, and those that word processors and note apps put in their place.
const BULLETS: [char; 13] = ['-', '*', '+', '•', '◦', '▪', '‣', '●', '·', '–', '—', '−', '\u{f0b7}'];
const TAB_WIDTH: usize = 4;
/// An item that is indented by less than this beyond the one before is a slip, and no sub-item.
const SUB_ITEM_INDENT: usize = 2;
/// A longer number before a full stop is more likely a year that ends a sentence.
const MAX_NUMBER_DIGITS: usize = 3;

/// The tasks of a Markdown text.
///
/// Each top-level list item is one, together with its further lines, sub-items and code. Headings, paragraphs, comments
/// and front matter are left out.
///
/// ```
/// let list = message_queue::TaskList::parse("# Tonight\n\n- [x] Lint\n- [ ] Refactor\n  - keep the API\n1. Test\n");
/// assert_eq!(list.tasks, ["Refactor\n- keep the API", "Test"]);
/// assert_eq!(list.ticked, 1);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TaskList {
    /// The items that are not ticked, in order.
    pub tasks: Vec<String>,
    /// How many items are ticked, and so left out.
    pub ticked: usize,
}

struct Item {
    indent: usize,
    /// Where its text starts.
    margin: usize,
    is_ticked: bool,
    lines: Vec<String>,
}

impl Item {
    fn push(&mut self, line: &str) {
        let (indent, text) = split_indent(line);
        // A code block's own indentation is kept, tabs and all, as far as it goes beyond the item's.
        let margin =
            line.char_indices().find(|(at, _)| split_indent(&line[..*at]).0 >= self.margin.min(indent));
        self.lines.push(margin.map_or(text, |(at, _)| &line[at..]).trim_end().to_owned());
    }

    fn follows_blank(&self) -> bool {
        self.lines.last().is_some_and(String::is_empty)
    }
}

impl TaskList {
    /// Reads a text with any line ends.
    pub fn parse(text: &str) -> Self {
        let text =
            text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace(['\r', '\u{2028}'], "\n");
        let mut list = Self::default();
        let mut open: Option<Item> = None;
        // What ends the code block or the comment that is being read, and whether it belongs to the item.
        let mut block: Option<(String, bool)> = None;
        for line in without_front_matter(&text).lines() {
            let (indent, text) = split_indent(line);
            if let Some((end, is_kept)) = block.take() {
                if is_kept && let Some(item) = &mut open {
                    item.push(line);
                }
                let has_ended = if is_kept { text.starts_with(&end) } else { text.contains(&end) };
                block = (!has_ended).then_some((end, is_kept));
                continue;
            }
            if text.starts_with("<!--") {
                block = (!text.contains("-->")).then(|| ("-->".to_owned(), false));
                continue;
            }
            let is_inside = open.as_ref().is_some_and(|item| indent >= item.indent + SUB_ITEM_INDENT);
            let is_break = is_heading(text) || is_rule(text);
            if !is_inside
                && !is_break
                && let Some(item) = start_item(indent, text)
            {
                block = fence(&item.lines[0]).map(|end| (end, true));
                list.close(open.replace(item));
                continue;
            }
            block = fence(text).map(|end| (end, true));
            let goes_on =
                |item: &Item| text.is_empty() || block.is_some() || !is_break && !item.follows_blank();
            match &mut open {
                Some(item) if is_inside || goes_on(item) => {
                    if block.is_some() {
                        item.margin = item.margin.min(indent);
                    }
                    item.push(line);
                }
                _ => list.close(open.take()),
            }
        }
        list.close(open);
        list
    }

    fn close(&mut self, item: Option<Item>) {
        let Some(Item { is_ticked, lines, .. }) = item else { return };
        let task = lines.join("\n").trim().to_owned();
        if is_ticked {
            self.ticked += 1;
        } else if !task.is_empty() {
            self.tasks.push(task);
        }
    }
}

/// The width of a line's indentation, and the rest of it.
fn split_indent(line: &str) -> (usize, &str) {
    let text = line.trim_start();
    let width = |width: usize, c| if c == '\t' { (width + 1).next_multiple_of(TAB_WIDTH) } else { width + 1 };
    (line[..line.len() - text.len()].chars().fold(0, width), text.trim_end())
}

fn start_item(indent: usize, line: &str) -> Option<Item> {
    let after_marker = strip_bullet(line).or_else(|| strip_number(line))?;
    let text = after_marker.trim_start();
    let margin = indent + line[..line.len() - text.len()].chars().count();
    let boxed = |marks: &[&str]| {
        let rest = marks.iter().find_map(|mark| text.strip_prefix(mark))?;
        // `[x](address)` is a link.
        (!rest.starts_with('(')).then_some(rest.trim_start())
    };
    let (is_ticked, text) = match boxed(&["[x]", "[X]", "☑", "☒", "✅"]) {
        Some(text) => (true, text),
        None => (false, boxed(&["[ ]", "[\u{a0}]", "[]", "☐"]).unwrap_or(text)),
    };
    Some(Item { indent, margin, is_ticked, lines: vec![text.to_owned()] })
}

/// `*emphasis*` and `--flag` are no bullets, but `-Fix` and `-[ ]` are.
fn strip_bullet(line: &str) -> Option<&str> {
    let rest = line.strip_prefix(BULLETS)?;
    let is_bullet = match rest.chars().next() {
        None => true,
        Some(next) => next.is_whitespace() || !line.starts_with('*') && (next.is_uppercase() || next == '['),
    };
    is_bullet.then_some(rest)
}

/// `1.`, `1)` or `(1)`, but not `1.5`.
fn strip_number(line: &str) -> Option<&str> {
    let number = line.strip_prefix('(').unwrap_or(line);
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    if !(1..=MAX_NUMBER_DIGITS).contains(&(number.len() - rest.len())) {
        return None;
    }
    let rest = rest.strip_prefix('\\').unwrap_or(rest).strip_prefix(['.', ')', '、', '．'])?;
    (!rest.starts_with(|c: char| c.is_ascii_digit() || c.is_ascii_lowercase())).then_some(rest)
}

fn is_heading(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').starts_with(char::is_whitespace)
}

/// `---`, `* * *`, or the `===` under a heading.
fn is_rule(line: &str) -> bool {
    let marks: Vec<_> = line.chars().filter(|c| !c.is_whitespace()).collect();
    marks.len() >= 3 && ['-', '*', '_', '='].iter().any(|mark| marks.iter().all(|c| c == mark))
}

/// The fence that the line opens, if it does. Backticks later on the line make it inline code.
fn fence(line: &str) -> Option<String> {
    let mark = line.chars().next().filter(|mark| ['`', '~'].contains(mark))?;
    let info = line.trim_start_matches(mark);
    let fence = &line[..line.len() - info.len()];
    (fence.len() >= 3 && !info.contains('`')).then(|| fence.to_owned())
}

/// A rule above a list is not front matter, which starts with a key.
fn without_front_matter(text: &str) -> &str {
    let has_key =
        |rest: &&str| rest.split_once(':').is_some_and(|(key, _)| !key.contains(char::is_whitespace));
    let rest = text.strip_prefix("---\n").filter(has_key).and_then(|rest| rest.split_once("\n---"));
    rest.map_or(text, |(_, rest)| rest)
}
