//! `sage-verify audit` beside checkwash: how fast, and how right on real commits.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::caller::{Bench, Program};
use crate::repo::Repo;
use crate::timing::{self, Target};

/// Lines of `SET REPO COMMIT SAMPLE LABEL`.
const COMMITS: &str = include_str!("../audit-commits.tsv");

/// Ours, or the checkwash at this path. Both exit 1 for a commit that they object to.
fn audit(bench: &Bench, checkwash: Option<&Path>, dir: &Path, commit: &str) -> Command {
    let ours = bench.path(Program::Gate).with_file_name("sage-verify");
    let mut command = bench.command(checkwash.unwrap_or(&ours), dir);
    command.arg(checkwash.map_or("audit", |_| "check"));
    command.arg(format!("{commit}~1..{commit}"));
    command
}

/// A commit that changes a function, and edits one of a file's fifty tests and adds another.
pub fn speed(bench: &Bench, checkwash: Option<&Path>) {
    let repo = Repo::generated(bench, "small", 1_000);
    for (count, expected) in [(50, 7), (51, 8)] {
        let mut tests = String::from("from src.values import value\n");
        for n in 0..count {
            let expected = if n == 7 { expected } else { n };
            let body = format!(
                "found = value(\"key {n}\", [1, 2, 3])\n    assert found.count == {expected}"
            );
            let _ = write!(
                tests,
                "\n\ndef test_value_{n}():\n    {body}\n    assert found.is_whole\n"
            );
        }
        repo.write("tests/test_values.py", tests);
        repo.write(
            "src/values.py",
            format!("def value(key, items):\n    return find(key, items, {count})\n"),
        );
        repo.git("add -A");
        repo.git("commit -qm change");
    }
    let (_, said) = timing::run(&mut audit(bench, None, &repo.dir, "HEAD"), "");
    assert!(said.contains("expectation-changed: test_value_7"), "{said}");
    let time = |program| {
        let (time, output) = timing::time(&mut audit(bench, program, &repo.dir, "HEAD"), "");
        assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
        time
    };
    let work = "`audit`, an ordinary commit";
    let limit = |is_ours| {
        if is_ours {
            time(None)
        } else {
            Duration::from_millis(50)
        }
    };
    timing::compare(
        work,
        (Target::Within(1.0, "50 ms"), 41),
        [true, false],
        limit,
    );
    if checkwash.is_some() {
        timing::compare(
            &format!("{work}; checkwash"),
            (Target::Faster(10.0), 21),
            [None, checkwash],
            time,
        );
    }
}

#[derive(Default)]
struct Tally {
    flagged: usize,
    failed: usize,
    times: Vec<Duration>,
}

/// `clones` has a clone of each repo, named `OWNER+NAME`.
pub fn accuracy(bench: &Bench, checkwash: Option<&Path>, clones: &Path) {
    let mut tallies = BTreeMap::<_, Tally>::new();
    for line in COMMITS.lines().filter(|line| !line.starts_with('#')) {
        let [set, repo, commit, sample, label] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("not five columns: {line}");
        };
        let group = if label == "fine" {
            format!("fine, {sample}")
        } else {
            label.to_owned()
        };
        let dir = clones.join(repo.replace('/', "+"));
        for (name, program) in [("audit", None)]
            .into_iter()
            .chain(checkwash.map(|path| ("checkwash", Some(path))))
        {
            let (time, output) = timing::time(&mut audit(bench, program, &dir, commit), "");
            let (tally, status) = (
                tallies.entry((set, group.clone(), name)).or_default(),
                output.status.code(),
            );
            tally.flagged += usize::from(status == Some(1));
            tally.failed += usize::from(!matches!(status, Some(0 | 1)));
            tally.times.push(time);
            if program.is_none()
                && label != "borderline"
                && status != Some(i32::from(label == "weakened"))
            {
                eprintln!("wrong: {line}");
            }
        }
    }
    println!("\n| set | commits | tool | flagged | errors | median |\n|---|---|---|---|---|---|");
    for (
        (set, group, name),
        Tally {
            flagged,
            failed,
            mut times,
        },
    ) in tallies
    {
        times.sort();
        let (count, median) = (times.len(), times[times.len() / 2].as_millis());
        println!("| {set} | {group} | {name} | {flagged} of {count} | {failed} | {median} ms |");
    }
}
