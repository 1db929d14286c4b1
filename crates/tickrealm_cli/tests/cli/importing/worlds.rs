use serde_json::json;

use super::*;

const DOOR: &str = r#"<objectgroup><object type="warp" x="0" y="0" width="16" height="16"><properties>
    <property name="dest_map" value="OTHER.tmx"/>
    <property name="dest_x" value="3"/><property name="dest_y" value="2"/>
</properties></object></objectgroup>"#;
const START: &str = r#"<objectgroup><object name="start" x="24" y="24"/></objectgroup>"#;

fn world(east_at: i32) -> String {
    let map = |name, x| json!({"fileName": name, "x": x, "y": -48, "width": 64, "height": 48});
    json!({"type": "world", "maps": [map("maps/west.tmx", -64), map("maps/east.tmx", east_at)]})
        .to_string()
}

fn vale() -> Home {
    let home = Home::new();
    home.put("maps/west.tmx", tmx(&DOOR.replace("OTHER", "east")));
    home.put("maps/east.tmx", tmx(&(DOOR.replace("OTHER", "west") + START)));
    home.put("vale.world", world(0));
    home
}

fn origins(report: &Value) -> Value {
    report["maps"].as_array().unwrap().iter().map(|it| json!([it["id"], it["origin"]])).collect()
}

#[test]
fn the_maps_of_a_world_lie_at_their_offsets_and_their_warps_work_at_once() {
    let home = vale();
    let report = home.import("map", "vale.world");
    assert_eq!(origins(&report), json!([["west", [0, 0, 0]], ["east", [4, 0, 0]]]));
    assert_eq!([&report["width"], &report["height"], &report["warps"]], [8, 3, 2]);

    let (mut game, ada) = home.enter();
    assert_eq!(game.seen::<Position>(ada).tile(), Tile::new(5, 1));
    walk(&mut game, ada, Tile::new(1, 1), Tile::new(1, 1));
    walk(&mut game, ada, Tile::new(0, 2), Tile::new(7, 0));
}

#[test]
fn a_map_follows_its_world_and_keeps_its_edits_unless_it_is_pinned() {
    let home = vale();
    home.import("map", "vale.world");
    home.edit("game/maps/east.mapping", "border: Low", "border: High");
    home.put("vale.world", world(32));
    let report = home.import("map", "vale.world");
    assert_eq!(origins(&report), json!([["west", [0, 0, 0]], ["east", [6, 0, 0]]]));
    assert!(ignored(&report).contains("the world has moved it to (6, 2, 0)"), "{report}");
    assert!(home.text_of("game/maps/east.mapping").contains("border: High"));
    assert_eq!(home.import("map", "maps/east.tmx")["origin"], json!([6, 0, 0]));

    home.edit("game/maps/east.mapping", "pinned: false", "pinned: true");
    home.edit("game/maps/vale.world.mapping", "(4, -1, 0)", "(4, -1, 1)");
    let report = home.import("map", "vale.world");
    assert_eq!(origins(&report), json!([["west", [0, 0, 1]], ["east", [6, 0, 0]]]));
}

#[test]
fn a_world_forms_round_a_map_that_is_in_the_game_already() {
    let home = vale();
    home.import("map", "maps/east.tmx");
    let report = home.import("map", "vale.world");
    assert_eq!(origins(&report), json!([["west", [-4, 0, 0]], ["east", [0, 0, 0]]]));
}

#[test]
fn patterns_place_maps_by_the_numbers_in_their_names() {
    let home = Home::new();
    for name in ["ow_-1_0.tmx", "ow_0_1.tmx", "ow_5_5.tmx.bak", "other.tmx"] {
        home.put(name, tmx(""));
    }
    let patterns = json!([
        {"regexp": r"ow_(-?\d+)_(\d+)\.tmx", "multiplierX": 64, "multiplierY": 48, "offsetX": 160},
        {"regexp": r"cave(\d)(\d)"},
    ]);
    let listed = json!([{"fileName": "other.tmx", "x": 101, "y": 0}]);
    home.put("over.world", json!({"maps": listed, "patterns": patterns}).to_string());
    let report = home.import("map", "over.world");
    let expected = json!([["other", [0, 3, 0]], ["ow_-1_0", [0, 3, 0]], ["ow_0_1", [4, 0, 0]]]);
    assert_eq!(origins(&report), expected);
    assert!(guessed(&report).contains("where `other`, `ow_-1_0` overlap"), "{report}");
    for remark in ["which no map's name matches", "the offset of `other` that is less than a tile"]
    {
        assert!(ignored(&report).contains(remark), "{report}");
    }
}

#[test]
fn a_bad_world_is_refused_by_its_cause_and_nothing_is_written() {
    let home = vale();
    let west = json!({"fileName": "maps/west.tmx"});
    for (world, cause) in [
        (json!(7), "is not a Tiled world"),
        (json!({}), "lists no map"),
        (json!({"maps": [west, {"fileName": "lost.tmx"}]}), "needs the map lost.tmx"),
        (json!({"maps": [west, {"fileName": "maps/east.tmx", "x": 1e12}]}), "over 1000000 tiles"),
        (json!({"maps": vec![west.clone(); 1025]}), "limit of 1024 maps"),
        (json!({"patterns": [{"regexp": "("}]}), "cannot be read"),
        (json!({"patterns": [{"regexp": "(.)"}]}), "two groups"),
    ] {
        home.put("bad.world", world.to_string());
        let complaint = home.fail(&["import", "map", "bad.world", "game"]);
        assert!(
            complaint.starts_with("error: bad.world: ") && complaint.contains(cause),
            "{complaint}"
        );
        assert!(!home.at("game").exists());
    }
}

#[test]
fn a_warp_leads_to_a_named_object_of_another_map_and_a_map_that_has_left_is_reported() {
    let home = vale();
    let by_name = DOOR.replace(r#"name="dest_x" value="3""#, r#"name="target" value="start""#);
    home.put("maps/west.tmx", tmx(&by_name.replace("OTHER", "east")));
    home.import("map", "vale.world");
    let (mut game, ada) = home.enter();
    walk(&mut game, ada, Tile::new(1, 1), Tile::new(1, 1));
    walk(&mut game, ada, Tile::new(0, 2), Tile::new(5, 1));

    home.put("maps/north.tmx", tmx(START));
    home.put("vale.world", world(0).replace("west", "north"));
    let report = home.import("map", "vale.world");
    assert!(guessed(&report).contains("`west`, which the world does not list"), "{report}");
}
