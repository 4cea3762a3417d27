//! Ruby's runners.

use super::row::*;
use crate::names::{listed, promises_all_tests, promises_tests, tool};
use crate::{Action, Word, unknown};

#[rustfmt::skip]
pub static RUNNERS: &[Runner] = &[
    Runner { syntax: getopt("-e --example -E --example-matches -t --tag -f --format -o --out -r --require -I -P --pattern --exclude-pattern \
            --order --seed -O --options"),
        dry: "--dry-run --init -h -v", narrowing: "-e --example -E --example-matches -t --tag -P --pattern --exclude-pattern --only-failures -n --next-failure",
        env: "SPEC_OPTS", ..row("RSpec", "rspec, parallel_rspec", Some(Ruby), &[&RSPEC]) },
    Runner { syntax: getopt("-n --name -e --environment --exclude -s --seed"), narrowing: "-n --name --exclude", narrowing_env: "TEST",
        env: "TESTOPTS", fail_fast: "-f",
        ..row("rails test", "rails test, rails t, rails test:all", Some(Ruby), &[&MINITEST]) },
    Runner { syntax: getopt("-f --rakefile -C --directory -r -I"), operands: Operands::Goals, dry: "-n --dry-run -T --tasks -D -P -W -h -V",
        narrowing_env: "TEST TESTOPTS SPEC N", dir: "-C --directory", refine: Some(rake),
        ..row("rake test", "rake, rails", Some(Ruby), &[&MINITEST, &RSPEC]) },
];

#[rustfmt::skip]
const RSPEC: Format = Format {
    name: "rspec",
    rules: &[
        (Fatal, r"^\d+ examples?, .*errors? occurred outside of examples"),
        (Verdict, r"^(?<list>\d+ examples?, \d+ failures?(?:, \d+ pending)?)$"),
        (Red, r"^rspec '?\./\S+ # "),
        (INTERRUPTED, r"^RSpec is shutting down"),
    ],
    lines_below: 1,
    names: &[r"(?m)^rspec '?\./([^\s:\[]+)\S* # (.*)$"],
    ..FORMAT
};

#[rustfmt::skip]
pub const MINITEST: Format = Format {
    name: "minitest",
    rules: &[
        (Verdict, r"^(?<list>\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors, \d+ (?:skips|pendings))"),
        (Red, r"^rake aborted!$"),
        (INTERRUPTED, r"^Interrupted\. Exiting\.\.\.$"),
    ],
    names: &[r"(?m)^(?: *\d+\) )?(?:Failure|Error):\n(\S+#.*?)(?: \[.*\])?:$"],
    ..FORMAT
};

/// A Rakefile is a program, so a task is known by its name alone.
fn rake(run: &mut RunnerCall) -> Option<Action> {
    let mut variables = run.args.operands.iter().filter_map(Word::assignment);
    let tasks = run
        .args
        .operands
        .iter()
        .filter(|it| it.assignment().is_none());
    let mut tasks: Vec<_> = tasks.map(|task| task.text.as_str()).collect();
    let rakefile = run.project().map(|dir| dir.join("Rakefile"));
    let rakefile = rakefile
        .and_then(|it| run.context.files.read(&it))
        .unwrap_or_default();
    if tasks.is_empty() && tool(&run.call) == "rake" {
        let defaults = rakefile
            .lines()
            .filter(|line| line.contains("task") && line.contains("default"));
        tasks.extend(
            defaults.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_')),
        );
        // Rails makes the tests the default task.
        tasks.extend(rakefile.contains("load_tasks").then_some("test"));
    }
    let is_rails_command =
        tool(&run.call) == "rails" && !listed("test:* spec spec:* db:*", run.args.first());
    tasks.retain(|task| promises_tests(task));
    if tasks.is_empty() || is_rails_command {
        return Some(unknown(&run.call));
    }
    run.several_suites = tasks.len() > 1;
    run.targeted |= !tasks.iter().any(|task| promises_all_tests(task))
        || variables.any(|(name, _)| listed(run.row.narrowing_env, &name));
    None
}
