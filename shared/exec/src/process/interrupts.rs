//! Holds back the signals that ask a program to end, so that it can tidy up first.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::flag;

use super::system;

/// Whether a signal ends the program, as it would with no handler.
static RELEASED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// The number of the last signal, or 0. Its first use installs the handlers.
static NOTED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(|| {
    let noted = Arc::default();
    for signal in system::ending_signals() {
        let number = signal.unsigned_abs() as usize;
        // If this fails the signal ends us at once, and the watchdog ends the command.
        let _ = flag::register_conditional_default(signal, Arc::clone(&RELEASED))
            .and_then(|_| flag::register_usize(signal, Arc::clone(&noted), number));
    }
    noted
});

/// While it lives, Ctrl-C and its like are only noted.
pub struct Interrupts(&'static AtomicUsize);

impl Interrupts {
    pub fn catch() -> Self {
        RELEASED.store(false, Ordering::SeqCst);
        Self(&NOTED)
    }

    pub fn came(&self) -> bool {
        self.0.load(Ordering::SeqCst) != 0
    }

    /// The last signal that came since this was last called.
    #[cfg(unix)]
    pub fn take(&self) -> Option<std::ffi::c_int> {
        let noted = self.0.swap(0, Ordering::SeqCst);
        noted.try_into().ok().filter(|signal| *signal != 0)
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        RELEASED.store(true, Ordering::SeqCst);
    }
}
