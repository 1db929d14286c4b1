//! Tiles that are not the size of a cell, in tile layers and as objects.

use serde_json::json;

use super::*;

const FLIP_X: u32 = 1 << 31;
const FLIP_Y: u32 = 1 << 30;
const FLIP_DIAGONAL: u32 = 1 << 29;

/// Tiles of 2 by 3 cells. The tile 10 is solid, and 11 has a shape on its top left cell.
fn tileset(attributes: &str, inside: &str) -> String {
    format!(
        r#"<tileset firstgid="10" tilewidth="32" tileheight="48" {attributes}>{inside}
            <tile id="0"><properties><property name="solid" value="true"/></properties></tile>
            <tile id="1"><objectgroup><object width="16" height="16"/></objectgroup></tile>
        </tileset>"#
    )
}

/// A layer with one tile, in the cell (1, 2).
fn house(gid: u32) -> String {
    layer(r#"name="Houses""#, &format!("0,0,0,0, 0,0,0,0, 0,{gid},0,0"))
}

#[test]
fn a_large_tile_blocks_where_tiled_draws_it() {
    for (gid, expected) in [
        (10, [".##.", ".##.", ".##."]),
        (10 | FLIP_DIAGONAL, ["....", ".###", ".###"]),
        (11, [".#..", "....", "...."]),
        (11 | FLIP_X, ["..#.", "....", "...."]),
        (11 | FLIP_Y, ["....", "....", ".#.."]),
        // A quarter turn clockwise.
        (11 | FLIP_DIAGONAL | FLIP_X, ["....", "...#", "...."]),
    ] {
        assert_eq!(plan_of(&(tileset("", "") + &house(gid))).0, expected, "{gid:x}");
    }
    let moved = tileset("", r#"<tileoffset x="-16" y="16"/>"#);
    assert_eq!(plan_of(&(moved + &house(10))).0, ["....", "##..", "##.."]);
    let shrunk = tileset(r#"tilerendersize="grid""#, "");
    assert_eq!(plan_of(&(shrunk + &house(10))).0, ["....", "....", ".#.."]);
}

#[test]
fn a_tile_object_blocks_by_its_shapes_as_it_is_stretched_flipped_and_turned() {
    let flipped = format!(r#"gid="{}" x="16" y="48""#, 11 | FLIP_X);
    for (attributes, object, expected) in [
        ("", r#"gid="11" x="16" y="48""#, [".#..", "....", "...."]),
        ("", &flipped, ["..#.", "....", "...."]),
        ("", r#"gid="11" x="0" y="96" width="64" height="96""#, ["##..", "##..", "...."]),
        ("", r#"gid="11" x="0" y="16" rotation="90""#, ["....", "..#.", "...."]),
        (r#"objectalignment="center""#, r#"gid="11" x="48" y="40""#, ["....", "..#.", "...."]),
        ("", r#"gid="10" x="32" y="48""#, ["..##", "..##", "..##"]),
    ] {
        let objects = format!("<objectgroup><object {object}/></objectgroup>");
        let (plan, report) = plan_of(&(tileset(attributes, "") + &objects));
        assert_eq!(plan, expected, "{object}");
        assert_eq!(ignored(&report), "[]");
    }
}

#[test]
fn a_prop_keeps_its_collision_and_that_of_a_mob_is_reported() {
    let objects = r#"<objectgroup name="Props">
        <object id="1" name="Oak" gid="10" x="0" y="48"/>
        <object id="2" name="Rat" type="mob" gid="11" x="48" y="48"/>
    </objectgroup>"#;
    let (plan, report) = plan_of(&(tileset("", "") + objects));
    assert_eq!(plan, ["##..", "##..", "##.."]);
    assert_eq!(report["spawns"], 2);
    assert_eq!(
        report["ignored"],
        json!(["the collision of object 2 `Rat`: the mapping makes it Mob"])
    );
}

#[test]
fn in_json_a_tile_of_a_collection_has_the_size_of_its_own_picture() {
    let home = Home::new();
    let solid = json!([{"name": "collides", "value": true}]);
    let tile = json!({"id": 0, "image": "shed.png", "imagewidth": 32, "imageheight": 16, "properties": solid});
    let layer = |data| json!({"type": "tilelayer", "width": 4, "height": 3, "data": data});
    let map = json!({
        "orientation": "orthogonal", "width": 4, "height": 3, "tilewidth": 16, "tileheight": 16,
        "tilesets": [{"firstgid": 1}, {
            "firstgid": 2, "tilewidth": 64, "tileheight": 64, "tileoffset": {"x": 16, "y": 0}, "tiles": [tile],
        }],
        "layers": [
            layer([1; 12]),
            layer([2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]),
            {"type": "objectgroup", "objects": [{"gid": 2, "x": 16, "y": 48}]},
        ],
    });
    home.put("yard.tmj", map.to_string());
    home.import("map", "yard.tmj");
    assert_eq!(plan(&home.enter().0, 4, 3), [".##.", "....", "..##"]);
}

#[test]
fn a_large_tile_is_ground_wherever_it_is_drawn_even_on_an_infinite_map() {
    let home = Home::new();
    home.put(
        "field.tmx",
        r#"<map orientation="orthogonal" infinite="1" tilewidth="16" tileheight="16">
            <tileset firstgid="1" tilewidth="32" tileheight="48"/>
            <layer><data encoding="csv"><chunk x="0" y="0" width="3" height="1">1,0,1</chunk></data></layer>
        </map>"#,
    );
    let report = home.import("map", "field.tmx");
    assert_eq!([&report["width"], &report["height"], &report["empty"]], [4, 3, 0]);
}
