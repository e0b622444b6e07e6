//! Builds, tests and measures Frugal.
