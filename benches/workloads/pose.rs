//! The pose workload.
