//! The classes of tiles, layers and objects, and their defaults in a Tiled project.

use serde_json::json;

use super::*;

fn project() -> String {
    let class = |name, uses: &[&str], member: Value| json!({"name": name, "type": "class", "useAs": uses, "members": [member]});
    let solid = json!({"name": "collides", "type": "bool", "value": true});
    let body = json!({"name": "body", "type": "class", "propertyType": "Body", "value": {}});
    let types = [
        class("Hedge", &["tile", "layer", "object"], solid.clone()),
        class("Body", &["property"], solid),
        class("Crate", &["object"], body),
        class("Loop", &["object"], json!({"name": "next", "propertyType": "Loop", "value": {}})),
        class("mob", &["object"], json!({"name": "count", "type": "int", "value": 2})),
        json!({"name": "warp", "members": [{"name": "dest_x", "value": 0}, {"name": "dest_y", "value": 0}]}),
        json!({"name": "Side", "type": "enum", "values": ["North"]}),
    ];
    json!({"folders": ["."], "propertyTypes": types}).to_string()
}

fn objects(all: &str) -> String {
    format!("<objectgroup>{all}</objectgroup>")
}

const HEDGES: &str = r#"<tileset firstgid="10" tilewidth="16" tileheight="16">
    <tile id="0" type="Hedge"/>
    <tile id="1" type="Hedge"><properties><property name="collides" value="false"/></properties></tile>
    <tile id="2" type="Crate"/>
</tileset>"#;

#[test]
fn tiles_layers_and_objects_have_the_defaults_of_their_class() {
    let member =
        r#"<properties><property name="physics" type="class" propertytype="Body"/></properties>"#;
    for body in [
        // The second overrides its class, and the class of the third is not for tiles.
        HEDGES.to_owned() + &layer("", "10,11,12,0, 0,0,0,0, 0,0,0,0"),
        layer(r#"class="Hedge""#, "1,0,0,0, 0,0,0,0, 0,0,0,0"),
        objects(r#"<object type="Hedge" width="16" height="16"/>"#),
        objects(r#"<object type="Crate" width="16" height="16"/>"#),
        objects(&format!(r#"<object width="16" height="16">{member}</object>"#)),
        HEDGES.to_owned() + &objects(r#"<object gid="10" y="16"/>"#),
    ] {
        let home = Home::new();
        home.put("town.tiled-project", project());
        home.put("maps/yard.tmx", tmx(&body));
        home.import("map", "maps/yard.tmx");
        assert_eq!(plan(&home.enter().0, 4, 3), ["#...", "....", "...."], "{body}");
    }
}

#[test]
fn a_project_elsewhere_is_asked_for_and_can_be_named() {
    let home = Home::new();
    home.put("tools/town.tiled-project", project());
    let rats = objects(r#"<object name="Rat" type="mob" x="16" width="48" height="48"/>"#);
    home.put("yard.tmx", tmx(&[HEDGES, &layer("", "10,0,0,0, 0,0,0,0, 0,0,0,0"), &rats].concat()));
    let report = home.import("map", "yard.tmx");
    assert!(guessed(&report).contains("`Hedge`, `mob` have no default properties"), "{report}");

    let import = ["import", "map", "yard.tmx", "game", "--project", "tools/town.tiled-project"];
    assert!(home.run(&import).contains("Blocked tiles: 1."));
    let (game, ada) = home.enter();
    assert_eq!(game.in_view::<Mob>(ada).len(), 2);

    home.put("yard.tmx", tmx(&objects(r#"<object type="Loop"/>"#)));
    assert!(home.fail(&import).contains("classes nested past the limit of 8"));
    home.put("tools/town.tiled-project", "[");
    assert!(home.fail(&import).contains("town.tiled-project: is not a Tiled project"));
}

#[test]
fn the_unset_numbers_of_a_class_do_not_overrule_the_target_of_a_warp() {
    let home = Home::new();
    home.put("town.tiled-project", project());
    let all = r#"<object type="warp" x="8" y="40"><properties><property name="target" value="5"/></properties></object>
        <object id="5" x="56" y="8"/>"#;
    home.put("yard.tmx", tmx(&objects(all)));
    home.import("map", "yard.tmx");
    let (mut game, ada) = home.enter();
    walk(&mut game, ada, Tile::new(0, 0), Tile::new(3, 2));
}

#[test]
fn an_unknown_class_hides_neither_a_name_nor_a_layer() {
    let oak = r#"<object id="9" name="old oak" type="Marker" x="56" y="8"/>"#;
    let start = |class| format!(r#"<object name="start" type="{class}" x="8" y="40"/>"#);
    let rat =
        r#"<objectgroup name="Mobs"><object name="Rat" type="Marker" x="24" y="8"/></objectgroup>"#;
    for all in [start("Marker") + oak, oak.to_owned() + &start("Marker"), start("spawn") + oak] {
        let (_, report) = plan_of(&(objects(&all) + rat));
        assert_eq!([&report["start"], &report["spawns"]], [&json!([0, 0, 0]), &json!(1)], "{all}");
        assert!(ignored(&report).contains("object 9 `old oak`"));
    }

    // The mapping is from before there was a start.
    let home = Home::new();
    home.put("yard.tmx", tmx(&objects(oak)));
    assert!(guessed(&home.import("map", "yard.tmx")).contains("the start, as the middle"));
    home.put("yard.tmx", tmx(&objects(&(start("Marker") + oak))));
    assert_eq!(home.import("map", "yard.tmx")["start"], json!([0, 0, 0]));
}

#[test]
fn what_a_game_has_no_use_for_is_listed_in_both_reports() {
    let body = [
        r#"<tileset firstgid="10" tilewidth="16" tileheight="16"><tile id="0">
            <animation><frame tileid="0" duration="9"/></animation>
            <properties><property name="sound" value="splash"/></properties>
        </tile></tileset>"#,
        &layer(
            r##"name="Mist" tintcolor="#ff0000" parallaxx="2" mode="add" offsetx="20""##,
            "10,0,0,10, 0,0,0,0, 0,0,0,0",
        ),
    ];
    let home = Home::new();
    home.put("yard.tmx", tmx(&body.concat()));
    let expected = [
        "the tint of `Mist`",
        "the parallax of `Mist`",
        "the blend mode of `Mist`",
        "the part of the offset of `Mist` that is less than a tile",
        "the tiles of `Mist` that lie off the map: 1",
        "the animations of tiles",
        "the properties `sound`",
    ];
    assert_eq!(home.import("map", "yard.tmx")["ignored"], json!(expected));
    let text = home.run(&["import", "map", "yard.tmx", "game"]);
    assert!(expected.iter().all(|it| text.contains(&format!("Ignored {it}\n"))), "{text}");
    assert!(text.contains("Guessed the start"), "{text}");
}
