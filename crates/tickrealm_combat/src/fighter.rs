//! Works out how a player or mob fights right now, from its levels, gear, prayers and choices.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{
    formulas::{self, BaseLevels},
    mobs::MobCombat,
    prayer::PrayerEffects,
    prelude::*,
    settings::level_in,
    stats::{ATTACK_STATS, DEFENCE_STATS, ExtraHealth},
};

/// How a player has chosen to fight.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct CombatOptions {
    /// Which of the weapon's styles.
    pub style: u8,
    /// The spell to attack with in place of the weapon.
    pub spell: Option<Id<Spell>>,
    /// Whether casting trains defence too.
    pub casts_defensively: bool,
    /// Whether to hit back when idle.
    pub retaliates: bool,
}

impl Default for CombatOptions {
    fn default() -> Self {
        Self { style: 0, spell: None, casts_defensively: false, retaliates: true }
    }
}

/// Action: change the [`CombatOptions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CombatAction {
    /// Uses this style of the weapon, and stops casting.
    Style(u8),
    /// Attacks with this spell from now on, or with the weapon.
    Cast(Option<Id<Spell>>),
    /// Says whether casting trains defence too.
    CastDefensively(bool),
    /// Says whether to hit back.
    Retaliate(bool),
}

/// A fighter's overall strength as one number, worked out from its base levels.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct CombatLevel(pub u32);

#[derive(Clone, Copy)]
pub(crate) struct Fighter<'a> {
    pub(crate) entity: EntityRef<'a>,
    content: &'a Content,
    settings: &'a CombatSettings,
    scope: Scope<'a>,
}

/// The attack that a fighter would make.
#[derive(Clone, Copy)]
pub(crate) struct AttackProfile<'a> {
    pub(crate) kind: DamageKind,
    pub(crate) stance: Stance,
    pub(crate) interval: u32,
    pub(crate) reach: u8,
    pub(crate) thrown: bool,
    pub(crate) spell: Option<&'a Spell>,
}

impl AttackProfile<'_> {
    pub(crate) fn reach(self) -> Reach {
        match self.reach {
            1 => Reach::default(),
            tiles => Reach::Within(tiles),
        }
    }
}

impl<'a> Fighter<'a> {
    pub(crate) fn new(entity: EntityRef<'a>, world: &'a World) -> Self {
        Self {
            entity,
            content: world.resource(),
            settings: world.resource(),
            scope: Scope::new(world, entity),
        }
    }

    /// The same fighter, whose stats may depend on the target of `context`.
    pub(crate) fn facing(self, context: &'a EffectContext) -> Self {
        Self { scope: self.scope.with_context(context), ..self }
    }

