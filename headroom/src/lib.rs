//! Shortens old tool output in what a model is sent, and keeps the originals retrievable.
