//! The input bill of simulated conversations, as a share of the same ones with nothing shortened.

#![allow(clippy::print_stdout, reason = "the table is the result")]

#[path = "../tests/simulation/mod.rs"]
mod simulation;

use headroom::{CurrentTurn, Policy, Schedule};
use simulation::{Shape, TARIFFS};

fn main() {
    let (usual, auto) = (Shape::new(15, 3, 3), Policy::default);
    let rows = [
        ("2 turns", Shape { turns: 2, ..usual }, auto()),
        ("3 turns", Shape { turns: 3, ..usual }, auto()),
        ("5 turns", Shape { turns: 5, ..usual }, auto()),
        ("15 turns", usual, auto()),
        ("60 turns", Shape { turns: 60, ..usual }, auto()),
        ("15 turns, one large result in each", Shape { large: 1, ..usual }, auto()),
        ("15 turns, cache expires every fourth", Shape { break_every: Some(4), ..usual }, auto()),
        ("15 turns, `schedule: \"always\"`", usual, Policy { schedule: Schedule::Always, ..auto() }),
        (
            "1 turn of 100 steps, `currentTurn: \"trim\"`",
            Shape::new(1, 50, 50),
            Policy { current_turn: CurrentTurn::Trim, ..auto() },
        ),
    ];
    println!("| Conversation | {} |", TARIFFS.map(|tariff| format!("`{}`", tariff.name)).join(" | "));
    println!("| --- |{}", " --- |".repeat(TARIFFS.len()));
    for (name, shape, policy) in rows {
        let shares =
            TARIFFS.map(|tariff| format!("{:.2}", shape.compare(tariff, policy.clone()).1[shape.turns - 1]));
        println!("| {name} | {} |", shares.join(" | "));
    }
}
