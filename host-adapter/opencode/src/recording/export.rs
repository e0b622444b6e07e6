//! Reads sessions as V1's `opencode export` and V2's `opencode session export` write them, and as people then save them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use flate2::read::MultiGzDecoder;
use host_adapter::Millis;
use host_adapter_report::{Depth, Listing, Transcript};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::builder::TranscriptBuilder;
use super::json::{Damage, Time, Tokens, is_title_of_fork, parse, without_half_characters};
use super::{v1, v2};

/// An export is held in memory whole.
const MOST_BYTES: u64 = 512 << 20;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// How exports start, without white space.
const OPENINGS: [&str; 3] = [r#"{"info":{""#, r#"{"messages":[{"info":"#, r#"{"messages":[{"id":"#];
/// The name that stands for standard input.
pub const STANDARD_INPUT: &str = "-";

/// Any JSON object, since the host's log lines may come before the export.
#[derive(Deserialize)]
struct Export<'a> {
    info: Option<&'a RawValue>,
    #[serde(borrow)]
    messages: Option<Vec<&'a RawValue>>,
}

#[derive(Default, Deserialize)]
struct Info {
    id: Option<String>,
    #[serde(rename = "parentID")]
    parent: Option<String>,
    title: Option<String>,
    time: Option<Time>,
    directory: Option<String>,
    /// Only V2's have these two.
    location: Option<Location>,
    fork: Option<IgnoredAny>,
    tokens: Option<Tokens>,
    cost: Option<f64>,
}

#[derive(Deserialize)]
struct Location {
    directory: String,
}

/// A message of either host.
#[derive(Deserialize)]
struct Stored<'a> {
    #[serde(borrow)]
    info: Option<v1::Info<'a>>,
    #[serde(borrow, default)]
    parts: Vec<v1::StoredPart<'a>>,
    #[serde(rename = "type")]
    kind: Option<String>,
    time: Option<Time>,
}

/// A session, with its place in the file's text.
type Found = (Listing, Range<usize>);

/// A file of one or more exports.
pub struct ExportFile {
    path: PathBuf,
    /// Its text, where reading it again is impossible, as from a pipe, or would be done for each of many exports.
    cached_text: Option<String>,
}

impl ExportFile {
    /// Lists its sound sessions, and the first damage.
    pub fn open(path: &Path) -> Result<(Self, Vec<Found>, Option<Damage>)> {
        let text = text_of(path)?;
        let (sessions, damage) = list(path, &text);
        if sessions.is_empty() && damage.is_none() {
            bail!("it holds no session that OpenCode exported, or one without messages");
        }
        let must_cache = sessions.len() > 1 || path == STANDARD_INPUT || !path.is_file();
        Ok((Self { path: path.into(), cached_text: must_cache.then_some(text) }, sessions, damage))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn read(&self, listing: &Listing, place: Range<usize>, depth: Depth) -> Result<Transcript> {
        let text = match &self.cached_text {
            Some(text) => Cow::Borrowed(text.as_str()),
            None => text_of(&self.path)?.into(),
        };
        let Some(json) = text.get(place) else { bail!("it changed while it was read") };
        let export: Export = parse("the export", json)?;
        let (mut builder, mut host_prompt) = (TranscriptBuilder::default(), v1::FIXED_PROMPT);
        for json in export.messages.iter().flatten().map(|message| message.get()) {
            match parse("a message", json)? {
                Stored { info: Some(info), parts, .. } => v1::add_message(&mut builder, &info, &parts)?,
                Stored { kind: Some(kind), .. } => {
                    host_prompt = v2::FIXED_PROMPT;
                    v2::add_message(&mut builder, &kind, json, depth)?;
                }
                _ => bail!(Damage::Unknown("a message")),
            }
        }
        if let Info { location: Some(_), tokens: Some(tokens), cost, fork, .. } = export.info()? {
            builder.reconcile(tokens.usage(cost)?, if fork.is_some() { listing.created } else { 0 });
        }
        Ok(builder.finish(host_prompt))
    }
}

impl Export<'_> {
    fn info(&self) -> Result<Info, Damage> {
        self.info.map_or_else(|| Ok(Info::default()), |json| parse("the session's record", json.get()))
    }
}

fn text_of(path: &Path) -> Result<String> {
    let mut bytes = if path == STANDARD_INPUT {
        read_all(io::stdin())?
    } else {
        let file = File::open(path)?;
        check_size(file.metadata()?.len())?;
        read_all(file)?
    };
    if bytes.starts_with(&GZIP_MAGIC) {
        bytes = read_all(MultiGzDecoder::new(&bytes[..]))?;
    }
    // A byte order mark overrides this, as in the UTF-16 that Windows PowerShell writes.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(without_half_characters(text).into_owned())
}

fn read_all(source: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

fn check_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= MOST_BYTES, "it is larger than {} MiB, the limit for an export", MOST_BYTES >> 20);
    Ok(())
}

/// Finds each export among whatever else the terminal showed.
fn list(path: &Path, text: &str) -> (Vec<Found>, Option<Damage>) {
    let (mut sessions, mut end) = (Vec::new(), 0);
    // What is wrong with an object that may be no export matters only if the file has nothing else.
    let (mut damage, mut doubt) = (None, None);
    for (start, _) in text.match_indices('{') {
        if start < end || !text[start + 1..].trim_start().starts_with('"') {
            continue;
        }
        let mut objects = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Export>();
        let Some(export) = objects.next() else { break };
        // After a failure the search goes on inside the object, since a cut one runs into the next.
        let listed = export.map_err(|error| Damage::of("the export", &error)).and_then(|export| {
            end = start + objects.byte_offset();
            if let Some(messages @ [_, ..]) = export.messages.as_deref() {
                sessions.push((listing(path, export.info()?, messages)?, start..end));
            }
            Ok(())
        });
        if let Err(error) = listed {
            let first = if starts_like_export(&text[start..]) { &mut damage } else { &mut doubt };
            first.get_or_insert(error);
        }
    }
    let damage = if sessions.is_empty() { damage.or(doubt) } else { damage };
    (sessions, damage)
}

fn starts_like_export(text: &str) -> bool {
    let bytes = || text.bytes().filter(|byte| !byte.is_ascii_whitespace());
    OPENINGS.iter().any(|opening| bytes().take(opening.len()).eq(opening.bytes()))
}

fn listing(path: &Path, info: Info, messages: &[&RawValue]) -> Result<Listing, Damage> {
    let time_of = |message: &RawValue| -> Result<Millis, Damage> {
        let stored: Stored = parse("a message", message.get())?;
        stored.info.map(|info| info.time).or(stored.time).ok_or(Damage::Unknown("a message"))?.millis()
    };
    let (first_message, last_message) = (time_of(messages[0])?, time_of(messages[messages.len() - 1])?);
    let title = info.title.unwrap_or_default();
    let directory = info.directory.or(info.location.map(|location| location.directory));
    let directory: Arc<str> = directory.as_deref().unwrap_or("(unknown)").into();
    Ok(Listing {
        id: info.id.unwrap_or_else(|| path.display().to_string()),
        parent: info.parent,
        is_fork: info.fork.is_some() || is_title_of_fork(&title),
        title,
        project: Arc::clone(&directory),
        directory,
        created: info.time.map_or(Ok(first_message), Time::millis)?,
        first_message,
        last_message,
    })
}
