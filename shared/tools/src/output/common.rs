//! Lines of the programs around a runner: shells, make, package managers and coverage tools.

use super::LineKind::{BrokenPipe, End, Fatal, Red, Replayed, Start, Trouble};
use super::format::{FORMAT, Format, INTERRUPTED, NEVER_STARTED, NO_TESTS};

#[rustfmt::skip]
pub(crate) const COMMON: Format = Format {
    rules: &[
        (Fatal, r"^ERROR: Coverage (?:for|failure)"),
        (Fatal, r"^FAIL Required test coverage"),
        (Fatal, r"^SimpleCov failed with exit"),

        (NEVER_STARTED, r"^\S*sh: .*not found(?:: \S+)?$"),
        (NEVER_STARTED, r"^\S+: (?:line \d+: |\d+: )?.*: command not found$"),
        (NEVER_STARTED, r"^\S*sh: (?:line \d+: |\d+: )?(?:cd: .*|\S+: (?:No such file or directory|Permission denied))$"),
        (NEVER_STARTED, r"^\(eval\):(?:cd:)?\d+: (?:no such file or directory|command not found)"),
        (NEVER_STARTED, r"^(?:timeout|env|nice): .*: No such file or directory$"),
        (NEVER_STARTED, r"^\S*[Pp]ython[\w.]*: (?:No module named |can't open file )"),
        (NEVER_STARTED, r"^error: Failed to spawn: "),
        (NEVER_STARTED, r"^(?:bundler: c|C)ommand not found: "),
        (NEVER_STARTED, r"^npm (?:error|ERR!) (?:Missing script|code ENOENT|code E404|could not determine executable|No workspaces found|npx canceled)"),
        (NEVER_STARTED, r"ERR_PNPM_(?:NO_SCRIPT|RECURSIVE_RUN_NO_SCRIPT|NO_IMPORTER_MANIFEST_FOUND|NO_PKG_MANIFEST)"),
        (NEVER_STARTED, r#"(?:Command|Script) (?:"[^"]+" not found|not found ")"#),
        (NEVER_STARTED, r"^Usage Error: "),
        (NEVER_STARTED, r"^g?make(?:\[\d+\])?: \*\*\* (?:No rule to make target '[^']*'\. |.*Error 12[67]$|.*No such file or directory\. )"),
        (NEVER_STARTED, r"^error: [Jj]ustfile does not contain recipe"),
        (NEVER_STARTED, r#"^task: Task "[^"]+" does not exist"#),
        (NEVER_STARTED, r"^Don't know how to build task "),
        (NEVER_STARTED, r"Cannot connect to the Docker daemon"),
        (NEVER_STARTED, r"^no such service: "),
        (NO_TESTS, r"^Error: no test specified$"),
        (NO_TESTS, r"^No projects matched the filters"),
        (INTERRUPTED, r"^g?make(?:\[\d+\])?: \*\*\* .*(?:Interrupt|Terminated|Killed)$"),

        // These name the target that failed, so they are not about another step's `make lint`.
        (Red, r"^g?make(?:\[\d+\])?: \*\*\* \[(?:.*: )?\S*test\S*\] Error"),
        (Red, r"^npm (?:error|ERR!) Lifecycle script `\S*test"),
        (Red, r"ELIFECYCLE\W+Test failed"),
        (Red, r"ERR_PNPM_RECURSIVE_(?:RUN_FIRST_)?FAIL\b.*test"),
        (Red, r"^error: Recipe `\S*test\S*` failed"),
        (Red, r#"^task: Failed to run task "\S*test"#),
        // npm says nothing when a script fails, so one that follows the tests has no known result.
        (Start, r"^> (?:\S+ )?posttest\b"),
        // node ends with this when it dies of an uncaught error, which may follow a green summary.
        (Start, r"^Node\.js v\d"),
        // pnpm, after each package; it ends a red run with an error.
        (End, r"^Done$"),
        // turbo and nx.
        (Replayed, r"^ *Cached: +(?<cached>[1-9]\d*) cached, (?<of>\d+) total$"),
        (Replayed, r"^ *Cache: +(?<cached>[1-9]\d*)/(?<of>\d+) hit"),
        (Replayed, r"Nx read the output from the cache instead of running the command for (?<cached>\d+) out of (?<of>\d+) task"),

        (BrokenPipe, r"Broken ?[Pp]ipe|EPIPE"),
        (Trouble, r"^(?:\w*(?:Error|Exception)\b|error\b|ERROR\b|FAIL|Failed\b|fatal:|Traceback |Segmentation fault|Killed|Terminated|Aborted)"),
        (Trouble, r"^(?:g?make(?:\[\d+\])?: \*\*\*|npm (?:error|ERR!)|\W*(?:ELIFECYCLE|ERR_PNPM))"),
    ],
    ..FORMAT
};
