//! What must hold after every tick.

use std::collections::BTreeSet;

use tickrealm::items::audit;

use super::*;
use crate::support::recount::{Recount, held};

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

pub(super) fn items_in_memory(server: &World) {
    assert_eq!(audit(server), []);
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
