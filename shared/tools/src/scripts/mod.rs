//! Looks into a project's scripts and targets, which are judged by their steps and not their names.

mod closing;
mod files;
mod just;
mod listed;
mod make;
mod makefile;
mod mise;
mod monorepo;
mod packages;
mod sessions;
mod summary;
mod tasks;

use std::path::Path;

use sage_policy::text::shell_word;
use sage_policy::{Language, Scope};

pub(super) use closing::closing_line;
pub(super) use files::{conventional, shell_file};
pub(super) use mise::MISE;
pub(super) use tasks::is_task;

use super::names::{promises_all_tests, promises_tests};
use super::paths::place;
use crate::output::Format;
use crate::{Action, Context, Invocation, Place, TestCall, Word, WordKind, no_test, unknown};
use summary::ScriptStep;

/// The formats of those that sum up their scripts' results.
#[rustfmt::skip]
pub const FORMATS: [&Format; 5] = [&sessions::TOX, &sessions::NOX, &monorepo::TURBO, &monorepo::NX, &MISE];

const READERS: &[fn(&Invocation, &Context) -> Option<Action>] = &[
    packages::classify,
    monorepo::classify,
    make::classify,
    just::classify,
    sessions::classify,
    tasks::classify,
    listed::mix_alias,
    listed::rails_ci,
];

pub fn classify(call: &Invocation, context: &Context) -> Option<Action> {
    let mut action = READERS.iter().find_map(|reader| reader(call, context))?;
    // Only for the line's own commands, since the root's script is usually such a command itself.
    if let (Action::Test(test), 0) = (&mut action, context.depth) {
        test.places
            .extend(packages::workspace_root(call, test, context));
    }
    Some(action)
}

/// A script or target that is about to run.
struct Script<'a> {
    name: &'a str,
    /// The command that starts it, whose variables it inherits.
    call: &'a Invocation,
    dir: Option<&'a Path>,
    /// What it covers if it is a test run whose steps are not understood.
    assumed: Option<Place>,
    /// Whether the caller gave it arguments or variables of its own.
    has_arguments: bool,
}

impl<'a> Script<'a> {
    /// A script of a project in `language`; or, without one, a target that may reach anything beneath.
    fn new(
        name: &'a str,
        call: &'a Invocation,
        dir: Option<&'a Path>,
        language: Option<Language>,
    ) -> Self {
        Self {
            name,
            call,
            dir,
            assumed: dir.map(|dir| place(dir, language, language.is_none())),
            has_arguments: false,
        }
    }

    fn given(self, arguments: &[Word]) -> Self {
        Self {
            has_arguments: arguments.iter().any(|word| !is_harmless(&word.text)),
            ..self
        }
    }

    /// What the script does, if each of `commands` runs in a shell of its own until one fails.
    fn run(&self, commands: &[String], context: &Context) -> Action {
        let shells: Vec<_> = commands
            .iter()
            .map(|it| format!("sh -c {}", shell_word(it)))
            .collect();
        self.sum_up(self.steps(&shells.join("\n"), context))
    }

    /// What to make of a script that cannot be read.
    fn by_name(&self) -> Action {
        if !promises_tests(self.name) {
            return Action::UNKNOWN;
        }
        let scope = Scope::full_if(self.is_whole_suite());
        let places = Vec::from_iter(self.assumed.clone());
        Action::Test(TestCall::new(&[], scope, places))
    }

    /// The project that owns this test script, if the `places` of its steps lie elsewhere.
    ///
    /// No other command could cover that project. A script of no language stands for shell code,
    /// so that it takes in no suite of another language that shares its directory.
    fn own_place(&self, places: &[Place]) -> Option<Place> {
        let Place { path, language, .. } = self.assumed.as_ref()?;
        let is_there =
            |it: &Place| it.path == *path && (language.is_none() || it.language == *language);
        let is_main = language.is_none() || self.name == "test";
        (is_main && !places.iter().any(is_there))
            .then(|| place(path, language.or(Some(Language::Shell)), false))
    }

    /// Whether this is the project's own word for all of its tests, with nothing added.
    fn is_whole_suite(&self) -> bool {
        let narrows = |(name, _): &(String, Word)| super::runners::is_options_variable(name);
        promises_all_tests(self.name) && !self.has_arguments && !self.call.env.iter().any(narrows)
    }
}

/// What `call` does if it asks for a script that is not there: "no Makefile here has a target".
fn missing(complaint: &str, name: &str, call: &Invocation) -> Action {
    match promises_tests(name) {
        true => no_test(format!("{complaint} `{name}`")),
        false => unknown(call),
    }
}

/// Options that change how a run reports, and never what it runs.
fn is_harmless(argument: &str) -> bool {
    let harmless = "-- -q -v -vv --quiet --verbose --silent --ci --run --coverage --color* --no-color --reporter=* --watch*=false";
    super::names::listed(harmless, argument)
}

/// What several scripts do when one command runs them all and fails if any does. `name` is the
/// one that they share, if they do.
fn all_of(name: Option<&str>, actions: impl IntoIterator<Item = Action>) -> Action {
    let mut steps: Vec<_> = actions.into_iter().map(ScriptStep::from).collect();
    if steps.len() == 1 {
        return steps.remove(0).action;
    }
    summary::merge(name, steps)
}

/// The same action. If it runs tests, a tool sums them up in its own format.
fn reported(mut action: Action, format: Option<&'static Format>, narrowed: bool) -> Action {
    if let Action::Test(test) = &mut action {
        test.formats.splice(..0, format);
        if narrowed {
            test.scope = Scope::Targeted;
        }
    }
    action
}

/// `word` as shell text that reads back as a word of the same kind.
fn quoted(word: &Word) -> String {
    let plain = |c: char| c.is_alphanumeric() || "_-./*?".contains(c);
    match word.kind {
        WordKind::Computed => "\"$_\"".into(),
        WordKind::Glob if word.text.chars().all(plain) => word.text.clone(),
        _ => shell_word(&word.text),
    }
}

fn line_of(words: &[Word]) -> String {
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

fn with_arguments(command: &str, arguments: &[Word]) -> String {
    format!("{} {}", command.trim_end(), line_of(arguments))
}

/// Shell text for a value that is known only when the script runs.
pub const COMPUTED: &str = "${_}";

/// `command`, run in `dir` if one is given.
fn in_dir(dir: Option<&str>, command: &str) -> String {
    match dir {
        Some(dir) => format!("cd {} || exit 1\n{command}", shell_word(dir)),
        None => command.into(),
    }
}
