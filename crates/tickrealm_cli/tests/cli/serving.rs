//! `serve`, and the commands that join it.
