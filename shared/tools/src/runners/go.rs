//! Which modules a Go command tests. A pattern never enters a nested module.

use std::path::{Path, PathBuf};

use super::Reading;
use crate::args::{Args, split};
use crate::paths::{join, nearest, walk};
use crate::{Action, Context, Word};
use crate::{names, no_test};

pub fn refine(reading: &mut Reading) -> Option<Action> {
    // gotestsum hands what follows `--` to `go test`.
    let passed_on = Args::parse(&reading.args.rest, reading.row.syntax);
    if let Some(option) = passed_on.find(reading.row.dry) {
        return Some(no_test(format!("with `{}`, no test runs", option.name)));
    }
    reading.targeted |= passed_on.has(reading.row.narrowing);
    let mut patterns = [reading.args.operands.clone(), passed_on.operands].concat();
    patterns.extend(
        reading
            .args
            .values("--packages")
            .flat_map(|list| split(&list.text)),
    );
    if patterns.is_empty() {
        let all = names::tool(&reading.call) == "gotestsum" && reading.args.rest.is_empty();
        patterns.push(Word::literal(if all { "./..." } else { "." }));
    }
    let context = reading.context;
    let here = reading.call.dir.clone()?;
    let mut places = Vec::new();
    let mut whole = false;
    for pattern in &patterns {
        // `$(go list ./...)` is the usual way to spell the pattern in it.
        let text = pattern
            .text
            .trim_start_matches("$(go list ")
            .trim_end_matches(')');
        let (package, recursive) = text
            .strip_suffix("...")
            .map_or((text, false), |it| (it, true));
        let dir = package_dir(package, &here, context);
        let module = nearest(dir.as_ref().unwrap_or(&here), "go.mod", context);
        whole |= dir.as_ref().is_some_and(|dir| {
            module.as_ref().is_none_or(|module| module == dir)
                && (recursive || is_only_suite(dir, context))
        });
        places.push(reading.place(dir.unwrap_or_else(|| here.clone()), false));
    }
    reading.targeted |= !whole;
    reading.places = Some(places);
    None
}

/// The directory of a package that is named by a relative path or by its import path.
fn package_dir(package: &str, here: &Path, context: &Context) -> Option<PathBuf> {
    if package.starts_with(['.', '/']) {
        return Some(join(here, package));
    }
    let module = nearest(here, "go.mod", context)?;
    let text = context.files.read(&module.join("go.mod"))?;
    let name = text.lines().find_map(|line| line.strip_prefix("module "))?;
    let rest = package.strip_prefix(name.trim())?;
    Some(join(&module, rest.trim_start_matches('/')))
}

fn is_only_suite(dir: &Path, context: &Context) -> bool {
    let has_tests = |dir: &PathBuf| {
        context
            .files
            .list(dir)
            .iter()
            .any(|it| it.ends_with("_test.go"))
    };
    !walk(dir, context).iter().skip(1).any(has_tests)
}
