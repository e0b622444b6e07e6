//! The rules that every request has to keep. The crate's front page lists them.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::{Kind, Part, Request, Role};

#[derive(Default)]
pub struct Rules {
    pub any_rewrites: bool,
    sessions: BTreeMap<String, History>,
    /// The reasoning texts that the provider wrote.
    reasoning: HashSet<String>,
    violations: Vec<String>,
}

#[derive(Default)]
pub struct History {
    previous: Option<Arc<Request>>,
    /// Changes by the host that were announced and have not yet shown in a request.
    pub fresh_starts: usize,
    pub expected_rewrites: usize,
    pub any_rewrites: bool,
    pub rewrites: Vec<String>,
}

impl Rules {
    pub fn session(&mut self, id: &str) -> &mut History {
        self.sessions.entry(id.into()).or_default()
    }

    pub fn note_reasoning(&mut self, text: &str) {
        self.reasoning.insert(text.into());
    }

    pub fn report(&mut self, violation: String) {
        self.violations.push(violation);
    }

    pub fn check(&mut self, request: &Arc<Request>) {
        let faults = [self.validity(request), self.session(&request.session).extend(request)];
        for fault in faults.into_iter().filter_map(Result::err) {
            self.report(format!("{fault}\nin this {request:?}"));
        }
    }

    /// Everything found wrong since the last call.
    pub fn take_violations(&mut self) -> Vec<String> {
        for (id, history) in &mut self.sessions {
            let (seen, expected) = (history.rewrites.len(), history.expected_rewrites);
            if seen != expected && !self.any_rewrites && !history.any_rewrites {
                let rewrites = history.rewrites.join("\n");
                self.violations
                    .push(format!("{id}: {seen} rewrites of the history, {expected} expected\n{rewrites}"));
                history.expected_rewrites = seen;
            }
        }
        std::mem::take(&mut self.violations)
    }

    fn validity(&self, request: &Request) -> Result<(), String> {
        if request.headers.contains_key("x-initiator") {
            return Err("the billing header x-initiator is set".into());
        }
        if request.system_messages.len() > 1 {
            return Err(format!("there are {} system messages", request.system_messages.len()));
        }
        if !request.messages.last().is_some_and(|last| matches!(last.role, Role::User | Role::Tool)) {
            return Err("the last message is neither a user message nor a tool result".into());
        }
        let mut unanswered = Vec::new();
        for message in &request.messages {
            if message.role != Role::Tool && !unanswered.is_empty() {
                break;
            }
            for part in &message.parts {
                match part {
                    Part::Call { id, .. } => unanswered.push(id),
                    Part::Result { id, .. } => {
                        let call = unanswered.iter().position(|call| *call == id);
                        unanswered.remove(call.ok_or_else(|| format!("the tool result {id} has no call"))?);
                    }
                    Part::Reasoning { text, .. } if !text.is_empty() && !self.reasoning.contains(text) => {
                        return Err(format!("reasoning was edited: {text:?}"));
                    }
                    _ => {}
                }
            }
        }
        unanswered.first().map_or(Ok(()), |id| Err(format!("the tool call {id} has no result")))
    }
}

impl History {
    fn extend(&mut self, request: &Arc<Request>) -> Result<(), String> {
        let previous = match request.kind {
            Kind::Title => None,
            // V1's summary has a system text of its own, and no tools.
            Kind::Summary => {
                let previous = self.previous.take();
                if request.tools.is_empty() { None } else { previous }
            }
            Kind::KeepAlive => self.previous.clone(),
            Kind::Turn => self.previous.replace(request.clone()),
        };
        let Some(previous) = previous else { return Ok(()) };
        let (system_before, system) = (previous.system(), request.system());
        let preamble = difference("the system text", &system_before, &system).or_else(|| {
            let listed = |request: &Request| serde_json::to_string(&request.tools).unwrap_or_default();
            difference("the tools", &listed(&previous), &listed(request))
        });
        let rewrite = first_rewrite(&previous, request);

        if preamble.is_none() && rewrite.is_none() {
            return Ok(());
        }
        if previous.model != request.model || date(&system_before) != date(&system) {
            return Ok(());
        }
        if self.fresh_starts > 0 {
            self.fresh_starts -= usize::from(request.kind == Kind::Turn);
            return Ok(());
        }
        self.rewrites.extend(rewrite);
        preamble.map_or(Ok(()), Err)
    }
}

fn date(system: &str) -> Option<&str> {
    system.lines().find(|line| line.contains("Today's date"))
}

/// Parts are compared, not messages, because some formats merge neighbouring messages of one role.
fn first_rewrite(previous: &Request, request: &Request) -> Option<String> {
    let mut now = parts(request);
    // A summary may be of the older part only, which its instructions then follow.
    let last_reply = || request.messages.iter().rposition(|message| message.role != Role::User);
    let compared = match request.kind {
        Kind::Summary => {
            last_reply().map_or(0, |last| parts(request).filter(|part| part.0 <= last + 1).count())
        }
        _ => usize::MAX,
    };
    parts(previous).take(compared).find_map(|(number, role, part)| match now.next() {
        Some((_, new_role, new_part)) if (new_role, new_part) == (role, part) => None,
        Some((_, new_role, new_part)) => difference(
            &format!("message {number}"),
            &format!("{role:?} {part}"),
            &format!("{new_role:?} {new_part}"),
        ),
        None => Some(format!("message {number} is gone")),
    })
}

fn parts(request: &Request) -> impl Iterator<Item = (usize, Role, &Part)> {
    let numbered = request.messages.iter().zip(1..);
    numbered.flat_map(|(message, number)| message.parts.iter().map(move |part| (number, message.role, part)))
}

fn difference(what: &str, before: &str, after: &str) -> Option<String> {
    (before != after).then(|| {
        let same = before.chars().zip(after.chars()).take_while(|(a, b)| a == b).count();
        let excerpt = |text: &str| text.chars().skip(same.saturating_sub(40)).take(200).collect::<String>();
        format!("{what} changed\n  from {:?}\n  to   {:?}", excerpt(before), excerpt(after))
    })
}

#[cfg(test)]
mod tests;
