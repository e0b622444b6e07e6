//! JSON values with their places in the text, so that what is shown can be verbatim.
//!
//! A strict parser will not do: hosts and `head` cut JSON off at either end, programs print it as JavaScript
//! or Python literals, and tools return it inside a string.

use std::ops::Range;

use crate::text::indent;

/// Deeper than real documents go, and shallow enough for the stack.
const MAX_DEPTH: usize = 48;
/// A value takes 24 bytes here, so memory stays in proportion to the input if values average this.
const MIN_BYTES_PER_VALUE: usize = 8;
/// This many values are read however short they are.
const ALWAYS_PARSED: usize = 50_000;
/// A shorter string is shown as it is, whatever it holds.
const MIN_NESTED_BYTES: usize = 200;
/// How many of an object's members are looked at.
pub(super) const MAX_MEMBERS: usize = 60;
/// The index of the node that stands for the whole text.
pub(super) const ROOT: usize = 0;

/// Offsets into the text, and indices of nodes. A node's descendants follow it.
#[derive(Clone, Copy, Default)]
struct Node {
    /// Where its key starts, or its value if it has none.
    start: u32,
    value: u32,
    end: u32,
    parent: u32,
    /// The first node that is no descendant of it.
    next: u32,
    key_bytes: u16,
    /// The text ends before this object or array does.
    is_cut_off: bool,
}

pub(super) struct Tree<'a> {
    pub text: &'a str,
    nodes: Vec<Node>,
}

impl<'a> Tree<'a> {
    /// The root's children are the objects and arrays that fill whole lines.
    pub fn parse(text: &'a str) -> Self {
        let max_nodes = ALWAYS_PARSED.max(text.len() / MIN_BYTES_PER_VALUE);
        let mut parser = Parser { text, at: 0, nodes: vec![Node::default()], max_nodes, is_escaped: false };
        let (mut start, mut wasted) = (0, 0);
        // Each failed attempt is read again from its next line, so a limit on them keeps the time linear.
        while start < text.len() && wasted <= 2 * text.len() {
            let known = parser.nodes.len();
            parser.at = start;
            if parser.whole_lines().is_some() {
                start = parser.at;
            } else {
                wasted += parser.at - start;
                parser.nodes.truncate(known);
            }
            start += text[start..].find('\n').map_or(text.len(), |end| end + 1);
        }
        parser.nodes[ROOT].next = parser.nodes.len() as u32;
        Self { text, nodes: parser.nodes }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// From the key to the end of the value.
    pub fn span(&self, node: usize) -> Range<usize> {
        self.nodes[node].start as usize..self.nodes[node].end as usize
    }

    pub fn value_start(&self, node: usize) -> usize {
        self.nodes[node].value as usize
    }

    /// The indentation of the line that a child of the root starts on.
    pub fn indent(&self, node: usize) -> usize {
        let before = &self.text[..self.span(node).start];
        indent(&before[before.rfind('\n').map_or(0, |at| at + 1)..])
    }

    /// Without its quotes; empty in an array.
    pub fn key(&self, node: usize) -> &'a str {
        let Node { start, key_bytes, .. } = self.nodes[node];
        unquoted(&self.text[start as usize..start as usize + key_bytes as usize])
    }

    pub fn raw(&self, node: usize) -> &'a str {
        &self.text[self.nodes[node].value as usize..self.nodes[node].end as usize]
    }

    /// A scalar without its quotes.
    pub fn value(&self, node: usize) -> &'a str {
        unquoted(self.raw(node))
    }

    pub fn parent(&self, node: usize) -> usize {
        self.nodes[node].parent as usize
    }

    pub fn is_leaf(&self, node: usize) -> bool {
        self.nodes[node].next as usize == node + 1
    }

    pub fn is_object(&self, node: usize) -> bool {
        self.raw(node).starts_with('{')
    }

    pub fn is_string(&self, node: usize) -> bool {
        self.is_leaf(node) && self.raw(node).starts_with(['"', '\'', '\\'])
    }

    pub fn is_cut_off(&self, node: usize) -> bool {
        self.nodes[node].is_cut_off
    }

    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        let end = self.nodes[node].next as usize;
        let within = move |child: usize| (child < end).then_some(child);
        std::iter::successors(within(node + 1), move |&child| within(self.nodes[child].next as usize))
    }

    /// A node and the values that contain it, innermost first.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| Some(self.parent(node))).take_while(|&node| node != ROOT)
    }

    pub fn member(&self, record: usize, key: &str) -> Option<usize> {
        self.children(record).take(MAX_MEMBERS).find(|&child| self.key(child) == key)
    }
}

fn unquoted(raw: &str) -> &str {
    let quote = match raw.as_bytes().first() {
        Some(b'"' | b'\'') => 1,
        Some(b'\\') => 2,
        _ => 0,
    };
    &raw[quote..raw.len() - quote]
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    nodes: Vec<Node>,
    max_nodes: usize,
    /// Within a string that holds JSON, where quotes and line breaks are escaped.
    is_escaped: bool,
}

