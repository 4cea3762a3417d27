//! The settings, and a person's trust in them.
