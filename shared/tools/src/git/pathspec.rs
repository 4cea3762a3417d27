//! Words as pathspecs, by `gitglossary(7)`.

use std::path::Path;

use sage_policy::{Pathspec, Pathspecs, Wildcards};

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
        let mut exact = !options.has_any(&["patch", "interactive"]);
        if options.has("pathspec-from-file") {
            exact = false;
            specs.push(Pathspec::everything());
        }
        for word in words {
            let (spec, is_exact) = pathspec(git, word);
            exact &= is_exact;
            if is_exact || !spec.excludes {
                specs.push(spec);
            }
        }
        // Exclusions alone are taken from the whole work tree.
        if !words.is_empty() && specs.iter().all(|spec| spec.excludes) {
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
        let holders = specs.iter().filter(|spec| !spec.excludes).map(|spec| {
            let is_placed = spec.dir.is_some() && !spec.ignores_case;
            is_placed.then(|| git.resolve((spec.fixed_part(), WordKind::Literal)))?
        });
        let holders: Option<_> = holders.collect();
        holders.map_or(Written::Anything, Written::Paths)
    }
}

/// A pathspec that matches all that `word` can, and whether it matches no more than that.
fn pathspec(git: &Globals, word: &Word) -> (Pathspec, bool) {
    let mut spec = Pathspec::literal(git.dir.clone(), "");
    spec.ignores_case = git.chooses("--icase-pathspecs", "GIT_ICASE_PATHSPECS");
    let (magic, pattern) = if git.chooses("--literal-pathspecs", "GIT_LITERAL_PATHSPECS") {
        (vec!["literal"], word.text.as_str())
    } else {
        split_magic(&word.text)
    };
    if git.chooses("--glob-pathspecs", "GIT_GLOB_PATHSPECS") {
        spec.wildcards = Wildcards::Glob;
    } else if !git.chooses("--noglob-pathspecs", "GIT_NOGLOB_PATHSPECS") {
        spec.wildcards = Wildcards::Git;
    }
    let mut exact = true;
    for name in &magic {
        match *name {
            "top" => spec.dir = None,
            "exclude" => spec.excludes = true,
            "icase" => spec.ignores_case = true,
            "literal" => spec.wildcards = Wildcards::None,
            "glob" => spec.wildcards = Wildcards::Glob,
            _ => exact = false,
        }
    }
    spec.pattern = pattern.to_owned();
    let is_absolute = Path::new(pattern).has_root();
    if git.dir.is_none() && !is_absolute && !magic.contains(&"top") {
        spec.pattern.clear();
        return (spec, false);
    }
    match word.kind {
        WordKind::Computed => {
            spec.pattern = known_directory(pattern).to_owned();
            spec.dir = spec.dir.filter(|_| !spec.pattern.is_empty());
            exact = false;
        }
        // The shell finds no file that begins with magic, and after `-C` it looks elsewhere.
        WordKind::Glob
            if !word.text.starts_with(':') && (is_absolute || git.dir == git.call.dir) =>
        {
            spec.wildcards = Wildcards::Shell;
        }
        _ => {}
    }
    (spec, exact)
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

/// The magic words of `:(top,icase)x` or `:/!x`, and the pattern.
fn split_magic(text: &str) -> (Vec<&str>, &str) {
    let Some(rest) = text.strip_prefix(':') else {
        return (Vec::new(), text);
    };
    if let Some((magic, pattern)) = rest.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
        let names = magic.split(',').filter(|name| !name.is_empty());
        return (names.collect(), pattern);
    }
    let pattern = rest.trim_start_matches(['/', '!', '^']);
    let signs = rest[..rest.len() - pattern.len()].chars();
    let magic = signs.map(|sign| if sign == '/' { "top" } else { "exclude" });
    let pattern = pattern.strip_prefix(':').unwrap_or(pattern);
    (magic.collect(), pattern)
}

/// Whether `word` can only be a path. Any other may name a branch as well as a file.
pub fn cannot_be_revision(word: &Word) -> bool {
    let text = word.text.as_str();
    word.kind != WordKind::Computed
        && (text.starts_with(['.', '/', ':']) && !text.starts_with("...")
            || text.ends_with('/')
            || text.contains(['*', '?', '[', '\\']))
}
