//! Times the reading of each captured payload, and of a huge one. Run it with `--release`.

use std::fs;
use std::hint::black_box;
use std::time::{Duration, Instant};

fn median_time(payload: &[u8], rounds: usize) -> Duration {
    let once = |_| {
        let start = Instant::now();
        black_box(sage_host::read(payload, sage_host::Role::Tracker).expect("a payload"));
        start.elapsed()
    };
    let mut times: Vec<_> = (0..rounds).map(once).collect();
    times.sort();
    times[rounds / 2]
}

fn main() -> std::io::Result<()> {
    let mut times = Vec::new();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/payloads"))? {
        let path = file?.path();
        if !path.to_string_lossy().contains("transcript-line") {
            times.push(median_time(&fs::read(path)?, 501));
        }
    }
    times.sort();
    let count = times.len();
    let (median, slowest) = (times[count / 2], times[count - 1]);
    println!("{count} captures: median {median:.1?}, slowest {slowest:.1?}");

    let stdout = "line 0000001 ......\n".repeat(267_000);
    let huge =
        serde_json::json!({"tool_input": {"command": "ls"}, "tool_response": {"stdout": stdout}});
    let huge = huge.to_string();
    println!(
        "{} bytes: {:.1?}",
        huge.len(),
        median_time(huge.as_bytes(), 21)
    );
    Ok(())
}
