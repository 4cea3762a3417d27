//! Files and directories, opened without following a link or waiting on a pipe.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use sage_policy::Millis;

use crate::owner;

/// No more than this is read of any file, whatever has been put there.
const READ_LIMIT: u64 = 32 << 20;

/// A regular file that is open for reading.
pub struct OpenFile {
    pub file: File,
    pub metadata: Metadata,
}

impl OpenFile {
    /// `None` if no regular file is there.
    pub fn open(path: &Path) -> io::Result<Option<Self>> {
        match open_regular(path, OpenOptions::new().read(true)) {
            Ok((file, metadata)) => Ok(Some(Self { file, metadata })),
            Err(error) if error.kind() == ErrorKind::NotFound || !is_file(path) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The last `count` bytes, and whether more could be had by asking for more.
    pub fn tail(&mut self, count: u64) -> io::Result<(Vec<u8>, bool)> {
        let most = self.metadata.len().min(READ_LIMIT);
        let count = count.min(most);
        let mut bytes = Vec::with_capacity(count as usize);
        self.file
            .seek(SeekFrom::Start(self.metadata.len() - count))?;
        (&self.file).take(count).read_to_end(&mut bytes)?;
        Ok((bytes, count < most))
    }

    pub fn bytes(&mut self) -> io::Result<Vec<u8>> {
        Ok(self.tail(READ_LIMIT)?.0)
    }
}

pub fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    OpenFile::open(path)?
        .as_mut()
        .map(OpenFile::bytes)
        .transpose()
}

/// Opens a file to write to, creating it, and first clearing away whatever else has its name.
pub fn create(path: &Path, options: &mut OpenOptions) -> io::Result<(File, Metadata)> {
    let opened = open_regular(path, owner::private(options).create(true)).or_else(|_| {
        clear_unless_file(path);
        open_regular(path, options)
    })?;
    if opened.1.len() == 0 {
        owner::inherit(path);
    }
    Ok(opened)
}

/// Fails if anything has this name.
pub fn create_new(path: &Path) -> io::Result<File> {
    let file = owner::private(OpenOptions::new().write(true).create_new(true)).open(path);
    file.inspect(|_| owner::inherit(path))
}

fn open_regular(path: &Path, options: &mut OpenOptions) -> io::Result<(File, Metadata)> {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(options, libc::O_NOFOLLOW | libc::O_NONBLOCK);
    #[cfg(windows)]
    {
        const FILE_FLAG_OPEN_REPARSE_POINT: u32 = 0x0020_0000;
        std::os::windows::fs::OpenOptionsExt::custom_flags(options, FILE_FLAG_OPEN_REPARSE_POINT);
    }
    let file = options.open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() {
        Ok((file, metadata))
    } else {
        Err(io::Error::other("not a regular file"))
    }
}

fn is_file(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.is_file())
}

pub fn is_dir(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.is_dir())
}

pub fn clear_unless_file(path: &Path) {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => set_aside(path),
        Ok(found) if !found.is_file() => drop(fs::remove_file(path)),
        _ => {}
    }
}

/// Keeps something damaged for a person to look at, in place of the last such thing.
pub fn set_aside(path: &Path) {
    let aside = path.with_added_extension("damaged");
    remove(&aside);
    let _ = fs::rename(path, aside);
}

/// Removes a file, a link or a whole directory, if it can.
pub fn remove(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

/// Makes a directory, in place of a link or a file that has its name.
pub fn make_dir(path: &Path) -> io::Result<()> {
    if is_dir(path) {
        return Ok(());
    }
    // This cannot remove a directory that another writer has just made.
    let _ = fs::remove_file(path);
    owner::make_private_dir(path).or_else(|error| if is_dir(path) { Ok(()) } else { Err(error) })
}

/// What a directory holds. Links are described, not followed.
pub fn list(dir: &Path) -> impl Iterator<Item = (PathBuf, Metadata)> + use<> {
    let entries = is_dir(dir).then(|| fs::read_dir(dir).ok()).flatten();
    let entries = entries.into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
}

pub fn modified(metadata: &Metadata) -> Millis {
    metadata.modified().map_or(0, crate::millis)
}

/// Writes over the start of a file of which only the first line is ever read.
///
/// It costs a small part of what [`replace`] does, and suits what may be lost without harm.
pub fn overwrite(path: &Path, line: &[u8]) -> io::Result<()> {
    let (mut file, _) = create(path, OpenOptions::new().write(true))?;
    file.write_all(&[line, b"\n"].concat())
}

pub fn first_line(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = read(path).ok()??;
    bytes.truncate(memchr::memchr(b'\n', &bytes)?);
    Some(bytes)
}

/// Replaces one of the ledger's files. It is not synced: a power cut costs a test run at worst.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    clear_unless_file(path);
    through_draft(path, |mut draft| draft.write_all(bytes))
}

/// Gives `path` the content `bytes` and keeps its permissions, or else leaves it as it was.
///
/// Its directory must exist. A symbolic link is replaced, not followed: to write through a link
/// that a user made, canonicalize the path first.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::symlink_metadata(path).ok().filter(Metadata::is_file);
    through_draft(path, |mut draft| {
        if let Some(old) = old {
            draft.set_permissions(old.permissions())?;
        }
        draft.write_all(bytes)?;
        draft.sync_all()
    })
}

fn through_draft(path: &Path, fill: impl FnOnce(File) -> io::Result<()>) -> io::Result<()> {
    let (draft, file) = new_draft(path)?;
    let written = fill(file).and_then(|()| fs::rename(&draft, path));
    written.inspect_err(|_| remove(&draft))
}

/// A new, empty file beside `path`.
pub fn new_draft(path: &Path) -> io::Result<(PathBuf, File)> {
    static DRAFTS: AtomicU32 = AtomicU32::new(0);
    loop {
        let number = DRAFTS.fetch_add(1, Ordering::Relaxed);
        let draft = path.with_file_name(format!(".{}-{number}.draft", std::process::id()));
        match create_new(&draft) {
            // Process ids repeat, and in sandboxes they repeat at once.
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => return Ok((draft, created?)),
        }
    }
}
