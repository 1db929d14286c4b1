//! Random edits, on games as people save them.

use tickrealm::{
    core::Dice,
    tiles::{Ground, Wall},
};

use super::*;

/// The edits stay within this many tiles of the middle.
const REACH: i32 = 14;

/// The village in each way that a file may be saved, with ragged rows, escapes and comments in odd places.
fn awkward_village(number: u64) -> Files {
    let mut files = village();
    let odd = r#"( maps: { /* first */ "odd": (legend: "odd", layer: 2, rows: ["é\"", /* ragged */ "\\  é", ""] // no comma
        , heights: ["1 2.5", " .   0.25", "-1"]) } ,
        legends: {"odd": (tiles: {'é': (ground: "sand"), '"': (spawn: "lantern"), '\\': (ground: "path") // last
        })}, props: {"post": (name: "Post") /* a */ , /* b */ "pole": (name: "Pole")}, roofs: {})"#;
    files.insert("odd.ron".to_owned(), odd.into());
    for bytes in files.values_mut() {
        let text = String::from_utf8(bytes.clone()).unwrap();
        *bytes = match number % 6 {
            0 => text.into(),
            1 => text.replace('\n', "\r\n").into(),
            2 => format!("\u{FEFF}{}", text.replace("\n        ", "\n\t").trim_end()).into(),
            3 => format!("\u{FEFF}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect(),
            4 => text.replacen('\n', "\r\n", 30).into(),
            _ => text.replace('\n', "\r").into(),
        };
    }
    files
}

fn random_change(site: &mut Site, dice: &mut Dice) -> Change {
    fn any<S: Section>(site: &Site, dice: &mut Dice) -> Option<Id<S::Of>> {
        dice.pick(
            &site.server().resource::<Content>().iter::<S>().map(|it| it.0).collect::<Vec<_>>(),
        )
        .copied()
    }
    let floor = [0, 0, 0, 1][dice.roll(0..=3) as usize];
    let at = tile(dice.offset(REACH as u16 - 6), dice.offset(REACH as u16 - 6)).on_floor(floor);
    let area = TileRect::between(at, at.offset(dice.offset(4), dice.offset(4)));
    let cover = if dice.chance(1, 2) {
        Cover::Rect(area)
    } else {
        Cover::Brush { centres: vec![at, at.offset(1, 2)], radius: dice.roll(0..=3) as u8 }
    };
    let (edge, id) = (*dice.pick(&Edge::ALL).unwrap(), format!("new_{}", site.gestures));
    let edges = area.tiles().take(5).map(|it| (it, edge)).collect();
    let outline = site.heard().outline.clone();
    let thing = any::<Blueprint>(site, dice).unwrap();
    match dice.roll(0..=21) {
        0..=2 => Change::Paint(cover, any::<Ground>(site, dice)),
        3 => Change::Paint(cover, None),
        4 | 5 => Change::Sculpt(
            cover,
            *dice
                .pick(&[
                    Sculpt::Raise(0.7),
                    Sculpt::Raise(-12.0),
                    Sculpt::Smooth,
                    Sculpt::Flatten(1.0),
                ])
                .unwrap(),
        ),
        6 => Change::Erase(cover),
        7 => Change::Edges(edges, any::<Wall>(site, dice), None),
        8 => Change::Edges(edges, None, dice.pick(&outline.doors).copied()),
        9 | 10 => Change::Place(
            at,
            Some(Placement { blueprint: thing, facing: dice.chance(1, 2).then_some(edge) }),
        ),
        11 => Change::Move(
            area.grown(3)
                .tiles()
                .find(|&it| site.server().resource::<WorldMap>().placed(it).is_some())
                .unwrap_or(at),
            at,
        ),
        12 => Change::Stairs(at, edge),
        13 => Change::Clear(area),
        14 => {
            site.ask(EditorRequest::Copy(rect((-5, 2), (0, 6))));
            Change::Paste(at)
        }
        15 => dice
            .pick(&outline.pieces)
            .map_or(Change::SavePiece(id, area), |it| Change::Stamp(it.0.clone(), at)),
        16 => Change::NewMap(id, area),
        17 => Change::GrowMap(dice.pick(&outline.maps).unwrap().0.clone(), area.grown(6)),
        18 => Change::Define(DefinitionKey::new("props", &id), "(name: \"It's new\")".to_owned()),
        19 => Change::Spawner { tile: at, spawn: thing, count: 2, radius: 2 },
        20 => {
            let unused = outline.ids["props"]
                .iter()
                .filter(|it| ["post", "pole"].contains(&it.as_str()))
                .collect::<Vec<_>>();
            Change::Delete(DefinitionKey::new("props", dice.pick(&unused).map_or("none", |it| it)))
        }
        _ => site.patching(site.ada, ("players", "player"), "name: \"", "name: \"Sir "),
    }
}