    pub(crate) fn scope(self) -> Scope<'a> {
        self.scope
    }

    /// The stat `id`, of which its gear gives `bonus`.
    pub(crate) fn stat(self, id: &str, bonus: impl Into<f64>) -> i32 {
        i32::from(self.scope.modified(id, bonus.into()) as i16)
    }

    /// The ticks from an attack to the next.
    pub(crate) fn interval(self) -> u32 {
        let speed = (100.0 + self.scope.modified("attack_speed", 0.0)).max(1.0);
        ((f64::from(self.profile().interval) * 100.0 / speed).round() as u32).max(1)
    }

    pub(crate) fn as_mob(self) -> Option<&'a MobCombat> {
        self.content.of_entity(self.entity)
    }

    pub(crate) fn profile(self) -> AttackProfile<'a> {
        self.profile_with(self.entity.get::<CombatOptions>().copied().unwrap_or_default())
    }

    /// The attack that it would make if it had chosen no spell.
    pub(crate) fn weapon_profile(self) -> AttackProfile<'a> {
        self.profile_with(CombatOptions {
            spell: None,
            ..self.entity.get().copied().unwrap_or_default()
        })
    }

    fn profile_with(self, options: CombatOptions) -> AttackProfile<'a> {
        let plain = |kind, stance, interval, reach: u8| AttackProfile {
            kind,
            stance,
            interval,
            reach: reach.min(self.settings.longest_reach),
            thrown: false,
            spell: None,
        };
        if let Some(mob) = self.as_mob() {
            return plain(mob.hits, Stance::Controlled, mob.interval, mob.reach);
        }
        if let Some(spell) = options.spell.and_then(|spell| self.content.get::<Spell>(spell)) {
            let stance =
                if options.casts_defensively { Stance::DefensiveSpell } else { Stance::Spell };
            return AttackProfile {
                spell: Some(spell),
                ..plain(DamageKind::Magic, stance, spell.interval, spell.reach)
            };
        }
        let bare = Equipment::default();
        let weapon = WeaponType::of(self.entity.get().unwrap_or(&bare), self.content);
        let (style, stances) = (weapon.style(options.style), self.settings.stances);
        let (interval, reach) = match style.stance {
            Stance::Rapid => {
                (weapon.interval.saturating_sub(stances.rapid_ticks).max(1), weapon.reach)
            }
            Stance::Longrange => {
                (weapon.interval, weapon.reach.saturating_add(stances.longrange_tiles))
            }
            _ => (weapon.interval, weapon.reach),
        };
        AttackProfile { thrown: weapon.thrown, ..plain(style.hits, style.stance, interval, reach) }
    }

    pub(crate) fn bonuses(self) -> Bonuses {
        let worn = self.entity.get().map(|equipment| Bonuses::of(equipment, self.content));
        self.as_mob().map(|mob| mob.bonuses).or(worn).unwrap_or_default()
    }

    pub(crate) fn prayer_effects(self) -> PrayerEffects {
        PrayerEffects::of(self.entity, self.content)
    }

    fn level(self, skill: Option<Id<Skill>>) -> u32 {
        level_in(self.entity, skill).current
    }

    pub(crate) fn attack_roll(self, profile: AttackProfile) -> i64 {
        let CombatSettings { skills, stances, .. } = *self.settings;
        let boosts = self.prayer_effects().boosts;
        let (level, boost) = match profile.kind {
            DamageKind::Ranged => (self.level(skills.ranged), boosts.ranged),
            DamageKind::Magic => (self.level(skills.magic), boosts.magic),
            _ => (self.level(skills.attack), boosts.attack),
        };
        let effective = match self.as_mob() {
            Some(_) => formulas::effective_mob_level(level),
            None => formulas::effective_attack(
                level,
                percent(boost),
                profile.stance,
                profile.kind,
                stances,
            ),
        };
        let bonus = self.bonuses().attack.against(profile.kind);
        formulas::roll(effective, self.stat(ATTACK_STATS[profile.kind as usize], bonus))
    }

    pub(crate) fn defence_roll(self, kind: DamageKind) -> i64 {
        let CombatSettings { skills, stances, .. } = *self.settings;
        let (boosts, stance) = (self.prayer_effects().boosts, self.profile().stance);
        let defence = (self.level(skills.defence), percent(boosts.defence));
        let magic = (self.level(skills.magic), percent(boosts.magic));
        let effective = match (self.as_mob(), kind) {
            (Some(_), DamageKind::Magic) => formulas::effective_mob_level(magic.0),
            (Some(_), _) => formulas::effective_mob_level(defence.0),
            (None, DamageKind::Magic) => {
                formulas::effective_magic_defence(magic, defence, stance, stances)
            }
            (None, _) => formulas::effective_defence(defence.0, defence.1, stance, stances),
        };
        formulas::roll(
            effective,
            self.stat(DEFENCE_STATS[kind as usize], self.bonuses().defence.against(kind)),
        )
    }

    pub(crate) fn spell_max_hit(self, base: u32) -> u32 {
        formulas::spell_max_hit(base, self.stat("magic_damage", self.bonuses().magic_damage))
    }

    pub(crate) fn max_hit(self, profile: AttackProfile) -> u32 {
        let CombatSettings { skills, stances, .. } = *self.settings;
        let (bonuses, boosts) = (self.bonuses(), self.prayer_effects().boosts);
        if let Some(spell) = profile.spell {
            return self.spell_max_hit(spell.max_hit.into());
        }
        let (level, boost, bonus) = match profile.kind {
            DamageKind::Ranged => (
                self.level(skills.ranged),
                boosts.ranged_strength,
                self.stat("ranged_strength", bonuses.ranged_strength),
            ),
            DamageKind::Magic => {
                (self.level(skills.magic), 0, self.stat("magic_damage", bonuses.magic_damage))
            }
            _ => (
                self.level(skills.strength),
                boosts.strength,
                self.stat("strength", bonuses.strength),
            ),
        };
        let effective = match self.as_mob() {
            Some(MobCombat { max_hit: Some(fixed), .. }) => return u32::from(*fixed),
            Some(_) => formulas::effective_mob_level(level),
            None => formulas::effective_strength(
                level,
                percent(boost),
                profile.stance,
                profile.kind,
                stances,
            ),
        };
        formulas::max_hit(effective, bonus)
    }
}

