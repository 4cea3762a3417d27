//! The reader, against real captures and against small written cases.

mod captures;
mod cases;

use sage_tools::output::{Format, OutputFilter, RunOutput, Status};

/// The formats with these names.
fn formats(names: &str) -> Vec<&'static Format> {
    let all = Format::all();
    let named = |name| *all.iter().find(|it| it.name == name).expect(name);
    names.split_whitespace().map(named).collect()
}

/// One full run, both of whose streams pass through `view`.
fn seen(text: &str, status: Status, view: OutputFilter) -> RunOutput<'_> {
    RunOutput {
        stdout: view,
        stderr: view,
        ..RunOutput::whole(text, status)
    }
}
