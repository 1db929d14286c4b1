//! Dealing a hit, as attacks and effects do.

use bevy::prelude::*;
use tickrealm_core::prelude::*;

use crate::{
    attack::{check_can_attack, no_fighting},
    hits::{AttackRecord, QueuedHit, enter_combat},
    prelude::*,
};

/// Damage that an attacker deals, and is credited with.
///
/// It lands as an attack's does: viewers see it, [`DamageDealt`] is triggered, and the victim retaliates. A kill gives the
/// attacker the loot and counts for their quests. The damage is final, so only the stat `damage_taken` lessens it, and it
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
    sort: HitSort,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum HitSort {
    Attack,
    Area,
    Effect,
    Lingering,
}

/// The name under which guards are asked whether one fighter may hurt another, by whatever means.
pub const HARM: &str = "combat.harm";

pub(crate) fn check_may_harm(world: &World, attacker: Entity, victim: Entity) -> Verdict {
    if attacker == victim {
        return Ok(());
    }
    let mut deed =
        GuardContext::new(principal(world, attacker), HARM).with_target(principal(world, victim));
    // It is no verb: a stun does not stop a poison or an arrow that is on its way.
    deed.is_action = true;
    deed.check(world)
}

/// Who answers for what `fighter` does, and is credited with it: its owner if it has one here, or else itself.
pub fn principal(world: &World, fighter: Entity) -> Entity {
    let owner =
        world.get::<Owner>(fighter).and_then(|it| world.resource::<EntityIndex>().get(it.0));
    owner.unwrap_or(fighter)
}

impl Hit {
    /// One that lands in the victim's next stage for hits.
    pub fn new(attacker: Entity, victim: Entity, damage: u32) -> Self {
        Self { attacker, victim, damage, delay: 0, sort: HitSort::Attack }
    }

    /// Has it land no sooner than this many ticks from now.
    pub fn after(self, ticks: u32) -> Self {
        Self { delay: ticks, ..self }
    }

    /// Makes it area damage, as from a trap or a blast. That starts no fight: it hurts anyone outside a safe region,
    /// whoever else is fighting them, and gives no skull.
    pub fn as_area_damage(self) -> Self {
        Self { sort: HitSort::Area, ..self }
    }

    /// Makes it the hit of an ability. That is like an attack's, but a mob's hurts even someone whom another is
    /// fighting, and claims nobody.
    pub fn as_effect(self) -> Self {
        Self { sort: HitSort::Effect, ..self }
    }

    /// Makes it lingering damage, as from poison. That starts and prolongs no fight, and nobody hits back.
    pub fn as_lingering(self) -> Self {
        Self { sort: HitSort::Lingering, ..self }
    }

    /// Whether the rules allow it now.
    pub fn check(&self, world: &World) -> Verdict {
        let find = |entity| world.get_entity(entity).ok().filter(EntityRef::contains::<EntityId>);
        let victim = find(self.victim).filter(|it| {
            it.contains::<CombatState>() && it.get().is_some_and(|it: &Health| !it.is_dead())
        });
        let (attacker, victim) =
            find(self.attacker).zip(victim).ok_or(Refusal::new("You cannot do that."))?;
        check_may_harm(world, self.attacker, self.victim)?;
        let zone = |entity| CombatZone::around(entity, world.resource());
        let by_player = world.get::<Player>(principal(world, attacker.id())).is_some();
        if self.sort == HitSort::Area {
            let is_safe = zone(victim).safe || (by_player && zone(attacker).safe);
            return if is_safe { Err(no_fighting()) } else { Ok(()) };
        } else if self.attacker != self.victim
            && principal(world, self.attacker) == principal(world, self.victim)
        {
            return Err(Refusal::new("You cannot do that."));
        } else if self.claims(world) {
            check_can_attack(world, attacker, victim)?;
        }
        let allows_players = zone(victim).player_combat
            && (self.sort == HitSort::Lingering || zone(attacker).player_combat);
        let is_forbidden = zone(victim).safe || (self.is_between_players(world) && !allows_players);
        if is_forbidden { Err(no_fighting()) } else { Ok(()) }
    }

    /// Whether it takes part in the rule that only one may attack a victim.
    fn claims(&self, world: &World) -> bool {
        match self.sort {
            HitSort::Attack => true,
            HitSort::Effect => {
                self.attacker != self.victim
                    && world.get::<Player>(principal(world, self.attacker)).is_some()
            }
            HitSort::Area | HitSort::Lingering => false,
        }
    }

    /// [Checks](Self::check) it, and sends it on its way.
    pub fn deal(self, world: &mut World) -> Verdict {
        self.check(world).map(|()| self.launch(world))
    }

    /// For one that has been checked.
    pub(crate) fn launch(self, world: &mut World) {
        let (now, settings) =
            (*world.resource::<CurrentTick>(), *world.resource::<CombatSettings>());
        let (attacker, answering) =
            (EntityId::of(world, self.attacker), principal(world, self.attacker));
        if self.claims(world) {
            if self.is_between_players(world) {
                Skulled::apply_for_attack(world, answering, principal(world, self.victim));
            }
            let claim =
                AttackRecord(EntityId::of(world, answering), now.after(settings.claim_ticks));
            if let Some(mut state) = world.get_mut::<CombatState>(self.victim) {
                state.claim = Some(claim);
            }
            enter_combat(&mut world.entity_mut(self.attacker));
        }
        let hit = QueuedHit {
            attacker,
            owner: (answering != self.attacker).then(|| EntityId::of(world, answering)),
            damage: self.damage,
            due: now.after(self.delay),
            is_blast: self.sort == HitSort::Area,
            is_lingering: self.sort == HitSort::Lingering,
        };
        CombatState::queue_hit(&mut world.entity_mut(self.victim), hit);
    }

    fn is_between_players(&self, world: &World) -> bool {
        let sides = [self.attacker, self.victim].map(|it| principal(world, it));
        sides[0] != sides[1] && sides.iter().all(|&it| world.get::<Player>(it).is_some())
    }
}

/// As a command, a hit that the rules refuse does nothing.
impl Command for Hit {
    type Out = ();

    fn apply(self, world: &mut World) {
        _ = self.deal(world);
    }
}
