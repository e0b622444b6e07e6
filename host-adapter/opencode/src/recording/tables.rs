//! Reads sessions from OpenCode's database.
//!
//! V1 keeps them in `session`, `message` and `part`, and V2 in `session_v2` and `session_message` of the same file.
//! V2 copies V1's sessions, without what their compactions cost, and either host may then go on with its copy. So a
//! session is V1's messages, followed by those that only V2 has.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use host_adapter::{Millis, Usage};
use host_adapter_report::{Depth, Listing, Transcript};
use rusqlite::{Connection, OptionalExtension, Row};

use super::builder::TranscriptBuilder;
use super::connection::Connections;
use super::json::{Damage, MOST_TOKENS, is_title_of_fork, parse, without_half_characters};
use super::{v1, v2};

/// Which hosts have a session.
#[derive(Clone, Copy, Default)]
pub struct Copies {
    v1: bool,
    v2: bool,
    /// Whether a release before 1.0 made it, and so may have put many steps in one message.
    is_early: bool,
}

pub struct Tables {
    connections: Connections,
    /// Whether V1 counts each session's tokens, as it has not always done.
    v1_has_totals: bool,
}

impl Tables {
    /// Opens the file, and lists the sessions that have a message.
    pub fn open(file: &Path) -> Result<(Self, Vec<(Listing, Copies)>)> {
        let connections = Connections::to(file);
        let (sessions, v1_has_totals) = connections.read(|db| {
            let [has_v1, has_v2] = [db.table_exists(None, "message")?, db.table_exists(None, "session_v2")?];
            ensure!(has_v1 || has_v2, "it has none of OpenCode's tables of sessions");
            let mut sessions = Sessions::default();
            if has_v1 {
                sessions.add(db, "session", "message", |copies| copies.v1 = true)?;
            }
            if has_v2 {
                sessions.add(db, "session_v2", "session_message", |copies| copies.v2 = true)?;
            }
            Ok((sessions.by_id.into_values().collect(), db.column_exists(None, "session", "tokens_input")?))
        })?;
        Ok((Self { connections, v1_has_totals }, sessions))
    }

    pub fn read(&self, listing: &Listing, copies: Copies, depth: Depth) -> Result<Transcript, Damage> {
        self.connections.read(|db| {
            let mut builder = TranscriptBuilder::default();
            if copies.v1 {
                let with_parts = depth == Depth::Content || copies.is_early;
                builder = read_v1(db, &listing.id, with_parts)?;
                if !with_parts && self.v1_input_tokens(db, &listing.id)? > builder.input_tokens() as f64 {
                    builder = read_v1(db, &listing.id, true)?;
                }
            }
            if copies.v2 {
                read_v2(db, &mut builder, listing, copies, depth)?;
            }
            Ok(builder.finish(if copies.v1 { v1::FIXED_PROMPT } else { v2::FIXED_PROMPT }))
        })
    }

    /// Where this is more than the messages' sum, some steps are on record only in their parts.
    fn v1_input_tokens(&self, db: &Connection, id: &str) -> rusqlite::Result<f64> {
        if !self.v1_has_totals {
            return Ok(0.0);
        }
        db.prepare_cached("SELECT total(tokens_input) FROM session WHERE id = ?")?
            .query_row([id], |row| row.get(0))
    }
}

#[derive(Default)]
struct Sessions {
    by_id: BTreeMap<String, (Listing, Copies)>,
    folders: HashSet<Arc<str>>,
}

impl Sessions {
    /// One copy of each folder's name serves all its sessions.
    fn folder(&mut self, name: &str) -> Arc<str> {
        let folder = self.folders.get(name).cloned().unwrap_or_else(|| name.into());
        self.folders.insert(Arc::clone(&folder));
        folder
    }

