//! Reads tasks from a Markdown list, as people write one: by its indentation, and not by CommonMark's strict rules.

/// Markdown's bullets, and those that word processors and note apps put in their place.
const BULLETS: [char; 13] = ['-', '*', '+', '•', '◦', '▪', '‣', '●', '·', '–', '—', '−', '\u{f0b7}'];
/// `[-]` is how note apps mark an item that is called off.
const TICKED_BOXES: [&str; 6] = ["[x]", "[X]", "[-]", "☑", "☒", "✅"];
const EMPTY_BOXES: [&str; 4] = ["[ ]", "[\u{a0}]", "[]", "☐"];
const MIN_WORD_CHARS: usize = 3;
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
    /// How many items are ticked or struck out, and so left out.
    pub ticked: usize,
}

struct Item {
    indent: usize,
    /// Where its text starts.
    margin: usize,
    /// Done or called off.
    is_ticked: bool,
    has_empty_box: bool,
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
        // The fence that ends the code block which is being read, and that block's indentation.
        let mut block: Option<(String, usize)> = None;
        let mut is_in_comment = false;
        for line in without_front_matter(&text).lines() {
            if let Some((end, depth)) = block.take() {
                let (indent, text) = split_indent(line);
                // An item further out ends a block that was left open.
                if indent >= depth || start_item(indent, text).is_none() {
                    open.iter_mut().for_each(|item| item.push(line));
                    block = (!text.starts_with(&end)).then_some((end, depth));
                    continue;
                }
            }
            let Some(line) = outside_comments(line, &mut is_in_comment) else { continue };
            let (indent, text) = split_indent(line);
            let is_break = is_heading(text) || is_rule(text);
            let item = if is_break { None } else { start_item(indent, text) };
            let is_inside = open.as_ref().is_some_and(|open| {
                let is_left_to_do = open.is_ticked && item.as_ref().is_some_and(|item| item.has_empty_box);
                indent >= open.indent + SUB_ITEM_INDENT && !is_left_to_do
            });
            if let Some(item) = item
                && !is_inside
            {
                block = fence(&item.lines[0]).map(|end| (end, item.margin));
                list.close(open.replace(item));
                continue;
            }
            block = fence(text).map(|end| (end, indent));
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

/// The part of a line before a comment that runs on. `None` if the whole line is comment.
fn outside_comments<'a>(line: &'a str, is_in_comment: &mut bool) -> Option<&'a str> {
    if *is_in_comment || line.trim_start().starts_with("<!--") {
        *is_in_comment = !line.contains("-->");
        return None;
    }
    let is_in_code = |before: &str| before.matches('`').count() % 2 == 1;
    match line.rsplit_once("<!--") {
        Some((before, after)) if !after.contains("-->") && !is_in_code(before) => {
            *is_in_comment = true;
            Some(before)
        }
        _ => Some(line),
    }
}

/// The width of a line's indentation, and the rest of it.
fn split_indent(line: &str) -> (usize, &str) {
    let text = line.trim_start();
    let width = |width: usize, c| if c == '\t' { (width + 1).next_multiple_of(TAB_WIDTH) } else { width + 1 };
    (line[..line.len() - text.len()].chars().fold(0, width), text.trim_end())
}

fn start_item(indent: usize, line: &str) -> Option<Item> {
    let has_box = strip_box(line, &TICKED_BOXES).or(strip_box(line, &EMPTY_BOXES)).is_some();
    let text = strip_bullet(line).or_else(|| strip_number(line)).or(has_box.then_some(line))?.trim_start();
    let margin = indent + line[..line.len() - text.len()].chars().count();
    let (ticked, unticked) = (strip_box(text, &TICKED_BOXES), strip_box(text, &EMPTY_BOXES));
    let text = ticked.or(unticked).unwrap_or(text);
    let is_struck_out = text
        .strip_prefix("~~")
        .and_then(|rest| rest.split_once("~~"))
        .is_some_and(|(struck, rest)| !struck.starts_with('~') && rest.trim().is_empty());
    let (is_ticked, has_empty_box) = (ticked.is_some() || is_struck_out, unticked.is_some());
    Some(Item { indent, margin, is_ticked, has_empty_box, lines: vec![text.to_owned()] })
}

fn strip_box<'a>(text: &'a str, boxes: &[&str]) -> Option<&'a str> {
    let rest = boxes.iter().find_map(|mark| text.strip_prefix(mark))?;
    // `[x](address)` is a link.
    (!rest.starts_with('(')).then_some(rest.trim_start())
}

/// `*emphasis*`, `--flag` and `-v` are no bullets, but `-Fix`, `-add tests` and `-[ ]` are.
fn strip_bullet(line: &str) -> Option<&str> {
    let rest = line.strip_prefix(BULLETS)?;
    let is_tight = !line.starts_with('*') && (rest.starts_with('[') || starts_sentence(rest));
    (rest.is_empty() || rest.starts_with(char::is_whitespace) || is_tight).then_some(rest)
}

/// A capital, or a word and then more: so neither a short option nor a file's ending.
fn starts_sentence(text: &str) -> bool {
    let is_word =
        |word: &str| word.chars().count() >= MIN_WORD_CHARS && word.chars().all(char::is_alphabetic);
    text.starts_with(char::is_uppercase) || text.split_once(' ').is_some_and(|(word, _)| is_word(word))
}

/// `1.`, `1)` or `(1)`, but not `1.5`.
fn strip_number(line: &str) -> Option<&str> {
    let number = line.strip_prefix('(').unwrap_or(line);
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    if !(1..=MAX_NUMBER_DIGITS).contains(&(number.len() - rest.len())) {
        return None;
    }
    let rest = rest.strip_prefix('\\').unwrap_or(rest).strip_prefix(['.', ')', '、', '．'])?;
    (starts_sentence(rest) || !rest.starts_with(|c: char| c.is_ascii_digit() || c.is_ascii_lowercase()))
        .then_some(rest)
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
    let has_key = |rest: &&str| {
        let first = rest.lines().next().unwrap_or_default();
        first.starts_with(char::is_alphabetic) && first.contains(':') && start_item(0, first).is_none()
    };
    let rest = text.strip_prefix("---\n").filter(has_key).and_then(|rest| rest.split_once("\n---"));
    rest.map_or(text, |(_, rest)| rest)
}
