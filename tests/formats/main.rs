//! Model files, through the public API.
