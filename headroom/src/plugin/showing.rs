//! `/headroom-show` and `/headroom-keep`.

use std::time::SystemTime;

use host_adapter::grouped;

use crate::{Headroom, RestoreError, Shortening};

const SHOW_USAGE: &str = "give nothing for the list, or one of its numbers, as in /headroom-show 2";
const KEEP_USAGE: &str = "give one of the numbers that /headroom-show lists, as in /headroom-keep 2";

pub(super) fn show(
    core: &mut Headroom,
    session: &str,
    arguments: &str,
    now: SystemTime,
) -> Result<String, String> {
    if arguments.is_empty() {
        return Ok(list(&core.shortenings(session, true, now)));
    }
    let number = number_in(arguments).ok_or(SHOW_USAGE)?;
    let chosen = core.shortenings(session, false, now).into_iter().find(|it| it.number == number);
    let chosen = chosen.ok_or_else(|| RestoreError::Unknown(number).to_string())?;
    let text = if chosen.text.is_empty() {
        "It was purged, and the next request makes it again."
    } else {
        &chosen.text
    };
    Ok(format!("{}\n\n{text}", line(&chosen)))
}

pub(super) fn keep(
    core: &mut Headroom,
    session: &str,
    arguments: &str,
    now: SystemTime,
) -> Result<String, String> {
    let number = number_in(arguments).ok_or(KEEP_USAGE)?;
    let restored = core.restore(session, number, now).map_err(|error| error.to_string())?;
    Ok(format!(
        "{number}. {}\nYour next message sends it whole, about {} tokens. The prompt cache is written anew from there.",
        restored.label,
        grouped(restored.whole_tokens)
    ))
}

fn number_in(arguments: &str) -> Option<usize> {
    arguments.trim_start_matches('#').trim_end_matches('.').parse().ok()
}

fn list(all: &[Shortening]) -> String {
    if all.is_empty() {
        return "The model is sent nothing shortened or folded.".into();
    }
    let lines: Vec<_> = all.iter().map(line).collect();
    lines.join("\n") + "\n/headroom-show N shows one, and /headroom-keep N restores it."
}

fn line(shortening: &Shortening) -> String {
    let Shortening { number, label, tokens, whole_tokens, is_wanted_whole, .. } = shortening;
    let state = if *is_wanted_whole { ", to be restored" } else { "" };
    format!("{number}. {label} (~{} of {} tokens{state})", grouped(*tokens), grouped(*whole_tokens))
}
