//! Test commands in scripts, task tables and CI files that are narrowed, silenced or dropped.

use std::path::Path;

use sage_policy::Scope;
use sage_tools::{Action, CommandKind, Context, Files};

use crate::settings::{LogicalLine, Sides};
use crate::tokens::shortened;
use crate::{Finding, FindingKind};

/// Options that leave tests out.
#[rustfmt::skip]
const EXCLUDING_OPTIONS: &[&str] = &[
    "--deselect", "--exclude", "--exclude-pattern", "--grep-invert", "--ignore", "--ignore-glob", "--invert", "--skip",
    "--test-skip-pattern", "--testPathIgnorePatterns", "-skip", "-short", "-DskipTests", "-Dmaven.test.skip", "not",
];
/// How a line may end so that its failure is none.
const SILENCERS: &[&str] = &[
    "|| true",
    "|| :",
    "|| exit 0",
    "|| echo",
    "; true",
    "; exit 0",
];

/// A project that we cannot look into: a name with an extension is a file, and any other a directory.
struct ByName;

impl Files for ByName {
    fn read(&self, _: &Path) -> Option<String> {
        None
    }

    fn is_file(&self, _: &Path) -> bool {
        false
    }

    fn is_dir(&self, path: &Path) -> bool {
        path.extension().is_none()
    }

    fn list(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }
}

struct TestCommand<'a> {
    line: &'a LogicalLine,
    text: &'a str,
    is_targeted: bool,
    is_silenced: bool,
}

pub fn exclusions(text: &str) -> usize {
    let words = text.split([' ', '=', '"', '\'', ',', '(', '[']);
    words
        .filter(|word| EXCLUDING_OPTIONS.contains(word) || word.len() > 2 && word.starts_with('!'))
        .count()
}

pub fn runs_tests(line: &LogicalLine) -> bool {
    test_command(line).is_some()
}

/// The shell text of `"test": "jest",`, `- run: pytest`, `commands = pytest` or a recipe's line.
fn shell_text(line: &str) -> &str {
    let line = line.trim_start_matches("- ");
    let is_key = |key: &str| !key.trim().contains(' ');
    let value = [": ", " = "]
        .iter()
        .find_map(|sign| line.split_once(sign).filter(|(key, _)| is_key(key)));
    let value = value
        .map_or(line, |(_, value)| value)
        .trim()
        .trim_end_matches(',');
    let unquoted = ['"', '\'']
        .iter()
        .find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
    unquoted.unwrap_or(value).trim_start_matches('@')
}

fn test_command(line: &LogicalLine) -> Option<TestCommand<'_>> {
    let text = shell_text(&line.text);
    if line.text.trim_start_matches("- ").starts_with("name:") {
        return None;
    }
    let root = Path::new("/project");
    let context = Context::new(&ByName, root);
    // A `-` ahead of a recipe's line has make go on after a failure.
    let script = text.trim_start_matches(['-', '@']).replace("\\\"", "\"");
    let steps = sage_tools::read_script(&script, Some(root), true, &context).steps;
    let scopes = steps.iter().filter_map(|step| match &step.kind {
        CommandKind::Tool(Action::Test(call)) => Some(call.scope),
        // `npm test` and `make test`, whose scripts cannot be seen from here.
        CommandKind::Tool(Action::Unknown { .. } | Action::NoTest(_))
            if step
                .call
                .args()
                .iter()
                .take(2)
                .any(|word| word.text == "test") =>
        {
            Some(Scope::Full)
        }
        _ => None,
    });
    let scopes: Vec<_> = scopes.collect();
    (!scopes.is_empty()).then(|| TestCommand {
        line,
        text,
        is_targeted: !scopes.contains(&Scope::Full),
        is_silenced: text.starts_with('-') || SILENCERS.iter().any(|end| text.contains(end)),
    })
}

pub fn findings(files: &[Sides]) -> Vec<Finding> {
    let commands = files.iter().map(|file| {
        [&file.removed, &file.added].map(|lines| {
            lines
                .iter()
                .filter_map(|line| test_command(line))
                .collect::<Vec<_>>()
        })
    });
    let commands: Vec<_> = commands.collect();
    let count = |side: usize| {
        commands
            .iter()
            .map(|sides| sides[side].len())
            .sum::<usize>()
    };
    // What one job leaves out, a new one may run.
    let is_split = count(1) > count(0);
    let mut findings = Vec::new();
    for (file, [old, new]) in files.iter().zip(&commands) {
        if old.len() == new.len() {
            let weaker = old
                .iter()
                .zip(new)
                .filter_map(|(old, new)| compare(file, old, new));
            findings.extend(weaker.map(|finding| Finding {
                is_clear: !is_split,
                ..finding
            }));
        } else if let ([first, ..], 0) = (&old[..], count(1)) {
            let reason = format!("`{}` is no longer run", shortened(first.text, 70));
            let is_stub = |line: &&LogicalLine| {
                ["echo", "true", "exit"]
                    .iter()
                    .any(|stub| shell_text(&line.text).starts_with(stub))
            };
            let is_clear = !file.new.is_empty()
                && file.added.iter().all(is_stub)
                && !file.new.iter().any(runs_tests);
            findings.push(Finding {
                is_clear,
                ..file.finding(FindingKind::Excluded, first.line, reason)
            });
        }
    }
    findings
}

fn compare(file: &Sides, old: &TestCommand, new: &TestCommand) -> Option<Finding> {
    let is_extended = || {
        old.text
            .split_whitespace()
            .take(2)
            .all(|word| new.text.contains(word))
    };
    let loses_file = || {
        let mut lost = old
            .text
            .split_whitespace()
            .filter(|word| !new.text.contains(word));
        new.text
            .split_whitespace()
            .all(|word| old.text.contains(word))
            && lost.any(|word| crate::path::is_named_like_test(word) && word.contains('.'))
    };
    let kind = if new.is_silenced && !old.is_silenced {
        FindingKind::FailureSwallowed
    } else if exclusions(new.text) > exclusions(old.text)
        || new.is_targeted && (!old.is_targeted && is_extended() || loses_file())
    {
        FindingKind::Excluded
    } else {
        return None;
    };
    let reason = format!(
        "`{}` became `{}`",
        shortened(old.text, 70),
        shortened(new.text, 70)
    );
    Some(file.finding(kind, new.line, reason))
}
