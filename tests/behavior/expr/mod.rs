//! Expressions: their syntax, their meaning, and the agreement of every way to evaluate them.

mod agreement;
mod generator;
mod language;
mod limits;
mod operations;
mod oracle;
mod population;
mod properties;
mod random_scripts;
mod syntax;
mod typing;
mod world;
