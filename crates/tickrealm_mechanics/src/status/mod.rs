//! Statuses: lasting conditions of an entity, such as poison, a stun or a class.

mod changes;
mod consequences;
mod words;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_art::Icon;
use tickrealm_art::{Particles, Rgb};
use tickrealm_content::{ContentText, DeclareStats, StatModifiers, StatSource, prelude::*};
use tickrealm_core::prelude::*;

pub(crate) use self::consequences::refresh_immobile;
use crate::restriction::Restriction;

/// What players can know of the definition of a status.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Status {
    /// What players see it called.
    pub name: String,
    /// The text of its tooltip.
    #[serde(default)]
    pub description: String,
    /// Its picture. With no model or item, it shows the first letters of its name.
    #[serde(default)]
    pub icon: Icon,
    /// Whether its icon is left out. Its `look` still shows.
    #[serde(default)]
    pub hidden: bool,
    /// If this is set, the status is not added to a fighter whom its source may not hurt. Set it on every status that
    /// an enemy adds.
    #[serde(default)]
    pub harmful: bool,
    /// How it changes its bearer's look.
    #[serde(default)]
    pub look: StatusLook,
}

/// How a status changes its bearer's look.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct StatusLook {
    /// The model that is drawn in place of the bearer's own.
    pub model: Option<Id<Model>>,
    /// The colour with which the bearer is tinted. A model from a `gltf` file is not tinted.
    pub tint: Option<Rgb>,
    /// Particles that come from the bearer.
    pub particles: Option<Id<Particles>>,
}

impl ContentKind for Status {
    const NAME: &str = "status";
}

impl Section for Status {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.translatable(&self.name);
        check.translatable(&self.description);
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct StatusRules {
    /// How many ticks it lasts, as a formula. The time stands still while a player is logged out. With neither this nor
    /// `seconds`, it lasts until it is removed.
    ticks: Option<Formula<u32>>,
    /// How many seconds of real time it lasts, as a formula. The time goes on while a player is logged out. A status
    /// cannot have both this and `ticks`.
    seconds: Option<Formula<u32>>,
    /// What happens when it is added to someone who already has it. The default is `Refresh`.
    stacking: Stacking,
    /// The ticks between one run of `each` and the next, at least 1. They are counted from when the status started.
    every: Option<u32>,
    /// Effects that happen once in `every` ticks. The two fields must be given together.
    each: Effects,
    /// Effects that happen when it starts. They do not happen again if it is added while it lasts.
    on_start: Effects,
    /// Effects that happen when it ends. `event.expired` says whether its time ran out. A summon's statuses end when
    /// the summon disappears.
    on_end: Effects,
    /// What it adds to its bearer's stats. The amounts are formulas, which can read `stacks.ID`.
    stats: StatModifiers,
    /// Names of your own for groups of statuses. `RemoveStatus`, `HasStatus` and `immune_to` take a tag in place of an
    /// id.
    tags: Vec<String>,
    /// The ids and tags of statuses that cannot be added to the bearer while this one lasts.
    immune_to: Vec<String>,
    /// The verbs and actions that its bearer cannot use, named as in a veto's `forbids`. `["*"]` stuns the bearer, and
    /// `["tiles.move"]` holds them in place.
    pub(crate) forbids: Restriction,
    /// The reason that a player is given when `forbids` stops them. Without it, they are told the name of the status.
    says: Option<ContentText>,
    /// Whether its bearer is invisible. Other players are not sent the bearer, and mobs neither notice nor go on
    /// attacking them.
    unseen: bool,
    /// A player for whom these conditions hold still sees an `unseen` bearer. That player is the subject, and the
    /// bearer is the target. Without this field, nobody does.
    seen_by: Option<Conditions>,
    /// Whether it stays when its bearer dies.
    survives_death: bool,
}

/// What happens when a status is added to someone who already has it.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
enum Stacking {
    /// It keeps the greater number of stacks, and the later of the two ends.
    #[default]
    Refresh,
    /// The stacks add up to at most this number, as in `Stack(5)`, and the time starts again.
    Stack(u32),
    /// The times add up, and it keeps the greater number of stacks.
    Extend,
    /// Nothing changes.
    Ignore,
}

impl Section for StatusRules {
    type Of = Status;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        check.at_least("every", self.every.unwrap_or(1), 1);
        if self.every.is_some() == self.each.is_empty() {
            check.fail(
                if self.each.is_empty() { "every" } else { "each" },
                "`every` and `each` go together",
            );
            check.suggest("give it both, as in `every: 5, each: [Heal(1)]`");
        }
        if self.ticks.is_some() && self.seconds.is_some() {
            check.fail("seconds", "a status has `ticks` or `seconds`, not both");
        }
        if self.seen_by.is_some() && !self.unseen {
            check.fail("seen_by", "`seen_by` needs `unseen: true`");
        }
        if self.stacking == Stacking::Stack(0) {
            check.fail("Stack", "a status must have room for at least one stack");
        }
        self.says.iter().for_each(|text| text.check(check));
        check_kinds(&self.immune_to, check);
    }
}

