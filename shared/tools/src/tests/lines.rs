//! Lines, and what the reader makes of them.

use std::path::Path;

use crate::output::OutputFilter;

use sage_shell::{FailureOwner, StatusSource};

use crate::{Action, CommandKind, Context, Files, Limit, Line, Step, Written, read_line};

/// A machine with the directories `/repo` and `/repo/sub`, and no files.
struct Machine;

impl Files for Machine {
    fn read(&self, _: &Path) -> Option<String> {
        None
    }
    fn is_file(&self, _: &Path) -> bool {
        false
    }
    fn is_dir(&self, path: &Path) -> bool {
        Path::new("/repo/sub").starts_with(path)
    }
    fn list(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }
}

fn try_read(text: &str) -> Result<Line, Limit> {
    let context = Context {
        home: Some(Path::new("/home/dev")),
        ..Context::new(&Machine, Path::new("/repo"))
    };
    let aliases = |_: Option<&Path>, name: &str| match name {
        "save" => Some("commit -a".to_owned()),
        "ship" => Some("!pytest && git save".to_owned()),
        "loop" => Some("!git loop".to_owned()),
        _ => None,
    };
    read_line(text, Path::new("/repo"), &context, &aliases)
}

/// Asserts that `observe` gives `expected` for every line.
#[track_caller]
fn check<T: PartialEq + std::fmt::Debug>(observe: fn(&Line) -> T, expected: T, lines: &[&str]) {
    for text in lines {
        assert_eq!(observe(&try_read(text).unwrap()), expected, "{text}");
    }
}

fn commit(line: &Line) -> Option<&Step> {
    line.steps.iter().find(|step| step.is_commit())
}

fn test(line: &Line) -> (usize, &crate::TestCall) {
    let mut steps = line.steps.iter().enumerate();
    steps
        .find_map(|(at, step)| Some((at, step.test()?)))
        .unwrap()
}

fn sources(line: &Line) -> Vec<StatusSource> {
    line.wiring.status_sources(test(line).0)
}

#[test]
fn a_commit_is_found_however_the_line_reaches_it() {
    let commits = |line: &Line| commit(line).is_some();
    #[rustfmt::skip]
    check(commits, true, &[
        "\\git 'com'mit", "G=git; $G commit", "CMD='git commit -m x'; $CMD", "eval \"git commit -m '$MSG'\"",
        "f() { git \"$@\"; }; f commit", "echo $(git commit)", "echo `git commit`", "x=$(echo $(echo $(git commit)))",
        "[[ -n $(git commit) ]]", "echo ${x:-$(git commit)}", "cat <<E\n$(git commit)\nE", "cat <(git commit)",
        "bash <<'E'\ngit commit\nE", "bash -lc 'git commit'", "sh -c 'git \"$1\"' sh commit", "git commit &",
        "case $x in a) git commit;; esac", "while read f; do git commit \"$f\"; done", "time git commit",
        "$(which git) commit", "${GIT:-git} commit", "git save", "git ship", "ls | xargs git commit", "git commit\nfi", "cd nowhere; git commit",
    ]);
    #[rustfmt::skip]
    check(commits, false, &[
        "echo git commit", "# git commit", "cat <<'E'\n$(git commit)\nE", "f() { git commit; }", "echo '$(git commit)'",
        "false && git commit", "exit 0; git commit", "bash -n -c 'git commit'", "cd nowhere && git commit",
        "cat > x <<E\ngit commit\nE\nfi",
    ]);
}

#[test]
fn a_commit_runs_where_the_line_has_gone() {
    let dir = |line: &Line| {
        commit(line)
            .unwrap()
            .dir()
            .map(|dir| dir.display().to_string())
    };
    #[rustfmt::skip]
    check(dir, Some("/repo".into()), &[
        "(cd sub); git commit", "cd sub; cd -; git commit", "pushd sub && popd && git commit", "cd sub | cat; git commit",
        "cd sub && cd \"$(git rev-parse --show-toplevel)\" && git commit", "bash -c 'cd sub'; git commit",
    ]);
    #[rustfmt::skip]
    check(dir, Some("/repo/sub".into()), &[
        "cd sub || exit; git commit", "D=sub; cd $D; git commit", "{ cd sub; }; git commit", "cd $PWD/sub; git commit",
        "for d in sub; do git -C $d commit; done", "cd ~/../../repo/sub && git commit",
    ]);
    check(
        dir,
        None,
        &[
            "cd $X; git commit",
            "if [ -d a ]; then cd sub; fi; git commit",
        ],
    );
}

