//! How long a request's plan, a save and a search take.

#![allow(missing_docs, reason = "criterion's macros declare public functions")]

#[path = "../tests/simulation/mod.rs"]
mod simulation;

use std::time::SystemTime;

use criterion::{BatchSize, Criterion, SamplingMode, criterion_group, criterion_main};
use headroom::{Hash, Limits, Original, Owner, Part, Role, Store};
use simulation::{CORPUS, Chat, PREFIX, Shape};

fn plan(c: &mut Criterion) {
    for turns in [15, 125] {
        let mut chat = Chat::new(PREFIX);
        Shape::new(turns, 3, 3).play(&mut chat);
        c.bench_function(&format!("plan/{} messages", chat.history.len()), |b| b.iter(|| chat.edits(false)));
    }
}

/// The first request of a resumed session, with a new store: every result is compressed, stored and indexed.
fn resume(c: &mut Criterion) {
    let mut group = c.benchmark_group("resume");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for messages in [1250, 5000] {
        let fill = || {
            let mut chat = Chat::new(PREFIX);
            for (number, (tool, subject, text)) in CORPUS.iter().cycle().take(messages).enumerate() {
                let output: String = format!("{number}\n{text}").repeat(9).chars().take(10_500).collect();
                match number % 20 {
                    0 => chat.prompt("Go on."),
                    _ => chat.push(
                        Role::Assistant,
                        vec![Part::Call(chat.call_part(tool, subject, &output).into())],
                    ),
                }
            }
            chat
        };
        group.bench_function(format!("{messages} messages, {} MB", messages / 100), |b| {
            b.iter_batched_ref(fill, |chat| chat.edits(false), BatchSize::PerIteration)
        });
    }
}

fn store(c: &mut Criterion) {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let mut store = Store::open(folder.path(), Limits::default()).expect("a store");
    let owner = Owner { project: "project", session: "session", now: SystemTime::now() };
    let mut texts =
        CORPUS.iter().cycle().enumerate().map(|(number, (_, _, text))| format!("build job{number}\n{text}"));
    let mut save = |store: &mut Store| {
        let text = texts.next().expect("an endless supply");
        store.save(owner, &[Original { hash: Hash::of(&text), label: "bash", text: &text }]).expect("a save");
    };
    (0..10_000).for_each(|_| save(&mut store));
    for query in [
        "job4711",
        "build",
        "error",
        "tes",
        "test result failed",
        "src/kebab.rs",
        "失败",
        "=>",
        "no such words",
    ] {
        c.bench_function(&format!("search 10,000/{query}"), |b| {
            b.iter(|| store.search("project", query, 10))
        });
    }
    c.bench_function("save", |b| b.iter(|| save(&mut store)));
}

criterion_group!(benches, plan, resume, store);
criterion_main!(benches);
