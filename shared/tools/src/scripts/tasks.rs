//! Task runners that keep their scripts in a table of a JSON, TOML or YAML file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use sage_policy::Language;
use serde_json::{Map, Value};

use super::make::shell_command;
use super::mise::{self, MISE};
use super::{COMPUTED, Script, in_dir, line_of, reported, with_arguments};
use crate::args::{Args, getopt, split};
use crate::names::{promises_tests, tool};
use crate::paths::{data, strings, upwards};
use crate::text::fill;
use crate::{Action, Context, Invocation, Word, no_test, unknown};

struct TaskRunner {
    commands: &'static str,
    /// Each file that may hold the table, with the table's place in it.
    tables: &'static [(&'static str, &'static str)],
    language: Option<Language>,
}

const PYTHON: Option<Language> = Some(Language::Python);
const PYPROJECT: &str = "pyproject.toml";

/// A row with no table keeps its tasks in code, so they are known by name alone.
#[rustfmt::skip]
const TASK_RUNNERS: &[TaskRunner] = &[
    TaskRunner { commands: "pdm run, pdm", tables: &[(PYPROJECT, "/tool/pdm/scripts")], language: PYTHON },
    TaskRunner { commands: "rye run", tables: &[(PYPROJECT, "/tool/rye/scripts")], language: PYTHON },
    TaskRunner { commands: "pipenv run", tables: &[("Pipfile", "/scripts")], language: PYTHON },
    TaskRunner { commands: "poe", tables: &[(PYPROJECT, "/tool/poe/tasks")], language: PYTHON },
    TaskRunner { commands: "hatch run", tables: &[("hatch.toml", "/envs/{env}/scripts"), (PYPROJECT, "/tool/hatch/envs/{env}/scripts")], language: PYTHON },
    TaskRunner { commands: "pixi run", language: None, tables: &[("pixi.toml", "/tasks"), ("pixi.toml", "/feature/test/tasks"),
        (PYPROJECT, "/tool/pixi/tasks"), (PYPROJECT, "/tool/pixi/feature/test/tasks")] },
    TaskRunner { commands: "composer run-script, composer run, composer", tables: &[("composer.json", "/scripts")], language: Some(Language::Php) },
    TaskRunner { commands: "deno task", tables: &[("deno.json", "/tasks"), ("deno.jsonc", "/tasks"), ("package.json", "/scripts")], language: Some(Language::JavaScript) },
    TaskRunner { commands: "mise run, mise r, mise", language: None, tables: &[("mise.toml", "/tasks"), (".mise.toml", "/tasks"),
        ("mise/config.toml", "/tasks"), (".mise/config.toml", "/tasks"), (".config/mise.toml", "/tasks")] },
    TaskRunner { commands: "task, go-task", language: None, tables: &[("Taskfile.yml", "/tasks"), ("Taskfile.yaml", "/tasks"),
        ("taskfile.yml", "/tasks"), ("Taskfile.dist.yml", "/tasks"), (PYPROJECT, "/tool/taskipy/tasks")] },
    TaskRunner { commands: "invoke, inv, mage, cargo make, cargo xtask, grunt, gulp, spin, bake", tables: &[], language: None },
];

/// The keys under which a task lists the tasks that run first, its commands, and another task.
const DEPENDENCIES: &str = "deps depends depends-on depends_on dependencies";
const COMMANDS: &str = "cmd cmds command shell run composite sequence chain";
const REFERENCES: &str = "task ref";

/// A table of tasks, in the file that holds it.
struct TaskTable {
    dir: PathBuf,
    file: Value,
    tasks: Map<String, Value>,
    /// The tasks that have been followed so far.
    followed: BTreeSet<String>,
}

/// Whether `pdm run x` and the like name a task of the project, and not a program.
pub fn is_task(call: &Invocation, context: &Context) -> bool {
    asked(call).is_some_and(|(row, args)| find(row, &args, call, context).is_some())
}

pub fn classify(call: &Invocation, context: &Context) -> Option<Action> {
    let (row, args) = asked(call)?;
    if args.has("-l --list -a --list-all --summary --help -h") {
        return Some(Action::Quiet);
    }
    if args.has("-n --dry --dry-run") {
        return Some(no_test("a dry run runs no tests"));
    }
    let (name, arguments) = args.rest.split_first()?;
    let mut arguments = arguments.to_vec();
    arguments.retain(|word| word.text != "--");
    let Some((mut table, task)) = find(row, &args, call, context) else {
        if !row.tables.is_empty() || !promises_tests(&name.text) {
            return Some(unknown(call));
        }
        let script = Script::new(&name.text, call, call.dir.as_deref(), row.language);
        return Some(script.given(&arguments).by_name());
    };
    let commands = table.follow(&task, &arguments);
    let script = Script::new(&name.text, call, Some(&table.dir), row.language);
    let action = script.given(&arguments).run(&commands, context);
    let sums_up =
        tool(call) == "mise" && table.followed.len() > 1 && !args.has("-q --quiet -S --silent");
    Some(reported(action, sums_up.then_some(&MISE), false))
}

fn asked(call: &Invocation) -> Option<(&'static TaskRunner, Args)> {
    let syntax = getopt("-e --env --environment -d --dir --working-dir --cwd");
    TASK_RUNNERS.iter().find_map(|row| {
        let mut args = Args::leading_of(call, row.commands, syntax)?;
        // hatch's choice of a matrix: `+py=3.12`.
        while matches!(&args.rest[..], [word, ..] if word.text.starts_with('+')) {
            args.step(syntax);
        }
        Some((row, args))
    })
}

