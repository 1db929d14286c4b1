//! The save tools, and a server that is killed.
