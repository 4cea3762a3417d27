//! Go's runners, and the modules that they test. A pattern never enters a nested module.

use std::path::{Path, PathBuf};

use regex_lite::Regex;

use super::row::*;
use crate::args::{Args, split};
use crate::paths::{glob, join, nearest, walk};
use crate::{Action, Context, Word, names, no_test};

#[rustfmt::skip]
const GO_TEST: Runner = Runner {
    syntax: whole("-C -run -skip -list -bench -benchtime -fuzz -fuzztime -count -cpu -parallel -p -timeout -tags -shuffle -vet \
        -coverprofile -covermode -coverpkg -cpuprofile -memprofile -ldflags -gcflags -mod -modfile -o -exec \
        -blockprofile -mutexprofile -trace -outputdir -asmflags -overlay -pgo -toolexec --run --count --tags --timeout \
        -f --format --junitfile --jsonfile --packages --max-fails"),
    dry: "-c -n -list -count=0 -run=^$ --count=0 --run=^$ -h",
    narrowing: "-run --run -test.run -skip -short -fuzz",
    coverage: "",
    dir: "-C",
    env: "GOFLAGS",
    refine: Some(go),
    ..row("go test", "go test, richgo test", Some(Go), &[&GO])
};

#[rustfmt::skip]
pub static RUNNERS: &[Runner] = &[
    GO_TEST,
    Runner { name: "gotestsum", commands: "gotestsum", formats: &[&GOTESTSUM], dry: "tool -list -c -h", watch: "--watch", ..GO_TEST },
];

#[rustfmt::skip]
const GO: Format = Format {
    name: "go",
    shape: Shape::Units,
    rules: &[
        (Test, r"^ *--- (?:(?<passed>PASS)|(?<failed>FAIL)|(?<skipped>SKIP)): "),
        (Verdict, r"^(?:ok|\?) +\t\S+\t.*\[(?<none>no test)(?: files|s to run)\]$"),
        // Without `-v` go counts no tests, so a green package counts as one.
        (Verdict, r"^(?<passed>ok) +\t\S+\t(?:\(cached\)|[\d.]+s)"),
        (Verdict, r"^\t\S+\t\t(?<none>coverage): "),
        // A package that exists is named by its import path.
        (NEVER_STARTED, r"^FAIL\t\./\S* \[setup failed\]$"),
        (Verdict, r"^(?<red>FAIL)\t\S+(?:\t[\d.]+s| \[\w+ failed\])"),
        (Red, r"^FAIL$"),
        (UnitEnd, r"^PASS$"),
        // As rtk condenses it.
        (Verdict, r"^(?:✓ )?Go test: (?<list>\d+ passed.*) in \d+ packages?"),
        (Red, r"^Go test: \d+ passed, [1-9]"),
        (NO_TESTS, r"^Go test: No tests found"),
        (Fatal, r"^panic: .*(?:\[recovered|test timed out)"),
        (NO_TESTS, r"^no packages to test$"),
        (NEVER_STARTED, r"^(?:go: (?:cannot find main module|go\.mod file not found)|flag provided but not defined|no Go files in )"),
    ],
    failure_lines: &["FAIL"],
    names: &[r"(?m)^ *--- FAIL: (\S+)"],
    unit: Unit::After(r"(?m)^FAIL\t(\S+)"),
    ..FORMAT
};

#[rustfmt::skip]
const GOTESTSUM: Format = Format {
    name: "gotestsum",
    rules: &[
        (Verdict, r"^DONE (?<list>\d+ tests?(?:, \d+ \w+)*) in [\dm.]+s$"),
        (Fatal, r"^=== Errors$"),
        (Fatal, r"^panic: .*(?:\[recovered|test timed out)"),
        (Red, r"^=== FAIL: "),
    ],
    includes: &[&GO],
    names: &[r"(?m)^=== FAIL: (\S+) (\S+) \("],
    ..FORMAT
};

