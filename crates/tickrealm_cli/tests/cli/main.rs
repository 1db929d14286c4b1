//! Runs the real `tickrealm` program, as a user would.

mod saving;
mod serving;
mod support;
