//! Dealing a hit, as attacks and effects do.

use bevy::prelude::*;
use tickrealm_core::prelude::*;

use crate::{
    attack::check_can_attack,
    hits::{AttackRecord, QueuedHit},
    prelude::*,
};

/// Damage that an attacker deals, and is credited with.
///
/// It lands as an attack's does: viewers see it, [`DamageDealt`] is triggered, and the victim retaliates. A kill gives the
/// attacker the loot and counts for their quests. The damage is final, so armour and prayers do not lessen it, and it
/// gives no experience.
///
/// ```
/// # use bevy::prelude::*;
/// # use tickrealm_combat::Hit;
/// # use tickrealm_core::prelude::*;
/// # use tickrealm_tiles::prelude::*;
/// fn kick(In(attempt): In<Attempt>, world: &World, mut commands: Commands) -> Verdict<Progress> {
///     let hit = Hit::new(attempt.actor, attempt.target, 3).after(1);
///     hit.check(world)?;
///     commands.queue(hit);
///     Ok(Progress::Done)
/// }
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Hit {
    attacker: Entity,
    victim: Entity,
    damage: u32,
    delay: u32,
    is_area: bool,
}

impl Hit {
    /// One that lands in the victim's next stage for hits.
    pub fn new(attacker: Entity, victim: Entity, damage: u32) -> Self {
        Self { attacker, victim, damage, delay: 0, is_area: false }
    }

    /// Has it land no sooner than this many ticks from now.
    pub fn after(self, ticks: u32) -> Self {
        Self { delay: ticks, ..self }
    }

    /// Makes it area damage, as from a trap or a blast. That starts no fight: it hurts anyone outside a safe region,
    /// whoever else is fighting them, and gives no skull.
    pub fn as_area_damage(self) -> Self {
        Self { is_area: true, ..self }
    }

    /// Whether the rules allow it now.
    pub fn check(&self, world: &World) -> Verdict {
        let find = |entity| world.get_entity(entity).ok().filter(EntityRef::contains::<EntityId>);
        let victim = find(self.victim).filter(|it| {
            it.contains::<CombatState>() && it.get().is_some_and(|it: &Health| !it.is_dead())
        });
        let (attacker, victim) =
            find(self.attacker).zip(victim).ok_or(Refusal::new("You cannot do that."))?;
        let zone = |entity| CombatZone::around(entity, world.resource());
        let is_forbidden = match self.is_area {
            true => zone(victim).safe || (attacker.contains::<Player>() && zone(attacker).safe),
            false => {
                check_can_attack(world, attacker, victim)?;
                self.is_between_players(world)
                    && !(zone(attacker).player_combat && zone(victim).player_combat)
            }
        };
        if is_forbidden { Err(Refusal::new("There is no fighting here.")) } else { Ok(()) }
    }

    /// [Checks](Self::check) it, and sends it on its way.
    pub fn deal(self, world: &mut World) -> Verdict {
        self.check(world).map(|()| self.launch(world))
    }

    /// For one that has been checked.
    pub(crate) fn launch(self, world: &mut World) {
        let (now, settings) =
            (*world.resource::<CurrentTick>(), *world.resource::<CombatSettings>());
        let attacker = EntityId::of(world, self.attacker);
        if !self.is_area {
            if self.is_between_players(world) {
                Skulled::apply_for_attack(world, self.attacker, self.victim);
            }
            if let Some(mut state) = world.get_mut::<CombatState>(self.victim) {
                state.claim = Some(AttackRecord(attacker, now.after(settings.claim_ticks)));
            }
            world
                .entity_mut(self.attacker)
                .insert(InCombat::new(now.after(settings.in_combat_ticks)));
        }
        let hit = QueuedHit {
            attacker,
            damage: self.damage,
            due: now.after(self.delay),
            is_blast: self.is_area,
        };
        CombatState::queue_hit(&mut world.entity_mut(self.victim), hit);
    }

    fn is_between_players(&self, world: &World) -> bool {
        self.attacker != self.victim
            && [self.attacker, self.victim].iter().all(|&it| world.get::<Player>(it).is_some())
    }
}

/// As a command, a hit that the rules refuse does nothing.
impl Command for Hit {
    type Out = ();

    fn apply(self, world: &mut World) {
        _ = self.deal(world);
    }
}
