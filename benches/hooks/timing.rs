//! Times and weighs processes, and prints the table.

use std::io::Write;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};
use std::{env, io, mem, process};

const GAUGE: &str = "--gauge";
const WARM_UP_ROUNDS: usize = 2;

/// Runs a command as a host does, through pipes, and times it from its start to its exit.
pub fn time(mut command: Command, input: &str) -> (Duration, Output) {
    let (stdin, mut feed) = io::pipe().expect("a pipe");
    feed.write_all(input.as_bytes()).expect("a short payload");
    drop(feed);
    command.stdin(stdin).stdout(Stdio::piped());
    command.stderr(Stdio::piped());
    let start = Instant::now();
    let output = command.output().expect("the subject starts");
    (start.elapsed(), output)
}

/// This program's arguments for running `program` and printing its peak memory.
///
/// A child's peak includes that of the process that started it, so a fresh, small one does.
pub fn gauge(program: &std::path::Path) -> (std::path::PathBuf, [std::ffi::OsString; 2]) {
    let own = env::current_exe().expect("the benchmark's path");
    (own, [GAUGE.into(), program.into()])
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
        print!("{}", usage.ru_maxrss * 1024);
        process::exit(status.code().unwrap_or(1));
    }
}

#[derive(Clone, Copy)]
pub enum Target {
    /// Ours takes at most this many times as long.
    Within(f64),
    /// Ours is at least this many times faster.
    Faster(f64),
}

pub fn heading() {
    println!("| work | against | ours | theirs | ratio | target | |");
    println!("|---|---|---|---|---|---|---|");
}

fn mark(holds: bool) -> &'static str {
    if holds { "holds" } else { "**misses**" }
}

/// Prints a row for the medians of the two, which take turns at going first.
pub fn compare(
    (work, against): (&str, &str),
    (target, rounds): (Target, usize),
    mut ours: impl FnMut() -> Duration,
    mut theirs: impl FnMut() -> Duration,
) {
    let mut times = [Vec::new(), Vec::new()];
    for round in 0..WARM_UP_ROUNDS + rounds {
        for side in [round % 2, 1 - round % 2] {
            times[side].push(if side == 0 { ours() } else { theirs() });
        }
    }
    let [ours, theirs] = times.map(|mut times| {
        let times = &mut times[WARM_UP_ROUNDS..];
        times.sort();
        times[rounds / 2].as_secs_f64() * 1000.0
    });
    let (ratio, target, holds) = match target {
        Target::Within(most) => {
            let ratio = ours / theirs;
            (format!("{ratio:.2}x"), format!("{most}x"), ratio <= most)
        }
        Target::Faster(least) => {
            let ratio = theirs / ours;
            let faster = format!("{ratio:.0}x faster");
            (faster, format!("{least}x"), ratio >= least)
        }
    };
    let times = format!("{ours:.2} ms | {theirs:.2} ms");
    let holds = mark(holds);
    println!("| {work} | {against} | {times} | {ratio} | {target} | {holds} |");
}

/// Prints a row for a size. Its ratio is to the limit.
pub fn weigh(what: &str, bytes: u64, limit_mb: Option<f64>) {
    let mb = bytes as f64 / 1e6;
    let verdict = limit_mb.map_or("| |".to_owned(), |limit| {
        format!("{:.2}x | {limit} MB | {}", mb / limit, mark(mb <= limit))
    });
    println!("| {what} | | {mb:.1} MB | | {verdict} |");
}
