use super::*;

#[test]
fn formulas_have_the_usual_operators_and_read_both_sides() {
    let cases = [
        ("1 + 2 * 3 - -1", "8"),
        ("(1 + 2) * 3 % 5", "4"),
        ("7 / 2", "3.5"),
        ("1 / 0", "0"),
        ("floor(2.9) + ceil(0.1) + round(1.5) + abs(-2) + sqrt(9)", "10"),
        ("min(4, max(1, 2))", "2"),
        ("if(1 < 2 && !(2 <= 1) || false, 'yes', 'no')", "yes"),
        ("'Sir ' + name", "Sir Ada"),
        ("health + target.health", "12"),
        ("level.hitpoints + value.never_set", "10"),
        ("target.blueprint + distance", "rat3"),
        ("roll(4, 4)", "4"),
        ("(0 == nothing) + (false == nothing) + (nothing != value.never_set)", "0"),
        ("(value.never_set == nothing) + (value.never_set == 0) + (x != nothing)", "3"),
        ("year * 10000 + month * 100 + day + weekday / 10 - 20260000", "105.1"),
    ];
    let deeds = cases
        .map(|it| format!(r#"Set("value.it", "{}"), Tell("{{value.it}}"), OnTarget([])"#, it.0));
    let (mut game, ada) = start("", &deeds.each_ref().map(String::as_str));
    let rat = game.spawn("rat", tile(3, 0));
    for (number, (formula, result)) in cases.into_iter().enumerate() {
        game.cast_on(ada, &number.to_string(), rat);
        assert_eq!(game.last_notice(ada), result, "{formula}");
    }
}

#[test]
fn a_chance_holds_about_as_often_as_it_says() {
    let trigger = r#"triggers: {"luck": (every: 1, when: [Chance("5 * level.hitpoints / 2")], then: [Add("value.wins", 1)])}"#;
    let (mut game, ada) = start(trigger, &[]);
    game.ticks(400);
    assert!((75.0..125.0).contains(&game.value(ada, "wins")), "{}", game.value(ada, "wins"));
}

#[test]
fn values_of_the_world_are_shared_and_a_refusal_undoes_a_change() {
    let (mut game, ada) = start(
        "",
        &[
            r#"Add("world.pot", 5)"#,
            r#"Add("value.draws", 1), Spend("world.pot", 4, "Only {world.pot} is left.")"#,
        ],
    );
    let bob = game.join("Bob");
    game.cast(ada, "0");
    game.cast(bob, "1");
    game.cast(bob, "1");
    assert_eq!((game.last_notice(bob), game.value(bob, "draws")), ("Only 1 is left.", 1.0));
}
