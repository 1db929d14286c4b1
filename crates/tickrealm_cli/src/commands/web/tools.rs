//! Finds out what is missing for a build, before minutes are spent on it.

use std::{
    env,
    ffi::OsString,
    path::Path,
    process::{Command, Stdio},
};

use crate::commands::Result;

pub(super) const TARGET: &str = "wasm32-unknown-unknown";

/// What `program` prints, if it runs and succeeds.
fn output_of(program: impl Into<OsString>, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program.into()).args(arguments).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

pub(super) fn check() -> Result {
    let Some(library) = output_of("cargo", &["--version"])
        .and(output_of("rustc", &["--print", "target-libdir", "--target", TARGET]))
    else {
        return Err(
            "building the web client needs Rust, with `cargo` on the PATH; see https://rustup.rs"
                .into(),
        );
    };
    let mut missing = Vec::new();
    if !Path::new(library.trim()).is_dir() {
        missing.push(format!(
            "Rust's library for browsers. Install it with: rustup target add {TARGET}"
        ));
    }
    let clang = env::var_os("CC_wasm32_unknown_unknown").unwrap_or("clang".into());
    if !output_of(clang, &["--print-targets"]).is_some_and(|it| it.contains("wasm32")) {
        let command = match env::consts::OS {
            "macos" => "brew install llvm, and put $(brew --prefix llvm)/bin first on the PATH",
            "windows" => "winget install LLVM.LLVM",
            _ => "sudo apt install clang llvm",
        };
        missing.push(format!("Clang, to compile SQLite for browsers. Install it with: {command}"));
    }
    match missing.is_empty() {
        true => Ok(()),
        false => Err(format!("building the web client needs:\n  {}", missing.join("\n  ")).into()),
    }
}
