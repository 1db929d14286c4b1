//! Files as people save them, in RON and in Rhai.

use std::fs;

use tempfile::TempDir;
use tickrealm::content::ContentError;

use crate::support::*;

const RON: &str = r#"// A comment that must end with its line.
(
    players: {"player": (name: "Hero", start: (0, 0))},
    grounds: {"grass": ()},
    legends: {"café": (tiles: {'é': (ground: "grass"), 'ж': (ground: "grass", spawn: "Zoë")})},
    maps: {"café": (legend: "café", rows: ["éж"])},
    npcs: {"Zoë": (name: "Zoë
東京 مرحبا 한글", script: "my scripts/élan.rhai")},
)
"#;
const RHAI: &str = "// So must this one.
fn on_tick(me) {
    me[\"said\"] = `Olé
東京 한글`;
}
";
const RHAI_PATH: &str = "my scripts/élan.rhai";

fn folder_of(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::Builder::new().prefix("my game ").tempdir().unwrap();
    for (path, bytes) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

fn with_others(others: &[(&str, &[u8])]) -> TempDir {
    folder_of(&[&[("a.ron", RON.as_bytes()), (RHAI_PATH, RHAI.as_bytes())], others].concat())
}

#[track_caller]
fn assert_plays_as_the_clean_game(folder: &TempDir) {
    let (mut game, ada) = TestGame::start_from(ContentSource::folder(folder.path()));
    game.ticks(2);
    let zoe = game.nearest(ada, "Zoë").unwrap();
    assert_eq!(game.tile_of(zoe), tile(1, 0));
    assert_eq!(game.sees::<Name>(ada, zoe).unwrap().as_str(), "Zoë\n東京 مرحبا 한글");
    let said = game.on_server::<KeyValues>(zoe).unwrap().get("said");
    assert_eq!(said, Some(&DataValue::Text("Olé\n東京 한글".into())));
}

#[track_caller]
fn assert_the_same_when_saved(save: impl Fn(&str) -> Vec<u8>) {
    assert_plays_as_the_clean_game(&folder_of(&[("a.ron", &save(RON)), (RHAI_PATH, &save(RHAI))]));
}

fn errors_of(name: &str, bytes: impl AsRef<[u8]>) -> Vec<ContentError> {
    content_errors(ContentSource::folder(with_others(&[(name, bytes.as_ref())]).path()))
}

#[track_caller]
fn only_error(name: &str, bytes: impl AsRef<[u8]>) -> ContentError {
    let mut errors = errors_of(name, bytes);
    assert!(errors.len() == 1 && errors[0].file.ends_with(name), "{errors:#?}");
    errors.remove(0)
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn decomposed(text: &str) -> String {
    let text = text.replace('é', "e\u{301}").replace('ë', "e\u{308}");
    text.replace('한', "\u{1112}\u{1161}\u{11AB}")
}

#[test]
fn accents_other_scripts_and_spaces_in_paths() {
    assert_the_same_when_saved(|text| text.into());
}

#[test]
fn a_byte_order_mark() {
    assert_the_same_when_saved(|text| format!("\u{FEFF}{text}").into());
}

#[test]
fn crlf_also_inside_strings() {
    assert_the_same_when_saved(|text| text.replace('\n', "\r\n").into());
}

#[test]
fn carriage_returns_alone() {
    assert_the_same_when_saved(|text| text.replace('\n', "\r").into());
    let error = only_error("b.ron", "// One.\r(\r  oops: {},\r)");
    assert_eq!((error.line, error.column, &*error.text), (3, 3, "  oops: {},"));
}

#[test]
fn utf16_in_either_order_needs_its_mark() {
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_the_same_when_saved(|text| utf16(&format!("\u{FEFF}{text}"), bytes));
        let errors = content_errors(ContentSource::default().with_file("a.ron", utf16(RON, bytes)));
        assert_eq!((&*errors[0].file, &*errors[0].help), ("a.ron", "save it as UTF-8"));
    }
}

#[test]
fn accents_apart_from_their_letters_in_text_and_in_paths() {
    assert_the_same_when_saved(|text| decomposed(text).into());
    let script = (&*decomposed(RHAI_PATH), RHAI.as_bytes());
    assert_plays_as_the_clean_game(&folder_of(&[("a.ron", RON.as_bytes()), script]));
    let escaped = RON.replace("élan", "e\\u{301}lan");
    assert_plays_as_the_clean_game(&folder_of(&[("a.ron", escaped.as_bytes()), script]));
}

#[test]
fn media_whose_names_differ_only_in_how_accents_are_stored_are_refused() {
    let errors = content_errors(field("").with_file("é.png", "a").with_file("e\u{301}.png", "b"));
    assert!(errors[0].message.contains("how its accents are stored"), "{errors:#?}");
}

#[test]
fn extensions_in_capitals() {
    let (ron, script) = (RON.replace(".rhai", ".RHAI"), RHAI_PATH.replace(".rhai", ".RHAI"));
    assert_plays_as_the_clean_game(&folder_of(&[
        ("A.RON", ron.as_bytes()),
        (&script, RHAI.as_bytes()),
    ]));
}

#[test]
fn files_that_are_empty_or_hold_only_comments() {
    for bytes in [&b""[..], b"\xEF\xBB\xBF", b"\xFF\xFE", b" \r\n", b"// Soon.", b"/* Soon. */\n"] {
        assert_plays_as_the_clean_game(&with_others(&[("b.ron", bytes), ("b.rhai", bytes)]));
    }
}

#[test]
fn editors_backup_and_lock_files() {
    let forms =
        ["a.X~", "#a.X#", ".a.X.swp", "~$a.X", "a.X.bak", "._a.X", ".~lock.a.X#", "a.X.orig"];
    let names = ["ron", "rhai"].map(|extension| forms.map(|it| it.replace('X', extension)));
    let files: Vec<_> = names.iter().flatten().map(|it| (&**it, &b"\x05\xFF junk"[..])).collect();
    let folder = with_others(&files);
    #[cfg(unix)]
    std::os::unix::fs::symlink("ada@laptop.123", folder.path().join(".#a.ron")).unwrap();
    assert_plays_as_the_clean_game(&folder);
}

#[test]
fn a_copy_of_a_file_is_named_with_its_original() {
    let errors = errors_of("a - Copy.ron", RON);
    assert_eq!(errors.len(), 5, "{errors:#?}");
    for error in errors {
        assert!(error.message.ends_with("is defined twice") && error.file.ends_with("a.ron"));
        assert!(error.help.ends_with(&format!("a - Copy.ron:{}", error.line)));
    }
}

#[test]
fn curly_quotes_and_other_lookalikes_are_named() {
    for (name, text, help) in [
        ("b.ron", "(items: {“gem”: (name: \"Gem\")})", "this is a curly quote; type `\"`"),
        ("b.ron", "(items: {\"gem\": (name: “Gem”)})", "this is a curly quote; type `\"`"),
        ("b.ron", "(legends: {\"a\": (tiles: {‘.’: ()})})", "this is a curly quote; type `'`"),
        ("b.ron", "(items: {\"gem\": (name: \"Gem”)})", "line 1 ends a string with a curly"),
        ("b.ron", "(items: {\n\"a\": (name: \"A”),\n\n\"b\": (),\n})", "line 2 ends a string"),
        ("b.ron", "(items:\u{A0}{})", "this is a special space"),
        ("b.ron", "(items: {}，skills: {})", "this is a wide comma"),
        ("b.rhai", "fn on_tick(me) { me.Say(“Hi”); }", "this is a curly quote; type `\"`"),
        ("b.rhai", "fn on_tick(me) {\n me.Say(\"Hi”);\n}", "line 2 ends a string with a curly"),
    ] {
        let error = only_error(name, text);
        assert!(error.help.starts_with(help), "{error}");
    }
    let quoting = "(items: {\"gem\": (name: \"A “gem”, they say\")})";
    assert_plays_as_the_clean_game(&with_others(&[("b.ron", quoting.as_bytes())]));
}

#[test]
fn what_is_not_plain_unicode_text_is_named() {
    for name in ["b.ron", "b.rhai"] {
        for (bytes, message) in [
            (&b"// caf\xE9"[..], "is not UTF-8 text at line 1; save it as UTF-8"),
            (b"\xFF\xFE\0\0/\0\0\0", "is not UTF-16LE text at line 1; save it as UTF-8"),
            (b"\xFF\xFE/\0/", "is not UTF-16LE text at line 1; save it as UTF-8"),
            (b"{\\rtf1\\ansi ()}", "is rich text; save it as plain text"),
            (&[0; 512], "is not UTF-8 text at line 1; save it as UTF-8"),
        ] {
            assert_eq!(only_error(name, bytes).message, message);
        }
    }
}

#[test]
fn a_file_over_the_limit_is_refused_without_being_read_through() {
    for name in ["b.ron", "b.rhai"] {
        let folder = with_others(&[]);
        // Sparse, so it takes no room.
        fs::File::create(folder.path().join(name)).unwrap().set_len(64 << 30).unwrap();
        let errors = content_errors(ContentSource::folder(folder.path()));
        assert_eq!(errors[0].message, "is larger than the limit of 16 MiB");
    }
}

#[test]
fn nesting_over_the_limit_is_refused() {
    for open in ["(", "[", "{1:"] {
        let error = only_error("b.ron", format!("(items: {}", open.repeat(50_000)));
        assert_eq!(error.message, "nested deeper than the limit of 32 levels");
    }
    for open in ["(", "[", "{"] {
        let error = only_error("b.rhai", format!("fn on_tick(me) {{ {}", open.repeat(50_000)));
        assert_eq!(error.message, "nested deeper than the limit of 32 steps");
    }
}

#[test]
fn a_comma_in_a_comment_after_the_last_field() {
    let (game, ada) = TestGame::start(
        r#"(items: {"nail": (
            name: "Nail",
            value: 3 // Cheap, and plentiful.
        )})"#,
    );
    let content = game.client(ada).resource::<Content>();
    assert_eq!(content.get::<Item>(game.id("nail")).unwrap().value, 3);
}

#[test]
fn a_comment_after_a_lone_name() {
    let (game, ada) = TestGame::start(
        r#"(
            props: {"fence": (
                name: "Fence",
                blocks: Walking // Arrows pass.
            )},
            triggers: {"greeting": (on: Join, when: [Flag("rich")], then: [
                Tell /* only them */ ("Hello."),
                OpenBank // At once.
            ])},
        )"#,
    );
    let content = game.client(ada).resource::<Content>();
    assert_eq!(content.get::<Blueprint>(game.id("fence")).unwrap().name, "Fence");
}
