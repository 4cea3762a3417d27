//! The ledger's tests, as one binary.

#[cfg(unix)]
mod accidents;
mod bounds;
mod common;
mod damage;
mod format;
mod large;
mod owners;
mod records;
mod secrets;
