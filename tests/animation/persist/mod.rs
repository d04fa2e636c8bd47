//! Crowds in snapshots, and rays against their past.

mod assets;
mod cast;
mod damage;
mod history;
mod round_trip;
