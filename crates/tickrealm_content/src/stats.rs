//! Stats: numbers that content declares, that gear, prayers and statuses modify, and that rules read.
//!
//! A stat is worked out when it is read, so it is never out of date and may depend on the target. One that no content
//! modifies costs a lookup in a table that is usually empty.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;

use crate::{
    FromFormula, StalePlayers,
    prelude::*,
    schema::{report_duplicate_key, schema},
};

/// The stats that are being worked out, each inside the formulas of the one before.
pub(crate) type StatsInProgress = [Option<(Entity, Id<Stat>)>; 4];

/// The definition of a stat.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Stat {
    /// What players see it called.
    pub name: String,
    /// Whether it is shown with a percent sign.
    #[serde(default)]
    pub percent: bool,
    /// Whether it is kept from players. Other stats are shown in the Gear tab, unless they are 0.
    #[serde(default)]
    pub hidden: bool,
    /// A formula for what everyone has before any modifiers. Without it the base is 0.
    #[serde(default)]
    base: Formula<f64>,
    /// The lowest that the total can be. Without it there is no limit.
    min: Option<f64>,
    /// The highest that the total can be. Without it there is no limit.
    max: Option<f64>,
}

impl ContentKind for Stat {
    const NAME: &str = "stat";
}

impl Section for Stat {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.translatable(&self.name);
        check.at_least("max", self.max.unwrap_or(f64::MAX), self.min.unwrap_or(f64::MIN));
    }
}

/// What something adds to stats, as content writes it: `{"strength": 5, "move_speed": "-10 * stacks.chill"}`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct StatModifiers(BTreeMap<Id<Stat>, Formula<f64>>);

impl StatModifiers {
    /// Whether it modifies `stat`.
    pub fn has(&self, stat: Id<Stat>) -> bool {
        self.0.contains_key(&stat)
    }

    /// What it adds to `stat`.
    pub fn get(&self, stat: Id<Stat>, scope: &Scope) -> f64 {
        self.0.get(&stat).map_or(0.0, |it| it.get(scope))
    }

    /// The amounts that are written out, and so are the same for everyone.
    pub fn fixed(&self) -> impl Iterator<Item = (Id<Stat>, f64)> {
        self.0.iter().filter_map(|(&stat, amount)| Some((stat, amount.fixed()?)))
    }
}

/// A section whose definitions modify the stats of those who wear or have them.
pub trait StatSource: Section {
    /// What this definition adds.
    fn modifiers(&self) -> &StatModifiers;

    /// What all that the subject has of this sort adds to `stat`.
    fn total(scope: &Scope, stat: Id<Stat>) -> f64;
}

type Total = fn(&Scope, Id<Stat>) -> f64;

/// On a server, which stats content makes use of, and where their modifiers come from.
#[derive(Resource, Default)]
pub struct StatRules {
    sources: Vec<(fn(&Content, Id<Stat>) -> bool, Total)>,
    innate: Vec<fn(&Scope, &str) -> f64>,
    /// The stats that content does anything with, by id, each with the sources that modify it.
    in_use: BTreeMap<String, (Id<Stat>, Vec<Total>)>,
}

/// Declares where stats come from.
pub trait DeclareStats {
    /// Gives every game the stat `id`, for a plugin's rules to read. Content may replace its definition.
    fn declare_stat(&mut self, id: &'static str, name: &'static str, is_percent: bool)
    -> &mut Self;

    /// Adds up the modifiers of `S` whenever a stat that one of them names is read.
    fn declare_stat_source<S: StatSource>(&mut self) -> &mut Self;

    /// Tells formulas what a plugin's rules pass to [`Scope::modified`] for the stat with some id, or else 0.
    fn declare_innate_stats(&mut self, innate: fn(&Scope, &str) -> f64) -> &mut Self;
}

impl DeclareStats for App {
    fn declare_stat(
        &mut self,
        id: &'static str,
        name: &'static str,
        is_percent: bool,
    ) -> &mut Self {
        let ron = format!("(stats: {{{id:?}: (name: {name:?}, percent: {is_percent})}})");
        if schema(self).standard.insert(format!("the standard stat {id}"), ron).is_some() {
            report_duplicate_key(self, id, "stats".to_owned());
        }
        self
    }

    fn declare_stat_source<S: StatSource>(&mut self) -> &mut Self {
        let modifies =
            |content: &Content, stat| content.iter::<S>().any(|it| it.1.modifiers().has(stat));
        self.world_mut().get_resource_or_init::<StatRules>().sources.push((modifies, S::total));
        self
    }

    fn declare_innate_stats(&mut self, innate: fn(&Scope, &str) -> f64) -> &mut Self {
        self.world_mut().get_resource_or_init::<StatRules>().innate.push(innate);
        self
    }
}

impl StatRules {
    /// Whether any content gives the stat `id` a base, a limit or a modifier.
    pub fn is_in_use(&self, id: &str) -> bool {
        self.in_use.contains_key(id)
    }
}

impl Stat {
    /// On a server, [`StatRules::is_in_use`].
    pub fn is_in_use(world: &World, id: &str) -> bool {
        world.resource::<StatRules>().is_in_use(id)
    }
}

