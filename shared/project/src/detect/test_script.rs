//! A project's own command for its tests: a script, or a target of make or just.

use sage_policy::{Language, RepoPath};
use sage_tools::Step;

use super::dir::Dir;
use super::{has_inline_tests, is_test_file};
use crate::TaskScript;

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

/// Words of a runner's command that do not change what it tests, or how.
#[rustfmt::skip]
const IDLE_WORDS: &[&str] = &["-m", "-q", "-v", "-vv", "--quiet", "--verbose", "python", "python3", "run"];

pub struct TestScript {
    pub dir: RepoPath,
    pub name: &'static str,
    pub kind: &'static str,
    pub command: String,
    pub script: TaskScript,
    pub evidence: String,
}

pub fn find(dir: &Dir) -> Option<TestScript> {
    let found = script(dir).or_else(|| target(dir));
    found.filter(|it| !is_stale(&it.script, dir))
}

/// Whether a script names tests that are not there, and `dir` has no others: a template's leftover.
pub fn is_stale(script: &TaskScript, dir: &Dir) -> bool {
    let names_nothing = |step: &Step| {
        let Some(test) = step.test() else {
            return false;
        };
        let program = step.call.words.first().filter(|it| it.text.contains('/'));
        // Any other program that is missing may be one that the entry builds.
        let program = program.filter(|it| test.formats.is_empty() && it.text.ends_with(".sh"));
        (program.and_then(|it| step.call.path(it))).is_some_and(|path| !path.exists())
            || !test.places.is_empty() && test.places.iter().all(|it| !it.path.exists())
    };
    let has_tests = |dir: &Dir, name: &str| {
        is_test_file(&dir.path.join(name))
            || name.ends_with(".rs") && has_inline_tests(&dir.read(name))
    };
    script.all_steps.iter().any(names_nothing) && dir.find_file(&[], has_tests).is_none()
}

impl TestScript {
    /// Whether all that it does in Python is to start a program that no table knows as a runner.
    pub fn has_own_python_runner(&self) -> bool {
        let mut steps = self.script.all_steps.iter();
        self.script.places(Language::Python).next().is_none()
            && steps.any(|it| it.call.program().starts_with("python"))
    }

    /// Whether it gives the runner of this language options or variables that `plain` does not.
    pub fn says_more_than(&self, plain: &str, language: Language) -> bool {
        let is_known =
            |word: &str| IDLE_WORDS.contains(&word) || plain.split(' ').any(|it| it == word);
        let is_plain = |step: &Step| {
            let mut args = step.call.arg_texts().map(|it| it.trim_end_matches('/'));
            step.is_test()
                && step.call.env.is_empty()
                && is_known(step.call.program())
                && args.all(is_known)
        };
        self.script.places(language).next().is_some() && !self.script.all_steps.iter().any(is_plain)
    }
}

fn script(dir: &Dir) -> Option<TestScript> {
    // `scripts/test.sh` belongs to the directory above.
    if matches!(dir.path.name(), "scripts" | "script") {
        return None;
    }
    let path = dir.first_of(SCRIPTS)?;
    let text = dir.read(path);
    let command = match text.lines().next().and_then(|line| line.strip_prefix("#!")) {
        Some(_) if is_executable(dir, path) => format!("./{path}"),
        Some(line) => {
            let program = line.trim().rsplit('/').next()?.trim_start_matches("env ");
            format!("{program} {path}")
        }
        None => format!("sh {path}"),
    };
    let script = dir.script(&command);
    script.runs_tests().then(|| TestScript {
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

fn target(dir: &Dir) -> Option<TestScript> {
    TASK_RUNNERS.iter().find_map(|&(program, name, files)| {
        let file = dir.first_of(files)?;
        TARGETS.iter().find_map(|&target| {
            let command = format!("{program} {target}");
            let script = dir.script(&command);
            // A target that cannot be read counts by its name, which does not show that it exists.
            let is_gnu_check = target == "check" && dir.has_any(&["Makefile.am", "Makefile.in"]);
            let exists = script.all_steps.len() > 1 || is_gnu_check;
            (script.runs_tests() && exists).then(|| TestScript {
                dir: dir.path.clone(),
                name,
                kind: program,
                command,
                script,
                evidence: format!("{file} has the target `{target}`"),
            })
        })
    })
}
