//! Build tools for the JVM.

use std::path::{Path, PathBuf};

use super::row::*;
use crate::names::listed;
use crate::paths::{file_in, file_name, join, nearest, walk};
use crate::{Action, Context};

#[rustfmt::skip]
pub static RUNNERS: &[Runner] = &[
    Runner { syntax: whole("-f --file -pl --projects -P --activate-profiles -s --settings -T --threads -rf --resume-from -l --log-file -t -D"),
        operands: Operands::Goals, goals: "test verify package install deploy integration-test",
        dry: "-DskipTests -Dmaven.test.skip -Dmaven.test.skip.exec -D=skipTests -h -v",
        narrowing: "-Dtest -Dit.test -Dgroups -DexcludedGroups -rf --resume-from",
        forgiving: "-Dmaven.test.failure.ignore -DtestFailureIgnore -fn --fail-never", env: "MAVEN_OPTS MAVEN_ARGS",
        refine: Some(maven), fail_fast: "-Dsurefire.skipAfterFailureCount",
        ..row("Maven", "mvn, mvnw, mvnd", Some(Jvm), &[&MAVEN]) },
    Runner { syntax: getopt("-p --project-dir -x --exclude-task --tests -P -D -I --init-script -g --console --max-workers --warning-mode --task"),
        operands: Operands::Goals, goals: "test* check build *Test *Tests",
        dry: "-x=test -x=:test -x=check --exclude-task=test -m --dry-run --test-dry-run help -h -v", watch: "-t --continuous",
        narrowing: "--tests -x=*:test --exclude-task=*:test", dir: "-p --project-dir", refine: Some(gradle), ..row("Gradle", "gradle, gradlew", Some(Jvm), &[&GRADLE]) },
    Runner { operands: Operands::Goals, goals: "test +test", covers: Covers::Tree, detect: &[by_file("sbt", "build.sbt", "sbt test")],
        ..row("sbt", "sbt, sbtn", Some(Jvm), &[]) },
    Runner { operands: Operands::Goals, goals: "test *.test *.testLocal", covers: Covers::Tree, watch: "-w --watch", refine: Some(mill),
        detect: &[by_file("Mill", "build.mill", "mill __.test"), by_file("Mill", "build.sc", "mill __.test")],
        ..row("Mill", "mill", Some(Jvm), &[]) },
    Runner { operands: Operands::Filters, dry: "--help -h", detect: &[by_file("Leiningen", "project.clj", "lein test")],
        ..row("Leiningen", "lein test, lein test-all, lein kaocha, lein with-profile * test", Some(Jvm), &[]) },
    Runner { syntax: whole("-n -v -i -e -r --focus"), needs: "-M*:test* -X*:test*", operands: Operands::Filters,
        narrowing: "-n -v -i -e -r --focus", watch: "--watch",
        detect: &[Detection { mentions: ":test", ..by_file("Clojure", "deps.edn", "clojure -M:test") }],
        ..row("Clojure CLI", "clojure, clj", Some(Jvm), &[]) },
];

#[rustfmt::skip]
const MAVEN: Format = Format {
    name: "maven",
    shape: Shape::Build,
    rules: &[
        (Verdict, r"^(?:\[\w+\] )?(?<list>Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+)(?:, Flakes: \d+)?$"),
        (Success, r"^\[INFO\] BUILD SUCCESS$"),
        (End, r"^\[INFO\] Finished at: "),
        (Modules, r"^\[INFO\] Reactor Summary"),
        (Empty, r"^\[INFO\] (?:No tests to run|Tests are skipped)\.$"),
        (NO_TESTS, r"^\[ERROR\] Failed to execute goal .*: No tests (?:were executed|matching pattern)"),
        (NEVER_STARTED, r"^\[ERROR\] (?:Unknown lifecycle phase|The goal you specified requires a project|Could not find the selected project)"),
        (NEVER_STARTED, r"^Unable to parse command line options"),
        (Fatal, r"^\[ERROR\] (?:COMPILATION ERROR|.*The forked VM terminated)"),
        (Red, r"^\[ERROR\] There are test failures\.$"),
        (Red, r"^Please refer to .* for the individual test results\.$"),
        (Red, r"^\[INFO\] BUILD FAILURE$"),
        (Red, r"^\[ERROR\] (?:Failed to execute goal|\[Help \d\]|Re-run Maven|After correcting|  mvn <)"),
    ],
    stops_at_red_unit: true,
    names: &[r"(?m)^\[ERROR\] (\S+?(?:\(.*\))?(?:\[.*\])?)(?: --| ) Time elapsed: .*<<< (?:FAILURE|ERROR)!$"],
    ..FORMAT
};

