use super::*;

const ARMOURY: &str = r#"(
    weapon_types: {"dart": (interval: 3, reach: 6, thrown: true, styles: [(name: "Throw", stance: Accurate, hits: Ranged)])},
    items: {
        "dart": (name: "Dart", stackable: true, equip: (slot: Weapon), weapon: "dart"),
        "staff": (name: "Staff", equip: (slot: Weapon), supplies: ["rune"]),
    },
    spells: {"storm": (name: "Storm", level: 35, max_hit: 12, xp: 22.5, cost: [])},
)"#;

/// A player, and a dummy `distance` tiles east.
fn range(distance: i32) -> (TestGame, TestClient, EntityId) {
    let (mut game, ada) = TestGame::start(ARMOURY);
    let dummy = game.spawn("dummy", tile(distance, 0));
    (game, ada, dummy)
}

/// Attacks from the next tick on, and returns the ticks on which hits land.
fn assault(game: &mut TestGame, client: TestClient, target: EntityId, ticks: u32) -> Vec<u32> {
    game.act(client, Interact::new(ATTACK, target));
    landings(game, client, target, ticks)
}

#[test]
fn a_blow_lands_the_tick_after_it_is_struck_at_the_pace_of_the_weapon() {
    let (mut game, ada, dummy) = range(1);
    assert_eq!(assault(&mut game, ada, dummy, 10), [2, 6, 10]);

    let (mut game, ada, dummy) = range(1);
    game.arm(ada, "sword", 1);
    assert_eq!(assault(&mut game, ada, dummy, 12), [2, 7, 12]);
}

#[test]
fn a_mobs_blow_lands_in_the_tick_it_is_struck() {
    let (mut game, ada) = TestGame::start("");
    let (rat, victim) = (game.spawn("rat", tile(1, 0)), game.id_of(ada));
    stand_firm(&mut game, ada);

    set_on(&mut game, rat, ada);
    assert_eq!(landings(&mut game, ada, victim, 9), [1, 5, 9]);
}

#[test]
fn the_cooldown_is_kept_across_clicks_and_targets() {
    let (mut game, ada, first) = range(1);
    let second = game.spawn("dummy", tile(-1, 0));

    game.interact(ada, ATTACK, first);
    assert_eq!(assault(&mut game, ada, second, 5), [5]);
}

#[test]
fn damage_runs_from_zero_to_the_max_hit() {
    let (mut game, ada, dummy) = range(1);
    game.arm(ada, "sword", 1);
    game.train_to(ada, "strength", 6);
    game.act(ada, Interact::new(ATTACK, dummy));

    let mut damages: Vec<_> = game.hits_on(ada, dummy, 150).iter().map(|hit| hit.1).collect();
    let left = game.sees::<Health>(ada, dummy).unwrap().current;
    assert_eq!(left, 9_000 + 1 - damages.iter().sum::<u32>(), "it mended once");
    damages.sort();
    damages.dedup();
    assert_eq!(damages, [0, 1, 2, 3, 4]);
}

#[test]
fn arrows_darts_and_spells_take_longer_the_further_they_fly() {
    let shoot: fn(&mut TestGame, TestClient) = |game, ada| take_up_bow(game, ada, 9);
    let throw: fn(&mut TestGame, TestClient) = |game, ada| game.arm(ada, "dart", 9);
    let cast: fn(&mut TestGame, TestClient) = |game, ada| take_up_magic(game, ada, 9);

    for (prepare, distance, expected) in [
        (shoot, 2, [3, 7]),
        (shoot, 3, [4, 8]),
        (throw, 5, [3, 6]),
        (throw, 6, [4, 7]),
        (cast, 1, [3, 8]),
        (cast, 10, [6, 11]),
    ] {
        let (mut game, ada, dummy) = range(distance);
        prepare(&mut game, ada);
        assert_eq!(assault(&mut game, ada, dummy, expected[1]), expected, "at {distance}");
        assert_eq!(game.at(ada), tile(0, 0));
    }
}

#[test]
fn rapid_shoots_a_tick_sooner_and_longrange_two_tiles_further() {
    for (style, interval, stands_at) in [(0, 4, 3), (1, 3, 3), (2, 4, 1)] {
        let (mut game, ada, dummy) = range(10);
        take_up_bow(&mut game, ada, 9);
        game.act(ada, CombatAction::Style(style));
        game.act(ada, Interact::new(ATTACK, dummy));

        assert_eq!(gaps(&game.record::<Projectile>(ada, 12))[..2], [interval; 2]);
        assert_eq!(game.at(ada), tile(stands_at, 0));
    }
}

#[test]
fn an_archer_moves_until_there_is_a_line_of_sight() {
    let (mut game, ada, dummy) = range(4);
    game.spawn("boulder", tile(3, 0));
    take_up_bow(&mut game, ada, 9);

    game.interact(ada, ATTACK, dummy);
    game.until(6, |game| !game.messages::<Projectile>(ada).is_empty());
    assert_ne!(game.at(ada).z, 0);
}

#[test]
fn each_shot_spends_an_arrow_and_most_fall_at_the_target() {
    let (mut game, ada, dummy) = range(4);
    take_up_bow(&mut game, ada, 30);

    assert_eq!(assault(&mut game, ada, dummy, 130).len(), 30);
    assert_eq!(game.last_notice(ada), "You have nothing to shoot with that.");
    let [pile] = game.piles(ada, "arrow")[..] else { panic!("one pile was due") };
    let fallen = game.sees::<Pile>(ada, pile).and_then(Pile::stack).unwrap().count;
    assert!((18..30).contains(&fallen), "{fallen} of 30 fell");
    assert_eq!(game.tile_of(pile), tile(4, 0));
}

#[test]
fn an_unbroken_arrow_that_the_ground_has_no_room_for_stays_in_the_quiver() {
    let (mut game, ada, dummy) = range(4);
    game.settings::<ItemSettings>().piles_per_world = 0;
    game.settings::<CombatSettings>().ammunition_breaks_one_in = u32::MAX;
    take_up_bow(&mut game, ada, 1);

    assert!(assault(&mut game, ada, dummy, 12).len() > 1);
    assert_eq!(game.seen::<Equipment>(ada).count(game.id("arrow")), 1);
}

#[test]
fn each_cast_spends_runes_unless_a_staff_supplies_them() {
    let (mut game, ada, dummy) = range(4);
    take_up_magic(&mut game, ada, 5);

    assert_eq!(assault(&mut game, ada, dummy, 20).len(), 2);
    assert_eq!(game.last_notice(ada), "You need 2 × Rune.");

    game.arm(ada, "staff", 1);
    assert!(assault(&mut game, ada, dummy, 20).len() > 2);
    assert_eq!(game.carried(ada, "rune"), 1);
}

#[test]
fn a_spell_needs_its_level() {
    let (mut game, ada, _) = range(4);
    let storm = CombatAction::Cast(Some(game.id("storm")));
    assert_eq!(game.refused(ada, storm), "You need level 35 Magic.");
}

#[test]
fn a_weapon_style_cannot_have_a_casting_stance() {
    for stance in ["Spell", "DefensiveSpell"] {
        let errors = content_errors(field(&format!(
            r#"(weapon_types: {{"rod": (interval: 4, styles: [(name: "Poke", stance: {stance}, hits: Stab)])}})"#
        )));
        assert_eq!(
            errors[0].message,
            format!("`{stance}` is a stance for casting, not for a weapon")
        );
    }
}
