//! Frugal's plugins for OpenCode, as one program.
