//! Runners for C and C++, Swift and Zig, and Bazel.

use std::path::PathBuf;

use super::row::*;
use crate::Action;
use crate::names::tool;
use crate::paths::{join, nearest, upwards};
use crate::text::before;

#[rustfmt::skip]
pub static RUNNERS: &[Runner] = &[
    Runner { syntax: whole("--test-dir -R --tests-regex -E --exclude-regex -L --label-regex -LE --label-exclude -I -C --build-config \
            -j --parallel --preset --timeout --repeat --output-junit -T").or_bare("-j --parallel"),
        operands: Operands::Goals, dry: "-N --show-only --print-labels --list-presets -h",
        narrowing: "-R --tests-regex -E --exclude-regex -L --label-regex -LE --label-exclude -I --rerun-failed",
        dir: "--test-dir", refine: Some(out_of_tree), fail_fast: "--stop-on-failure",
        ..row("CTest", "ctest", Some(C), &[&CTEST]) },
    Runner { syntax: whole("--build -t --target --config -j --parallel --preset").or_bare("-j --parallel"), operands: Operands::Goals,
        needs: "--target=test -t=test --target=check --target=RUN_TESTS", dir: "--build", refine: Some(out_of_tree),
        ..row("cmake --build --target test", "cmake", Some(C), &[&CTEST]) },
    Runner { syntax: getopt("-C --suite --no-suite -t --timeout-multiplier -j --num-processes --setup --repeat --wrapper --test-args"),
        operands: Operands::Filters, dry: "--list -h", narrowing: "--suite --no-suite", dir: "-C", refine: Some(out_of_tree),
        fail_fast: "--maxfail",
        ..row("Meson", "meson test", Some(C), &[&MESON]) },
    Runner { syntax: getopt("-C -j -k -l -f -t -d"), operands: Operands::Goals, goals: "test check", dry: "-n -t -h", dir: "-C",
        refine: Some(out_of_tree), ..row("ninja test", "ninja", Some(C), &[&CTEST, &MESON]) },
    Runner { syntax: getopt("-c --config --test_output --test_filter --test_arg --test_env --test_tag_filters -j --jobs --output_base"),
        dry: "--nobuild --check_tests_up_to_date -h", narrowing: "--test_filter --test_*_filters", refine: Some(bazel),
        ..row("Bazel", "bazel test, bazelisk test, bazel coverage, bazelisk coverage", None, &[&BAZEL]) },
    Runner { syntax: whole("--filter --skip -c --configuration --package-path -Xswiftc -Xcc -Xlinker --scratch-path --sanitize -j"),
        operands: Operands::Goals, dry: "list -l --list-tests --show-codecov-path -h", narrowing: "--filter --skip", dir: "--package-path",
        detect: &[Detection { mentions: ".testTarget", ..by_file("Swift", "Package.swift", "swift test") }],
        ..row("swift test", "swift test", Some(Swift), &[&SWIFT]) },
    Runner { syntax: whole("-project -workspace -scheme -target -destination -sdk -configuration -derivedDataPath -testPlan \
            -resultBundlePath -only-testing -skip-testing -xctestrun -arch"),
        operands: Operands::Goals, goals: "test test-without-building", covers: Covers::Tree,
        dry: "-list -showBuildSettings -showdestinations -enumerate-tests -dry-run -help", narrowing: "-only-testing* -skip-testing*",
        ..row("xcodebuild", "xcodebuild", Some(Swift), &[&XCODEBUILD]) },
    Runner { syntax: whole("--summary --build-file --prefix -p"), operands: Operands::Goals, goals: "test tests test-*", dry: "-l --list-steps -h",
        watch: "--watch", narrowing: "-Dtest-filter", detect: &[Detection { mentions: "\"test\"", inline_test: Some("\ntest "), ..by_file("Zig", "build.zig", "zig build test") }],
        ..row("zig build test", "zig build", Some(Zig), &[&ZIG]) },
    Runner { syntax: whole("--test-filter -O -target"), dry: "--test-no-exec -h", narrowing: "--test-filter",
        ..row("zig test", "zig test", Some(Zig), &[&ZIG]) },
];

