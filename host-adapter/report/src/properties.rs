//! What holds for any history, however odd its figures.

use host_adapter::playback::Recorded;
use host_adapter::settings::Options;
use host_adapter::{Environment, Message, Part, Result, Role, Usage};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use unicode_width::UnicodeWidthStr;

use crate::spend::Spend;
use crate::{Archive, Depth, Filter, Listing, Request, Step, Transcript, survey};

#[derive(Debug)]
struct Sessions(Vec<Listing>, Vec<Transcript>);

impl Archive for Sessions {
    fn listings(&self) -> &[Listing] {
        &self.0
    }

    fn read(&self, session: usize, _: Depth) -> Result<Transcript> {
        Ok(self.1[session].clone())
    }
}

/// With wide characters, escape sequences and line breaks.
fn name() -> impl Strategy<Value = String> {
    "([a-z /]|漢|😀|\u{1b}\\[2J|\n|\u{202e}|\u{9b}){0,90}"
}

fn usage() -> impl Strategy<Value = Usage> {
    let count = || prop_oneof![Just(0), 0..3000_u64, 0..400_000_u64];
    ([count(), count(), count(), count(), count()], prop_oneof![Just(0.0), 0.0001..900.0]).prop_map(
        |([input, cache_read, cache_write, output, reasoning], cost)| Usage {
            input,
            cache_read,
            cache_write,
            output,
            reasoning,
            cost,
        },
    )
}

fn transcript() -> impl Strategy<Value = Transcript> {
    let event = (usage(), 0..10_u8, 0..2000_usize, 0..40_000_000_u64);
    (prop::collection::vec(event, 1..12), [name(), name()]).prop_map(|(events, models)| {
        let (mut transcript, mut at) = (Transcript::default(), 0);
        for (usage, kind, words, pause) in events {
            at += pause;
            let (position, is_summary) = (transcript.messages.len(), kind == 0);
            if kind < 8 {
                let model = models[usize::from(kind == 1)].as_str().into();
                let output_has_reasoning = kind == 2 && usage.output >= usage.reasoning;
                let step =
                    Step { at, model, usage, output_has_reasoning, is_summary, position, ..Step::default() };
                transcript.steps.push(step);
            }
            let role = if (1..8).contains(&kind) { Role::Assistant } else { Role::User };
            let parts = vec![Part::Text { text: "word ".repeat(words).into() }];
            let message = Message { id: position.to_string(), role, parts };
            transcript.messages.push(Recorded {
                message,
                at,
                reasoning: "".into(),
                follows_compaction: is_summary,
            });
        }
        transcript
    })
}

/// Any of them may name any as its parent, so there are circles too.
fn sessions() -> impl Strategy<Value = Sessions> {
    let session = (name(), name(), prop::option::of(0..6_usize), transcript());
    prop::collection::vec(session, 1..6).prop_map(|sessions| {
        let list =
            |(id, (title, project, parent, transcript)): (usize, (String, String, Option<usize>, _))| {
                let (id, parent) = (id.to_string(), parent.map(|parent| parent.to_string()));
                (Listing { id, parent, title, project: project.into(), ..Listing::default() }, transcript)
            };
        let (listings, transcripts) = sessions.into_iter().enumerate().map(list).unzip();
        Sessions(listings, transcripts)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(100) })]

    #[test]
    fn the_parts_add_up_and_the_text_fits_a_terminal(sessions in sessions(), rows in 1..4_usize) {
        let request = Request {
            name: "frugal",
            plugins: &[],
            options: &Options::new(&[], &serde_json::Value::Null, ""),
            replaced_options: None,
            is_installed: false,
            env: &Environment::inside("/nowhere"),
            filter: Filter::default(),
            depth: Depth::Content,
            scheme: None,
            rows,
        };
        let report = survey(&sessions, &request, &mut |_, _| {});

        let steps = || sessions.1.iter().flat_map(|transcript| &transcript.steps);
        prop_assert_eq!(report.total.tokens, steps().map(|step| Spend::of(step).tokens).sum::<u64>());
        prop_assert_eq!(report.days.values().map(|day| day.requests).sum::<u64>(), steps().count() as u64);
        let unexplained = report.total.amount - report.breakdown.0.values().map(|portion| portion.amount).sum();
        prop_assert!(unexplained.dollars.abs() < 1e-6 && unexplained.tokens.abs() < 1e-3, "{unexplained:?}");
        for (cause, portion) in &report.breakdown.0 {
            prop_assert!(portion.tokens > -1e-6 && portion.amount.weight() > -1e-9, "{cause:?}: {portion:?}");
        }
        prop_assert!(report.preview.share(0).is_none_or(|share| (share - 1.0).abs() < 1e-9), "no plugin, no change");

        for line in report.to_text().lines() {
            let is_plain = !line.contains(|c: char| c.is_control() || c == '\u{202e}');
            prop_assert!(line.width() <= 80 && is_plain, "{line:?}");
        }
        let page = report.to_html();
        prop_assert!(!page.contains("NaN") && !page.contains("\"inf"));
    }
}