fn find(
    row: &TaskRunner,
    args: &Args,
    call: &Invocation,
    context: &Context,
) -> Option<(TaskTable, String)> {
    let name = args.rest.first()?.text.as_str();
    let environment = args.value("-e --env").map_or("default", |it| &it.text);
    let in_environment = name.split_once(':').filter(|_| tool(call) == "hatch");
    let (environment, name) = in_environment.unwrap_or((environment, name));
    let start = call
        .moved(args.values("-d --dir --working-dir --cwd"))
        .dir?;
    let table_in = |dir: &Path| {
        let read = |(file, _): &(&str, &str)| data(&dir.join(file), context);
        let files: Vec<_> = row.tables.iter().map(read).collect();
        let mut tasks = match tool(call) {
            "mise" => mise::included(dir, &files, context),
            _ => Map::new(),
        };
        let mut file = Value::Null;
        for (content, (_, key)) in files.into_iter().zip(row.tables) {
            // A hatch environment inherits the default one's scripts.
            let keys = [environment, "default"].map(|it| key.replace("{env}", it));
            let mut tables = keys
                .iter()
                .filter_map(|key| content.pointer(key)?.as_object());
            if let Some(table) = tables.find(|it| it.contains_key(name) || tasks.contains_key(name))
            {
                tasks.extend(table.clone());
                file = content;
                break;
            }
        }
        tasks.contains_key(name).then(|| TaskTable {
            dir: dir.to_owned(),
            file,
            tasks,
            followed: BTreeSet::new(),
        })
    };
    let table = upwards(&start, context).find_map(table_in)?;
    Some((table, name.to_owned()))
}

impl TaskTable {
    /// The commands of the task `name`, unless it has been followed already.
    fn follow(&mut self, name: &str, arguments: &[Word]) -> Vec<String> {
        if !self.followed.insert(name.into()) {
            return Vec::new();
        }
        match self.tasks.get(name).cloned() {
            Some(task) => self.commands(&task, arguments),
            None => vec![COMPUTED.into()],
        }
    }

    fn commands(&mut self, task: &Value, arguments: &[Word]) -> Vec<String> {
        match task {
            Value::String(text) => self.of_text(text, arguments),
            Value::Array(steps) => {
                Vec::from_iter(steps.iter().flat_map(|it| self.commands(it, arguments)))
            }
            Value::Object(_) => self.of_fields(task, arguments),
            _ => Vec::new(),
        }
    }

    fn of_text(&mut self, text: &str, arguments: &[Word]) -> Vec<String> {
        let text = text.trim_start_matches("@php ").trim_start_matches('@');
        let first = text.split_whitespace().next().unwrap_or_default();
        if self.tasks.contains_key(first) && !self.followed.contains(first) && !self.is_taskfile() {
            self.follow(first, &split(&self.filled(&text[first.len()..], arguments)))
        } else if text.starts_with("Composer\\") || first == "putenv" {
            Vec::new()
        } else {
            vec![shell_command(&self.filled(text, arguments))]
        }
    }

    fn of_fields(&mut self, task: &Value, arguments: &[Word]) -> Vec<String> {
        let field = |keys: &str| keys.split(' ').find_map(|key| task.get(key));
        let mut commands = Vec::new();
        let dependencies = field(DEPENDENCIES).and_then(Value::as_array);
        for dependency in dependencies.into_iter().flatten() {
            let name = dependency.as_str().or(dependency["task"].as_str());
            commands.extend(self.follow(name.unwrap_or_default(), &[]));
        }
        let own = match (field(REFERENCES).and_then(Value::as_str), field(COMMANDS)) {
            (Some(name), _) => self.follow(name, arguments),
            // Under `cmd`, a list is the words of one command.
            (_, Some(words @ Value::Array(_))) if task.get("cmd").is_some() => {
                self.of_text(&strings(words).join(" "), arguments)
            }
            (_, Some(body)) => self.commands(body, arguments),
            _ if field(DEPENDENCIES).is_some() => Vec::new(),
            _ => vec![COMPUTED.into()],
        };
        let dir = field("dir cwd working_dir").and_then(Value::as_str);
        let forgiven = field("ignore_error ignore_fail").is_some_and(|it| it == true);
        commands.extend(own.iter().map(|command| match forgiven {
            true => shell_command(&format!("-{}", in_dir(dir, command))),
            false => in_dir(dir, command),
        }));
        commands
    }

    /// In a Taskfile a string is always a command, and arguments go only where it asks for them.
    fn is_taskfile(&self) -> bool {
        let version = self.file["version"].to_string();
        self.file["tasks"].is_object() && version.trim_matches('"').starts_with('3')
    }

    /// `text` with its placeholders filled in; where it has none, the arguments go at its end.
    fn filled(&self, text: &str, arguments: &[Word]) -> String {
        let given = line_of(arguments);
        if self.is_taskfile() {
            return fill(text, "{{", "}}", |name| {
                match name.trim_start_matches('.') {
                    "CLI_ARGS" => given.clone(),
                    name => self.file["vars"][name].as_str().unwrap_or(COMPUTED).into(),
                }
            });
        }
        if !text.contains("{args") {
            return with_arguments(text, arguments);
        }
        fill(text, "{args", "}", |default| match given.is_empty() {
            true => default.trim_start_matches(':').into(),
            false => given.clone(),
        })
    }
}
