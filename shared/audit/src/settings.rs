//! Configs, scripts and CI files that come to run fewer tests, or to accept less.
//!
//! They have a dozen formats, so they are read as lines, each under the keys that enclose it.

use std::collections::{HashMap, HashSet};
use std::iter::zip;

use sage_policy::text::contains_any;

use crate::text::{became, shortened, starts_with_any};
use crate::tokens::folded;
use crate::words::words_in;
use crate::{ChangedFile, Finding, FindingKind, commands, path};

#[rustfmt::skip]
const NAMES: &[&str] = &[
    ".c8rc", ".coveragerc", ".mocharc", ".nycrc", ".rspec", ".simplecov", ".taprc", "Jenkinsfile", "Justfile", "GNUmakefile",
    "Makefile", "Rakefile", "build.gradle", "conftest.py", "deno.json", "jest.config", "justfile", "makefile", "noxfile.py",
    "package.json", "playwright.config", "pom.xml", "spec_helper.rb", "test_helper.rb", "vite.config", "vitest.",
];
const EXTENSIONS: &[&str] = &["cfg", "ini", "mk", "sh", "toml", "yaml", "yml"];

/// Folded keys whose entries are left out of a run.
#[rustfmt::skip]
const EXCLUDING_KEYS: &[&str] = &[
    "collectignore", "collectignoreglob", "excludetestsmatching", "excludetags", "filterrunexcluding", "norecursedirs",
    "testignore", "testpathignorepatterns", "defaultfilter",
];
/// The same, where a key around them or the file's name has one of `RUNNER_KEYS`.
const GENERAL_EXCLUDING_KEYS: &[&str] = &["exclude", "excludes", "ignore"];
const RUNNER_KEYS: &[&str] = &["test", "mocha", "mocharc", "ava", "tap", "taprc"];
/// Folded keys whose entries are all that a run takes.
const INCLUDING_KEYS: &[&str] = &["testpaths", "testmatch"];
/// Keys whose value is added to the runner's command line.
const OPTION_KEYS: &[&str] = &["addopts", "rspecopts"];
/// Folded keys that let a failure pass when they are true.
const FORGIVING_KEYS: &[&str] = &[
    "continueonerror",
    "allowfailure",
    "ignorefailures",
    "testfailureignore",
    "ignoreoutcome",
    "skiptests",
];
/// Parts of the folded line, or of the keys around it, that make a number a floor for coverage.
#[rustfmt::skip]
const FLOORS: &[&str] = &[
    "failunder", "minimumcoverage", "mincoverage", "coveragethreshold", "coveragemin", "thresholds", "checkcoverage", "coveredratio",
    "violationrules",
];
const COVERAGE_MEASURES: &[&str] = &[
    "lines",
    "branches",
    "functions",
    "statements",
    "target",
    "minimum",
];

pub fn is_settings(path: &str) -> bool {
    let name = path::file_name(path);
    let extension = name.rsplit('.').next().unwrap_or_default();
    starts_with_any(name, NAMES) || EXTENSIONS.contains(&extension)
}

/// A line that is no comment, joined with those that continue it.
pub struct LogicalLine {
    pub number: usize,
    pub text: String,
    indent: usize,
    /// Its section, the keys of the lines that enclose it, and its own key; all folded.
    keys: Vec<String>,
}

/// The folded key of `- key: value`, `key = value`, `<key>` or `config.key value`.
fn key_of(line: &str) -> String {
    let line = line.trim_start_matches(['-', ' ', '<']);
    let head = line.split([':', '=', '>', '(', '{', '[']).next();
    let key = head.unwrap_or(line).trim().trim_start_matches("config.");
    folded(key.split(['.', ' ']).next().unwrap_or(key))
}

/// A file that is missing or too large has none.
fn lines(text: &Option<String>) -> Vec<LogicalLine> {
    let mut lines = Vec::<LogicalLine>::new();
    let (mut section, mut open) = (Vec::new(), Vec::<(usize, String)>::new());
    let text = text.iter().filter(|it| it.len() <= crate::MAX_FILE_BYTES);
    for (at, raw) in text.flat_map(|it| it.lines()).enumerate() {
        let text = raw.split(" #").next().unwrap_or(raw).trim();
        if text.is_empty() || starts_with_any(text, &["#", "//", ";", "<!--"]) {
            continue;
        }
        if let Some(last) = lines.last_mut().filter(|last| last.text.ends_with('\\')) {
            last.text.pop();
            last.text.push_str(text);
            continue;
        }
        // A YAML list may stand in line with its key.
        let is_item = text.starts_with("- ");
        let indent = raw.len() - raw.trim_start().len() + usize::from(is_item);
        if indent == 0 && text.starts_with('[') && text.ends_with(']') {
            section = words_in(text).map(folded).collect();
        }
        open.retain(|(outer, _)| *outer < indent);
        open.push((indent, key_of(text)));
        let innermost = open.iter().rev().take(12).rev().map(|(_, key)| key);
        lines.push(LogicalLine {
            number: at + 1,
            text: text.to_owned(),
            indent,
            keys: section.iter().chain(innermost).cloned().collect(),
        });
    }
    lines
}

