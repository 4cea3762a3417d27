//! Process trees on Windows, where a job object holds them.

use std::ffi::c_int;
use std::fs::File;
use std::io::{self, PipeReader};
use std::os::windows::io::{AsHandle, AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::ptr::{null, null_mut};
use std::time::Duration;

use process_wrap::std::{ChildWrapper, CommandWrap, JobObject};
use windows_sys::Win32::Foundation::CompareObjectHandles;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Pipes::PeekNamedPipe;

use super::Interrupts;

/// `line` as a command of the system's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    command
        .args(["/D", "/S", "/C"])
        .raw_arg(format!("\"{line}\""));
    command
}

pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(1)
}

/// A process and all that it starts. Dropping it ends them, and so does our own death.
pub struct ProcessTree {
    child: Box<dyn ChildWrapper>,
    /// The library's own job would outlive us.
    _watchdog: OwnedHandle,
}

impl ProcessTree {
    pub fn spawn(command: Command) -> io::Result<Self> {
        let watchdog = job_that_ends_when_closed()?;
        // The child is still suspended here, so it has started nothing yet.
        let spawn = |command: &mut Command| {
            let child = command.spawn()?;
            // SAFETY: both handles are open. If it fails, dropping the tree still ends the child.
            unsafe { AssignProcessToJobObject(watchdog.as_raw_handle(), child.as_raw_handle()) };
            Ok(child)
        };
        Ok(Self {
            child: CommandWrap::from(command)
                .wrap(JobObject)
                .spawn_with(spawn)?,
            _watchdog: watchdog,
        })
    }

    /// How the first process ended, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        // The wrapper's `try_wait` would use up the job's messages, and `kill` waits for one.
        self.child.inner_mut().try_wait().ok().flatten()
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        // It fails only if nothing is left to end.
        let _ = self.child.kill();
    }
}

fn job_that_ends_when_closed() -> io::Result<OwnedHandle> {
    // SAFETY: both arguments may be null, and the result is null or a handle that nothing else owns.
    let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
    let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    // SAFETY: the handle is open, and the pointer and the length are those of `limits`.
    let is_set = unsafe {
        SetInformationJobObject(
            job.as_raw_handle(),
            JobObjectExtendedLimitInformation,
            (&raw const limits).cast(),
            size_of_val(&limits) as u32,
        )
    };
    match is_set {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(job),
    }
}

pub fn ending_signals() -> impl Iterator<Item = c_int> {
    signal_hook::consts::TERM_SIGNALS.iter().copied()
}

/// Ctrl-C reaches every process of the console by itself.
pub fn wait_passing_signals(mut child: Child, _: &Interrupts) -> io::Result<ExitStatus> {
    child.wait()
}

/// No process ends by a signal here.
pub fn die_by(_: c_int) {}

/// Whether a read would return at once. If not, it has waited for `limit`.
pub fn is_readable(pipe: &PipeReader, limit: Duration) -> bool {
    let (handle, mut waiting) = (pipe.as_raw_handle(), 0);
    // SAFETY: the handle is open, and the call allows each pointer that is null here to be so.
    let is_open =
        unsafe { PeekNamedPipe(handle, null_mut(), 0, null_mut(), &mut waiting, null_mut()) != 0 };
    let is_silent = is_open && waiting == 0;
    if is_silent {
        std::thread::sleep(limit);
    }
    !is_silent
}

/// Our standard output and standard error, with no buffer.
pub fn own_streams() -> io::Result<(File, File)> {
    let stdout = io::stdout().as_handle().try_clone_to_owned()?;
    let stderr = io::stderr().as_handle().try_clone_to_owned()?;
    Ok((stdout.into(), stderr.into()))
}

pub fn is_same_file(a: &File, b: &File) -> bool {
    // SAFETY: both handles are open.
    unsafe { CompareObjectHandles(a.as_raw_handle(), b.as_raw_handle()) != 0 }
}

/// Only a recorder is asked after, and there are none here.
pub fn is_running(_: u32) -> bool {
    false
}
