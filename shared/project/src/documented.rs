//! The test commands that a repo's CI and agent instructions give, and that no table knows.
//!
//! A wrong one here would pass for a green run, so the words around a command must say that it runs
//! the tests, and say nothing else.

use std::path::Path;

use sage_policy::text::shell_word;
use sage_tools::{Context, Files, Step, data, strings};
use serde_json::Value;

use crate::script::is_unknown;
use crate::{Disk, TaskScript, items};

const INSTRUCTIONS: &[&str] = &[
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    ".claude/CLAUDE.md",
    ".github/copilot-instructions.md",
];
const TEST_WORDS: &str = "test tests testing spec specs";
/// The other words that a sentence, a comment or a step's name may have.
const FILLERS: &str = "a all always and are before by can change changes command commands commit committing complete each entire \
    every execute for from full how is must of please project repo repository root run running runs s should suite the this to unit \
    use using via we whole with you your";
/// Words in a command that show it to do something else.
const OTHER_JOBS: &str = "bootstrap build clean deploy fmt format install lint prepare publish release setup typecheck upload";
const MOST_COMMANDS: usize = 16;

/// Each is a shell line for the root, in the form of `verify.test_commands`.
pub fn documented_tests(root: &Path) -> Vec<String> {
    let context = Context::new(&Disk, root);
    let mut lines = Vec::new();
    for text in INSTRUCTIONS.iter().flat_map(|it| Disk.read(&root.join(it))) {
        lines.extend(in_markdown(&text));
    }
    let workflows = root.join(".github/workflows");
    for name in Disk.list(&workflows) {
        lines.extend(in_workflow(&data(&workflows.join(name), &context)));
    }
    let gitlab = data(&root.join(".gitlab-ci.yml"), &context);
    for (name, job) in gitlab.as_object().into_iter().flatten() {
        lines.extend(says_tests(name).then(|| strings(&job["script"]).join("\n")));
    }
    lines.truncate(4 * MOST_COMMANDS);
    let mut commands: Vec<_> = lines.iter().flat_map(|it| unknown_run(it, root)).collect();
    commands.sort();
    commands.dedup();
    commands.truncate(MOST_COMMANDS);
    commands
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
}

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace()
        .any(|it| it.eq_ignore_ascii_case(word))
}

/// Whether `text` says "run the tests", and no more.
fn says_tests(text: &str) -> bool {
    // "Before the tests, run …" names some other step.
    let mut until_tests = words(text).take_while(|word| !is_among(TEST_WORDS, word));
    let prepares = until_tests.any(|word| is_among("before", word)) && !text.contains("ommit");
    !prepares
        && words(text).any(|word| is_among(TEST_WORDS, word))
        && words(text).all(|word| is_among(TEST_WORDS, word) || is_among(FILLERS, word))
}

fn in_markdown(text: &str) -> Vec<String> {
    // In Markdown a CR by itself ends a line too.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut commands, mut lines, mut lead) = (Vec::new(), text.lines().map(str::trim), "");
    while let Some(line) = lines.next() {
        if line.starts_with("```") {
            let block = lines.by_ref().take_while(|it| !it.starts_with("```"));
            let block: Vec<_> = block.map(|it| it.trim_start_matches("$ ")).collect();
            let ends_group = |next: &&str| next.is_empty() || next.starts_with('#');
            for (at, line) in block.iter().enumerate() {
                let above = block[..at].last().and_then(|it| it.strip_prefix('#'));
                let above = above.filter(|_| block.get(at + 1).is_none_or(ends_group));
                let beside = line.split_once(" #").map(|it| it.1);
                let remark = beside.or(above).or((block.len() == 1).then_some(lead));
                if remark.is_some_and(says_tests) {
                    commands.push((*line).to_owned());
                }
            }
            lead = "";
        } else if !line.is_empty() {
            lead = line;
            for sentence in line.split(". ") {
                if let [before, code, after] = sentence.split('`').collect::<Vec<_>>()[..]
                    && says_tests(&format!("{before} {after}"))
                {
                    commands.push(code.to_owned());
                }
            }
        }
    }
    commands
}

