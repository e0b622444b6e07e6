//! Holds messages to a coding agent until its running turn ends.
