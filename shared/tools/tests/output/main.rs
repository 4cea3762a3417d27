//! The reader, against real captures and against small written cases.

mod captures;
mod cases;

use sage_policy::Scope;
use sage_tools::output::{Format, OutputFilter, RunOutput, Status, Suites};

/// The formats with these names.
fn formats(names: &str) -> Vec<&'static Format> {
    let named = |name| Format::named(name).expect(name);
    names.split_whitespace().map(named).collect()
}

/// One full run, both of whose streams pass through `view`.
fn seen(text: &str, status: Status, view: OutputFilter) -> RunOutput<'_> {
    RunOutput {
        text,
        start_cut: false,
        end_cut: false,
        status,
        stdout: view,
        stderr: view,
        scope: Scope::Full,
        suites: Suites::One,
        may_be_killed: false,
        coverage: false,
    }
}
