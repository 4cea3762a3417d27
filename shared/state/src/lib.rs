//! The ledger: records, locking and retention. `docs/formats.md` describes its files.
//!
//! Reading creates nothing, changes nothing and waits for nobody. Damage reads as absence, and the
//! next writer repairs it. Nothing here judges a record.

mod calls;
mod disk;
mod entries;
mod error;
mod health;
mod journal;
mod ledger;
mod lock;
mod prune;
mod recent;
mod sage;
mod secrets;
mod session;
mod stored;
mod writes;

use std::time::{SystemTime, UNIX_EPOCH};

use sage_policy::Millis;

pub use disk::write_atomically;
pub use entries::Unread;
pub use error::{Error, Result};
pub use ledger::Ledger;
pub use sage::SageState;
pub use secrets::mask_secrets;
pub use session::{Allowance, Session, Turn};
pub use stored::{Glance, read_as_every_file};

pub fn now() -> Millis {
    millis(SystemTime::now())
}

fn millis(time: SystemTime) -> Millis {
    let elapsed = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    Millis::try_from(elapsed.as_millis()).unwrap_or(Millis::MAX)
}

/// 32 hex digits that tell texts apart, the same in every version: they name the ledger's files.
///
/// This is 128-bit FNV-1a, which is no defence against someone who looks for a collision.
pub fn digest(bytes: &[u8]) -> String {
    const OFFSET: u128 = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;
    const PRIME: u128 = (1 << 88) + 0x13b;
    let mix = |hash: u128, byte: &u8| (hash ^ u128::from(*byte)).wrapping_mul(PRIME);
    format!("{:032x}", bytes.iter().fold(OFFSET, mix))
}
