//! Launching an attack: whether it is allowed, what it costs, the roll, and the experience that it gives.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_skills::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{
    Allies, Hit,
    deal::check_may_harm,
    fighter::{AttackProfile, Fighter},
    formulas,
    gear::{WeaponFields, ammunition_slot},
    prelude::*,
    principal,
};

/// The verb that attacks.
pub const ATTACK: &str = "combat.attack";
const RNG_STREAM: &str = "combat.attacks";
/// Stats raise a roll to at most this percentage, which keeps the arithmetic from overflowing.
const MAX_PERCENT: f64 = 100_000.0;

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
    app.replicate_message::<Projectile>("combat.projectile")
        // Event `attack`: the subject made an attack, which has yet to land. The target is the victim. `hits` is the
        //   damage kind, such as `'Slash'`.
        .declare_event("attack", &["damage", "hits"])
        .declare_verb(verb, attack);
}

fn offer(VerbContext { actor, target, content, .. }: VerbContext<'_>) -> Option<&str> {
    let is_alive = target.contains::<Combatant>() && !target.get::<Health>()?.is_dead();
    let sides_with_player = |it: EntityRef| it.contains::<Player>() || it.contains::<Belonging>();
    let is_pvp = sides_with_player(actor) && sides_with_player(target);
    let side = |it: EntityRef| it.get::<Owner>().map(|it| it.0).or(it.get().copied());
    let is_either_owned = actor.contains::<Owner>() || target.contains::<Owner>();
    if is_either_owned && actor.id() != target.id() && side(actor) == side(target) {
        return None;
    }
    let allows_pvp = |fighter| CombatZone::around(fighter, content).player_combat;
    (is_alive && (!is_pvp || (allows_pvp(actor) && allows_pvp(target))))
        .then_some(translatable_verb("Attack"))
}

pub(crate) fn no_fighting() -> Refusal {
    Refusal::new("There is no fighting here.")
}

pub(crate) fn no_ammunition() -> Refusal {
    Refusal::new("You have nothing to shoot with that.")
}

/// Whether zones and other fights let `attacker` strike `victim` now.
pub(crate) fn check_can_attack(world: &World, attacker: EntityRef, victim: EntityRef) -> Verdict {
    let zone = CombatZone::around(victim, world.resource());
    if zone.safe || CombatZone::around(attacker, world.resource()).safe {
        return Err(no_fighting());
    }
    let claimant = victim.get::<CombatState>().and_then(|state| state.claimant(world));
    let is_rival = |claimant| {
        let own = principal(world, attacker.id());
        claimant != own && world.get::<Allies>(own).is_none_or(|it| world.get(claimant) != Some(it))
    };
    if !zone.multi_combat && claimant.is_some_and(is_rival) {
        return Err(Refusal::new("Someone else is fighting that."));
    }
    check_may_harm(world, attacker.id(), victim.id())
}

fn attack(In(Attempt { actor, target, .. }): In<Attempt>, world: &mut World) -> Verdict<Progress> {
    check_can_attack(world, world.entity(actor), world.entity(target))?;
    let now = *world.resource::<CurrentTick>();
    if world.get::<CombatState>(actor).is_none_or(|state| state.next_attack > now.0) {
        return Ok(Progress::Continue);
    }
    launch_attack(world, actor, target, None)?;
    CombatState::start_cooldown(world, actor);
    Ok(Progress::Continue)
}

/// How an attack that an effect makes differs from the attacker's usual one.
#[derive(Clone, Copy, Default)]
pub(crate) struct AttackOptions {
    pub(crate) kind: Option<DamageKind>,
    pub(crate) accuracy: i32,
    pub(crate) damage: i32,
    pub(crate) max_hit: Option<u32>,
    pub(crate) projectile: Option<Id<Model>>,
}

