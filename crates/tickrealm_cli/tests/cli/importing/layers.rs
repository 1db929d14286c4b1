use std::io::Write;

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, write};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::json;

use super::*;

/// Two of the three are flipped.
const CELLS: [u32; 12] = [2, 0, 0, 0, 0, 0x8000_0002, 0, 0, 0, 0x6000_0002, 0, 0];
const PLAN: [&str; 3] = ["#...", ".#..", ".#.."];
const CSV: &str = "1,0,0,0, 0,1,0,0, 0,1,0,0";

pub(super) fn packed(cells: &[u32], compression: &str) -> String {
    let bytes: Vec<_> = cells.iter().flat_map(|it| it.to_le_bytes()).collect();
    let mut out = Vec::new();
    match compression {
        "zlib" => write::ZlibEncoder::new(&mut out, Compression::fast()).write_all(&bytes).unwrap(),
        "gzip" => write::GzEncoder::new(&mut out, Compression::fast()).write_all(&bytes).unwrap(),
        "zstd" => out = compress_to_vec(&bytes[..], CompressionLevel::Fastest),
        _ => out = bytes,
    }
    BASE64_STANDARD.encode(out)
}

fn tmj(layer: Value) -> String {
    let floor = json!({"type": "tilelayer", "width": 4, "height": 3, "data": vec![1; 12]});
    let solid = json!({"id": 1, "properties": [{"name": "collides", "value": true}]});
    let map = json!({
        "orientation": "orthogonal", "width": 4, "height": 3, "tilewidth": 16, "tileheight": 16,
        "tilesets": [{"firstgid": 1, "tiles": [solid]}], "layers": [floor, layer],
    });
    map.to_string()
}

#[track_caller]
fn has_the_plan(home: &Home, file: &str, text: &str) -> Value {
    home.put(file, text);
    let report = home.import("map", file);
    assert_eq!([&report["width"], &report["height"], &report["blocked"]], [4, 3, 3], "{text}");
    assert_eq!(plan(&home.enter().0, 4, 3), PLAN, "{text}");
    report
}

