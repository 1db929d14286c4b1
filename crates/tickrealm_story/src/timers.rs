//! Defers a timer that fires after an edit has removed the trigger or goal that waited for it. The timer is reported
//! once content waits for its label again.

use std::collections::BTreeSet;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{events, prelude::*};

/// The timer labels that content waits for now (`awaited`), and those that it once did but no longer does (`gone`).
#[derive(Resource, Default, Serialize, Deserialize)]
struct TimerLabels {
    awaited: BTreeSet<String>,
    gone: BTreeSet<String>,
}

#[derive(Component, Default, Serialize, Deserialize)]
struct DeferredTimers(BTreeSet<String>);

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::once(
        "story.follow_timers",
        "Records which timer labels triggers and quest goals wait for.",
    )
    .in_stage(LaunchStage::Setup);
    app.init_resource::<TimerLabels>()
        .declare_state_resource::<TimerLabels>("story.timer_labels")
        .declare_state::<DeferredTimers>("story.kept_timers")
        .declare_system(spec.and_on_reload().only_on(Role::Server), update_labels)
        .add_observer(defer_timer)
        .add_observer(
            |it: On<Spawned>, mut commands: Commands, deferred: Query<&DeferredTimers>| {
                if deferred.contains(it.entity) {
                    commands.entity(it.entity).queue_silenced(fire_deferred_timers);
                }
            },
        );
}

fn update_labels(
    mut commands: Commands,
    mut labels: ResMut<TimerLabels>,
    players: Query<(&EntityId, Entity), With<DeferredTimers>>,
    content: Res<Content>,
) {
    let label =
        |it: &Happening| if let Happening::Timer(it) = it { Some(it.clone()) } else { None };
    let awaited: BTreeSet<_> = events::awaited(&content).filter_map(label).collect();
    let gone = &(&labels.gone | &labels.awaited) - &awaited;
    *labels = TimerLabels { awaited, gone };
    for (_, player) in players.iter().sort::<&EntityId>() {
        commands.entity(player).queue_silenced(fire_deferred_timers);
    }
}

fn defer_timer(
    timer: On<TimerFired>,
    mut commands: Commands,
    labels: Res<TimerLabels>,
    players: Query<(), With<Player>>,
) {
    if labels.gone.contains(&timer.label) && players.contains(timer.entity) {
        let label = timer.label.clone();
        let mut player = commands.entity(timer.entity);
        player.entry::<DeferredTimers>().or_default().and_modify(|mut it| _ = it.0.insert(label));
    }
}

fn fire_deferred_timers(mut player: EntityWorldMut) {
    let Some((&id, DeferredTimers(deferred))) = player.get().zip(player.get()) else { return };
    let awaited = &player.resource::<TimerLabels>().awaited;
    let (due, rest) = (deferred & awaited, deferred - awaited);
    for label in due {
        player.resource_mut::<Happenings>().report(id, Happening::Timer(label));
    }
    match rest.is_empty() {
        true => player.remove::<DeferredTimers>(),
        false => player.insert(DeferredTimers(rest)),
    };
}
