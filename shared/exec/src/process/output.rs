//! Reads a command's pipes as fast as they fill, and keeps the end of what came through.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use sage_policy::text::printable;

use super::system::is_readable;

/// This is also the most that a pipe can hold.
const KEPT_BYTES: usize = 1 << 20;
const TAIL_BYTES: usize = 6000;
const TAIL_LINES: usize = 40;
/// How often the reader of a silent pipe looks whether it should stop.
const POLL: Duration = Duration::from_millis(20);

/// The last mebibyte from one or more pipes.
#[derive(Clone, Default)]
pub struct OutputBuffer(Arc<Mutex<VecDeque<u8>>>);

impl OutputBuffer {
    /// A pipe that a thread of its own reads into this, passing each piece on to `copy`. Reading
    /// goes on after `copy` has closed, so `| head` does not end the command.
    pub fn pipe(
        &self,
        mut copy: impl Write + Send + 'static,
    ) -> io::Result<(PipeWriter, PipeThread)> {
        let (mut pipe, writer) = io::pipe()?;
        let (output, stop) = (self.clone(), Arc::<AtomicBool>::default());
        let is_stopped = Arc::clone(&stop);
        let thread = thread::Builder::new().spawn(move || {
            let (mut chunk, mut since_stop) = (vec![0; 1 << 16], 0);
            while since_stop <= KEPT_BYTES {
                let stopped = is_stopped.load(Ordering::Acquire);
                match is_readable(&pipe, if stopped { Duration::ZERO } else { POLL }) {
                    true => {}
                    false if stopped => break,
                    false => continue,
                }
                let length = match pipe.read(&mut chunk) {
                    Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                    Ok(0) | Err(_) => return None,
                    Ok(length) => length,
                };
                output.push(&chunk[..length]);
                let _ = write_patiently(&mut copy, &chunk[..length]);
                since_stop += if stopped { length } else { 0 };
            }
            Some(pipe)
        })?;
        Ok((writer, PipeThread { thread, stop }))
    }

    /// Whether its start was dropped.
    pub fn is_cut(&self) -> bool {
        self.bytes().len() == KEPT_BYTES
    }

    pub fn text(&self) -> String {
        self.last(KEPT_BYTES)
    }

    /// The last lines, as they would stand on a terminal, and safe to print on one.
    pub fn tail(&self) -> String {
        let text = sage_tools::output::plain(&self.last(TAIL_BYTES));
        let lines: Vec<_> = text.trim_end().lines().collect();
        printable(&lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n"))
    }

    fn push(&self, chunk: &[u8]) {
        let mut kept = self.bytes();
        let excess = (kept.len() + chunk.len()).saturating_sub(KEPT_BYTES);
        kept.drain(..excess);
        kept.extend(chunk);
    }

    fn last(&self, length: usize) -> String {
        let kept = self.bytes();
        let last = kept.range(kept.len().saturating_sub(length)..);
        String::from_utf8_lossy(&last.copied().collect::<Vec<_>>()).into_owned()
    }

    fn bytes(&self) -> MutexGuard<'_, VecDeque<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// `write_all`, also for a stream that another process has made non-blocking, as Node does.
fn write_patiently(to: &mut impl Write, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match to.write(bytes) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(length) => bytes = &bytes[length..],
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock => thread::sleep(POLL),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// The thread that reads one pipe.
pub struct PipeThread {
    thread: JoinHandle<Option<PipeReader>>,
    stop: Arc<AtomicBool>,
}

impl PipeThread {
    /// Reads what the pipe holds by now. Returns the pipe if some process still has it open.
    pub fn finish(self) -> Option<PipeReader> {
        self.stop.store(true, Ordering::Release);
        self.thread.join().ok()?
    }
}
