//! A tree that many mobs share is run only for those to whom something could happen.

use tickrealm::core::Dice;

use super::*;

/// Where each of 80 mobs is and whom it targets, in each tick, while a player jumps about among them.
fn story(root: &str) -> Vec<Vec<(Position, Focus)>> {
    let (mut game, ada) = TestGame::start(&format!(
        r#"(trees: {{"herd": (root: {root})}}, mobs: {{
            "midge": (name: "Midge", tree: "herd", wander: (radius: 2), combat: (max_hit: 0, leash: 3, aggression: (range: 2, any_level: true))),
            "ewe": (name: "Ewe", tree: "herd", size: (2, 2), wander: (radius: 1, one_in: 3), combat: ()),
        }})"#
    ));
    game.send(ada, CombatAction::Retaliate(false));
    let mut dice = Dice::new(1);
    let mut spot = move || tile(dice.offset(14), dice.offset(14));
    let mobs: Vec<_> =
        (0..80).map(|it| game.spawn(if it % 4 == 0 { "ewe" } else { "midge" }, spot())).collect();
    let moment = |tick: usize| {
        if tick.is_multiple_of(5) {
            game.teleport(ada, spot());
            game.entity(mobs[tick % mobs.len()]).insert(Position::new(spot()));
        }
        game.tick();
        mobs.iter()
            .map(|&it| {
                game.entity(it)
                    .get_components::<(&Position, &Focus)>()
                    .map(|it| (*it.0, *it.1))
                    .unwrap()
            })
            .collect()
    };
    (0..80).map(moment).collect()
}

#[test]
fn it_changes_nothing_that_mobs_do() {
    // A sequence is always run.
    let (narrowed, whole) = (story(r#"Run("standard")"#), story(r#"Sequence([Run("standard")])"#));
    assert!(narrowed == whole);
    let changes = |of: fn(&(Position, Focus), &(Position, Focus)) -> bool| {
        whole.windows(2).flat_map(|it| it[0].iter().zip(&it[1])).filter(|it| of(it.0, it.1)).count()
    };
    assert!(changes(|before, after| before.0 != after.0) > 300, "they stroll");
    assert!(
        changes(|before, after| before.1.0.is_none() && after.1.0.is_some()) > 3,
        "they attack"
    );
    assert!(
        changes(|before, after| before.1.0.is_some() && after.1.0.is_none()) > 3,
        "they give up"
    );
}
