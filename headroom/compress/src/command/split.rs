//! Splits a shell command line into its simple commands. It expands nothing.

use std::{iter::Peekable, mem::take, str::Chars};

#[derive(Default)]
pub(super) struct Simple {
    /// Without quotes and redirections.
    pub words: Vec<String>,
    /// The file after `<`.
    pub input: Option<String>,
    /// Its standard input is the output of the command before.
    pub is_piped: bool,
    /// Its standard output goes to a file.
    pub is_redirected: bool,
}

/// What the next word is.
#[derive(Clone, Copy, Default, PartialEq)]
enum Expecting {
    #[default]
    Argument,
    Input,
    Ignored,
    EndOfHereDocument,
}

#[derive(Default)]
struct Splitter {
    commands: Vec<Simple>,
    current: Simple,
    word: Option<String>,
    expecting: Expecting,
    here_document_end: Option<String>,
}

pub(super) fn split(line: &str) -> Vec<Simple> {
    let mut splitter = Splitter::default();
    let mut chars = line.chars().peekable();
    while let Some(c) = chars.next() {
        splitter.read(c, &mut chars);
    }
    splitter.end_command();
    splitter.commands
}

impl Splitter {
    fn read(&mut self, c: char, rest: &mut Peekable<Chars<'_>>) {
        match c {
            '\'' | '"' | '`' => self.read_quoted(c, rest),
            '\\' => match rest.next() {
                Some('\n') | None => {}
                // Before a letter it separates the parts of a Windows path.
                Some(next) if next.is_alphanumeric() => self.word.get_or_insert_default().extend([c, next]),
                Some(next) => self.word.get_or_insert_default().push(next),
            },
            '$' if rest.peek() == Some(&'(') => self.read_substitution(rest),
            '#' if self.word.is_none() => while rest.next_if(|&c| c != '\n').is_some() {},
            '>' | '<' => self.read_redirection(c, rest),
            '&' if rest.peek() == Some(&'>') => self.end_word(),
            '|' => {
                self.end_command();
                self.current.is_piped = rest.next_if_eq(&'|').is_none();
                rest.next_if_eq(&'&');
            }
            ';' | '&' | '(' | ')' => self.end_command(),
            '\n' => {
                self.end_command();
                self.skip_here_document(rest);
            }
            _ if c.is_whitespace() => self.end_word(),
            _ => self.word.get_or_insert_default().push(c),
        }
    }

    fn read_quoted(&mut self, quote: char, rest: &mut Peekable<Chars<'_>>) {
        let word = self.word.get_or_insert_default();
        while let Some(c) = rest.next().filter(|&c| c != quote) {
            let escaped =
                if c == '\\' && quote == '"' { rest.next_if(|c| "\"\\$".contains(*c)) } else { None };
            word.push(escaped.unwrap_or(c));
        }
    }

    /// What `$(…)` prints becomes part of a word, and not of the output.
    fn read_substitution(&mut self, rest: &mut Peekable<Chars<'_>>) {
        let (word, mut depth) = (self.word.get_or_insert_default(), 0);
        word.push('$');
        for c in rest {
            word.push(c);
            depth += i32::from(c == '(') - i32::from(c == ')');
            if depth == 0 {
                break;
            }
        }
    }

    fn read_redirection(&mut self, symbol: char, rest: &mut Peekable<Chars<'_>>) {
        let descriptor = self.word.take_if(|word| matches!(word.as_str(), "0" | "1" | "2"));
        self.end_word();
        let is_doubled = rest.next_if_eq(&symbol).is_some();
        let is_to_descriptor = rest.next_if_eq(&'&').is_some();
        self.expecting = match symbol {
            '<' if !is_doubled => Expecting::Input,
            '<' if rest.next_if_eq(&'<').is_none() => Expecting::EndOfHereDocument,
            _ => Expecting::Ignored,
        };
        self.current.is_redirected |=
            symbol == '>' && !is_to_descriptor && descriptor.as_deref() != Some("2");
    }

    fn skip_here_document(&mut self, rest: &mut Peekable<Chars<'_>>) {
        let Some(end) = self.here_document_end.take() else { return };
        while rest.peek().is_some() {
            let line: String = rest.by_ref().take_while(|&c| c != '\n').collect();
            if line.trim() == end.trim_start_matches('-') {
                break;
            }
        }
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match take(&mut self.expecting) {
            Expecting::Argument => self.current.words.push(word),
            Expecting::Input => self.current.input = Some(word),
            Expecting::EndOfHereDocument => self.here_document_end = Some(word),
            Expecting::Ignored => {}
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        if !self.current.words.is_empty() {
            self.commands.push(take(&mut self.current));
        }
    }
}
