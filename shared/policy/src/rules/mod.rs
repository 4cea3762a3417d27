//! The rules. `docs/rules.md` says the same in words.

mod backing;
pub mod commit;
mod compare;
mod evidence;
mod failures;
pub mod guard;
pub mod no_tests;
pub mod range;
pub mod recording;
pub mod turn;
mod untracked;
pub mod why_not;