/// The running maps, which were edited by cells, must be what the files give. So must what stands on them.
fn assert_world_matches_files(site: &Site, what: &str) {
    let source = ContentSource::folder(site.folder.path());
    let fresh = Harness::new(move |app| _ = app.add_plugins(rules(source.clone())));
    for tile in [0, 1]
        .into_iter()
        .flat_map(|floor| rect((0, 0), (0, 0)).grown(REACH + 6).on_floor(floor).tiles())
    {
        let expected = describe(fresh.server(), tile);
        assert_eq!(describe(site.server(), tile), expected, "{tile:?} on the server, {what}");
        assert_eq!(
            describe(site.client(site.ada), tile),
            expected,
            "{tile:?} on the client, {what}"
        );
        let collision = |world: &World| {
            let collision = world.resource::<Collision>();
            (collision.is_walkable(tile), Edge::ALL.map(|it| collision.wall(tile, it)))
        };
        // Where a spawner scatters its scenery depends on what stood there at the time.
        if !fresh
            .server()
            .resource::<Content>()
            .ids::<Blueprint>()
            .iter()
            .any(|it| it.contains("_spawner_"))
        {
            assert_eq!(
                collision(site.server()),
                collision(fresh.server()),
                "{tile:?} in the collision, {what}"
            );
        }
    }
}

fn edit_and_undo(files: &Files, seed: u64, rounds: u32) {
    let (mut site, mut dice) = (Site::open(files), Dice::new(seed));
    assert!(site.save() == *files, "opening and saving changed a byte, with seed {seed}");
    let mut states = vec![files.clone()];
    for round in 0..rounds {
        let change = random_change(&mut site, &mut dice);
        let (what, outcome) =
            (format!("seed {seed}, round {round}: {change:?}"), site.try_edit(change));
        if !site.heard().status.loads {
            // The random map had placed what was deleted.
            assert!(
                what.contains("Delete") && site.try_save().is_err(),
                "{what}: {:?}",
                site.heard().findings
            );
            site.ask(EditorRequest::Undo);
        }
        let after = site.save();
        if after == states[states.len() - 1] {
            continue;
        }
        assert!(outcome.is_ok() || what.contains("Spawner"), "a refusal changed the files, {what}");
        if round % 3 == 0 {
            site.ask(EditorRequest::Undo);
            assert!(site.save() == states[states.len() - 1], "undo left other bytes, {what}");
            site.ask(EditorRequest::Redo);
            assert!(site.save() == after, "redo left other bytes, {what}");
        }
        if round % 4 == 3 {
            assert_world_matches_files(&site, &what);
        }
        states.push(after);
    }
    assert!(states.len() as u32 > rounds / 2, "too few edits did anything, with seed {seed}");
    assert_world_matches_files(&site, &format!("at the end of seed {seed}"));

    states.pop();
    while let Some(expected) = states.pop() {
        site.ask(EditorRequest::Undo);
        assert!(
            site.save() == expected,
            "undoing edit {} left other bytes, with seed {seed}",
            states.len()
        );
    }
    assert!(!site.heard().status.can_undo);
    assert_world_matches_files(&site, &format!("after undoing seed {seed}"));
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("TICKREALM_EDITOR_SEEDS").map_or(6, |it| it.parse().unwrap())
}

#[test]
fn any_edits_show_what_the_files_will_load_and_undo_to_the_same_bytes() {
    seeds().for_each(|seed| edit_and_undo(&awkward_village(seed), seed, 20));
}

#[test]
fn the_same_holds_in_the_starter_game() {
    edit_and_undo(&starter(), 7, 8);
}

#[test]
fn two_builders_who_undo_in_any_order_never_break_the_files() {
    for seed in seeds().take_while(|it| *it < seeds().end / 2) {
        let (mut site, mut dice) = (Site::open(&village()), Dice::new(seed));
        let builders = [site.ada, site.add_builder("Bob")];
        for _ in 0..50 {
            let builder = *dice.pick(&builders).unwrap();
            let change =
                std::iter::repeat_with(|| random_change(&mut site, &mut dice)).find(|it| {
                    // Another builder may well come to use a definition that is then undone. That is a finding.
                    !matches!(
                        it,
                        Change::Define(..)
                            | Change::Stairs(..)
                            | Change::Spawner { .. }
                            | Change::SavePiece(..)
                    )
                });
            _ = match dice.roll(0..=5) {
                0 | 1 => site.ask_as(builder, EditorRequest::Undo),
                2 => site.ask_as(builder, EditorRequest::Redo),
                _ => site.edit_as(builder, change.unwrap()),
            };
        }
        site.save();
        assert_world_matches_files(&site, &format!("with seed {seed}"));
    }
}
