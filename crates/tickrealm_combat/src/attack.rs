//! Launching an attack: whether it is allowed, what it costs, the roll, and the experience that it gives.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_skills::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{
    Hit,
    fighter::{AttackProfile, Fighter},
    formulas,
    gear::{WeaponFields, ammunition_slot},
    prelude::*,
};

/// The verb that attacks.
pub const ATTACK: &str = "combat.attack";
const RNG_STREAM: &str = "combat.attacks";

/// Tells viewers that something flies from one fighter to another.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Message)]
#[non_exhaustive]
pub struct Projectile {
    /// Who shot.
    pub from: EntityId,
    /// At whom.
    pub to: EntityId,
    /// What it looks like.
    pub model: Id<Model>,
    /// How long it flies.
    pub ticks: u32,
}

pub(crate) fn plugin(app: &mut App) {
    let verb = Verb::new(ATTACK, "Attacks until one side dies.", offer)
        .reach_in_world(|it, world| Fighter::new(it.actor, world).profile().reach())
        .priority(-1);
    app.replicate_message::<Projectile>("combat.projectile").declare_verb(verb, attack);
}

fn offer(VerbContext { actor, target, content, .. }: VerbContext<'_>) -> Option<&str> {
    let is_alive = target.contains::<Combatant>() && !target.get::<Health>()?.is_dead();
    let is_pvp = actor.contains::<Player>() && target.contains::<Player>();
    let allows_pvp = |fighter| CombatZone::around(fighter, content).player_combat;
    (is_alive && (!is_pvp || (allows_pvp(actor) && allows_pvp(target))))
        .then_some(translatable_verb("Attack"))
}

/// Whether zones and other fights let `attacker` strike `victim` now.
pub(crate) fn check_can_attack(world: &World, attacker: EntityRef, victim: EntityRef) -> Verdict {
    let zone = CombatZone::around(victim, world.resource());
    if zone.safe || CombatZone::around(attacker, world.resource()).safe {
        return Err(Refusal::new("There is no fighting here."));
    }
    let claimant = victim.get::<CombatState>().and_then(|state| state.claimant(world));
    if !zone.multi_combat && claimant.is_some_and(|claimant| claimant != attacker.id()) {
        return Err(Refusal::new("Someone else is fighting that."));
    }
    Ok(())
}

fn attack(In(Attempt { actor, target, .. }): In<Attempt>, world: &mut World) -> Verdict<Progress> {
    check_can_attack(world, world.entity(actor), world.entity(target))?;
    let now = *world.resource::<CurrentTick>();
    if world.get::<CombatState>(actor).is_none_or(|state| state.next_attack > now.0) {
        return Ok(Progress::Continue);
    }
    let (content, settings) =
        (world.resource::<Content>().clone(), *world.resource::<CombatSettings>());
    let attacker = Fighter::new(world.entity(actor), world);
    let victim = Fighter::new(world.entity(target), world);
    // The last arrow counts toward its own shot, so the odds are taken before it is spent.
    let chances = AttackChances::of(attacker, victim, settings);
    let AttackProfile { kind, stance, interval, thrown, .. } = attacker.profile();
    let distance = area_of(attacker.entity)
        .zip(area_of(victim.entity))
        .map_or(0, |(from, to)| from.distance(to));
    let is_player = attacker.entity.contains::<Player>();

    let model = match attacker.as_mob() {
        Some(mob) => mob.projectile,
        None if kind == DamageKind::Magic => cast(world, actor, &content)?,
        None if kind == DamageKind::Ranged => shoot(world, actor, target, &content)?,
        None => None,
    };
    let damage = chances.roll(world);
    let ticks = formulas::hit_delay(kind, thrown, distance, settings.hit_delays);
    let (from, to) = (EntityId::of(world, actor), EntityId::of(world, target));
    if let Some(model) = model {
        world.resource_mut::<Outbox>().to_viewers(target, Projectile { from, to, model, ticks });
    }
    let gesture = match kind {
        DamageKind::Magic => "cast",
        DamageKind::Ranged => "shoot",
        _ => "attack",
    };
    Gesture::show(world, actor, gesture);
    if is_player {
        grant_combat_xp(
            &mut world.entity_mut(actor),
            kind,
            stance,
            damage.min(chances.health_after_pending),
            settings,
        );
    }
    // Mobs have already had their turn this tick, so a player's hit lands a tick later. Hits on other players get the
    // same delay.
    Hit::new(actor, target, damage).after(ticks + u32::from(is_player)).launch(world);
    if let Some(mut state) = world.get_mut::<CombatState>(actor) {
        state.next_attack = now.after(interval);
    }
    Ok(Progress::Continue)
}

/// The hit chance and damage range of one attack.
struct AttackChances {
    odds: formulas::Odds,
    damage: (u32, u32),
    health: u32,
    /// The victim's health once the hits in flight have landed. It caps experience, so overkill gives none. It does not
    /// cap damage, since the victim may heal before they land.
    health_after_pending: u32,
}

