//! The ignore rules that a line adds ahead of its commit.

use std::path::Path;

use gix::glob::pattern::Case;
use gix::ignore::Search;
use sage_policy::RepoPath;

#[derive(Default)]
pub struct Ignores(Search);

impl Ignores {
    /// `rules` are lines of a `.gitignore` in `dir`.
    pub fn add(&mut self, dir: &RepoPath, rules: &str) {
        let (file, root) = (dir.join(".gitignore"), Some(Path::new("")));
        // Rules that cannot be read ignore nothing.
        let _ = (self.0).add_patterns_buffer(rules.as_bytes(), file.as_str(), root, <_>::default());
    }

    /// As in git, no rule brings back a file whose directory is ignored.
    pub fn hide(&self, file: &RepoPath) -> bool {
        let is_ignored = |path: RepoPath| {
            let (name, is_dir) = (path.as_str().into(), Some(path != *file));
            let rule = (self.0).pattern_matching_relative_path(name, is_dir, Case::Sensitive);
            !path.is_root() && rule.is_some_and(|rule| !rule.pattern.is_negative())
        };
        !self.0.patterns.is_empty() && file.ancestors().any(is_ignored)
    }
}
