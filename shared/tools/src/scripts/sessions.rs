//! The environments of tox and the sessions of nox.

use std::path::Path;

use crate::output::LineKind::*;
use crate::output::format::*;
use sage_policy::Language;
use sage_policy::text::shell_word;
use serde_json::Value;

use super::{COMPUTED, Script, all_of, fill, line_of, make};
use crate::args::{Args, getopt};
use crate::names::{listed, promises_tests, tool};
use crate::no_test;
use crate::paths::{data, ini_value, nearest, strings};
use crate::{Action, Context, Invocation, Word};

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

pub fn classify(call: &Invocation, context: &Context) -> Option<Action> {
    let valued = "-e -s --session --sessions -c --conf -f --noxfile -m -k -t --tags -p --python -x --workdir --installpkg -db";
    let is_tox = tool(call) == "tox";
    // `-p` is tox's `--parallel`, whose value is optional.
    let syntax = getopt(if is_tox {
        "-e -c --conf -f -m -x --workdir --installpkg"
    } else {
        valued
    });
    let args = Args::of(call, "tox, nox", syntax)?;
    if args.has("--help -h --version -l -a --list* --showconfig --notest --install-only --devenv")
        || is_tox
            && listed(
                "list l config c devenv d depends de quickstart q",
                args.first(),
            )
    {
        return Some(no_test(format!(
            "this form of {} runs no tests",
            tool(call)
        )));
    }
    let file = args
        .value(if is_tox { "-c --conf" } else { "-f --noxfile" })
        .and_then(|file| call.path(file));
    let start = match file {
        Some(file) if context.files.is_file(&file) => file.parent().map(Path::to_owned),
        dir => dir.or(call.dir.clone()),
    };
    let markers = if is_tox {
        "tox.ini tox.toml setup.cfg pyproject.toml"
    } else {
        "noxfile.py"
    };
    let dir = start.map(|dir| nearest(&dir, markers, context).unwrap_or(dir));
    let read = |file| {
        dir.as_ref()
            .and_then(|dir| context.files.read(&dir.join(file)))
            .unwrap_or_default()
    };
    let mut names: Vec<String> = args
        .values("-e -s --session --sessions")
        .flat_map(|it| expand_names(&it.text))
        .collect();
    if names.is_empty() {
        names.extend(
            call.var(if is_tox { "TOXENV" } else { "NOXSESSION" })
                .iter()
                .flat_map(|it| expand_names(&it.text)),
        );
    }
    let sessions = if is_tox {
        let toml = |file: &str| {
            dir.as_ref()
                .map(|dir| data(&dir.join(file), context))
                .unwrap_or_default()
        };
        let table = Some(toml("tox.toml"))
            .filter(Value::is_object)
            .unwrap_or_else(|| toml("pyproject.toml")["tool"]["tox"].clone());
        let ini = table["legacy_tox_ini"]
            .as_str()
            .map_or_else(|| read("tox.ini"), String::from);
        names.extend(args.values("-f -m").map(|it| it.text.clone()));
        tox(&ini, &table, names, &args.rest)
    } else {
        names.extend(
            args.operands
                .iter()
                .chain(args.values("-k -t --tags"))
                .map(|it| it.text.clone()),
        );
        nox(&read("noxfile.py"), names, &args.rest)
    };
    let actions = sessions.into_iter().map(|(name, commands)| {
        // An environment that is named for a version of Python is the project's tests.
        let name = if listed("py py3* py2* pypy* python* 3.* $*", &name) && !name.contains('-') {
            "test"
        } else {
            &name
        };
        let script =
            Script::new(name, call, dir.as_deref(), Some(Language::Python)).given(&args.rest);
        commands.map_or_else(
            || script.by_name(),
            |commands| script.run(&commands, context),
        )
    });
    Some(match all_of("", actions) {
        Action::Test(mut test) => {
            test.formats.insert(0, if is_tox { &TOX } else { &NOX });
            Action::Test(test)
        }
        Action::Quiet => no_test(format!("what {} was asked for runs no tests", tool(call))),
        action => action,
    })
}

/// A session's name, and its commands if they can be read.
type Session = (String, Option<Vec<String>>);

/// The names in a list such as `py3{11,12},lint`. One choice of each brace stands for the others.
fn expand_names(list: &str) -> Vec<String> {
    let first = |choices: &str| {
        choices
            .split(',')
            .next()
            .unwrap_or_default()
            .trim()
            .to_owned()
    };
    let list = fill(list, "{", "}", first);
    list.split([',', '\n'])
        .map(str::trim)
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect()
}

fn tox(ini: &str, table: &Value, mut names: Vec<String>, arguments: &[Word]) -> Vec<Session> {
    if names.is_empty() || names == ["ALL"] {
        let list = ini_value(ini, "tox", "envlist").or_else(|| ini_value(ini, "tox", "env_list"));
        names = expand_names(&list.unwrap_or_else(|| strings(&table["env_list"]).join(",")));
    }
    if names.is_empty() {
        names.push("py".into());
    }
    let given = line_of(arguments);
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
fn nox(text: &str, mut names: Vec<String>, arguments: &[Word]) -> Vec<Session> {
    let sessions: Vec<(&str, &str)> = text
        .split("\n@")
        .skip(1)
        .filter_map(|block| {
            let (decorator, function) = block.split_once("\ndef ")?;
            let named = decorator
                .split_once("name=")
                .and_then(|(_, name)| quoted_words(name).next());
            Some((
                named.or(function.split('(').next())?,
                function.split("\ndef ").next()?,
            ))
        })
        .collect();
    if names.is_empty() {
        let chosen = text
            .split_once("options.sessions")
            .and_then(|(_, list)| list.split([']', ')']).next());
        names = match chosen {
            Some(list) => quoted_words(list).map(String::from).collect(),
            None if sessions.is_empty() => vec!["test".into()],
            None => sessions
                .iter()
                .map(|session| session.0.to_owned())
                .collect(),
        };
    }
    let commands = |body: &str| {
        let calls = body.split(".run(").skip(1).map(|call| {
            let call = call.split([')', '{']).next().unwrap_or_default();
            let words: Vec<_> = quoted_words(call).map(shell_word).collect();
            let extra = if call.contains("posargs") {
                line_of(arguments)
            } else {
                String::new()
            };
            if words.is_empty() {
                COMPUTED.into()
            } else {
                format!("{} {extra}", words.join(" "))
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
