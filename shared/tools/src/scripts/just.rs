//! The recipes of just.

use std::collections::BTreeMap;

use super::make::shell_command;
use super::{COMPUTED, Script, all_of, fill, line_of};
use crate::args::{Args, getopt, split};
use crate::names::promises_tests;
use crate::paths::{file_in, nearest};
use crate::{Action, Context, Invocation, Word};
use crate::{no_test, unknown};

const FILES: &str = "justfile Justfile .justfile";

#[derive(Default)]
struct Justfile {
    recipes: Vec<Recipe>,
    variables: BTreeMap<String, String>,
    aliases: BTreeMap<String, String>,
    /// Whether recipes may come from other files.
    imports: bool,
}

struct Recipe {
    name: String,
    parameters: Vec<Word>,
    dependencies: Vec<String>,
    dir: Option<String>,
    body: Vec<String>,
}

pub fn classify(call: &Invocation, context: &Context) -> Option<Action> {
    let args = Args::leading_of(
        call,
        "just",
        getopt("-f --justfile -d --working-directory -s --show --shell"),
    )?;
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
    let dir = args
        .value("-d --working-directory")
        .and_then(|dir| call.path(dir));
    let dir = dir
        .as_deref()
        .or(path.as_ref().and_then(|path| path.parent()))
        .or(call.dir.as_deref());
    let overrides: Vec<_> = args.rest.iter().map_while(Word::assignment).collect();
    let mut words = args.rest[overrides.len()..].to_vec();
    justfile.variables.extend(
        overrides
            .into_iter()
            .map(|(name, value)| (name, value.text)),
    );
    if words.is_empty() {
        words.extend(
            justfile
                .recipes
                .first()
                .map(|recipe| Word::literal(&recipe.name)),
        );
    }
    let mut actions = Vec::new();
    let mut words = &words[..];
    while let Some((name, rest)) = words.split_first() {
        let Some(recipe) = justfile.recipe(&name.text) else {
            let script = Script::new(&name.text, call, dir, None).given(rest);
            return Some(match promises_tests(&name.text) {
                true if justfile.imports || dir.is_none() => script.by_name(),
                true => no_test(format!("no justfile here has a recipe `{}`", name.text)),
                false => unknown(call),
            });
        };
        let takes_all = recipe
            .parameters
            .iter()
            .any(|it| it.text.starts_with(['*', '+']));
        let count = if takes_all {
            rest.len()
        } else {
            recipe.parameters.len().min(rest.len())
        };
        let mut commands = Vec::new();
        justfile.collect(recipe, &rest[..count], &mut Vec::new(), &mut commands);
        actions.push(
            Script::new(&recipe.name, call, dir, None)
                .given(&rest[..count])
                .run(&commands, context),
        );
        words = &rest[count..];
    }
    Some(all_of("", actions))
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
                let dependencies = dependencies.split('#').next().unwrap_or_default();
                let dependencies = dependencies
                    .split_whitespace()
                    .map(|it| it.trim_matches(['(', ')']).into());
                justfile.recipes.push(Recipe {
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

    fn recipe(&self, name: &str) -> Option<&Recipe> {
        let name = self.aliases.get(name).map_or(name, String::as_str);
        self.recipes.iter().find(|recipe| recipe.name == name)
    }

    fn collect<'a>(
        &'a self,
        recipe: &'a Recipe,
        arguments: &[Word],
        seen: &mut Vec<&'a str>,
        commands: &mut Vec<String>,
    ) {
        if seen.contains(&recipe.name.as_str()) {
            return;
        }
        seen.push(&recipe.name);
        for dependency in recipe
            .dependencies
            .iter()
            .filter_map(|name| self.recipe(name))
        {
            self.collect(dependency, &[], seen, commands);
        }
        let value = |name: &str| {
            let mut parameters = recipe.parameters.iter().enumerate();
            let given = parameters.find_map(|(at, parameter)| {
                let (own, default) = parameter
                    .text
                    .split_once('=')
                    .unwrap_or((&parameter.text, ""));
                let end = if own.starts_with(['*', '+']) {
                    arguments.len()
                } else {
                    at + 1
                };
                let given = arguments.get(at..end).filter(|given| !given.is_empty());
                (own.trim_start_matches(['*', '+', '$']) == name)
                    .then(|| given.map_or(default.into(), line_of))
            });
            given
                .or_else(|| self.variables.get(name).cloned())
                .unwrap_or_else(|| COMPUTED.into())
        };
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
        commands.extend(
            lines
                .iter()
                .map(|line| super::in_dir(recipe.dir.as_deref(), line)),
        );
    }
}
