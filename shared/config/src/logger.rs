//! What `SAGE_VERIFY_LOG` switches on: a receiver for the `log` macros of all our crates.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;
use std::{env, process};

use log::{LevelFilter, Log, Metadata, Record};
use sage_policy::text::one_line;

/// A log file that has passed this size is started afresh.
const FILE_BYTES: u64 = 8 << 20;

/// For a command that a person types.
pub fn log_to_stderr(program: &'static str) {
    start(program, || Some(Box::new(io::stderr())));
}

/// For a hook, whose output belongs to the host: `debug.log` in the user's directory.
pub fn log_to_file(program: &'static str) {
    start(program, || Some(Box::new(open(&crate::user_dir()?).ok()?)));
}

type Sink = Box<dyn Write + Send>;

fn start(program: &'static str, sink: fn() -> Option<Sink>) {
    let level = env::var("SAGE_VERIFY_LOG").ok();
    if let Some(level) = level.and_then(|level| level.trim().parse().ok())
        && level != LevelFilter::Off
        && let Some(sink) = sink().map(Mutex::new)
        && log::set_logger(Box::leak(Box::new(Logger { program, sink }))).is_ok()
    {
        log::set_max_level(level);
    }
}

fn open(dir: &Path) -> io::Result<File> {
    fs::create_dir_all(dir)?;
    let path = dir.join("debug.log");
    if fs::metadata(&path).is_ok_and(|file| file.len() > FILE_BYTES) {
        fs::remove_file(&path)?;
    }
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path)
}

struct Logger {
    program: &'static str,
    sink: Mutex<Sink>,
}

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("sage")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let message = one_line(&sage_state::mask_secrets(&record.args().to_string()));
        let (program, id, module) = (self.program, process::id(), record.target());
        // One write a line, since the gate and the tracker log side by side.
        let line = format!("{program}[{id}] {module}: {message}\n");
        if let Ok(mut sink) = self.sink.lock() {
            let _ = sink.write_all(line.as_bytes());
        }
    }

    fn flush(&self) {}
}
