//! The built-in character and crowd.
