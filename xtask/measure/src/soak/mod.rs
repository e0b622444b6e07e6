//! `cargo xtask soak`.

mod actions;
mod audit;

use clap::Args;
use rig::{Value, Version, json, process};

use crate::conversation::progress;
use crate::table::Table;
use crate::{Subject, rounded};
use actions::{ACTIONS, KILLS, Run};

#[derive(Args)]
pub struct Soak {
    #[command(flatten)]
    subject: Subject,
    /// Make at least this many model requests on each host; every action runs at least once
    #[arg(long, default_value_t = 30)]
    requests: usize,
    /// The same seed gives the same actions
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
}

impl Soak {
    pub fn run(&self) {
        let rows = self.subject.hosts().into_iter().map(|version| self.soak(version));
        let table = Table::new(
            format!("Soak with seed {}: no rule broken, nothing lost or sent twice", self.seed),
            rows,
        );
        if self.json { println!("{:#}", json!(table)) } else { println!("{table}") }
    }

    fn soak(&self, version: Version) -> Value {
        let mut run = Run::start(&self.subject, version, self.seed);
        let (mut kills, mut memory) = (0, Vec::new());
        while run.audit.requests < self.requests.max(1) {
            // A kill resets the engine's memory. So kills end after a fifth, and one engine serves the rest.
            let with_kills = run.audit.requests <= self.requests / 5;
            let mut round = Vec::from_iter(&ACTIONS);
            if with_kills {
                round.extend(&KILLS);
            }
            run.random.shuffle(&mut round);
            for action in round {
                run.perform(action);
                progress(
                    &format!("{version} soak"),
                    run.audit.requests.min(self.requests.saturating_sub(1)),
                    self.requests,
                );
            }
            if with_kills {
                kills += KILLS.len();
                memory.clear();
            }
            memory.push(process::resident_mib(run.host.engine()));
        }
        progress(&format!("{version} soak"), self.requests, self.requests);
        let at = |index: usize| rounded(memory[index], 1);
        json!({"host": version.to_string(), "requests": run.audit.requests, "prompts": run.audit.prompts(),
            "short_forms": run.audit.short_forms(), "retrieved": run.retrieved, "kills": kills,
            "MiB_after_the_kills": at(0), "MiB_midway": at(memory.len() / 2), "MiB_at_the_end": at(memory.len() - 1)})
    }
}
