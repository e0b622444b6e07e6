//! Reads an archive one session at a time on each core, and sums the findings in a fixed order.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use host_adapter::PastSaving;
use host_adapter::settings::Options;
use jiff::tz::TimeZone;

use crate::examination::{Brief, Examiner};
use crate::report::Family;
use crate::selection::{Chosen, choose, distinct, is_project};
use crate::setups::{Setup, YOURS};
use crate::{Archive, Depth, Filter, Listing, Report, Request, Skipped, forks};

/// Each thread holds one whole session, so this bounds the memory.
const MOST_THREADS: usize = 8;

/// Makes the report. `progress` is told how many sessions are done, and of how many.
pub fn survey(archive: &dyn Archive, request: &Request, progress: &mut dyn FnMut(usize, usize)) -> Report {
    let listings = archive.listings();
    let mut report = Report::new(request);
    report.skipped.extend(unknown_names(listings, &request.filter));
    let sessions = distinct(listings);
    let chosen = choose(listings, &sessions, &request.filter);
    let copied = forks::copied_until(archive, &sessions, chosen.iter().map(|chosen| chosen.session));
    let mut brief = Brief {
        request,
        zone: TimeZone::system(),
        setups: Vec::new(),
        replaced: None,
        past_savings: HashMap::new(),
    };
    if request.depth == Depth::Content {
        brief.setups = Setup::all(request.plugins, request.options, request.env);
        let yours = |options| Setup::all(request.plugins, options, request.env).swap_remove(YOURS);
        brief.replaced = request.replaced_options.map(yours);
        brief.past_savings = past_savings(request, &mut report.skipped);
    }

    let (next, (sender, receiver)) = (AtomicUsize::new(0), mpsc::channel());
    let work = |sender: mpsc::Sender<_>| {
        let mut examiner = Examiner::new(&brief);
        loop {
            let place = next.fetch_add(1, Ordering::Relaxed);
            let Some(&Chosen { session, .. }) = chosen.get(place) else { return };
            let transcript = archive.read(session, request.depth);
            let findings =
                transcript.map(|it| examiner.examine(&listings[session], it, copied.get(&session).copied()));
            sender.send((place, findings)).ok();
        }
    };
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS).min(chosen.len());
    thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, threads) {
            scope.spawn(|| work(sender));
        }
        let mut results = in_order(receiver).enumerate();
        for members in chosen.chunk_by(|a, b| a.root == b.root) {
            let mut family = Family::of(&listings[members[0].root]);
            for (&Chosen { session, root }, (done, findings)) in members.iter().zip(&mut results) {
                let listing = &listings[session];
                match findings {
                    Ok(findings) => report.add(&mut family, (session != root).then_some(listing), findings),
                    Err(error) => {
                        report.skipped.push(Skipped { name: listing.id.clone(), reason: error.to_string() })
                    }
                }
                progress(done + 1, chosen.len());
            }
            report.close(family);
        }
    });
    report.setups = brief.setups;
    report
}

/// Sums of fractions depend on their order, and the same history must give the same figures.
fn in_order<T>(numbered: mpsc::Receiver<(usize, T)>) -> impl Iterator<Item = T> {
    let mut early = BTreeMap::new();
    (0..).map_while(move |wanted| {
        while !early.contains_key(&wanted) {
            early.extend([numbered.recv().ok()?]);
        }
        early.remove(&wanted)
    })
}

fn unknown_names(listings: &[Listing], filter: &Filter) -> Vec<Skipped> {
    let skip = |name: &String, reason: &str| Skipped { name: name.clone(), reason: reason.into() };
    let sessions = filter.sessions.iter().filter(|id| !listings.iter().any(|it| it.id == **id));
    let projects = filter.projects.iter().filter(|name| !listings.iter().any(|it| is_project(it, name)));
    let sessions = sessions.map(|id| skip(id, "no session with a message has this id"));
    sessions.chain(projects.map(|name| skip(name, "no session is in this project"))).collect()
}

/// A plugin that is switched off now may have run before.
fn past_savings(request: &Request, skipped: &mut Vec<Skipped>) -> HashMap<String, PastSaving> {
    let defaults = Options::new(request.plugins, &serde_json::Value::Null, "");
    let mut all: HashMap<String, PastSaving> = HashMap::new();
    for plugin in request.plugins {
        let Some(layer) = request.options.of(plugin).or(defaults.of(plugin)) else { continue };
        let savings = (plugin.past_savings)(request.env, layer).unwrap_or_else(|error| {
            skipped.push(Skipped {
                name: format!("{}'s record of savings", plugin.name),
                reason: error.to_string(),
            });
            Vec::new()
        });
        for more in savings {
            let add = |sum: &mut PastSaving| {
                sum.tokens += more.tokens;
                sum.requests = sum.requests.max(more.requests);
                sum.dollars = sum.dollars.zip(more.dollars).map(|(a, b)| a + b);
            };
            all.entry(more.session.to_string()).and_modify(add).or_insert_with(|| more.clone());
        }
    }
    all
}
