//! Runs a game's client in a browser.
//!
//! The client is the native one, compiled to WebAssembly. This crate joins it to a page, which has the login form, the
//! socket, the keyboard and the storage. `tickrealm_cli::run` starts it, and `tickrealm web build` puts the two together.

#[cfg(target_family = "wasm")]
mod client;

#[cfg(target_family = "wasm")]
pub use client::run;

#[cfg(not(target_family = "wasm"))]
macro_rules! page_files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../page/", $name)))),*] };
}

/// The name and the text of each of the page's files.
#[cfg(not(target_family = "wasm"))]
pub const PAGE_FILES: &[(&str, &str)] = page_files![
    "bridge.js",
    "database.js",
    "download.js",
    "frames.js",
    "icon.svg",
    "index.html",
    "login.js",
    "main.js",
    "microphone.js",
    "page.css",
    "saves.js",
    "screens.js",
    "socket.js",
    "sound.js",
    "storage.js",
    "texts.js",
    "theme.js",
    "timer.js",
    "typing.js",
    "voice.js",
];