/// The steps that are named as the tests, and the last step of a job that is, if it has no name.
fn in_workflow(workflow: &Value) -> Vec<String> {
    let mut commands = Vec::new();
    for (id, job) in workflow["jobs"].as_object().into_iter().flatten() {
        let runs = items(&job["steps"]).filter_map(|step| Some((step, step["run"].as_str()?)));
        let runs: Vec<_> = runs.collect();
        for (at, (step, run)) in runs.iter().enumerate() {
            let is_last = at + 1 == runs.len()
                && runs.iter().all(|it| !it.1.contains("test") || it.1 == *run);
            let name = step["name"].as_str().or(is_last.then_some(id));
            let dir = [step, &job["defaults"]["run"], &workflow["defaults"]["run"]];
            let dir = dir.iter().find_map(|it| it["working-directory"].as_str());
            if name.is_some_and(says_tests) && step["continue-on-error"] != true {
                commands.push(format!("cd {}\n{run}", shell_word(dir.unwrap_or("."))));
            }
        }
    }
    commands
}

/// The last command of `text`, if no table knows it and its status would show a failure.
fn unknown_run(text: &str, root: &Path) -> Option<String> {
    let TaskScript {
        line, all_steps, ..
    } = TaskScript::read(text, root, root);
    let step = line.steps.iter().rfind(|it| is_unknown(it))?;
    // The steps behind a script come ahead of it.
    let is_inner = |step: &Step| line.steps.iter().all(|own| own.typed != step.typed);
    let inner = all_steps.iter().rfind(|it| is_unknown(it) && is_inner(it));
    let is_plain =
        step.call.words.iter().all(|word| !word.is_computed()) && !step.call.words.is_empty();
    let counts = is_plain
        && step.decides_status
        && inner.is_none_or(|it| it.decides_status)
        && !all_steps
            .iter()
            .any(|it| it.is_test() || it.shows_elsewhere())
        && !words(&step.typed).any(|word| is_among(OTHER_JOBS, word));
    let dir = step.dir().filter(|_| counts)?.strip_prefix(root).ok()?;
    Some(match dir.to_str()? {
        "" => step.typed.clone(),
        dir => format!("cd {} && {}", shell_word(dir), step.typed),
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[track_caller]
    fn check(file: &str, text: &str, expected: &[&str]) {
        for text in [
            text.to_owned(),
            text.replace('\n', "\r"),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
        ] {
            let root = tempfile::tempdir().unwrap();
            let quiet = [
                ("quiet.sh", "./verify || true"),
                ("echo.sh", "echo ok"),
                ("api/x", ""),
            ];
            for (name, text) in quiet.into_iter().chain([(file, &*text)]) {
                let path = root.path().join(name);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, text).unwrap();
            }
            assert_eq!(super::documented_tests(root.path()), expected, "{text}");
        }
    }

    #[test]
    fn instructions_must_say_that_a_command_runs_the_tests() {
        for text in [
            "Run the tests with `./verify`.",
            "Keep it short. Always run `./verify` to test before committing.",
            "- **Test**: `./verify`",
            "| `./verify` | run all tests |",
            "## Testing\n\n```sh\n$ ./verify\n```",
            "```\n./serve   # start it\n./verify  # run the full test suite\n```",
            "```\n# Run tests\n./verify\n\n# Serve\n./serve\n```",
        ] {
            check("AGENTS.md", text, &["./verify"]);
        }
        for text in [
            "Never run the tests with `./verify`.",
            "Before the tests, run `./verify`.",
            "Tests live in `./verify`.",
            "## Testing\n\n```\n./start-db\n./verify\n```",
            "Run the tests with `pytest`.",
            "Run the tests with `./verify || true`.",
            "Run the tests with `sh quiet.sh`.",
            "Run the tests with `sh echo.sh`.",
            "Run the tests with `./lint`.",
            "Run the tests with `ssh builder ./verify`.",
        ] {
            check("CLAUDE.md", text, &[]);
        }
    }

    #[test]
    fn ci_gives_the_steps_that_it_names_as_tests() {
        let workflow = |steps: &str, expected: &[&str]| {
            check(
                ".github/workflows/ci.yml",
                &format!("jobs:\n  test:\n    steps: [{steps}]\n"),
                expected,
            );
        };
        workflow(
            "{run: ./start-db}, {run: ./verify --all}",
            &["./verify --all"],
        );
        workflow(
            "{name: Run tests, run: ./verify, working-directory: api}",
            &["cd api && ./verify"],
        );
        workflow("{run: pytest}, {run: ./send-report}", &[]);
        workflow("{name: Seed test data, run: ./seed}", &[]);
        workflow("{name: Test, run: ./verify, continue-on-error: true}", &[]);
        workflow("{name: Test, run: './verify ${{ matrix.part }}'}", &[]);
        check(
            ".gitlab-ci.yml",
            "unit-tests:\n  script: [./start-db, ./verify]\ndocs:\n  script: ./pages\n",
            &["./verify"],
        );
    }
}
