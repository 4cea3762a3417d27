//! Cargo's runners, and the packages that they test.

use std::path::Path;

use super::row::*;
use crate::args::Args;
use crate::names::{listed, wildcard};
use crate::paths::{strings, upwards};
use crate::workspaces::{self, Package, members};
use crate::{Action, Context, Word, no_test};

#[rustfmt::skip]
const CARGO_TEST: Runner = Runner {
    syntax: getopt("-p --package --exclude --manifest-path -F --features --target --target-dir --profile -P --cargo-profile \
        -j --jobs --test --bin --example --bench --color --message-format --config -Z -C -E --filterset --filter-expr \
        --partition --retries --test-threads --run-ignored --status-level --final-status-level --failure-output \
        --success-output --no-tests --output-path --output-dir --fail-under-* --ignore-filename-regex -o --out --engine \
        --timeout --test-runner --unreferenced --depth --skip"),
    dry: "--no-run -h report clean show-env",
    narrowing: "--lib --doc --test --bin --bins --example --examples --bench --benches -E --filterset --filter-expr --partition",
    forgiving: "--ignore-run-fail",
    coverage: "--fail-under*",
    dir: "-C",
    refine: Some(cargo),
    ..row("cargo test", "cargo test, cargo t, cargo test-sbf, cross test, cargo miri test, cargo hack test, cargo insta test, \
        cargo llvm-cov test, cargo llvm-cov, cargo tarpaulin", Some(Rust), &[&CARGO])
};

#[rustfmt::skip]
pub static RUNNERS: &[Runner] = &[
    Runner { name: "nextest", commands: "cargo nextest run, cargo nextest r, cargo llvm-cov nextest", formats: &[&NEXTEST], ..CARGO_TEST },
    CARGO_TEST,
];

const RUST_BUILD_FAILED: &str =
    r"^error(?:\[E\d+\]: |: could not compile |: failed to run custom build command)";
const CARGO_USAGE: &str = r"^error: (?:unexpected argument|no such (?:sub)?command|could not find `Cargo\.toml`|package ID specification|no (?:test|bin|example|library) targets? |manifest path|Unrecognized option|invalid value|none of the selected packages|the package .* does not contain)";

#[rustfmt::skip]
const LIBTEST: Format = Format {
    name: "cargo",
    shape: Shape::Units,
    red_stream: Some(Stream::Stderr),
    rules: &[
        (Start, r"^running \d+ tests?$"),
        (Next, r"^ +(?:Running|Doc-tests) \S"),
        (Verdict, r"^test result: (?:ok|(?<red>FAILED))\. (?<list>\d+ passed; \d+ failed; \d+ ignored)"),
        // As rtk condenses it if all passed. Without the tick, its start reads as a line prefix.
        (Verdict, r"^(?:✓ cargo test: )?(?<list>\d+ passed[^(]*)\(\d+ suites?"),
        (INTERRUPTED, r"^ *process didn't exit successfully: .*SIG(?:INT|TERM|KILL|PIPE)"),
        (Fatal, r"^ *process didn't exit successfully: .*\(signal"),
        (Unbuilt, RUST_BUILD_FAILED),
        (WentOn, r"^error: \d+ targets? failed"),
        (Red, r"^error: (?:doc)?test failed, to rerun"),
        (Red, r"^ +`(?:-p \S+ )?--(?:lib|doc|(?:test|bin|example|bench) \S+)`$"),
        (Red, r"^test .* \.\.\. FAILED$"),
        (NEVER_STARTED, CARGO_USAGE),
    ],
    failure_lines: &["error: test failed, to rerun pass `--lib`", "error: 1 target failed:"],
    stops_at_red_unit: true,
    names: &[r"(?m)^failures:\n(?<items>(?:    .+\n)+)\ntest result"],
    unit: Unit::After(r"(?m)^error: (?:doc)?test failed, to rerun pass `(.*)`$"),
    ..FORMAT
};

#[rustfmt::skip]
const CARGO: Format = Format { includes: &[&CARGO_BINARY], ..LIBTEST };
/// `cargo test` on one test binary, whose summary is then the whole result.
#[rustfmt::skip]
const CARGO_BINARY: Format = Format { name: "cargo-binary", sampled: false, failure_lines: &[], ..LIBTEST };

