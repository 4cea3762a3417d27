//! Our own programs, when a line calls them.

use std::path::PathBuf;

use crate::Invocation;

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
#[rustfmt::skip]
const OTHER_COMMANDS: &[&str] = &["completions", "doctor", "help", "install", "log", "run", "schema"];
const DOES_NOTHING: &[&str] = &[
    "--detect-only",
    "--dry-run",
    "--help",
    "--version",
    "-V",
    "-h",
];
const TAKES_VALUE: &[&str] = &["--phase", "--port", "--ready-timeout", "--timeout"];

pub fn read(call: &Invocation) -> Option<Own> {
    match call.program() {
        "sage-verify" => Some(read_arguments(call)),
        "sage-verify-gate" => Some(Own::Other),
        _ => None,
    }
}

fn read_arguments(call: &Invocation) -> Own {
    let (mut phases, mut operand) = (Vec::new(), None);
    let mut args = call.args().iter();
    while let Some(arg) = args.next() {
        let text = arg.text.as_str();
        if text == "--" {
            operand = operand.or(args.next());
            break;
        } else if DOES_NOTHING.contains(&text) {
            return Own::Other;
        } else if let Some(phase) = text.strip_prefix("--phase=") {
            phases.push(phase);
        } else if TAKES_VALUE.contains(&text) {
            let value = args.next().map(|value| value.text.as_str());
            phases.extend(value.filter(|_| text == "--phase"));
        } else if !text.starts_with('-') {
            operand = operand.or(Some(arg));
        }
    }
    let name = operand.map_or("", |word| word.text.as_str());
    let tests = |phase: &&str| phase.split(',').any(|phase| phase == "test");
    if let Some(command) = FOR_PERSON.iter().find(|command| **command == name) {
        Own::ForPerson(command)
    } else if OTHER_COMMANDS.contains(&name) || !(phases.is_empty() || phases.iter().any(tests)) {
        Own::Other
    } else {
        let dir = operand.map_or(call.dir.clone(), |word| call.path(word));
        Own::Tests { dir }
    }
}
