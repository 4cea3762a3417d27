//! Says what recorded shell calls would count as. It runs none of them.
//!
//! Each line of the input is a JSON object with `command`, `output`, the line's `exit` status, the
//! `cwd` that it ran in and the `root` of a copy of its repo. Each line of the output has the
//! outcomes of that call's test runs.

use std::io::stdin;
use std::path::Path;

use sage_project::Disk;
use sage_tools::{Action, CommandKind, Context, LineEnd, read_line};
use serde_json::Value;

fn outcomes(call: &Value) -> Option<Vec<&'static str>> {
    let context = Context::new(&Disk, Path::new(call["root"].as_str()?));
    let (command, dir) = (call["command"].as_str()?, Path::new(call["cwd"].as_str()?));
    let mut line = read_line(command, dir, &context, &|_, _| None).ok()?;
    let end = LineEnd {
        output: call["output"].as_str()?,
        start_cut: false,
        end_cut: false,
        status: call["exit"].as_i64().map(|status| status as i32),
        killed: false,
        is_stale: &|_| false,
    };
    if let Some((at, test)) = line.shown_run(&end, &context) {
        line.steps[at].kind = CommandKind::Tool(Action::Test(test));
    }
    let runs = line.steps.iter().enumerate().filter_map(|(at, step)| {
        let test = step.test().filter(|test| !test.places.is_empty())?;
        Some(line.read_run(at, test, &end).outcome.name())
    });
    Some(runs.collect())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for call in stdin().lines() {
        let outcomes = outcomes(&serde_json::from_str(&call?)?);
        println!("{}", outcomes.unwrap_or_default().join(" "));
    }
    Ok(())
}
