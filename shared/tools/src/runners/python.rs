//! What Python's runners cover.

use std::path::{Path, PathBuf};

use super::Reading;
use crate::paths::{data, exists, glob, ini_value, join, strings};
use crate::{Action, Context, Word};

/// Follows `testpaths`, which says what the whole suite is.
pub fn pytest(reading: &mut Reading) -> Option<Action> {
    let dir = reading.call.dir.clone()?;
    let suite = test_paths(&dir, reading.context);
    let operands = reading.args.all_operands();
    let named: Vec<_> = operands
        .iter()
        .filter_map(|word| reading.call.path(word))
        .collect();
    let names_suite = named.len() == suite.len() && suite.iter().all(|path| named.contains(path));
    if !suite.is_empty() && (operands.is_empty() || names_suite) {
        let mut places = vec![reading.place(dir, false)];
        places.extend(suite.into_iter().map(|path| reading.place(path, true)));
        reading.places = Some(places);
    }
    None
}

fn test_paths(dir: &Path, context: &Context) -> Vec<PathBuf> {
    let ini =
        |file, section| ini_value(&context.files.read(&dir.join(file))?, section, "testpaths");
    let pyproject = || {
        let pytest = &data(&dir.join("pyproject.toml"), context)["tool"]["pytest"];
        let paths = pytest
            .pointer("/ini_options/testpaths")
            .or(pytest.get("testpaths"))?;
        Some(strings(paths).join(" "))
    };
    let listed = ini("pytest.ini", "pytest")
        .or_else(pyproject)
        .or_else(|| ini("tox.ini", "pytest"))
        .or_else(|| ini("setup.cfg", "tool:pytest"))
        .unwrap_or_default();
    listed
        .split_whitespace()
        .flat_map(|path| glob(&join(dir, path), context))
        .collect()
}

/// Turns `discover`'s start directory and dotted names into paths.
pub fn unittest(reading: &mut Reading) -> Option<Action> {
    let args = &mut reading.args;
    let mut pattern = args.value("-p --pattern").cloned();
    if args.first() == "discover" {
        pattern = pattern.or(args.operands.get(2).cloned());
        args.operands = args.operands.get(1).cloned().into_iter().collect();
    }
    args.operands
        .extend(args.value("-s --start-directory").cloned());
    let usual = ["test*.py", "test_*.py", "*_test.py", "*test*.py", "*.py"];
    reading.targeted |= pattern.is_some_and(|pattern| !usual.contains(&pattern.text.as_str()));
    name_modules(reading);
    None
}

/// Starts from the directory of `manage.py`, wherever that is called from.
pub fn django(reading: &mut Reading) -> Option<Action> {
    let script = reading.call.words.first()?;
    if script.text.ends_with("manage.py") {
        reading.call.dir = reading.call.path(script)?.parent().map(Path::to_owned);
    }
    name_modules(reading);
    None
}

/// Replaces each `package.module.Class` by the path of its module.
fn name_modules(reading: &mut Reading) {
    let Some(dir) = &reading.call.dir else { return };
    for word in &mut reading.args.operands {
        if exists(&join(dir, &word.text), reading.context) {
            continue;
        }
        let dotted = word.text.replace('.', "/");
        let mut modules = Path::new(&dotted)
            .ancestors()
            .map(|path| format!("{}.py", path.display()));
        if let Some(file) = modules.find(|file| reading.context.files.is_file(&dir.join(file))) {
            *word = Word::literal(file);
        }
    }
}