    fn add(&mut self, db: &Connection, sessions: &str, messages: &str, mark: fn(&mut Copies)) -> Result<()> {
        // V1 gives every folder outside a repository the one project "/".
        let mut select = db.prepare(&format!(
            "SELECT it.id, parent_id, title, coalesce(nullif(worktree, '/'), directory), version, it.time_created,
                    (SELECT min(time_created) FROM {messages} WHERE session_id = it.id),
                    (SELECT max(time_created) FROM {messages} WHERE session_id = it.id), directory
             FROM {sessions} AS it LEFT JOIN project ON project.id = project_id"
        ))?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let (Some(first), Some(last)) = (time_at(row, 6), time_at(row, 7)) else { continue };
            let [id, parent, title, version] = [0, 1, 2, 4].map(|column| text_at(row, column));
            let [project, directory] = [3, 8].map(|column| self.folder(&text_at(row, column)));
            let (known, copies) = self.by_id.entry(id.to_string()).or_default();
            let first_message = if copies.v1 { known.first_message } else { first };
            *known = Listing {
                id: id.into(),
                parent: (!parent.is_empty()).then(|| parent.into()),
                is_fork: is_title_of_fork(&title),
                title: title.into(),
                project,
                directory,
                created: time_at(row, 5).unwrap_or(first),
                first_message,
                last_message: last.max(known.last_message),
            };
            copies.is_early = version.starts_with("0.") && !version.starts_with("0.0.0");
            mark(copies);
        }
        Ok(())
    }
}

/// Empty if the column holds no text.
fn text_at<'a>(row: &'a Row, column: usize) -> Cow<'a, str> {
    let bytes = row.get_ref(column).ok().and_then(|value| value.as_bytes().ok()).unwrap_or_default();
    // The check alone is several times as fast as the conversion.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

fn time_at(row: &Row, column: usize) -> Option<Millis> {
    row.get::<_, f64>(column).ok().map(|time| time as Millis)
}

fn json_at<'a>(row: &'a Row, column: usize) -> Cow<'a, str> {
    without_half_characters(text_at(row, column))
}

fn read_v1(db: &Connection, id: &str, with_parts: bool) -> Result<TranscriptBuilder, Damage> {
    let mut builder = TranscriptBuilder::default();
    let mut select =
        db.prepare_cached("SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id")?;
    let mut messages = select.query([id])?;
    while let Some(message) = messages.next()? {
        let parts = if with_parts { parts_of(db, &text_at(message, 0))? } else { Vec::new() };
        let parts =
            parts.iter().map(|json| parse("a part of a message", json)).collect::<Result<Vec<_>, _>>()?;
        v1::add_message(&mut builder, &parse("a message", &json_at(message, 1))?, &parts)?;
    }
    Ok(builder)
}

fn parts_of(db: &Connection, message: &str) -> rusqlite::Result<Vec<String>> {
    let mut select = db.prepare_cached("SELECT data FROM part WHERE message_id = ? ORDER BY id")?;
    select.query_map([message], |row| Ok(json_at(row, 0).into_owned()))?.collect()
}

fn read_v2(
    db: &Connection,
    builder: &mut TranscriptBuilder,
    listing: &Listing,
    copies: Copies,
    depth: Depth,
) -> Result<(), Damage> {
    // V2 may split one of V1's messages into several, which then share its time but not its id.
    let not_copied = "AND time_created NOT IN (SELECT time_created FROM message WHERE session_id = ?1)";
    let mut select = db.prepare_cached(&format!(
        "SELECT type, data FROM session_message WHERE session_id = ?1 {} {} ORDER BY seq",
        if copies.v1 { not_copied } else { "" },
        if depth == Depth::Usage { "AND type NOT IN ('user', 'synthetic', 'idle')" } else { "" },
    ))?;
    let mut messages = select.query([&listing.id])?;
    while let Some(message) = messages.next()? {
        v2::add_message(builder, &text_at(message, 0), &json_at(message, 1), depth)?;
    }

    let mut select = db.prepare_cached(
        "SELECT tokens_input, tokens_cache_read, tokens_cache_write, tokens_output, tokens_reasoning, cost,
                fork_session_id IS NOT NULL
         FROM session_v2 WHERE id = ?",
    )?;
    if let Some((total, is_fork)) =
        select.query_row([&listing.id], |row| Ok((usage_in(row)?, row.get(6)?))).optional()?
    {
        builder.reconcile(total, if is_fork { listing.created } else { 0 });
    }
    Ok(())
}

fn usage_in(row: &Row) -> rusqlite::Result<Usage> {
    let count = |column| row.get(column).map(|count: f64| count.min(MOST_TOKENS) as u64);
    Ok(Usage {
        input: count(0)?,
        cache_read: count(1)?,
        cache_write: count(2)?,
        output: count(3)?,
        reasoning: count(4)?,
        cost: row.get(5)?,
    })
}
