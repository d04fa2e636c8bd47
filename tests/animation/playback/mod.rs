//! Fades, blend spaces, layers, root motion, events, IK, sockets and levels of detail: cases worked
//! out by hand, a scalar oracle, and what must hold when all are mixed.

mod agreement;
mod blend_spaces;
mod cast;
mod detail;
mod events;
mod fades;
mod ik;
mod interpolation;
mod invariants;
mod layers;
mod model_space;
mod oracle;
mod parts;
mod root_motion;
mod sockets;
mod stage;
mod wild;