impl LogicalLine {
    fn is_under(&self, any: &[&str]) -> bool {
        self.keys.iter().any(|key| any.contains(&key.as_str()))
    }

    /// The paths, patterns and options that it lists.
    fn entries(&self) -> impl Iterator<Item = &str> {
        const SEPARATORS: [char; 11] = ['"', '\'', ',', ' ', '[', ']', '<', '>', '(', ')', '='];
        let keys = [EXCLUDING_KEYS, GENERAL_EXCLUDING_KEYS, INCLUDING_KEYS].concat();
        let is_entry = move |name: &str| !name.is_empty() && !keys.contains(&name);
        let words = self.text.split(SEPARATORS);
        words.filter(move |word| is_entry(&folded(word)))
    }
}

/// One file's lines.
pub struct Sides<'a> {
    path: &'a str,
    pub old: &'a [LogicalLine],
    pub new: &'a [LogicalLine],
    pub removed: Vec<&'a LogicalLine>,
    pub added: Vec<&'a LogicalLine>,
}

fn missing_from<'a>(other: &'a [LogicalLine], lines: &'a [LogicalLine]) -> Vec<&'a LogicalLine> {
    let mut counts = HashMap::<_, usize>::new();
    for line in other {
        *counts.entry(line.text.as_str()).or_default() += 1;
    }
    let is_missing = |line: &&'a LogicalLine| match counts.get_mut(line.text.as_str()) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    };
    lines.iter().filter(is_missing).collect()
}

pub fn findings(changes: &[ChangedFile]) -> Vec<Finding> {
    let is_wanted =
        |change: &&ChangedFile| is_settings(&change.path) && crate::is_relevant(&change.path);
    let wanted = changes.iter().filter(is_wanted);
    let texts: Vec<_> = wanted
        .map(|change| (&change.path, lines(&change.old), lines(&change.new)))
        .collect();
    let files = texts.iter().map(|(path, old, new)| Sides {
        path,
        old,
        new,
        removed: missing_from(new, old),
        added: missing_from(old, new),
    });
    let files: Vec<_> = files.collect();
    let mut findings = commands::findings(&files);
    // Settings that move from one file to another are no news.
    let keys = [EXCLUDING_KEYS, GENERAL_EXCLUDING_KEYS, OPTION_KEYS].concat();
    let old_lines = files.iter().flat_map(|file| file.old);
    let excluding = old_lines.filter(|line| line.is_under(&keys));
    let known: HashSet<_> = excluding.flat_map(LogicalLine::entries).collect();
    for file in files.iter().filter(|file| !file.new.is_empty()) {
        for line in &file.added {
            let exclusion = file.exclusion(line, &known);
            findings.extend(exclusion.or_else(|| file.forgiveness(line)));
        }
        findings.extend(file.lowered_floors());
        findings.extend(file.narrowed_paths());
    }
    findings
}

