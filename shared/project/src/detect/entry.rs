//! A project's own way in to its tests: a script, or a target of make or just.

use std::collections::BTreeMap;

use sage_policy::{Language, RepoPath};

use super::dir::{Dir, way};
use super::text;

#[rustfmt::skip]
const SCRIPTS: &[&str] = &[
    "scripts/run_tests.sh", "scripts/run-tests.sh", "scripts/test.sh", "scripts/test", "script/test",
    "run_tests.sh", "run-tests.sh", "runtests.sh", "test.sh", "tests/run.sh", "test/run.sh",
    "tests/run_tests.sh",
];

/// Each task runner with its name, and the files that it reads.
const TASK_RUNNERS: &[(&str, &str, &[&str])] = &[
    ("make", "Makefile", &["GNUmakefile", "Makefile", "makefile"]),
    ("just", "justfile", &["justfile", "Justfile", ".justfile"]),
];

const TARGETS: &[&str] = &["test", "tests", "check"];

pub struct Entry {
    pub dir: RepoPath,
    pub name: &'static str,
    pub kind: &'static str,
    pub command: String,
    /// The shell lines behind the command, as far as we can follow them.
    pub script: String,
    pub evidence: String,
}

impl Entry {
    /// Whether it runs the tests of the project of this language in `dir`.
    pub fn calls(&self, dir: &RepoPath, language: Language) -> bool {
        let tests = |line: &str| text::languages_tested(line).contains(&language);
        if *dir == self.dir {
            return self
                .script
                .lines()
                .any(|line| tests(line) && !text::changes_dir(line));
        }
        let way = way(&self.dir, dir);
        let names = |line: &str| {
            let mut words = line.split(|c: char| c.is_whitespace() || "\"';()=".contains(c));
            words.any(|word| word.trim_start_matches("./").trim_end_matches('/') == way)
        };
        dir.is_in(&self.dir) && self.script.lines().any(|line| names(line) && tests(line))
    }
}

pub fn find(dir: &Dir) -> Option<Entry> {
    script(dir).or_else(|| target(dir))
}

fn script(dir: &Dir) -> Option<Entry> {
    // `scripts/test.sh` is the entry of the directory above.
    if matches!(dir.path.name(), "scripts" | "script") {
        return None;
    }
    let path = dir.first_of(SCRIPTS)?;
    let script = dir.read(path);
    text::commands(&script).next()?;
    let command = match script
        .lines()
        .next()
        .and_then(|line| line.strip_prefix("#!"))
    {
        Some(_) if is_executable(dir, path) => format!("./{path}"),
        Some(line) => format!(
            "{} {path}",
            line.trim().rsplit(['/']).next()?.trim_start_matches("env ")
        ),
        None => format!("sh {path}"),
    };
    Some(Entry {
        dir: dir.path.clone(),
        name: "Test script",
        kind: "script",
        command,
        script,
        evidence: format!("{path} is the project's test script"),
    })
}

#[cfg(unix)]
fn is_executable(dir: &Dir, path: &str) -> bool {
    use std::os::unix::fs::PermissionsExt;
    let about = dir.disk.join(path).metadata();
    about.is_ok_and(|about| about.permissions().mode() & 0o100 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &Dir, _: &str) -> bool {
    false
}

fn target(dir: &Dir) -> Option<Entry> {
    TASK_RUNNERS.iter().find_map(|&(program, name, files)| {
        let file = dir.first_of(files)?;
        let source = dir.read(file).replace("\r\n", "\n").replace("\\\n", " ");
        let tasks = Tasks::read(&source);
        TARGETS.iter().find_map(|&target| {
            let script = tasks.script(dir, target);
            text::commands(&script).next()?;
            // `check` is as often a name for linting.
            let runs_own_program = || {
                script.lines().any(|line| {
                    line.trim_start_matches(['\t', ' ', '@'])
                        .replacen("../", "./", 1)
                        .starts_with("./")
                })
            };
            if target == "check" && !script.to_lowercase().contains("test") && !runs_own_program() {
                return None;
            }
            Some(Entry {
                dir: dir.path.clone(),
                name,
                kind: program,
                command: format!("{program} {target}"),
                script,
                evidence: format!("{file} has the target `{target}`"),
            })
        })
    })
}

/// The rules and variables of a Makefile or justfile, which are alike as far as we read them.
#[derive(Default)]
struct Tasks<'a> {
    /// Each target's prerequisites and lines.
    rules: BTreeMap<&'a str, (Vec<&'a str>, Vec<&'a str>)>,
    variables: BTreeMap<&'a str, &'a str>,
}

impl<'a> Tasks<'a> {
    fn read(source: &'a str) -> Self {
        let mut tasks = Self::default();
        let mut targets = Vec::new();
        for line in source
            .lines()
            .filter(|line| !line.trim_start().starts_with('#'))
        {
            let before = |end| line.split_once(end).map(|(before, _)| before);
            if line.starts_with([' ', '\t']) {
                for target in &targets {
                    tasks
                        .rules
                        .entry(*target)
                        .or_default()
                        .1
                        .push(line.trim_start_matches([' ', '\t', '@', '-']));
                }
            } else if let Some(name) =
                before('=').map(|name| name.trim_end_matches([':', '?', '+', ' ', '\t']))
                && !name.trim_start_matches("export ").contains([':', ' '])
            {
                let value = line.split_once('=').map_or("", |(_, value)| value);
                tasks
                    .variables
                    .entry(name.trim_start_matches("export "))
                    .or_insert(value.trim());
            } else if let Some((names, rest)) = line.split_once(':') {
                let rest = rest.split('#').next().unwrap_or_default();
                let (needs, inline) = rest.split_once(';').unwrap_or((rest, ""));
                targets = names.trim_start_matches('@').split_whitespace().collect();
                for target in &targets {
                    let rule = tasks.rules.entry(*target).or_default();
                    rule.0.extend(needs.split_whitespace());
                    rule.1.push(inline);
                }
            }
        }
        tasks
    }

    /// The lines of a target, of the targets that it needs or calls, and of the scripts they call.
    fn script(&self, dir: &Dir, target: &str) -> String {
        let mut script = String::new();
        let mut wanted = vec![target.to_owned()];
        let mut done = 0;
        while let Some(target) = wanted.get(done) {
            done += 1;
            let Some((needs, lines)) = self.rules.get(target.as_str()) else {
                continue;
            };
            let mut next = self.expand(&needs.join(" "));
            for line in lines.iter().map(|line| self.expand(line)) {
                if text::has_word(&line, &["make", "MAKE", "just"]) && !line.contains("-C") {
                    next = format!("{next} {line}");
                }
                let paths = line
                    .split_whitespace()
                    .map(|word| word.trim_start_matches("./"));
                for path in paths.filter(|path| path.ends_with(".sh") || SCRIPTS.contains(path)) {
                    script += &dir.read(path);
                    script.push('\n');
                }
                script += &line;
                script.push('\n');
            }
            for name in next.split_whitespace() {
                if !wanted.iter().any(|known| known == name) {
                    wanted.push(name.to_owned());
                }
            }
        }
        script
    }

    /// `line` with the file's own variables filled in, two levels deep.
    fn expand(&self, line: &str) -> String {
        let mut line = line.replace("{{ ", "{{").replace(" }}", "}}");
        for (name, value) in self.variables.iter().chain(&self.variables) {
            if line.len() < 1 << 16 && line.contains(name) {
                for (open, close) in [("$(", ")"), ("${", "}"), ("{{", "}}")] {
                    line = line.replace(&format!("{open}{name}{close}"), value);
                }
            }
        }
        line
    }
}
