//! The usual scene, in which every player also has a status and a party, some are in dungeons and some trade.

use tickrealm::{
    prelude::*,
    social::{MarketScreen, PartyView},
};
use tickrealm_bench::{Province, Report, Stage};

use super::statuses::{STATUS, bearers};
use crate::scene::{PLAYERS, Scene, TICKS};

const PARTY: usize = 4;
/// One party in this many goes into a dungeon.
const DELVING: usize = 10;
/// Each player goes to the market once in this many ticks.
const TICKS_BETWEEN_ORDERS: usize = 200;
const CONTENT: &str = r#"(
    abilities: {
        "descend": (name: "Descend", on_bar: [], then: [EnterDungeon("tithe_cellars"), After(9, [Teleport(204, 10, -1)], "on")]),
        "trade": (name: "Trade", on_bar: [], then: [GiveItem(item: "coins", count: 9), GiveItem(item: "logs"), OpenMarket]),
    },
)"#;

fn ability(stage: &Stage, id: &str) -> UseAbility {
    let id = stage.server.world().resource::<Content>().id(id);
    UseAbility::new(id.expect("it is defined"), AbilityTarget::None)
}

fn gather_parties(stage: &mut Stage) {
    let players = stage.clients.len();
    let mut round = |act: &dyn Fn(&mut Stage, usize)| {
        (0..players).step_by(PARTY).for_each(|leader| act(stage, leader));
        for _ in 0..3 {
            stage.step_to_tick();
            stage.receive(|_| {});
        }
    };
    let name = |number| format!("bot{number}");
    for seat in 1..PARTY {
        round(&|stage, leader| {
            stage.clients[leader].act(&PartyAction::Invite(name(leader + seat)));
        });
        round(&|stage, leader| {
            stage.clients[leader + seat].act(&PartyAction::Accept(name(leader)));
        });
    }
}

/// Whoever has died there goes back in.
fn send_into_dungeons(stage: &mut Stage) {
    let (descend, now) = (ability(stage, "descend"), stage.now() as usize);
    let delvers = (0..stage.clients.len()).filter(|it| (it / PARTY).is_multiple_of(DELVING));
    for player in delvers.filter(|it| it % PARTY == (now + 2) % PARTY) {
        if stage.character(player).get::<Position>().is_some_and(|at| at.floor == 0) {
            stage.clients[player].act(&descend);
        }
    }
}

pub(super) fn measure() -> Report {
    let mut scene = Scene::new(Province::new(PLAYERS).with_content(&[STATUS, CONTENT]), |_| {});
    gather_parties(&mut scene.stage);
    let logs = scene.stage.server.world().resource::<Content>().id("logs").expect("it is defined");
    let (trade, mut orders) = (ability(&scene.stage, "trade"), 0);
    let report = scene.measure(TICKS, |stage| {
        send_into_dungeons(stage);
        // The two ticks of a visit fall between the player's other actions.
        let due = |ahead| (stage.now() as usize + ahead) % TICKS_BETWEEN_ORDERS;
        let [opening, ordering] =
            [due(3), due(2)].map(|first| (first..PLAYERS as usize).step_by(TICKS_BETWEEN_ORDERS));
        opening.for_each(|it| _ = stage.clients[it].act(&trade));
        for player in ordering {
            orders += usize::from(stage.character(player).contains::<MarketScreen>());
            let order = if player % 2 == 0 { MarketAction::Buy } else { MarketAction::Sell };
            stage.clients[player].act(&order(logs, 1, 5));
        }
    });
    let (players, stage) = (PLAYERS as usize, &mut scene.stage);
    let in_parties = (0..players)
        .filter(|&it| {
            stage.character(it).get::<PartyView>().is_some_and(|it| it.members.len() == PARTY)
        })
        .count();
    let instances = stage.server.world().resource::<Instances>().iter().len();
    // A player who is dying just then cannot accept an invitation.
    let bearers = bearers(stage);
    assert!(
        in_parties.min(bearers) > players * 9 / 10,
        "{in_parties} are in full parties, and {bearers} have the status"
    );
    assert!(instances > players / PARTY / DELVING / 2 && orders > players, "{instances}, {orders}");
    report.with("in_full_parties", in_parties).with("instances", instances).with("orders", orders)
}