#[rustfmt::skip]
const CTEST: Format = Format {
    name: "ctest",
    rules: &[
        (Start, r"^Test project \S"),
        (Verdict, r"^\d+% tests passed(?:, (?<failed>\d+) tests? failed)? out of (?<total>\d+)$"),
        (Test, r"^\s*\d+ - .* \((?<skipped>Skipped)\)$"),
        (End, r"^Total Test time \(real\) = "),
        (Red, r"^(?:The following tests FAILED:|Errors while running CTest)$"),
        (Red, r#"^Use "--rerun-failed --output-on-failure""#),
        (NO_TESTS, r"^No tests were found!!!$"),
        (NEVER_STARTED, r"^(?:No test configuration file found!|Failed to change working directory to|CMake Error: Unknown argument)"),
    ],
    lines_below: 2,
    names: &[r"(?m)^\t *\d+ - (.*) \((?:Failed|Timeout|SEGFAULT|Subprocess aborted|ILLEGAL|NUMERICAL)\)"],
    ..FORMAT
};

#[rustfmt::skip]
const MESON: Format = Format {
    name: "meson",
    rules: &[
        (Part, r"^Ok: +(?<passed>\d+)$"),
        (Part, r"^Expected Fail: +(?<passed>\d+)$"),
        (Verdict, r"^Fail: +(?<failed>\d+)$"),
        (Part, r"^Unexpected Pass: +(?<failed>\d+)$"),
        (Part, r"^Skipped: +(?<skipped>\d+)$"),
        (Part, r"^Timeout: +(?<failed>\d+)$"),
        (Fatal, r"^(?:Could not rebuild |ninja: build stopped: )"),
        (NO_TESTS, r"^No (?:suitable )?tests defined\.$"),
        (NO_TESTS, r"^ERROR: .* test name does not match any test"),
        (NEVER_STARTED, r"^ERROR: No such build data file"),
    ],
    lines_below: 2,
    failure_lines: &["Fail:              1", "Timeout:           1"],
    names: &[r"(?m)^ *\d+/\d+ (.*?) +(?:FAIL|ERROR|TIMEOUT|UNEXPECTEDPASS) +[\d.]+s"],
    ..FORMAT
};

#[rustfmt::skip]
const BAZEL: Format = Format {
    name: "bazel",
    sampled: false,
    rules: &[
        (Fatal, r"^Executed \d+ out of \d+ tests?: .*fails? to build"),
        (Verdict, r"^Executed \d+ out of \d+ tests?: (?<list>.*)\.$"),
        (Fatal, r"^All tests passed but there were other errors during the build"),
        (NO_TESTS, r"^ERROR: No test targets were found"),
        (NEVER_STARTED, r"^ERROR: (?:Skipping '.*': no such (?:target|package)|.* :: Unrecognized option)"),
        (Fatal, r"^(?:ERROR|FAILED): Build did NOT complete successfully"),
    ],
    statuses: &[(2, UnknownReason::NeverStarted), (4, UnknownReason::NoTests), (8, UnknownReason::Interrupted)],
    names: &[r"(?m)^(@*\S*//\S+) +(?:FAILED|TIMEOUT) in "],
    ..FORMAT
};

#[rustfmt::skip]
const SWIFT: Format = Format {
    name: "swift",
    sampled: false,
    rules: &[
        (Start, r"^Test Suite '.*' started at "),
        // XCTest repeats this for each suite, and last for them all.
        (Verdict, r"^\s*Executed (?<total>\d+) tests?, with (?:(?<skipped>\d+) tests? skipped and )?(?<failed>\d+) failures? "),
        // Swift Testing follows it, and reports 0 tests in a package that has only XCTest's.
        (Part, r"^\S+ +Test run with (?<total>[1-9]\d*) tests? (?:in \d+ suites? )?(?:passed|(?<red>failed)) after "),
        (Empty, r"^\S+ +Test run with 0 tests "),
        // With `--parallel`, XCTest prints no summary.
        (Ran, r"^\[\d+/\d+\] Testing \S"),
        (Fatal, r"^error: (?:fatalError|Exited with (?:unexpected )?signal)"),
        (NO_TESTS, r"^(?:error: no tests found|warning: No matching test cases were run)"),
    ],
    failure_lines: &["Test Suite 'All tests' started at", "\t Executed 2 tests, with 1 failure (0 unexpected)", "✘ Test run with 2 tests failed after"],
    names: &[r"(?m)^Test Case '(.*)' failed \("],
    ..FORMAT
};

#[rustfmt::skip]
const XCODEBUILD: Format = Format {
    name: "xcodebuild",
    sampled: false,
    shape: Shape::Build,
    rules: &[
        // The second is xcbeautify's and xcpretty's.
        (Success, r"^(?:\*\* TEST (?:EXECUTE )?SUCCEEDED \*\*|(?:▸ )?Test (?:Execute |execute )?Succeeded$)"),
        (Red, r"^\*\* (?:TEST|BUILD) (?:EXECUTE |BUILD )?FAILED \*\*"),
        (Verdict, r"^\s*Executed \d+ tests?, with (?:\d+ tests? skipped and )?(?<red>[1-9]\d*) failures? "),
        (Empty, r"^\s*Executed 0 tests"),
        (Ran, r"^(?:\s*Executed \d+ test|Test [Cc]ase '.*' passed|\S+ +Test run with [1-9])"),
        (NEVER_STARTED, r"^xcodebuild: error: "),
    ],
    includes: &[&SWIFT],
    ..FORMAT
};

#[rustfmt::skip]
const ZIG: Format = Format {
    name: "zig",
    stream: Stream::Stderr,
    rules: &[
        (Verdict, r"^All (?<passed>\d+) tests passed\.$"),
        (Verdict, r"^(?<list>\d+ passed; \d+ skipped; \d+ failed)\.$"),
        (Verdict, r"^Build Summary: \d+/\d+ steps succeeded.*(?<red>[1-9]\d* failed)"),
        (Verdict, r"^Build Summary: \d+/\d+ steps succeeded; (?<passed>\d+)/\d+ tests passed"),
        (Verdict, r"^Build Summary: \d+/\d+ steps (?<none>succeeded)$"),
        (Fatal, r"^\d+ (?:tests leaked memory|errors were logged)\.$"),
        (Fatal, r"^\S+\.zig:\d+:\d+: error: "),
        (Red, r"^error: the following (?:test|build) command (?:failed|crashed|terminated)"),
    ],
    names: &[r"(?m)^\d+/\d+ (\S*test\..*?)\.\.\.(?:FAIL|.*\nFAIL) \("],
    ..FORMAT
};

/// A build directory stands for the sources that it was configured from.
fn out_of_tree(run: &mut RunnerCall) -> Option<Action> {
    let context = run.context;
    let build = run.call.dir.clone()?;
    run.targeted |= tool(&run.call) == "meson" && !run.args.operands.is_empty();
    let source = upwards(&build, context).find_map(|dir| {
        let cache = context.files.read(&dir.join("CMakeCache.txt"))?;
        let mut lines = cache.lines();
        lines.find_map(|line| {
            line.strip_prefix("CMAKE_HOME_DIRECTORY:INTERNAL=")
                .map(PathBuf::from)
        })
    });
    let source = source.or_else(|| run.project())?;
    run.places = Some(vec![run.place(source, true)]);
    None
}

fn bazel(run: &mut RunnerCall) -> Option<Action> {
    let here = run.call.dir.clone()?;
    let root = nearest(&here, "MODULE.bazel WORKSPACE WORKSPACE.bazel", run.context);
    let root = root.unwrap_or_else(|| here.clone());
    let mut places = Vec::new();
    let mut whole = false;
    let mut labels = run.args.all_operands();
    labels.retain(|label| !label.text.starts_with('-'));
    for label in labels {
        let package = before(&label.text, &[':']);
        let (base, path) = package
            .strip_prefix("//")
            .map_or((&here, package), |it| (&root, it));
        let dir = join(base, path.trim_start_matches('/').trim_end_matches("..."));
        let descends = package.ends_with("...");
        whole |= descends && dir == root;
        places.push(run.place(dir, descends));
    }
    run.targeted |= !whole;
    run.places = Some(places);
    None
}
