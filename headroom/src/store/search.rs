//! Ranked full-text search of one project's originals.

use std::{cmp::Reverse, fmt};

use rusqlite::{OptionalExtension, params};
use serde::Serialize;

use super::{Reach, Store, StoreError, words};
use crate::{Dialect, Hash, NoDialect, Output};

/// Bounds the work for a query that is a pasted paragraph.
const MOST_TERMS: usize = 16;
/// Scoring costs more than matching, so only the newest matches of a common word compete.
const MOST_RANKED: i64 = 1000;
/// How much of the newest text is read for what the index cannot find: symbols, and the middle of a word.
const MOST_SCANNED: usize = 2 << 20;
/// A shorter term would be the start of too many words.
const SHORTEST_PREFIX: usize = 3;
/// A hit shows enough around its match to be recognised, in about two lines.
const SNIPPET_BEFORE: usize = 60;
const SNIPPET_BYTES: usize = 200;
/// The index ignores symbols, so some of its matches turn out not to hold the text.
const CANDIDATES_PER_HIT: usize = 4;

/// The line of an original that best matches a query.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    /// Retrieves the original.
    pub hash: Hash,
    /// Where the original came from.
    pub label: String,
    /// The line's number, as retrieval counts it.
    pub line: usize,
    /// The line, cropped around the match and free of terminal escapes.
    pub snippet: String,
    /// Whether the original shows a file that has changed since.
    pub is_outdated: bool,
}

impl fmt::Display for Hit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let warning =
            if self.is_outdated { "; old text: the file has changed, so read it again" } else { "" };
        write!(f, "hash={} ({}{warning}) line {}: {}", self.hash, self.label, self.line, self.snippet)
    }
}

struct Query {
    whole: String,
    terms: Vec<String>,
}

/// Whether a line holds the whole query, and how many bytes of its terms.
type Score = (bool, usize);

impl Query {
    fn new(text: &str) -> Self {
        let whole = text.trim().to_lowercase();
        let terms = whole.split_whitespace().take(MOST_TERMS).map(|term| {
            Some(term.trim_matches(['"', '\'', '`']))
                .filter(|bare| !bare.is_empty())
                .unwrap_or(term)
                .to_owned()
        });
        Self { terms: terms.collect(), whole }
    }

    /// From strict to loose: the terms in a row, all of them, all as prefixes.
    fn expressions(&self) -> Vec<String> {
        let phrases = || self.terms.iter().filter_map(|term| Some((words::phrase(term)?, term.len())));
        let star = |length| if length >= SHORTEST_PREFIX { "*" } else { "" };
        let exact: Vec<_> = phrases().map(|(phrase, _)| phrase).collect();
        let prefixes: Vec<_> = phrases().map(|(phrase, length)| phrase + star(length)).collect();
        let mut expressions = vec![exact.join(" + "), exact.join(" AND "), prefixes.join(" AND ")];
        expressions.dedup();
        expressions.retain(|expression| !expression.is_empty());
        expressions
    }

    fn any_word(&self) -> Option<String> {
        let parts = self.terms.iter().filter_map(|term| words::phrase(term));
        Some(parts.collect::<Vec<_>>()).filter(|parts| parts.len() > 1).map(|parts| parts.join(" OR "))
    }

    fn best_line(&self, original: Output) -> Option<(Score, usize, String)> {
        let mut best: Option<(Score, usize, &str)> = None;
        for (number, line) in original.numbered_lines() {
            let lower = if line.contains('\x1b') { words::plain(line) } else { line.into() }.to_lowercase();
            let found = self.terms.iter().filter(|term| lower.contains(*term)).map(String::len).sum();
            let score = (found > 0 && lower.contains(&self.whole), found);
            if score > best.map_or((false, 0), |best| best.0) {
                best = Some((score, number, line));
            }
            if score.0 {
                break;
            }
        }
        best.map(|(score, number, line)| (score, number, self.snippet(line)))
    }

    fn snippet(&self, line: &str) -> String {
        let line = words::plain(line).replace(char::is_control, " ");
        let (line, lower) = (line.trim(), line.trim().to_lowercase());
        let at = std::iter::once(&self.whole).chain(&self.terms).find_map(|term| lower.find(term));
        let start = match at {
            Some(at) if line.len() > SNIPPET_BYTES => {
                line.floor_char_boundary(at.saturating_sub(SNIPPET_BEFORE))
            }
            _ => 0,
        };
        let end = line.floor_char_boundary(start + SNIPPET_BYTES);
        let crop = |is_cropped| if is_cropped { "…" } else { "" };
        format!("{}{}{}", crop(start > 0), &line[start..end], crop(end < line.len()))
    }
}

struct Search<'a> {
    store: &'a Store,
    reach: Reach,
    /// Matches the originals of the project in the index.
    scope: String,
    dialect: &'a dyn Dialect,
    is_outdated: &'a dyn Fn(&str, &str) -> bool,
    query: Query,
    limit: usize,
    seen: Vec<i64>,
    hits: Vec<(Score, Hit)>,
}

