//! Reads a pipe as fast as it fills, and keeps the end.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, PipeReader, Read};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use sage_policy::text::printable;

const KEPT_BYTES: usize = 1 << 20;
const TAIL_BYTES: usize = 6000;
const TAIL_LINES: usize = 40;

/// How long to wait for a pipe that a process outside the tree still holds open.
const LINGER: Duration = Duration::from_secs(1);

pub struct Output {
    kept: Arc<Mutex<VecDeque<u8>>>,
    /// Disconnects when the pipe has ended.
    reading: Receiver<()>,
}

impl Output {
    pub fn drain(mut pipe: PipeReader) -> io::Result<Self> {
        let (done, reading) = mpsc::channel();
        let output = Self {
            kept: Arc::default(),
            reading,
        };
        let kept = Arc::clone(&output.kept);
        thread::Builder::new().spawn(move || {
            let _done = done;
            let mut chunk = vec![0; 1 << 16];
            loop {
                let length = match pipe.read(&mut chunk) {
                    Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                    Ok(0) | Err(_) => return,
                    Ok(length) => length,
                };
                let mut kept = lock(&kept);
                let excess = (kept.len() + length).saturating_sub(KEPT_BYTES);
                kept.drain(..excess);
                kept.extend(&chunk[..length]);
            }
        })?;
        Ok(output)
    }

    /// Waits for the last of it.
    pub fn finish(self) -> Self {
        let _ = self.reading.recv_timeout(LINGER);
        self
    }

    pub fn is_cut(&self) -> bool {
        lock(&self.kept).len() == KEPT_BYTES
    }

    pub fn text(&self) -> String {
        self.last(KEPT_BYTES)
    }

    /// The last lines, as they would stand on a terminal, and safe to print on one.
    pub fn tail(&self) -> String {
        let text = sage_output::plain(&self.last(TAIL_BYTES));
        let lines: Vec<_> = text.trim_end().lines().collect();
        printable(&lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n"))
    }

    fn last(&self, length: usize) -> String {
        let kept = lock(&self.kept);
        let bytes: Vec<_> = kept
            .range(kept.len().saturating_sub(length)..)
            .copied()
            .collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
