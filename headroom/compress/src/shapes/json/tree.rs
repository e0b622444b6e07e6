//! JSON values with their places in the text, so that what is shown can be verbatim.
//!
//! A strict parser will not do: hosts and `head` cut JSON off at either end, and programs print it as
//! JavaScript or Python literals.

use std::ops::Range;

use crate::document::indent;

const MAX_DEPTH: usize = 48;
const MAX_NODES: usize = 2_000_000;
/// How many of an object's members are looked at.
pub(super) const MAX_MEMBERS: usize = 48;
#[rustfmt::skip]
pub(super) const IDENTITIES: &[&str] = &[
    "name", "Name", "title", "fullName", "Test", "filePath", "filename", "id", "Id", "key", "path", "url", "file",
];

#[derive(Default)]
pub(super) struct Node<'a> {
    /// Without its quotes; empty in an array.
    pub key: &'a str,
    pub raw: &'a str,
    /// From the key to the end of the value.
    pub span: Range<usize>,
    pub parent: usize,
    pub children: Range<usize>,
    /// The text ends before this object or array does.
    pub cut_off: bool,
}

impl<'a> Node<'a> {
    pub fn is_object(&self) -> bool {
        self.raw.starts_with('{')
    }

    pub fn is_leaf(&self) -> bool {
        self.children.is_empty()
    }

    pub fn is_string(&self) -> bool {
        self.raw.starts_with(['"', '\''])
    }

    /// A scalar without its quotes.
    pub fn value(&self) -> &'a str {
        unquoted(self.raw)
    }
}

fn unquoted(raw: &str) -> &str {
    if raw.starts_with(['"', '\'']) { &raw[1..raw.len() - 1] } else { raw }
}

