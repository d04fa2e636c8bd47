//! Behaviour trees.