fn percent(boost: u8) -> u32 {
    100 + u32::from(boost)
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_shared_state::<CombatOptions>("combat.options", Audience::Owner)
        .declare_shared_state::<CombatLevel>("combat.level", Audience::Everyone)
        .declare_action("combat.choose", "Changes how the player fights.", set_combat_options)
        .add_observer(prepare_fighter)
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "combat.rate",
                "Works out combat levels, and players' health.",
            )
            .priority(50),
            update_combat_levels,
        );
}

fn prepare_fighter(
    added: On<Add, Combatant>,
    mut commands: Commands,
    players: Query<(), With<Player>>,
    role: Res<Role>,
) {
    if *role == Role::Server {
        let mut fighter = commands.entity(added.entity);
        fighter.try_insert_if_new((CombatState::default(), Levels::default()));
        if players.contains(added.entity) {
            fighter.try_insert_if_new((CombatOptions::default(), ActivePrayers::default()));
        }
    }
}

fn set_combat_options(
    In(Request { player, action, .. }): In<Request<CombatAction>>,
    mut commands: Commands,
    players: Query<(Option<&CombatOptions>, Option<&Equipment>, Option<&Levels>)>,
    content: Res<Content>,
    settings: Res<CombatSettings>,
) -> Verdict {
    let (options, worn, levels) = players.get(player).map_err(|_| Refusal::unavailable())?;
    let mut options = options.copied().unwrap_or_default();
    match action {
        CombatAction::Style(style) => {
            let weapon = WeaponType::of(worn.ok_or_else(Refusal::unavailable)?, &content);
            weapon
                .styles
                .get(usize::from(style))
                .ok_or(Refusal::new("Your weapon has no such style."))?;
            (options.style, options.spell) = (style, None);
        }
        CombatAction::Cast(spell) => {
            if let Some(spell) = spell {
                let spell =
                    content.get::<Spell>(spell).ok_or(Refusal::new("There is no such spell."))?;
                let magic = settings.skills.magic.ok_or_else(Refusal::unavailable)?;
                if levels.map_or(1, |it| it.get(magic).current) < spell.level {
                    return Err(SkillInfo::refusal(magic, spell.level, &content));
                }
            }
            options.spell = spell;
        }
        CombatAction::CastDefensively(defensively) => options.casts_defensively = defensively,
        CombatAction::Retaliate(retaliates) => options.retaliates = retaliates,
    }
    commands.entity(player).insert(options);
    Ok(())
}

fn update_combat_levels(
    mut commands: Commands,
    mut fighters: Query<
        (Entity, &Levels, &mut Health, Has<Player>, Option<&ExtraHealth>),
        Changed<Levels>,
    >,
    settings: Res<CombatSettings>,
) {
    let skills = settings.skills;
    for (fighter, levels, mut health, is_player, extra) in &mut fighters {
        let base = |skill: Option<Id<Skill>>| skill.map_or(1, |skill| levels.get(skill).base);
        let is_trained = is_player && skills.hitpoints.is_some();
        let max = base(skills.hitpoints).saturating_add_signed(extra.map_or(0, |it| it.0)).max(1);
        if is_trained && health.max != max {
            let gain = max.saturating_sub(health.max);
            health.max = max;
            if !health.is_dead() {
                health.heal(gain);
            }
        }
        let level = formulas::combat_level(BaseLevels {
            attack: base(skills.attack),
            strength: base(skills.strength),
            defence: base(skills.defence),
            hitpoints: if is_trained { base(skills.hitpoints) } else { health.max },
            ranged: base(skills.ranged),
            magic: base(skills.magic),
            prayer: base(skills.prayer),
        });
        commands.entity(fighter).insert(CombatLevel(level.max(1)));
    }
}
