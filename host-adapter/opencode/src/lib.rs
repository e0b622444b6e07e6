//! Runs host-adapter plugins in OpenCode V1 and V2.
