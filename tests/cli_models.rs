//! The commands that read models.
