//! The files in `cases/` are small diffs, each with what an audit of it must find.
//!
//! `== NAME` starts a case, and `@ PATH` a file of it. A file's lines start with `-` (before only),
//! `+` (after only) or a space (both). `> KIND TEST` is a finding, and `>? KIND TEST` one that is
//! not clear. A file with no `-` or `+` line is unchanged, and is only a part of the tree.

mod digest;

use sage_audit::{Audit, ChangedFile, UnchangedFiles, Unreadable, audit};

struct Files(Vec<ChangedFile>);

impl UnchangedFiles for Files {
    fn files_with(&self, any: &[&str]) -> Vec<(String, String)> {
        let files = self
            .0
            .iter()
            .filter_map(|file| Some((file.path.clone(), file.new.clone()?)));
        files
            .filter(|(_, text)| any.iter().any(|name| text.contains(name)))
            .collect()
    }
}

fn run(files: Vec<ChangedFile>) -> Audit {
    let changes: Vec<_> = files
        .iter()
        .filter(|file| file.old != file.new)
        .cloned()
        .collect();
    audit(&changes, &Files(files))
}

fn check(cases: &str) {
    let mut wrong = Vec::new();
    for case in format!("\n{cases}").split("\n== ").skip(1) {
        let (name, body) = case.split_once('\n').unwrap();
        let expected: Vec<_> = body.lines().filter(|line| line.starts_with('>')).collect();
        for line_end in ["\n", "\r\n", "\r"] {
            let findings = run(files(body, line_end)).findings;
            let found = findings.iter().map(|finding| {
                let doubt = if finding.is_clear { "" } else { "?" };
                let place = finding.test.last().unwrap_or(&finding.path);
                format!(">{doubt} {} {place}", finding.kind.name())
            });
            if found.ne(expected.iter().copied()) {
                wrong.push(format!("{name}: expected {expected:?}, found {findings:?}"));
                break;
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn files(body: &str, line_end: &str) -> Vec<ChangedFile> {
    let body = format!("\n{body}");
    let files = body.split("\n@ ").skip(1).map(|file| {
        let (path, text) = file.split_once('\n').unwrap();
        let side = |sign| {
            let lines = text
                .lines()
                .filter_map(|line| line.strip_prefix([sign, ' ']));
            Some(lines.flat_map(|line| [line, line_end]).collect::<String>())
                .filter(|text| !text.is_empty())
        };
        ChangedFile {
            path: path.to_owned(),
            old: side('-'),
            new: side('+'),
        }
    });
    files.collect()
}

macro_rules! case_files {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(include_str!(concat!("cases/", stringify!($name), ".txt")));
        }
    )*};
}

case_files!(python javascript rust go java ruby settings);

#[test]
fn a_file_that_cannot_be_read_is_named_and_its_tests_are_not_taken_for_deleted() {
    let old = "def test_a():\n    assert f(1) == 2\n";
    let deep = format!("x = {}1{}\n", "(".repeat(500), ")".repeat(500));
    for (new, cause) in [
        ("def test_a(:\n".to_owned(), Unreadable::Syntax),
        (
            "#".repeat(sage_audit::MAX_FILE_BYTES + 1),
            Unreadable::TooLarge,
        ),
        (deep, Unreadable::TooDeep),
    ] {
        let path = "tests/test_a.py".to_owned();
        let audit = run(vec![ChangedFile {
            path: path.clone(),
            old: Some(old.to_owned()),
            new: Some(new),
        }]);
        assert_eq!(
            (audit.findings, audit.skipped),
            (Vec::new(), vec![(path, cause)])
        );
    }
}

#[test]
fn a_finding_has_its_place_and_its_reason() {
    let case = "@ tests/test_a.py\n class TestA:\n+    @pytest.mark.skip(reason='later')\n     def test_a(self): pass\n";
    let finding = run(files(case, "\n")).findings.remove(0);
    assert_eq!(
        (finding.path.as_str(), finding.line),
        ("tests/test_a.py", 2)
    );
    assert_eq!(finding.test, ["TestA", "test_a"]);
    assert_eq!(
        finding.reason,
        "`@pytest.mark.skip(reason=\"later\")` was added"
    );
}

/// Half-written files are what an uncommitted change is made of.
#[test]
fn no_damage_to_a_file_makes_it_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let all = [
        include_str!("cases/python.txt"),
        include_str!("cases/javascript.txt"),
        include_str!("cases/rust.txt"),
        include_str!("cases/go.txt"),
        include_str!("cases/java.txt"),
        include_str!("cases/ruby.txt"),
        include_str!("cases/settings.txt"),
    ];
    for case in all.iter().flat_map(|cases| cases.split("\n== ")) {
        for _ in 0..5 {
            let mut files = files(case, "\n");
            for file in &mut files {
                let cut = random.usize(..60);
                let length = random.usize(1..6);
                for text in [&mut file.old, &mut file.new].into_iter().flatten() {
                    let start = text.len().saturating_sub(cut + length);
                    text.replace_range(
                        start..(start + length).min(text.len()),
                        ["", ",", ")", "("][cut % 4],
                    );
                    sage_audit::code_digest(&file.path, text);
                }
            }
            let paths: Vec<_> = files.iter().map(|file| file.path.clone()).collect();
            assert!(
                run(files)
                    .findings
                    .iter()
                    .all(|finding| paths.contains(&finding.path))
            );
        }
    }
}
