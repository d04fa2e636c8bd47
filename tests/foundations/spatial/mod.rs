//! Spatial queries, against known values and brute force.

mod boxes;
mod crowds;
mod known;
mod points;
mod scale;
mod wild;
