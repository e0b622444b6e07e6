//! The model's tools.

use std::sync::Arc;

use host_adapter::{Answer, Context, SessionId, Ticket, ToolCall, ToolOutput};
use serde::Deserialize;
use serde_json::Value;

use super::{
    HeadroomPlugin,
    convert::now,
    deletion_checks::HolderCheck,
    proxy_call::{ProxyCall, ProxyTask},
};
use crate::{FoldRange, Hints, Reference, Selection, Store, compress, own_tools, text};

/// Every hit stays in the prompt, so a search gives only the best.
pub(super) const MOST_HITS: usize = 10;

#[derive(Deserialize)]
struct Retrieve {
    hash: String,
    /// Models also send a bare number, a list, and an empty text for "none".
    #[serde(default)]
    lines: Value,
    pattern: Option<String>,
}

#[derive(Deserialize)]
struct Search {
    query: String,
}

#[derive(Deserialize)]
struct Compress {
    text: Arc<str>,
}

#[derive(Deserialize)]
struct Fold {
    ranges: Vec<FoldRange>,
}

pub(super) fn refusal(error: impl ToString) -> ToolOutput {
    ToolOutput::Refusal(error.to_string())
}

pub(super) fn no_match() -> String {
    format!("No match in this project's stored originals. {}", Store::SEARCH_ADVICE)
}

pub(super) fn selection(lines: &str, pattern: &str) -> Result<Option<Selection>, String> {
    match (lines.trim(), pattern) {
        ("", "") => Ok(None),
        ("", pattern) => Ok(Some(Selection::Pattern(pattern.into()))),
        (lines, "") => Selection::lines(lines).map(Some).map_err(|error| error.to_string()),
        _ => Err("give either `lines` or `pattern`, not both".into()),
    }
}

impl HeadroomPlugin {
    /// The answer counts only if `holder_check` is left with no session to look up.
    pub(super) fn run_tool(
        &mut self,
        cx: &mut Context,
        call: &ToolCall,
        holder_check: &mut HolderCheck,
        ticket: Option<Ticket<ToolOutput>>,
    ) -> Result<Answer<ToolOutput>, ToolOutput> {
        let session = &call.session.id;
        let text = match call.name.as_str() {
            own_tools::RETRIEVE => {
                return self.retrieve_tool(cx, session, call.arguments()?, holder_check, ticket);
            }
            own_tools::COMPRESS => {
                return self.compress_tool(cx, session, call.arguments::<Compress>()?.text);
            }
            own_tools::SEARCH => self
                .search(&call.arguments::<Search>()?.query, holder_check)
                .map_err(refusal)?
                .unwrap_or_else(no_match),
            own_tools::STATUS => self.status_with_turns(cx, session),
            own_tools::FOLD => {
                let folded = self.core.fold(session.as_str(), &call.arguments::<Fold>()?.ranges, now(cx));
                folded.map_err(|error| refusal(format!("Nothing was folded: {error}.")))?
            }
            _ => return Ok(Answer::Pass),
        };
        Ok(Answer::Now(ToolOutput::Text(text)))
    }

    pub(super) fn search(
        &mut self,
        query: &str,
        holder_check: &mut HolderCheck,
    ) -> Result<Option<String>, String> {
        if query.trim().is_empty() {
            return Err("the query is empty: give the text to look for".into());
        }
        let hits = self
            .core
            .search(query, MOST_HITS)
            .map_err(|error| format!("the store cannot be read: {error}"))?;
        if !holder_check.admits(&mut self.core, hits.iter().map(|hit| hit.hash)) {
            return Ok(None);
        }
        let lines: Vec<_> = hits.iter().map(ToString::to_string).collect();
        Ok((!lines.is_empty()).then(|| lines.join("\n")))
    }

    fn status_with_turns(&mut self, cx: &Context, session: &SessionId) -> String {
        let status = self.core.status(session.as_str(), now(cx));
        let turns: String =
            self.core.turns(session.as_str()).iter().map(|turn| format!("\n{turn}")).collect();
        format!("{status}\nFinished turns:{}", if turns.is_empty() { " none" } else { &turns })
    }

