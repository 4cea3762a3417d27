//! The last resort: a crash or the alarm ends a hook with exit 0.
//!
//! A signal handler may not allocate or lock, so it only leaves the watching thread time to keep
//! the cause.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{mem, ptr};

use libc::{SIGABRT, SIGALRM, SIGBUS, SIGSEGV, SIGXCPU, SIGXFSZ};

/// How long a hook has to give up by itself, after a crash or the alarm.
const GRACE_SECONDS: u32 = 2;

pub fn catch() {
    // SAFETY: zeroes are valid for this C struct, and the handler is async-signal-safe.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_signal as extern "C" fn(c_int) as libc::sighandler_t;
        // The standard library has set a stack aside for overflows. Without `SA_RESTART`, the
        // alarm interrupts a read.
        action.sa_flags = libc::SA_ONSTACK;
        let mut caught = action.sa_mask;
        for signal in [SIGABRT, SIGALRM, SIGBUS, SIGSEGV, SIGXCPU, SIGXFSZ] {
            libc::sigaction(signal, &action, ptr::null_mut());
            libc::sigaddset(&mut caught, signal);
        }
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &caught, ptr::null_mut());
    }
}

pub fn set_alarm(time: Duration) {
    // SAFETY: it only sets a timer.
    unsafe { libc::alarm(time.as_secs().max(1).try_into().unwrap_or(u32::MAX)) };
}

extern "C" fn on_signal(signal: c_int) {
    static HAS_RUNG: AtomicBool = AtomicBool::new(false);
    // SAFETY: these calls are async-signal-safe.
    unsafe {
        if signal != SIGALRM {
            super::CRASHED.store(true, Ordering::Relaxed);
            libc::sleep(GRACE_SECONDS);
        } else if !HAS_RUNG.swap(true, Ordering::Relaxed) {
            libc::alarm(GRACE_SECONDS);
            return;
        }
        libc::_exit(0);
    }
}
