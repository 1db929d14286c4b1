use super::*;

const SKILLS: [&str; 6] = ["attack", "strength", "defence", "ranged", "magic", "hitpoints"];

/// What a few attacks did, and the tenths that they earned in each of the `SKILLS`.
struct Lesson {
    damages: Vec<u32>,
    earned: [u32; 6],
}

impl Lesson {
    fn on(health: u32, prepare: impl FnOnce(&mut TestGame, TestClient)) -> Self {
        let (mut game, ada) = TestGame::start("");
        prepare(&mut game, ada);
        let dummy = game.spawn("dummy", tile(1, 0));
        game.entity(dummy).insert(Health::full(health));
        let before = SKILLS.map(|skill| game.xp(ada, skill).in_tenths());

        // Every hit has landed by then, whatever the weapon.
        game.act(ada, Interact::new(ATTACK, dummy));
        let damages: Vec<_> = game.hits_on(ada, dummy, 20).iter().map(|hit| hit.1).collect();
        assert!(damages.iter().any(|&damage| damage > 1), "{damages:?} shows too little");

        let earned = std::array::from_fn(|at| game.xp(ada, SKILLS[at]).in_tenths() - before[at]);
        Self { damages, earned }
    }

    /// The tenths due, given the hundredths for a point of damage.
    fn due(&self, hundredths: [u32; 6]) -> [u32; 6] {
        hundredths.map(|rate| self.damages.iter().map(|damage| damage * rate / 10).sum())
    }
}

fn swordplay(style: u8) -> impl FnOnce(&mut TestGame, TestClient) {
    move |game, ada| {
        game.arm(ada, "sword", 1);
        game.train_to(ada, "strength", 99);
        game.send(ada, CombatAction::Style(style));
    }
}

#[test]
fn each_melee_stance_trains_its_own_skills() {
    for (style, rates) in [
        (0, [400, 0, 0, 0, 0, 133]),
        (1, [0, 400, 0, 0, 0, 133]),
        (2, [133, 133, 133, 0, 0, 133]),
        (3, [0, 0, 400, 0, 0, 133]),
    ] {
        let lesson = Lesson::on(999, swordplay(style));
        assert_eq!(lesson.earned, lesson.due(rates), "style {style}");
    }
}

#[test]
fn shooting_trains_ranged_and_at_long_range_defence_too() {
    for (style, rates) in [(1, [0, 0, 0, 400, 0, 133]), (2, [0, 0, 200, 200, 0, 133])] {
        let lesson = Lesson::on(999, |game, ada| {
            take_up_bow(game, ada, 4);
            game.train_to(ada, "ranged", 99);
            game.send(ada, CombatAction::Style(style));
        });
        assert_eq!(lesson.earned, lesson.due(rates), "style {style}");
    }
}

#[test]
fn casting_earns_the_spells_own_experience_besides() {
    for (defensive, rates) in [(false, [0, 0, 0, 0, 200, 133]), (true, [0, 0, 100, 0, 133, 133])] {
        let mut lesson = Lesson::on(999, |game, ada| {
            take_up_magic(game, ada, 8);
            game.send(ada, CombatAction::CastDefensively(defensive));
        });
        lesson.earned[4] -= 4 * 55;
        assert_eq!(lesson.earned, lesson.due(rates));
    }
}

#[test]
fn damage_beyond_the_victims_health_earns_nothing() {
    assert_eq!(Lesson::on(4, swordplay(0)).earned[0], 4 * 40);
}

#[test]
fn health_that_hits_on_their_way_will_take_earns_nothing_again() {
    let (mut game, ada) = TestGame::start("");
    game.settings::<CombatSettings>().lift_zero_hits = true;
    game.teleport(ada, ARENA);
    let bob = game.join_at("Bob", ARENA.offset(2, 0));
    let dummy = game.spawn("dummy", ARENA.offset(1, 0));
    game.entity(dummy).insert(Health::full(1));

    game.act(ada, Interact::new(ATTACK, dummy));
    game.interact(bob, ATTACK, dummy);
    assert_eq!(
        [ada, bob].map(|it| game.on_server::<InCombat>(game.id_of(it)).is_some()),
        [true; 2]
    );
    assert_eq!(game.xp(ada, "attack").in_tenths() + game.xp(bob, "attack").in_tenths(), 40);
}
