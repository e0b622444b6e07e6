//! Picks a coding agent's recommended answer after a countdown.