#[test]
fn a_commit_depends_on_tests_only_if_their_failure_stops_it() {
    let guarded = |line: &Line| {
        let mut after = commit(line).unwrap().after.iter();
        after.any(|step| line.steps[*step].is_test())
    };
    #[rustfmt::skip]
    check(guarded, true, &[
        "pytest && git add -A && git commit", "pytest || exit 1; git commit", "pytest || { echo red; exit 1; }\ngit commit",
        "if pytest; then git commit; fi", "if ! pytest; then exit 1; fi; git commit", "bash -ec 'pytest; git commit'",
        "sh -c 'set -e; pytest; git commit'", "set -o pipefail; pytest | tail && git commit", "(cd sub && pytest) && git commit",
        "pytest; [ $? -eq 0 ] && git commit", "pytest; rc=$?; ls; if [[ $rc == 0 ]]; then git commit; fi",
        "pytest | tail; test ${PIPESTATUS[0]} = 0 && git commit", "pytest; rc=$?; ((rc == 0)) && git commit",
        "until pytest; do sleep 1; done; git commit", "out=$(pytest) && git commit", "t() { pytest; }; t && git commit",
        "for i in 1 2; do pytest || exit; done; git commit", "git ship", "bash -euo pipefail -c 'pytest | tail; git commit'",
    ]);
    #[rustfmt::skip]
    check(guarded, false, &[
        "pytest; git commit", "pytest | tail && git commit", "pytest || true && git commit", "pytest || git commit",
        "set -e; pytest; git commit", "(set -e; pytest; git commit)", "! pytest && git commit", "pytest & git commit",
        "ls || pytest && git commit", "if pytest; then :; else git commit; fi", "pytest; ls; [ $? -eq 0 ] && git commit",
        "pytest | tail; [ $? -eq 0 ] && git commit", "(pytest || exit 1); git commit", "bash -ec 'pytest && ls; git commit'",
        "set -o pipefail; bash -c 'pytest | tail' && git commit", "for f in $X; do pytest || exit; done; git commit",
        "for i in 1 2; do pytest || break; done; git commit", "echo $(pytest) && git commit", "git commit && pytest",
        "set -o pipefail; set +o pipefail; pytest | tail && git commit", "pytest; [ $? -ne 0 ] && git commit",
    ]);
}

#[test]
fn the_lines_status_speaks_for_the_tests_where_it_can() {
    let status = |line: &Line| {
        let own = sources(line).into_iter().find_map(|source| match source {
            StatusSource::Status {
                printed: None,
                zero_proves_pass,
                otherwise,
            } => Some((zero_proves_pass, otherwise)),
            _ => None,
        });
        own.unwrap_or((false, FailureOwner::None))
    };
    #[rustfmt::skip]
    check(status, (true, FailureOwner::Sole), &[
        "pytest", "ls; pytest", "cd sub && pytest > log", "pytest && echo ok", "set -o pipefail; pytest | tail -3",
        "source .venv/bin/activate && pytest", "pytest > log; rc=$?; tail log; exit $rc", "pytest || exit 1",
    ]);
    check(
        status,
        (true, FailureOwner::Shared),
        &["ls && pytest", "set -o pipefail; pytest | head"],
    );
    check(status, (false, FailureOwner::Sole), &["ls || pytest"]);
    check(
        status,
        (false, FailureOwner::None),
        &["pytest | tail", "pytest || true", "pytest; ls", "pytest &"],
    );
}

#[test]
fn an_echo_can_give_the_status_away() {
    let first = |line: &Line| match sources(line).first() {
        Some(StatusSource::Status { printed, .. }) => {
            printed.clone().map(|(a, b)| format!("{a}N{b}"))
        }
        Some(StatusSource::Marker { text, passed }) => Some(format!("{text} {passed}")),
        None => None,
    };
    #[rustfmt::skip]
    check(first, Some("exit=N".into()), &[
        "pytest; echo \"exit=$?\"", "pytest | tail; echo exit=${PIPESTATUS[0]}", "pytest; r=$?; ls; printf 'exit=%d\\n' $r",
    ]);
    check(
        first,
        Some("OK true".into()),
        &[
            "pytest &>/dev/null && echo OK || echo FAIL",
            "if pytest >/dev/null; then echo OK; fi",
        ],
    );
    #[rustfmt::skip]
    check(first, None, &[
        "pytest | tail; echo exit=$?", "pytest; echo exit=$? > log", "pytest; echo exit=$?; ls; echo exit=$?",
        "pytest &>/dev/null; echo OK", "pytest; echo $?; ls",
    ]);
}

