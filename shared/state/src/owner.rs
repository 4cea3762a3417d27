//! Whose files these are. The ledger is for its owner alone, and root works on the owner's behalf.

use std::fs::{self, DirBuilder, Metadata, OpenOptions};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

#[cfg(unix)]
fn user() -> u32 {
    // SAFETY: it has no preconditions, and cannot fail.
    unsafe { libc::geteuid() }
}

/// Gives what root has made at `path` to the user who owns `like`.
pub fn give_to_owner_of(path: &Path, like: &Metadata) {
    #[cfg(unix)]
    if like.uid() != 0 && user() == 0 {
        let _ = std::os::unix::fs::lchown(path, Some(like.uid()), Some(like.gid()));
    }
    let _ = (path, like);
}

/// Gives what root has made at `path` to the user who owns the directory that it is in.
pub fn inherit(path: &Path) {
    #[cfg(unix)]
    if user() == 0
        && let Some(Ok(dir)) = path.parent().map(fs::metadata)
    {
        give_to_owner_of(path, &dir);
    }
    let _ = path;
}

/// Options by which a new file is for its owner alone.
pub fn private(options: &mut OpenOptions) -> &mut OpenOptions {
    #[cfg(unix)]
    options.mode(0o600);
    options
}

pub fn make_private_dir(path: &Path) -> io::Result<()> {
    let builder = &mut DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.create(path).inspect(|()| inherit(path))
}

/// Makes a directory that whoever may write to its parent may write to.
pub fn make_shared_dir(path: &Path) -> io::Result<()> {
    fs::create_dir(path)?;
    inherit(path);
    if let Some(Ok(parent)) = path.parent().map(fs::metadata) {
        let _ = fs::set_permissions(path, parent.permissions());
    }
    Ok(())
}

/// Whether others may get at it. Where there are no modes, that is not known to be false.
pub fn is_open(found: &Metadata) -> bool {
    #[cfg(unix)]
    return found.mode() & 0o077 != 0;
    #[cfg(not(unix))]
    found.is_dir()
}

/// Takes from others what they may do with `path` and all in it.
pub fn close(path: &Path, found: &Metadata) {
    #[cfg(unix)]
    if !found.is_symlink() {
        let _ = fs::set_permissions(path, fs::Permissions::from_mode(found.mode() & 0o700));
        for (path, found) in crate::disk::list(path) {
            if found.is_dir() || found.nlink() == 1 {
                inherit(&path);
                close(&path, &found);
            }
        }
    }
    let _ = (path, found);
}

/// This user's id, if `found` is another's and so not for them to use.
pub fn shut_out(found: &Metadata) -> Option<u32> {
    #[cfg(unix)]
    return Some(user()).filter(|user| ![0, found.uid()].contains(user));
    #[cfg(not(unix))]
    None.filter(|_| found.is_dir())
}
