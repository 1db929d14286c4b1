//! Compiles this very program to WebAssembly, so that the client has the same plugins as the server.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde::Deserialize;

use super::tools::{self, TARGET};
use crate::commands::{Result, home};

const DEV_PROFILE: &[&str] = &["inherits='dev'", "debug=false", "debug-assertions=false"];
const PROFILE: &[&str] =
    &["inherits='release'", "opt-level='z'", "lto=true", "codegen-units=1", "debug=false"];
/// Most of a frame is spent in these, so they give up less speed for size.
const HOT_CRATES: &[&str] = &[
    "bevy_animation",
    "bevy_camera",
    "bevy_ecs",
    "bevy_pbr",
    "bevy_render",
    "bevy_transform",
    "egui",
    "epaint",
    "kira",
    "tickrealm_audio",
    "tickrealm_presentation",
    "wgpu-core",
    "wgpu-hal",
];
/// What a native program has. The default of 1 MiB is too little for content that is nested deeply.
const STACK_BYTES: usize = 8 << 20;

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    manifest_path: PathBuf,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
}

/// The package in or around `folder` that makes the program `name`, and Cargo's option for its kind.
fn find_program(folder: &Path, name: &str) -> Option<(Package, String)> {
    let mut cargo = Command::new("cargo");
    let output = cargo
        .args(["metadata", "--no-deps", "--format-version=1"])
        .current_dir(folder)
        .output()
        .ok()?;
    let Metadata { packages } = serde_json::from_slice(&output.stdout).ok()?;
    packages.into_iter().find_map(|package| {
        let kinds = package.targets.iter().filter(|it| it.name == name).flat_map(|it| &it.kind);
        let kind = format!(
            "--{}",
            kinds.into_iter().find(|it| ["bin", "example"].contains(&it.as_str()))?
        );
        Some((package, kind))
    })
}

/// Returns the file that Cargo has made.
pub(super) fn compile(is_dev: bool) -> Result<PathBuf> {
    tools::check()?;
    let name = home::program_name().ok_or("this program's name cannot be found")?;
    let folders = [
        env::var_os("CARGO_MANIFEST_DIR"),
        Some(".".into()),
        Some(env!("CARGO_MANIFEST_DIR").into()),
    ];
    let found = folders.iter().flatten().find_map(|folder| find_program(folder.as_ref(), &name));
    let (package, kind) = found.ok_or_else(|| {
        format!(
            "the source of `{name}` cannot be found; run this in the folder of its Cargo project"
        )
    })?;

    let (profile, settings) = if is_dev { ("web-dev", DEV_PROFILE) } else { ("web", PROFILE) };
    let mut cargo = Command::new("cargo");
    cargo.args(["rustc", &kind, &name, "--target", TARGET, "--profile", profile]);
    cargo
        .arg("--message-format=json-render-diagnostics")
        .arg("--manifest-path")
        .arg(&package.manifest_path);
    cargo.args(settings.iter().map(|it| format!("--config=profile.{profile}.{it}")));
    if !is_dev {
        cargo.args(
            HOT_CRATES.iter().map(|it| format!("--config=profile.web.package.{it}.opt-level='s'")),
        );
        // The program holds paths of source files, and they would show players the maker's user name.
        if let Some(home) = env::home_dir().filter(|it| it.parent().is_some()) {
            let flags = serde_json::json!([format!("--remap-path-prefix={}=~", home.display())]);
            cargo.arg(format!("--config=target.{TARGET}.rustflags={flags}"));
        }
    }
    if package.name == env!("CARGO_PKG_NAME") {
        cargo.args(["--locked", "--no-default-features", "--features", &own_features()]);
        // An installed program's source is in Cargo's cache, which is no place for a build.
        if env::var_os("CARGO_TARGET_DIR").is_none()
            && package.manifest_path.with_extension("toml.orig").exists()
        {
            cargo.arg("--target-dir").arg(home::folder()?.join("web-build"));
        }
    }
    cargo.arg("--").arg(format!("-Clink-arg=-zstack-size={STACK_BYTES}"));

    let output =
        cargo.stderr(Stdio::inherit()).output().map_err(|error| format!("cargo: {error}"))?;
    let messages =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    let made =
        messages.flatten().filter_map(|it| it["executable"].as_str().map(PathBuf::from)).last();
    made.filter(|_| output.status.success())
        .ok_or_else(|| "the web client did not compile; Cargo says why above".into())
}

/// A server and its clients must agree on the first two.
fn own_features() -> String {
    let features = [
        ("physics", cfg!(feature = "physics")),
        ("scripting", cfg!(feature = "scripting")),
        ("sound", true),
    ];
    features
        .into_iter()
        .filter_map(|(name, is_on)| is_on.then_some(name))
        .collect::<Vec<_>>()
        .join(",")
}
