use super::*;

/// Ada leads the Owls, and Bob is a recruit in another world.
fn start(database: Backend, groups: &str) -> (Town, Who, Who) {
    let mut town = Town::new(database, groups, &[MAKE_CUP, r#"Tell("{guild} {guild_rank}")"#]);
    let ada = town.join_with("Ada", MAIN, &[("coins", 25), ("gem", 4)]);
    let bob = town.join_with("Bob", EAST, &[("coins", 10), ("berry", 2)]);
    town.does(ada, GuildAction::Found("The  Owls".into(), "OWL".into()));
    town.does(ada, GuildAction::Invite("bob".into()));
    town.does(bob, GuildAction::Join(town.seen::<GuildView>(bob).invitations[0].guild.clone()));
    town.settle();
    (town, ada, bob)
}

fn roster(town: &Town, who: Who) -> Vec<String> {
    let content = town.worlds[MAIN].server().resource::<Content>();
    let line = |it: &RosterEntry| {
        format!(
            "{} {} {}",
            it.name,
            content.id_text(it.rank),
            it.world.as_deref().unwrap_or("away")
        )
    };
    town.seen::<GuildView>(who).guild.iter().flat_map(|it| &it.members).map(line).collect()
}

on_both! {
    fn a_roster_a_tag_and_chat_span_worlds_and_outlast_a_crash(database) {
        let (mut town, ada, bob) = start(database, &telling(&["guild_found", "guild_join"], "{event.guild}"));
        town.assert_told(ada, "guild_found The Owls");
        town.assert_told(bob, "guild_join The Owls");
        assert_eq!(roster(&town, ada), ["Ada chief main", "Bob recruit east"]);
        town.crash(EAST);
        let (bob, cy) = (town.join("Bob", EAST), town.join("Cy", EAST));
        assert_eq!(town.worlds[EAST].sees(cy.1, *town.seen(bob)), Some(&GuildTag("OWL".into())));
        town.game(ada).act(ada.1, Say(Channel::Group("guild".into()), "Hoot".into()));
        assert_eq!(town.hear::<ChatLine>(&[ada, bob, cy]).iter().map(Vec::len).collect::<Vec<_>>(), [1, 1, 0]);
        assert_eq!((town.answer(bob, town.deed(1)), town.totals()["coins"]), ("The Owls 1".into(), 25));

        town.log_out(bob);
        town.ticks(10);
        assert_eq!(roster(&town, ada)[1], "Bob recruit away");
        town.does(ada, GuildAction::Kick("Bob".into()));
        let bob = town.join("Bob", MAIN);
        assert!(roster(&town, bob).is_empty() && !town.has::<GuildTag>(bob));
        town.assert_told(bob, "You are no longer in the guild The Owls.");
    }

    fn the_bank_goes_by_rank_keeps_a_history_and_gives_each_item_out_once(database) {
        let (mut town, ada, bob) = start(database, "");
        town.cast(ada, 0);
        [ada, bob].into_iter().for_each(|it| town.uses(it, OPEN_GUILD_BANK, "guild_chest"));
        for (who, item) in [(ada, "gem"), (ada, "cup"), (bob, "berry"), (bob, "coins")] {
            town.does(who, GuildAction::Deposit(town.held(who, item), 99));
        }
        let withdraw = GuildAction::Withdraw(town.id("gem"), 3);
        assert_eq!(town.answer(bob, withdraw.clone()), "Your rank does not allow that.");
        town.game(ada).give(ada.1, "jam", 1);
        assert_eq!(town.answer(ada, GuildAction::Deposit(town.held(ada, "jam"), 1)), "There is not enough room in the guild's bank.");
        assert_eq!(town.answer(ada, GuildAction::Disband), "Empty the guild's bank first.");

        town.does(ada, GuildAction::SetRank("Bob".into(), town.id("officer")));
        town.game(ada).act(ada.1, withdraw.clone());
        town.does(bob, withdraw);
        assert_eq!([(ada, "gem"), (bob, "gem"), (ada, "jam")].map(|it| town.owned(it.0, it.1)), [3, 1, 1]);
        let bank = town.seen::<GuildBankScreen>(bob);
        let moves: Vec<_> = bank.history.iter().map(|it| (&*it.player, it.change)).collect();
        assert_eq!(moves, [("Bob", -1), ("Ada", -3), ("Bob", 10), ("Bob", 2), ("Ada", 1), ("Ada", 4)]);
        let cup = bank.goods.iter().find_map(|(stack, data)| Some(tickrealm::items::UniqueItem { item: stack.item, data: data?.clone() }));
        town.does(bob, GuildAction::WithdrawUnique(cup.unwrap().key()));
        assert_eq!(town.game(bob).described(bob.1, "cup"), ["Made by: Ada"]);
        assert_eq!(town.totals()["gem"], 4);
    }
}

#[test]
fn a_name_or_a_tag_that_is_taken_or_unfit_is_refused_and_costs_nothing() {
    let (mut town, ..) = start(Backend::Sqlite, "");
    let cy = town.join_with("Cy", EAST, &[("coins", 10)]);
    for (name, tag, refusal) in [
        ("the owls", "X1", "Another guild has that name."),
        ("Larks", "owl", "Another guild has that tag."),
        ("<b>Larks</b>", "LRK", "A guild's name must be 3 to 24 letters, digits and spaces."),
        ("Larks", "LARKS", "A guild's tag must be 2 to 4 letters or digits."),
    ] {
        assert_eq!(town.answer(cy, GuildAction::Found(name.into(), tag.into())), refusal);
    }
    assert_eq!(
        town.answer(cy, GuildAction::Join("The Owls".into())),
        "That invitation no longer stands."
    );
    assert_eq!(town.owned(cy, "coins"), 10);
}

#[test]
fn members_act_only_on_lower_ranks_and_a_leader_hands_over_before_leaving() {
    let (mut town, ada, bob) = start(Backend::Sqlite, "");
    town.does(ada, GuildAction::SetRank("Bob".into(), town.id("officer")));
    for action in [
        GuildAction::Kick("Ada".into()),
        GuildAction::SetRank("Bob".into(), town.id("chief")),
        GuildAction::Disband,
    ] {
        assert_eq!(town.answer(bob, action), "Your rank does not allow that.");
    }
    assert_eq!(town.answer(ada, GuildAction::Leave), "Hand the guild to another member first.");
    town.does(ada, GuildAction::SetRank("Bob".into(), town.id("chief")));
    assert_eq!(roster(&town, bob), ["Bob chief east", "Ada officer main"]);
    town.does(bob, GuildAction::Disband);
    assert!(roster(&town, ada).is_empty());
    assert_eq!(
        town.answer(ada, GuildAction::Found("The Owls".into(), "OWL".into())),
        "You have founded the guild The Owls."
    );
}

#[test]
fn an_item_that_content_no_longer_defines_is_shown_to_agents_and_can_be_withdrawn() {
    let (mut town, ada, _) = start(Backend::Sqlite, r#"items: {"relic": (name: "Relic")}"#);
    town.game(ada).give(ada.1, "relic", 1);
    town.uses(ada, OPEN_GUILD_BANK, "guild_chest");
    town.does(ada, GuildAction::Deposit(town.held(ada, "relic"), 1));
    town.restart_with("");
    let ada = town.join("Ada", MAIN);
    town.uses(ada, OPEN_GUILD_BANK, "guild_chest");

    let game = town.game(ada);
    let json = tickrealm::content::GameJson::new(game.client(ada.1));
    let item = json.components(game.replica(ada.1))["social.guild_bank_screen"]["goods"]["slots"]
        [0]["item"]
        .clone();
    let action = json.action("social.guild", serde_json::json!({"Withdraw": [item, 1]})).unwrap();
    action.send(game.client_mut(ada.1));
    town.settle();
    assert_eq!(town.answer(ada, GuildAction::Disband), "You are no longer in the guild The Owls.");
    assert_eq!(town.totals()["relic"], 1);
}

#[test]
fn check_finds_a_guild_bank_in_a_game_without_ranks() {
    let finds = |content| {
        TestGame::start_from(content)
            .0
            .findings()
            .iter()
            .any(|it| it.contains("the game has no guilds"))
    };
    assert!(finds(field(r#"(props: {"chest": (name: "Chest", guild_bank: ())})"#)));
    assert!(!finds(field("").with_file("town.ron", TOWN)));
}
