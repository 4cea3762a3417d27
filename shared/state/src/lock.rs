//! Locks between writers. The system frees one when its process dies.

use std::fs::{File, OpenOptions};
use std::path::Path;
use std::time::{Duration, Instant};

use fs2::FileExt;

use crate::disk::{self, OpenFile};
use crate::error::{At, Error, Result};

/// How long a writer waits for another.
pub const PATIENCE: Duration = Duration::from_millis(300);

const PAUSE: Duration = Duration::from_micros(500);

/// Held until it is dropped.
pub struct Lock(File);

impl Lock {
    /// Locks `path`, through a file beside it that is never replaced.
    pub fn take(path: &Path, patience: Duration) -> Result<Self> {
        let path = path.with_extension("lock");
        let file = match disk::create(&path, OpenOptions::new().write(true)) {
            Ok((file, _)) => file,
            // One that another user left can still be locked.
            Err(error) => {
                OpenFile::open(&path)
                    .at(&path)?
                    .ok_or(error)
                    .at(&path)?
                    .file
            }
        };
        let began = Instant::now();
        // Any other error is from a file system without locks, where writing beats never writing.
        let held = fs2::lock_contended_error().raw_os_error();
        while (file.try_lock_exclusive()).is_err_and(|error| error.raw_os_error() == held) {
            if began.elapsed() >= patience {
                return Err(Error::Busy(path));
            }
            std::thread::sleep(PAUSE);
        }
        Ok(Self(file))
    }
}

impl Drop for Lock {
    /// Closing is not enough: a child that is being spawned holds a copy of the file.
    fn drop(&mut self) {
        let _ = FileExt::unlock(&self.0);
    }
}
