//! What happens to a victim: queued hits land, it retaliates, and it regenerates health.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::systems::{HIT_MOBS, HIT_PLAYERS, LEAVE_COMBAT, REGENERATE};
use crate::{death, fighter::Fighter, mobs::is_beyond_leash, prelude::*};

/// The name under which [guards](DeclareAction::declare_guard) are asked whether a fighter may hit back by itself.
pub const RETALIATE: &str = "combat.retaliate";

/// A fighter's cooldown, the hits on their way to it, and who has hurt it. It stays on the server.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct CombatState {
    /// The first tick on which it may attack again. Changing target does not reset it.
    #[serde(with = "deadline")]
    pub(crate) next_attack: u64,
    hits: Vec<QueuedHit>,
    /// Its last attacker, and the tick until which others may not attack it outside multi-combat zones.
    pub(crate) claim: Option<AttackRecord>,
    damage_by: BTreeMap<EntityId, u32>,
    #[serde(with = "deadline")]
    hurt_on: Option<u64>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, Reflect)]
pub(crate) struct QueuedHit {
    pub(crate) attacker: EntityId,
    /// Whose summon the attacker is. It may be gone before the hit lands.
    #[serde(default)]
    pub(crate) owner: Option<EntityId>,
    pub(crate) damage: u32,
    #[serde(with = "deadline")]
    pub(crate) due: u64,
    /// Whether it comes from a content effect, which may hurt players even where they cannot fight each other.
    #[serde(default)]
    pub(crate) is_blast: bool,
    /// Whether it starts no fight, as poison does not.
    #[serde(default)]
    pub(crate) is_lingering: bool,
}

impl QueuedHit {
    fn credited(&self) -> EntityId {
        self.owner.unwrap_or(self.attacker)
    }
}

