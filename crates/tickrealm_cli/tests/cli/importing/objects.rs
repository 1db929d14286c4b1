use super::*;

const OBJECTS: &str = r#"<objectgroup name="Things">
  <object id="1" type="Start" x="8" y="40"><point/></object>
  <object id="2" name="Old &quot;Tom&quot;" class="NPC" gid="1" x="16" y="16" width="16" height="16"/>
  <object id="3" template="rats.tx" x="48" y="0"/>
  <object id="4" name="Hole" type="warp" x="16" y="32" width="16" height="16">
    <properties><property name="target" type="object" value="5"/></properties>
  </object>
  <object id="5" name="Nook" type="area" x="0" y="0" width="16" height="16"/>
  <object id="6" name="Lamp" type="light" x="32" y="16" width="16" height="16"/>
</objectgroup>"#;

const RATS: &str = r#"<template><object name="Rat" type="spawn" width="16" height="48">
  <properties><property name="count" value="2"/></properties>
</object></template>"#;

fn yard() -> (Home, Value) {
    let home = Home::new();
    home.put("yard.tmx", tmx(OBJECTS));
    home.put("rats.tx", RATS);
    let report = home.import("map", "yard.tmx");
    (home, report)
}

fn placed(game: &Harness, x: i32, z: i32) -> Option<&str> {
    let blueprint = game.server().resource::<WorldMap>().placed(Tile::new(x, z))?;
    Some(game.server().resource::<Content>().id_text(blueprint))
}

#[test]
fn objects_become_spawns_warps_areas_and_the_start() {
    let (home, report) = yard();
    assert_eq!([&report["spawns"], &report["warps"], &report["areas"]], [2, 1, 1]);
    assert_eq!(ignored(&report), r#"["object 6 `Lamp`: the mapping gives `light` no meaning"]"#);

    let (mut game, ada) = home.enter();
    assert_eq!(game.seen::<Position>(ada).tile(), Tile::new(0, 0));
    assert_eq!(placed(&game, 1, 2), Some("yard_old_tom"));
    assert_eq!([0, 1, 2].map(|z| placed(&game, 3, z)), [Some("yard_rat"), None, Some("yard_rat")]);
    assert_eq!(game.in_view::<Mob>(ada).len(), 2);
    let content = game.server().resource::<Content>();
    let tom = content.get::<Blueprint>(game.id("yard_old_tom")).unwrap();
    assert_eq!(tom.name, "Old \"Tom\"");
    let nook = content.get::<Region>(game.id("yard_nook")).unwrap();
    assert_eq!((nook.from, nook.to), (Tile::new(0, 2), (0, 2)));
    walk(&mut game, ada, Tile::new(1, 0), Tile::new(0, 2));
}

#[test]
fn a_tile_object_has_the_alignment_size_and_properties_of_its_tile() {
    let home = Home::new();
    home.put(
        "sets/rocks.tsx",
        r#"<tileset tilewidth="16" tileheight="16" objectalignment="topright">
            <tile id="2"><properties><property name="solid" value="true"/></properties></tile>
        </tileset>"#,
    );
    home.put(
        "sets/rock.tx",
        r#"<template><tileset firstgid="1" source="rocks.tsx"/><object gid="3"/></template>"#,
    );
    let body = r#"<tileset firstgid="10" source="sets/rocks.tsx"/><objectgroup>
        <object gid="2" x="0" y="16"/>
        <object gid="12" x="64" y="0" width="32" height="16"/>
        <object template="sets/rock.tx" x="32" y="32"/>
        <object template="sets/rock.tx" gid="10" x="64" y="32"/>
    </objectgroup>"#;
    home.put("yard.tmx", tmx(body));
    home.import("map", "yard.tmx");
    assert_eq!(plan(&home.enter().0, 4, 3), ["#.##", "....", ".#.."]);
}

#[test]
fn the_mapping_says_what_objects_mean() {
    let (home, _) = yard();
    home.put("game/wolf.ron", r#"(mobs: {"wolf": (name: "Wolf")})"#);
    home.edit("game/maps/yard.mapping", r#""Rat": """#, r#""Rat": "wolf""#);
    home.edit("game/maps/yard.mapping", r#""light": Ignore"#, r#""light": Block"#);
    home.edit("game/maps/yard.mapping", "warps: {}", r#"warps: {"Hole": (0, 1)}"#);
    let mapping = home.text_of("game/maps/yard.mapping");

    assert_eq!(ignored(&home.import("map", "yard.tmx")), "[]");
    assert_eq!(home.text_of("game/maps/yard.mapping"), mapping);
    let (mut game, ada) = home.enter();
    assert_eq!(placed(&game, 3, 0), Some("wolf"));
    assert_eq!(plan(&game, 4, 3), ["....", "..#.", "...."]);
    walk(&mut game, ada, Tile::new(1, 0), Tile::new(0, 1));
}

#[test]
fn a_second_map_lies_beside_the_first_and_warps_join_them() {
    let home = Home::new();
    let door = r#"<objectgroup><object type="warp" x="0" y="0" width="16" height="16"><properties>
        <property name="dest_map" value="Cellar.tmx"/>
        <property name="dest_x" value="3"/><property name="dest_y" value="2"/>
    </properties></object></objectgroup>"#;
    home.put("yard.tmx", tmx(door));
    home.put("Cellar.tmx", tmx(""));
    assert!(ignored(&home.import("map", "yard.tmx")).contains("it leads to the map `cellar`"));
    assert_eq!(home.import("map", "Cellar.tmx")["origin"].to_string(), "[36,0,0]");
    assert_eq!(home.import("map", "yard.tmx")["warps"], 1);

    let (mut game, ada) = home.enter();
    walk(&mut game, ada, Tile::new(0, 2), Tile::new(39, 0));
}