#[test]
fn output_is_followed_through_pipes_files_and_variables() {
    let stdout = |line: &Line| line.output(test(line).0, &test(line).1.formats).stdout;
    #[rustfmt::skip]
    check(stdout, OutputFilter::Whole, &[
        "pytest", "pytest | tee log", "pytest > log; cat log", "pytest >&2", "out=$(pytest); echo \"$out\"",
        "pytest | tee log | grep x; cat < log", "pytest > >(tee log)", "pytest | cut -c1-200",
        r"pytest | sed 's/\x1b\[[0-9;]*m//g'",
    ]);
    #[rustfmt::skip]
    check(stdout, OutputFilter::Tail(Some(5)), &[
        "pytest 2>&1 | tail -5", "pytest |& tail -n 5", "pytest &> /tmp/log; tail -n5 /tmp/log", "{ pytest; } | tail -9 | tail -5",
        "L=$(mktemp); pytest > $L; tail --lines=5 $L", "o=$(pytest); tail -5 <<< \"$o\"", "exec > log; pytest; tail -5 log >&2",
    ]);
    check(
        stdout,
        OutputFilter::Head(10),
        &["pytest | head", "pytest | sed -n 1,10p"],
    );
    check(
        stdout,
        OutputFilter::Tail(None),
        &["pytest | tail -c 200", "pytest | tail -n +3"],
    );
    check(
        stdout,
        OutputFilter::Lossy,
        &[
            "pytest | sed 1d",
            "pytest | cut -c1-9",
            "pytest | head | tail",
            "cargo test | grep ok",
        ],
    );
    #[rustfmt::skip]
    check(stdout, OutputFilter::Nothing, &[
        "pytest > /dev/null", "pytest > log", "cat log; pytest > log", "pytest >> log; cat log", "pytest | wc -l",
        "pytest > a; cat b", "pytest > log; echo x > log; cat log", "x=$(pytest)",
    ]);
    let stderr = |line: &Line| line.output(test(line).0, &test(line).1.formats).stderr;
    check(
        stderr,
        OutputFilter::Whole,
        &["pytest | tail", "pytest 2>&1 >/dev/null"],
    );
    check(
        stderr,
        OutputFilter::Nothing,
        &["pytest >/dev/null 2>&1", "pytest 2>log", "pytest 2>&-"],
    );
}

#[test]
fn a_redirection_writes_unless_it_only_saves_a_runs_output() {
    let written = |line: &Line| {
        let steps = line.steps.iter().filter(|step| !step.saves_output);
        let written = steps.filter_map(|step| match &step.kind {
            CommandKind::Tool(Action::Write(Written::Paths(paths))) => Some(format!("{paths:?}")),
            CommandKind::Tool(Action::Write(Written::Anything)) => Some("anything".to_owned()),
            _ => None,
        });
        written.collect::<String>()
    };
    #[rustfmt::skip]
    check(written, r#"["/repo/a b.py"]"#.into(), &[
        "echo x > 'a b.py'", ": >| a\\ b.py", "cd sub; cat <<E >> \"../a b.py\"\nx\nE", "for i in $X; do :; done > a' 'b.py",
    ]);
    check(written, "anything".into(), &["echo x > $FILE"]);
    #[rustfmt::skip]
    check(written, String::new(), &[
        "pytest > log 2>&1", "pytest 2>&1 | tee log", "ls > /dev/null", "ls > /tmp/$X", "echo 'a > b'", "ls >&2",
    ]);
}

#[test]
fn a_line_past_a_limit_is_refused_before_it_is_parsed() {
    assert_eq!(try_read(&"$(".repeat(400)).err(), Some(Limit::Nesting));
    assert_eq!(try_read(&"${".repeat(100_000)).err(), Some(Limit::Nesting));
    assert_eq!(try_read(&"x".repeat(5 << 20)).err(), Some(Limit::Length));
    assert_eq!(try_read("git loop").err(), Some(Limit::Depth));
    let doubling = (0..20).map(|n| format!("f{n}() {{ f{0}; f{0}; }}; ", n + 1));
    assert!(try_read(&(doubling.collect::<String>() + "f0")).is_err());
    assert_eq!(try_read("f() { f; f; }; f").unwrap().steps.len(), 2);
    let many = "echo $(date); ".repeat(200) + "git commit";
    assert!(commit(&try_read(&many).unwrap()).is_some());
}

#[test]
fn a_run_that_stops_at_its_first_failure_is_known_by_its_flags() {
    let fails_fast = |line: &Line| test(line).1.fails_fast;
    #[rustfmt::skip]
    check(fails_fast, true, &["python -m unittest -f", "npx mocha -b", "rspec --fail-fast=2", "go test -failfast",
        "python -m unittest -vf", "phpunit --stop-on-failure", "GOFLAGS=-failfast go test", "gotestsum -- -failfast"]);
    check(
        fails_fast,
        false,
        &[
            "python -m unittest -b",
            "cargo test --no-fail-fast",
            "mocha -f name",
        ],
    );
}