fn go(run: &mut RunnerCall) -> Option<Action> {
    // gotestsum hands what follows `--` to `go test`.
    let passed_on = Args::parse(&run.args.rest, run.row.syntax);
    if let Some(option) = passed_on.find(run.row.dry) {
        return Some(no_test(format!("with `{}`, no test runs", option.name)));
    }
    run.targeted |= passed_on.has(run.row.narrowing);
    let filter = filter_beside_benchmarks(&run.args).or(filter_beside_benchmarks(&passed_on));
    let mut may_be_empty = filter.is_some();
    let mut patterns = [run.args.operands.clone(), passed_on.operands].concat();
    patterns.extend(
        run.args
            .values("--packages")
            .flat_map(|list| split(&list.text)),
    );
    if patterns.is_empty() {
        let all = names::tool(&run.call) == "gotestsum" && run.args.rest.is_empty();
        patterns.push(Word::literal(if all { "./..." } else { "." }));
    }
    let context = run.context;
    let here = run.call.dir.clone();
    let mut places = Vec::new();
    let mut whole = false;
    for pattern in &patterns {
        // `$(go list ./...)` is the usual way to spell the pattern in it.
        let text = pattern
            .text
            .trim_start_matches("$(go list ")
            .trim_end_matches(')');
        let (package, recursive) = text
            .strip_suffix("...")
            .map_or((text, false), |it| (it, true));
        let Some(here) = &here else { break };
        let dir = package_dir(package, here, context);
        let module = nearest(dir.as_ref().unwrap_or(here), "go.mod", context);
        whole |= dir.as_ref().is_some_and(|dir| {
            module.as_ref().is_none_or(|module| module == dir)
                && (recursive || is_only_suite(dir, context))
        });
        if let (Some(filter), Some(dir)) = (&filter, &dir) {
            may_be_empty &= !matches_a_test(filter, dir, recursive, context);
        }
        places.push(run.place(dir.unwrap_or_else(|| here.clone()), false));
    }
    if may_be_empty {
        return Some(no_test(
            "`-run` matches no test, though beside `-bench` go reports `ok`",
        ));
    }
    here?;
    run.targeted |= !whole;
    run.places = Some(places);
    None
}

/// The filter on tests, if benchmarks run too. It is then usually meant to match none.
fn filter_beside_benchmarks(args: &Args) -> Option<String> {
    let filter = &args.value("-run --run -test.run")?.text;
    let takes_all = matches!(filter.as_str(), "" | "." | ".*");
    (args.has("-bench --bench -test.bench") && !takes_all).then(|| filter.clone())
}

/// Whether `-run FILTER` matches a test that is built whatever the tags, in `dir` or beneath it.
fn matches_a_test(filter: &str, dir: &Path, recursive: bool, context: &Context) -> bool {
    // What follows a slash picks subtests, which only a run can list.
    let Some(filter) = Regex::new(filter).ok().filter(|_| !filter.contains('/')) else {
        return false;
    };
    let has_match = |text: String| {
        let functions = text.lines().filter_map(|line| line.strip_prefix("func "));
        let mut tests = functions.filter(|it| it.starts_with("Test") && it.contains("testing.T)"));
        !text.contains("//go:build")
            && tests.any(|it| filter.is_match(it.split('(').next().unwrap_or(it)))
    };
    let files = if recursive {
        "**/*_test.go"
    } else {
        "*_test.go"
    };
    let module = |path: &Path| nearest(path, "go.mod", context);
    let mut files = glob(&dir.join(files), context).into_iter();
    files.any(|file| {
        context.files.read(&file).is_some_and(has_match) && module(&file) == module(dir)
    })
}

/// The directory of a package that is named by a relative path or by its import path.
fn package_dir(package: &str, here: &Path, context: &Context) -> Option<PathBuf> {
    if package.starts_with(['.', '/']) {
        return Some(join(here, package));
    }
    let module = nearest(here, "go.mod", context)?;
    let text = context.files.read(&module.join("go.mod"))?;
    let name = text.lines().find_map(|line| line.strip_prefix("module "))?;
    let rest = package.strip_prefix(name.trim())?;
    Some(join(&module, rest.trim_start_matches('/')))
}

fn is_only_suite(dir: &Path, context: &Context) -> bool {
    let has_tests = |dir: &PathBuf| {
        context
            .files
            .list(dir)
            .iter()
            .any(|it| it.ends_with("_test.go"))
    };
    !walk(dir, context).iter().skip(1).any(has_tests)
}
