//! Reads a test runner's command line by its row.

mod go;
mod javascript;
mod jvm;
mod native;
mod others;
mod python;
mod row;
mod ruby;
mod rust;

use std::path::{Path, PathBuf};

use crate::output::Format;
use sage_policy::{Language, Scope};

use row::{Covers, Operands};
pub use row::{Detection, Runner};
pub use {javascript::NODE, python::PYTEST, python::UNITTEST, ruby::MINITEST};

use super::args::{Args, split};
use super::names::{is_test_dir, listed};
use super::paths::{exists, expand, file_name, is_whole_suite, markers, nearest, place};
use crate::{Action, Context, Invocation, Place, TestCall, Word, no_test, wrappers};

/// The options that stop any runner at a failure.
pub const FAIL_FAST: &str = "--bail --fail-fast --failfast -failfast";

/// A runner's command as it is being read. A row's `refine` may change it.
pub struct RunnerCall<'a> {
    row: &'a Runner,
    call: Invocation,
    args: Args,
    context: &'a Context<'a>,
    formats: &'static [&'static Format],
    targeted: bool,
    status_is_true: bool,
    several_suites: bool,
    /// Set by `refine`, where the operands do not simply name the places.
    places: Option<Vec<Place>>,
}

/// Every runner's row. Of two that know a command, the first decides.
pub fn runners() -> impl Iterator<Item = &'static Runner> {
    #[rustfmt::skip]
    let tables = [
        python::RUNNERS, javascript::RUNNERS, rust::RUNNERS, go::RUNNERS, jvm::RUNNERS, native::RUNNERS,
        ruby::RUNNERS, others::RUNNERS,
    ];
    tables.into_iter().flatten()
}

pub fn classify(call: &Invocation, context: &Context) -> Option<Action> {
    runners().find_map(|row| {
        let mut args = Args::of(call, row.commands, row.syntax)?;
        let variables = row.env.split_ascii_whitespace();
        for value in variables.filter_map(|name| call.var(name)) {
            args.options
                .extend(Args::parse(&split(&value.text), row.syntax).options);
        }
        let is_run = (row.needs.is_empty() || args.has(row.needs))
            && (row.goals.is_empty() || args.operands.iter().any(|goal| row.is_goal(&goal.text)));
        is_run.then(|| read(row, call, args, context))
    })
}

fn read(row: &Runner, call: &Invocation, mut args: Args, context: &Context) -> Action {
    if let Some(option) = args.find("--help --version").or(args.find(row.dry)) {
        return no_test(format!(
            "with `{}`, {} runs no tests",
            option.name, row.name
        ));
    }
    if listed(row.dry, args.first()) {
        return no_test(format!("`{} {}` runs no tests", row.name, args.first()));
    }
    if args.has(row.watch) || listed(row.watch, args.first()) {
        return no_test(format!("in watch mode, {} never gives a result", row.name));
    }
    if listed(row.verbs, args.first()) {
        args.operands.remove(0);
    }
    let mut variables = row.narrowing_env.split_ascii_whitespace();
    let narrowed_by_env =
        variables.any(|name| call.var(name).is_some_and(|it| !it.text.is_empty()));
    let mut run = RunnerCall {
        row,
        formats: row.formats,
        call: call.moved(args.values(row.dir)),
        targeted: narrowed_by_env || args.has(row.narrowing),
        status_is_true: !args.has(row.forgiving),
        several_suites: false,
        places: None,
        args,
        context,
    };
    if let Some(action) = row.refine.and_then(|refine| refine(&mut run)) {
        return action;
    }
    let places = run.places.take().unwrap_or_else(|| run.named_places());
    let passed_on = Args::parse(&run.args.rest, row.syntax);
    let fails_fast = |args: &Args| args.has(FAIL_FAST) || args.has(row.fail_fast);
    Action::Test(TestCall {
        status_is_true: run.status_is_true,
        several_suites: run.several_suites,
        coverage: run.args.has(row.coverage),
        fails_fast: fails_fast(&run.args) || fails_fast(&passed_on),
        ..TestCall::new(run.formats, Scope::full_if(!run.targeted), places)
    })
}

