//! Adds up the experience of two skills when one is renamed to the other.

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::prelude::*;

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::once("skills.merge", "Merges skills that are renamed onto others.")
        .in_stage(LaunchStage::Setup);
    app.declare_system(spec.and_on_reload().only_on(Role::Server), merge_all)
        .add_observer(merge_on_spawn);
}

fn merge_all(mut commands: Commands, players: Query<Entity, With<Experience>>) {
    players.iter().for_each(|player| _ = commands.entity(player).queue(merge));
}

fn merge_on_spawn(
    arrival: On<Spawned>,
    mut commands: Commands,
    players: Query<(), With<Experience>>,
    role: Res<Role>,
) {
    if *role == Role::Server && players.contains(arrival.entity) {
        commands.entity(arrival.entity).queue_silenced(merge);
    }
}

fn merge(mut player: EntityWorldMut) {
    let (content, highest) =
        (player.resource::<Content>(), player.resource::<SkillSettings>().highest_level);
    let skills = player.get::<Experience>().into_iter().flat_map(|it| it.0.keys());
    let renamed: Vec<_> = skills.filter_map(|&old| Some((old, content.renamed(old)?))).collect();
    for (old, new) in renamed {
        let Some(mut experience) = player.get_mut::<Experience>() else { return };
        let moved = experience.0.remove(&old).unwrap_or_default();
        let sum = Xp::tenths(experience.get(new).in_tenths().saturating_add(moved.in_tenths()));
        experience.0.insert(new, sum);
        if let Some(mut levels) = player.get_mut::<Levels>() {
            let level = sum.level(highest).max(levels.get(new).base);
            levels.set(new, Level::new(level));
            levels.set(old, Level::new(1));
        }
    }
}
