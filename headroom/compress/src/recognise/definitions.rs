//! Finds definitions in source code by keywords and layout.
//!
//! This works on any fragment of most languages, and costs no grammar's megabytes or start-up.

use crate::text::{indent, starts_with_any};

#[rustfmt::skip]
const MODIFIERS: &[&str] = &[
    "pub", "pub(crate)", "pub(super)", "export", "default", "async", "static", "public", "private",
    "protected", "final", "abstract", "unsafe", "extern", "\"C\"", "inline", "override", "open", "data",
    "sealed", "internal", "declare", "const", "local", "partial", "virtual", "suspend", "readonly",
];
#[rustfmt::skip]
const CONTAINERS: &[&str] = &[
    "class", "package", "struct", "enum", "trait", "impl", "interface", "mod", "module", "namespace", "union",
    "object", "record", "protocol", "extension", "defmodule", "message", "service", "type", "typedef",
];
const FUNCTIONS: &[&str] =
    &["fn", "def", "defp", "func", "function", "function*", "fun", "sub", "macro_rules!", "rpc", "resource"];
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "if", "case", "else", "elif", "elsif", "for", "foreach", "while", "switch", "match", "catch", "return",
    "with", "try", "do", "new", "throw", "raise", "await", "assert", "using", "import", "from", "use",
    "unless", "when", "yield", "except", "let", "var", "my", "synchronized", "print", "echo",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Container,
    Function,
    Value,
}

pub(super) struct Definition {
    pub line: usize,
    pub kind: Kind,
    /// The index of the enclosing definition.
    pub parent: Option<usize>,
    /// How many bytes of the line's end follow the name.
    pub tail: usize,
}

pub(super) fn find(lines: &[&str]) -> Vec<Definition> {
    let mut found: Vec<Definition> = Vec::new();
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut closer: Option<&str> = None;
    for (line, text) in lines.iter().enumerate() {
        let code = text.trim_start();
        if let Some(end) = closer {
            if code.contains(end) {
                closer = None;
            }
            continue;
        }
        closer = unclosed(code);
        let is_comment = starts_with_any(code, &["//", "/*", "*", "--", "\"", "'"])
            || code.starts_with('#') && !code.starts_with("#define ");
        let is_label = code.strip_suffix(':').is_some_and(|label| label.chars().all(is_name))
            && !matches!(code, "try:" | "else:");
        if code.is_empty() || is_label || is_comment || starts_with_any(code, &["{", ")", "where"]) {
            continue;
        }
        // A macro stands at the margin wherever it is, and neither ends nor opens a scope.
        if let Some(name) = code.strip_prefix("#define ") {
            let tail = name.trim_start().trim_start_matches(is_name).len();
            found.push(Definition { line, kind: Kind::Value, parent: None, tail });
            continue;
        }
        let depth = indent(text);
        while open.pop_if(|last| last.0 >= depth).is_some() {}
        let parent = open.last().map(|last| last.1);
        let in_function = parent.is_some_and(|parent| found[parent].kind != Kind::Container);
        let next = lines.get(line + 1).map_or("", |next| next.trim_start());
        if let Some((kind, name_end)) = recognise(code, next, depth == 0, in_function) {
            open.push((depth, found.len()));
            found.push(Definition { line, kind, parent, tail: code.len() - name_end });
        }
    }
    found
}

/// The end mark of a comment or string that stays open after this line.
fn unclosed(code: &str) -> Option<&'static str> {
    let quotes = ["\"\"\"", "'''"].into_iter().find(|quotes| {
        code.matches(quotes).count() == 1
            && !code.contains("\\'")
            && !code.contains(&format!("{quotes}'"))
            && !code.contains(&format!("{quotes}\""))
    });
    quotes
        .or((starts_with_any(code, &["/* ", "/**", "/*!", "/*-", "/*="]) && !code.contains("*/")
            || code == "/*")
            .then_some("*/"))
        .or(code.starts_with("=head").then_some("=cut"))
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