impl Scope<'_> {
    /// On a server, the subject's stat `id`.
    pub fn stat(&self, id: &str) -> f64 {
        self.modified(id, self.innate(id))
    }

    fn innate(&self, id: &str) -> f64 {
        self.world().resource::<StatRules>().innate.iter().map(|innate| innate(self, id)).sum()
    }

    /// `amount`, raised by the percentage that is the subject's stat `id`. It is never below 0.
    pub fn scaled(&self, id: &str, amount: u32) -> u32 {
        u32::from_formula((f64::from(amount) * (100.0 + self.modified(id, 0.0)) / 100.0).into())
    }

    /// `innate`, plus the base and the subject's modifiers of the stat `id`.
    pub fn modified(&self, id: &str, innate: f64) -> f64 {
        let Some((id, sources)) = self.world().resource::<StatRules>().in_use.get(id) else {
            return innate;
        };
        let Some(stat) = self.content().get::<Stat>(*id) else { return innate };
        let (own, mut inner) = (Some((self.subject().id(), *id)), *self);
        let Some(free) = inner.stats.iter_mut().find(|it| it.is_none()) else {
            return innate + stat.base.fixed().unwrap_or(0.0);
        };
        *free = own;
        // Inside its own modifiers a stat reads as it is without them, which lets one add a share of it.
        let sources = if self.stats.contains(&own) { &[][..] } else { sources };
        let modifiers: f64 = sources.iter().map(|total| total(&inner, *id)).sum();
        let value = innate + stat.base.get(&inner) + modifiers;
        value.max(stat.min.unwrap_or(f64::MIN)).min(stat.max.unwrap_or(f64::MAX))
    }
}

/// Formulas for what is always added to its stats, as in `{"move_speed": 100}`.
#[derive(Deserialize)]
#[serde(transparent)]
struct BlueprintStats(StatModifiers);

impl Section for BlueprintStats {
    type Of = Blueprint;
    const SECRET: bool = true;
}

impl StatSource for BlueprintStats {
    fn modifiers(&self) -> &StatModifiers {
        &self.0
    }

    fn total(scope: &Scope, stat: Id<Stat>) -> f64 {
        scope.content().of_entity::<Self>(scope.subject()).map_or(0.0, |it| it.0.get(stat, scope))
    }
}

/// What a player is shown of their stats: those that content makes use of, that are not hidden and that are not 0.
#[derive(Component, Clone, Debug, Default, PartialEq, Deref, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct Stats(Vec<(Id<Stat>, f32)>);

pub(crate) fn plugin(app: &mut App) {
    let term = Term::of(|it, stat: Id<Stat>| it.stat(it.content().id_text(stat)));
    app.declare_content::<Stat>("stats")
        .declare_fields::<Stat>()
        .declare_section::<BlueprintStats>("stats")
        .declare_stat_source::<BlueprintStats>()
        // Term `stat.STAT`: the total of a stat: its base and all that modifies it.
        .declare_term("stat", term)
        .replicate::<Stats>("content.stats", Audience::Owner)
        .declare_system(
            SystemSpec::once("content.index_stats", "Finds the stats that content makes use of.")
                .in_stage(LaunchStage::Setup)
                .and_on_reload()
                .only_on(Role::Server),
            index_stats,
        )
        .declare_system(
            SystemSpec::tick(TickStage::Expiry, "content.show_stats", "Shows players their stats.")
                .priority(110),
            show_stats,
        );
}

fn index_stats(
    mut commands: Commands,
    mut rules: ResMut<StatRules>,
    shown: Query<Entity, With<Stats>>,
    content: Res<Content>,
) {
    let in_use = content.iter::<Stat>().filter_map(|(id, stat)| {
        let sources = rules.sources.iter().filter(|(modifies, _)| modifies(&content, id));
        let sources: Vec<_> = sources.map(|it| it.1).collect();
        let is_plain = stat.base.fixed() == Some(0.0) && stat.min.or(stat.max).is_none();
        (!is_plain || !sources.is_empty()).then(|| (content.id_text(id).to_owned(), (id, sources)))
    });
    rules.in_use = in_use.collect();
    if rules.in_use.is_empty() {
        shown.iter().for_each(|player| _ = commands.entity(player).remove::<Stats>());
    }
}

fn show_stats(world: &mut World) {
    if world.resource::<StatRules>().in_use.is_empty() {
        return;
    }
    for &player in StalePlayers::find(world).iter() {
        let scope = Scope::new(world, world.entity(player));
        let in_use = world.resource::<StatRules>().in_use.iter();
        let shown =
            in_use.filter(|it| scope.content().get::<Stat>(it.1.0).is_some_and(|it| !it.hidden));
        let values = shown.map(|(name, &(id, _))| (id, scope.stat(name) as f32));
        // A value of 0 is news only where something has cancelled out what the rules would give.
        let is_news = |&(id, value): &(Id<Stat>, f32)| {
            value != 0.0 || scope.innate(scope.content().id_text(id)) != 0.0
        };
        let stats = Stats(values.filter(is_news).collect());
        if world.get(player).unwrap_or(&Stats::default()) != &stats {
            world.entity_mut(player).insert(stats);
        }
    }
}
