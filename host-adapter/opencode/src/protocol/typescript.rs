//! Keeps `js/protocol.d.ts` in step with the Rust types.

use std::collections::BTreeMap;

use host_adapter::{CommandOutput, Instruction, PromptVerdict, QuestionVerdict, RequestVerdict, ToolOutput};
use ts_rs::{Config, TS, TypeVisitor};

use super::{Call, Described, Direction, HistoryReply, Manifest, Output};

/// The reply to each [`Call`] that has one.
#[derive(TS)]
#[ts(rename_all = "camelCase")]
#[expect(dead_code, reason = "only its type is used")]
struct Replies {
    hello: Manifest,
    system: Vec<Instruction>,
    history: HistoryReply,
    describe: Vec<Option<Described>>,
    veto: String,
    compaction_notes: Vec<String>,
    request: RequestVerdict,
    attempt: Direction,
    http_failure: Direction,
    host_retry: Direction,
    prompt: PromptVerdict,
    question: QuestionVerdict,
    tool: ToolOutput,
    command: CommandOutput,
}

struct Declarations(Config, BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_some() && self.1.insert(T::ident(&self.0), T::decl(&self.0)).is_none() {
            T::visit_dependencies(self);
        }
    }
}

/// Comments are left out, so that rewording one does not change the protocol's version.
fn without_comments(declaration: &str) -> String {
    let code = declaration.lines().filter(|line| !line.starts_with("/**") && !line.starts_with(" *"));
    code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_shims_types_are_current() {
    let mut declarations = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
    declarations.visit::<Call>();
    declarations.visit::<Replies>();
    declarations.visit::<Output>();
    let mut expected =
        "// Generated from src/protocol by `UPDATE_TYPES=1 cargo test -p host-adapter-opencode`.\n"
            .to_owned();
    expected.extend(declarations.1.values().map(|code| format!("\nexport {}\n", without_comments(code))));

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/js/protocol.d.ts");
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(path, &expected).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == expected, "protocol.d.ts is stale; see its first line");
}
