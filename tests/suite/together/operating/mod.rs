//! What operators do to a live realm.

mod accounts;
mod format_3;
mod history;
mod repairs;
mod reports;

use std::thread;

use serde_json::{Value, json};
use tickrealm::admin::{AnyOperation, Staff};

use super::*;

impl Town {
    /// Does an operation as the member of staff `author`, or as the save's owner, while the worlds tick. Its arguments are
    /// given as in a form.
    fn try_as(
        &mut self,
        author: Option<&str>,
        name: &str,
        fields: &[(&str, &str)],
    ) -> Result<Value, String> {
        let fields: Vec<_> = fields.iter().map(|it| (it.0.to_owned(), it.1.to_owned())).collect();
        let mut store = self.store.reconnect().unwrap();
        let answer = thread::scope(|scope| {
            let operator = scope.spawn(|| {
                let staff = match author.map(|it| store.account(it).unwrap().unwrap()) {
                    Some(account) => Staff::of(&mut store, &account)?,
                    None => Staff::owner(&mut store, "Owner".to_owned()),
                };
                AnyOperation::from_fields(name, &fields)?.run(&mut staff.because(Some("a test"))?)
            });
            while !operator.is_finished() {
                self.ticks(1);
            }
            operator.join().unwrap()
        });
        self.settle();
        answer.map(|it| it.json).map_err(|it| it.to_string())
    }

    #[track_caller]
    fn manage(&mut self, name: &str, fields: &[(&str, &str)]) -> Value {
        self.try_as(None, name, fields).unwrap()
    }

    #[track_caller]
    fn is_refused(&mut self, name: &str, fields: &[(&str, &str)], why: &str) {
        let refusal = self.try_as(None, name, fields).unwrap_err();
        assert!(refusal.contains(why), "{refusal}");
    }

    /// The moves that a search finds, oldest first, each as a line.
    #[track_caller]
    fn trace(&mut self, fields: &[(&str, &str)]) -> Vec<String> {
        let text = |it: &Value| it.as_str().unwrap_or("-").to_owned();
        let place = |it: &Value| format!("{}/{}", text(&it["player"]), text(&it["place"]));
        let line = |it: &Value| {
            format!(
                "{} {} > {}: {}",
                it["count"],
                place(&it["from"]),
                place(&it["to"]),
                text(&it["why"])
            )
        };
        self.manage("history", fields)["moves"].as_array().unwrap().iter().rev().map(line).collect()
    }

    /// How many of `item` the console shows for `player`.
    #[track_caller]
    fn inspected(&mut self, player: &str, item: &str) -> u64 {
        let found = self.manage("player", &[("player", player)]);
        let stacks = found["character"]["items"]
            .as_object()
            .unwrap()
            .values()
            .flat_map(|it| it.as_array().unwrap());
        stacks.filter(|it| it["item"] == item).map(|it| it["count"].as_u64().unwrap()).sum()
    }

    /// Each of `offers` is a player, and what they give.
    fn trade(&mut self, offers: [(Who, &[(&str, u32)]); 2]) {
        let [first, second] = offers.map(|it| it.0);
        for (who, other) in [(first, second), (second, first)] {
            self.does(who, Interact::new("items.ask_to_trade", *self.seen(other)));
        }
        for (who, items) in offers {
            items.iter().for_each(|&(item, count)| {
                self.does(who, TradeAction::Offer(self.held(who, item), count))
            });
        }
        for who in [first, second, first, second] {
            self.does(who, TradeAction::Accept(self.seen::<Trading>(who).revision));
        }
    }

    fn mail(&mut self, from: Who, to: &str, item: &str, count: u32) {
        self.uses(from, OPEN_MAIL, "post_box");
        self.does(
            from,
            MailAction::Send {
                to: to.into(),
                text: String::new(),
                items: vec![(self.held(from, item), count)],
            },
        );
    }
}
