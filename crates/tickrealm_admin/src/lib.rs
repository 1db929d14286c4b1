//! Tools for running a server.
