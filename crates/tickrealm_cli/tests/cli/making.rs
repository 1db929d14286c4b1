//! A game maker's tools.

mod checking;
mod gym;
#[cfg(feature = "window")]
mod hunger;
mod new;
mod simulating;
mod translating;
mod tutorial;
mod web;

use std::fs;

use crate::support::Home;

impl Home {
    /// A home with a new game in the folder `game`.
    fn with_game() -> Self {
        let home = Self::new();
        home.run(&["new", "game"]);
        home
    }

    fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap()
    }
}

#[test]
fn completions_name_the_subcommands_and_their_flags() {
    let home = Home::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = home.run(&["completions", shell]);
        for word in ["tickrealm", "simulate", "trusted-proxy"] {
            assert!(script.contains(word), "{shell} lacks {word}");
        }
    }
}