/// An attacker, and the tick until which their attack counts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, Reflect)]
pub(crate) struct AttackRecord(pub(crate) EntityId, #[serde(with = "deadline")] pub(crate) u64);

/// Tells viewers that a hit landed. A miss does 0 damage.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Message)]
#[non_exhaustive]
pub struct HitLanded {
    /// On whom.
    pub victim: EntityId,
    /// How hard.
    pub damage: u32,
}

/// On a server, a hit landed. A miss does 0 damage.
#[derive(EntityEvent, Clone, Copy, Debug, Reflect)]
#[non_exhaustive]
pub struct DamageDealt {
    /// On whom.
    pub entity: Entity,
    /// From whom. They may be gone by now.
    pub attacker: EntityId,
    /// How hard.
    pub damage: u32,
}

impl CombatState {
    /// The first tick on which it may attack again.
    pub fn next_attack(&self) -> u64 {
        self.next_attack
    }

    /// Makes `fighter` wait for its next attack as long as one of its usual attacks does.
    pub fn start_cooldown(world: &mut World, fighter: Entity) {
        let interval = Fighter::new(world.entity(fighter), world).interval();
        let next = world.resource::<CurrentTick>().after(interval);
        if let Some(mut state) = world.get_mut::<Self>(fighter) {
            state.next_attack = next;
        }
    }

    /// Where `fighter` must stand to attack with its weapon.
    pub fn weapon_reach(world: &World, fighter: EntityRef) -> Reach {
        Fighter::new(fighter, world).weapon_profile().reach()
    }

    /// The damage of the hits that are on their way to it.
    pub(crate) fn incoming_damage(&self) -> u32 {
        self.hits.iter().map(|hit| hit.damage).fold(0, u32::saturating_add)
    }

    /// The living attacker who currently has the sole right to attack it, outside multi-combat zones.
    pub(crate) fn claimant(&self, world: &World) -> Option<Entity> {
        let AttackRecord(id, _) = self
            .claim
            .filter(|&AttackRecord(_, until)| world.resource::<CurrentTick>().0 < until)?;
        let claimant = world.resource::<EntityIndex>().get(id)?;
        world.get::<Health>(claimant).is_some_and(|it| !it.is_dead()).then_some(claimant)
    }

    /// Who has dealt it the most damage, of those still in the world. A tie goes to the lower entity id.
    pub(crate) fn top_damage_dealer(&self, index: &EntityIndex) -> Option<EntityId> {
        let present = self.damage_by.iter().filter(|(id, _)| index.get(**id).is_some());
        present.max_by_key(|&(id, damage)| (damage, Reverse(id))).map(|(&id, _)| id)
    }

    /// Queues `hit` on `victim`, puts the victim in combat and closes its open screen.
    pub(crate) fn queue_hit(victim: &mut EntityWorldMut, hit: QueuedHit) {
        if let Some(mut state) = victim.get_mut::<Self>() {
            state.hits.push(hit);
        }
        if hit.is_lingering {
            return;
        }
        enter_combat(victim);
        if victim.contains::<OpenScreen>() {
            victim.close_screen();
        }
    }
}

pub(crate) fn enter_combat(fighter: &mut EntityWorldMut) {
    let ticks = fighter.resource::<CombatSettings>().in_combat_ticks;
    let until = fighter.resource::<CurrentTick>().after(ticks);
    match fighter.get_mut::<InCombat>() {
        Some(mut in_combat) => in_combat.until = until,
        None => _ = fighter.insert(InCombat::new(until)),
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_state::<CombatState>("combat.state")
        .replicate_message::<HitLanded>("combat.hit")
        // Event `hit`: the subject landed a hit, or missed with 0 damage. The target is the victim. `LoseHealth` does
        //   not count. The values are those of `hurt`.
        .declare_event("hit", &["damage", "blocked", "lingering"])
        // Event `hurt`: the subject was hit or missed. The target is the attacker. `blocked` is what the stat
        //   `damage_taken` took off, and `lingering` is 1 for `LoseHealth`.
        .declare_event("hurt", &["damage", "blocked", "lingering"]);
    for (stage, side, name) in [
        (TickStage::MobHits, Side::Mobs, HIT_MOBS),
        (TickStage::PlayerHits, Side::Players, HIT_PLAYERS),
    ] {
        let spec = SystemSpec::tick(stage, name, "Lands the hits that are due.");
        app.declare_system(spec, move |world: &mut World, fighters: &mut Fighters| {
            land_hits(world, fighters, side)
        });
    }
    app.declare_system(
        SystemSpec::tick(
            TickStage::World,
            REGENERATE,
            "Regenerates the health of living fighters.",
        ),
        regenerate,
    )
    .declare_system(
        SystemSpec::tick(
            TickStage::Expiry,
            LEAVE_COMBAT,
            "Takes fighters out of combat when their combat timer ends.",
        )
        .skip_when_empty::<With<InCombat>>(),
        expire_in_combat,
    );
}

type Fighters = QueryState<(Entity, &'static CombatState, Option<&'static Health>, Has<Player>)>;

fn land_hits(world: &mut World, fighters: &mut Fighters, side: Side) {
    let now = world.resource::<CurrentTick>().0;
    let is_due = |hit: &QueuedHit| hit.due <= now;
    let mut hurt = Vec::new();
    fighters.iter(world).for_each(|(fighter, state, health, is_player)| {
        // Something other than a hit may also have reduced health to 0.
        if is_player == (side == Side::Players)
            && (state.hits.iter().any(is_due) || health.is_some_and(Health::is_dead))
        {
            hurt.push(fighter);
        }
    });
    let order = world.resource::<TurnOrder>();
    let mut victims = order.sort(side, hurt.iter().copied());
    if side == Side::Mobs {
        // Lingering damage does not keep a mob awake, but hurts it all the same.
        hurt.retain(|&it| !order.contains(side, it));
        hurt.sort_by_key(|&it| EntityId::of(world, it));
        victims.extend(hurt);
    }
    let mut dead_players = BTreeSet::new();
    for victim in victims {
        let Some(mut state) = world.get_mut::<CombatState>(victim) else {
            continue;
        };
        let due: Vec<_> = state.hits.extract_if(.., |hit| is_due(hit)).collect();
        for hit in due {
            land(world, victim, hit);
        }
        let Ok(fighter) = world.get_entity(victim) else { continue };
        if fighter.get::<Health>().is_some_and(Health::is_dead) && !fighter.contains::<Dying>() {
            dead_players.extend(fighter.get::<EntityId>().filter(|_| side == Side::Players));
            death::start_dying(world, victim);
        }
    }
    if !dead_players.is_empty() {
        death::stop_targeting(world, &dead_players);
    }
}

/// While the hit was in flight, the victim may have reached a zone where the attack is not allowed.
fn is_protected_by_zone(world: &World, victim: Entity, hit: QueuedHit) -> bool {
    let Ok(victim) = world.get_entity(victim) else { return true };
    let attacker = world.resource::<EntityIndex>().get(hit.credited());
    let zone = CombatZone::around(victim, world.resource());
    let is_pvp = !hit.is_blast
        && victim.contains::<Player>()
        && attacker.is_some_and(|it| it != victim.id() && world.get::<Player>(it).is_some());
    zone.safe || (is_pvp && !zone.player_combat)
}

fn land(world: &mut World, victim: Entity, hit: QueuedHit) {
    if is_protected_by_zone(world, victim, hit) {
        return;
    }
    let now = *world.resource::<CurrentTick>();
    let taken = damage_taken(world, victim, hit);
    let Some(mut health) = world.get_mut::<Health>(victim).filter(|it| !it.is_dead()) else {
        return;
    };
    let damage = taken.min(health.current);
    health.current -= damage;
    let landed = HitLanded { victim: EntityId::of(world, victim), damage };
    world.resource_mut::<Outbox>().to_viewers(victim, landed);

    let fighter = Fighter::new(world.entity(victim), world);
    let is_free = match fighter.entity.get::<CombatOptions>() {
        Some(options) => options.retaliates && fighter.entity.get() == Some(&Intent::Idle),
        None => fighter.entity.get::<Intent>().is_some_and(|intent| intent.target().is_none()),
    };
    let retaliation_tick = now.after(fighter.interval() / 2);
    // If a mob retaliated against attackers beyond its leash, each hit could lure it a step further from home.
    let attacker = world.resource::<EntityIndex>().get(hit.attacker);
    let is_too_far =
        attacker.is_some_and(|it| is_beyond_leash(world, fighter.entity, world.entity(it)));
    let retaliates = is_free
        && !is_too_far
        && !hit.is_lingering
        && GuardContext::new(victim, RETALIATE).with_target(attacker).check(world).is_ok()
        && Interact::new(ATTACK, hit.attacker).start(world, victim).is_ok();
    let credited = hit.credited();
    if let Some(mut state) = world.get_mut::<CombatState>(victim) {
        if retaliates {
            state.next_attack = state.next_attack.max(retaliation_tick);
        }
        if damage > 0 {
            state.hurt_on = Some(now.0);
        }
        if damage > 0 && credited != landed.victim {
            let dealt = state.damage_by.entry(credited).or_default();
            *dealt = dealt.saturating_add(damage);
        }
    }
    world.trigger(DamageDealt { entity: victim, attacker: hit.attacker, damage });
    let context = |other| {
        EffectContext::targeting(other)
            .with_number("damage", damage)
            .with_number("blocked", hit.damage.saturating_sub(taken))
            .with_number("lingering", hit.is_lingering)
    };
    GameEvent::announce(world, victim, "hurt", |_| context(hit.attacker));
    // If lingering damage counted as a hit, a poisonous mob's poison would renew itself.
    if let Some(attacker) = attacker.filter(|&it| it != victim && !hit.is_lingering) {
        GameEvent::announce(world, attacker, "hit", |_| context(landed.victim));
    }
}

/// The formulas of these stats can read the attacker as `target`, and `event.damage`.
fn damage_taken(world: &World, victim: Entity, hit: QueuedHit) -> u32 {
    const DAMAGE_TAKEN: &str = "damage_taken";
    const LEAST_HEALTH: &str = "least_health";
    if !Stat::is_in_use(world, DAMAGE_TAKEN) && !Stat::is_in_use(world, LEAST_HEALTH) {
        return hit.damage;
    }
    let context = EffectContext::targeting(hit.attacker).with_number("damage", hit.damage);
    let scope = Scope::new(world, world.entity(victim)).with_context(&context);
    let (health, least) = (
        scope.subject().get().map_or(0, |it: &Health| it.current),
        scope.stat(LEAST_HEALTH) as u32,
    );
    let taken = scope.scaled(DAMAGE_TAKEN, hit.damage);
    if least == 0 { taken } else { taken.min(health.saturating_sub(least)) }
}

fn regenerate(
    mut usual: Query<(&mut Health, &mut CombatState), Without<Regeneration>>,
    mut special: Query<(&mut Health, &mut CombatState, &Regeneration)>,
    settings: Res<CombatSettings>,
    now: Res<CurrentTick>,
) {
    let is_due = |ticks: u32| now.0.is_multiple_of(ticks.into());
    let regenerate_one = |mut health: Mut<Health>, mut state: Mut<CombatState>, delay: u32| {
        let has_rested =
            state.hurt_on.is_none_or(|tick| now.0.saturating_sub(tick) >= u64::from(delay));
        if health.current == health.max {
            // Or else every fighter would count as changed, and be saved again.
            if !state.damage_by.is_empty() {
                state.damage_by.clear();
            }
        } else if has_rested && !health.is_dead() {
            health.heal(1);
        }
    };
    if is_due(settings.regeneration_ticks) {
        for (health, state) in &mut usual {
            regenerate_one(health, state, settings.regeneration_delay);
        }
    }
    for (health, state, own) in &mut special {
        if is_due(own.ticks) {
            regenerate_one(health, state, own.delay);
        }
    }
}

fn expire_in_combat(
    mut commands: Commands,
    fighters: Query<(Entity, &InCombat)>,
    now: Res<CurrentTick>,
) {
    for (fighter, _) in fighters.iter().filter(|(_, it)| it.until <= now.0) {
        commands.entity(fighter).remove::<InCombat>();
    }
}
