//! Times and weighs processes, and prints the table.

use std::io::Write;
use std::process::{Command, Output};
use std::time::{Duration, Instant};
use std::{env, io, mem, process};

/// Given this and a program, the benchmark runs that and prints its peak memory. A child's peak
/// includes that of the process that started it, so a fresh, small one has to.
pub const GAUGE: &str = "--gauge";
const WARM_UP_ROUNDS: usize = 2;

/// Runs a command as a host does, through pipes, and times it from its start to its exit.
pub fn time(command: &mut Command, input: &str) -> (Duration, Output) {
    let (stdin, mut feed) = io::pipe().expect("a pipe");
    feed.write_all(input.as_bytes()).expect("a short payload");
    drop(feed);
    command.stdin(stdin);
    let start = Instant::now();
    let output = command.output().expect("the subject starts");
    (start.elapsed(), output)
}

/// The time and the standard output of a command that must succeed.
pub fn run(command: &mut Command, input: &str) -> (Duration, String) {
    let (time, output) = time(command, input);
    assert!(output.status.success(), "{command:?}: {output:?}");
    (time, String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn serve_as_gauge() {
    let mut arguments = env::args_os().skip(1);
    if let Some(program) = (arguments.next().filter(|flag| flag == GAUGE)).and(arguments.next()) {
        let status = Command::new(program).status().expect("the subject starts");
        // SAFETY: zeroes are a valid `rusage`, and the call only fills it in.
        let usage = unsafe {
            let mut usage: libc::rusage = mem::zeroed();
            libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
            usage
        };
        print!("\n{}", usage.ru_maxrss * 1024);
        process::exit(status.code().unwrap_or(1));
    }
}

#[derive(Clone, Copy)]
pub enum Target {
    /// Ours takes at most so many times as long as the thing named.
    Within(f64, &'static str),
    /// Ours is at least this many times faster than the peer.
    Faster(f64),
}

pub fn heading() {
    println!("| work | against | ours | theirs | ratio | target | |");
    println!("|---|---|---|---|---|---|---|");
}

fn mark(holds: bool) -> &'static str {
    if holds { "holds" } else { "**misses**" }
}

/// Prints a row for the medians of two `sides`, ours and theirs, which take turns at going first.
pub fn compare<Side: Copy>(
    work: &str,
    (target, rounds): (Target, usize),
    sides: [Side; 2],
    time: impl Fn(Side) -> Duration,
) {
    let mut times = [Vec::new(), Vec::new()];
    for round in 0..WARM_UP_ROUNDS + rounds {
        for side in [round % 2, 1 - round % 2] {
            times[side].push(time(sides[side]));
        }
    }
    let [ours, theirs] = times.map(|mut times| {
        let times = &mut times[WARM_UP_ROUNDS..];
        times.sort();
        times[rounds / 2].as_secs_f64() * 1000.0
    });
    let (ratio, speedup) = (ours / theirs, theirs / ours);
    let (against, ratio, target, holds) = match target {
        Target::Within(most, name) => (name, format!("{ratio:.2}x"), most, ratio <= most),
        Target::Faster(least) => (
            "peer",
            format!("{speedup:.0}x faster"),
            least,
            speedup >= least,
        ),
    };
    let times = format!("{ours:.2} ms | {theirs:.2} ms");
    let holds = mark(holds);
    println!("| {work} | {against} | {times} | {ratio} | {target}x | {holds} |");
}

/// Prints a row for a size. Its ratio is to the limit.
pub fn weigh(what: &str, bytes: u64, limit_mb: Option<f64>) {
    let mb = bytes as f64 / 1e6;
    let verdict = limit_mb.map_or("| |".to_owned(), |limit| {
        format!("{:.2}x | {limit} MB | {}", mb / limit, mark(mb <= limit))
    });
    println!("| {what} | | {mb:.1} MB | | {verdict} |");
}
