//! Keeps the lookup of a user from crashing a static binary.
//!
//! For a user that `/etc/passwd` lacks, glibc goes on to load the other name services, which a
//! static binary cannot do. No `cfg` tells a static build from a dynamic one, since only the final
//! link differs.

/// Call this first in `main`: without `HOME`, the standard library looks up the present user.
pub fn init() {
    if std::env::var_os("HOME").is_none_or(|home| home.is_empty()) {
        only_from_files();
    }
}

/// Needed before gix reads git's config, where a path may begin `~user/`.
pub fn only_from_files() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use std::ffi::{c_char, c_int};
        use std::sync::Once;

        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
        }
        static DONE: Once = Once::new();
        // SAFETY: both strings are static and end in NUL, and no lookup comes before this call.
        DONE.call_once(|| unsafe {
            __nss_configure_lookup(c"passwd".as_ptr(), c"files".as_ptr());
        });
    }
}
