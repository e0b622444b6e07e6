//! Whole conversations over the compressor's corpus.

use std::{
    path::Path,
    sync::{Arc, LazyLock},
    time::Duration,
};

use headroom::Policy;

use super::{Chat, Tariff};

/// Recorded outputs, each with its tool and command.
pub static CORPUS: LazyLock<Vec<(String, String, Arc<str>)>> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("compress/corpus");
    let read = |name: &str| std::fs::read_to_string(folder.join(name)).expect("a corpus file");
    let manifest: Vec<serde_json::Value> = serde_json::from_str(&read("manifest.json")).expect("a manifest");
    let sample = |entry: &serde_json::Value| {
        let field = |name: &str| entry[name].as_str().expect("a text").to_owned();
        (field("tool"), field("command"), read(&field("file")).into())
    };
    manifest.iter().map(sample).collect()
});

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub turns: usize,
    /// The calls of a turn that return a recorded output, and those that return a few lines.
    pub large: usize,
    pub small: usize,
    /// The user stays away for ten minutes after every so many turns.
    pub break_every: Option<usize>,
}

impl Shape {
    pub const fn new(turns: usize, large: usize, small: usize) -> Self {
        Self { turns, large, small, break_every: None }
    }

    /// The bill after each turn.
    pub fn play(self, chat: &mut Chat) -> Vec<f64> {
        let mut samples = CORPUS.iter().cycle().step_by(7);
        let steps = self.large + self.small;
        let turn = |turn: usize| {
            if self.break_every.is_some_and(|every| turn.is_multiple_of(every)) {
                chat.now += Duration::from_mins(10);
            }
            chat.prompt(&format!("Task {turn}: find why the next check fails, and fix it."));
            for step in 0..steps {
                if step * self.large % steps < self.large {
                    let (tool, command, output) = samples.next().expect("an endless supply");
                    chat.call(tool, command, &format!("{output}\n(call {turn}.{step})"));
                } else {
                    chat.call(
                        "bash",
                        "git diff --stat",
                        &format!("src/part_{turn}_{step}.rs | 12 +-\n").repeat(16),
                    );
                }
            }
            chat.reply(&"I changed the module and its checks pass. ".repeat(10));
            chat.provider.bill
        };
        (0..self.turns).map(turn).collect()
    }

    /// The chat under `policy`, and its bill after each turn as a share of one with nothing shortened.
    pub fn compare(self, tariff: Tariff, policy: Policy) -> (Chat, Vec<f64>, f64) {
        let mut bare = Chat::bare(tariff);
        let mut chat = Chat::with(tariff, |config| config.policy = policy);
        let shares =
            self.play(&mut chat).into_iter().zip(self.play(&mut bare)).map(|(ours, bare)| ours / bare);
        let shares = shares.collect();
        let saved = bare.provider.bill - chat.provider.bill;
        (chat, shares, saved)
    }
}
