//! The reader, against real captures and against small written cases.

mod captures;
mod cases;

use sage_policy::Scope;
use sage_tools::output::{Seen, Status, Suites, View};

/// One full run, both of whose streams pass through `view`.
fn seen(text: &str, status: Status, view: View) -> Seen<'_> {
    Seen {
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
