//! Shortens standard input: `shorten [TOOL] [COMMAND] [--trim]`.

use std::io::{self, Write};

use headroom_compress::{Hints, compress, trim_noise};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let argument = |place: usize| arguments.get(place).map_or("", String::as_str);
    let shorten = if argument(2) == "--trim" { trim_noise } else { compress };
    let text = io::read_to_string(io::stdin())?;
    let short = shorten(&text, Hints { tool: argument(0), command: argument(1) })?;
    Ok(io::stdout().write_all(short.map_or(text, |short| short.text).as_bytes())?)
}
