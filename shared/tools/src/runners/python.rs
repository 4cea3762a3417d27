//! Python's runners.

use std::path::{Path, PathBuf};

use super::row::*;
use crate::names::is_test_dir;
use crate::paths::{data, exists, file_in, file_name, glob, ini_value, join, markers, strings};
use crate::{Action, Context, Word};

#[rustfmt::skip]
pub static RUNNERS: &[Runner] = &[
    Runner {
        syntax: getopt("-k -m -c -p -o -W -n -r --override-ini --config-file --rootdir --confcutdir --basetemp --tb --maxfail \
            --durations --deselect --ignore --ignore-glob --junitxml --junit-xml --color --capture --import-mode --timeout \
            --numprocesses --dist --cov --cov-report --cov-config --cov-fail-under --log-level --log-cli-level --log-file \
            --html --ds --reruns --splits --group --doctest-glob --doctest-report --durations-min --junit-prefix --log-*-format \
            --log-format --log-file-* --log-disable --pythonwarnings --report-chars --verbosity --reruns-delay --debug")
            .or_bare("--cov --debug"),
        covers: Covers::Directory,
        dry: "--collect-only --co --collectonly --setup-only --setup-plan --fixtures --fixtures-per-test --markers --cache-show -h -V",
        watch: "-f --looponfail",
        narrowing: "-k -m --lf --last-failed --deselect --ignore --ignore-glob --sw --stepwise --testmon --picked --group --pyargs \
            -o=testpaths=* -o=python_* -o=norecursedirs=* --override-ini=testpaths=* --override-ini=python_* \
            --override-ini=norecursedirs=* -p=no:unittest -p=no:python -p=no:doctest",
        coverage: "--cov*",
        env: "PYTEST_ADDOPTS",
        refine: Some(pytest),
        ..row("pytest", "pytest, py.test", Some(Python), &[&PYTEST])
    },
    Runner { syntax: getopt("-k -s --start-directory -p --pattern -t --top-level-directory --durations"),
        operands: Operands::Filters, narrowing: "-k", refine: Some(unittest),
        fail_fast: "-f",
        ..row("unittest", "unittest, nose2", Some(Python), &[&UNITTEST]) },
    Runner { syntax: getopt("-k -v --verbosity --settings --pythonpath --tag --exclude-tag -p --pattern --parallel --testrunner -t")
            .or_bare("--parallel"),
        operands: Operands::Filters, narrowing: "-k --tag --exclude-tag -p --pattern", refine: Some(django),
        ..row("Django", "manage.py test, django-admin test, django test", Some(Python), &[&UNITTEST, &PYTEST]) },
    Runner { syntax: getopt("-k -m -i --include -x --exclude -py --python -n"), narrowing: "-k -m", coverage: "-c --cover", dry: "-h -s --show",
        ..row("hatch test", "hatch test, rye test", Some(Python), &[&PYTEST]) },
    Runner { syntax: getopt("-D --define -e --exclude -i --include -n --name -t --tags -f --format -o --outfile -j --jobs --stage"),
        dry: "-d --dry-run --steps-catalog --tags-help --lang-list --lang-help -h", narrowing: "-e --exclude -i --include -n --name -t --tags -w --wip",
        fail_fast: "--stop", ..row("behave", "behave", Some(Python), &[&BEHAVE]) },
];

#[rustfmt::skip]
const BEHAVE: Format = Format {
    name: "behave",
    rules: &[
        (Part, r"^(?<files>\d+ features? passed, \d+ failed.*)$"),
        (Verdict, r"^(?<list>\d+ scenarios? passed, \d+ failed.*)$"),
        (Fatal, r"^(?:HOOK-ERROR|CLEANUP-ERROR|ABORTED)\b"),
        (NEVER_STARTED, r"^ConfigError: "),
    ],
    lines_below: 2,
    ..FORMAT
};

