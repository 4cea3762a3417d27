//! Formatters, and the linters that can rewrite what they check.

use super::args::{Args, Syntax, getopt, whole};
use super::writers::written;
use crate::{Action, Context, Invocation, Word};

pub struct Rewriter {
    pub commands: &'static str,
    syntax: Syntax,
    /// The options that make it write. Empty if it writes by default.
    pub writing: &'static str,
    /// The options that make it only look.
    checking: &'static str,
    /// The options under which a formatter changes more than layout.
    fixing: &'static str,
}

/// A tool that writes unless it is told to check.
const fn unless(commands: &'static str, checking: &'static str) -> Rewriter {
    Rewriter {
        commands,
        syntax: getopt(VALUED),
        writing: "",
        checking,
        fixing: "",
    }
}

/// A tool that writes only when it is told to.
const fn when(commands: &'static str, writing: &'static str) -> Rewriter {
    Rewriter {
        writing,
        ..unless(commands, "")
    }
}

/// The options with a value that is no file to rewrite, over all of these tools.
const VALUED: &str = "--config --select --extend-select --ignore --exclude --ext --rule --format --output-format \
    --max-warnings --ignore-path --ignore-pattern --cache-location --line-length --target-version --only --except \
    --manifest-path -p --package --features --target --emit --output --profile --timeout --standard";

#[rustfmt::skip]
pub const FORMATTERS: &[Rewriter] = &[
    unless("cargo fmt, rustfmt", "--check --emit=stdout --print-config"),
    unless("black, ruff format, isort, ufmt format, usort format", "--check --check-only --diff -c --code --stdout --show-config"),
    when("yapf, autopep8, docformatter", "-i --in-place"),
    when("prettier, biome format", "-w --write --fix"),
    unless("deno fmt, dprint fmt, oxfmt", "--check"),
    Rewriter { syntax: whole(""), fixing: "-r", ..when("gofmt, gofumpt, goimports, golines, shfmt", "-w --write") },
    unless("go fmt, golangci-lint fmt", "-n -d --diff"),
    Rewriter { syntax: whole(""), checking: "-n --dry-run", ..when("clang-format, cmake-format, swift-format, swift format", "-i --in-place") },
    unless("swiftformat", "--lint --dryrun"),
    when("google-java-format", "-i -r --replace"),
    unless("ktfmt, scalafmt", "-n --dry-run --check --test"),
    unless("mvn spotless:apply, mvnw spotless:apply, gradle spotlessApply, gradlew spotlessApply", ""),
    unless("dotnet format, dotnet csharpier, csharpier format", "--verify-no-changes --check"),
    unless("mix format", "--check-formatted --dry-run"),
    Rewriter { syntax: getopt("-o --output"), ..unless("dart format", "-o=none -o=show --output=none --output=show") },
    unless("zig fmt, gleam format, stylua, taplo fmt, taplo format, nixfmt, alejandra, rufo, mdformat", "--check"),
    Rewriter { syntax: whole(""), ..unless("terraform fmt, tofu fmt, buildifier", "-check -mode=check --mode=check") },
    unless("php-cs-fixer fix, pint", "--dry-run --test"),
];

/// A fix may change what the code does, so it is a write like any other.
#[rustfmt::skip]
const LINTERS: &[Rewriter] = &[
    Rewriter { checking: "--diff", ..when("ruff check, ruff", "--fix --fix-only --add-noqa") },
    unless("hatch fmt", "--check"),
    when("autoflake", "-i --in-place"),
    unless("pyupgrade, phpcbf, rector process, rector, go fix, cargo fix", "--dry-run"),
    when("eslint, oxlint, stylelint, standard, xo, tslint, next lint, ng lint, deno lint, markdownlint, markdownlint-cli2", "--fix"),
    when("biome check, biome lint, biome ci", "--write --fix --apply --apply-unsafe"),
    when("cargo clippy, golangci-lint run, swiftlint, standardrb, clang-tidy", "--fix --fix-errors"),
    when("rubocop", "-a -A -x --autocorrect* --auto-correct* --fix-layout"),
    when("ktlint", "-F --format"),
    when("dart fix", "--apply"),
    when("codespell, typos", "-w --write-changes"),
];

pub fn classify(call: &Invocation, context: &Context) -> Option<Action> {
    let find = |rows: &'static [Rewriter]| {
        rows.iter()
            .find_map(|row| Some((row, Args::of(call, row.commands, row.syntax)?)))
    };
    let formatter = find(FORMATTERS);
    let is_formatter = formatter.is_some();
    let (row, mut args) = formatter.or_else(|| find(LINTERS))?;
    // `cargo fmt -- --check`
    let passed_on = Args::parse(&args.rest, row.syntax);
    args.options.extend(passed_on.options);
    let writes = row.writing.is_empty() || args.has(row.writing);
    Some(
        if !writes || args.has(row.checking) || args.has("--help --version") {
            Action::Quiet
        } else if is_formatter && !args.has(row.fixing) {
            Action::Format
        } else {
            // Patterns that the tool expands itself, and no operand at all, stand for the directory.
            let is_pattern =
                |word: &Word| word.text.contains(['*', '{']) || word.text.ends_with("...");
            if args.operands.is_empty() || args.operands.iter().any(is_pattern) {
                args.operands = vec![Word::literal(".")];
            }
            written(call, &args.operands, context)
        },
    )
}
