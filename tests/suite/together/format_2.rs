//! A realm that an earlier build exported. `tests/fixtures/format-2/README.md` says what it holds.

use super::*;

on_both! {
    fn its_records_and_parcels_open_whole(database) {
        let mut town = Town::new(database, "", &[r#"Tell("{realm.pot}")"#]);
        town.store.import(include_str!("../../fixtures/format-2/realm.ron"), "old").unwrap();
        town.worlds[MAIN] = town.launch("old");
        let (ada, bob) = (town.join("Ada", MAIN), town.join("Bob", MAIN));
        for text in ["You have mail from Ada.", "Your order to sell Berry is complete.", "Your rank in the guild is now Officer."] {
            town.assert_told(bob, text);
        }
        assert_eq!((town.owned(bob, "gem"), town.answer(bob, town.deed(0))), (1, "5".into()));

        town.uses(bob, OPEN_MAIL, "post_box");
        town.does(bob, MailAction::Take(town.seen::<MailScreen>(bob).letters[0].number));
        assert_eq!(town.game(bob).described(bob.1, "cup"), ["Made by: Ada"]);
        town.uses(bob, OPEN_GUILD_BANK, "guild_chest");
        town.does(bob, GuildAction::Withdraw(town.id("gem"), 9));
        for who in [ada, bob] {
            town.uses(who, OPEN_MARKET, "exchange");
            town.does(who, MarketAction::Cancel(town.seen::<MarketScreen>(who).orders[0].number));
        }
        assert_eq!([(bob, "gem"), (bob, "coins"), (ada, "berry"), (ada, "coins")].map(|it| town.owned(it.0, it.1)), [3, 36, 2, 50]);
        town.does(bob, ShowLeaderboard(Board::TotalLevel));
        assert_eq!((town.seen::<LeaderboardScreen>(bob).rows.len(), town.totals()["gem"]), (2, 3));
    }
}