#[rustfmt::skip]
pub const PYTEST: Format = Format {
    name: "pytest",
    rules: &[
        (Start, r"^=+ test session starts =+$"),
        // As rtk condenses it.
        (Verdict, r"^(?:✓ )?Pytest: (?<list>\d+ passed.*)$"),
        (NO_TESTS, r"^Pytest: No tests collected"),
        (Verdict, r"^(?:=+ )?(?<list>(?:\d+ [a-z ]+, )*\d+ (?:subtests? )?(?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun)(?:, \d+ [a-z ]+)*|no tests ran) in [\d.]+(?:s| seconds)(?: \([^)]*\))?(?: =+)?$"),
        (NO_TESTS, r"^(?:=+ )?(?:no|[\d/]+) tests? collected.* in [\d.]+s"),
        // Under `-qq` there is no summary, but failures would still be listed after this.
        (End, r"^[sxX]*(?<ran>\.)[.sxX]* +\[100%\]$"),
        (Bail, r"^!+ .*stopping after \d+ failures? !+$"),
        (Bail, r"^!+ Interrupted: Test failed, continuing from this test"),
        (Fatal, r"^!+ Interrupted: \d+ errors? during collection"),
        (Fatal, r"^!+ _pytest\.outcomes\.Exit"),
        (Fatal, r"^ImportError while loading conftest"),
        (Fatal, r"^INTERNALERROR> "),
        (Fatal, r"^Fatal Python error: "),
        // A plugin that raises as pytest shuts down does so after the summary, however green.
        (Fatal, r"^[ |]+File .*, line \d+, in _ensure_unconfigure$"),
        (INTERRUPTED, r"^!+ KeyboardInterrupt"),
        (INTERRUPTED, r"^\(to show a full traceback on KeyboardInterrupt"),
        (NEVER_STARTED, r"^ERROR: (?:usage: |file or directory not found|not found: |Wrong expression passed)"),
        (NEVER_STARTED, r"^\S*(?:pytest|py\.test|__main__\.py): error: "),
        (Red, r"^=+ (?:FAILURES|ERRORS) =+$"),
        (Red, r"^(?:FAILED|ERROR) \S+\.py(?:::|$| - )"),
        (Red, r"^\S+\.py::.* (?:FAILED|ERROR)(?: +\[ *\d+%\])?$"),
        (Red, r"^(?:\S+\.py )?[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]$"),
    ],
    statuses: &[(4, UnknownReason::NeverStarted), (5, UnknownReason::NoTests)],
    names: &[r"(?m)^(?:FAILED|ERROR) (\S+?::[^\s\[]+(?:\[.*?\])?)(?: - .*)?$"],
    ..FORMAT
};

#[rustfmt::skip]
pub const UNITTEST: Format = Format {
    name: "unittest",
    stream: Stream::Stderr,
    rules: &[
        (Part, r"^Ran (?<total>\d+) tests? in [\d.]+s$"),
        (ShortVerdict, r"^(?:OK|NO TESTS RAN)(?: \((?<list>[a-z =,\d]+)\))?$"),
        (Verdict, r"^(?<red>FAILED) \((?<list>[a-z ]+=\d[a-z =,\d]*)\)$"),
        (Fatal, r"^ERROR: .*\(unittest\.loader\._FailedTest"),
        (Fatal, r"^SystemCheckError: "),
        (Red, r"^(?:FAIL|ERROR): \w+ \([\w.]+\)"),
        (NO_TESTS, r"^Found 0 test\(s\)\.$"),
        (NEVER_STARTED, r"^(?:\S*python\S* -m unittest|manage\.py test)(?: discover)?: error: "),
        (NEVER_STARTED, r"^ImportError: (?:Start directory is not importable|Couldn't import Django)"),
    ],
    statuses: &[(5, UnknownReason::NoTests)],
    names: &[r"(?m)^(?:FAIL|ERROR): (\w+ \([\w.]+\).*)$"],
    ..FORMAT
};

