use super::*;

#[test]
fn ground_is_painted_by_brush_rectangle_and_fill_and_each_stroke_is_one_undo() {
    let mut desk = Desk::open();
    desk.click_on("water");
    desk.key(KeyCode::BracketLeft);
    desk.drag_tiles((-4, -2), (3, -2));
    assert!(
        (-4..=3).all(|x| desk.ground(tile(x, -2)) == "water") && desk.ground(tile(0, -1)) == "path"
    );

    desk.key(KeyCode::KeyP);
    desk.click_on("planks");
    desk.drag_tiles((1, 3), (3, 4));
    assert_eq!(
        [tile(1, 3), tile(3, 4), tile(4, 4)].map(|it| desk.ground(it)),
        ["planks", "planks", "grass"]
    );

    desk.key(KeyCode::KeyF);
    desk.click_on("sand");
    desk.click_tile((2, -2));
    assert!((-4..=3).all(|x| desk.ground(tile(x, -2)) == "sand"));

    (0..3).for_each(|_| desk.control(KeyCode::KeyZ));
    assert_eq!(desk.save(), village());
    desk.control(KeyCode::KeyY);
    assert!((-4..=3).all(|x| desk.ground(tile(x, -2)) == "water"));
}

#[test]
fn land_is_raised_lowered_smoothed_and_flattened() {
    let mut desk = Desk::open();
    let height = |desk: &Desk, x| desk.map().surface(tile(x, -2)).unwrap().height;
    desk.key(KeyCode::KeyH);
    (0..4).for_each(|_| desk.click_tile((2, -2)));
    let top = height(&desk, 2);
    assert!(top >= 0.6 && (0.01..top).contains(&height(&desk, 4)) && height(&desk, 8) == 0.0);
    assert!(
        desk.ada().get::<Transform>().unwrap().translation.y > 0.0,
        "the character rises with it"
    );

    desk.holding(Key::Shift, |it| it.click_tile((2, -2)));
    let smoothed = height(&desk, 2);
    desk.holding(Key::Control, |it| it.click_tile((2, -2)));
    assert!(height(&desk, 2) < smoothed - 0.1 && smoothed < top);

    desk.click_on("Flatten");
    desk.drag_tiles((-4, -2), (4, -2));
    assert_eq!(height(&desk, 2), 0.0);
}

#[test]
fn a_house_of_two_storeys_is_built_copied_and_stamped() {
    let mut desk = Desk::open();
    let wall = |desk: &Desk, at: Tile, edge| desk.map().wall(at, edge).is_some();
    desk.key(KeyCode::KeyW);
    desk.drag((1.0, -4.0), (4.0, -1.0));
    assert!(
        wall(&desk, tile(1, -4), Edge::West)
            && wall(&desk, tile(3, -2), Edge::North)
            && !wall(&desk, tile(2, -3), Edge::West)
    );
    desk.holding(Key::Control, |it| it.drag((1.0, -1.0), (2.0, -1.0)));
    assert!(!wall(&desk, tile(1, -2), Edge::North) && wall(&desk, tile(2, -2), Edge::North));

    desk.key(KeyCode::KeyD);
    desk.drag((2.5, -3.9), (2.5, -3.9));
    assert!(
        !wall(&desk, tile(2, -4), Edge::South)
            && desk.map().placement(tile(2, -4), Some(Edge::South)).is_some()
    );
    desk.key(KeyCode::KeyT);
    desk.drag_tiles((3, -3), (3, -2));
    assert_eq!([0, 1].map(|it| desk.thing(tile(3, -3).on_floor(it))), ["stairs_up", "stairs_down"]);

    desk.key(KeyCode::PageUp);
    desk.ticks(12);
    desk.key(KeyCode::KeyP);
    desk.click_on("planks");
    desk.drag_tiles((1, -4), (3, -2));
    desk.key(KeyCode::KeyO);
    desk.drag_tiles((1, -4), (3, -2));
    let roofs = |desk: &Desk| {
        desk.world().resource::<Content>().iter::<Roof>().map(|it| it.1.from).collect::<Vec<_>>()
    };
    assert_eq!(
        (desk.ground(tile(1, -4).on_floor(1)), roofs(&desk)[1]),
        ("planks", tile(1, -4).on_floor(1))
    );

    desk.click_on("Down");
    desk.ticks(12);
    desk.key(KeyCode::KeyR);
    desk.drag_tiles((1, -4), (3, -2));
    desk.click_on("An id for the piece");
    desk.write("tower");
    desk.click_on("Save as a piece");
    desk.control(KeyCode::KeyC);
    desk.control(KeyCode::KeyV);
    desk.click_tile((-3, -3));
    desk.key(KeyCode::KeyK);
    desk.click_tile((4, 4));
    for (x, z) in [(-5, 0), (2, 7)] {
        for at in [tile(2, -4), tile(3, -3), tile(3, -3).on_floor(1)] {
            assert_eq!(describe(desk.world(), at.offset(x, z)), describe(desk.world(), at));
        }
        assert!(roofs(&desk).contains(&tile(1 + x, z - 4).on_floor(1)));
    }

    desk.key(KeyCode::KeyR);
    desk.control(KeyCode::KeyX);
    assert!(
        !wall(&desk, tile(1, -4), Edge::West)
            && desk.ground(tile(1, -4).on_floor(1)).is_empty()
            && roofs(&desk).len() == 3
    );
}

