//! Words as pathspecs, by `gitglossary(7)`.

use std::path::Path;

use sage_staging::{Defaults, Form, MagicSignature, Pathspec, Pathspecs, Pattern, SearchMode};

use super::globals::Globals;
use super::options::Options;
use crate::{Word, WordKind, Written};

/// The paths that a command is given.
pub struct Named {
    /// All that it may reach.
    pub paths: Pathspecs,
    /// False if it may reach fewer: some are computed, read from a file or picked by hand.
    pub exact: bool,
}

impl Named {
    pub fn read(git: &Globals, options: &Options, words: &[&Word]) -> Self {
        let mut specs = Vec::new();
        let mut exact = !options.has("patch interactive");
        if options.has("pathspec-from-file") {
            exact = false;
            specs.push(Pathspec::everything());
        }
        for word in words {
            let (spec, is_exact) = pathspec(git, word);
            exact &= is_exact;
            if is_exact || !spec.pattern.is_excluded() {
                specs.push(spec);
            }
        }
        // Exclusions alone are taken from the whole work tree.
        if !words.is_empty() && specs.iter().all(|spec| spec.pattern.is_excluded()) {
            specs.push(Pathspec::everything());
        }
        let paths = Pathspecs(specs);
        Self { paths, exact }
    }

    pub fn is_empty(&self) -> bool {
        self.paths.0.is_empty()
    }

    pub fn or_everything(self) -> Pathspecs {
        if self.is_empty() {
            Pathspecs::everything()
        } else {
            self.paths
        }
    }

    /// The files and directories that hold all of these paths.
    pub fn written(self, git: &Globals) -> Written {
        let specs = self.or_everything().0;
        let holders = specs
            .iter()
            .filter(|spec| !spec.pattern.is_excluded())
            .map(|spec| {
                let is_placed = spec.dir.is_some() && !spec.has(MagicSignature::ICASE);
                is_placed.then(|| git.resolve((spec.fixed_part(), WordKind::Literal)))?
            });
        let holders: Option<_> = holders.collect();
        holders.map_or(Written::Anything, Written::Paths)
    }
}

/// A pathspec that matches all that `word` can, and whether it matches no more than that.
fn pathspec(git: &Globals, word: &Word) -> (Pathspec, bool) {
    let Ok(pattern) = Pattern::from_bytes(word.text.as_bytes(), defaults(git)) else {
        return (Pathspec::everything(), false);
    };
    let from_top = pattern.signature.contains(MagicSignature::TOP);
    let dir = git.dir.clone().filter(|_| !from_top);
    let form = Form::Plain;
    let mut spec = Pathspec { dir, pattern, form };
    let is_absolute = Path::new(spec.path()).has_root();
    let is_placed = git.dir.is_some() || is_absolute || from_top;
    if !is_placed || word.kind == WordKind::Computed {
        let known = Some(known_directory(spec.path())).filter(|_| is_placed);
        let known = known.unwrap_or_default().to_owned();
        spec.dir.take_if(|_| known.is_empty());
        spec.pattern = Pattern::from_literal(known.as_bytes(), spec.pattern.signature);
        return (spec, false);
    }
    // The shell finds no file that begins with magic, and after `-C` it looks elsewhere.
    let shell_finds = !word.text.starts_with(':') && (is_absolute || git.dir == git.call.dir);
    if word.kind == WordKind::Glob && shell_finds {
        spec.form = Form::ShellGlob;
    }
    let exact = spec.pattern.attributes.is_empty();
    (spec, exact)
}

fn defaults(git: &Globals) -> Defaults {
    let mut defaults = Defaults::default();
    let folds = git.chooses("--icase-pathspecs", "GIT_ICASE_PATHSPECS");
    defaults.signature.set(MagicSignature::ICASE, folds);
    defaults.literal = git.chooses("--literal-pathspecs", "GIT_LITERAL_PATHSPECS");
    if git.chooses("--glob-pathspecs", "GIT_GLOB_PATHSPECS") {
        defaults.search_mode = SearchMode::PathAwareGlob;
    } else if git.chooses("--noglob-pathspecs", "GIT_NOGLOB_PATHSPECS") {
        defaults.search_mode = SearchMode::Literal;
    }
    defaults
}

/// `docs/` of `docs/$name.md`. Nothing, unless the text plainly begins with a directory.
fn known_directory(text: &str) -> &str {
    let known = &text[..text
        .find(['$', '`', '{', '<', '~', '*', '?', '['])
        .unwrap_or(0)];
    match known.rfind('/') {
        Some(slash) if !text[slash..].contains("..") && !Path::new(text).has_root() => {
            Some(&known[..=slash])
                .filter(|dir| *dir != "./")
                .unwrap_or("")
        }
        _ => "",
    }
}

/// Whether `word` can only be a path. Any other may name a branch as well as a file.
pub fn cannot_be_revision(word: &Word) -> bool {
    let text = word.text.as_str();
    word.kind != WordKind::Computed
        && (text.starts_with(['.', '/', ':']) && !text.starts_with("...")
            || text.ends_with('/')
            || text.contains(['*', '?', '[', '\\']))
}
