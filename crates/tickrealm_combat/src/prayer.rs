use std::collections::BTreeSet;

use bevy::{
    prelude::*,
    reflect::{
        TypeRegistry,
        serde::{ReflectSerializeWithRegistry, SerializeWithRegistry},
    },
};
use serde::{Deserialize, Serialize, Serializer};
use tickrealm_content::{DeclareStats, StatModifiers, StatSource, prelude::*};
use tickrealm_core::prelude::*;

use tickrealm_tiles::prelude::*;

use crate::systems::HIT_PLAYERS;
use crate::{fighter::Fighter, formulas, prelude::*};

/// The definition of a prayer. Prayers that boost the same thing, or that both protect, exclude each other.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Prayer {
    /// What players see it called.
    pub name: String,
    /// Its tooltip.
    #[serde(default)]
    pub description: String,
    /// The base prayer level needed.
    pub level: u32,
    /// How fast it uses up prayer points. With no prayer bonus and the default `prayer_resistance`, 60 is one point a
    /// tick.
    pub drain: u16,
    /// The percentages that it adds to levels. Prayers that boost the same thing turn each other off.
    #[serde(default)]
    boosts: Boosts,
    /// Stops all such damage from mobs, and some from players, as `combat.protected_percent` says. Prayers that protect
    /// turn each other off.
    protects_from: Option<ProtectionKind>,
    /// Whether the player keeps one more item on death.
    #[serde(default)]
    keeps_item: bool,
    /// What it adds to stats while it is on, as formulas.
    #[serde(default)]
    stats: StatModifiers,
}

impl ContentKind for Prayer {
    const NAME: &str = "prayer";
}

impl Section for Prayer {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.translatable(&self.name);
        check.translatable(&self.description);
    }
}

impl StatSource for Prayer {
    fn modifiers(&self) -> &StatModifiers {
        &self.stats
    }

    fn total(scope: &Scope, stat: Id<Stat>) -> f64 {
        let active = scope.subject().get::<ActivePrayers>().into_iter();
        active
            .flat_map(|it| it.definitions(scope.content()))
            .map(|it| it.stats.get(stat, scope))
            .sum()
    }
}

impl Prayer {
    fn excludes(&self, other: &Self) -> bool {
        let overlap =
            self.boosts.all().into_iter().zip(other.boosts.all()).any(|(a, b)| a > 0 && b > 0);
        overlap || (self.protects_from.is_some() && other.protects_from.is_some())
    }
}

/// The percentages that a prayer adds to levels in combat.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Boosts {
    /// For melee accuracy.
    pub(crate) attack: u8,
    /// For melee damage.
    pub(crate) strength: u8,
    /// For defence.
    pub(crate) defence: u8,
    /// For ranged accuracy.
    pub(crate) ranged: u8,
    /// For ranged damage.
    pub(crate) ranged_strength: u8,
    /// For magic.
    pub(crate) magic: u8,
}

impl Boosts {
    fn all(self) -> [u8; 6] {
        [self.attack, self.strength, self.defence, self.ranged, self.ranged_strength, self.magic]
    }

    fn max(self, other: Self) -> Self {
        let [attack, strength, defence, ranged, ranged_strength, magic] =
            std::array::from_fn(|at| self.all()[at].max(other.all()[at]));
        Self { attack, strength, defence, ranged, ranged_strength, magic }
    }
}

/// The attacks that a prayer protects from.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
enum ProtectionKind {
    /// `Stab`, `Slash` and `Crush` attacks.
    Melee,
    /// Shots and thrown weapons.
    Ranged,
    /// Spells.
    Magic,
}

/// What a fighter's active prayers do together.
#[derive(Default)]
pub(crate) struct PrayerEffects {
    pub(crate) boosts: Boosts,
    protection: Option<ProtectionKind>,
    pub(crate) keeps_item: bool,
}

impl PrayerEffects {
    pub(crate) fn of(fighter: EntityRef, content: &Content) -> Self {
        let active =
            fighter.get::<ActivePrayers>().into_iter().flat_map(|it| it.definitions(content));
        active.fold(Self::default(), |sum, prayer| Self {
            boosts: sum.boosts.max(prayer.boosts),
            protection: sum.protection.or(prayer.protects_from),
            keeps_item: sum.keeps_item || prayer.keeps_item,
        })
    }

    pub(crate) fn protects_from(&self, kind: DamageKind) -> bool {
        self.protection
            == Some(match kind {
                DamageKind::Ranged => ProtectionKind::Ranged,
                DamageKind::Magic => ProtectionKind::Magic,
                _ => ProtectionKind::Melee,
            })
    }
}

/// The prayers that a player has on. Their points are the current level of the prayer skill.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component, SerializeWithRegistry)]
#[require(PendingDrain)]
pub struct ActivePrayers(BTreeSet<Id<Prayer>>);

/// Bevy cannot reflect into a `BTreeSet`, so its remote protocol would fail on this component.
impl SerializeWithRegistry for ActivePrayers {
    fn serialize<S: Serializer>(&self, serializer: S, _: &TypeRegistry) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|it| it.index()))
    }
}

