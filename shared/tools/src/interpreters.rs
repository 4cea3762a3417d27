//! Interpreters and the project's own programs: `python x.py`, `node -e`, `./scripts/test`.

use std::path::{Path, PathBuf};

use crate::output::Format;
use crate::runners::{MINITEST, NODE, PYTEST, UNITTEST};
use sage_policy::{Language, Scope};

use super::args::{Args, Syntax, getopt, whole};
use super::names::{listed, tool};
use super::paths::{file_name, is_only_test_file, language_of_file, place};
use super::writers::written_by_code;
use crate::{Action, Context, Invocation, TestCall, Word, no_test, scripts};

struct Interpreter {
    commands: &'static str,
    syntax: Syntax,
    /// The options whose value is code.
    code: &'static str,
    /// The options under which it only checks the syntax.
    checking: &'static str,
}

impl Interpreter {
    /// The code that is given by an option, or on standard input.
    fn inline_code<'a>(&self, call: &'a Invocation, args: &'a Args) -> Option<&'a String> {
        let from_stdin = args.rest.first().is_none_or(|word| word.text == "-");
        let code = args.value(self.code).map(|code| &code.text);
        code.or(call.stdin.as_ref().filter(|_| from_stdin))
    }
}

const PYTHON: Syntax = getopt("-c -m -X -W");
const SHELLS: &str = "sh bash dash zsh ksh ash";

#[rustfmt::skip]
const INTERPRETERS: &[Interpreter] = &[
    Interpreter { commands: "python", syntax: PYTHON, code: "-c", checking: "-V" },
    Interpreter { commands: "node, tsx, ts-node, bun, deno run", code: "-e --eval -p --print", checking: "-c --check -v",
        syntax: whole("-e --eval -p --print -r --require --import --loader") },
    Interpreter { commands: "ruby, perl", syntax: getopt("-e -E -I -r -M"), code: "-e -E", checking: "-c" },
    Interpreter { commands: "php", syntax: getopt("-r -d -c"), code: "-r", checking: "-l -v" },
    Interpreter { commands: "sh, bash, dash, zsh, ksh, ash, source, .", syntax: getopt("-o -c"), code: "", checking: "-n" },
];

/// Files that are a tool of the tables, whichever interpreter starts them.
const ENTRY_POINTS: &str = "manage.py artisan phpunit* composer.phar";

/// A test file that can be run as a program, by what its name and its text show.
struct TestFile {
    names: &'static str,
    language: Language,
    formats: &'static [&'static Format],
    /// Text that starts a runner which sets the exit status.
    starts: &'static [&'static str],
}

#[rustfmt::skip]
const TEST_FILES: &[TestFile] = &[
    TestFile { names: "test*.py *_test.py *_tests.py", language: Language::Python, formats: &[&UNITTEST, &PYTEST],
        starts: &["unittest.main(", "absltest.main(", "exit(pytest.main(", "SystemExit(pytest.main("] },
    TestFile { names: "*.test.* *.spec.* *_test.* *-test.* test.* test-* test_*", language: Language::JavaScript, formats: &[&NODE],
        starts: &["node:test"] },
    TestFile { names: "*_test.rb test_*.rb spec_*.rb", language: Language::Ruby, formats: &[&MINITEST],
        starts: &["minitest/autorun", "test/unit", "test_helper", " \"helper\"", " 'helper'"] },
];

/// `python -m tool …` as `tool …`.
pub fn python_module(call: &Invocation) -> Option<Invocation> {
    // `"$PY" -m pytest`: whichever Python the line picked.
    let is_picked =
        matches!(&call.words[..], [first, m, ..] if first.is_computed() && m.text == "-m");
    if tool(call) != "python" && !is_picked {
        return None;
    }
    // The options after the module's name are the module's, so stop at the first `-m`.
    let args = call.args();
    (1..=args.len().min(8)).find_map(|end| {
        let read = Args::leading(&args[..end], PYTHON);
        let module = read
            .value("-m")
            .filter(|_| read.rest.is_empty() && !read.has("-c"))?;
        Some(call.with_words([std::slice::from_ref(module), &args[end..]].concat()))
    })
}

fn interpreter(call: &Invocation) -> Option<(&'static Interpreter, Args)> {
    let mut rows = INTERPRETERS.iter();
    rows.find_map(|row| Some((row, Args::leading_of(call, row.commands, row.syntax)?)))
}