/// Pays for an attack, rolls it and sends it on its way. Returns its damage, or `None` for a miss.
pub(crate) fn launch_attack(
    world: &mut World,
    actor: Entity,
    target: Entity,
    special: Option<AttackOptions>,
) -> Verdict<Option<u32>> {
    let (content, settings) =
        (world.resource::<Content>().clone(), *world.resource::<CombatSettings>());
    let find = |it| world.get_entity(it).map_err(|_| Refusal::unavailable());
    let (from, to) = (EntityId::of(world, actor), EntityId::of(world, target));
    let contexts = [to, from].map(EffectContext::targeting);
    let attacker = Fighter::new(find(actor)?, world).facing(&contexts[0]);
    let victim = Fighter::new(find(target)?, world).facing(&contexts[1]);
    let options = special.unwrap_or_default();
    let mut profile =
        if special.is_some() { attacker.weapon_profile() } else { attacker.profile() };
    if let Some(kind) = options.kind {
        let is_spell = kind == DamageKind::Magic && attacker.as_mob().is_none();
        (profile.kind, profile.stance) =
            (kind, if is_spell { Stance::Spell } else { profile.stance });
    }
    // The last arrow counts toward its own shot, so the odds are taken before it is spent.
    let chances = AttackChances::of(attacker, victim, profile, options, settings);
    let AttackProfile { kind, stance, thrown, .. } = profile;
    let distance = area_of(attacker.entity)
        .zip(area_of(victim.entity))
        .map_or(0, |(from, to)| from.distance(to));
    let is_player = attacker.entity.contains::<Player>();

    let model = match attacker.as_mob() {
        _ if options.kind.is_some() => None,
        Some(mob) => mob.projectile,
        None if kind == DamageKind::Magic => cast(world, actor, &content)?,
        None if kind == DamageKind::Ranged => shoot(world, actor, target, &content)?,
        None => None,
    };
    let (model, landed) = (options.projectile.or(model), chances.roll(world));
    let damage = landed.unwrap_or(0);
    let ticks = formulas::hit_delay(kind, thrown, distance, settings.hit_delays);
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
    let hit = Hit::new(actor, target, damage).after(ticks + u32::from(is_player));
    if special.is_some() { hit.as_effect() } else { hit }.launch(world);
    GameEvent::announce(world, actor, "attack", |_| {
        EffectContext::targeting(to)
            .with_number("damage", damage)
            .with_text("hits", &format!("{kind:?}"))
    });
    Ok(landed)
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
    fn of(
        attacker: Fighter,
        victim: Fighter,
        profile: AttackProfile,
        options: AttackOptions,
        settings: CombatSettings,
    ) -> Self {
        let is_player = attacker.entity.contains::<Player>();
        let percent = |stat, extra: i32| {
            (100.0 + attacker.scope().modified(stat, 0.0) + f64::from(extra))
                .clamp(0.0, MAX_PERCENT) as i64
        };
        let attack = attacker.attack_roll(profile) * percent("accuracy", options.accuracy) / 100;
        let defence = victim.defence_roll(profile.kind);
        let share = match victim.prayer_effects().protects_from(profile.kind) {
            true if is_player => settings.protected_percent,
            true => 0,
            false => 100,
        };
        let most = match options.max_hit {
            Some(base) if profile.kind == DamageKind::Magic => attacker.spell_max_hit(base),
            Some(most) => most,
            None => attacker.max_hit(profile),
        };
        let most = u32::try_from(i64::from(most) * percent("damage_dealt", options.damage) / 100);
        let most = most.unwrap_or(u32::MAX).saturating_mul(share) / 100;
        let health = victim.entity.get::<Health>().map_or(0, |health| health.current);
        let incoming = victim.entity.get::<CombatState>().map_or(0, CombatState::incoming_damage);
        Self {
            odds: formulas::hit_chance(attack, defence),
            damage: (u32::from(is_player && settings.lift_zero_hits), most),
            health,
            health_after_pending: health.saturating_sub(incoming),
        }
    }

    /// `None` for a miss.
    fn roll(&self, world: &mut World) -> Option<u32> {
        let dice = world.resource_mut::<Random>().into_inner().stream(RNG_STREAM);
        let (least, most) = self.damage;
        self.odds.roll(dice).then(|| dice.roll(0..=most).max(least).min(self.health))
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
    world.entity_mut(caster).earn(XpSource::Combat, magic, spell.xp);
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
    let slot = slot.ok_or_else(no_ammunition)?;
    let one_in = world.resource::<CombatSettings>().ammunition_breaks_one_in;
    let breaks = world.resource_mut::<Random>().stream(RNG_STREAM).chance(1, one_in);
    let lands_on = world.get::<Position>(target).map(|at| at.tile()).filter(|_| !breaks);
    let terms =
        PileOwnership::new(world.get(archer).copied(), world.resource::<ItemSettings>().loot_ticks);
    world.transact_for(Cause::new("ammunition"), |items| {
        let shot = items.take_slot(Equipment::of(archer), slot.index(), 1)?;
        let item = shot.stack().item;
        if let Some(tile) = lands_on {
            let unlanded = items.drop_near(shot, tile, terms);
            items.put_slot(Equipment::of(archer), slot.index(), unlanded)?;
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
            player.earn(
                XpSource::Combat,
                skill,
                Xp::tenths(damage.saturating_mul(hundredths) / 10),
            );
        }
    }
}
