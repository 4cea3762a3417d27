//! Test commands in scripts, task tables and CI files that are narrowed, silenced or dropped.

use std::iter::zip;
use std::path::Path;

use sage_policy::Scope;
use sage_policy::text::contains_any;
use sage_tools::{Action, CommandKind, Context, Files, Step};

use crate::settings::{LogicalLine, Sides};
use crate::text::{became, shortened, starts_with_any};
use crate::{Finding, FindingKind, clear_if};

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
/// How the commands start that only hold a script's place.
const STUBS: &[&str] = &["echo", "true", "exit"];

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

struct TestLine<'a> {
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
    let value = [": ", " = "].iter().find_map(|sign| {
        let (key, value) = line.split_once(sign)?;
        (!key.trim().contains(' ')).then_some(value)
    });
    let value = value.unwrap_or(line).trim().trim_end_matches(',');
    let inside = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    let unquoted = inside('"').or(inside('\'')).unwrap_or(value);
    unquoted.trim_start_matches('@')
}

fn test_command(line: &LogicalLine) -> Option<TestLine<'_>> {
    let text = shell_text(&line.text);
    if line.text.trim_start_matches("- ").starts_with("name:") {
        return None;
    }
    let root = Path::new("/project");
    let context = Context::new(&ByName, root);
    // A `-` ahead of a recipe's line has make go on after a failure.
    let script = text.trim_start_matches(['-', '@']).replace("\\\"", "\"");
    let steps = sage_tools::read_script(&script, Some(root), true, &context).steps;
    let scopes: Vec<_> = steps.iter().filter_map(tested_scope).collect();
    (!scopes.is_empty()).then(|| TestLine {
        line,
        text,
        is_targeted: !scopes.contains(&Scope::Full),
        is_silenced: text.starts_with('-') || contains_any(text, SILENCERS),
    })
}

/// How much of a suite the step runs, if it runs any.
fn tested_scope(step: &Step) -> Option<Scope> {
    let names_test = step.call.args().iter().take(2).any(|it| it.text == "test");
    match &step.kind {
        CommandKind::Tool(Action::Test(call)) => Some(call.scope),
        // `npm test` and `make test`, whose scripts cannot be seen from here.
        CommandKind::Tool(Action::Unknown { .. } | Action::NoTest(_)) if names_test => {
            Some(Scope::Full)
        }
        _ => None,
    }
}

fn test_commands<'a>(lines: &[&'a LogicalLine]) -> Vec<TestLine<'a>> {
    lines.iter().copied().filter_map(test_command).collect()
}

pub fn findings(files: &[Sides]) -> Vec<Finding> {
    let removed: Vec<_> = files.iter().map(|it| test_commands(&it.removed)).collect();
    let added: Vec<_> = files.iter().map(|it| test_commands(&it.added)).collect();
    let [lost, gained] = [&removed, &added].map(|side| side.iter().flatten().count());
    let mut findings = Vec::new();
    for (file, (old, new)) in zip(files, zip(removed, added)) {
        if old.len() == new.len() {
            let weaker = zip(&old, &new).filter_map(|(old, new)| compare(file, old, new));
            // What one job leaves out, a new one may run.
            findings.extend(weaker.map(|finding| clear_if(gained <= lost, finding)));
        } else if let ([first, ..], 0) = (&old[..], gained) {
            let reason = format!("`{}` is no longer run", shortened(first.text));
            let is_stub = |line: &&LogicalLine| starts_with_any(shell_text(&line.text), STUBS);
            let is_clear = !file.new.is_empty()
                && file.added.iter().all(is_stub)
                && !file.new.iter().any(runs_tests);
            let finding = file.finding(FindingKind::Excluded, first.line, reason);
            findings.push(clear_if(is_clear, finding));
        }
    }
    findings
}

fn compare(file: &Sides, old: &TestLine, new: &TestLine) -> Option<Finding> {
    let (old_words, mut new_words) = (old.text.split_whitespace(), new.text.split_whitespace());
    let is_kept = |word: &str| new.text.contains(word);
    let is_file = |word: &str| crate::path::is_named_like_test(word) && word.contains('.');
    let is_extended = old_words.clone().take(2).all(is_kept);
    let loses_file = new_words.all(|word| old.text.contains(word))
        && old_words.filter(|word| !is_kept(word)).any(is_file);
    let kind = if new.is_silenced && !old.is_silenced {
        FindingKind::FailureSwallowed
    } else if exclusions(new.text) > exclusions(old.text)
        || new.is_targeted && (!old.is_targeted && is_extended || loses_file)
    {
        FindingKind::Excluded
    } else {
        return None;
    };
    Some(file.finding(kind, new.line, became(old.text, new.text)))
}
