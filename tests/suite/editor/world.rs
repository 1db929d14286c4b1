//! What an edit does to those who are in the world.

use super::*;

#[test]
fn a_thing_keeps_its_state_when_it_is_moved_turned_cut_and_pasted_or_brought_back() {
    let mut site = Site::open(&village());
    let marked = |site: &Site, at| {
        site.server().get::<KeyValues>(site.standing(at).unwrap().1).map(|it| it["mark"].clone())
    };
    for (x, mark) in [(3, 1), (4, 2)] {
        site.place(tile(x, -3), "chest");
        let chest = site.standing(tile(x, -3)).unwrap().1;
        site.server_mut()
            .entity_mut(chest)
            .insert(KeyValues([("mark".to_owned(), DataValue::Int(mark))].into()));
    }
    let [one, two] = [1, 2].map(|it| Some(DataValue::Int(it)));

    site.edit(Change::Move(tile(3, -3), tile(5, -3)));
    site.edit(Change::Place(
        tile(5, -3),
        Some(Placement { blueprint: site.id("chest"), facing: Some(Edge::East) }),
    ));
    assert_eq!((site.standing(tile(3, -3)), marked(&site, tile(5, -3))), (None, one.clone()));

    site.ask(EditorRequest::Copy(rect((4, -3), (5, -3))));
    site.edit(Change::Clear(rect((4, -3), (5, -3))));
    site.edit(Change::Paste(tile(5, -3)));
    assert_eq!([5, 6].map(|x| marked(&site, tile(x, -3))), [two.clone(), one.clone()]);

    (0..4).for_each(|_| site.ask(EditorRequest::Undo));
    assert_eq!([3, 4].map(|x| marked(&site, tile(x, -3))), [one.clone(), two.clone()]);
    // A load of the whole draft must find everything where the strokes have left it.
    site.patch(("props", "lantern"), "\"Lantern\"", "\"Lamp\"");
    assert_eq!([3, 4].map(|x| marked(&site, tile(x, -3))), [one, two]);
}

#[test]
fn nobody_is_left_in_water_in_a_boulder_or_between_four_walls() {
    let mut site = Site::open(&village());
    let bob = site.join("Bob");
    let place = |site: &Site| site.seen::<Position>(bob).tile();
    for step in 0..3 {
        let before = place(&site);
        site.edit(match step {
            0 => site.painting(TileRect::from(before), "water"),
            1 => site.placing(before, "boulder"),
            _ => {
                Change::Edges(Edge::ALL.map(|it| (before, it)).into(), Some(site.id("wall")), None)
            }
        });
        assert_eq!(place(&site).distance(before), 1, "after step {step}");
        assert!(site.server().resource::<Collision>().is_walkable(place(&site)));
    }

    site.paint(rect((-2, 2), (-2, 2)), "water");
    let hazel =
        site.server().get::<Position>(site.standing(tile(-2, 2)).unwrap().1).unwrap().tile();
    assert!(site.server().resource::<Collision>().is_walkable(hazel));
}

#[test]
fn those_who_arrive_later_see_the_strokes_and_walk_by_them() {
    let mut site = Site::open(&village());
    site.paint(rect((-40, -40), (20, -20)), "sand");
    site.edit(Change::Edges(vec![(tile(1, 0), Edge::East)], Some(site.id("wall")), None));

    let bob = site.join("Bob");
    site.ticks(4);
    assert_eq!(describe(site.client(bob), tile(20, -20)), describe(site.server(), tile(20, -20)));
    assert_eq!(
        site.client(bob).resource::<Collision>().wall(tile(1, 0), Edge::East),
        Blocks::WalkingAndSight
    );
}

#[test]
fn a_builder_sees_around_the_camera_and_plays_from_there() {
    let mut site = Site::open(&village());
    let (ada, far) = (site.ada, tile(70, 70));
    site.paint(TileRect::from(far).grown(2), "sand");
    site.place(far, "trader");
    let sees_trader = |site: &Site| {
        site.in_view::<Npc>(ada).iter().any(|it| it.get() == Some(&Position::new(far)))
    };
    assert!(!sees_trader(&site));

    site.ask(EditorRequest::Look(far));
    assert!(sees_trader(&site));
    site.act(ada, Walk(tile(1, 0)));
    site.ticks(3);
    assert_eq!(site.seen::<Position>(ada).tile(), tile(1, 0), "her character is still sent");

    site.ask(EditorRequest::Play(far.offset(1, 0)));
    assert!(site.seen::<Position>(ada).tile() == far.offset(1, 0) && sees_trader(&site));
}

