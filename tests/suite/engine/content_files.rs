use std::fs;

use super::*;

fn load(source: ContentSource) -> Content {
    let app = bare(move |app| _ = app.add_plugins(ContentPlugin::new(source.clone())));
    app.world().resource::<Content>().clone()
}

fn skills(content: &Content) -> Vec<(&str, &str)> {
    content.iter::<SkillInfo>().map(|(id, skill)| (content.id_text(id), &*skill.name)).collect()
}

#[test]
fn files_in_any_layout_merge_into_the_same_content() {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in [
        ("z.ron", r#"(skills: {"archery": (name: "Archery")})"#),
        ("deep/er still/a.RON", r#"(skills: {"zither": (name: "Zither")})"#),
        ("deep/empty.ron", "// Nothing yet."),
        ("notes.txt", "not content"),
        (".backup/z.ron", "not content either"),
    ] {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let one_file = r#"(skills: {"zither": (name: "Zither"), "archery": (name: "Archery")})"#;

    for source in [
        ContentSource::folder(folder.path()),
        ContentSource::default().with_file("a.ron", one_file),
    ] {
        assert_eq!(skills(&load(source)), [("archery", "Archery"), ("zither", "Zither")]);
    }
}

#[test]
fn files_from_windows_editors_load() {
    let text = "\u{FEFF}(\r\n// A comment.\r\nskills: {\"epee\": (name: \"Épée\")},\r\n)\r\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();

    for bytes in [text.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        let content = load(ContentSource::default().with_file("a.ron", bytes));
        assert_eq!(skills(&content), [("epee", "Épée")]);
    }
}

#[test]
fn a_byte_order_mark_and_carriage_returns_do_not_shift_errors() {
    let errors = content_errors(field("\u{FEFF}(oops: {},\r\nwhoops: {},\r\n)"));
    let places: Vec<_> = errors.iter().map(|it| (it.line, it.column, &*it.text)).collect();
    assert_eq!(places, [(1, 2, "(oops: {},"), (2, 1, "whoops: {},")]);
}

#[test]
fn a_missing_or_empty_folder_is_an_error_that_names_it() {
    let empty = tempfile::tempdir().unwrap();
    for folder in [empty.path().to_owned(), empty.path().join("missing")] {
        let errors = content_errors(ContentSource::folder(&folder));
        assert_eq!(errors[0].file, folder.display().to_string());
    }
}
