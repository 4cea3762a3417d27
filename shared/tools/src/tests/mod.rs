//! The tables, read through whole lines against made-up projects.

mod closing;
mod docs;
#[cfg(unix)]
mod lines;
mod others;
#[cfg(unix)]
mod powershell;
mod runners;
mod scripts;
mod unknown;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use sage_policy::Scope;

use crate::{Action, CommandKind, Context, Files, LineEnd, Place, Written, read_line};

const ROOT: &str = "/repo";

/// Files in memory, which count how often they are asked about.
#[derive(Default)]
struct Tree {
    files: BTreeMap<PathBuf, String>,
    touched: Cell<usize>,
}

impl Tree {
    fn of(files: &[(&str, &str)]) -> Self {
        let file = |(path, text): &(&str, &str)| (Path::new(ROOT).join(path), text.to_string());
        Self {
            files: files.iter().map(file).collect(),
            ..Self::default()
        }
    }
}

impl Files for Tree {
    fn read(&self, path: &Path) -> Option<String> {
        self.touched.update(|count| count + 1);
        self.files.get(path).cloned()
    }

    fn is_file(&self, path: &Path) -> bool {
        self.read(path).is_some()
    }

    fn is_dir(&self, path: &Path) -> bool {
        !self.list(path).is_empty()
    }

    fn list(&self, dir: &Path) -> Vec<String> {
        self.touched.update(|count| count + 1);
        let inside = self
            .files
            .keys()
            .filter_map(|path| path.strip_prefix(dir).ok()?.iter().next());
        let names: BTreeSet<_> = inside
            .map(|name| name.to_string_lossy().into_owned())
            .collect();
        names.into_iter().collect()
    }
}

/// A line that ran to its end, with all of its output in view.
fn ended(status: i32, output: &str) -> LineEnd<'_> {
    LineEnd {
        output,
        start_cut: false,
        end_cut: false,
        status: Some(status),
        killed: false,
        is_stale: &|_| false,
    }
}

fn shown(path: &Path) -> String {
    match path
        .strip_prefix(ROOT)
        .unwrap_or(path)
        .to_string_lossy()
        .replace('\\', "/")
    {
        path if path.is_empty() => ".".into(),
        path => path,
    }
}

/// The last step of `line` in a few words. A place is `path`, or `path/**` if it descends; a
/// leading `*:` reaches every language, and a closing `?` says that status 0 proves nothing.
fn describe(line: &str, context: &Context) -> String {
    let steps = read_line(line, Path::new(ROOT), context, &|_, _| None)
        .unwrap()
        .steps;
    describe_step(steps.last().unwrap())
}

fn describe_step(step: &crate::Step) -> String {
    let CommandKind::Tool(action) = &step.kind else {
        return "not a tool".into();
    };
    let list = |paths: &[PathBuf]| {
        paths
            .iter()
            .map(|it| shown(it))
            .collect::<Vec<_>>()
            .join(" ")
    };
    match action {
        Action::Test(test) => {
            let place = |place: &Place| {
                let any = if place.language.is_none() { "*:" } else { "" };
                format!(
                    " {any}{}{}",
                    shown(&place.path),
                    if place.descends { "/**" } else { "" }
                )
            };
            let scope = if test.scope == Scope::Full {
                "full"
            } else {
                "targeted"
            };
            let doubt = if test.status_is_true && step.decides_status {
                ""
            } else {
                " ?"
            };
            format!(
                "{scope}{}{doubt}",
                test.places.iter().map(place).collect::<String>()
            )
        }
        Action::NoTest(_) => "no test".into(),
        Action::Format => "format".into(),
        Action::Write(Written::Anything) => "write anything".into(),
        Action::Write(Written::Paths(paths)) => format!("write {}", list(paths)),
        Action::Remove(paths) => format!("remove {}", list(paths)),
        Action::Quiet => "quiet".into(),
        Action::Unknown {
            looks_like_tests: true,
        } => "unknown tests".into(),
        Action::Unknown { .. } => "unknown".into(),
    }
}

/// Checks lines of the form `COMMAND => DESCRIPTION`, and reports all that differ.
#[track_caller]
fn check_in(context: &Context, cases: &str) {
    let mut wrong = String::new();
    for case in cases.lines().map(str::trim).filter(|case| !case.is_empty()) {
        let (line, expected) = case.rsplit_once(" => ").unwrap();
        let found = describe(&line.replace('⏎', "\n"), context);
        if found != expected {
            wrong += &format!("{line} => {found}, not {expected}\n");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[track_caller]
fn check(files: &[(&str, &str)], cases: &str) {
    check_in(&Context::new(&Tree::of(files), Path::new(ROOT)), cases);
}