/// A node and the values that contain it, innermost first.
pub(super) fn lineage(nodes: &[Node<'_>], node: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(node), |&node| Some(nodes[node].parent)).take_while(|&node| node != 0)
}

pub(super) fn member(nodes: &[Node<'_>], record: usize, key: &str) -> Option<usize> {
    nodes[record].children.clone().take(MAX_MEMBERS).find(|&child| nodes[child].key == key)
}

/// The value that tells a record from the others. For want of a known key, that is its first.
pub(super) fn identity(nodes: &[Node<'_>], record: usize) -> Option<usize> {
    let named = member(nodes, record, "metadata").filter(|&inner| member(nodes, inner, "name").is_some());
    let record = named.unwrap_or(record);
    let mut opening = nodes[record].children.clone().take(3);
    let first = opening.clone().next().filter(|&first| {
        nodes[first].is_string() && nodes[first].raw.len() < 60 && nodes[record].parent != 0
    });
    let has_suffix =
        |&child: &usize| ["_id", "Id", "Name", "_name"].iter().any(|end| nodes[child].key.ends_with(end));
    let known = IDENTITIES.iter().find_map(|key| member(nodes, record, key));
    known.or_else(|| opening.find(has_suffix)).or(first).filter(|&node| nodes[node].is_leaf())
}

/// Node 0 stands for the whole text, and its children are the objects and arrays that fill whole lines.
pub(super) fn parse(text: &str) -> Option<Vec<Node<'_>>> {
    let mut scanner = Scanner { text, at: 0, nodes: vec![Node::default()], open: Vec::new() };
    let (mut outermost, mut start, mut wasted) = (Vec::new(), 0, 0);
    // Each failed attempt is read again from its next line, so a limit on them keeps the time linear.
    while start < text.len() && wasted <= 2 * text.len() {
        let known = scanner.nodes.len();
        scanner.at = start;
        if let Some(node) = scanner.whole_lines() {
            outermost.push((indent(&text[start..]), node));
            start = scanner.at;
        } else {
            wasted += scanner.at - start;
            scanner.nodes.truncate(known);
            scanner.open.clear();
        }
        start += text[start..].find('\n').map_or(text.len(), |end| end + 1);
    }
    // Where the start is cut off, the rest of a value at another depth is no item of the list.
    let depth = outermost.iter().max_by_key(|found| found.1.raw.len())?.0;
    let (items, rest): (Vec<_>, Vec<_>) = outermost.into_iter().partition(|found| found.0 == depth);
    let [_, children] = [rest, items].map(|group| {
        scanner.open.extend(group.into_iter().map(|found| found.1));
        scanner.close(0)
    });
    scanner.nodes[0].children = children;
    Some(scanner.nodes)
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    nodes: Vec<Node<'a>>,
    /// The children so far of the values that are still open.
    open: Vec<Node<'a>>,
}

impl<'a> Scanner<'a> {
    fn skip(&mut self, is_skipped: impl Fn(u8) -> bool) -> Option<u8> {
        let rest = &self.text.as_bytes()[self.at..];
        let length = rest.iter().take_while(|&&byte| is_skipped(byte)).count();
        self.at += length;
        rest.get(length).copied()
    }

    fn peek(&mut self) -> Option<u8> {
        self.skip(|byte| byte.is_ascii_whitespace())
    }

    fn whole_lines(&mut self) -> Option<Node<'a>> {
        let first = self.peek().filter(|first| b"{[\"".contains(first))?;
        let node = self.member(first == b'"', 0).filter(|node| node.raw.starts_with(['{', '[']))?;
        self.skip(|byte| byte == b',').is_none_or(|next| next == b'\n').then_some(node)
    }

    /// A string with its quotes, or a bare word or number.
    fn scalar(&mut self, is_key: bool) -> Option<&'a str> {
        let (first, start) = (self.peek()?, self.at);
        if matches!(first, b'"' | b'\'') {
            self.at += 1;
            while self.skip(|byte| byte != first && byte != b'\\' && byte != b'\n')? == b'\\' {
                self.at = self.text.ceil_char_boundary(self.at + 2);
            }
            (self.text.as_bytes()[self.at] == first).then(|| self.at += 1)?;
        } else {
            self.skip(|byte| {
                byte.is_ascii_alphanumeric() || b"+-._$".contains(&byte) || byte == b':' && !is_key
            });
        }
        (self.at > start).then(|| &self.text[start..self.at])
    }

    fn member(&mut self, has_key: bool, depth: usize) -> Option<Node<'a>> {
        let (mut node, start) = (Node::default(), self.at);
        if has_key {
            node.key = unquoted(self.scalar(true)?);
            (self.peek()? == b':').then(|| self.at += 1)?;
        }
        let (first, value) = (self.peek()?, self.at);
        if matches!(first, b'{' | b'[') {
            (depth < MAX_DEPTH && self.nodes.len() + self.open.len() < MAX_NODES).then(|| self.at += 1)?;
            (node.children, node.cut_off) = self.children(first == b'{', depth + 1)?;
        } else {
            self.scalar(false)?;
        }
        Some(Node { raw: &self.text[value..self.at], span: start..self.at, ..node })
    }

    /// The members up to the closing bracket, and whether the text ended first.
    fn children(&mut self, in_object: bool, depth: usize) -> Option<(Range<usize>, bool)> {
        let (first, closer) = (self.open.len(), if in_object { b'}' } else { b']' });
        while self.peek().is_some_and(|next| next != closer) && self.open.len() < MAX_NODES {
            match self.member(in_object, depth) {
                Some(child) => self.open.push(child),
                None if self.at == self.text.len() => break,
                None => return None,
            }
            match self.peek() {
                Some(b',') => self.at += 1,
                Some(next) if next != closer => return None,
                _ => {}
            }
        }
        let cut_off = self.peek().is_none();
        if !cut_off {
            (self.peek()? == closer).then(|| self.at += 1)?;
        }
        Some((self.close(first), cut_off))
    }

    /// Stores the open nodes from `first` on, side by side.
    fn close(&mut self, first: usize) -> Range<usize> {
        let start = self.nodes.len();
        for node in self.open.drain(first..) {
            let parent = self.nodes.len();
            self.nodes[node.children.clone()].iter_mut().for_each(|child| child.parent = parent);
            self.nodes.push(node);
        }
        start..self.nodes.len()
    }
}