#[test]
fn stairs_lead_to_the_floor_above_and_back() {
    let mut site = Site::open(&village());
    let ada = site.ada;
    assert!(
        site.try_edit(Change::Stairs(tile(1, 0), Edge::South))
            .unwrap()
            .contains("Paint some ground on floor 1")
    );
    site.paint(rect((-1, -1), (2, 1)).on_floor(1), "planks");
    site.ask(EditorRequest::Play(tile(0, 0)));
    for (stairs, floor) in [("stairs_up", 1), ("stairs_down", 0)] {
        let stairs = site.nearest(ada, stairs).unwrap();
        site.act(ada, Interact::new("tiles.stairs", stairs));
        site.until(10, |it| it.seen::<Position>(ada).floor == floor);
    }
}

#[test]
fn stairs_replace_nothing_and_move_with_their_other_end() {
    let mut site = Site::open(&village());
    let stairs = |at| Change::Stairs(at, Edge::South);
    assert!(site.try_edit(stairs(tile(2, 2))).unwrap_err().contains("trader"));
    assert!(site.try_edit(stairs(tile(0, 0).on_floor(i16::MAX))).is_err());
    assert!(site.heard().status.unsaved.is_empty() && !site.heard().status.can_undo);

    site.paint(rect((-1, -1), (2, 1)).on_floor(1), "planks");
    site.edit(stairs(tile(1, 0)));
    site.edit(Change::Move(tile(1, 0), tile(1, 1)));
    site.edit(Change::Move(tile(1, 1).on_floor(1), tile(2, 0).on_floor(1)));
    let ends = |at: Tile| [at, at.on_floor(1)].map(|it| site.standing(it).map(|it| it.0));
    assert_eq!(ends(tile(2, 0)), [Some("stairs_up"), Some("stairs_down")]);
    assert_eq!([tile(1, 0), tile(1, 1)].map(ends), [[None; 2]; 2]);
}

#[test]
fn removing_stairs_takes_both_their_ends_and_nothing_else() {
    let mut site = Site::open(&village());
    site.paint(rect((-1, -1), (2, 1)).on_floor(1), "planks");
    site.edit(Change::Stairs(tile(1, 0), Edge::South));
    site.edit(Change::Move(tile(2, 2), tile(0, 1).on_floor(1)));
    for elsewhere in [tile(0, 1), tile(0, 1).on_floor(1)] {
        assert!(site.try_edit(Change::RemoveStairs(elsewhere)).unwrap_err().contains("no stairs"));
    }
    site.edit(Change::RemoveStairs(tile(1, 0).on_floor(1)));
    let left = [tile(1, 0), tile(1, 0).on_floor(1), tile(0, 1).on_floor(1)];
    assert_eq!(left.map(|it| site.standing(it).map(|it| it.0)), [None, None, Some("trader")]);
}

#[test]
fn an_instance_that_is_open_or_opened_later_has_the_edit() {
    let mut site = Site::open(&village());
    site.edit(Change::Define(
        DefinitionKey::new("instances", "yard"),
        "(name: \"Yard\", from: (0, -4), to: (5, 0), entrance: (0, 0))".to_owned(),
    ));
    let content = site.server().resource::<Content>().clone();
    let plot = Plot::all(site.id("yard"), &content).next().unwrap();
    plot.fill(site.server_mut());

    site.paint(rect((2, -2), (2, -2)), "water");
    assert!(
        !site.server().resource::<Collision>().is_walkable(plot.copy_of(tile(2, -2), &content))
    );
    assert!(site.server().resource::<Collision>().is_walkable(plot.copy_of(tile(2, -1), &content)));
}

#[test]
fn a_saved_world_goes_on_from_an_unsaved_draft() {
    let (folder, database) = (write_game(&village()), tempfile::tempdir().unwrap());
    let (game, lease) = (Game::new(editable(folder.path().to_owned())), LeaseRequest::new("main"));
    let database = Database::sqlite(database.path().join("save.db"));
    let mut game_one =
        TestGame(Harness::saved(&game, Store::create(&database).unwrap(), &lease).unwrap());
    let ada = game_one.join("Ada");
    let mut site = Site { game: game_one, ada, heard: default(), gestures: 0, folder };
    site.seat(ada);
    let chest = site.standing(tile(-4, 5)).unwrap().1;
    site.server_mut()
        .entity_mut(chest)
        .insert(KeyValues([("mark".to_owned(), DataValue::Int(1))].into()));
    site.edit(Change::Move(tile(-4, 5), tile(3, -3)));
    Saves::flush(site.server_mut()).unwrap();

    let Site { game: stopped, folder, .. } = site;
    drop(stopped);
    let resumed = TestGame(Harness::saved(&game, Store::open(&database).unwrap(), &lease).unwrap());
    let site = Site { game: resumed, ada, heard: default(), gestures: 0, folder };
    assert!(site.server().get::<KeyValues>(site.standing(tile(3, -3)).unwrap().1).is_some());
    assert_eq!(site.standing(tile(-4, 5)), None);
}
