//! The ledger: records, locking and retention.
