//! The scripted coding conversation that the demo and the benchmarks play.

use std::fmt;
use std::io::IsTerminal;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use rig::{Builder, Host, Model, Reply, Request, Session};

use crate::bill::{self, INPUT_PRICE, Meter, Prices, Reading};
use crate::samples;

/// In a conversation with breaks the cache lives this long. Real time has to pass, so it is short.
pub const CACHE_LIFETIME: Duration = Duration::from_secs(5);
pub const TURNS_BETWEEN_BREAKS: usize = 5;

#[derive(Args, Clone, Copy)]
pub struct Shape {
    /// Prompts in the conversation
    #[arg(long, default_value_t = 15, value_parser = RangedU64ValueParser::<usize>::new().range(1..=1000))]
    pub turns: usize,
    /// Tool calls in each turn that return a recorded output
    #[arg(long, default_value_t = 3)]
    pub large: usize,
    /// Tool calls in each turn that return a few lines
    #[arg(long, default_value_t = 3)]
    pub small: usize,
    /// Whether the user takes breaks in which the cache expires.
    #[arg(skip)]
    pub breaks: bool,
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let turns = if self.turns == 1 { "turn" } else { "turns" };
        write!(f, "{} {turns} of {} large and {} small tool results", self.turns, self.large, self.small)
    }
}

/// A finished conversation, with its host still running.
pub struct Played {
    pub host: Host,
    pub session: Session,
    pub readings: Readings,
}

pub struct Readings(pub Vec<Reading>);

impl Readings {
    pub fn dollars(&self, prices: Prices) -> f64 {
        self.0.iter().map(|reading| reading.dollars(prices)).sum()
    }

    pub fn tokens(&self) -> u64 {
        self.0.iter().map(|reading| reading.total).sum()
    }

    pub fn last_context(&self) -> u64 {
        self.0.last().map_or(0, |reading| reading.total)
    }
}

pub fn priced_model(prices: Prices) -> Model {
    let (read, write) = prices.read_and_write();
    Model::new("m").prices(INPUT_PRICE, INPUT_PRICE * 5.0, INPUT_PRICE * read, INPUT_PRICE * write)
}

pub fn play(label: &str, builder: Builder, shape: Shape, prices: Prices) -> Played {
    let host = builder.model(priced_model(prices)).start();
    let shared = Arc::new(Mutex::new(Meter::default()));
    let (meter, for_provider) = (|| shared.lock().expect("the meter has not failed"), shared.clone());
    host.provider().allow_rewrites();
    host.provider().meter(move |request: &Request| {
        for_provider.lock().expect("the meter has not failed").read(bill::blocks(request)).usage(prices)
    });

    let (session, samples, calls) = (host.session(), samples::load(), shape.large + shape.small);
    let mut supply = samples.iter().cycle();
    for turn in 1..=shape.turns {
        progress(&format!("{} {label}", host.version()), turn, shape.turns);
        if shape.breaks && turn > 1 && turn % TURNS_BETWEEN_BREAKS == 1 {
            std::thread::sleep(CACHE_LIFETIME + Duration::from_secs(1));
            meter().expire_cache();
        }
        meter().turn = turn;
        session.script((0..calls).map(|index| {
            let number = (turn - 1) * calls + index + 1;
            // Spreads the large results evenly through the turn.
            let sample = (index * shape.large % calls < shape.large).then(|| supply.next()).flatten();
            let call =
                sample.map_or_else(|| samples::small(&host, number), |sample| sample.stage(&host, number));
            Reply::text(format!(
                "Step {number}: I will look at this output, and then decide what to change next."
            ))
            .and(call)
        }));
        session.script([Reply::text(format!(
            "Task {turn} is finished.{}",
            " The fix is in place and the checks pass.".repeat(10)
        ))]);
        session.ask(format!("Task {turn}: one of the checks fails. Find the cause and fix it."));
        assert!(session.requests().len() >= turn * (calls + 1), "turn {turn} ended early");
        host.assert_no_warnings();
    }
    let readings = Readings(std::mem::take(&mut meter().readings));
    Played { host, session, readings }
}

/// One line that counts up on a terminal, and one line in all in a log.
pub fn progress(label: &str, done: usize, total: usize) {
    if std::io::stderr().is_terminal() {
        eprint!("\r\x1b[K{label}: {done} of {total}{}", if done >= total { "\n" } else { "" });
    } else if done >= total {
        eprintln!("{label}: {done} of {total}");
    }
}