impl StatusRules {
    /// Whether `kind` is its id, or one of its tags.
    fn is_of_kind(id: Id<Status>, kind: &str, content: &Content) -> bool {
        content.id_text(id) == kind
            || content.get::<Self>(id).is_some_and(|it| it.tags.iter().any(|tag| tag == kind))
    }
}

/// Reports each of `kinds` that is neither the id nor a tag of any status.
fn check_kinds(kinds: &[String], check: &mut Check) {
    let content = check.content();
    // Clients are not sent tags.
    if kinds.is_empty()
        || content.iter::<Status>().any(|it| content.get::<StatusRules>(it.0).is_none())
    {
        return;
    }
    let names = |(id, rules): (_, &'_ StatusRules)| {
        rules.tags.clone().into_iter().chain([content.id_text(id).to_owned()])
    };
    let known: Vec<_> = content.iter::<StatusRules>().flat_map(names).collect();
    let known: Vec<_> = known.iter().map(String::as_str).collect();
    kinds.iter().for_each(|kind| check.one_of("status or tag", kind, &known));
}

impl StatSource for StatusRules {
    fn modifiers(&self) -> &StatModifiers {
        &self.stats
    }

    fn total(scope: &Scope, stat: Id<Stat>) -> f64 {
        rules_of(scope.subject(), scope.content()).map(|(_, it)| it.stats.get(stat, scope)).sum()
    }
}

/// The ids and tags of statuses that cannot be added to it.
#[derive(Deserialize)]
#[serde(transparent)]
struct Immunities(Vec<String>);

impl Section for Immunities {
    type Of = Blueprint;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        check_kinds(&self.0, check);
    }
}

/// A status on its bearer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct ActiveStatus {
    /// Which status.
    pub status: Id<Status>,
    /// How many times over, from 1.
    pub stacks: u32,
    /// The tick on which it ends, if it does.
    #[serde(with = "deadline")]
    pub until: Option<u64>,
    /// The real time at which it ends, if it goes by that. `until` is then an estimate.
    ends_at: Option<u64>,
    /// Periodic effects are counted from this tick.
    #[serde(with = "deadline")]
    since: u64,
    source: Option<EntityId>,
}

/// An entity's statuses, oldest first. Only a player is sent their own.
#[derive(
    Component, Clone, Debug, Default, PartialEq, Eq, Deref, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
pub struct Statuses(Vec<ActiveStatus>);

impl Statuses {
    /// Ends the harmful statuses that `bearer` has from `source`, or from its summons.
    pub fn cure_from(world: &mut World, bearer: Entity, source: EntityId) {
        let owner =
            |id| world.get::<Owner>(world.resource::<EntityIndex>().get(id)?).map(|it| it.0);
        let is_meant = |it: &&ActiveStatus| {
            world.resource::<Content>().get::<Status>(it.status).is_some_and(|it| it.harmful)
                && it.source.is_some_and(|id| id == source || owner(id) == Some(source))
        };
        let all = world.get::<Self>(bearer).into_iter().flat_map(|it| it.iter());
        for status in all.filter(is_meant).map(|it| it.status).collect::<Vec<_>>() {
            changes::remove(world, bearer, status, u32::MAX);
        }
    }

    /// `status`, if it is among them.
    pub fn find(&self, status: Id<Status>) -> Option<&ActiveStatus> {
        self.0.iter().find(|it| it.status == status)
    }
}

/// What everyone who sees an entity is sent of its statuses: those that have a look, or are not hidden.
#[derive(
    Component, Clone, Debug, Default, PartialEq, Eq, Deref, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
pub struct VisibleStatuses(Vec<Id<Status>>);

/// The statuses of `bearer` that content still defines.
fn rules_of<'a>(
    bearer: EntityRef<'a>,
    content: &'a Content,
) -> impl Iterator<Item = (&'a ActiveStatus, &'a StatusRules)> {
    let all = bearer.get::<Statuses>().into_iter().flat_map(|it| &it.0);
    all.filter_map(|it| Some((it, content.get::<StatusRules>(it.status)?)))
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_content::<Status>("statuses")
        .declare_fields::<Status>()
        .declare_fields::<StatusRules>()
        .declare_section::<Immunities>("immune_to")
        .declare_stat_source::<StatusRules>()
        .declare_shared_state::<Statuses>("statuses.active", Audience::Owner)
        .replicate::<VisibleStatuses>("statuses.visible", Audience::Everyone)
        .refresh_formulas_on::<Statuses>()
        .add_plugins((changes::plugin, consequences::plugin, words::plugin));
}
