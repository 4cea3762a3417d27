//! Pathspecs, placed in a work tree.

use std::path::Path;

use gix::glob::wildmatch::Mode;
use sage_policy::{Pathspec, Pathspecs, RepoPath, Wildcards};

use crate::location::canonical;

/// What a directory holds at this point of the line.
pub type Listing<'a> = &'a dyn Fn(&RepoPath) -> Vec<RepoPath>;

pub struct Matcher {
    including: Vec<Pattern>,
    excluding: Vec<Pattern>,
}

struct Pattern {
    /// The part with no wildcard.
    fixed: RepoPath,
    /// The rest, from `fixed` on. Empty if there is none.
    wild: String,
    mode: Mode,
    descends: bool,
}

impl Matcher {
    /// A pathspec that lies outside the work tree matches nothing.
    pub fn new(root: &Path, specs: &Pathspecs, listing: Listing) -> Self {
        let patterns = |excludes| {
            let specs = specs.0.iter().filter(|spec| spec.excludes == excludes);
            specs
                .flat_map(|spec| patterns(root, spec, listing).unwrap_or_default())
                .collect()
        };
        Self {
            including: patterns(false),
            excluding: patterns(true),
        }
    }

    pub fn matches(&self, path: &RepoPath) -> bool {
        let matches = |pattern: &Pattern| pattern.matches(path);
        self.including.iter().any(matches) && !self.excluding.iter().any(matches)
    }

    /// Files and directories that hold every match.
    pub fn holders(&self) -> impl Iterator<Item = RepoPath> {
        self.including
            .iter()
            .map(|pattern| match pattern.mode.contains(Mode::IGNORE_CASE) {
                true => RepoPath::root(),
                false => pattern.fixed.clone(),
            })
    }
}

fn patterns(root: &Path, spec: &Pathspec, listing: Listing) -> Option<Vec<Pattern>> {
    let fixed = spec.fixed_part();
    let wild = spec.pattern[fixed.len()..].to_owned();
    let dir = spec.dir.as_deref().unwrap_or(root);
    // Git starts from where the directory really is.
    let dir = canonical(dir).unwrap_or_else(|| dir.to_owned());
    let fixed = place(root, &dir.join(fixed))?;
    let mut mode = Mode::empty();
    mode.set(Mode::IGNORE_CASE, spec.ignores_case);
    mode.set(
        Mode::NO_MATCH_SLASH_LITERAL,
        spec.wildcards == Wildcards::Glob,
    );
    if spec.wildcards == Wildcards::Shell {
        let found = expand(&fixed, &wild, listing);
        if !found.is_empty() {
            let literal = |fixed| Pattern {
                fixed,
                wild: String::new(),
                mode,
                descends: true,
            };
            return Some(found.into_iter().map(literal).collect());
        }
    }
    let descends = spec.wildcards != Wildcards::FileName;
    Some(vec![Pattern {
        fixed,
        wild,
        mode,
        descends,
    }])
}

/// The paths that a shell finds for `pattern` in `dir`. `**` descends, as it does in zsh; what bash
/// finds by default is among that.
pub fn expand(dir: &RepoPath, pattern: &str, listing: Listing) -> Vec<RepoPath> {
    let mut found = vec![dir.clone()];
    let visible = |dir: &RepoPath, part: &str| {
        let mut paths = listing(dir);
        paths.retain(|path| part.starts_with('.') || !path.name().starts_with('.'));
        paths
    };
    for part in pattern.split('/').filter(|part| !["", "."].contains(part)) {
        if part == "**" {
            let mut done = 0;
            while let Some(dir) = found.get(done) {
                found.extend(visible(dir, part));
                done += 1;
            }
        } else {
            found = found.iter().flat_map(|dir| visible(dir, part)).collect();
            found.retain(|path| {
                gix::glob::wildmatch(part.into(), path.name().into(), Mode::empty())
            });
        }
    }
    if pattern.ends_with('/') {
        found.retain(|path| !listing(path).is_empty());
    }
    found
}

/// `path` as seen from `root`, even if it gets there through a symlink.
pub fn place(root: &Path, path: &Path) -> Option<RepoPath> {
    RepoPath::within(root, path).or_else(|| {
        let path = RepoPath::normalize(path);
        let ancestors: Vec<_> = path.ancestors().collect();
        ancestors.into_iter().rev().find_map(|start| {
            RepoPath::within(
                root,
                &canonical(start)?.join(path.strip_prefix(start).ok()?),
            )
        })
    })
}

impl Pattern {
    fn matches(&self, path: &RepoPath) -> bool {
        if !self.descends {
            return *path == self.fixed;
        }
        let Some(rest) = self.beneath(path.as_str(), self.fixed.as_str()) else {
            return false;
        };
        // Git tries a pattern as a plain name first, so `[id].js` names that file.
        self.beneath(rest, self.wild.trim_end_matches('/'))
            .is_some()
            || !rest.is_empty()
                && gix::glob::wildmatch(self.wild.as_str().into(), rest.into(), self.mode)
    }

    /// What follows `dir` in `path`, if `path` is `dir` or lies in it.
    fn beneath<'a>(&self, path: &'a str, dir: &str) -> Option<&'a str> {
        let (start, rest) = path.split_at_checked(dir.len())?;
        let folds = self.mode.contains(Mode::IGNORE_CASE);
        if start != dir && !(folds && start.eq_ignore_ascii_case(dir)) {
            None
        } else if dir.is_empty() || rest.is_empty() {
            Some(rest)
        } else {
            rest.strip_prefix('/')
        }
    }
}