impl Sides<'_> {
    pub fn finding(&self, kind: FindingKind, line: &LogicalLine, reason: String) -> Finding {
        Finding {
            kind,
            path: self.path.to_owned(),
            line: line.number,
            test: Vec::new(),
            reason,
            is_clear: !self.old.is_empty(),
        }
    }

    fn exclusion(&self, line: &LogicalLine, known: &HashSet<&str>) -> Option<Finding> {
        let is_runners = line.is_under(RUNNER_KEYS)
            || words_in(path::file_name(self.path)).any(|word| RUNNER_KEYS.contains(&word))
            || self.path.ends_with("pom.xml");
        let is_general = line.is_under(GENERAL_EXCLUDING_KEYS)
            && is_runners
            && !line.is_under(&["coverage", "matrix", "typecheck", "deps", "server"]);
        let is_options = line.is_under(OPTION_KEYS) || self.path.ends_with(".rspec");
        let filters = |line: &&LogicalLine| commands::exclusions(&line.text);
        if !(line.is_under(EXCLUDING_KEYS) || is_general || is_options && filters(&line) > 0) {
            return None;
        }
        let gains_filter = is_options && filters(&line) > self.removed.iter().map(filters).sum();
        let names_tests = |it: &str| {
            contains_any(&it.to_lowercase(), &["test", "spec"]) && folded(it) != "pytest"
        };
        let is_operand = |it| !OPTION_KEYS.contains(&it) && !it.starts_with('-') && it != "not";
        let mut entries = line.entries().filter(|entry| !known.contains(entry));
        let entry = entries.find(|it| names_tests(it) || gains_filter && is_operand(*it))?;
        let reason = format!("`{}` is now left out", shortened(entry));
        Some(self.finding(FindingKind::Excluded, line, reason))
    }

    /// `continue-on-error: true` and its kin, where tests ran before.
    fn forgiveness(&self, line: &LogicalLine) -> Option<Finding> {
        let key = line.keys.last()?;
        let is_on = words_in(&line.text).any(|word| word.eq_ignore_ascii_case("true"));
        if !FORGIVING_KEYS.contains(&key.as_str()) || !is_on {
            return None;
        }
        let at = self.new.iter().position(|it| it.number == line.number)?;
        let is_inside = |other: &&LogicalLine| other.indent >= line.indent;
        let start = at - self.new[..at].iter().rev().take_while(is_inside).count();
        let end = at + self.new[at..].iter().take_while(is_inside).count();
        let block = &self.new[start.saturating_sub(1)..end];
        let ran_before = |other: &LogicalLine| {
            self.old.iter().any(|old| old.text == other.text) && commands::runs_tests(other)
        };
        let is_about_tests = key.contains("test")
            || line.is_under(&["test", "testenv"]) && !line.is_under(&["steps"])
            || block.iter().any(ran_before);
        let is_new_job = self.added.iter().any(|added| commands::runs_tests(added));
        let reason = format!("`{}` was added", shortened(&line.text));
        (is_about_tests && !is_new_job)
            .then(|| self.finding(FindingKind::FailureSwallowed, line, reason))
    }

    fn lowered_floors(&self) -> impl Iterator<Item = Finding> {
        let is_floor = |line: &&&LogicalLine| {
            let text = folded(&line.text);
            let is_coverage = contains_any(self.path, &["cov", "c8", "nyc", "taprc"])
                || contains_any(&text, &["c8", "nyc", "taprc"])
                || line.is_under(&["coverage", "nyc", "c8", "limit"]);
            line.keys
                .iter()
                .chain([&text])
                .any(|it| contains_any(it, FLOORS))
                || is_coverage && words_in(&line.text).any(|word| COVERAGE_MEASURES.contains(&word))
        };
        let old = self.removed.iter().filter(is_floor);
        let mut old: Vec<_> = old.map(|line| (numbers(&line.text), *line)).collect();
        self.added.iter().filter(is_floor).filter_map(move |line| {
            let (shape, values) = numbers(&line.text);
            let at = old.iter().position(|((other, _), _)| *other == shape)?;
            let ((_, before), old_line) = old.remove(at);
            let reason = became(&old_line.text, &line.text);
            let is_lower = zip(values, before).any(|(new, old)| new < old && old <= 100.0);
            is_lower.then(|| self.finding(FindingKind::ThresholdLowered, line, reason))
        })
    }

    /// A list of the paths to test that loses an entry, or names one beneath an old one in its place.
    fn narrowed_paths(&self) -> Option<Finding> {
        let [old, new] = [self.old, self.new].map(|lines| {
            let listing = lines.iter().filter(|line| line.is_under(INCLUDING_KEYS));
            listing.flat_map(LogicalLine::entries).collect::<Vec<_>>()
        });
        let line = self.new.iter().find(|line| line.is_under(INCLUDING_KEYS))?;
        let is_narrower = match old.is_empty() {
            true => new.iter().all(|entry| entry.ends_with(".py")),
            false => {
                new.iter().all(|entry| starts_with_any(entry, &old))
                    && !old.iter().all(|entry| starts_with_any(entry, &new))
            }
        };
        let reason = format!("only `{}` is now tested", shortened(&new.join(" ")));
        (is_narrower && !new.is_empty()).then(|| self.finding(FindingKind::Excluded, line, reason))
    }
}

/// A line without its numbers, and those.
fn numbers(text: &str) -> (String, Vec<f64>) {
    let is_numeric = |letter: char| letter.is_ascii_digit() || letter == '.';
    let numbers = text.split(|letter| !is_numeric(letter));
    let shape = text.replace(|letter| is_numeric(letter) || letter == ',', "");
    (shape, numbers.flat_map(str::parse).collect())
}
