//! `sage-git` against real git.
#![cfg(unix)]

mod cache;
mod forms;
mod large;
mod lines;
mod queries;
mod random;
mod sandbox;