#[test]
fn every_encoding_of_xml_gives_the_same_map() {
    let csv = CELLS.map(|it| it.to_string()).join(",\r\n");
    let elements = CELLS
        .map(|it| if it == 0 { "<tile/>".to_owned() } else { format!(r#"<tile gid="{it}"/>"#) });
    let mut forms = vec![format!(r#"encoding="csv">{csv}"#), format!(">{}", elements.join("\n"))];
    forms.extend(
        ["", "zlib", "gzip", "zstd"].map(|it| {
            format!("encoding=\"base64\" compression=\"{it}\">\n {}\n", packed(&CELLS, it))
        }),
    );
    for data in forms {
        let layer =
            format!(r#"<layer name="Rocks" width="4" height="3"><data {data}</data></layer>"#);
        has_the_plan(&Home::new(), "yard.tmx", &tmx(&layer));
    }
}

#[test]
fn every_encoding_of_json_gives_the_same_map() {
    let mut forms = vec![("csv", "", json!(CELLS))];
    forms.extend(["", "zlib", "gzip", "zstd"].map(|it| ("base64", it, json!(packed(&CELLS, it)))));
    for (encoding, compression, data) in forms {
        let layer = json!({
            "type": "tilelayer", "name": "Rocks", "width": 4, "height": 3,
            "encoding": encoding, "compression": compression, "data": data,
        });
        has_the_plan(&Home::new(), "yard.tmj", &tmj(layer));
    }
}

#[test]
fn collision_is_found_by_name_in_any_case_in_groups_and_hidden() {
    let wall = layer(r#"name="Walls""#, "1,1,1,1,0,0,0,0,0,0,0,0");
    for body in [
        layer(r#"name="COLLISION" visible="0""#, CSV) + &wall,
        format!(r#"<group name="Meta" visible="0">{}</group>"#, layer(r#"name="blocked 2""#, CSV)),
        format!(r#"<group name="Obstacles">{}</group>"#, layer(r#"name="Rocks""#, CSV)),
        r#"<objectgroup name="Collisions">
            <object x="0" y="0" width="16" height="16"/>
            <object x="16" y="16"><polygon points="0,0 16,0 16,32 0,32"/></object>
        </objectgroup>"#
            .to_owned(),
    ] {
        has_the_plan(&Home::new(), "yard.tmx", &tmx(&body));
    }
    let only_walls = tmx(&layer(r#"name="Walls""#, CSV)).replace("Solid", "shiny");
    has_the_plan(&Home::new(), "yard.tmx", &only_walls);
}

#[test]
fn outside_tilesets_give_collision_and_colour_and_what_is_left_out_is_listed() {
    let home = Home::new();
    home.put(
        "tile sets/stone.tsj",
        r#"{"tiles": [{"id": 0, "properties": [{"name": "walkable", "value": false}]}]}"#,
    );
    home.put(
        "tile sets/grass.tsx",
        r#"<tileset tilewidth="2" tileheight="2"><image source="grass.png"/></tileset>"#,
    );
    let sheet = image::RgbImage::from_fn(4, 2, |x, _| [9, if x < 2 { 0 } else { 200 }, 9].into());
    sheet.save(home.at("tile sets/grass.png")).unwrap();
    let body = [
        r#"<tileset firstgid="20" source="../tile sets/stone.tsj"/>"#,
        r#"<tileset firstgid="30" source="../tile sets/grass.tsx"/>"#,
        &layer(r#"name="Grass""#, &["31"; 12].join(",")),
        &layer(r#"name="Stones""#, &CSV.replace('1', "20")),
        &layer(r#"name="Sketch" visible="0""#, &["30"; 12].join(",")),
        r#"<imagelayer name="Sky"/>"#,
    ];
    let report =
        has_the_plan(&home, "maps/Café yard.TMX", &format!("\u{feff}{}", tmx(&body.concat())));
    assert_eq!(report["id"], "café_yard");
    assert_eq!(report["ignored"], json!(["the hidden layer `Sketch`", "the image layer `Sky`"]));

    let (mut game, ada) = home.enter();
    let ground = game.server().resource::<WorldMap>().surface(Tile::new(3, 0)).unwrap().ground;
    let look = game.server().resource::<Content>().get::<GroundLook>(ground).unwrap();
    assert_eq!(look.color, Rgb([9, 200, 9]));
    walk(&mut game, ada, Tile::new(1, 2), Tile::new(1, 2));
    assert_eq!(
        game.server().resource::<Collision>().wall(Tile::new(1, 2), Edge::West),
        Blocks::Walking
    );
}

#[test]
fn a_tile_that_shows_part_of_its_picture_has_the_colour_of_that_part() {
    let home = Home::new();
    let sheet = image::RgbImage::from_fn(4, 2, |x, _| [9, if x < 2 { 0 } else { 200 }, 9].into());
    sheet.save(home.at("grass.png")).unwrap();
    let tileset = r#"<tileset firstgid="30">
        <tile id="0" x="2" y="0" width="2" height="2"><image source="grass.png"/></tile>
    </tileset>"#;
    let grass = layer(r#"name="Grass""#, &["30"; 12].join(","));
    home.put("yard.tmx", tmx(&format!("{tileset}{grass}")));
    home.import("map", "yard.tmx");
    let text = home.text_of("game/maps/yard.ron").to_lowercase();
    assert!(text.contains("#09c809"), "{text}");
}

#[test]
fn an_infinite_map_is_as_large_as_its_tiles() {
    let (west, east) = ([0, 1, 2, 0, 1, 1], [1, 1, 0, 2, 1, 0]);
    let chunk = |x, cells: &[u32]| {
        format!(r#"<chunk x="{x}" y="-1" width="3" height="2">{}</chunk>"#, packed(cells, "zlib"))
    };
    let chunks = chunk(-3, &west) + &chunk(0, &east);
    let data = format!(r#"<data encoding="base64" compression="zlib">{chunks}</data>"#);
    let xml = tmx(&format!("<layer>{data}</layer>")).replace("<map ", r#"<map infinite="1" "#);
    let chunk = |x, data| json!({"x": x, "y": -1, "width": 3, "height": 2, "data": data});
    let json = tmj(json!({"type": "tilelayer", "chunks": [chunk(-3, west), chunk(0, east)]}));
    for (file, text) in [("a.tmx", xml), ("a.tmj", json.replacen('{', r#"{"infinite":true,"#, 1))] {
        let home = Home::new();
        home.put(file, text);
        let report = home.import("map", file);
        assert_eq!([&report["width"], &report["height"], &report["blocked"]], [4, 2, 2]);
        assert_eq!(plan(&home.enter().0, 4, 2), [".#..", "..#."]);
    }
}
