use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{DeclareStats, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_tiles::RunLoad;

use crate::Xp;

const XP_RATE: &str = "xp_rate";

/// Settings for experience and levels.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SkillSettings {
    /// The highest level that experience earns, from 1 to 126. Default 99.
    pub highest_level: u32,
    /// The most experience in one skill. Default 200 million.
    pub most_xp: Xp,
    /// Every this many ticks, a boosted or drained level moves one step toward its base. Default 100.
    pub restore_ticks: u32,
    /// The skill that makes running cheaper and resting faster. By default there is none.
    pub agility: Option<Id<Skill>>,
}

impl Default for SkillSettings {
    fn default() -> Self {
        Self {
            highest_level: 99,
            most_xp: Xp::whole(200_000_000),
            restore_ticks: 100,
            agility: None,
        }
    }
}

impl Settings for SkillSettings {
    fn check(&self, check: &mut Check) {
        check.within("highest_level", self.highest_level, 1..=Xp::HIGHEST_LEVEL);
        check.at_least("restore_ticks", self.restore_ticks, 1);
    }
}

/// A player's experience in each skill. Add to it with [`GrantXp`].
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(Levels)]
pub struct Experience(pub(crate) BTreeMap<Id<Skill>, Xp>);

impl Experience {
    /// The experience in `skill`.
    pub fn get(&self, skill: Id<Skill>) -> Xp {
        self.0.get(&skill).copied().unwrap_or_default()
    }
}

/// A player's base level rose. It is triggered on the server, and sent to the player as a message.
#[derive(Event, Message, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Message)]
#[non_exhaustive]
pub struct LevelUp {
    /// Whose.
    pub player: EntityId,
    /// In which skill.
    pub skill: Id<Skill>,
    /// The new level.
    pub level: u32,
}

/// Tells a player of experience gained.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Message)]
#[non_exhaustive]
pub struct XpGained {
    /// In which skill.
    pub skill: Id<Skill>,
    /// How much.
    pub xp: Xp,
}

/// The work for which experience is earned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Reflect)]
#[non_exhaustive]
pub enum XpSource {
    /// Attacking.
    Combat,
    /// Gathering from a resource.
    Gathering,
    /// Making a recipe.
    Crafting,
}

/// A player is about to get experience for work. An observer may change the amount, as to share it.
#[derive(EntityEvent, Clone, Copy, Debug, Reflect)]
#[non_exhaustive]
pub struct EarningXp {
    /// The player.
    pub entity: Entity,
    /// For what.
    pub source: XpSource,
    /// In which skill.
    pub skill: Id<Skill>,
    /// How much.
    pub xp: Xp,
}

/// Gives experience, on a server.
pub trait GrantXp {
    /// Adds `xp` to `skill`, and raises the level if that earns it. It does nothing for non-players.
    fn train(&mut self, skill: Id<Skill>, xp: Xp);

    /// Like [`train`](Self::train), for work. It triggers [`EarningXp`] first.
    fn earn(&mut self, source: XpSource, skill: Id<Skill>, xp: Xp);

    /// The current level in `skill`, or a refusal that names the level `needed`.
    fn require_level(&self, skill: Id<Skill>, needed: u32) -> Verdict<u32>;
}

