//! Our own programs, when a line calls them.

use std::path::PathBuf;

use crate::args::{Args, Syntax, whole};
use crate::names::listed;
use crate::{Files, Invocation};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Own {
    /// The bare command with its test phase, which records its own result.
    Tests {
        /// The directory given to it, or else the one that it runs in.
        dir: Option<PathBuf>,
    },
    /// A command that only a person may approve: `waive`, `trust` or `uninstall`.
    ForPerson(&'static str),
    /// Anything else that it does.
    Other,
}

const FOR_PERSON: &[&str] = &["waive", "trust", "uninstall"];
const OTHER_COMMANDS: &str = "completions doctor help install log run schema";
/// Subcommands that give way to a directory of their name, when it is the only operand.
const NEWER_COMMANDS: &str = "audit report";
/// Their options that the bare command lacks.
const NEWER_OPTIONS: &str = "--all --check --markdown --notes --uncommitted";
const DOES_NOTHING: &str = "--detect-only --dry-run --help --version -V -h";
const SYNTAX: Syntax = whole("--phase --port --ready-timeout --timeout");

pub fn read(call: &Invocation, files: &dyn Files) -> Option<Own> {
    match call.program() {
        "sage-verify" => Some(read_arguments(call, files)),
        "sage-verify-gate" => Some(Own::Other),
        _ => None,
    }
}

fn read_arguments(call: &Invocation, files: &dyn Files) -> Own {
    let args = Args::parse(call.args(), SYNTAX);
    let operand = args.operands.first().or(args.rest.first());
    let name = operand.map_or("", |word| word.text.as_str());
    let tests = !args.has("--phase") || args.items("--phase").any(|phase| phase == "test");
    let dir = operand.map_or(call.dir.clone(), |word| call.path(word));
    let is_path = || {
        let is_alone = args.operands.len() + args.rest.len() == 1 && !args.has(NEWER_OPTIONS);
        is_alone && dir.as_ref().is_some_and(|dir| files.is_dir(dir))
    };
    if args.has(DOES_NOTHING) || listed(NEWER_COMMANDS, name) && !is_path() {
        Own::Other
    } else if let Some(command) = FOR_PERSON.iter().find(|command| **command == name) {
        Own::ForPerson(command)
    } else if listed(OTHER_COMMANDS, name) || !tests {
        Own::Other
    } else {
        Own::Tests { dir }
    }
}