#[rustfmt::skip]
const NEXTEST: Format = Format {
    name: "nextest",
    stream: Stream::Stderr,
    rules: &[
        (Start, r"^ *Starting \d+ tests? across "),
        (Verdict, r"^ *Summary \[.*\] (?:\d+/(?<planned>\d+)|\d+) tests? run: (?<list>.*)$"),
        (Unbuilt, RUST_BUILD_FAILED),
        (Bail, r"^warning: \d+/\d+ tests? (?:was|were) not run"),
        (INTERRUPTED, r"^ *Cancell?ing due to (?:interrupt|signal)"),
        (Red, r"^error: test run failed$"),
        (Red, r"^ *FAIL \[ *[\d.]+s\] "),
        (NO_TESTS, r"^error: no tests to run$"),
        (NEVER_STARTED, CARGO_USAGE),
    ],
    statuses: &[(4, UnknownReason::NoTests)],
    names: &[r"(?m)^ *(?:TRY \d+ )?(?:FAIL|TIMEOUT|SIG[A-Z]+) \[ *[\d.]+s\] (?:\(.*?\) )?(\S+) (.+)$"],
    ..FORMAT
};

const MANIFEST: &str = "Cargo.toml";

fn cargo(run: &mut RunnerCall) -> Option<Action> {
    let harness = getopt("--skip --test-threads --color --format --logfile -Z");
    let harness = Args::parse(&run.args.rest, harness);
    if let Some(option) = harness.find("--list --help -h") {
        return Some(no_test(format!("with `{}`, no test runs", option.name)));
    }
    run.targeted |= !run.args.operands.is_empty()
        || !harness.operands.is_empty()
        || harness.has("--skip --ignored");
    if let Some(manifest) = run.args.value("--manifest-path") {
        let manifest = run.call.path(manifest);
        run.call.dir = manifest.and_then(|path| path.parent().map(Path::to_owned));
    }
    let packages = run
        .project()
        .map(|dir| tested(&dir, &run.args, run.context));
    let dirs = packages.into_iter().flatten().map(|package| package.dir);
    let places: Vec<_> = dirs.map(|dir| run.place(dir, false)).collect();
    if places.len() == 1 && names_one_binary(run) {
        run.formats = &[&CARGO_BINARY];
    }
    run.places = Some(places);
    None
}

/// Whether a plain `cargo test` starts a single test binary in a package.
fn names_one_binary(run: &RunnerCall) -> bool {
    let targets = "--lib --doc --test* --bin* --example* --bench* --all-targets --target";
    let mut named = run
        .args
        .options
        .iter()
        .filter(|it| listed(targets, &it.name));
    let is_plain = |word: &Word| !word.is_computed() && !word.text.contains(['*', '?', '[']);
    let is_one = named
        .next()
        .is_some_and(|it| listed("--lib --test --bin", &it.name));
    is_one
        && named.next().is_none()
        && listed("test t", run.call.args().first().map_or("", |it| &it.text))
        && run.call.args().iter().all(is_plain)
}

fn tested(dir: &Path, args: &Args, context: &Context) -> Vec<Package> {
    let here = Package::read(dir, MANIFEST, context);
    let mut above = upwards(dir, context).map(|dir| Package::read(dir, MANIFEST, context));
    let Some(root) = above.find(|package| package.manifest["workspace"].is_object()) else {
        return vec![here];
    };
    let named = |options: &str, package: &Package| {
        let mut specs = args
            .values(options)
            .filter_map(|spec| spec.text.split('@').next());
        specs.any(|spec| wildcard(spec, package.name()))
    };
    let defaults = strings(&root.manifest["workspace"]["default-members"]);
    if args.has("--workspace --all") {
        let all = workspaces::cargo(root, context).into_iter();
        all.filter(|package| !named("--exclude", package)).collect()
    } else if args.has("-p --package") {
        let all = workspaces::cargo(root, context).into_iter();
        all.filter(|package| named("-p --package", package))
            .collect()
    } else if here.dir != root.dir {
        vec![here]
    } else if !defaults.is_empty() {
        members(&root.dir, &defaults, MANIFEST, context)
    } else if root.manifest["package"].is_object() {
        vec![here]
    } else {
        workspaces::cargo(root, context)
    }
}
