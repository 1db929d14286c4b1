//! Playing together, and the primitives that it is built on.

/// Makes two tests of each function: one on SQLite and one on PostgreSQL.
macro_rules! on_both {
    ($(fn $name:ident($database:ident) $body:block)*) => {$(
        mod $name {
            use super::*;

            fn test_body($database: Backend) $body

            #[test]
            fn on_sqlite() {
                test_body(Backend::Sqlite);
            }

            #[test]
            #[ignore = "needs PostgreSQL; scripts/test runs it"]
            fn on_postgres() {
                test_body(Backend::Postgres);
            }
        }
    )*};
}

mod copies;
mod duels;
mod dungeons;
mod format_2;
mod guilds;
mod houses;
mod instances;
mod leaderboards;
mod mail;
mod manual;
mod market;
mod operating;
mod parcels;
mod parties;
mod records;
mod town;

use tickrealm::{items::audit, social::*};

use self::town::{Backend, EAST, MAIN, Town, Who};
use crate::{mechanics::with_deeds, support::*};

pub(crate) const TOWN: &str = include_str!("town.ron");
pub(crate) const OPEN_MAIL: &str = "social.open_mail";
pub(crate) const OPEN_MARKET: &str = "social.open_market";
pub(crate) const OPEN_GUILD_BANK: &str = "social.open_guild_bank";

/// A deed that gives a cup with data.
const MAKE_CUP: &str = r#"GiveItem(item: "cup", properties: {"maker": "'Ada'"})"#;

/// A trigger for each of `events`, which tells its subject the event's name and `values`.
fn telling(events: &[&str], values: &str) -> String {
    let trigger = |it| format!(r#""{it}": (on: Event("{it}"), then: [Tell("{it} {values}")]),"#);
    format!("triggers: {{{}}}", events.iter().map(trigger).collect::<String>())
}
