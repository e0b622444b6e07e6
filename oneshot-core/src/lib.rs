//! Fewer model requests: a one-shot prompt, replayed duplicates, shared calls and a retry cap.