#[rustfmt::skip]
const GRADLE: Format = Format {
    name: "gradle",
    shape: Shape::Build,
    red_stream: Some(Stream::Stderr),
    rules: &[
        (Verdict, r"^(?<list>\d+ tests? completed, \d+ failed(?:, \d+ skipped)?)$"),
        (Success, r"^BUILD SUCCESSFUL(?: in |$)"),
        (Ran, r"^> Task \S*:\w*[tT]est(?: UP-TO-DATE| FROM-CACHE)?$"),
        (Empty, r"^> Task \S*:test (?:NO-SOURCE|SKIPPED)$"),
        (NO_TESTS, r"No tests found for given includes"),
        (NEVER_STARTED, r"^(?:Task '.*' not found in |Unknown command-line option|Cannot locate tasks that match)"),
        (Fatal, r"^> Compilation (?:failed|error)"),
        (Bail, r"^FAILURE: Build completed with \d+ failures"),
        (Red, r"^BUILD FAILED(?: in |$)"),
        (Red, r"^> Task \S+ FAILED$"),
    ],
    fails_on_no_match: true,
    stops_at_red_unit: true,
    names: &[r"(?m)^(\S.* > .*) FAILED$"],
    unit: Unit::Before(r"(?m)^> Task (\S+)"),
    ..FORMAT
};

fn maven(run: &mut RunnerCall) -> Option<Action> {
    let context = run.context;
    let mut dir = run.call.dir.clone()?;
    if let Some(pom) = run.args.value("-f --file") {
        dir = run.call.path(pom)?;
        if file_name(&dir).ends_with(".xml") {
            dir.pop();
        }
    }
    let selectors = run.args.items("-pl --projects");
    let (left_out, chosen): (Vec<_>, Vec<_>) = selectors.partition(|it| it.starts_with(['!', '-']));
    // A build is one project with all its modules, so a run of some must not stand for the rest.
    run.targeted |= run.args.has("-pl --projects -N --non-recursive");
    let module = |selector: &str| match selector.rsplit_once(':') {
        Some((_, artifact)) => named_dir(&dir, artifact, context),
        None => Some(join(&dir, selector)),
    };
    let dirs = if !chosen.is_empty() {
        chosen.into_iter().filter_map(module).collect()
    } else if !left_out.is_empty() {
        let left_out: Vec<_> = left_out.iter().filter_map(|it| module(&it[1..])).collect();
        let mut modules = walk(&dir, context);
        modules.retain(|it| !left_out.contains(it) && file_in(it, "pom.xml", context).is_some());
        modules
    } else {
        let above = dir.parent().map(|parent| parent.join("pom.xml"));
        run.targeted |= above.is_some_and(|pom| context.files.is_file(&pom));
        let descends = !run.args.has("-N --non-recursive");
        run.places = Some(vec![run.place(dir, descends)]);
        return None;
    };
    run.places = Some(dirs.into_iter().map(|dir| run.place(dir, false)).collect());
    None
}

/// The module beneath `root` that has this name, as its directory's or as its Maven artifact's.
fn named_dir(root: &Path, name: &str, context: &Context) -> Option<PathBuf> {
    let dirs = walk(root, context);
    let artifact = format!("<artifactId>{name}</artifactId>");
    let is_artifact = |dir: &&PathBuf| {
        let pom = context.files.read(&dir.join("pom.xml")).unwrap_or_default();
        let own = pom.split_once("</parent>").map_or(&*pom, |(_, own)| own);
        own.find("<artifactId>")
            .is_some_and(|at| own[at..].starts_with(&artifact))
    };
    let by_name = || dirs.iter().find(|dir| file_name(dir) == name);
    dirs.iter().find(is_artifact).or_else(by_name).cloned()
}

/// A bare task runs in every project beneath; `:app:test` in that one alone.
fn gradle(run: &mut RunnerCall) -> Option<Action> {
    const ALL_TESTS: &str = "test check build allTests test*UnitTest test*Debug test*Release";
    let context = run.context;
    let dir = run.project()?;
    let mut places = Vec::new();
    let mut whole = false;
    let settings = nearest(&dir, "settings.gradle settings.gradle.kts", context);
    let goals = run.args.operands.iter().map(|word| word.text.as_str());
    for task in goals.filter(|goal| run.row.is_goal(goal)) {
        let (project, name) = task.rsplit_once(':').unwrap_or(("", task));
        let is_top = project.is_empty() && settings.as_ref().is_none_or(|top| *top == dir);
        whole |= is_top && listed(ALL_TESTS, name);
        let base = settings
            .as_ref()
            .filter(|_| task.starts_with(':'))
            .unwrap_or(&dir);
        let mut path = join(base, project.replace(':', "/").trim_start_matches('/'));
        if !context.files.is_dir(&path) {
            path = named_dir(base, file_name(&path), context).unwrap_or(path);
        }
        places.push(run.place(path, !task.contains(':')));
    }
    run.targeted |= !whole;
    run.places = Some(places);
    None
}

/// `__.test` is every module's tests, and `core.test` one module's.
fn mill(run: &mut RunnerCall) -> Option<Action> {
    run.targeted |= run.args.operands.len() > 1 || !listed("test __.*", run.args.first());
    None
}
