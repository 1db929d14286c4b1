//! Notices what happens, and plays what the game's rules give it.

use std::cell::LazyCell;

use bevy::{ecs::system::SystemParam, prelude::*};
use tickrealm_art::{
    prelude::*,
    sound::{Occasion, SoundRule},
};
use tickrealm_combat::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_skills::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{
    audio_spec,
    listener::Places,
    stage::{PLAY, Stage},
};

const STEP: &str = "step";
/// While this many sounds play, the steps of others are left out, so a crowd cannot drown a fight.
const BUSTLE: usize = 10;

/// The player has clicked something of the HUD.
#[derive(Message, Clone, Copy, Debug, Default)]
pub struct InterfaceClick;

/// What an occasion involves, besides the entity that it happens to.
#[derive(Clone, Copy, Default)]
struct Detail {
    projectile: Option<Id<Model>>,
    item: Option<Id<Item>>,
}

#[derive(SystemParam)]
struct Rules<'w, 's> {
    stage: Stage<'w>,
    places: Places<'w, 's>,
    things: Query<'w, 's, (Entity, &'static FromBlueprint)>,
    foci: Query<'w, 's, &'static Focus>,
    content: Res<'w, Content>,
}

impl Rules<'_, '_> {
    fn sound(&mut self, occasion: Occasion, entity: Entity, detail: Detail) -> Option<()> {
        fn allows<K>(list: &[Id<K>], it: Option<Id<K>>) -> bool {
            list.is_empty() || it.is_some_and(|it| list.contains(&it))
        }
        let (place, area) = (self.places.of(entity)?, self.places.area(entity)?);
        let underfoot = self.places.map.surface(WorldMap::tile_under(place, area.corner.floor));
        let blueprint = self.things.get(entity).ok().map(|it| it.1.0);
        let rule = {
            let objects = LazyCell::new(|| self.objects_of(entity, area));
            let fits = |rule: &&SoundRule| {
                rule.on == occasion
                    && allows(&rule.by, blueprint)
                    && allows(&rule.grounds, underfoot.map(|it| it.ground))
                    && allows(&rule.projectiles, detail.projectile)
                    && allows(&rule.items, detail.item)
                    && (rule.at.is_empty() || objects.iter().any(|it| rule.at.contains(it)))
            };
            let rules = self.content.iter::<SoundRule>().map(|it| it.1);
            rules.filter(fits).min_by_key(|it| std::cmp::Reverse(it.rank()))?
        };
        let is_in_world = !matches!(occasion, Occasion::Gain | Occasion::LevelUp | Occasion::Click);
        self.stage.play_one_of(&rule.play, is_in_world.then_some(place));
        Some(())
    }

    /// What `entity` attends to, or else all that it stands beside.
    fn objects_of(&self, entity: Entity, area: Area) -> Vec<Id<Blueprint>> {
        let focus = self.foci.get(entity).ok().and_then(|it| self.places.index.get(it.0?));
        if let Some(focus) = focus {
            return self.things.get(focus).iter().map(|it| it.1.0).collect();
        }
        let is_beside = |other| self.places.area(other).is_some_and(|it| it.distance(area) <= 1);
        self.things.iter().filter(|it| it.0 != entity && is_beside(it.0)).map(|it| it.1.0).collect()
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<InterfaceClick>()
        .add_message::<HitLanded>()
        .add_message::<Projectile>()
        .add_message::<LevelUp>()
        .declare_system(
            audio_spec("audio.world", "Sounds blows, shots, deaths, work and doors.", 0)
                .after(PLAY),
            sound_world,
        )
        .declare_system(
            audio_spec("audio.interface", "Sounds clicks, gains and new levels.", 0).after(PLAY),
            sound_interface,
        )
        .declare_system(
            audio_spec("audio.footsteps", "Sounds each step by the ground under it.", 10)
                .after(PLAY),
            sound_steps,
        );
}

fn sound_world(
    mut rules: Rules,
    mut cues: MessageReader<Cue>,
    (mut hits, mut shots): (MessageReader<HitLanded>, MessageReader<Projectile>),
    fallen: Query<Entity, Added<Dying>>,
    spent: Query<Entity, Added<Spent>>,
    doors: Query<(Entity, &Door), Changed<Door>>,
    ids: Query<Ref<EntityId>>,
) {
    for cue in cues.read().filter(|it| it.name != STEP) {
        rules.sound(Occasion::Gesture(cue.name.to_string()), cue.entity, default());
    }
    for hit in hits.read() {
        if let Some(victim) = rules.places.index.get(hit.victim) {
            let occasion = if hit.damage > 0 { Occasion::Hit } else { Occasion::Miss };
            rules.sound(occasion, victim, default());
        }
    }
    for shot in shots.read() {
        if let Some(shooter) = rules.places.index.get(shot.from) {
            let detail = Detail { projectile: Some(shot.model), ..default() };
            rules.sound(Occasion::Shot, shooter, detail);
        }
    }
    let swing = |door: &Door| if door.open { Occasion::Open } else { Occasion::Shut };
    let changes = (fallen.iter().map(|it| (it, Occasion::Death)))
        .chain(spent.iter().map(|it| (it, Occasion::Spent)))
        .chain(doors.iter().map(|(it, door)| (it, swing(door))));
    // What has only just come into view was so already.
    for (entity, occasion) in changes.filter(|it| ids.get(it.0).is_ok_and(|id| !id.is_added())) {
        rules.sound(occasion, entity, default());
    }
}

fn sound_interface(
    mut rules: Rules,
    (mut clicks, mut levels): (MessageReader<InterfaceClick>, MessageReader<LevelUp>),
    player: Single<(Entity, Option<Ref<Inventory>>), With<LocalPlayer>>,
    mut carried: Local<Option<Inventory>>,
) {
    let (player, inventory) = player.into_inner();
    if clicks.read().count() > 0 {
        rules.sound(Occasion::Click, player, default());
    }
    if levels.read().count() > 0 {
        rules.sound(Occasion::LevelUp, player, default());
    }
    if let Some(now) = inventory.filter(DetectChanges::is_changed)
        && let Some(before) = carried.replace(Inventory::clone(&now)).filter(|_| !now.is_added())
        && let Some(gained) = now.stacks().find(|it| now.count(it.item) > before.count(it.item))
    {
        rules.sound(Occasion::Gain, player, Detail { item: Some(gained.item), ..default() });
    }
}

fn sound_steps(mut rules: Rules, mut cues: MessageReader<Cue>, own: Query<(), With<LocalPlayer>>) {
    for cue in cues.read().filter(|it| it.name == STEP) {
        if own.contains(cue.entity) || rules.stage.bustle() < BUSTLE {
            rules.sound(Occasion::Step, cue.entity, default());
        }
    }
}
