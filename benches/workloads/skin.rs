//! The skin workload.
