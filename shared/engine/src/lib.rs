//! Gathers the facts that the rules need, and records what happens.
