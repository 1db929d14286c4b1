//! Runs the real `tickrealm` program, as a user would.

mod importing;
mod making;
mod release_1;
mod saving;
mod serving;
mod support;
#[cfg(all(feature = "window", target_os = "linux"))]
mod window;