    fn retrieve_tool(
        &mut self,
        cx: &mut Context,
        session: &SessionId,
        Retrieve { hash, lines, pattern }: Retrieve,
        holder_check: &mut HolderCheck,
        ticket: Option<Ticket<ToolOutput>>,
    ) -> Result<Answer<ToolOutput>, ToolOutput> {
        let lines = match lines {
            Value::Null => String::new(),
            Value::String(lines) => lines,
            Value::Array(items) => {
                items.iter().map(|item| item.to_string().replace('"', "")).collect::<Vec<_>>().join(",")
            }
            other => other.to_string(),
        };
        let selection = selection(&lines, &pattern.unwrap_or_default()).map_err(refusal)?;
        let reference: Reference = hash.parse().map_err(refusal)?;
        if !holder_check.admits(&mut self.core, reference.hash()) {
            return Ok(Answer::Pass);
        }
        let found = match (self.core.retrieve(session.as_str(), &reference, now(cx)), &self.remote) {
            (Err(miss), Some(remote)) => {
                return Ok(remote.start_call(
                    cx,
                    session,
                    ProxyTask::Retrieve(reference, selection, miss),
                    ticket,
                ));
            }
            (found, _) => found.map_err(refusal)?,
        };
        Ok(Answer::Now(ToolOutput::Text(
            self.select(cx, session, &found, selection.as_ref()).map_err(refusal)?,
        )))
    }

    /// The part of an original that was asked for.
    pub(super) fn select(
        &mut self,
        cx: &Context,
        session: &SessionId,
        original: &str,
        selection: Option<&Selection>,
    ) -> Result<String, String> {
        let warning = self
            .core
            .warn_if_outdated(session.as_str(), original)
            .map_or_else(String::new, |text| text + "\n");
        if let Some(selection) = selection {
            return Ok(warning + &self.core.excerpt(original, selection).map_err(|error| error.to_string())?);
        }
        let (size, window) = (text::tokens(original), self.core.headline(session.as_str(), now(cx)).window);
        if (1..size).contains(&window) {
            return Err(format!(
                "the original has about {size} tokens, more than the window; ask for `lines` or a `pattern`"
            ));
        }
        Ok(warning + original)
    }

    fn compress_tool(
        &mut self,
        cx: &mut Context,
        session: &SessionId,
        text: Arc<str>,
    ) -> Result<Answer<ToolOutput>, ToolOutput> {
        if let Some(remote) = &self.remote {
            return Ok(remote.start_call(cx, session, ProxyTask::Compress(text), None));
        }
        let short = compress(&text, Hints::default()).map_err(refusal)?.map(|short| short.text);
        Ok(Answer::Now(self.keep_compressed(cx, session, &text, short)))
    }

    fn keep_compressed(
        &mut self,
        cx: &Context,
        session: &SessionId,
        text: &str,
        short: Option<String>,
    ) -> ToolOutput {
        let Some(short) = short else {
            return ToolOutput::Text("Not shortened: there is too little to gain.".into());
        };
        match self.core.keep(session.as_str(), own_tools::COMPRESS, text, now(cx)) {
            Ok(()) => ToolOutput::Text(short),
            Err(error) => refusal(format!("Not shortened, since the original cannot be stored: {error}.")),
        }
    }

    /// The original of the result that quotes a hash which the proxy itself no longer knows.
    fn own_copy(&mut self, cx: &Context, session: &SessionId, foreign: &Reference) -> Option<Arc<str>> {
        let hash = self.core.original_quoting(session.as_str(), foreign)?;
        self.core.retrieve(session.as_str(), &hash.into(), now(cx)).ok()
    }

    pub(super) fn finish_proxy_call(
        &mut self,
        cx: &mut Context,
        call: ProxyCall,
        answer: Result<Option<String>, headroom_proxy::Error>,
    ) {
        let ProxyCall { ticket, session, task } = call;
        let output = match (task, answer) {
            (ProxyTask::Compress(text), Ok(short)) => self.keep_compressed(cx, &session, &text, short),
            (ProxyTask::Compress(_), Err(error)) => refusal(format!("Not shortened: {error}")),
            (ProxyTask::Retrieve(reference, selection, miss), answer) => {
                let found = match answer {
                    Ok(Some(text)) => {
                        self.core.count_retrieval(session.as_str());
                        Ok(text.into())
                    }
                    Ok(None) => self.own_copy(cx, &session, &reference).ok_or(miss.to_string()),
                    Err(error) => {
                        self.own_copy(cx, &session, &reference).ok_or(format!("{miss}. Also, {error}"))
                    }
                };
                let selected = found.and_then(|found| self.select(cx, &session, &found, selection.as_ref()));
                selected.map_or_else(ToolOutput::Refusal, ToolOutput::Text)
            }
        };
        cx.resolve(ticket, output);
    }
}
