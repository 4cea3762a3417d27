//! The environments of tox and the sessions of nox.

use std::path::Path;

use crate::output::LineKind::*;
use crate::output::format::*;
use sage_policy::Language;
use sage_policy::text::shell_word;
use serde_json::Value;

use super::{COMPUTED, Script, all_of, line_of, make, reported, with_arguments};
use crate::args::{Args, getopt};
use crate::names::{listed, promises_tests, tool};
use crate::paths::{data, ini_value, nearest, strings};
use crate::text::{before, fill};
use crate::{Action, Context, Invocation, no_test};

#[rustfmt::skip]
pub const TOX: Format = Format {
    name: "tox",
    shape: Shape::Wrapper,
    rules: &[
        (Success, r"^ *congratulations :\)"),
        (Red, r"^ *evaluation failed :\("),
        (Red, r"^ +\S+: FAIL code -?\d+"),
        (NEVER_STARTED, r"^tox(?: \w+)?: error: "),
        (NEVER_STARTED, r"provided environments not found in configuration file"),
    ],
    ..FORMAT
};

#[rustfmt::skip]
pub const NOX: Format = Format {
    name: "nox",
    shape: Shape::Wrapper,
    stream: Stream::Stderr,
    rules: &[
        (Success, r"^nox > Session .* was successful"),
        (Success, r"^nox > \* .*: success"),
        (Start, r"^nox > Running session "),
        (Red, r"^nox > Session .* (?:failed|raised exception|aborted)"),
        (Red, r"^nox > \* .*: (?:failed|aborted)"),
        (NEVER_STARTED, r"^nox > (?:Sessions not found|Failed to load Noxfile|Error while collecting)"),
    ],
    ..FORMAT
};

/// How tox and nox differ. Lists of options are as `args` describes them.
struct Manager {
    format: &'static Format,
    valued: &'static str,
    /// Subcommands that run no session.
    dry: &'static str,
    /// The options that name its file, and the files that it looks for otherwise.
    config: &'static str,
    files: &'static str,
    /// The variable that chooses sessions.
    variable: &'static str,
    /// The sessions with these names, or the default ones, of the project in a directory.
    sessions: fn(Option<&Path>, Vec<String>, &Args, &Context) -> Vec<NamedCommands>,
}

#[rustfmt::skip]
const MANAGERS: [Manager; 2] = [
    // `-p` is tox's `--parallel`, whose value is optional.
    Manager { format: &TOX, valued: "-e -c --conf -f -m -x --workdir --installpkg", dry: "list l config c devenv d depends de quickstart q",
        config: "-c --conf", files: "tox.ini tox.toml setup.cfg pyproject.toml", variable: "TOXENV", sessions: tox },
    Manager { format: &NOX, valued: "-e -s --session --sessions -c --conf -f --noxfile -m -k -t --tags -p --python -x --workdir --installpkg -db",
        dry: "", config: "-f --noxfile", files: "noxfile.py", variable: "NOXSESSION", sessions: nox },
];

pub fn classify(call: &Invocation, context: &Context) -> Option<Action> {
    let tool = tool(call);
    let row = MANAGERS.iter().find(|row| row.format.name == tool)?;
    let args = Args::of(call, tool, getopt(row.valued))?;
    if args.has("--help -h --version -l -a --list* --showconfig --notest --install-only --devenv")
        || listed(row.dry, args.first())
    {
        return Some(no_test(format!("this form of {tool} runs no tests")));
    }
    let start = match args.value(row.config).and_then(|file| call.path(file)) {
        Some(file) if context.files.is_file(&file) => file.parent().map(Path::to_owned),
        dir => dir.or(call.dir.clone()),
    };
    let dir = start.map(|dir| nearest(&dir, row.files, context).unwrap_or(dir));
    let chosen = args.values("-e -s --session --sessions");
    let mut names: Vec<_> = chosen.flat_map(|it| expand_names(&it.text)).collect();
    if let ([], Some(chosen)) = (&names[..], call.var(row.variable)) {
        names = expand_names(&chosen.text);
    }
    let sessions = (row.sessions)(dir.as_deref(), names, &args, context);
    let actions = sessions.into_iter().map(|(name, commands)| {
        // An environment that is named for a version of Python is the project's tests.
        let is_version = listed("py py3* py2* pypy* python* 3.* $*", &name) && !name.contains('-');
        let name = if is_version { "test" } else { &name };
        let script =
            Script::new(name, call, dir.as_deref(), Some(Language::Python)).given(&args.rest);
        commands.map_or_else(|| script.by_name(), |it| script.run(&it, context))
    });
    Some(match all_of(None, actions) {
        Action::Quiet => no_test(format!("what {tool} was asked for runs no tests")),
        action => reported(action, Some(row.format), false),
    })
}

