//! A host-neutral plugin trait for coding agents, with its runtime and settings loader.