/// The kind of definition that `code` opens, and where its name ends.
pub(super) fn recognise(code: &str, next: &str, top_level: bool, in_function: bool) -> Option<(Kind, usize)> {
    let mut rest = code
        .strip_prefix("case ")
        .filter(|rest| starts_with_any(rest, &["class ", "object "]))
        .unwrap_or(code);
    while let Some((_, after)) = rest.split_once(' ').filter(|(word, _)| MODIFIERS.contains(word)) {
        rest = after.trim_start();
    }
    let modifiers = &code[..code.len() - rest.len()];
    let (keyword, after) = rest.split_at(rest.find([' ', '<', '(', '\t']).unwrap_or(rest.len()));
    let end_of = |part: &str| code.len() - part.len();
    let name = after.trim_start();
    let named = after.starts_with([' ', '\t']) && name.starts_with(|c| is_name(c) || c == '"' || c == '*');
    let call = c_like_name(rest).map(|end| modifiers.len() + end);
    if keyword == "impl" || keyword == "typedef" {
        return Some((Kind::Container, code.trim_end_matches([' ', '{']).len()));
    }
    if keyword == "func" && name.starts_with('(') {
        let method = name.split_once(") ")?.1;
        return Some((Kind::Function, end_of(method.trim_start_matches(is_name))));
    }
    let after_name =
        name.trim_start_matches(|c| is_name(c) || matches!(c, '.' | '"' | '*' | '-' | '?' | '!'));
    if named && FUNCTIONS.contains(&keyword) {
        return Some((Kind::Function, if keyword == "resource" { code.len() } else { end_of(after_name) }));
    }
    if keyword == "def" && after.starts_with(' ') && !name.starts_with(['=', '('])
        || code.starts_with("def ==")
    {
        // An operator.
        return Some((Kind::Function, code.find('(').unwrap_or(code.len())));
    }
    let uses_type = matches!(keyword, "struct" | "enum" | "union")
        && after_name.trim_start().starts_with(|c| is_name(c) || c == '*')
        && !after_name.contains(" implements ")
        && !after_name.starts_with(" class")
        && name != after_name
        && !name.starts_with("class ");
    if named
        && CONTAINERS.contains(&keyword)
        && !uses_type
        && !(in_function && keyword == "type")
        && !code.ends_with(',')
    {
        return Some((
            Kind::Container,
            if name.starts_with("class ") { code.len() } else { end_of(after_name) },
        ));
    }
    if keyword.eq_ignore_ascii_case("create") && top_level {
        let kind = if code.contains(" INDEX ") { Kind::Value } else { Kind::Container };
        return Some((kind, code.find(" (").or(code.find('(')).unwrap_or(code.len())));
    }
    if matches!(keyword, "describe" | "it" | "test" | "context")
        && let Some(end) = code.rfind(['"', '\'', '`']).map(|quote| quote + 1)
    {
        return Some((if matches!(keyword, "it" | "test") { Kind::Function } else { Kind::Container }, end));
    }
    if in_function {
        return None;
    }
    if let Some((target, value)) =
        code.split_once(" =").filter(|(target, _)| !target.contains(['(', '{', '[']))
    {
        let is_function = value.contains("=>") && !value.trim_end_matches(';').ends_with(')')
            || starts_with_any(value, &[" function", " async ", " class", " ("]) && !value.ends_with(" (")
            || value.contains("=>") && value.starts_with(" (");
        let declared = !modifiers.is_empty()
            || matches!(keyword, "let" | "var" | "val")
            || !target.contains(char::is_lowercase)
            || target.contains("exports");
        let end = target.find(": ").unwrap_or(target.len());
        return if is_function && (declared || top_level || !target.contains(' ')) {
            Some((Kind::Function, end))
        } else {
            (top_level && declared && !value.contains("require(")).then_some((Kind::Value, end))
        };
    }
    if keyword == "#define" {
        return Some((Kind::Value, end_of(after_name)));
    }
    if STATEMENTS.contains(&keyword) {
        return None;
    }
    let end = call?;
    let typed = code[..end].contains([' ', '\t']);
    let has_body =
        (code.ends_with('{') || next.starts_with('{')) && !code.contains("=>") && !code.contains("function");
    let is_prototype =
        typed && (top_level || !modifiers.is_empty() || code.ends_with(");") || code.ends_with("const;"));
    let continues = top_level && code.ends_with(',') && next.ends_with(')') && !code.contains(['"', '\'']);
    let is_signature = !top_level && code.ends_with(';') && code.contains("): ");
    (has_body || is_prototype || continues || is_signature).then_some((Kind::Function, end))
}

/// Where the name ends in `type name(` or `name(`.
fn c_like_name(code: &str) -> Option<usize> {
    let before = code[..code.find('(')?].trim_end();
    let plain = before.chars().all(|c| is_name(c) || " \t*&<>[],:~#?".contains(c));
    (plain
        && before.ends_with(|c| is_name(c) || c == '>')
        && !before.contains(": ")
        && !before.contains(" << "))
    .then_some(before.len())
}

pub(super) fn looks_like_code(text: &str) -> bool {
    let code = text.trim_start();
    let openings = [
        "//", "--", "/*", "* ", "#include", "#define", "#[", "def ", "class ", "import ", "const ",
        "extern ", "return ", "if ", "for ", "else", "self.", "elif ", "try:", "func ", "\"\"\"",
    ];
    code.ends_with([';', '{', '}'])
        || matches!(code, "end" | "fi" | "then" | "esac")
        || starts_with_any(code, &openings)
        || code.split(' ').nth(1).is_some_and(|word| matches!(word, "=" | ":=" | "+="))
            && text.starts_with([' ', '\t'])
}
