use super::*;

#[test]
fn a_stroke_on_a_drawn_map_changes_only_its_characters() {
    let mut site = Site::open(&village());
    site.paint(rect((-8, 0), (-7, 0)), "sand");
    site.edit(Change::Place(tile(-2, 2), None));

    let (before, after) = (village(), site.save());
    assert_eq!(before.keys().collect::<Vec<_>>(), after.keys().collect::<Vec<_>>());
    let (removed, added) = changed_lines(&before["world.ron"], &after["world.ron"]);
    assert_eq!(removed, [r#"",,,,,.H...$,,,,:::,,,,,,","#, r#""..............:~~~~~:,,,","#]);
    assert_eq!(added, [r#"",,,,,.....$,,,,:::,,,,,,","#, r#""::............:~~~~~:,,,","#]);
}

#[test]
fn the_starters_ground_and_things_stay_in_their_own_maps() {
    let mut site = Site::open(&starter());
    site.paint(rect((0, 0), (0, 0)), "dirt");
    site.place(tile(0, 0), "barrel");

    let (_, added) = changed_lines(&starter()["world/town.ron"], &site.save()["world/town.ron"]);
    assert_eq!(added.len(), 2, "{added:?}");
    assert_eq!(added[0], r#""oooooooooooooooOO:OOoooooooooooooo","#);
    assert_eq!(added[1].replace(' ', ""), r#""o","#);
    assert_eq!(site.standing(tile(0, 0)).unwrap().0, "barrel");
}

#[test]
fn a_stroke_beyond_all_maps_makes_one_which_grows_with_the_next() {
    let mut site = Site::open(&village());
    site.paint(rect((60, 60), (61, 61)), "sand");
    site.paint(rect((55, 58), (56, 58)), "path");
    assert_eq!(
        [tile(60, 60), tile(55, 58), tile(58, 59)].map(|it| site.ground(it)),
        ["sand", "path", ""]
    );

    let new: Vec<_> = site.save().into_keys().filter(|it| !village().contains_key(it)).collect();
    assert_eq!(new, ["maps/area_1.ron"]);
    assert!(
        site.text("maps/area_1.ron").contains("origin: (52, 56)"),
        "{}",
        site.text("maps/area_1.ron")
    );
}

#[test]
fn a_stroke_sends_its_own_tiles_and_loads_nothing() {
    let mut site = Site::open(&village());
    let (bob, area) = (site.join("Bob"), rect((3, -3), (5, -1)));
    site.pass();
    let traffic = |site: &Site| site.client(bob).resource::<ServerLink>().traffic().bytes_in;
    let loaded = |site: &Site| site.client(bob).resource_ref::<Content>().last_changed();
    let (mut cursor, before) = (default(), (traffic(&site), loaded(&site)));
    site.client(bob).resource::<WorldMap>().changes(&mut cursor);

    site.edit(Change::Sculpt(Cover::Rect(area), Sculpt::Raise(1.0)));
    assert_eq!(loaded(&site), before.1);
    assert!(traffic(&site) - before.0 < 400, "{} bytes", traffic(&site) - before.0);
    let map = site.client(bob).resource::<WorldMap>();
    let changes = map.changes(&mut cursor);
    assert!(changes.touch(area) && !changes.touch(tile(7, -1)));
    assert_eq!(map.surface(tile(4, -2)).unwrap().height, 1.0);
}

#[test]
fn a_fill_stops_at_walls_and_is_refused_where_nothing_would_stop_it() {
    let mut site = Site::open(&village());
    site.paint(rect((-6, 2), (1, 7)), "planks");
    site.edit(Change::Paint(Cover::Flood(tile(-3, 4)), Some(site.id("sand"))));
    assert_eq!(
        [tile(-4, 3), tile(-1, 5), tile(-5, 4), tile(-3, 2)].map(|it| site.ground(it)),
        ["sand", "sand", "planks", "planks"]
    );
    assert_eq!(site.standing(tile(-4, 5)).unwrap().0, "chest");

    let refusal = site
        .try_edit(Change::Paint(Cover::Flood(tile(500, 500)), Some(site.id("sand"))))
        .unwrap_err();
    assert!(refusal.contains("65536"), "{refusal}");
}

#[test]
fn a_piece_keeps_its_floors_walls_things_and_roof() {
    let mut site = Site::open(&village());
    site.paint(rect((-4, 3), (-3, 4)).on_floor(1), "planks");
    site.edit(Change::SavePiece("hut".to_owned(), rect((-4, 3), (-1, 5))));
    site.save();

    let mut site = site.restart(|_| {});
    site.edit(Change::Sculpt(Cover::Rect(rect((18, 18), (26, 26))), Sculpt::Flatten(2.0)));
    site.edit(Change::Stamp("hut".to_owned(), tile(20, 20)));
    let (map, content) =
        (site.server().resource::<WorldMap>(), site.server().resource::<Content>());
    assert_eq!(map.wall(tile(20, 21), Edge::West), content.id("window"));
    assert_eq!(
        map.placement(tile(21, 20), Some(Edge::South)).map(|it| it.blueprint),
        content.id("door")
    );
    assert!(content.iter::<Roof>().any(|it| (it.1.from, it.1.to) == (tile(20, 20), (23, 22))));
    assert_eq!(
        (site.standing(tile(20, 22)).unwrap().0, site.ground(tile(21, 21).on_floor(1))),
        ("chest", "planks")
    );
    assert_eq!([0, 1].map(|it| site.height(tile(21, 21).on_floor(it))), [2.0; 2]);
}

#[test]
fn a_game_that_extends_the_starter_is_edited_in_its_own_files() {
    let files = Files::from([("game.ron".to_owned(), br#"(extends: "starter")"#.to_vec())]);
    let mut site = Site::open(&files);
    site.paint(rect((0, 1), (1, 1)), "sand");
    site.edit(Change::Place(tile(0, 3), None));
    site.patch(("props", "barrel"), "\"Barrel\"", "\"Cask\"");
    assert!(
        site.try_edit(Change::Delete(DefinitionKey::new("props", "crate")))
            .unwrap_err()
            .contains("own files")
    );

    assert_eq!(
        site.save().into_keys().collect::<Vec<_>>(),
        ["game.ron", "maps/area_1.ron", "props.ron"]
    );
    let site = site.restart(|_| {});
    assert_eq!((site.ground(tile(0, 1)), site.standing(tile(0, 3))), ("sand", None));
    assert_eq!(
        site.server().resource::<Content>().get::<Blueprint>(site.id("barrel")).unwrap().name,
        "Cask"
    );
}

#[test]
fn what_no_map_can_hold_is_refused_and_changes_nothing() {
    let mut site = Site::open(&village());
    let brush = |radius, count| Cover::Brush { centres: vec![tile(0, 0); count], radius };
    let refused = [
        (site.painting(rect((0, 0), (300, 300)), "sand"), "65536"),
        (site.painting(rect((0, 0), (1, 1)).on_floor(20_000), "sand"), "No map"),
        (site.painting(rect((1_000_000, 0), (1_000_000, 0)), "sand"), "No map"),
        (Change::Paint(brush(0, 1), Some(Id::from_index(999))), "not something"),
        (site.placing(tile(1, 1), "player"), "not something"),
        (Change::Erase(brush(200, 1)), "radius"),
        (Change::Erase(brush(32, 5_000)), "65536"),
        (Change::Sculpt(brush(1, 1), Sculpt::Raise(f32::NAN)), "number"),
        (Change::Move(tile(-2, 2), tile(2, 2)), "already"),
        (Change::NewMap("../up".to_owned(), rect((0, 0), (3, 3))), "An id"),
        (Change::NewMap("village".to_owned(), rect((0, 0), (3, 3))), "taken"),
        (Change::NewMap("vast".to_owned(), rect((0, 0), (5_000, 3))), "1024"),
        (Change::Paste(tile(0, 0)), "copy"),
    ];
    for (change, expected) in refused {
        let refusal = site.try_edit(change.clone()).unwrap_err();
        assert!(refusal.contains(expected), "{change:?}: {refusal}");
    }
    assert_eq!(site.heard().status.unsaved, [""; 0]);
}
