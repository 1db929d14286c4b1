//! Other people's maps and models, which are not in the repository.

use std::{env, path::Path};

use serde_json::json;

use super::{models::fittings, *};

fn sample(path: &str) -> Option<String> {
    let Some(folder) = env::var_os("TICKREALM_SAMPLES") else {
        eprintln!("skipped: TICKREALM_SAMPLES is not set");
        return None;
    };
    Some(Path::new(&folder).join(path).canonicalize().unwrap().to_str().unwrap().to_owned())
}

fn figures(report: &Value) -> [&Value; 3] {
    [&report["width"], &report["height"], &report["blocked"]]
}

#[test]
#[ignore = "needs the maps that TICKREALM_SAMPLES names"]
fn the_town_can_be_walked_round() {
    let Some(file) = sample("tiled/manaworld/maps/009-1.tmx") else { return };
    let home = Home::new();
    let report = home.import("map", &file);
    assert_eq!(figures(&report), [117, 75, 7377]);
    assert_eq!(report["objects"], json!({"warp": 12, "spawn": 6}));
    assert_eq!(report["spawns"], 6);
    assert_eq!(ignored(&report).matches("it leads to the map").count(), 12);

    let (mut game, ada) = home.enter();
    assert_eq!(plan(&game, 117, 75).concat().matches('#').count(), 7377);
    // The north, east, south and west gates.
    for (x, y) in [(48, 24), (97, 35), (48, 55), (24, 36)] {
        let gate = Tile::new(x, 74 - y);
        walk(&mut game, ada, gate, gate);
    }
}

#[test]
#[ignore = "needs the maps that TICKREALM_SAMPLES names"]
fn the_office_imports_without_its_pictures() {
    let Some(file) = sample("tiled/workadventure/office.tmj") else { return };
    let home = Home::new();
    let report = home.import("map", &file);
    assert_eq!(figures(&report), [31, 21, 285]);
    assert_eq!(report["objects"], json!({"": 1, "area": 6}));
    assert_eq!(report["areas"], 6);
    assert!(ignored(&report).contains("WA_Room_Builder.png"));
    let (game, ada) = home.enter();
    let start = game.seen::<Position>(ada).tile();
    assert!(game.server().resource::<Collision>().is_walkable(start));
}

#[test]
#[ignore = "needs the maps that TICKREALM_SAMPLES names"]
fn the_infinite_map_imports_and_the_staggered_one_is_refused() {
    let Some(folder) = sample("tiled") else { return };
    let home = Home::new();
    let report = home.import("map", &format!("{folder}/rs-tiled/tiled_base64_zlib_infinite.tmx"));
    assert_eq!(figures(&report), [48, 48, 0]);
    assert_eq!(report["tiles"], 2304 + 273 + 3);
    assert_eq!(report["objects"], json!({"": 4}));
    assert_eq!(plan(&home.enter().0, 48, 48).concat().matches('.').count(), 2304);
    let file = format!("{folder}/tiled-examples/isometric_staggered_grass_and_water.tmx");
    assert!(home.fail(&["import", "map", &file, "game"]).contains("its grid is staggered"));
}

#[test]
#[ignore = "needs the models that TICKREALM_SAMPLES names"]
fn the_knight_the_fox_and_the_sword_import() {
    let Some(folder) = sample("gltf") else { return };
    let home = Home::new();
    let main = |report: &Value| {
        json!(["idle", "walk", "run", "attack", "death"].map(|it| &report["clips"][it]))
    };
    let knight = home.import("model", &format!("{folder}/kaykit/Knight.glb"));
    assert_eq!(
        main(&knight),
        json!(["Idle", "Walking_A", "Running_A", "1H_Melee_Attack_Chop", "Death_A"])
    );
    assert_eq!(
        [&knight["joints"], &json!(knight["all_clips"].as_array().unwrap().len())],
        [41, 76]
    );
    assert_eq!(knight["sockets"], json!({"Weapon": "handslot.r", "Shield": "handslot.l"}));
    let fox = home.import("model", &format!("{folder}/fox/Fox.glb"));
    assert_eq!(main(&fox), json!(["Survey", "Walk", "Run", null, null]));
    assert_eq!([&fox["joints"], &fox["sockets"]], [&json!(24), &json!({})]);
    assert_eq!(fox["size"][1].as_f64().unwrap().round(), 79.0);
    home.import("model", &format!("{folder}/kaykit/sword_1handed.gltf"));

    let (game, _) = home.enter();
    let (mut mapping, scale, _) = fittings(&game, "knight");
    mapping.legs.sort();
    assert_eq!(mapping.legs, ["upperleg.l", "upperleg.r"]);
    let hidden = |word| mapping.hide.iter().filter(|it| it.contains(word)).count();
    assert_eq!((hidden("Sword"), hidden("Shield"), mapping.hide.len()), (3, 4, 7));
    assert!((0.55..0.7).contains(&scale), "{scale}");
    assert!((0.009..0.011).contains(&fittings(&game, "fox").1));
    game.id::<Media>("models/sword_1handed/sword_1handed.bin");
    game.id::<Media>("models/sword_1handed/knight_texture.png");
}
