//! What can be tested of `web` with no compiler. `tests/web` plays the real client.
#![cfg(feature = "web")]

use super::*;

const VERSION: &str = "client/0123456789abcdef";

impl Home {
    /// A new game, and a folder `client` that stands for a built one.
    fn with_client() -> Self {
        let home = Self::with_game();
        home.write("built/index.html", format!("<script src=\"{VERSION}/main.js\"></script>"));
        for name in ["main.js", "main.js.br", "icon.svg"] {
            home.write(&format!("built/{VERSION}/{name}"), name);
        }
        home
    }

    fn files_in(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.0.path().join(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

const BUNDLE: [&str; 7] = ["web", "bundle", "game", "--web", "built", "--out", "site"];

#[test]
fn a_bundle_has_the_games_content_and_nothing_else_of_its_folder() {
    let home = Home::with_client();
    home.write("game/art/logo.png", "a picture");
    home.write("game/tickrealm.db.pem", "a private key");
    home.run(&BUNDLE);

    assert_eq!(home.files_in(&format!("site/{VERSION}")), ["icon.svg", "main.js"]);
    let game: serde_json::Value = serde_json::from_str(&home.read("site/game.json")).unwrap();
    let files = game["bundle"]["files"].as_array().unwrap();
    assert_eq!(files.len(), 8);
    for file in files {
        let [start, bytes] = ["start", "bytes"].map(|it| file[it].as_u64().unwrap() as usize);
        let [url, path] = ["url", "path"].map(|it| file[it].as_str().unwrap());
        assert_eq!(
            home.read(&format!("site/{url}"))[start..][..bytes],
            home.read(&format!("game/{path}"))
        );
    }
}

#[test]
fn bundling_again_removes_what_is_outdated_and_spares_the_rest() {
    let home = Home::with_client();
    home.run(&BUNDLE);
    let before = home.files_in("site/media");
    home.write("site/CNAME", "example.org");
    home.write("game/more.ron", "()");
    home.run(&BUNDLE);

    let after = home.files_in("site/media");
    assert!(after.len() == 1 && after != before);
    assert_eq!(home.read("site/CNAME"), "example.org");
}

#[test]
fn a_folder_that_holds_something_else_is_not_written_to() {
    let home = Home::with_client();
    home.write("site/index.html", "my own page");
    assert!(home.fail(&BUNDLE).contains("has index.html already"));
    assert!(home.fail(&["web", "build", "--out", "site"]).contains("has index.html already"));
    assert!(home.fail(&["serve", "--web", "site"]).contains("holds no web client"));
    assert_eq!(home.files_in("site"), ["index.html"]);
}

#[test]
fn a_missing_tool_is_named_with_its_install_command() {
    let home = Home::new();
    let mut command = home.command(&["web", "build"]);
    let output = command.env("CC_wasm32_unknown_unknown", "no-such-compiler").output().unwrap();
    let complaint = String::from_utf8(output.stderr).unwrap();
    assert!(complaint.contains("Clang") && complaint.contains("install"), "{complaint}");
}
