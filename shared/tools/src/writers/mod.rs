//! Commands that are known to write or delete files, and which files those are.

mod documents;
mod inline;
mod table;

use std::path::{Path, PathBuf};

pub(super) use inline::written_by_code;
use table::{Target, WRITERS, Writer};

use super::args::Args;
use super::names::{listed, tool};
use super::paths::{exists, expand, file_name, join, nearest};
use crate::{Action, Context, Invocation, Word, Written, unknown};

/// The starts of computed paths that lie outside any project.
const TEMPORARY: &str = "$TMP* ${TMP* $TEMP* ${TEMP* $RUNNER_TEMP* $(mktemp* `mktemp*";

pub fn classify(call: &Invocation, context: &Context) -> Option<Action> {
    WRITERS.iter().find_map(|row| {
        let args = Args::of(call, row.commands, row.syntax)?;
        let asked = row.when.is_empty() || args.has(row.when);
        if args.has(row.unless) || args.has("--help --version") {
            return Some(Action::Quiet);
        }
        asked.then(|| effect(row, &call.moved(args.values(row.dir)), &args, context))?
    })
}

fn effect(row: &Writer, call: &Invocation, args: &Args, context: &Context) -> Option<Action> {
    let mut operands = args.all_operands();
    let targets = match row.target {
        Target::Anything => return Some(Action::Write(Written::Anything)),
        Target::Operands => operands,
        Target::AfterScript(script_options) => {
            // BSD sed takes the backup suffix as a word of its own.
            operands.retain(|word| !word.text.is_empty() && !listed(".bak .orig", &word.text));
            let skipped = usize::from(!args.has(script_options));
            operands.into_iter().skip(skipped).collect()
        }
        Target::Value(options) => {
            Vec::from_iter(args.values(options).filter(|it| it.text != "-").cloned())
        }
        Target::Assigned(key) => {
            let values = operands.iter().filter_map(Word::assignment);
            Vec::from_iter(values.filter_map(|(name, value)| (name == key).then_some(value)))
        }
        Target::Missing => {
            let is_missing =
                |word: &Word| call.path(word).is_some_and(|path| !exists(&path, context));
            operands.retain(|word| word.kind == crate::WordKind::Literal && is_missing(word));
            operands
        }
        Target::Directory => vec![Word::literal(".")],
        Target::Copies => destinations(call, args, context),
        Target::Moves => {
            operands.truncate(operands.len().saturating_sub(usize::from(!args.has(INTO))));
            let sources = operands
                .iter()
                .flat_map(|word| filled_from(word, word, call, context));
            sources.chain(destinations(call, args, context)).collect()
        }
        Target::Manifests { files, bare } => {
            if operands.is_empty() && !bare {
                return None;
            }
            let dir = call.dir.as_ref()?;
            let dir = nearest(dir, files, context).unwrap_or_else(|| dir.clone());
            let paths = files.split_ascii_whitespace().map(|file| dir.join(file));
            return Some(Action::Write(Written::Paths(paths.collect())));
        }
        Target::Patched => match patched(call, &operands) {
            Some(targets) => targets,
            None => return Some(Action::Write(Written::Anything)),
        },
        Target::Removed => {
            let paths = operands.iter().map(|word| {
                expand(call, word, context).or_else(|| is_temporary(word).then(Vec::new))
            });
            let paths: Option<Vec<_>> = paths.collect();
            return Some(
                paths.map_or_else(|| unknown(call), |paths| Action::Remove(paths.concat())),
            );
        }
    };
    Some(written(call, &targets, context))
}

/// The action of writing the files that `targets` name.
pub fn written(call: &Invocation, targets: &[Word], context: &Context) -> Action {
    let paths = targets
        .iter()
        .map(|word| expand(call, word, context).or_else(|| bounded(call, word)));
    let Some(paths) = paths.collect::<Option<Vec<_>>>() else {
        return Action::Write(Written::Anything);
    };
    let mut paths = paths.concat();
    paths.retain(|path| !path.starts_with("/dev"));
    if paths.is_empty() {
        Action::Quiet
    } else {
        Action::Write(Written::Paths(paths))
    }
}

