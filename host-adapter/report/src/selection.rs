//! Which sessions a report covers, and in what order.

use std::collections::HashMap;
use std::path::Path;

use host_adapter::Millis;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use crate::Listing;

/// Far deeper than subagents nest. It ends a circle of parents in a damaged record.
const MOST_GENERATIONS: usize = 33;

/// Narrows a report. An empty list admits everything.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Only requests from this time on.
    pub since: Option<Millis>,
    /// Only projects in these folders, or whose folder has one of these names.
    pub projects: Vec<String>,
    /// Only the sessions with these ids, and their subagents.
    pub sessions: Vec<String>,
}

/// Reads a day such as `2026-10-01`, a time such as `2026-10-01T14:30`, or an age such as `7d`. Days and times are local.
pub fn parse_since(text: &str) -> Result<Millis, &'static str> {
    parse_since_at(text.trim(), &ZonedDateTime::now())
        .map(|time| time.as_millisecond().max(0).unsigned_abs())
        .ok_or(
            "expected a day such as 2026-10-01, a time such as 2026-10-01T14:30, or an age such as 7d or 12h",
        )
}

fn parse_since_at(text: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    if let Ok(time) = text.parse::<Timestamp>() {
        return Some(time);
    }
    if let Ok(local) = text.parse::<DateTime>() {
        return now.time_zone().to_timestamp(local).ok();
    }
    now.timestamp().checked_sub(humantime::parse_duration(text).ok()?).ok()
}

/// The day on which `time` falls in `zone`.
pub(crate) fn day_of(time: Millis, zone: &TimeZone) -> Date {
    let time = i64::try_from(time).ok().and_then(|time| Timestamp::from_millisecond(time).ok());
    zone.to_datetime(time.unwrap_or_default()).date()
}

/// A session to report on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Chosen {
    pub session: usize,
    /// The session that it is shown under; itself, unless it is a subagent.
    pub root: usize,
}

/// The sessions, oldest first. Of one that is listed twice, as by two exports, the copy that goes on longest.
pub(crate) fn distinct(listings: &[Listing]) -> Vec<usize> {
    let identity = |session: &usize| (listings[*session].created, &listings[*session].id);
    let mut sessions: Vec<_> = (0..listings.len()).collect();
    sessions.sort_by_key(|session| (identity(session), std::cmp::Reverse(listings[*session].last_message)));
    sessions.dedup_by_key(|session| identity(session));
    sessions
}

/// Those of `sessions` that `filter` admits, with those of one root together.
pub(crate) fn choose(listings: &[Listing], sessions: &[usize], filter: &Filter) -> Vec<Chosen> {
    // An id that several share has been redacted, and so names none of them.
    let mut by_id: HashMap<&str, Option<usize>> = HashMap::new();
    for &session in sessions {
        by_id.entry(&listings[session].id).and_modify(|known| *known = None).or_insert(Some(session));
    }
    let parent_of = |session: &usize| *by_id.get(listings[*session].parent.as_deref()?)?;
    let is_admitted = |session: &usize| {
        let listing = &listings[*session];
        (filter.sessions.is_empty() || filter.sessions.contains(&listing.id))
            && (filter.projects.is_empty() || filter.projects.iter().any(|name| is_project(listing, name)))
    };
    let mut chosen = Vec::new();
    for &session in sessions.iter().filter(|it| listings[**it].last_message >= filter.since.unwrap_or(0)) {
        let lineage = std::iter::successors(Some(session), parent_of).take(MOST_GENERATIONS);
        chosen.extend(lineage.filter(is_admitted).last().map(|root| Chosen { session, root }));
    }
    chosen.sort_by_key(|chosen| (listings[chosen.root].created, chosen.root));
    chosen
}

pub(crate) fn is_project(listing: &Listing, name: &str) -> bool {
    // An export may come from a system with the other separator.
    let [project, directory, name] =
        [&*listing.project, &*listing.directory, name].map(|it| it.replace('\\', "/"));
    let is_named = |folder: &Path| folder.starts_with(&name) || folder.ends_with(&name);
    !name.is_empty() && (is_named(project.as_ref()) || is_named(directory.as_ref()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn since_is_a_local_day_a_time_or_an_age() {
        let zone = TimeZone::fixed(jiff::tz::offset(2));
        let now = ZonedDateTime::new("2026-10-08T12:00:00Z".parse().unwrap(), zone);
        let read = |text| parse_since_at(text, &now).map(|time| time.to_string());
        for day in ["2026-10-01", "20261001", "2026-09-30T22:00Z"] {
            assert_eq!(read(day).unwrap(), "2026-09-30T22:00:00Z");
        }
        assert_eq!(read("2026-10-01 14:30").unwrap(), "2026-10-01T12:30:00Z");
        assert_eq!(read("7d").unwrap(), "2026-10-01T12:00:00Z");
        assert_eq!(["01/10/2026", "7", "2026-13-01", ""].map(read), [None, None, None, None]);
    }
}