/// Follows `testpaths`, which says what the whole suite is.
fn pytest(run: &mut RunnerCall) -> Option<Action> {
    let dir = run.call.dir.clone()?;
    let suite = test_paths(&dir, run.context);
    let operands = run.args.all_operands();
    if operands.is_empty() && leaves_out_only_other_projects(run) {
        run.targeted = false;
        run.places = Some(vec![run.place(dir, false)]);
        return None;
    }
    let named: Vec<_> = operands
        .iter()
        .filter_map(|word| run.call.path(word))
        .collect();
    let names_suite = named.len() == suite.len() && suite.iter().all(|path| named.contains(path));
    if !suite.is_empty() && (operands.is_empty() || names_suite) {
        let mut places = vec![run.place(dir, false)];
        places.extend(suite.into_iter().map(|path| run.place(path, true)));
        run.places = Some(places);
    }
    None
}

/// `--ignore=backend` takes nothing from this project's suite if `backend` is a project of its own.
fn leaves_out_only_other_projects(run: &RunnerCall) -> bool {
    let is_project = |dir: &Path| file_in(dir, markers(Some(Python)), run.context).is_some();
    let mut others = run.args.clone();
    others.options.retain(|option| {
        let path = option.value.as_ref().and_then(|value| run.call.path(value));
        let is_nested = |path: PathBuf| is_project(&path) && !is_test_dir(file_name(&path));
        option.name != "--ignore" || !path.is_some_and(is_nested)
    });
    run.args.has("--ignore") && !others.has(run.row.narrowing) && run.project() == run.call.dir
}

fn test_paths(dir: &Path, context: &Context) -> Vec<PathBuf> {
    let ini =
        |file, section| ini_value(&context.files.read(&dir.join(file))?, section, "testpaths");
    let pyproject = || {
        let pytest = &data(&dir.join("pyproject.toml"), context)["tool"]["pytest"];
        let paths = pytest
            .pointer("/ini_options/testpaths")
            .or(pytest.get("testpaths"))?;
        Some(strings(paths).join(" "))
    };
    let listed = ini("pytest.ini", "pytest")
        .or_else(pyproject)
        .or_else(|| ini("tox.ini", "pytest"))
        .or_else(|| ini("setup.cfg", "tool:pytest"))
        .unwrap_or_default();
    listed
        .split_whitespace()
        .flat_map(|path| glob(&join(dir, path), context))
        .collect()
}

/// Turns `discover`'s start directory and dotted names into paths.
fn unittest(run: &mut RunnerCall) -> Option<Action> {
    let args = &mut run.args;
    let mut pattern = args.value("-p --pattern").cloned();
    if args.first() == "discover" {
        pattern = pattern.or(args.operands.get(2).cloned());
        args.operands = args.operands.get(1).cloned().into_iter().collect();
    }
    args.operands
        .extend(args.value("-s --start-directory").cloned());
    let usual = ["test*.py", "test_*.py", "*_test.py", "*test*.py", "*.py"];
    run.targeted |= pattern.is_some_and(|pattern| !usual.contains(&pattern.text.as_str()));
    name_modules(run);
    None
}

/// Starts from the directory of `manage.py`, wherever that is called from.
fn django(run: &mut RunnerCall) -> Option<Action> {
    let script = run.call.words.first()?;
    if script.text.ends_with("manage.py") {
        run.call.dir = run.call.path(script)?.parent().map(Path::to_owned);
    }
    name_modules(run);
    None
}

/// Replaces each `package.module.Class` by the path of its module.
fn name_modules(run: &mut RunnerCall) {
    let Some(dir) = &run.call.dir else { return };
    for word in &mut run.args.operands {
        if exists(&join(dir, &word.text), run.context) {
            continue;
        }
        let dotted = word.text.replace('.', "/");
        let mut modules = Path::new(&dotted)
            .ancestors()
            .map(|path| format!("{}.py", path.display()));
        if let Some(file) = modules.find(|file| run.context.files.is_file(&dir.join(file))) {
            *word = Word::literal(file);
        }
    }
}
