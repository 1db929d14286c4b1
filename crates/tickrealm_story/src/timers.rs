//! Keeps a timer that runs out while the trigger or goal that waits for it is gone, until that is back.

use std::collections::BTreeSet;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{prelude::*, trigger};

/// The labels that content has waited for, and now does not.
#[derive(Resource, Default, Serialize, Deserialize)]
struct Labels {
    awaited: BTreeSet<String>,
    gone: BTreeSet<String>,
}

#[derive(Component, Default, Serialize, Deserialize)]
struct KeptTimers(BTreeSet<String>);

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::once("story.follow_timers", "Notes which timers content waits for.");
    app.init_resource::<Labels>()
        .declare_state_resource::<Labels>("story.timer_labels")
        .declare_state::<KeptTimers>("story.kept_timers")
        .declare_system(spec.and_on_reload().only_on(Role::Server), follow_edits)
        .add_observer(keep)
        .add_observer(|it: On<Spawned>, mut commands: Commands, kept: Query<&KeptTimers>| {
            if kept.contains(it.entity) {
                commands.entity(it.entity).queue_silenced(release);
            }
        });
}

fn follow_edits(
    mut commands: Commands,
    mut labels: ResMut<Labels>,
    players: Query<(&EntityId, Entity), With<KeptTimers>>,
    content: Res<Content>,
) {
    let stages = content.iter::<Quest>().flat_map(|it| &it.1.stages);
    let goals = stages.flat_map(|it| &it.goals).filter_map(|it| it.on.as_ref());
    let label =
        |it: &Happening| if let Happening::Timer(it) = it { Some(it.clone()) } else { None };
    let awaited: BTreeSet<_> = goals.chain(trigger::awaited(&content)).filter_map(label).collect();
    let gone = &(&labels.gone | &labels.awaited) - &awaited;
    *labels = Labels { awaited, gone };
    for (_, player) in players.iter().sort::<&EntityId>() {
        commands.entity(player).queue_silenced(release);
    }
}

fn keep(
    timer: On<TimerFired>,
    mut commands: Commands,
    labels: Res<Labels>,
    players: Query<(), With<Player>>,
) {
    if labels.gone.contains(&timer.label) && players.contains(timer.entity) {
        let label = timer.label.clone();
        let mut player = commands.entity(timer.entity);
        player.entry::<KeptTimers>().or_default().and_modify(|mut it| _ = it.0.insert(label));
    }
}

fn release(mut player: EntityWorldMut) {
    let Some((&id, KeptTimers(kept))) = player.get().zip(player.get()) else { return };
    let awaited = &player.resource::<Labels>().awaited;
    let (due, rest) = (kept & awaited, kept - awaited);
    for label in due {
        player.resource_mut::<Happenings>().report(id, Happening::Timer(label));
    }
    match rest.is_empty() {
        true => player.remove::<KeptTimers>(),
        false => player.insert(KeptTimers(rest)),
    };
}
