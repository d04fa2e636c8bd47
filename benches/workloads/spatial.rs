//! The spatial workload.
