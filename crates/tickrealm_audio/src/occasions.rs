//! Detects game events, and plays the sounds that the game's sound rules give them.

use std::cell::LazyCell;

use bevy::{ecs::system::SystemParam, prelude::*};
use tickrealm_art::{
    prelude::*,
    sound::{SoundRule, SoundTrigger},
};
use tickrealm_combat::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_skills::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{
    audio_spec,
    listener::Positions,
    one_shot::{OneShotPlayer, PLAY},
};

const STEP: &str = "step";
/// While this many sounds play, the steps of others are left out, so a crowd cannot drown a fight.
const FOOTSTEP_CUTOFF: usize = 10;

/// The player has clicked something of the HUD.
#[derive(Message, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Message)]
pub struct InterfaceClick;

/// What an occasion involves, besides the entity that it happens to.
#[derive(Clone, Copy, Default)]
struct OccasionDetail {
    projectile: Option<Id<Model>>,
    item: Option<Id<Item>>,
}

#[derive(SystemParam)]
struct RulePlayer<'w, 's> {
    one_shots: OneShotPlayer<'w>,
    positions: Positions<'w, 's>,
    things: Query<'w, 's, (Entity, &'static FromBlueprint)>,
    foci: Query<'w, 's, &'static Focus>,
    content: Res<'w, Content>,
}

impl RulePlayer<'_, '_> {
    fn play(
        &mut self,
        occasion: SoundTrigger,
        entity: Entity,
        detail: OccasionDetail,
    ) -> Option<()> {
        fn allows<K>(list: &[Id<K>], it: Option<Id<K>>) -> bool {
            list.is_empty() || it.is_some_and(|it| list.contains(&it))
        }
        let (place, area) = (self.positions.of(entity)?, self.positions.area(entity)?);
        let underfoot = self.positions.map.surface(WorldMap::tile_under(place, area.corner.floor));
        let blueprint = self.things.get(entity).ok().map(|it| it.1.0);
        let rule = {
            let targets = LazyCell::new(|| self.targets_of(entity, area));
            let fits = |rule: &&SoundRule| {
                rule.on == occasion
                    && allows(&rule.by, blueprint)
                    && allows(&rule.grounds, underfoot.map(|it| it.ground))
                    && allows(&rule.projectiles, detail.projectile)
                    && allows(&rule.items, detail.item)
                    && (rule.at.is_empty() || targets.iter().any(|it| rule.at.contains(it)))
            };
            let rules = self.content.iter::<SoundRule>().map(|it| it.1);
            rules.filter(fits).min_by_key(|it| std::cmp::Reverse(it.rank()))?
        };
        let is_in_world =
            !matches!(occasion, SoundTrigger::Gain | SoundTrigger::LevelUp | SoundTrigger::Click);
        self.one_shots.play_one_of(&rule.play, is_in_world.then_some(place));
        Some(())
    }

    /// The blueprint of the focus of `entity` or, if it has none, those of everything beside it.
    fn targets_of(&self, entity: Entity, area: Area) -> Vec<Id<Blueprint>> {
        let focus = self.foci.get(entity).ok().and_then(|it| self.positions.index.get(it.0?));
        if let Some(focus) = focus {
            return self.things.get(focus).iter().map(|it| it.1.0).collect();
        }
        let is_beside = |other| self.positions.area(other).is_some_and(|it| it.distance(area) <= 1);
        self.things.iter().filter(|it| it.0 != entity && is_beside(it.0)).map(|it| it.1.0).collect()
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<InterfaceClick>()
        .add_message::<HitLanded>()
        .add_message::<Projectile>()
        .add_message::<LevelUp>()
        .declare_system(
            audio_spec(
                "audio.world",
                "Plays the sounds of hits, shots, deaths, work and doors.",
                0,
            )
            .after(PLAY),
            play_world_sounds,
        )
        .declare_system(
            audio_spec(
                "audio.interface",
                "Plays the sounds of clicks, gained items and new levels.",
                0,
            )
            .after(PLAY),
            play_interface_sounds,
        )
        .declare_system(
            audio_spec("audio.footsteps", "Plays footsteps to suit the ground under them.", 10)
                .after(PLAY),
            play_footsteps,
        );
}

fn play_world_sounds(
    mut rules: RulePlayer,
    mut cues: MessageReader<Cue>,
    (mut hits, mut shots): (MessageReader<HitLanded>, MessageReader<Projectile>),
    fallen: Query<Entity, Added<Dying>>,
    spent: Query<Entity, Added<Depleted>>,
    doors: Query<(Entity, &Door), Changed<Door>>,
    ids: Query<Ref<EntityId>>,
) {
    for cue in cues.read().filter(|it| it.name != STEP) {
        rules.play(SoundTrigger::Gesture(cue.name.to_string()), cue.entity, default());
    }
    for hit in hits.read() {
        if let Some(victim) = rules.positions.index.get(hit.victim) {
            let occasion = if hit.damage > 0 { SoundTrigger::Hit } else { SoundTrigger::Miss };
            rules.play(occasion, victim, default());
        }
    }
    for shot in shots.read() {
        if let Some(shooter) = rules.positions.index.get(shot.from) {
            let detail = OccasionDetail { projectile: Some(shot.model), ..default() };
            rules.play(SoundTrigger::Shot, shooter, detail);
        }
    }
    let swing = |door: &Door| if door.open { SoundTrigger::Open } else { SoundTrigger::Shut };
    let changes = (fallen.iter().map(|it| (it, SoundTrigger::Death)))
        .chain(spent.iter().map(|it| (it, SoundTrigger::Spent)))
        .chain(doors.iter().map(|(it, door)| (it, swing(door))));
    // Skip entities that have just come into view, since their state did not change just now.
    for (entity, occasion) in changes.filter(|it| ids.get(it.0).is_ok_and(|id| !id.is_added())) {
        rules.play(occasion, entity, default());
    }
}

fn play_interface_sounds(
    mut rules: RulePlayer,
    (mut clicks, mut levels): (MessageReader<InterfaceClick>, MessageReader<LevelUp>),
    player: Single<(Entity, Option<Ref<Inventory>>), With<LocalPlayer>>,
    mut carried: Local<Option<Inventory>>,
) {
    let (player, inventory) = player.into_inner();
    if clicks.read().count() > 0 {
        rules.play(SoundTrigger::Click, player, default());
    }
    if levels.read().count() > 0 {
        rules.play(SoundTrigger::LevelUp, player, default());
    }
    if let Some(now) = inventory.filter(DetectChanges::is_changed)
        && let Some(before) = carried.replace(Inventory::clone(&now)).filter(|_| !now.is_added())
        && let Some(gained) = now.stacks().find(|it| now.count(it.item) > before.count(it.item))
    {
        rules.play(
            SoundTrigger::Gain,
            player,
            OccasionDetail { item: Some(gained.item), ..default() },
        );
    }
}

fn play_footsteps(
    mut rules: RulePlayer,
    mut cues: MessageReader<Cue>,
    own: Query<(), With<LocalPlayer>>,
) {
    for cue in cues.read().filter(|it| it.name == STEP) {
        if own.contains(cue.entity) || rules.one_shots.spatial_count() < FOOTSTEP_CUTOFF {
            rules.play(SoundTrigger::Step, cue.entity, default());
        }
    }
}