fn is_temporary(word: &Word) -> bool {
    listed(TEMPORARY, &word.text) || listed("/tmp/* /var/tmp/* /dev/*", &word.text)
}

/// What holds a computed path: the directory that it starts with, or just the documents in there.
fn bounded(call: &Invocation, word: &Word) -> Option<Vec<PathBuf>> {
    if is_temporary(word) {
        return Some(Vec::new());
    }
    let literal = word.text.split(['$', '`', '{']).next()?;
    let dir = literal.rsplit_once('/').map(|(dir, _)| dir);
    let holder = match (
        dir.filter(|dir| !dir.is_empty()),
        documents::pattern_of(word),
    ) {
        (dir, Some(pattern)) => format!("{}/{pattern}", dir.unwrap_or(".")),
        (dir, None) => dir?.to_owned(),
    };
    Some(vec![call.path(&Word::literal(holder))?])
}

const INTO: &str = "-t --target-directory";

/// Where `cp`, `mv` or `ln` put each source.
fn destinations(call: &Invocation, args: &Args, context: &Context) -> Vec<Word> {
    let mut sources = args.all_operands();
    let alone = (sources.len() == 1 && tool(call) == "ln").then(|| Word::literal("."));
    let named = args.value(INTO).cloned().or(alone);
    let Some(target) = named.or_else(|| sources.pop()) else {
        return Vec::new();
    };
    let dir = call
        .path(&target)
        .filter(|path| context.files.is_dir(path) && !args.has("-T"));
    let named = |source: &Word| {
        // `dir/.`, and rsync's `dir/`, stand for whatever is in it.
        let contents =
            source.text.ends_with("/.") || source.text.ends_with('/') && tool(call) == "rsync";
        expand(call, source, context).filter(|_| !contents)
    };
    let literal = |path: &Path| Word::literal(path.to_string_lossy());
    let each = sources.iter().map(named).collect::<Option<Vec<_>>>();
    match (dir, each, &sources[..]) {
        (Some(dir), Some(each), _) => {
            let inside = |source: &PathBuf| {
                let copy = literal(&join(&dir, file_name(source)));
                filled_from(&copy, &literal(source), call, context)
            };
            each.concat().iter().flat_map(inside).collect()
        }
        (_, _, [source]) => filled_from(&target, source, call, context),
        _ => vec![target],
    }
}

/// `target`, or its files one by one where they are those of a directory of documents.
fn filled_from(target: &Word, source: &Word, call: &Invocation, context: &Context) -> Vec<Word> {
    let files = call
        .path(source)
        .and_then(|dir| documents::all_in(&dir, context));
    let inside = |file: &PathBuf| target.part(&format!("{}/{}", target.text, file.display()));
    files.map_or_else(
        || vec![target.clone()],
        |files| files.iter().map(inside).collect(),
    )
}

/// The files that a patch names, if its text is on the line.
fn patched(call: &Invocation, operands: &[Word]) -> Option<Vec<Word>> {
    let first = operands.first();
    if let ("patch", Some(file)) = (tool(call), first) {
        return Some(vec![file.clone()]);
    }
    let text = call.stdin.as_ref().or(first.map(|word| &word.text))?;
    let headers = [
        "*** Add File: ",
        "*** Update File: ",
        "*** Delete File: ",
        "*** Move to: ",
        "+++ b/",
        "--- a/",
    ];
    let named = text
        .lines()
        .filter_map(|line| headers.iter().find_map(|it| line.strip_prefix(it)));
    let files: Vec<_> = named
        .filter_map(|name| name.split('\t').next())
        .map(Word::literal)
        .collect();
    (!files.is_empty()).then_some(files)
}