impl ActivePrayers {
    /// Whether `prayer` is on.
    pub fn contains(&self, prayer: Id<Prayer>) -> bool {
        self.0.contains(&prayer)
    }

    /// The total drain of the active prayers.
    pub fn drain(&self, content: &Content) -> u32 {
        self.definitions(content).map(|prayer| u32::from(prayer.drain)).sum()
    }

    fn definitions<'a>(&self, content: &'a Content) -> impl Iterator<Item = &'a Prayer> {
        self.0.iter().filter_map(|&id| content.get::<Prayer>(id))
    }
}

/// Drain that has not yet cost a point.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
struct PendingDrain(u32);

/// Action: turn a prayer on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetPrayer(pub Id<Prayer>, pub bool);

/// With `altar: ()`, a player can refill their prayer points here.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Altar {}

impl Section for Altar {
    type Of = Blueprint;
}

pub(crate) fn plugin(app: &mut App) {
    let pray = Verb::new("combat.pray_at", "Refills prayer points.", |it| {
        it.section::<Altar>().map(|_| "Pray at")
    });
    app.declare_content::<Prayer>("prayers")
        .declare_fields::<Prayer>()
        .declare_stat_source::<Prayer>()
        .refresh_formulas_on::<ActivePrayers>()
        .declare_section::<Altar>("altar")
        .declare_shared_state::<ActivePrayers>("combat.prayers", Audience::Owner)
        .declare_state::<PendingDrain>("combat.drained")
        .declare_action("combat.set_prayer", "Turns a prayer on or off.", set_prayer)
        .declare_verb(pray, refill)
        .declare_system(
            SystemSpec::tick(TickStage::PlayerHits, "combat.drain_prayer", "Spends prayer points.")
                .after(HIT_PLAYERS),
            drain,
        );
}

fn set_prayer(
    In(Request { player, action, .. }): In<Request<SetPrayer>>,
    mut players: Query<(&mut ActivePrayers, Option<&Levels>)>,
    content: Res<Content>,
    settings: Res<CombatSettings>,
) -> Verdict {
    let SetPrayer(id, on) = action;
    let prayer = content.get::<Prayer>(id).ok_or(Refusal::new("There is no such prayer."))?;
    let skill = settings.skills.prayer.ok_or_else(Refusal::unavailable)?;
    let (mut active, levels) = players.get_mut(player).map_err(|_| Refusal::unavailable())?;
    let level = levels.map_or(Level::new(1), |it| it.get(skill));
    if !on {
        active.0.remove(&id);
    } else if level.base < prayer.level {
        return Err(SkillInfo::refusal(skill, prayer.level, &content));
    } else if level.current == 0 {
        return Err(Refusal::new("You have no prayer points. Pray at an altar."));
    } else {
        active.0.retain(|&other| {
            content.get::<Prayer>(other).is_some_and(|other| !prayer.excludes(other))
        });
        active.0.insert(id);
    }
    Ok(())
}

fn refill(
    In(attempt): In<Attempt>,
    mut players: Query<&mut Levels>,
    mut outbox: ResMut<Outbox>,
    settings: Res<CombatSettings>,
) -> Verdict<Progress> {
    let (mut levels, skill) = players
        .get_mut(attempt.actor)
        .ok()
        .zip(settings.skills.prayer)
        .ok_or_else(Refusal::unavailable)?;
    let level = levels.get(skill);
    if level.current >= level.base {
        return Err(Refusal::new("Your prayer points are already full."));
    }
    levels.set(skill, Level::new(level.base));
    outbox.tell(attempt.actor, "Your prayer points are restored.");
    Ok(Progress::Done)
}

fn drain(
    world: &mut World,
    all: &mut QueryState<(Entity, &ActivePrayers)>,
    players: &mut QueryState<(&mut ActivePrayers, &mut PendingDrain, &mut Levels)>,
) {
    let (content, settings) =
        (world.resource::<Content>().clone(), *world.resource::<CombatSettings>());
    let Some(skill) = settings.skills.prayer else {
        return;
    };
    let praying: Vec<_> = all.iter(world).filter(|it| !it.1.0.is_empty()).map(|it| it.0).collect();
    for player in praying {
        let fighter = Fighter::new(world.entity(player), world);
        let bonus = fighter.stat("prayer", fighter.bonuses().prayer);
        let resistance = formulas::prayer_resistance(bonus, settings.prayer_resistance);
        let Ok((mut active, mut drained, mut levels)) = players.get_mut(world, player) else {
            continue;
        };
        let mut level = levels.get(skill);
        drained.0 = drained.0.saturating_add(active.drain(&content));
        while drained.0 > resistance && level.current > 0 {
            drained.0 -= resistance;
            level.current -= 1;
            levels.set(skill, level);
        }
        if level.current == 0 {
            active.0.clear();
            drained.0 = 0;
            world.resource_mut::<Outbox>().tell(player, "You have run out of prayer points.");
        }
    }
}
