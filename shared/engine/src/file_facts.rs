//! What the rules may ask about the files on disk, beyond their ids.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use sage_policy::{
    Check, Content, Diff, FileFacts, Finding, Language, Millis, RepoFacts, RepoPath,
};
use sage_project::Disk;
use sage_tools::Files;

use crate::parsers;
use crate::repo_view::RepoView;
use crate::workspace::resolve;

/// A file's times come from a clock that ticks, and so lag by up to this much.
const TICK: Millis = 4;
/// The same on a disk that keeps whole seconds.
const COARSE_TICK: Millis = 2000;

impl FileFacts for RepoView<'_> {
    fn text(&self, path: &RepoPath) -> Option<String> {
        Disk.read(&path.on_disk(&self.workspace.root))
    }

    fn base_text(&self, path: &RepoPath) -> Option<String> {
        let Content::Blob(id) = self.base_content(path) else {
            return None;
        };
        self.workspace.repo().ok()?.text(&id).ok()
    }

    fn last_changed(&self, path: &RepoPath) -> Option<RangeInclusive<Millis>> {
        let (seconds, nanos) =
            change_time(&fs::symlink_metadata(path.on_disk(&self.workspace.root)).ok()?)?;
        let time = seconds * 1000 + nanos / 1_000_000;
        Some(time..=time + if nanos == 0 { COARSE_TICK } else { TICK })
    }

    fn audit(&self, changes: &Diff) -> Vec<Finding> {
        parsers::audit(self.workspace, changes)
    }

    fn is_same_code(&self, path: &RepoPath, a: &Content, b: &Content) -> bool {
        self.same_code.holds(self.workspace, path, a, b)
    }

    fn link_to_main_checkout(&self, run: &Check) -> Option<String> {
        let (root, main) = (&self.workspace.root, self.workspace.main_root());
        if root == main {
            return None;
        }
        let is_mains_code = |path: &Path| {
            let is_installed =
                |part: &std::ffi::OsStr| part == "node_modules" || part == "site-packages";
            path.starts_with(main) && !path.starts_with(root) && !path.iter().any(is_installed)
        };
        let speaks = |language| {
            run.reach
                .iter()
                .any(|it| it.language.is_none_or(|it| it == language))
        };
        let dir = run.dir.on_disk(root);
        let editable = || {
            let venv = venv_of(run, &dir, main)?;
            editable_installs(&venv)
                .find(|file| paths_in(file).iter().any(|path| is_mains_code(path)))
        };
        let linked = || {
            let mut modules = dir.ancestors().map(|dir| dir.join("node_modules"));
            packages(&modules.find(|it| it.is_dir())?)
                .find(|it| it.is_symlink() && is_mains_code(&resolve(it)))
        };
        let link = speaks(Language::Python).then(editable).flatten();
        let link = link.or_else(|| speaks(Language::JavaScript).then(linked)?)?;
        Some(link.to_string_lossy().into_owned())
    }
}

/// Seconds and nanoseconds. A rename, or a copy that keeps the other times, changes this one too.
#[cfg(unix)]
fn change_time(file: &fs::Metadata) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    Some((
        file.ctime().try_into().ok()?,
        file.ctime_nsec().try_into().ok()?,
    ))
}

#[cfg(not(unix))]
fn change_time(_: &fs::Metadata) -> Option<(u64, u64)> {
    None
}

/// The environment that a run's program lies in, or else the active one. uv and its like use the
/// work tree's own.
fn venv_of(run: &Check, dir: &Path, main: &Path) -> Option<PathBuf> {
    let is_venv = |dir: &PathBuf| dir.join("pyvenv.cfg").is_file();
    let programs = run
        .command
        .split(' ')
        .filter(|word| word.contains(['/', '\\']));
    let named =
        programs.filter_map(|word| Some(RepoPath::normalize(dir.join(word).parent()?.parent()?)));
    let active = std::env::var_os("VIRTUAL_ENV")
        .map(PathBuf::from)
        .filter(|it| it.starts_with(main));
    named.chain([dir.join(".venv")]).chain(active).find(is_venv)
}

fn children(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(dir)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

/// The files by which `pip install -e` and its like point at source code.
fn editable_installs(venv: &Path) -> impl Iterator<Item = PathBuf> {
    let libs = children(&venv.join("lib")).chain([venv.join("Lib")]);
    libs.flat_map(|lib| children(&lib.join("site-packages")))
        .filter(|file| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            name.ends_with(".pth") || name.starts_with("__editable__")
        })
}

fn paths_in(file: &Path) -> Vec<PathBuf> {
    let text = Disk.read(file).unwrap_or_default();
    let words = text.split(['\n', '\r', '\'', '"']).map(Path::new);
    words
        .filter(|path| path.is_absolute())
        .map(resolve)
        .collect()
}

fn packages(modules: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    children(modules).flat_map(|path| {
        match path
            .file_name()
            .is_some_and(|it| it.as_encoded_bytes().starts_with(b"@"))
        {
            true => children(&path).collect(),
            false => vec![path],
        }
    })
}