/// The file that `call` runs, through an interpreter or by its path.
pub fn script_of(call: &Invocation) -> Option<PathBuf> {
    match interpreter(call) {
        Some((_, args)) => call.path(args.rest.iter().find(|word| word.text != "run")?),
        None => call.path(call.words.first().filter(|it| it.text.contains('/'))?),
    }
}

/// Whether an interpreter is given its code on the line.
pub fn has_inline_code(call: &Invocation) -> bool {
    python_module(call).is_none()
        && interpreter(call).is_some_and(|(row, args)| row.inline_code(call, &args).is_some())
}

pub fn classify(call: &Invocation, context: &Context) -> Option<Action> {
    if let Some(module) = python_module(call) {
        // A project's own package may share a name with a program of the system.
        let is_foreign = listed(
            "test install patch env tree file id sync help python",
            tool(&module),
        );
        return (!is_foreign).then(|| super::classify(&module, context));
    }
    let Some((row, args)) = interpreter(call) else {
        return own_program(call, context);
    };
    if args.has(row.checking) {
        return Some(Action::Quiet);
    }
    if let Some(code) = row.inline_code(call, &args) {
        let looks_like_tests = code.contains("pytest.main") || code.contains("unittest.main");
        return written_by_code(code, call, context).or(Some(Action::Unknown { looks_like_tests }));
    }
    let (file, arguments) = args.rest.split_first()?;
    if let Some(name) = installed_tool(&file.text) {
        let inner = call.with_words([&[Word::literal(name)], arguments].concat());
        return Some(crate::classify::classify_wrapped(inner, context));
    }
    let path = call.path(file)?;
    let is_shell = listed(SHELLS, tool(call)) || listed("source .", tool(call));
    let read = match is_shell {
        true => scripts::shell_file(&path, call, arguments, args.has("-e"), context),
        false => test_file(&path, arguments, context),
    };
    read.or_else(|| scripts::conventional(&path, call, arguments))
}

/// The tool that an interpreter is given by its path: `node node_modules/jest/bin/jest.js`.
fn installed_tool(path: &str) -> Option<&str> {
    let name = file_name(Path::new(path));
    match path.rsplit_once("node_modules/") {
        Some((_, inside)) => inside
            .trim_start_matches(".bin/")
            .split('/')
            .find(|part| !part.starts_with('@')),
        None if listed(ENTRY_POINTS, name) || listed("gradlew mvnw", name) => Some(path),
        None => listed(
            "*vendor/bin/* bin/rails bin/rspec bin/rake *venv/bin/*",
            path,
        )
        .then_some(name),
    }
}

/// A program that is started by its path, and is no tool of the tables.
fn own_program(call: &Invocation, context: &Context) -> Option<Action> {
    let path = script_of(call)?;
    let text = context.files.read(&path).unwrap_or_default();
    let shebang = text.lines().next().and_then(|line| line.strip_prefix("#!"));
    let is_shell = match shebang {
        _ if file_name(&path).ends_with(".ps1") => true,
        Some(line) => line.split([' ', '/']).any(|word| listed(SHELLS, word)),
        None => file_name(&path).ends_with(".sh"),
    };
    let read = match is_shell {
        true => scripts::shell_file(&path, call, call.args(), false, context),
        false => test_file(&path, call.args(), context),
    };
    read.or_else(|| scripts::conventional(&path, call, call.args()))
}

/// A file of tests counts only if it starts a runner: most define their tests and exit with 0.
fn test_file(path: &Path, arguments: &[Word], context: &Context) -> Option<Action> {
    let name = file_name(path);
    let language = language_of_file(name);
    let row = TEST_FILES
        .iter()
        .find(|row| Some(row.language) == language && listed(row.names, name))?;
    let text = context.files.read(path)?;
    let status_is_true = row.starts.iter().any(|start| text.contains(start));
    if !status_is_true && !text.contains("pytest.main(") {
        let only_defines =
            text.contains("def test") && !text.contains("__main__") && !text.contains("\ntest");
        return only_defines.then(|| {
            no_test(format!(
                "{name} defines tests but does not run them; pytest would"
            ))
        });
    }
    let is_all = arguments.iter().all(|it| listed("-v -q -b", &it.text))
        && is_only_test_file(path, row.language, context);
    let places = vec![place(path, Some(row.language), false)];
    Some(Action::Test(TestCall {
        status_is_true,
        ..TestCall::new(row.formats, Scope::full_if(is_all), places)
    }))
}
