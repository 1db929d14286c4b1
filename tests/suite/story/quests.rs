use super::*;

const CHORES: &str = r#"(
    props: {"board": (name: "Board", use_verb: "Read", on_use: [
        (when: [QuestIs("chores", NotStarted)], then: [StartQuest("chores")]),
        (when: [AtStage("chores", 2)], then: [Tell("Nearly there.")]),
        (then: [CompleteQuest("chores")]),
    ])},
    quests: {"chores": (
        name: "Chores", summary: "", hand_in: "Report.", points: 2,
        requires: [HasLevel("cooking", 2)],
        on_start: [GiveItem(item: "bread")],
        stages: [
            (journal: "Work.", goals: [
                (text: "Pick berries", on: Gather("berry"), count: 2),
                (text: "Kill a rat", on: Kill("rat")),
            ]),
            (journal: "Travel.", goals: [(text: "Go to the arena", on: Enter("arena"))]),
        ],
        rewards: [GiveItem(item: "gem", count: 2), GiveXp("magic", 50)],
    )},
)"#;

type Chore = fn(&mut TestGame, TestClient);

fn read_board(game: &TestGame, client: TestClient) -> Interact {
    Interact::new(USE_OBJECT, game.nearest(client, "board").unwrap())
}

fn village() -> (TestGame, TestClient) {
    let (mut game, ada) = TestGame::start(CHORES);
    game.spawn("board", tile(0, 1));
    game.spawn("bush", tile(1, 0));
    (game, ada)
}

fn begin(game: &mut TestGame, client: TestClient) {
    game.train_to(client, "cooking", 2);
    game.send(client, read_board(game, client));
}

fn pick_berry(game: &mut TestGame, client: TestClient) {
    let before = game.carried(client, "berry");
    game.interact(client, GATHER, game.nearest(client, "bush").unwrap());
    game.until(5, |game| game.carried(client, "berry") > before);
    game.send(client, Walk(tile(0, 0)));
}

fn kill_rat(game: &mut TestGame, client: TestClient) {
    let rat = game.spawn("rat", tile(-1, 0));
    game.interact(client, ATTACK, rat);
    game.until(80, |game| game.sees::<Dying>(client, rat).is_some());
}

fn stages_done(game: &TestGame, client: TestClient) -> usize {
    game.seen::<Journal>(client).progress(game.id("chores")).unwrap().stage
}

#[test]
fn a_quest_starts_only_for_those_who_meet_its_requirements() {
    let (mut game, ada) = village();
    assert_eq!(game.refused(ada, read_board(&game, ada)), "You cannot start that quest now.");

    begin(&mut game, ada);
    assert_eq!(
        (game.quest(ada, "chores"), game.carried(ada, "bread")),
        (QuestStatus::InProgress, 1)
    );
    assert_eq!(game.seen::<Journal>(ada).tracked(), Some(game.id("chores")));

    game.send(ada, TrackQuest(None));
    assert_eq!(game.seen::<Journal>(ada).tracked(), None);
}

#[test]
fn the_goals_of_a_stage_are_met_in_any_order() {
    let orders: [[Chore; 3]; 2] =
        [[kill_rat, pick_berry, pick_berry], [pick_berry, pick_berry, kill_rat]];
    for order in orders {
        let (mut game, ada) = village();
        begin(&mut game, ada);

        let progress = order.map(|chore| {
            chore(&mut game, ada);
            stages_done(&game, ada)
        });
        assert_eq!(progress, [0, 0, 1]);
        game.send(ada, read_board(&game, ada));
        assert_eq!(game.last_notice(ada), "Nearly there.");
    }
}

#[test]
fn deeds_before_their_stage_do_not_count() {
    let (mut game, ada) = village();
    pick_berry(&mut game, ada);
    begin(&mut game, ada);
    game.teleport(ada, ARENA);
    game.teleport(ada, tile(0, 0));

    kill_rat(&mut game, ada);
    pick_berry(&mut game, ada);
    assert_eq!(stages_done(&game, ada), 0);
    pick_berry(&mut game, ada);
    assert_eq!(stages_done(&game, ada), 1);
}

