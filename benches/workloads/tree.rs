//! The tree workload.
