//! Reading and replacing other tools' files.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// `None` if there is no such file.
pub fn read_text(path: &Path) -> io::Result<Option<String>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => return Ok(None),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Err(io::Error::other("it is a link to nothing"));
        }
        // Reading a pipe would hang.
        Ok(found) if !found.is_file() => return Err(io::Error::other("it is not a file")),
        other => other?,
    };
    let text = String::from_utf8(fs::read(path)?);
    text.map(Some)
        .map_err(|_| io::Error::other("it is not UTF-8 text"))
}

/// Empty for a file that is missing or cannot be read.
pub fn text_or_empty(path: &Path) -> String {
    sage_text::read(path, u64::MAX).unwrap_or_default()
}

/// `path` with links followed, as far as it exists.
pub fn resolved(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolved(parent).join(name),
        _ => path.to_owned(),
    })
}

/// Replaces a file in one step. It keeps its owner and permissions, and a link to it stays a link.
/// A new file gets `mode`, less the umask.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn replace(path: &Path, text: &str, mode: u32) -> io::Result<()> {
    let path = resolved(path);
    let dir = path.parent().unwrap_or(Path::new("."));
    let owned_like = path.ancestors().find_map(|it| fs::metadata(it).ok());
    let new_dirs: Vec<_> = dir.ancestors().take_while(|it| !it.exists()).collect();
    fs::create_dir_all(dir)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    let mut file = builder.prefix(".sage-verify-").tempfile_in(dir)?;
    if let Some(like) = &owned_like {
        let made = new_dirs.into_iter().chain([file.path()]);
        made.for_each(|made| sage_state::give_to_owner_of(made, like));
    }
    if let Ok(old) = fs::metadata(&path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

/// Deletes a file, and the folders that this leaves empty, short of any in `kept`.
pub fn delete(path: &Path, kept: &[PathBuf]) -> io::Result<()> {
    fs::remove_file(path)?;
    if path.ends_with("__init__.py") {
        // Python's compiled copy of the plugin would keep its folder alive.
        let _ = fs::remove_dir_all(path.with_file_name("__pycache__"));
    }
    for dir in path.ancestors().skip(1) {
        if kept.iter().any(|kept| kept == dir) || fs::remove_dir(dir).is_err() {
            break;
        }
    }
    Ok(())
}
