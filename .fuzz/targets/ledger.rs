//! The ledger's readers, and the masking of what is written to it.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    sage_state::read_as_every_file(bytes);
    sage_state::mask_secrets(&String::from_utf8_lossy(bytes));
});
