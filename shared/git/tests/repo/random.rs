//! Random edits, staging and commits. `SAGE_TEST_SEEDS=100..500` tries other stories than the usual few.

use std::ops::Range;

use fastrand::Rng;

use crate::sandbox::Sandbox;

const FILES: &str = "a.py b.py new.py README.md .hidden.py x.log src/c.py src/d.txt src/new.py \
    src/deep/e.py src/y.log src.py docs/f.md build/out.py lib/g.py a.py/inner.py src/deep";
const DIRS: &str = "src docs lib src/deep build";
const PATHSPECS: &str = ". . src src/ docs src/deep a.py a.py b.py README.md src/c.py src/c.py \
    *.py '*.py' src/* 'src/*.py' */*.py '*.md' 's?c/*' ':(glob)*.py' ':(glob)**/*.py' :/ ':/src' \
    ':(icase)SRC' ':(literal)a.py' ./src/../a.py '[ab].py' *";
const EXCLUSIONS: &str = "':!a.py' ':^src' ':(exclude)*.md' ':(top,exclude)src/c.py'";

struct Story {
    rng: Rng,
    edits: u32,
}

impl Story {
    fn pick(&mut self, words: &'static str) -> &'static str {
        self.rng
            .choice(words.split_whitespace().collect::<Vec<_>>())
            .unwrap()
    }

    /// One of the forms, with its blanks filled in.
    fn fill(&mut self, forms: &[&str]) -> String {
        let form = self.rng.choice(forms).unwrap();
        let file = self.pick(FILES);
        self.edits += 1;
        let mut paths = self.pick(PATHSPECS).to_owned();
        match self.rng.u8(..6) {
            0 => paths = format!("{paths} {}", self.pick(PATHSPECS)),
            1 => paths = format!(". {}", self.pick(EXCLUSIONS)),
            _ => {}
        }
        let blanks = [
            ("FILE", file),
            (
                "PARENT",
                file.rsplit_once('/').map_or(".", |(parent, _)| parent),
            ),
            ("OTHER", self.pick(FILES)),
            ("DIR", self.pick(DIRS)),
            ("PATHS", &paths),
            ("EXCLUSION", self.pick(EXCLUSIONS)),
            ("TEXT", &format!("text{:04}", self.edits)),
        ];
        blanks
            .iter()
            .fold(form.to_string(), |text, (blank, value)| {
                text.replace(blank, value)
            })
    }

    fn edit(&mut self) -> String {
        self.fill(&[
            "mkdir -p PARENT && echo TEXT > FILE",
            "mkdir -p PARENT && echo TEXT > FILE",
            "mkdir -p PARENT && echo TEXT >> FILE",
            "mkdir -p PARENT && echo TEXT >> FILE && git add FILE",
            "echo TEXT >> a.py; echo TEXT >> src/c.py",
            "rm -rf PARENT/.none FILE; mkdir -p PARENT && echo TEXT > FILE",
            "rm -f PARENT; mkdir -p PARENT && echo TEXT > FILE",
            "rm -rf FILE",
            "rm -rf DIR && ln -s nowhere DIR",
            "ln -sfT TEXT FILE",
            "chmod +x FILE",
            "test -f FILE && touch FILE",
            "git add PATHS",
            "git add -N FILE",
            "git add -f FILE",
            "git rm -rq --cached FILE",
            "git checkout -q HEAD -- FILE",
            "git mv FILE OTHER",
        ])
    }

    fn step(&mut self) -> String {
        self.fill(&[
            "git add PATHS",
            "git add PATHS",
            "git add -A",
            "git add -A PATHS",
            "git add -u",
            "git add --upd -- PATHS",
            "git add -f PATHS",
            "git add -N PATHS",
            "git add --no-all PATHS",
            "git add EXCLUSION",
            "git -C src add .",
            "git -C src add -u",
            "git -C src add '*.py' ../a.py",
            "git -C src add EXCLUSION",
            "git rm -rfq PATHS",
            "git rm -rfq --cached PATHS",
            "git mv FILE OTHER",
            "git mv -f a.py b.py",
            "git mv b.py src",
            "git mv DIR moved",
            "git restore --staged PATHS",
            "git restore -S --source=HEAD~1 PATHS",
            "git restore PATHS",
            "git checkout -q HEAD -- PATHS",
            "git reset -q",
            "git reset -q PATHS",
            "git reset -q HEAD~1 -- PATHS",
            "git reset -q HEAD^",
            "git reset --soft HEAD~1",
            "git update-index --add --remove FILE",
            "git update-index --force-remove a.py",
            "git commit --allow-empty -qm earlier",
            "git commit --allow-empty -qam earlier",
            "git commit --allow-empty --amend -qm earlier",
            "echo TEXT >> README.md",
            "echo TEXT >> made.py",
            "echo TEXT >> made.log",
            "rm -rf FILE",
            "rm -rf DIR",
        ])
    }

    fn line(&mut self) -> String {
        let mut steps: Vec<_> = (0..self.rng.u8(..4)).map(|_| self.step()).collect();
        let flags = self.fill(&[
            "-qm m",
            "-qm m",
            "-qmall",
            "-qm -a",
            "-qam m",
            "-m m --all",
            "-a --no-all -m m",
            "-qm m PATHS",
            "-qom m -- PATHS",
            "-qim m PATHS",
            "--amend --no-edit",
            "--amen -a -C HEAD",
            "--amend --only -m m",
            "--amend -m m PATHS",
        ]);
        steps.push(format!("git commit --allow-empty {flags}"));
        steps.join(" && ")
    }
}

fn check(options: &str, seeds: Range<u64>) {
    let seeds = std::env::var("SAGE_TEST_SEEDS").map_or(seeds, |range| {
        let (start, end) = range.split_once("..").expect("a range");
        start.parse().unwrap()..end.parse().unwrap()
    });
    let (mut lines, mut compared, mut with_changes) = (0, 0, 0);
    for seed in seeds {
        let mut story = Story {
            rng: Rng::with_seed(seed),
            edits: 0,
        };
        let sandbox = Sandbox::init(options);
        let mut told = format!("seed {seed}");
        for _ in 0..8 {
            let edits: Vec<_> = (0..story.rng.u8(1..6)).map(|_| story.edit()).collect();
            sandbox.try_sh(&edits.join("\n"));
            told = format!("{told}\n{}", edits.join("\n"));
            sandbox.check_snapshot(&told);
            let line = story.line();
            let changes = sandbox.check_line(&line, &told);
            told = format!("{told}\n{line}");
            lines += 1;
            compared += usize::from(changes.is_some());
            with_changes += usize::from(changes.is_some_and(|paths| !paths.is_empty()));
        }
    }
    println!("{lines} lines, {compared} that git accepted, {with_changes} that changed something");
    assert!(
        with_changes * 3 > lines,
        "too few lines had anything to compare"
    );
}

#[test]
fn stories_in_an_ordinary_repo() {
    check("", 0..12);
}

/// Apart, so that the two halves run side by side.
#[test]
fn more_stories_in_an_ordinary_repo() {
    check("", 12..24);
}

#[test]
fn stories_in_a_reftable_repo_with_sha256() {
    check(
        "--ref-format=reftable --object-format=sha256",
        100_000..100_008,
    );
}