impl GrantXp for EntityWorldMut<'_> {
    fn train(&mut self, skill: Id<Skill>, xp: Xp) {
        let (entity, settings) = (self.id(), *self.resource::<SkillSettings>());
        let xp = at_own_rate(self.world(), entity, skill, xp);
        let Some(mut experience) = self.get_mut::<Experience>() else {
            return;
        };
        let before = experience.get(skill);
        let after =
            Xp::tenths(before.in_tenths().saturating_add(xp.in_tenths())).min(settings.most_xp);
        if after <= before {
            return;
        }
        experience.0.insert(skill, after);
        let xp = Xp::tenths(after.in_tenths() - before.in_tenths());
        self.resource_mut::<Outbox>().to_player(entity, XpGained { skill, xp });
        self.world_scope(|world| {
            GameEvent::announce(world, entity, "xp", |world| xp_context(world, skill, xp));
        });

        let level = after.level(settings.highest_level);
        let Some(mut levels) = self.get_mut::<Levels>().filter(|it| it.get(skill).base < level)
        else {
            return;
        };
        let old = levels.get(skill);
        levels.set(
            skill,
            Level { base: level, current: old.current.saturating_add(level - old.base) },
        );
        self.world_scope(|world| announce_level_up(world, entity, skill, level));
    }

    fn earn(&mut self, source: XpSource, skill: Id<Skill>, xp: Xp) {
        let mut earning = EarningXp { entity: self.id(), source, skill, xp };
        self.world_scope(|world| {
            world.trigger_ref(&mut earning);
            world.flush();
        });
        self.train(skill, earning.xp);
    }

    fn require_level(&self, skill: Id<Skill>, needed: u32) -> Verdict<u32> {
        let level = self.get::<Levels>().map_or(1, |levels| levels.get(skill).current);
        if level < needed {
            return Err(SkillInfo::refusal(skill, needed, self.resource()));
        }
        Ok(level)
    }
}

/// What formulas are told of `skill`.
pub(crate) fn skill_context(world: &World, skill: Id<Skill>) -> EffectContext {
    EffectContext::default().with_text("skill", world.resource::<Content>().id_text(skill))
}

fn xp_context(world: &World, skill: Id<Skill>, xp: Xp) -> EffectContext {
    let mut context = skill_context(world, skill);
    context.values.insert("amount".to_owned(), DataValue::Float(f64::from(xp.in_tenths()) / 10.0));
    context
}

fn at_own_rate(world: &World, player: Entity, skill: Id<Skill>, xp: Xp) -> Xp {
    if !Stat::is_in_use(world, XP_RATE) {
        return xp;
    }
    let context = xp_context(world, skill, xp);
    Xp::tenths(
        Scope::new(world, world.entity(player))
            .with_context(&context)
            .scaled(XP_RATE, xp.in_tenths()),
    )
}

fn announce_level_up(world: &mut World, entity: Entity, skill: Id<Skill>, level: u32) {
    let level_up = LevelUp { player: EntityId::of(world, entity), skill, level };
    let name = SkillInfo::name_of(skill, world.resource());
    let text = phrase!("Your {skill} level is now {level}!", skill = phrase!(name), level = level);
    let mut outbox = world.resource_mut::<Outbox>();
    outbox.tell(entity, text);
    outbox.to_player(entity, level_up);
    Gesture::show(world, entity, "cheer");
    world.trigger(level_up);
    GameEvent::announce(world, entity, "level", |world| {
        skill_context(world, skill).with_number("level", level)
    });
}

/// Effect: changes the subject's current level by `flat` plus `percent` of the base level, as in
/// `Boost(skill: "woodcraft", flat: 2, percent: 10)`. It never moves the level further than that from the base, so
/// boosts do not add up. A negative total drains the level.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Boost {
    /// Which skill.
    pub skill: Id<Skill>,
    /// The levels to add.
    #[serde(default)]
    pub flat: i16,
    /// The percentage of the base level to add.
    #[serde(default)]
    pub percent: i16,
    /// Whether it stops at the base level, so that it only undoes a drain.
    #[serde(default)]
    pub only_restores: bool,
}

impl Effect for Boost {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let boost = *self;
        plan.then(move |subject| {
            if let Some(mut levels) = subject.get_mut::<Levels>() {
                let level = boost.applied_to(levels.get(boost.skill));
                levels.set(boost.skill, level);
            }
        });
        Ok(())
    }
}

impl Boost {
    fn applied_to(self, Level { base, current }: Level) -> Level {
        let change = i64::from(self.flat) + i64::from(base) * i64::from(self.percent) / 100;
        let change = change.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        let furthest = if self.only_restores { base } else { base.saturating_add_signed(change) };
        let moved = current.saturating_add_signed(change);
        let current = moved.clamp(current.min(furthest), current.max(furthest));
        Level { base, current }
    }
}

/// Effect: gives the subject experience in a skill, as in `GiveXp("woodcraft", 100)`. The amount is a formula.
#[derive(Deserialize)]
struct GiveXp(Id<Skill>, Formula<Xp>);