impl RunnerCall<'_> {
    fn place(&self, path: impl Into<PathBuf>, descends: bool) -> Place {
        place(path, self.row.language, descends)
    }

    /// The top of the project that the command runs in.
    fn project(&self) -> Option<PathBuf> {
        let dir = self.call.dir.as_ref()?;
        let top = nearest(dir, markers(self.row.language), self.context);
        Some(top.unwrap_or_else(|| dir.clone()))
    }

    /// The places that the operands name, or else the one where the command runs.
    fn named_places(&mut self) -> Vec<Place> {
        let mut operands = match self.row.operands {
            Operands::Goals => Vec::new(),
            Operands::Paths | Operands::Filters => self.args.operands.clone(),
        };
        if self.row.operands == Operands::Paths {
            operands.retain(|word| !self.is_value_of_unknown_option(word));
            let rest = Args::parse(&self.args.rest, self.row.syntax);
            self.targeted |= rest.has(self.row.narrowing);
            operands.extend(rest.operands);
        } else if self.row.operands == Operands::Filters {
            self.targeted |= !self.args.rest.is_empty();
        }
        let mut places = Vec::new();
        for word in &operands {
            match self.existing_paths(word) {
                Some(paths) => places.extend(paths.iter().map(|path| self.place_of(path))),
                None => {
                    places.extend(self.default_place());
                    self.targeted = true;
                }
            }
        }
        if operands.is_empty() {
            places.extend(self.default_place());
        }
        places.dedup();
        places
    }

    fn default_place(&mut self) -> Option<Place> {
        match self.row.covers {
            Covers::Project => Some(self.place(self.project()?, false)),
            Covers::Tree => Some(self.place(self.project()?, true)),
            Covers::Directory => Some(self.place_of(&self.call.dir.clone()?)),
        }
    }

    fn place_of(&mut self, path: &Path) -> Place {
        let language = self.row.language;
        let is_dir = self.context.files.is_dir(path);
        let is_build_file = listed("*.sln *.slnx *.??proj", file_name(path));
        self.targeted |= !is_build_file && !is_whole_suite(path, language, self.context);
        match path.parent() {
            Some(dir) if is_build_file => self.place(dir, !file_name(path).ends_with("proj")),
            _ => self.place(path, is_dir),
        }
    }

    /// The files that an operand names, less a suffix such as `::test_add` or `:12`.
    fn existing_paths(&self, word: &Word) -> Option<Vec<PathBuf>> {
        let drive = if Path::new(&word.text).has_root() {
            2
        } else {
            0
        };
        let suffix = word.text.match_indices(':').find(|(at, _)| *at >= drive);
        let text = suffix.map_or(&*word.text, |(at, _)| &word.text[..at]);
        // A pattern that stands for a whole directory names that directory.
        let is_whole = |dir: &str| {
            let takes_all = text
                .rsplit('/')
                .next()
                .is_some_and(|it| it.starts_with('*'));
            takes_all && (text.contains("**") || is_test_dir(file_name(Path::new(dir))))
        };
        let text = match text.split_once("/*") {
            Some((dir, _)) if is_whole(dir) => dir,
            _ => text,
        };
        let mut paths = expand(&self.call, &word.part(text), self.context)?;
        let foreign = wrappers::in_container(&self.call) && Path::new(text).has_root();
        // A path that is still to be made counts too: an earlier step of the line may write it.
        let plain_path = self.row.operands == Operands::Paths && text.contains('/');
        paths.retain(|path| !foreign && (plain_path || exists(path, self.context)));
        (!paths.is_empty() && !text.is_empty()).then_some(paths)
    }

    /// Whether `word` is the `4` of a plugin's `--workers 4`.
    fn is_value_of_unknown_option(&self, word: &Word) -> bool {
        let mut options = self.args.options.iter();
        options.any(|option| option.next.as_ref() == Some(&word.text))
            && !word.is_computed()
            && !word.text.contains(['/', '.', ':'])
            && self.existing_paths(word).is_none()
    }
}

/// The language of the runner that reports in just these formats.
pub fn language_of(formats: &[&'static Format]) -> Option<Language> {
    let mut rows = runners().filter(|row| !row.formats.is_empty());
    rows.find(|row| row.formats == formats)?.language
}

/// Whether some runner takes options or a choice of tests from this variable.
pub fn is_options_variable(name: &str) -> bool {
    name != "NODE_OPTIONS"
        && runners().any(|row| listed(row.env, name) || listed(row.narrowing_env, name))
}
