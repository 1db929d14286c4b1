//! What must hold after every tick.

use std::collections::BTreeSet;

use tickrealm::items::audit;

use super::*;
use crate::{
    random_play::LAWFUL,
    support::recount::{Recount, held},
};

/// A text that only its player may ever be sent, as a component and as a message.
#[derive(Component, Serialize, Deserialize)]
pub(super) struct Secret(String);

impl Secret {
    pub(super) fn of(player: &str) -> String {
        format!("the secret of {player}")
    }

    pub(super) fn plugin(app: &mut App) {
        let spec = SystemSpec::tick(TickStage::World, "test.confide", "Tells secrets.").every(7);
        app.declare_shared_state::<Self>("test.secret", Audience::Owner)
            .declare_system(spec, confide);
    }
}

fn confide(
    mut commands: Commands,
    mut outbox: ResMut<Outbox>,
    players: Query<(Entity, &Name), With<Player>>,
    now: Res<CurrentTick>,
) {
    for (player, name) in &players {
        outbox.to_player(player, Notice(Secret::of(name)));
        commands.entity(player).insert(Secret(format!("{} at {}", Secret::of(name), now.0)));
    }
}

/// A message that each world sends to its realm in every tick. It may be lost, but never repeated or overtaken.
#[derive(Resource, Clone, Copy, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub(super) struct Pulse {
    launch: u64,
    number: u64,
}

#[derive(Resource, Default)]
struct HeardPulses {
    new: Vec<(String, Pulse)>,
    latest: BTreeMap<String, Pulse>,
}

impl Pulse {
    pub(super) fn plugin(app: &mut App) {
        let spec = SystemSpec::tick(TickStage::World, "test.pulse", "Sends a numbered message.");
        app.init_resource::<Self>()
            .init_resource::<HeardPulses>()
            .declare_world_message::<Self>("test.pulse")
            .declare_system(spec, |mut pulse: ResMut<Self>, mut bus: ResMut<WorldBus>| {
                pulse.number += 1;
                bus.send_to_realm(&*pulse).unwrap();
            })
            .add_observer(|it: On<FromWorldBus<Self>>, mut heard: ResMut<HeardPulses>| {
                heard.new.push((it.world.clone(), it.message))
            });
    }

    pub(super) fn start(server: &mut World, launch: u64) {
        server.insert_resource(Self { launch, number: 0 });
    }

    pub(super) fn check(server: &mut World, tally: &mut Tally) {
        let here = server.resource::<WorldBus>().world_name().to_owned();
        let HeardPulses { new, latest } = server.resource_mut::<HeardPulses>().into_inner();
        for (world, pulse) in new.drain(..) {
            (world != here).then(|| tally.add("messages between worlds"));
            assert!(
                latest.insert(world, pulse) < Some(pulse),
                "a message came twice, or out of order"
            );
        }
    }
}

pub(super) fn items_in_memory(server: &World) {
    assert_eq!(audit(server), []);
    for (_, cause, flow) in server.resource::<Ledger>().iter() {
        let is_lawful =
            LAWFUL.iter().chain(&["guild fee", "market tax"]).any(|it| *it == cause.name());
        assert!(is_lawful || flow.destroyed == 0, "items were lost to {cause:?}");
    }
}

pub(super) fn nobody_in_a_closed_instance(server: &World) {
    for (_, entity) in server.resource::<EntityIndex>().iter() {
        let (entity, all) = (server.entity(entity), server.resource::<Instances>());
        assert_eq!(
            Plot::of(entity).is_some(),
            all.around(entity).is_some(),
            "something is left in a closed instance"
        );
    }
}

/// The audit of a world starts afresh when it is loaded, so only this sees what a crash or a login doubles.
/// Whether there were any.
pub(super) fn items_in_the_save(sql: &rusqlite::Connection) -> bool {
    let recount = Recount::of(sql);
    assert_eq!(held(&recount.rows), recount.booked(), "the save holds other than was made");
    !recount.booked().is_empty()
}

pub(super) fn one_body_each<'a>(servers: impl Iterator<Item = &'a World>) {
    let mut seen = BTreeSet::new();
    for server in servers {
        let mut players = server.try_query_filtered::<&Name, With<Player>>();
        for name in players.iter_mut().flat_map(|it| it.iter(server)) {
            assert!(seen.insert(name.to_string()), "{name} has two bodies");
        }
    }
}

/// This does not go by what plugins have declared.
pub(super) fn no_goods_of_others(game: &TestGame, client: TestClient) {
    let own = [game.replica(client).id()];
    for holders in [game.in_view::<Inventory>(client), game.in_view::<Bank>(client)] {
        assert_eq!(holders.iter().map(EntityRef::id).collect::<Vec<_>>(), own);
    }
}
