//! A program and a game of the first release. `tests/fixtures/release-1/README.md` says what a failure means.

// It is never edited, so the formats, lints and deprecations of later years must pass it by.
#[rustfmt::skip]
#[allow(deprecated, clippy::all, reason = "the files are frozen")]
#[path = "../fixtures/release-1/program/mod.rs"]
mod program;
