//! A backup that an earlier build made. `tests/fixtures/format-3/README.md` says what it holds.

use super::*;

const SAVE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-3/save.db");

on_both! {
    fn its_history_snapshots_reports_and_repairs_open_whole(database) {
        let mut town = Town::restored(database, SAVE.as_ref());
        town.pass_time(3_600);
        assert_eq!(town.trace(&[("item", "cup")]), ["1 -/- > Ada/inventory: effect", "1 Ada/inventory > Rob/inventory: trade"]);
        let id = town.manage("reports", &[])["reports"][0]["id"].as_str().unwrap().to_owned();
        let report = town.try_as(Some("Ada"), "report", &[("report", &id)]).unwrap();
        assert_eq!([&report["comment"], &report["chat"][0]["text"]], ["He kept it", "Mine now"]);
        assert_eq!(town.store.account("Bob").unwrap().unwrap().name, "Rob");
        assert!(town.manage("player", &[("player", "Rob")]).to_string().contains("Give it back"));

        let actions = town.manage("actions", &[])["actions"].clone();
        let gift = actions.as_array().unwrap().iter().find(|it| it["what"] == "give 2 × jam").unwrap();
        town.manage("undo", &[("action", gift["id"].as_str().unwrap())]);
        let traded = town.manage("history", &[("item", "cup")])["moves"][0]["stamp"].as_str().unwrap().to_owned();
        let target = [("player", "Ada"), ("to", &*traded)];
        let preview = town.manage("rollback", &target);
        town.manage("rollback", &[target[0], target[1], ("confirm", preview["confirm"].as_str().unwrap())]);
        assert_eq!([("Ada", "gem"), ("Ada", "cup"), ("Rob", "gem"), ("Rob", "jam")].map(|it| town.inspected(it.0, it.1)), [5, 1, 3, 0]);
        assert_eq!(town.totals()["gem"], 8);
    }
}
