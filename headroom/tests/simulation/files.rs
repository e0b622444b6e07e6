//! Calls that read and change files, in OpenCode's formats.

use std::{ops::Range, sync::Arc};

use headroom::{Call, Part};
use serde_json::{Value, json};

use super::Chat;

/// 300 lines of functions whose names begin with `name`.
pub fn source(name: &str) -> String {
    (1..=100).map(|n| format!("fn {name}_step_{n}() {{\n    {}\n}}\n", body(name, n))).collect()
}

/// A line of [`source`] that no short form keeps.
pub fn body(name: &str, function: usize) -> String {
    format!("add(\"{name}\", {function}, 17) + mul({function}, 31)")
}

/// What V1's read tool shows of these lines of a file.
pub fn v1_read(path: &str, file: &str, lines: Range<usize>) -> String {
    let (numbered, total) = (numbered(file, &lines), file.split_terminator('\n').count());
    let ending = match lines.end > total {
        true => format!("(End of file - total {total} lines)"),
        false => format!(
            "(Showing lines {}-{} of {total}. Use offset={} to continue.)",
            lines.start,
            lines.end - 1,
            lines.end
        ),
    };
    format!("<path>{path}</path>\n<type>file</type>\n<content>\n{numbered}\n\n{ending}\n</content>")
}

pub fn v2_read(path: &str, file: &str, lines: Range<usize>) -> String {
    let total = file.split_terminator('\n').count();
    let last = total.min(lines.end - 1);
    let ending = if last < total {
        format!("\n[Output truncated. Continue reading with offset: {}]", last + 1)
    } else {
        String::new()
    };
    format!("Read file {path}, lines {}-{last}\n{}{ending}", lines.start, numbered(file, &lines))
}

fn numbered(file: &str, lines: &Range<usize>) -> String {
    let shown = (1..).zip(file.split_terminator('\n')).filter(|(number, _)| lines.contains(number));
    shown.map(|(number, line)| format!("{number}: {line}")).collect::<Vec<_>>().join("\n")
}

impl Chat {
    pub fn file_call(&self, tool: &str, arguments: Value, output: &str) -> Part {
        let call = self.call_part(tool, arguments["filePath"].as_str().unwrap_or_default(), output);
        Part::Call(Arc::new(Call {
            id: format!("{}_{tool}", call.id),
            input: arguments.to_string().into(),
            ..call
        }))
    }

    pub fn read(&mut self, path: &str, file: &str, lines: Range<usize>) {
        let arguments = json!({ "filePath": path, "offset": lines.start, "limit": lines.len() });
        self.step(vec![self.file_call("read", arguments, &v1_read(path, file, lines))]);
    }

    pub fn write_call(&self, path: &str, content: &str) -> Part {
        self.file_call("write", json!({ "filePath": path, "content": content }), "Wrote file successfully.")
    }

    pub fn write(&mut self, path: &str, content: &str) {
        self.step(vec![self.write_call(path, content)]);
    }

    pub fn edit(&mut self, path: &str, old: &str, new: &str) {
        let arguments = json!({ "filePath": path, "oldString": old, "newString": new });
        self.step(vec![self.file_call("edit", arguments, "Edit applied successfully.")]);
    }

    /// Steps whose results are too small to matter.
    pub fn idle_steps(&mut self, count: usize) {
        (0..count).for_each(|_| self.call("bash", "true", "(no output)"));
    }

    /// Whether the latest request has the whole [`source`] of this name.
    pub fn shows(&self, name: &str) -> bool {
        self.sent(&body(name, 20)) + self.sent(&body(name, 20).replace('"', "\\\"")) > 0
    }

    /// The hash in the first marker that follows `text` in the latest request.
    pub fn hash_after(&self, text: &str) -> headroom::Reference {
        let rest = self
            .provider
            .last
            .iter()
            .find_map(|message| message.split_once(text)?.1.split_once(super::MARKER));
        rest.expect("a marker").1[..16].parse().expect("a hash")
    }
}
