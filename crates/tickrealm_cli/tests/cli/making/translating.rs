//! `translate extract`, and what `check` says of catalogues and themes.

use std::process::Command;

use walkdir::WalkDir;

use super::*;

/// A home with a copy of the starter game in the folder `game`.
fn with_starter() -> Home {
    let (home, assets) = (Home::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets"));
    for file in
        WalkDir::new(assets).into_iter().map(Result::unwrap).filter(|it| it.path().is_file())
    {
        let name = file.path().strip_prefix(assets).unwrap().display();
        home.write(&format!("game/{name}"), fs::read(file.path()).unwrap());
    }
    home
}

fn problems(home: &Home) -> String {
    let output = home.command(&["check", "game"]).output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_template_has_the_engine_the_content_the_scripts_and_the_games_own_code() {
    let home = with_starter();
    home.write("Cargo.toml", "");
    home.write(
        "src/main.rs",
        r#"fn main() {
            // phrase!("A comment.")
            outbox.tell(find(a, b), if wet { "It rains." } else { "It is \"dry\"." });
            Err(phrase!("weather" => "{count} drop" | "{count} drops", count = n).into());
            Verb::new("my.ring", "Rings a bell.", |it, _| it.section::<Bell>().map(|_| "Ring"));
        }"#,
    );
    assert!(
        home.run(&["translate", "extract", "game", "--out", "game/lang/game.pot"])
            .starts_with("Wrote ")
    );

    let template = home.read("game/lang/game.pot");
    for entry in [
        "msgid \"Password\"\n",
        "#: triggers.ron:",
        "msgid \"Bronze sword\"\n",
        "msgid \"SPEAK UP! Sorry. Anvil ears. What do you need?\"\n",
        "msgid \"Take this and stop hailing me.\"\n",
        "msgid \"Move along, {name}.\"\n",
        "#: src/main.rs\nmsgid \"It is \\\"dry\\\".\"\n",
        "#, python-brace-format\nmsgctxt \"weather\"\nmsgid \"{count} drop\"\nmsgid_plural \"{count} drops\"\n",
        "msgctxt \"verb\"\nmsgid \"Ring\"\n",
    ] {
        assert!(template.contains(entry), "{entry}");
    }
    assert!(
        !template.contains("A comment.")
            && !template.contains("Rings a bell.")
            && !template.contains("\"bronze_sword\"")
    );
}

#[test]
fn a_translation_is_never_written_over() {
    let home = with_starter();
    let german = home.read("game/lang/de.po");
    assert!(
        home.fail(&["translate", "extract", "game", "--out", "game/lang/de.po"])
            .contains("may hold translations")
    );
    assert_eq!(home.read("game/lang/de.po"), german);
}

#[test]
#[ignore = "needs gettext"]
fn the_starter_is_all_translated_and_gettext_accepts_its_files() {
    let home = with_starter();
    assert!(home.run(&["check", "game"]).contains("texts are translated (100%)"));
    home.run(&["translate", "extract", "game", "--out", "game.pot"]);
    for line in [
        "msgfmt --check --output-file=de.mo game/lang/de.po",
        "msgcmp game/lang/de.po game.pot",
        "msgcmp --use-untranslated game.pot game/lang/de.po",
        "msginit --no-translator --locale=ru --input=game.pot --output=game/lang/ru.po",
    ] {
        let mut words = line.split(' ');
        let output = Command::new(words.next().unwrap())
            .args(words)
            .current_dir(home.0.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    }
    assert!(home.run(&["check", "game"]).contains("ru: 0 of "));
}

#[test]
fn check_reports_placeholders_and_says_how_much_is_translated() {
    let home = with_starter();
    home.write("game/lang/fr.po", "msgid \"Password\"\nmsgstr \"Mot de passe\"\n\nmsgid \"Move along, {name}.\"\nmsgstr \"Circulez, {nom}.\"\n");
    let said = problems(&home);
    assert!(
        said.contains("fr.po:4:1") && said.contains("`{nom}`") && said.contains("fr: 1 of "),
        "{said}"
    );
    home.run(&["check", "game", "--skip", "translations"]);
}

#[test]
fn check_names_a_themes_broken_files() {
    let home = with_starter();
    home.write(
        "game/theme/theme.ron",
        r#"(settings: (theme: (logo: "logo.png", fonts: (text: ["text.ttf"]))))"#,
    );
    home.write("game/logo.png", "<html>");
    home.write("game/text.ttf", "");
    let said = problems(&home);
    assert!(
        said.contains("logo.png is not a picture") && said.contains("text.ttf is not a font"),
        "{said}"
    );
}

#[test]
fn check_reports_a_corner_or_hotspot_that_its_picture_cannot_hold() {
    let home = with_starter();
    for name in ["game/frame.png", "game/cursor.png"] {
        image::RgbaImage::new(8, 8).save(home.0.path().join(name)).unwrap();
    }
    let theme = |corner, y| {
        let frame = format!(r#"frame: (picture: "frame.png", corner: {corner})"#);
        let cursor = format!(r#"cursor: (picture: "cursor.png", hotspot: (0, {y}))"#);
        home.write("game/theme/theme.ron", format!("(settings: (theme: ({frame}, {cursor})))"));
    };
    theme(4, 7);
    home.run(&["check", "game"]);
    theme(5, 8);
    let said = problems(&home);
    assert!(said.contains("`corner` must") && said.contains("`hotspot` must"), "{said}");
}
