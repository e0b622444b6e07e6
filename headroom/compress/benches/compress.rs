//! The time to shorten outputs of about 10 kB, and the throughput on large ones.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use headroom_compress::{Hints, compress};

macro_rules! sample {
    ($name:literal) => {
        ($name, include_str!(concat!("../corpus/", $name, ".txt")).to_owned())
    };
}

fn main() {
    let repeated =
        |name, (_, text): (&str, String), bytes: usize| (name, text.repeat(bytes.div_ceil(text.len())));
    let json_lines = repeated("json_lines_5MB", sample!("server_jsonl"), 5_000_000);
    let json = ("json_5MB", format!("[{}]", json_lines.1.trim_end().replace('\n', ",")));
    let inputs = [
        sample!("pytest_verbose"),
        sample!("gcc"),
        sample!("cjk_log"),
        sample!("npm_ls_json"),
        sample!("csv_crlf"),
        sample!("read_typescript"),
        repeated("log_500kB", sample!("server_log"), 500_000),
        repeated("log_5MB", sample!("server_log"), 5_000_000),
        json_lines,
        json,
        repeated("csv_5MB", sample!("csv_crlf"), 5_000_000),
        repeated("one_line_5MB", ("", "chunk stored at 12; ".to_owned()), 5_000_000),
        repeated("yaml_5MB", sample!("imitations/deployments_yaml"), 5_000_000),
    ];
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let mut group = criterion.benchmark_group("compress");
    for (name, text) in &inputs {
        group.throughput(Throughput::BytesDecimal(text.len() as u64));
        group.bench_function(*name, |bencher| bencher.iter(|| compress(black_box(text), Hints::default())));
    }
    group.finish();
    criterion.final_summary();
}
