//! A project's own command for its tests: a script, or a target of make or just.

use sage_policy::RepoPath;

use super::dir::Dir;
use crate::Script;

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

pub struct TestScript {
    pub dir: RepoPath,
    pub name: &'static str,
    pub kind: &'static str,
    pub command: String,
    pub script: Script,
    pub evidence: String,
}

pub fn find(dir: &Dir) -> Option<TestScript> {
    script(dir).or_else(|| target(dir))
}

fn script(dir: &Dir) -> Option<TestScript> {
    // `scripts/test.sh` belongs to the directory above.
    if matches!(dir.path.name(), "scripts" | "script") {
        return None;
    }
    let path = dir.first_of(SCRIPTS)?;
    let command = match dir
        .read(path)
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
            let is_gnu_check =
                target == "check" && dir.first_of(&["Makefile.am", "Makefile.in"]).is_some();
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
