//! Holds back the signals that ask a program to end, so that it can tidy up first.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::flag;

use super::system;

static HANDLERS: LazyLock<Handlers> = LazyLock::new(|| {
    let handlers = Handlers::default();
    for signal in system::ending_signals() {
        let noted = Arc::clone(&handlers.noted);
        // If this fails the signal ends us at once, and the watchdog ends the command.
        let _ = flag::register_conditional_default(signal, Arc::clone(&handlers.released))
            .and_then(|_| flag::register_usize(signal, noted, signal.unsigned_abs() as usize));
    }
    handlers
});

#[derive(Default)]
struct Handlers {
    /// Whether a signal ends the program, as it would with no handler.
    released: Arc<AtomicBool>,
    /// The number of the last signal, or 0.
    noted: Arc<AtomicUsize>,
}

/// While it lives, Ctrl-C and its like are only noted.
pub struct Interrupts(&'static Handlers);

impl Interrupts {
    pub fn catch() -> Self {
        HANDLERS.released.store(false, Ordering::SeqCst);
        Self(&HANDLERS)
    }

    pub fn came(&self) -> bool {
        self.0.noted.load(Ordering::SeqCst) != 0
    }

    /// The last signal that came since this was last called.
    #[cfg(unix)]
    pub fn take(&self) -> Option<std::ffi::c_int> {
        let noted = self.0.noted.swap(0, Ordering::SeqCst);
        noted.try_into().ok().filter(|signal| *signal != 0)
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        self.0.released.store(true, Ordering::SeqCst);
    }
}
