//! A running client.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

/// Only there to end a hang; no test measures time by it.
const PATIENCE: Duration = Duration::from_secs(600);

/// A client in a process group of its own, which is killed on drop.
pub struct Running {
    child: Child,
    log: PathBuf,
}

impl Running {
    /// Both output streams go to `log`.
    pub fn start(command: &mut Command, log: PathBuf) -> Self {
        let file = File::create(&log).expect("a log file");
        command
            .stderr(file.try_clone().expect("a second handle"))
            .stdout(file);
        let child = command.stdin(Stdio::piped()).process_group(0).spawn();
        Self {
            child: child.expect("the client starts"),
            log,
        }
    }

    pub fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    pub fn send(&mut self, line: &str) {
        let stdin = self.child.stdin.as_mut().expect("an open stdin");
        writeln!(stdin, "{line}").expect("the client reads");
    }

    /// Waits for `condition`, which is given the output so far.
    pub fn wait_for(&mut self, condition: impl Fn(&str) -> bool) -> Result<(), String> {
        let start = Instant::now();
        loop {
            let ended = self.child.try_wait().expect("the client's status");
            if condition(&self.output()) {
                return Ok(());
            }
            if ended.is_some() || start.elapsed() > PATIENCE {
                return Err(self.fault("ended or hung before it was done"));
            }
            thread::sleep(Duration::from_millis(100));
        }
    }

    /// Closes stdin, and waits for the client to end well.
    pub fn finish(mut self) -> Result<(), String> {
        drop(self.child.stdin.take());
        let _ = self.wait_for(|_| false);
        match self.child.try_wait().expect("the client's status") {
            Some(status) if status.success() => Ok(()),
            Some(status) => Err(self.fault(&format!("ended with {status}"))),
            None => Err(self.fault("hung")),
        }
    }

    fn fault(&self, what: &str) -> String {
        let output = self.output();
        let end = output.floor_char_boundary(output.len().saturating_sub(3000));
        format!("the client {what}:\n{}", &output[end..])
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let group = format!("-{}", self.child.id());
        let _ = Command::new("bash")
            .args(["-c", r#"kill -KILL -- "$0""#, &group])
            .output();
        let _ = self.child.wait();
    }
}