fn read(dir: Option<&Path>, file: &str, context: &Context) -> String {
    let text = dir.and_then(|dir| context.files.read(&dir.join(file)));
    text.unwrap_or_default()
}

/// A session's name, and its commands if they can be read.
type NamedCommands = (String, Option<Vec<String>>);

/// The names in a list such as `py3{11,12},lint`. One choice of each brace stands for the others.
fn expand_names(list: &str) -> Vec<String> {
    let first = |choices: &str| before(choices, &[',']).trim().to_owned();
    let list = fill(list, "{", "}", first);
    list.split([',', '\n'])
        .map(str::trim)
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect()
}

fn tox(
    dir: Option<&Path>,
    mut names: Vec<String>,
    args: &Args,
    context: &Context,
) -> Vec<NamedCommands> {
    let toml = |file| dir.map_or(Value::Null, |dir| data(&dir.join(file), context));
    let table = match toml("tox.toml") {
        table if table.is_object() => table,
        _ => toml("pyproject.toml")["tool"]["tox"].clone(),
    };
    let legacy = table["legacy_tox_ini"].as_str();
    let ini = &legacy.map_or_else(|| read(dir, "tox.ini", context), String::from);
    names.extend(args.texts("-f -m"));
    if names.is_empty() || names == ["ALL"] {
        let list = ini_value(ini, "tox", "envlist").or_else(|| ini_value(ini, "tox", "env_list"));
        names = expand_names(&list.unwrap_or_else(|| strings(&table["env_list"]).join(",")));
    }
    if names.is_empty() {
        names.push("py".into());
    }
    let given = line_of(&args.rest);
    let placeholder = |inside: &str| match inside.split_once(':').unwrap_or((inside, "")) {
        ("posargs", default) if given.is_empty() => default.to_owned(),
        ("posargs", _) => given.clone(),
        ("envpython" | "env_python", _) => "python".into(),
        ("toxinidir" | "tox_root", _) => ".".into(),
        ("envbindir" | "env_bin_dir", _) => "bin".into(),
        ("env" | "tty", _) => String::new(),
        _ => "_".into(),
    };
    let from_ini = |name: &str| {
        let sections = ini
            .lines()
            .filter_map(|line| line.trim_end().strip_prefix("[testenv:")?.strip_suffix(']'));
        let mut own = sections.filter(|section| section_names(section).any(|it| it == name));
        let own = own.find_map(|section| ini_value(ini, &format!("testenv:{section}"), "commands"));
        let text = own
            .or_else(|| ini_value(ini, "testenv", "commands"))?
            .replace("\\\n", " ");
        let lines = text.lines().filter_map(|line| for_factors(line, name));
        let line = |line: &str| {
            if line.starts_with("{[") {
                COMPUTED.into()
            } else {
                make::shell_command(&fill(line, "{", "}", placeholder))
            }
        };
        Some(lines.map(line).collect())
    };
    let from_toml = |name: &str| {
        let commands = table["env"][name]["commands"]
            .as_array()
            .or(table["env_run_base"]["commands"].as_array())?;
        let word = |word: &Value| match word.as_str() {
            Some(text) if text.contains('{') => fill(text, "{", "}", placeholder),
            Some(text) => shell_word(text),
            None if given.is_empty() => strings(&word["default"]).join(" "),
            None => given.clone(),
        };
        let lines = commands.iter().filter_map(Value::as_array);
        Some(
            lines
                .map(|words| words.iter().map(word).collect::<Vec<_>>().join(" "))
                .collect(),
        )
    };
    names
        .into_iter()
        .map(|name| (name.clone(), from_ini(&name).or_else(|| from_toml(&name))))
        .collect()
}