#[test]
fn things_are_found_placed_moved_turned_and_deleted() {
    let mut desk = Desk::open();
    desk.key(KeyCode::KeyA);
    assert!(
        desk.picture_at(desk.place_of("boulder").center() - vec2(46.0, 0.0)).is_some(),
        "it has a picture"
    );
    desk.click_on("Search");
    desk.write("bank");
    assert!(!desk.shows("slime"));
    desk.click_on("chest");
    desk.drag_tiles((2, -2), (4, -2));
    let facing = |desk: &Desk, at| desk.map().placement(at, None).unwrap().facing;
    assert_eq!((desk.thing(tile(2, -2)), facing(&desk, tile(2, -2))), ("chest", Some(Edge::East)));

    desk.key(KeyCode::KeyS);
    desk.drag_tiles((2, -2), (-2, -3));
    desk.key(KeyCode::KeyZ);
    desk.settle();
    assert_eq!(
        (desk.thing(tile(2, -2)), desk.thing(tile(-2, -3)), facing(&desk, tile(-2, -3))),
        ("", "chest", None)
    );
    desk.key(KeyCode::Delete);
    desk.settle();
    assert_eq!(desk.thing(tile(-2, -3)), "");

    desk.key(KeyCode::KeyE);
    desk.drag_tiles((-4, 3), (-2, 2));
    assert_eq!((desk.thing(tile(-2, 2)), desk.map().wall(tile(-4, 3), Edge::West)), ("", None));
}

#[test]
fn regions_instances_and_maps_are_drawn() {
    let mut desk = Desk::open();
    desk.key(KeyCode::KeyN);
    desk.drag_tiles((-3, -4), (0, -2));
    assert!(desk.shows("New region"), "its form opens");
    desk.key(KeyCode::F3);
    desk.key(KeyCode::KeyI);
    desk.drag_tiles((-3, -4), (0, -2));
    desk.key(KeyCode::F3);
    desk.key(KeyCode::KeyO);
    desk.holding(Key::Control, |it| it.click_tile((-2, 4)));

    desk.key(KeyCode::KeyM);
    desk.click_on("Its id");
    desk.write("yard");
    desk.drag_tiles((1, 1), (2, 2));
    desk.click_on("Grow cottage");
    desk.drag_tiles((0, 2), (1, 3));
    desk.save();
    let world = desk.text("world.ron");
    assert!(
        world.contains(r#""region_1": (name: "New region", from: (-3, -4), to: (0, -2))"#)
            && world.contains("roofs: {\n    },"),
        "{world}"
    );
    assert!(
        world.contains("origin: (-4, 2)") && world.contains(r####""###W#W###    ","####),
        "{world}"
    );
    assert!(
        desk.text("instances.ron").contains("from: (-3, -4), to: (0, -2), entrance: (-3, -4))")
            && desk.text("maps/yard.ron").contains("origin: (1, 1)")
    );
}
