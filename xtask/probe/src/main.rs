//! A plugin that uses the adapter in ways that are easy to see, and misbehaves on demand.
//!
//! A file `fault` in the project, such as `hang history`, makes the next call of that hook go wrong.

use std::path::PathBuf;

use host_adapter::*;
use serde_json::json;

#[derive(Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Settings {}

struct Probe {
    fault_file: PathBuf,
    /// The latest history, described.
    history: Option<String>,
}

impl Probe {
    fn misbehave(&self, hook: &str) -> Result<()> {
        let order = std::fs::read_to_string(&self.fault_file).unwrap_or_default();
        let Some(fault) = order.strip_suffix(hook).map(str::trim) else { return Ok(()) };
        if fault != "loop" {
            std::fs::remove_file(&self.fault_file)?;
        }
        match fault {
            "panic" => panic!("the user's secret"),
            "error" => return Err("as ordered".into()),
            "complain" => {
                std::io::Write::write_all(&mut std::io::stderr(), b"last \x1b[2Jwords\n")?;
                std::process::exit(7)
            }
            "hang" => std::thread::sleep(std::time::Duration::MAX),
            "garbage" => std::io::Write::write_all(&mut std::io::stdout(), b"\xff not JSON\n")?,
            _ => std::process::exit(9),
        }
        Ok(())
    }
}

impl Plugin for Probe {
    fn hooks(&self) -> Vec<Hook> {
        vec![Hook::System, Hook::History, Hook::CompactionNote]
    }

    fn tools(&self) -> Vec<ToolSpec> {
        let input = json!({ "type": "object", "properties": { "lines": { "type": "integer" } } });
        vec![ToolSpec::new("probe", "Describes the history, or prints lines", input)]
    }

    fn commands(&self) -> Vec<CommandSpec> {
        vec![CommandSpec::new("say", "Sends its arguments to the model")]
    }

    fn system(&mut self, _: &mut Context, request: &SystemRequest) -> Result<Option<Instruction>> {
        self.misbehave("system")?;
        let Session { agent, parent, .. } = &request.session;
        Ok(Some(Instruction::at_end(format!("probe: agent {agent:?}, subagent {}", parent.is_some()))))
    }

    /// Cuts each output that starts with `long`, and folds the first turn once a prompt says `fold`.
    fn history(&mut self, _: &mut Context, _: &HistoryRequest, history: &History) -> Result<Rewrite> {
        self.misbehave("history")?;
        self.history = Some(history.messages.iter().map(describe).collect());
        let mut edits = Vec::new();
        let mut prompts = (0..).zip(&history.messages).filter(|(_, message)| message.role == Role::User);
        let second_prompt = prompts.nth(1).map(|(index, _)| index);
        for (message, content) in history.messages.iter().enumerate() {
            for (part, content) in content.parts.iter().enumerate() {
                match (content, second_prompt) {
                    (Part::Tool(tool), _) if tool.output.starts_with("long") => {
                        edits.push(Edit::Output {
                            message,
                            part,
                            text: format!("cut {}", tool.subject).into(),
                        });
                    }
                    (Part::Text { text }, Some(end)) if &**text == "fold" => {
                        let with = vec![StandIn::User("folded".into()), StandIn::Assistant("summary".into())];
                        edits.push(Edit::Replace { start: 0, end, with });
                        edits.push(Edit::Append { message, text: "appended".into() });
                    }
                    _ => {}
                }
            }
        }
        Ok(Rewrite::Edits(edits))
    }

    fn compaction_note(&mut self, _: &mut Context, _: &Session) -> Result<Option<String>> {
        self.misbehave("compaction")?;
        Ok(Some("probe's note".into()))
    }

    fn tool(&mut self, _: &mut Context, call: &ToolCall) -> Result<Answer<ToolOutput>> {
        self.misbehave("tool")?;
        let text = match (call.input["lines"].as_u64(), &self.history) {
            (Some(lines), _) => (0..lines).map(|line| format!("line {line:040}\u{2028}\n")).collect(),
            (None, Some(history)) => history.clone(),
            (None, None) => return Ok(Answer::Now(ToolOutput::Refusal("no history".into()))),
        };
        Ok(Answer::Now(ToolOutput::Text(text)))
    }

    fn command(&mut self, _: &mut Context, call: &CommandCall) -> Result<Answer<CommandOutput>> {
        self.misbehave("command")?;
        Ok(Answer::Now(CommandOutput::Prompt(format!("said: {}", call.arguments))))
    }

    fn event(&mut self, cx: &mut Context, session: &SessionId, event: &Event) -> Result<()> {
        self.misbehave("event")?;
        let event = match event {
            Event::StepEnded { usage, .. } => {
                format!("Step({} of {} cached)", usage.cache_read, usage.prompt())
            }
            other => format!("{other:?}"),
        };
        cx.log(Level::Info, format!("probe heard {session} {event};"));
        Ok(())
    }

    fn panels(&mut self, _: &mut Context, _: &SessionId) -> Result<Vec<Panel>> {
        let rows = vec![Row::text("Label", "a\x1b[2Jb\x07c"), Row::new("Clock", Cell::Since(0))];
        Ok(vec![Panel { watches_input: true, ..Panel::new("Probe panel", Place::Composer, rows) }])
    }
}

fn describe(message: &Message) -> String {
    let part = |part: &Part| match part {
        Part::Text { text } | Part::Reminder { text } => format!(" {text:.20}").replace('\n', " "),
        Part::Reasoning { length, signed } => format!(" [reasoning {length}, signed {signed}]"),
        Part::Tool(tool) => format!(" [{} {:?}]", tool.call_id, tool.status),
        Part::Attachment { .. } => " [attachment]".into(),
    };
    format!("{:?}:{}\n", message.role, message.parts.iter().map(part).collect::<String>())
}

impl Definition for Probe {
    const NAME: &str = "probe";
    const SUMMARY: &str = "misbehaves on demand";

    type Settings = Settings;

    fn load(_: &mut Context, env: &Environment, _: Loaded<Settings>) -> Result<Self> {
        Ok(Self { fault_file: env.project.join("fault"), history: None })
    }
}

fn main() -> std::process::ExitCode {
    // The rig knows engines and notices by this name.
    host_adapter_opencode::Bundle::new("frugal", "0.0.0").with::<Probe>().main()
}
