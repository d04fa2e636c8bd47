//! The command line, the editor and the debugger.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/saved.rs"]
mod saved;

mod cli_crowd;
mod cli_eval;
mod cli_models;
mod cli_nav;
mod cli_projects;
mod cli_trace;
mod cli_trees;
mod debugger;
mod editor;
mod manual;
