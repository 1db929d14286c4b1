use tickrealm::online::{Offence, ReportPlayer};

use super::*;

/// Zelda leads a guild that Bob is in, has traded with him, and has an order, a score and a letter.
fn entangled(database: Backend) -> (Town, Who) {
    let mut town = Town::new(database, "", &[]);
    let zelda = town.join_with("Zelda", MAIN, &[("gem", 9), ("coins", 50)]);
    let bob = town.join_with("Bob", MAIN, &[("jam", 2)]);
    town.does(zelda, GuildAction::Found("Owls".into(), "OWL".into()));
    town.does(zelda, GuildAction::Invite("Bob".into()));
    town.does(bob, GuildAction::Join("Owls".into()));
    town.uses(zelda, OPEN_GUILD_BANK, "guild_chest");
    town.does(zelda, GuildAction::Deposit(town.held(zelda, "gem"), 1));
    town.uses(zelda, OPEN_MARKET, "exchange");
    town.does(zelda, MarketAction::Sell(town.id("gem"), 2, 20));
    town.trade([(zelda, &[("gem", 1)]), (bob, &[])]);
    town.mail(bob, "Zelda", "jam", 1);
    town.does(zelda, Say(Channel::Nearby, "Her words".into()));
    town.does(zelda, Say(Channel::Private("Bob".into()), "A whisper".into()));
    town.does(
        bob,
        ReportPlayer { name: "Zelda".into(), offence: Offence::Scam, comment: "His words".into() },
    );
    town.log_out(zelda);
    (town, bob)
}

/// The rows of a backup that have `text` in them, in any letter case.
fn rows_with(town: &mut Town, text: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    town.totals();
    town.store.back_up(&folder.path().join("copy.db")).unwrap();
    let sql = rusqlite::Connection::open(folder.path().join("copy.db")).unwrap();
    let mut tables = sql.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").unwrap();
    let mut found = Vec::new();
    for table in tables.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap) {
        let mut all = sql.prepare(&format!("SELECT * FROM {table}")).unwrap();
        let width = all.column_count();
        let rows = all.query_map([], |row| {
            Ok((0..width)
                .filter_map(|at| row.get::<_, String>(at).ok())
                .collect::<Vec<_>>()
                .join(" "))
        });
        found.extend(
            rows.unwrap()
                .map(Result::unwrap)
                .filter(|it| it.to_lowercase().contains(text))
                .map(|it| format!("{table}: {it}")),
        );
    }
    found
}

on_both! {
    fn an_export_has_what_is_theirs_and_not_who_reported_them(database) {
        let (mut town, _) = entangled(database);
        town.manage("mute", &[("player", "Zelda"), ("length", "1h")]);
        let export = town.manage("export", &[("player", "zelda")]).to_string();
        for part in ["social.order", "social.mailbox", "social.score", "items.inventory", "Her words", "trade", "Scam"] {
            assert!(export.contains(part), "{part}");
        }
        for part in ["His words", r#""reporter":"Bob""#, "A whisper", r#""Owner""#, "a test"] {
            assert!(!export.contains(part), "{part}");
        }
    }

    fn an_erased_account_leaves_no_name_and_the_ledger_adds_up(database) {
        let (mut town, bob) = entangled(database);
        town.manage("warn", &[("player", "Zelda"), ("text", "Be kind, Zelda")]);
        town.is_refused("erase", &[("player", "Zelda"), ("confirm", "Bob")], "to confirm");
        assert!(rows_with(&mut town, "zelda").len() > 5);
        town.manage("erase", &[("player", "Zelda"), ("confirm", "zelda")]);
        town.ticks(20);

        assert_eq!([rows_with(&mut town, "zelda"), rows_with(&mut town, "her words")], [[""; 0]; 2]);
        let totals = town.totals();
        assert_eq!((totals["gem"], totals.get("coins"), town.owned(bob, "jam")), (2, None, 2));
        let members = &town.seen::<GuildView>(bob).guild.as_ref().unwrap().members;
        assert_eq!(members.iter().map(|it| (&*it.name, it.rank)).collect::<Vec<_>>(), [("Bob", town.id("chief"))]);
        assert_eq!(town.trace(&[("item", "gem")]), ["1 -/erased account > Bob/inventory: trade"]);

        town.log_out(bob);
        town.manage("erase", &[("player", "Bob"), ("confirm", "Bob")]);
        town.ticks(20);
        assert_eq!(rows_with(&mut town, "owl"), [""; 0]);
        // Only the shops' stock is left.
        assert_eq!(town.totals().into_keys().collect::<Vec<_>>(), ["bread", "sword"]);
    }

    fn a_forced_name_reaches_guilds_and_leaderboards_and_the_old_one_stays_taken(database) {
        let (mut town, bob) = entangled(database);
        town.is_refused("rename", &[("player", "Zelda"), ("name", "bob")], "exists already");
        town.manage("rename", &[("player", "Zelda"), ("name", "Quill")]);
        town.does(bob, ShowLeaderboard(Board::TotalLevel));
        assert_eq!(town.seen::<GuildView>(bob).guild.as_ref().unwrap().members[0].name, "Quill");
        assert!(town.seen::<LeaderboardScreen>(bob).rows.iter().any(|it| it.0 == "Quill"));
        assert_eq!(town.store.account("zelda").unwrap().unwrap().name, "Quill");
        for part in ["UIL", "eld"] {
            assert_eq!(town.manage("players", &[("find", part)])["players"][0]["name"], "Quill");
        }
    }
}

#[test]
fn a_role_limits_what_its_holder_may_do_and_to_whom() {
    let mut town = Town::new(Backend::Sqlite, "", &[]);
    for (name, role) in [("Mo", "moderator"), ("Sue", "support"), ("Ada", "none")] {
        town.join(name, MAIN);
        town.manage("role", &[("player", name), ("role", role)]);
    }
    let fields = |player| {
        [
            ("player", player),
            ("length", "1h"),
            ("item", "gem"),
            ("role", "operator"),
            ("confirm", player),
            ("after", "1m"),
        ]
    };
    for (author, operation, player, is_allowed) in [
        ("Ada", "player", "Ada", false),
        ("Mo", "player", "Sue", true),
        ("Mo", "mute", "Ada", true),
        ("Mo", "mute", "Sue", false),
        ("Mo", "give", "Ada", false),
        ("Sue", "give", "Ada", true),
        ("Sue", "give", "Sue", false),
        ("Sue", "role", "Ada", false),
        ("Sue", "export", "Ada", false),
        ("Sue", "erase", "Ada", false),
        ("Sue", "restart", "Ada", false),
        ("Sue", "ban", "Mo", true),
        ("Mo", "player", "Ada", false),
    ] {
        let outcome = town.try_as(Some(author), operation, &fields(player));
        assert_eq!(outcome.is_ok(), is_allowed, "{author} {operation} {player}: {outcome:?}");
    }
    let actions = town.manage("actions", &[("player", "Ada")])["actions"].clone();
    let mut recorded: Vec<_> = actions
        .as_array()
        .unwrap()
        .iter()
        .map(|it| ["author", "what", "reason"].map(|key| it[key].as_str().unwrap()))
        .collect();
    recorded.sort_unstable();
    assert_eq!(
        recorded,
        [
            ["Mo", "mute for 1h", "a test"],
            ["Owner", "set the role to none", "a test"],
            ["Sue", "give 1 × gem", "a test"]
        ]
    );
}
