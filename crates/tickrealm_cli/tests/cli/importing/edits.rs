use super::*;

const IMPORT: [&str; 4] = ["import", "map", "yard.tmx", "game"];

fn yard(body: &str) -> Home {
    let home = Home::new();
    home.put("yard.tmx", tmx(body));
    home.run(&IMPORT);
    home
}

#[test]
fn an_edited_map_is_replaced_only_by_force_which_keeps_a_copy() {
    let home = yard("");
    home.edit("game/maps/yard.ron", "height: 0", "height: 2");
    let edited = home.text_of("game/maps/yard.ron");

    let complaint = home.fail(&IMPORT);
    assert!(complaint.contains("yard.ron") && complaint.contains("--force"), "{complaint}");
    assert_eq!(home.text_of("game/maps/yard.ron"), edited);

    assert!(home.run(&[&IMPORT[..], &["--force"]].concat()).contains("maps/yard.ron.1.bak"));
    assert_eq!(home.text_of("game/maps/yard.ron.1.bak"), edited);
    assert!(home.text_of("game/maps/yard.ron").contains("height: 0"));
}

#[test]
fn a_file_that_no_import_wrote_is_left_alone() {
    let home = yard("");
    home.put("game/maps/mine.ron", "()");
    assert!(home.fail(&[&IMPORT[..], &["--id", "mine"]].concat()).contains("mine.ron"));
    assert_eq!(home.text_of("game/maps/mine.ron"), "()");
    assert!(!home.at("game/maps/mine.mapping").exists());
    assert!(home.fail(&[&IMPORT[..], &["--id", "../mine"]].concat()).contains("an id is"));
}

#[test]
fn an_import_that_would_break_the_game_is_taken_back() {
    let home = yard(r#"<objectgroup><object name="Rat" type="mob" x="8" y="8"/></objectgroup>"#);
    let before = home.text_of("game/maps/yard.ron");
    home.edit("game/maps/yard.mapping", r#""Rat": """#, r#""Rat": "dragon""#);
    let complaint = home.fail(&IMPORT);
    assert!(
        complaint.contains("nothing was imported") && complaint.contains("`dragon`"),
        "{complaint}"
    );
    assert_eq!(home.text_of("game/maps/yard.ron"), before);

    home.edit("game/maps/yard.mapping", "border:", "bordre:");
    let complaint = home.fail(&IMPORT);
    assert!(complaint.contains("yard.mapping") && complaint.contains("bordre"), "{complaint}");
}

#[test]
fn a_collision_layer_that_is_newer_than_the_mapping_is_pointed_out() {
    let home = yard("");
    home.put("yard.tmx", tmx(&layer(r#"name="Collision""#, "1,0,0,0,0,0,0,0,0,0,0,0")));
    assert!(ignored(&home.import("map", "yard.tmx")).contains("the collision in `Collision`"));
    home.edit("game/maps/yard.mapping", "layers: []", r#"layers: ["collision"]"#);
    assert_eq!(home.import("map", "yard.tmx")["blocked"], 1);
}

#[test]
fn other_line_ends_or_another_encoding_are_no_edit() {
    let forms: [fn(&str) -> Vec<u8>; 3] = [
        |it| it.replace('\n', "\r\n").into(),
        |it| format!("\u{feff}{it}").into(),
        |it| format!("\u{feff}{it}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for convert in forms {
        let home = yard("");
        for path in ["game/maps/yard.ron", "game/maps/yard.mapping", "game/.imported"] {
            home.put(path, convert(&home.text_of(path)));
        }
        home.put("yard.tmx", tmx(&layer("", "2,0,0,0,0,0,0,0,0,0,0,0")));
        assert_eq!(home.import("map", "yard.tmx")["blocked"], 1);

        home.put(
            "game/maps/yard.ron",
            convert(&format!("// Mine.\n{}", home.text_of("game/maps/yard.ron"))),
        );
        assert!(home.fail(&IMPORT).contains("has changes that no import made"));
    }
}

#[test]
fn new_guesses_leave_a_map_where_it_is() {
    let home = yard(r#"<objectgroup><object name="Rat" type="mob" x="8" y="8"/></objectgroup>"#);
    home.edit("game/maps/yard.mapping", "top_left: (0, 2, 0)", "top_left: (-1, 3, 0)");
    home.run(&IMPORT);
    fs::remove_file(home.at("game/maps/yard.mapping")).unwrap();
    assert_eq!(home.import("map", "yard.tmx")["origin"].to_string(), "[-1,1,0]");
}
