//! Pathspecs, placed in a work tree.

use std::cell::RefCell;
use std::path::Path;

use gix::glob::wildmatch::Mode;
use gix::pathspec::Search;
use sage_policy::RepoPath;
use sage_staging::{Form, MagicSignature, Pathspec, Pathspecs, Pattern};

use crate::location::canonical;

/// What a directory holds at this point of the line.
pub type Listing<'a> = &'a dyn Fn(&RepoPath) -> Vec<RepoPath>;

#[derive(Default)]
pub struct Matcher {
    /// Files and directories that hold every match.
    pub holders: Vec<RepoPath>,
    /// `None` if nothing matches but `file_names`.
    search: Option<RefCell<Search>>,
    file_names: Vec<RepoPath>,
}

impl Matcher {
    /// A pathspec that lies outside the work tree matches nothing.
    pub fn new(root: &Path, specs: &Pathspecs, listing: Listing) -> Self {
        let mut matcher = Self::default();
        let patterns = specs.0.iter().map(|spec| matcher.add(root, spec, listing));
        let patterns: Vec<_> = patterns.flatten().flatten().collect();
        if !patterns.iter().all(Pattern::is_excluded) {
            matcher.search = Search::from_specs(patterns, None, root)
                .ok()
                .map(RefCell::new);
        }
        matcher
    }

    pub fn matches(&self, path: &RepoPath) -> bool {
        let is_found = |search: &RefCell<Search>| {
            let (mut search, path) = (search.borrow_mut(), path.as_str().into());
            let found = search.pattern_matching_relative_path(path, None, &mut |_, _, _, _| true);
            found.is_some_and(|found| !found.is_excluded())
        };
        self.file_names.contains(path) || self.search.as_ref().is_some_and(is_found)
    }

    /// Notes what holds the matches of `spec`, and gives it as patterns from the root.
    fn add(&mut self, root: &Path, spec: &Pathspec, listing: Listing) -> Option<Vec<Pattern>> {
        let (fixed, wild) = spec.path().split_at(spec.fixed_part().len());
        let dir = spec.dir.as_deref().unwrap_or(root);
        // Git starts from where the directory really is.
        let dir = canonical(dir).unwrap_or_else(|| dir.to_owned());
        let fixed = place(root, &dir.join(fixed))?;
        let names_dir = spec.has(MagicSignature::MUST_BE_DIR);
        let magic = spec.pattern.signature - MagicSignature::MUST_BE_DIR;
        let literal = |path: &RepoPath| Pattern::from_literal(path.as_str().as_bytes(), magic);
        if spec.form == Form::ShellGlob {
            let mut found = expand(&fixed, wild, listing);
            found.retain(|path| !names_dir || !listing(path).is_empty());
            if !found.is_empty() {
                self.holders.extend(found.iter().cloned());
                return Some(found.iter().map(literal).collect());
            }
        }
        if !spec.pattern.is_excluded() {
            let folds = spec.has(MagicSignature::ICASE);
            (self.holders).push(if folds {
                RepoPath::root()
            } else {
                fixed.clone()
            });
        }
        if spec.form == Form::FileName {
            self.file_names.push(fixed);
            return None;
        }
        if wild.is_empty() {
            return Some(vec![literal(&fixed)]);
        }
        // The directory is no pattern, though it may be named `[id]`.
        let mut escaped = fixed.as_str().to_owned();
        for special in ["\\", "*", "?", "["] {
            escaped = escaped.replace(special, &format!("\\{special}"));
        }
        let glob = RepoPath::new(escaped).join(wild);
        let mut glob = Pattern::from_literal(glob.as_str().as_bytes(), spec.pattern.signature);
        glob.search_mode = spec.pattern.search_mode;
        // Git tries a pattern as a plain name too.
        Some(vec![literal(&fixed.join(wild)), glob])
    }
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