impl Search<'_> {
    fn look_up(&mut self, expression: &str) -> rusqlite::Result<()> {
        if self.hits.len() >= self.limit {
            return Ok(());
        }
        let mut ranked = self.store.db.prepare_cached(
            "SELECT id FROM (SELECT rowid AS id, bm25(words) AS score FROM words WHERE words MATCH ?
                             ORDER BY rowid DESC LIMIT ?) ORDER BY score, id DESC LIMIT ?",
        )?;
        let scoped = format!("({}) AND ({expression})", self.scope);
        let candidates = i64::try_from(self.limit.saturating_mul(CANDIDATES_PER_HIT)).unwrap_or(MOST_RANKED);
        for id in ranked.query_map(params![scoped, MOST_RANKED, candidates], |row| row.get(0))? {
            self.read(id?)?;
            if self.hits.len() >= self.limit {
                break;
            }
        }
        Ok(())
    }

    fn scan(&mut self) -> rusqlite::Result<()> {
        let newest =
            "SELECT id FROM originals WHERE +project IN (SELECT value FROM json_each(?)) ORDER BY id DESC";
        let mut scanned = 0;
        for id in self
            .store
            .db
            .prepare_cached(newest)?
            .query_map([self.reach.projects.clone()], |row| row.get(0))?
        {
            scanned += self.read(id?)?;
            if scanned >= MOST_SCANNED || self.hits.len() >= self.limit {
                break;
            }
        }
        Ok(())
    }

    /// Adds the original's best line, if it has one, and returns how many bytes were read.
    fn read(&mut self, id: i64) -> rusqlite::Result<usize> {
        if self.seen.contains(&id) {
            return Ok(0);
        }
        self.seen.push(id);
        let select = "SELECT hash, label, text FROM originals JOIN bodies USING (id) WHERE id = ?";
        let row = self.store.db.prepare_cached(select)?.query_row([id], |row| row.try_into()).optional()?;
        let Some((hash, label, text)): Option<(String, String, String)> = row else { return Ok(0) };
        let is_listed = |hash: &Hash| self.hits.iter().any(|(_, hit)| hit.hash == *hash);
        let Some(hash) = hash.parse().ok().filter(|hash| !is_listed(hash)) else { return Ok(0) };
        if !self.reach.covers(&self.store.db, hash)? {
            return Ok(0);
        }
        let best = self.query.best_line(Output::framed(&text, &self.dialect.frame(&text)));
        if let Some((score, line, snippet)) = best {
            let is_outdated = (self.is_outdated)(&text, &label);
            self.hits.push((score, Hit { hash, label, line, snippet, is_outdated }));
        }
        Ok(text.len())
    }
}

impl Store {
    /// What to say when [`Self::search`] finds nothing.
    pub const SEARCH_ADVICE: &str = "Try fewer or other words. Symbols alone and the middle of a word are \
        sought only in the newest 2 MiB, so use whole words for older output.";

    /// Up to `limit` of the project's originals that hold `query`, best first. Every character is plain text.
    pub fn search(&self, project: &str, query: &str, limit: usize) -> Result<Vec<Hit>, StoreError> {
        self.search_framed(project, query, limit, &NoDialect, &|_, _| false)
    }

    /// As [`Self::search`], with a file's lines under their own numbers. `is_outdated` is given each hit's
    /// original and label.
    pub(crate) fn search_framed(
        &self,
        project: &str,
        query: &str,
        limit: usize,
        dialect: &dyn Dialect,
        is_outdated: &dyn Fn(&str, &str) -> bool,
    ) -> Result<Vec<Hit>, StoreError> {
        let query = Query::new(query);
        if query.terms.is_empty() {
            return Ok(Vec::new());
        }
        // One snapshot, so that another process cannot evict a match before it is read.
        let _snapshot =
            rusqlite::Transaction::new_unchecked(&self.db, rusqlite::TransactionBehavior::Deferred)?;
        let reach = Reach::new(self, Some(project))?;
        let keys: Vec<String> =
            serde_json::from_str(reach.projects.as_deref().unwrap_or_default()).unwrap_or_default();
        let scope =
            Vec::from_iter(keys.iter().map(|key| format!("\"{}\"", words::project_word(key)))).join(" OR ");
        let mut search = Search {
            store: self,
            reach,
            scope,
            dialect,
            is_outdated,
            query,
            limit,
            seen: Vec::new(),
            hits: Vec::new(),
        };
        for expression in search.query.expressions() {
            search.look_up(&expression)?;
        }
        if search.hits.is_empty()
            && let Some(expression) = search.query.any_word()
        {
            search.look_up(&expression)?;
        }
        if search.hits.is_empty() {
            search.scan()?;
        }
        search.hits.sort_by_key(|(score, _)| Reverse(*score));
        Ok(search.hits.into_iter().map(|(_, hit)| hit).collect())
    }
}