impl AttackChances {
    fn of(attacker: Fighter, victim: Fighter, settings: CombatSettings) -> Self {
        let (profile, is_player) = (attacker.profile(), attacker.entity.contains::<Player>());
        let attack = attacker.attack_roll(profile);
        let defence = victim.defence_roll(profile.kind);
        let share = match victim.prayer_effects().protects_from(profile.kind) {
            true if is_player => settings.protected_percent,
            true => 0,
            false => 100,
        };
        let most = attacker.max_hit(profile).saturating_mul(share) / 100;
        let health = victim.entity.get::<Health>().map_or(0, |health| health.current);
        let incoming = victim.entity.get::<CombatState>().map_or(0, CombatState::incoming_damage);
        Self {
            odds: formulas::hit_chance(attack, defence),
            damage: (u32::from(is_player && settings.lift_zero_hits), most),
            health,
            health_after_pending: health.saturating_sub(incoming),
        }
    }

    fn roll(&self, world: &mut World) -> u32 {
        let dice = world.resource_mut::<Random>().into_inner().stream(RNG_STREAM);
        let (least, most) = self.damage;
        if self.odds.roll(dice) { dice.roll(0..=most).max(least).min(self.health) } else { 0 }
    }
}

/// Pays for the chosen spell, and returns its projectile.
fn cast(world: &mut World, caster: Entity, content: &Content) -> Verdict<Option<Id<Model>>> {
    let spell = world.get::<CombatOptions>(caster).and_then(|it| content.get::<Spell>(it.spell?));
    let magic = world.resource::<CombatSettings>().skills.magic;
    let (spell, magic) = spell.zip(magic).ok_or_else(Refusal::unavailable)?;
    world.entity_mut(caster).require_level(magic, spell.level)?;

    let worn = world.get::<Equipment>(caster).into_iter().flat_map(|worn| worn.stacks());
    let supplied: Vec<_> = worn
        .filter_map(|it| content.get::<WeaponFields>(it.item))
        .flat_map(|it| &it.supplies)
        .collect();
    world.transact(|items| {
        let mut owed = spell.cost.iter().filter(|cost| !supplied.contains(&&cost.item));
        owed.try_for_each(|&cost| items.consume(Cause::new("spell"), Inventory::of(caster), cost))
    })?;
    world.entity_mut(caster).train(magic, spell.xp);
    Ok(spell.projectile)
}

/// Spends one piece of ammunition, and returns its projectile.
fn shoot(
    world: &mut World,
    archer: Entity,
    target: Entity,
    content: &Content,
) -> Verdict<Option<Id<Model>>> {
    let slot = world.get::<Equipment>(archer).and_then(|worn| ammunition_slot(worn, content));
    let slot = slot.ok_or(Refusal::new("You have nothing to shoot with that."))?;
    let one_in = world.resource::<CombatSettings>().ammunition_breaks_one_in;
    let breaks = world.resource_mut::<Random>().stream(RNG_STREAM).chance(1, one_in);
    let lands_on = world.get::<Position>(target).map(|at| at.tile()).filter(|_| !breaks);
    let terms =
        PileOwnership::new(world.get(archer).copied(), world.resource::<ItemSettings>().loot_ticks);
    world.transact(|items| {
        let shot = items.take_slot(Equipment::of(archer), slot as usize, 1)?;
        let item = shot.stack().item;
        if let Some(tile) = lands_on {
            let unlanded = items.drop_near(shot, tile, terms);
            items.put_slot(Equipment::of(archer), slot as usize, unlanded)?;
        } else {
            items.destroy(Cause::new("ammunition"), shot);
        }
        Ok(content.get::<WeaponFields>(item).and_then(|it| it.projectile))
    })
}

fn grant_combat_xp(
    player: &mut EntityWorldMut,
    kind: DamageKind,
    stance: Stance,
    damage: u32,
    settings: CombatSettings,
) {
    let CombatSkills { attack, strength, defence, hitpoints, ranged, magic, .. } = settings.skills;
    let (whole, shares) = (settings.xp_per_damage, settings.xp_shares);
    let part = |twelfths: u32| whole.saturating_mul(twelfths) / 12;
    let awards = match (kind, stance) {
        (_, Stance::Spell) => vec![(magic, part(shares.spell_magic))],
        (_, Stance::DefensiveSpell) => vec![
            (magic, part(shares.defensive_spell_magic)),
            (defence, part(shares.defensive_spell_defence)),
        ],
        (_, Stance::Longrange) => {
            vec![(ranged, part(shares.longrange_ranged)), (defence, part(shares.longrange_defence))]
        }
        (DamageKind::Ranged, _) => vec![(ranged, whole)],
        (_, Stance::Controlled) => {
            [attack, strength, defence].map(|skill| (skill, part(shares.controlled))).to_vec()
        }
        (_, Stance::Aggressive) => vec![(strength, whole)],
        (_, Stance::Defensive) => vec![(defence, whole)],
        (_, Stance::Accurate | Stance::Rapid) => vec![(attack, whole)],
    };
    for (skill, hundredths) in
        awards.into_iter().chain([(hitpoints, settings.hitpoints_xp_per_damage)])
    {
        if let Some(skill) = skill {
            player.train(skill, Xp::tenths(damage.saturating_mul(hundredths) / 10));
        }
    }
}
