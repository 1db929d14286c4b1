use super::*;

/// The tile 10 says that it does not block.
const PLANKS: &str = r#"<tileset firstgid="10" tilewidth="16" tileheight="16">
    <image source="planks.png"/>
    <tile id="0"><properties><property name="collision" type="bool" value="false"/></properties></tile>
</tileset>"#;
const RIVER: &str = "0,2,0,0, 0,2,0,0, 0,2,0,0";
const MIDDLE: &str = "0,0,0,0, 0,10,0,0, 0,0,0,0";
const BRIDGED: [&str; 3] = [".#..", "....", ".#.."];
const BLOCKED: [&str; 3] = [".#..", ".#..", ".#.."];

fn ford() -> String {
    [PLANKS, &layer("", RIVER), &layer("", MIDDLE)].concat()
}

#[test]
fn a_tile_layer_or_object_that_does_not_block_opens_the_tile_under_it() {
    let walkable = r#"<properties><property name="walkable" value="true"/></properties>"#;
    let river = layer("", RIVER);
    for body in [
        ford(),
        format!("{river}<group>{walkable}{}</group>", layer("", &MIDDLE.replace("10", "1"))),
        format!(
            r#"{river}<objectgroup><object y="16" width="48" height="16">{walkable}</object></objectgroup>"#
        ),
        format!(r#"{PLANKS}{river}<objectgroup><object gid="10" x="16" y="32"/></objectgroup>"#),
    ] {
        let (plan, report) = plan_of(&body);
        assert_eq!(plan, BRIDGED, "{body}");
        assert!(guessed(&report).contains("1 in all, the first at Tiled's (1, 1)"), "{report}");
    }
}

#[test]
fn a_bridge_can_be_crossed_unless_the_mapping_turns_bridges_off() {
    let home = Home::new();
    let start = r#"<objectgroup><object name="start" x="8" y="8"/></objectgroup>"#;
    home.put("yard.tmx", tmx(&(ford() + start)));
    home.import("map", "yard.tmx");
    let (mut game, ada) = home.enter();
    walk(&mut game, ada, Tile::new(3, 2), Tile::new(3, 2));

    home.edit("game/maps/yard.mapping", "bridges: true", "bridges: false");
    assert!(ignored(&home.import("map", "yard.tmx")).contains("possible bridges"));
    assert_eq!(plan(&home.enter().0, 4, 3), BLOCKED);
}

#[test]
fn neither_a_decoration_nor_a_lower_tile_opens_anything_and_a_collision_layer_stands() {
    let under = [PLANKS, &layer("", MIDDLE), &layer("", RIVER)].concat();
    assert_eq!(plan_of(&under).0, BLOCKED);

    let (stated, report) =
        plan_of(&[PLANKS, &layer(r#"name="Collision""#, RIVER), &layer("", MIDDLE)].concat());
    assert_eq!(stated, BLOCKED);
    assert!(ignored(&report).contains("possible bridges"), "{report}");

    let home = Home::new();
    let lily = image::RgbaImage::from_fn(16, 16, |x, y| {
        [0, 200, 0, if x.max(y) < 6 { 255 } else { 0 }].into()
    });
    lily.save(home.at("planks.png")).unwrap();
    home.put("yard.tmx", tmx(&ford()));
    assert_eq!(home.import("map", "yard.tmx")["blocked"], 3);
}

#[test]
fn a_bridge_leaves_a_line_across_it_standing_and_its_own_shapes_are_reported() {
    let gate = r#"<objectgroup name="Collision"><object x="32" y="16"><polyline points="0,0 0,16"/></object></objectgroup>"#;
    let planks = PLANKS
        .replace("</tile>", r#"<objectgroup><object width="16" height="6"/></objectgroup></tile>"#);
    let (plan, report) =
        plan_of(&[&planks, &layer("", RIVER), gate, &layer(r#"name="Built""#, MIDDLE)].concat());
    assert_eq!(plan, BRIDGED);
    assert_eq!(report["walls"], 1);
    assert!(ignored(&report).contains("the shapes of tiles in `Built`"), "{report}");
}

#[test]
fn a_layer_that_is_called_a_bridge_is_one() {
    let body = layer("", RIVER) + &layer(r#"name="Bridge""#, &MIDDLE.replace("10", "1"));
    assert_eq!(plan_of(&body).0, BRIDGED);
}

#[test]
fn collision_is_known_by_its_usual_names_and_values_and_the_rest_is_reported() {
    let marked = |value: &str| {
        let tileset =
            PLANKS.replace(r#"type="bool" value="false""#, &format!(r#"value="{value}""#));
        tileset + &layer("", &RIVER.replace('2', "10"))
    };
    let named = |name: &str| layer(&format!(r#"name="{name}""#), &RIVER.replace('2', "1"));
    for body in [marked("Solid"), marked("15"), named("CollisionMap"), named("wall_collision")] {
        assert_eq!(plan_of(&(layer("", &["1"; 12].join(",")) + &body)).0, BLOCKED, "{body}");
    }
    for (body, remark) in [
        (marked("ledge"), "the properties `collision`"),
        (layer("", RIVER) + &named("Walls"), "the collision in `Walls`"),
    ] {
        let report = plan_of(&body).1;
        assert!(ignored(&report).contains(remark), "{report}");
    }
}