impl Parser<'_> {
    fn rest(&self) -> &[u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn skip(&mut self, is_skipped: impl Fn(u8) -> bool) -> Option<u8> {
        self.at += self.rest().iter().take_while(|&&byte| is_skipped(byte)).count();
        self.rest().first().copied()
    }

    fn peek(&mut self) -> Option<u8> {
        loop {
            let next = self.skip(|byte| byte.is_ascii_whitespace());
            if !(self.is_escaped && matches!(self.rest(), [b'\\', b'n' | b'r' | b't', ..])) {
                return next;
            }
            self.at += 2;
        }
    }

    fn expect(&mut self, byte: u8) -> Option<()> {
        (self.peek()? == byte).then(|| self.at += 1)
    }

    fn whole_lines(&mut self) -> Option<()> {
        let first = self.peek().filter(|first| b"{[\"".contains(first))?;
        let node = self.member(ROOT, first == b'"', 0)?;
        let is_container = matches!(self.text.as_bytes()[self.nodes[node].value as usize], b'{' | b'[');
        (is_container && self.skip(|byte| byte == b',').is_none_or(|next| next == b'\n')).then_some(())
    }

    /// Passes a string with its quotes, or a bare word or number.
    fn scalar(&mut self, is_key: bool) -> Option<()> {
        let (first, start) = (self.peek()?, self.at);
        if self.is_escaped && self.rest().starts_with(b"\\\"") {
            return self.escaped_string();
        }
        if matches!(first, b'"' | b'\'') && !self.is_escaped {
            self.at += 1;
            while self.skip(|byte| byte != first && byte != b'\\' && byte != b'\n')? == b'\\' {
                self.at = self.text.ceil_char_boundary(self.at + 2);
            }
            return (self.rest()[0] == first).then(|| self.at += 1);
        }
        self.skip(|byte| byte.is_ascii_alphanumeric() || b"+-._$".contains(&byte) || byte == b':' && !is_key);
        (self.at > start).then_some(())
    }

    /// Passes `\"…\"`, in which `\\` opens an escape of its own.
    fn escaped_string(&mut self) -> Option<()> {
        self.at += 2;
        loop {
            self.skip(|byte| !matches!(byte, b'\\' | b'"' | b'\n'))?;
            match self.rest() {
                [b'\\', b'"', ..] => {
                    self.at += 2;
                    return Some(());
                }
                [b'\\', b'\\', b'\\', b'"' | b'\\', ..] => self.at += 4,
                [b'\\', next, ..] if next.is_ascii() => self.at += 2,
                _ => return None,
            }
        }
    }

    fn member(&mut self, parent: usize, has_key: bool, depth: usize) -> Option<usize> {
        let (index, start) = (self.nodes.len(), self.at);
        let mut node = Node { start: start as u32, parent: parent as u32, ..Node::default() };
        if has_key {
            self.scalar(true)?;
            node.key_bytes = u16::try_from(self.at - start).ok()?;
            self.expect(b':')?;
        }
        if index >= self.max_nodes {
            return None;
        }
        let first = self.peek()?;
        node.value = self.at as u32;
        self.nodes.push(node);
        if matches!(first, b'{' | b'[') {
            (depth < MAX_DEPTH).then(|| self.at += 1)?;
            node.is_cut_off = self.children(index, first == b'{', depth + 1)?;
        } else {
            self.scalar(false)?;
            self.nested(index, node.value as usize, depth);
        }
        self.nodes[index] = Node { end: self.at as u32, next: self.nodes.len() as u32, ..node };
        Some(index)
    }

    /// If the string that was just passed holds JSON, makes that its child.
    fn nested(&mut self, string: usize, start: usize, depth: usize) {
        let end = self.at;
        if self.is_escaped
            || end - start < MIN_NESTED_BYTES
            || !matches!(self.text.as_bytes()[start..], [b'"', b'{' | b'[', ..])
        {
            return;
        }
        (self.at, self.is_escaped) = (start + 1, true);
        let is_whole =
            self.member(string, false, depth).is_some() && self.peek() == Some(b'"') && self.at + 1 == end;
        if !is_whole {
            self.nodes.truncate(string + 1);
        }
        (self.at, self.is_escaped) = (end, false);
    }

    /// Reads the members up to the closing bracket, and says whether the text ended first.
    fn children(&mut self, parent: usize, in_object: bool, depth: usize) -> Option<bool> {
        let closer = if in_object { b'}' } else { b']' };
        while self.peek().is_some_and(|next| next != closer) {
            let known = self.nodes.len();
            if self.member(parent, in_object, depth).is_none() {
                self.nodes.truncate(known);
                return (self.at == self.text.len()).then_some(true);
            }
            match self.peek() {
                Some(b',') => self.at += 1,
                Some(next) if next != closer => return None,
                _ => {}
            }
        }
        Some(self.expect(closer).is_none())
    }
}
