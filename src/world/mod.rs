//! What joins trees to animation.

mod columns;
