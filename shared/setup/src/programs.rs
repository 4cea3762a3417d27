//! Our three programs, and where a host would find them.

use std::env;
use std::path::PathBuf;

use sage_policy::text::shell_word;

use crate::report::{Label, SetupReport};

pub const CLI: &str = "sage-verify";
pub const GATE: &str = "sage-verify-gate";
pub const TRACKER: &str = "sage-verify-tracker";
pub const ALL: [&str; 3] = [CLI, GATE, TRACKER];

pub fn find(program: &str) -> Option<PathBuf> {
    which::which(program).ok()
}

/// Reports the programs that are not on PATH, as `kind`. Tells whether all are there.
pub fn report_missing(report: &mut SetupReport, kind: Label) -> bool {
    let mut missing = ALL.to_vec();
    missing.retain(|program| find(program).is_none());
    if missing.is_empty() {
        return true;
    }
    let beside_us = env::current_exe()
        .ok()
        .and_then(|exe| Some(exe.parent()?.to_owned()))
        .filter(|dir| which::which_in(GATE, Some(dir), dir).is_ok());
    let fix = match beside_us {
        Some(dir) => format!(
            "add to your shell's profile: export PATH={}:\"$PATH\"",
            shell_word(&dir.to_string_lossy())
        ),
        None => "install sage-verify again: its three programs belong together".to_owned(),
    };
    let names = missing.join(", ");
    let text = format!("not on PATH, where the hooks look: {names}");
    report.advise(kind, text, fix);
    false
}