impl Effect for GiveXp {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (skill, xp) = (self.0, self.1.get(&plan.scope()));
        plan.then(move |subject| subject.train(skill, xp));
        Ok(())
    }
}

/// Condition: the subject's base level in a skill is at least this, as in `HasLevel("woodcraft", 10)`. Boosts do not
/// count.
#[derive(Deserialize)]
struct HasLevel(Id<Skill>, u32);

impl Condition for HasLevel {
    fn holds(&self, _: &World, subject: EntityRef) -> bool {
        subject.get::<Levels>().map_or(1, |levels| levels.get(self.0).base) >= self.1
    }
}

#[derive(Deserialize)]
struct Recovery {
    /// Whether a boosted or drained level drifts back to its base. Turn it off for a skill whose level is spent as
    /// points, such as prayer.
    #[serde(default = "yes")]
    recovers: bool,
}

fn yes() -> bool {
    true
}

impl Section for Recovery {
    type Of = Skill;
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StartingLevels {
    /// Its starting levels, each from 1 to 10,000, such as `{"woodcraft": 10}`. Other skills start at 1.
    levels: BTreeMap<Id<Skill>, u32>,
}

impl Section for StartingLevels {
    type Of = Blueprint;

    fn check(&self, check: &mut Check) {
        for &level in self.levels.values() {
            check.within("levels", level, 1..=10_000);
        }
    }

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        if entity.contains::<Player>() {
            let xp = self.levels.iter().map(|(&skill, &level)| (skill, Xp::for_level(level)));
            entity.insert(Experience(xp.collect()));
        }
        for (&skill, &level) in &self.levels {
            entity.entry::<Levels>().or_default().get_mut().set(skill, Level::new(level));
        }
    }

    fn strip(entity: &mut EntityWorldMut) {
        if let Some(mut levels) = entity.get_mut::<Levels>() {
            *levels = default();
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_settings::<SkillSettings>("skills")
        .declare_fields::<Recovery>()
        .declare_fields::<StartingLevels>()
        .declare_shared_state::<Experience>("skills.experience", Audience::Owner)
        .replicate_message::<XpGained>("skills.xp_gained")
        .replicate_message::<LevelUp>("skills.level_up")
        .declare_condition::<HasLevel>("HasLevel")
        .declare_effect::<GiveXp>("GiveXp")
        .declare_effect::<Boost>("Boost")
        .declare_stat(XP_RATE, translatable("Experience gained"), true)
        // Term `xp.SKILL`: its experience in a skill.
        .declare_term(
            "xp",
            Term::of(|it, skill| it.subject().get().map(|it: &Experience| it.get(skill))),
        )
        // Event `xp`: the subject gained experience.
        .declare_event("xp", &["skill", "amount"])
        // Event `level`: the subject gained a level. `level` is the new one.
        .declare_event("level", &["skill", "level"])
        .declare_system(
            SystemSpec::tick(
                TickStage::World,
                "skills.recover",
                "Moves boosted and drained levels back toward their base.",
            ),
            recover,
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "skills.agility",
                "Copies each player's agility level to where run energy uses it.",
            )
            .priority(50),
            copy_agility_to_run_load,
        );
}

fn recover(
    mut actors: Query<&mut Levels>,
    content: Res<Content>,
    settings: Res<SkillSettings>,
    now: Res<CurrentTick>,
) {
    if !now.0.is_multiple_of(settings.restore_ticks.into()) {
        return;
    }
    for (skill, _) in content.iter::<Recovery>().filter(|(_, it)| it.recovers) {
        for mut levels in &mut actors {
            let Level { base, current } = levels.get(skill);
            if current != base {
                let current = if current < base { current + 1 } else { current - 1 };
                levels.set(skill, Level { base, current });
            }
        }
    }
}

fn copy_agility_to_run_load(
    mut players: Query<(&Levels, &mut RunLoad), Changed<Levels>>,
    settings: Res<SkillSettings>,
) {
    for (levels, mut load) in &mut players {
        load.agility = settings.agility.map_or(0, |skill| levels.get(skill).current);
    }
}
