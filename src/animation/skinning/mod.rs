//! Deforming meshes on the CPU.
