//! The recipes of just.

use std::collections::{BTreeMap, BTreeSet};

use super::make::shell_command;
use super::{COMPUTED, Script, all_of, in_dir, line_of, missing};
use crate::args::{Args, getopt, split, take_assignments};
use crate::names::promises_tests;
use crate::paths::{file_in, nearest};
use crate::text::{before, fill};
use crate::{Action, Context, Invocation, Word, no_test};

const FILES: &str = "justfile Justfile .justfile";

#[derive(Default)]
struct Justfile {
    recipes: Vec<JustRecipe>,
    variables: BTreeMap<String, String>,
    aliases: BTreeMap<String, String>,
    /// Whether recipes may come from other files.
    imports: bool,
}

struct JustRecipe {
    name: String,
    parameters: Vec<Word>,
    dependencies: Vec<String>,
    dir: Option<String>,
    body: Vec<String>,
}

pub fn classify(call: &Invocation, context: &Context) -> Option<Action> {
    let syntax = getopt("-f --justfile -d --working-directory -s --show --shell");
    let args = Args::leading_of(call, "just", syntax)?;
    if args.has("-l --list -s --show --summary --dump --evaluate --help -h --version") {
        return Some(Action::Quiet);
    }
    if args.has("-n --dry-run") {
        return Some(no_test("a dry run runs no tests"));
    }
    let path = match args.value("-f --justfile") {
        Some(file) => call.path(file),
        None => call
            .dir
            .as_ref()
            .and_then(|dir| file_in(&nearest(dir, FILES, context)?, FILES, context)),
    };
    let text = path.as_ref().and_then(|path| context.files.read(path));
    let mut justfile = Justfile::read(text.as_deref().unwrap_or_default());
    let given = args
        .value("-d --working-directory")
        .and_then(|dir| call.path(dir));
    let own = path.as_ref().and_then(|path| path.parent());
    let dir = given.as_deref().or(own).or(call.dir.as_deref());
    let mut words = args.rest.clone();
    for (name, value) in take_assignments(&mut words) {
        justfile.variables.insert(name, value.text);
    }
    if let ([], Some(first)) = (&words[..], justfile.recipes.first()) {
        words.push(Word::literal(&first.name));
    }
    let mut actions = Vec::new();
    let mut words = &words[..];
    while let Some((name, rest)) = words.split_first() {
        let Some(recipe) = justfile.recipe(&name.text) else {
            let may_exist = justfile.imports || dir.is_none();
            return Some(match may_exist && promises_tests(&name.text) {
                true => Script::new(&name.text, call, dir, None)
                    .given(rest)
                    .by_name(),
                false => missing("no justfile here has a recipe", &name.text, call),
            });
        };
        let count = match recipe.parameters.iter().any(|it| is_variadic(&it.text)) {
            true => rest.len(),
            false => recipe.parameters.len().min(rest.len()),
        };
        let arguments;
        (arguments, words) = rest.split_at(count);
        let commands = justfile.commands(recipe, arguments, &mut BTreeSet::new());
        let script = Script::new(&recipe.name, call, dir, None).given(arguments);
        actions.push(script.run(&commands, context));
    }
    Some(all_of(None, actions))
}

/// Whether a parameter takes all the arguments that are left.
fn is_variadic(parameter: &str) -> bool {
    parameter.starts_with(['*', '+'])
}

impl Justfile {
    fn read(text: &str) -> Self {
        let mut justfile = Self::default();
        let mut dir = None;
        for line in text
            .replace("\\\n", " ")
            .lines()
            .filter(|line| !line.trim().is_empty())
        {
            if line.starts_with([' ', '\t']) {
                if let Some(recipe) = justfile.recipes.last_mut() {
                    recipe.body.push(line.trim().into());
                }
            } else if line.starts_with('#') {
            } else if let Some(attribute) = line.strip_prefix("[working-directory") {
                dir = attribute.split(['"', '\'']).nth(1).map(String::from);
            } else if line.starts_with("import") || line.starts_with("mod ") {
                justfile.imports = true;
            } else if let Some((name, value)) = line.split_once(":=") {
                justfile.assign(name.trim(), value.trim());
            } else if let Some((head, dependencies)) =
                line.rsplit_once(':').filter(|_| !line.starts_with('['))
                && let Some((name, parameters)) = split(head.trim_start_matches('@')).split_first()
            {
                let dependencies = before(dependencies, &['#'])
                    .split_whitespace()
                    .map(|it| it.trim_matches(['(', ')']).into());
                justfile.recipes.push(JustRecipe {
                    name: name.text.clone(),
                    parameters: parameters.to_vec(),
                    dependencies: dependencies.collect(),
                    dir: dir.take(),
                    body: Vec::new(),
                });
            }
        }
        justfile
    }

    fn assign(&mut self, name: &str, value: &str) {
        if let Some(alias) = name.strip_prefix("alias ") {
            self.aliases.insert(alias.into(), value.into());
        } else if let ([text], true) = (&split(value)[..], value.starts_with(['"', '\''])) {
            self.variables
                .insert(name.trim_start_matches("export ").into(), text.text.clone());
        }
    }

    fn recipe(&self, name: &str) -> Option<&JustRecipe> {
        let name = self.aliases.get(name).map_or(name, String::as_str);
        self.recipes.iter().find(|recipe| recipe.name == name)
    }

    /// The commands of a recipe, after those of its dependencies. None, if it has `run` already.
    fn commands(
        &self,
        recipe: &JustRecipe,
        arguments: &[Word],
        run: &mut BTreeSet<String>,
    ) -> Vec<String> {
        if !run.insert(recipe.name.clone()) {
            return Vec::new();
        }
        let earlier = recipe.dependencies.iter().filter_map(|it| self.recipe(it));
        let mut commands = Vec::from_iter(earlier.flat_map(|it| self.commands(it, &[], run)));
        let mut values = self.variables.clone();
        for (at, Word { text, .. }) in recipe.parameters.iter().enumerate() {
            let (name, default) = text.split_once('=').unwrap_or((text, ""));
            let end = if is_variadic(name) {
                arguments.len()
            } else {
                at + 1
            };
            let given = arguments.get(at..end).filter(|given| !given.is_empty());
            let name = name.trim_start_matches(['*', '+', '$']);
            values.insert(name.into(), given.map_or(default.into(), line_of));
        }
        let value = |name: &str| values.get(name).map_or(COMPUTED, String::as_str).to_owned();
        let positional = line_of(arguments);
        let lines = recipe
            .body
            .iter()
            .map(|line| fill(line, "{{", "}}", value).replace("\"$@\"", &positional));
        let lines: Vec<_> = match recipe.body.first().and_then(|line| line.strip_prefix("#!")) {
            Some(shell) if shell.contains("sh") => vec![lines.collect::<Vec<_>>().join("\n")],
            Some(_) => vec![COMPUTED.into()],
            None => lines.map(|line| shell_command(&line)).collect(),
        };
        commands.extend(lines.iter().map(|line| in_dir(recipe.dir.as_deref(), line)));
        commands
    }
}
