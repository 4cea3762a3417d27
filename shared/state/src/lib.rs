//! The ledger: records, locking and retention. `docs/formats.md` describes its files.
//!
//! Reading creates nothing, changes nothing and waits for nobody. Damage reads as absence, and the
//! next writer repairs it. Nothing here judges a record.

mod calls;
mod digests;
mod disk;
mod entries;
mod error;
mod health;
mod interim;
mod journal;
mod ledger;
mod lists;
mod lock;
mod owner;
mod prune;
mod recent;
mod repeats;
mod sage;
mod secrets;
mod session;
mod stored;
mod writes;

use std::time::{SystemTime, UNIX_EPOCH};

use sage_policy::Millis;

pub use calls::{Background, Call};
pub use digests::CodeDigests;
pub use disk::write_atomically;
pub use error::{Error, Result};
pub use health::Fault;
pub use ledger::Ledger;
pub use owner::give_to_owner_of;
pub use sage_policy::text::digest;
pub use secrets::mask_secrets;
pub use session::{Allowance, LastStop, Session, Turn};
pub use stored::read_as_every_file;

pub fn now() -> Millis {
    millis(SystemTime::now())
}

fn millis(time: SystemTime) -> Millis {
    let elapsed = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    Millis::try_from(elapsed.as_millis()).unwrap_or(Millis::MAX)
}
