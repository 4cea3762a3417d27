//! Catches what no `Result` carries: the deadline, a stack overflow, memory running out.
//!
//! A watching thread would cost more than all the work of an ordinary call, and could not outlive
//! a crash. A signal handler costs nothing, but may not allocate or lock. So it starts this program
//! again in the same process, and the fresh one keeps the cause.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::{CStr, CString, c_int};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, mem, ptr};

use super::{GAVE_UP, Overdue};

const CRASHES: [(c_int, &CStr); 5] = [
    (libc::SIGSEGV, c"crashed, most likely on deep nesting"),
    (libc::SIGBUS, c"crashed on a stack or a file that was cut"),
    (libc::SIGABRT, c"aborted"),
    (libc::SIGXCPU, c"went past the limit on processor time"),
    (libc::SIGXFSZ, c"went past the limit on file size"),
];
const HANDLER_STACK_BYTES: usize = 128 << 10;

/// Set once the handlers are in place.
static PROGRAM: OnceLock<CString> = OnceLock::new();
static DIR: OnceLock<CString> = OnceLock::new();
static GIVING_UP: AtomicBool = AtomicBool::new(false);

/// From now on a crash, or the time that [`expire_in`] sets, ends in a silent exit 0.
pub fn start() {
    static mut STACK: [u8; HANDLER_STACK_BYTES] = [0; HANDLER_STACK_BYTES];
    PROGRAM.get_or_init(|| match cfg!(target_os = "linux") {
        true => c"/proc/self/exe".to_owned(),
        false => c_path(&env::current_exe().unwrap_or_default()),
    });
    // SAFETY: zeroes are valid for these C structs, only the kernel uses `STACK`, and the handler
    // is async-signal-safe.
    unsafe {
        let mut stack: libc::stack_t = mem::zeroed();
        (stack.ss_sp, stack.ss_size) = ((&raw mut STACK).cast(), HANDLER_STACK_BYTES);
        libc::sigaltstack(&stack, ptr::null_mut());
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_signal as extern "C" fn(c_int) as libc::sighandler_t;
        // A signal that is blocked in its handler would stay blocked in the fresh program.
        action.sa_flags = libc::SA_ONSTACK | libc::SA_NODEFER;
        let mut caught = action.sa_mask;
        for signal in CRASHES.iter().map(|row| row.0).chain([libc::SIGALRM]) {
            libc::sigaction(signal, &action, ptr::null_mut());
            libc::sigaddset(&mut caught, signal);
        }
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &caught, ptr::null_mut());
    }
}

/// Names the directory whose ledger is to keep the cause.
pub fn work_in(dir: &Path) {
    DIR.get_or_init(|| c_path(dir));
}

/// Moves the deadline. Outside a hook there is none.
pub fn expire_in(time: Duration) {
    if PROGRAM.get().is_some() {
        // SAFETY: it only sets a timer.
        unsafe { libc::alarm(time.as_secs().max(1).try_into().unwrap_or(u32::MAX)) };
    }
}

/// From now on there is no other cause worth keeping.
pub fn giving_up() {
    GIVING_UP.store(true, Ordering::Relaxed);
}

fn c_path(path: &Path) -> CString {
    CString::new(path.as_os_str().as_bytes()).unwrap_or_default()
}

extern "C" fn on_signal(signal: c_int) {
    if let Some((_, cause)) = CRASHES.iter().find(|row| row.0 == signal) {
        restart(cause);
    }
    let mut cause = [0; 64];
    let _ = write!(&mut cause[..], "{Overdue}");
    restart(CStr::from_bytes_until_nul(&cause).unwrap_or_default());
}

fn restart(cause: &CStr) -> ! {
    // SAFETY: each call is async-signal-safe, each string ends in NUL, and the list in null.
    unsafe {
        if let Some(program) = PROGRAM.get().filter(|_| !GIVING_UP.load(Ordering::Relaxed)) {
            // The timer outlives `execv`, and the handler does not.
            libc::alarm(0);
            if let Some(dir) = DIR.get() {
                libc::chdir(dir.as_ptr());
            }
            let path = program.as_ptr();
            let arguments = [path, GAVE_UP.as_ptr(), cause.as_ptr(), ptr::null()];
            libc::execv(path, arguments.as_ptr());
        }
        libc::_exit(0)
    }
}

/// The system's allocator. When that fails in a hook, Rust must not get to print about it.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

fn granted(memory: *mut u8) -> *mut u8 {
    if memory.is_null() && PROGRAM.get().is_some() {
        restart(c"ran out of memory");
    }
    memory
}

// SAFETY: every call goes to `System` as it is, and its answer comes back as it is.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}