/// The environments of a section such as `[testenv:{lint,docs}]`.
fn section_names(section: &str) -> impl Iterator<Item = String> {
    let (prefix, rest) = section.split_once('{').unwrap_or(("", section));
    let (choices, suffix) = rest.split_once('}').unwrap_or((rest, ""));
    choices
        .split(',')
        .map(move |choice| format!("{prefix}{}{suffix}", choice.trim()))
}

/// The command of a line such as `lint,!py39: flake8`, if its factors are those of `name`.
fn for_factors<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let is_factors = |text: &str| {
        text.chars()
            .all(|c| c.is_alphanumeric() || "!,-_.{}".contains(c))
    };
    let Some((factors, command)) = line
        .split_once(": ")
        .filter(|(factors, _)| is_factors(factors))
    else {
        return Some(line);
    };
    let has = |factor: &str| {
        name.split('-')
            .any(|own| own == factor.trim_start_matches('!'))
            != factor.starts_with('!')
    };
    section_names(factors)
        .any(|all| all.split('-').all(has))
        .then_some(command)
}

/// A noxfile is a program: of a session we see only the `session.run(…)` calls in its own body.
fn nox(
    dir: Option<&Path>,
    mut names: Vec<String>,
    args: &Args,
    context: &Context,
) -> Vec<NamedCommands> {
    let text = read(dir, "noxfile.py", context);
    names.extend(args.operands.iter().map(|it| it.text.clone()));
    names.extend(args.texts("-k -t --tags"));
    let sessions: Vec<(&str, &str)> = text
        .split("\n@")
        .skip(1)
        .filter_map(|block| {
            let (decorator, function) = block.split_once("\ndef ")?;
            let named = decorator
                .split_once("name=")
                .and_then(|(_, name)| quoted_words(name).next());
            let name = named.unwrap_or(before(function, &['(']));
            Some((name, function.split("\ndef ").next()?))
        })
        .collect();
    if names.is_empty() {
        names = match text.split_once("options.sessions") {
            Some((_, list)) => {
                Vec::from_iter(quoted_words(before(list, &[']', ')'])).map(String::from))
            }
            None if sessions.is_empty() => vec!["test".into()],
            None => sessions
                .iter()
                .map(|session| session.0.to_owned())
                .collect(),
        };
    }
    let commands = |body: &str| {
        let calls = body.split(".run(").skip(1).map(|call| {
            let call = before(call, &[')', '{']);
            let words: Vec<_> = quoted_words(call).map(shell_word).collect();
            match words.join(" ") {
                _ if words.is_empty() => COMPUTED.into(),
                line if call.contains("posargs") => with_arguments(&line, &args.rest),
                line => line,
            }
        });
        Some(calls.collect::<Vec<_>>()).filter(|calls| !calls.is_empty())
    };
    let session = |name: String| {
        // `tests-3.12(django=5)` is the session `tests`.
        let own = |session: &&(&str, &str)| {
            name == session.0 || listed(&format!("{0}-3* {0}(*", session.0), &name)
        };
        let found = sessions.iter().find(own);
        let name = found.map_or(name.clone(), |session| session.0.into());
        let commands = found.and_then(|session| commands(session.1));
        // Helper functions hide calls, so a session that promises tests is taken at its word.
        let hides = promises_tests(&name)
            && found.is_some_and(|it| !it.1.contains("test\"") && !it.1.contains("test'"));
        (name, commands.filter(|_| !hides))
    };
    names.into_iter().map(session).collect()
}

fn quoted_words(code: &str) -> impl Iterator<Item = &str> {
    code.split(['"', '\'']).skip(1).step_by(2)
}
