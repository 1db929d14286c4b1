use tickrealm::store::WorldStatus;

use super::*;

on_both! {
    fn a_copy_and_an_export_have_orders_and_parcels_of_their_own(database) {
        let mut town = Town::new(database, "", &[r#"SendParcel(to: "'Bob'", item: "gem", taken: true)"#]);
        let (ada, bob) = (town.join_with("Ada", MAIN, &[("gem", 3)]), town.join("Bob", MAIN));
        town.log_out(bob);
        town.cast(ada, 0);
        town.uses(ada, OPEN_MARKET, "exchange");
        town.does(ada, MarketAction::Sell(town.id("gem"), 2, 9));
        town.log_out(ada);
        town.store.copy_world("main", "copy", WorldStatus::Active).unwrap();
        let export = town.store.export("main", None).unwrap();
        town.store.import(&export, "import").unwrap();
        assert_eq!(town.store.export("import", None).unwrap(), export);

        for name in ["copy", "import", "main"] {
            town.worlds[MAIN] = town.launch(name);
            let (ada, bob) = (town.join("Ada", MAIN), town.join("Bob", MAIN));
            town.uses(ada, OPEN_MARKET, "exchange");
            town.does(ada, MarketAction::Cancel(town.seen::<MarketScreen>(ada).orders[0].number));
            assert_eq!((town.owned(ada, "gem"), town.owned(bob, "gem")), (2, 1), "in {name}");
        }
        assert_eq!(town.totals()["gem"], 9);
    }
}