#[test]
fn rewards_are_paid_once_even_to_a_full_inventory() {
    let (mut game, ada) = village();
    begin(&mut game, ada);
    let (hand_in, too_soon) = (read_board(&game, ada), "That quest is not ready to be completed.");
    assert_eq!(game.refused(ada, hand_in.clone()), too_soon);
    for chore in [pick_berry, pick_berry, kill_rat] {
        chore(&mut game, ada);
    }
    game.teleport(ada, ARENA);
    assert_eq!(game.quest(ada, "chores"), QuestStatus::Ready);

    game.teleport(ada, tile(0, 0));
    game.fill_inventory(ada);
    game.send(ada, hand_in.clone());
    assert_eq!(game.refused(ada, hand_in), too_soon);
    assert_eq!(
        (game.quest(ada, "chores"), game.xp(ada, "magic")),
        (QuestStatus::Completed, Xp::whole(50))
    );
    assert_eq!(game.seen::<Journal>(ada).points(game.client(ada).resource()), 2);

    game.use_item(ada, "items.drop", "pebble");
    game.send(ada, Reclaim);
    assert_eq!(
        (game.carried(ada, "gem"), game.seen::<ItemOverflow>(ada).count(game.id("gem"))),
        (1, 1)
    );
}

#[test]
fn a_quest_with_nobody_to_report_to_completes_by_itself() {
    let (mut game, ada) = TestGame::start(
        r#"(
            triggers: {"start": (on: Join, then: [StartQuest("arm")])},
            quests: {"arm": (
                name: "To Arms", summary: "", rewards: [GiveItem(item: "coins", count: 5)],
                stages: [(journal: "", goals: [(text: "Wield a sword", when: [Wears("sword")])])],
            )},
        )"#,
    );
    game.ticks(3);
    assert_eq!(game.quest(ada, "arm"), QuestStatus::InProgress);

    game.arm(ada, "sword", 1);
    game.ticks(3);
    assert_eq!((game.quest(ada, "arm"), game.carried(ada, "coins")), (QuestStatus::Completed, 5));
}

#[test]
fn naming_a_stage_that_the_quest_lacks_is_a_content_error() {
    let errors_for = |stage: &str| {
        let ron = CHORES
            .replace(r#"AtStage("chores", 2)"#, &format!(r#"Not(AtStage("chores", {stage}))"#));
        content_errors(field(&ron)).into_iter().map(|error| error.message).collect::<Vec<_>>()
    };
    assert_eq!(errors_for("3"), [r#"`AtStage("chores", 3)` is used, but the last stage is 2"#]);
    assert_eq!(
        errors_for(r#""rest""#),
        [r#"`AtStage("chores", "rest")` is used, but no stage has that id"#]
    );
    assert!(errors_for("0")[0].contains("by its number from 1"));
}

#[test]
fn a_stage_named_in_a_failed_load_does_not_haunt_the_next() {
    content_errors(field(
        &CHORES.replace(r#""chores", 2"#, r#""chores", 9"#).replace("points: 2", "points: -2"),
    ));
    let (game, ada) = village();
    assert_eq!(game.quest(ada, "chores"), QuestStatus::NotStarted);
}

#[test]
fn requirements_that_lead_back_to_their_own_quest_come_to_an_end() {
    let quest = |other: &str| {
        format!(
            r#"(name: "Feud", summary: "", requires: [Not(CanStart("{other}"))],
                stages: [(journal: "", goals: [(text: "Wait", on: Die)])])"#
        )
    };
    let (game, ada) = TestGame::start(&format!(
        r#"(
            quests: {{"red": {}, "blue": {}}},
            triggers: {{"ask": (on: Join, when: [Not(CanStart("red"))], then: [Tell("Barred")])}},
        )"#,
        quest("blue"),
        quest("red"),
    ));
    assert_eq!(game.times_told(ada, "Barred"), 1);
}

#[test]
fn a_condition_finds_a_stage_by_its_id() {
    let ron = CHORES
        .replace(r#""chores", 2"#, r#""chores", "travel""#)
        .replace(r#"(journal: "Travel.""#, r#"(id: "travel", journal: "Travel.""#);
    let (mut game, ada) = TestGame::start(&ron);
    game.spawn("board", tile(0, 1));
    game.spawn("bush", tile(1, 0));
    begin(&mut game, ada);
    game.refused(ada, read_board(&game, ada));

    [kill_rat, pick_berry, pick_berry].iter().for_each(|chore: &Chore| chore(&mut game, ada));
    game.send(ada, read_board(&game, ada));
    assert_eq!(game.last_notice(ada), "Nearly there.");
}
