//! Instances: private copies of a part of the map.

mod closing;
mod visits;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::{InstanceTemplate, prelude::*};

pub use self::{
    closing::InstanceClosing,
    visits::{EnteredInstance, InInstance, LeaveInstance, LeftInstance},
};

/// The limits on instances.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct InstanceSettings {
    /// How many instances may be open in one world. Default 2,000.
    pub most: u16,
    /// How many instances may open in one tick. Default 20.
    pub per_tick: u16,
}

impl Default for InstanceSettings {
    fn default() -> Self {
        Self { most: 2_000, per_tick: 20 }
    }
}

impl Settings for InstanceSettings {
    fn check(&self, check: &mut Check) {
        check.within("most", self.most, 1..=10_000);
        check.at_least("per_tick", self.per_tick, 1);
    }
}

/// The fields of an instance's definition, besides its rectangle.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct InstanceInfo {
    /// The name that is shown to players in it.
    pub name: String,
    /// The tile of the original on which players arrive.
    pub entrance: Tile,
    /// How many ticks it stays open with nobody in it. Default 100.
    #[serde(default = "usual_linger")]
    pub linger_ticks: u32,
    /// Whether players have a Leave button. It works outside a fight, unless they may not move. Default true.
    #[serde(default = "yes")]
    pub can_leave: bool,
}

fn usual_linger() -> u32 {
    100
}

fn yes() -> bool {
    true
}

impl Section for InstanceInfo {
    type Of = InstanceTemplate;

    fn check(&self, check: &mut Check) {
        check.translatable(&self.name);
        if check.sibling::<InstanceTemplate>().is_some_and(|it| !it.contains(self.entrance)) {
            check.fail(
                "entrance",
                "the entrance must lie between `from` and `to`, on one of the instance's floors",
            );
        }
    }
}

/// Names one opening of an instance. A world never uses it again, though it does reuse the plot.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Reflect,
)]
pub struct InstanceId(u64);

/// Whose an instance is. One owner has at most one of each template.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub enum InstanceOwner {
    /// One player.
    Player(EntityId),
    /// A group or anything else, under a name that a plugin makes up. Start it with the plugin's prefix.
    Group(String),
    /// A name that content or a script has given.
    Named(String),
}

/// An open instance.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Instance {
    template: Id<InstanceTemplate>,
    owner: InstanceOwner,
    plot: Plot,
    visitors: BTreeSet<EntityId>,
    /// The tick on which it closes, unless someone comes in.
    closes_on: Option<u64>,
    is_closing: bool,
    /// What formulas read as `instance.NAME`.
    pub values: KeyValues,
}

impl Instance {
    /// What it is a copy of.
    pub fn template(&self) -> Id<InstanceTemplate> {
        self.template
    }

    /// Whose it is.
    pub fn owner(&self) -> &InstanceOwner {
        &self.owner
    }

    /// Where it is.
    pub fn plot(&self) -> Plot {
        self.plot
    }

    /// The players in it.
    pub fn visitors(&self) -> impl ExactSizeIterator<Item = EntityId> {
        self.visitors.iter().copied()
    }
}

/// An instance has been filled, and nobody is in it yet.
#[derive(Event, Clone, Copy, Debug, Reflect)]
pub struct InstanceOpened(pub InstanceId);

/// On a server, the open instances. None outlasts its world's run.
#[derive(Resource, Default, Serialize, Deserialize)]
pub struct Instances {
    open: BTreeMap<InstanceId, Instance>,
    opened: u64,
    #[serde(skip)]
    by_cell: BTreeMap<(i32, i32), InstanceId>,
    /// Plots that have been used. They are preferred, since their memory is never freed.
    #[serde(skip)]
    spare: BTreeSet<Plot>,
    /// A tick, and how many have opened in it.
    #[serde(skip)]
    openings: (u64, u16),
}

impl Instances {
    /// The instance `id`, while it is open.
    pub fn get(&self, id: InstanceId) -> Option<&Instance> {
        self.open.get(&id)
    }

    /// The same, to change its values.
    pub fn get_mut(&mut self, id: InstanceId) -> Option<&mut Instance> {
        self.open.get_mut(&id)
    }

    /// All that are open, oldest first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (InstanceId, &Instance)> {
        self.open.iter().map(|(&id, it)| (id, it))
    }

    /// The instance that `entity` stands in.
    pub fn around(&self, entity: EntityRef) -> Option<InstanceId> {
        let plot = Plot::of(entity)?;
        self.by_cell.get(&plot.cell()).copied().filter(|id| self.open[id].plot == plot)
    }

    /// The instance of `template` that `owner` has.
    pub fn find(
        &self,
        template: Id<InstanceTemplate>,
        owner: &InstanceOwner,
    ) -> Option<InstanceId> {
        self.iter()
            .find(|(_, it)| it.template == template && it.owner == *owner && !it.is_closing)
            .map(|it| it.0)
    }

    /// Whether [`open`](Self::open) would succeed now.
    pub fn check_open(
        world: &World,
        template: Id<InstanceTemplate>,
        owner: &InstanceOwner,
    ) -> Verdict {
        let all = world.resource::<Self>();
        all.find(template, owner)
            .map_or_else(|| all.free_plot(world, template).map(drop), |_| Ok(()))
    }

    /// Finds the instance of `template` that `owner` has, or else opens one.
    pub fn open(
        world: &mut World,
        template: Id<InstanceTemplate>,
        owner: InstanceOwner,
    ) -> Verdict<InstanceId> {
        if let Some(id) = world.resource::<Self>().find(template, &owner) {
            return Ok(id);
        }
        let (plot, now) = (
            world.resource::<Self>().free_plot(world, template)?,
            world.resource::<CurrentTick>().0,
        );
        let mut all = world.resource_mut::<Self>();
        all.opened += 1;
        let (id, visitors, values) = (InstanceId(all.opened), default(), default());
        all.open.insert(
            id,
            Instance {
                template,
                owner,
                plot,
                visitors,
                closes_on: None,
                is_closing: false,
                values,
            },
        );
        all.by_cell.insert(plot.cell(), id);
        all.spare.remove(&plot);
        all.openings = (now, if all.openings.0 == now { all.openings.1 + 1 } else { 1 });
        plot.fill(world);
        world.trigger(InstanceOpened(id));
        world.flush();
        Ok(id)
    }

    /// Closes the instance at the end of this tick, and puts everyone out.
    pub fn close(&mut self, id: InstanceId) {
        self.open.entry(id).and_modify(|it| it.is_closing = true);
    }

    fn free_plot(&self, world: &World, template: Id<InstanceTemplate>) -> Verdict<Plot> {
        let (settings, content) =
            (world.resource::<InstanceSettings>(), world.resource::<Content>());
        content.get::<InstanceInfo>(template).ok_or_else(Refusal::unavailable)?;
        if self.openings.0 == world.resource::<CurrentTick>().0
            && self.openings.1 >= settings.per_tick
        {
            return Err(Refusal::new("The server is busy."));
        }
        let is_free = |plot: &Plot| !self.by_cell.contains_key(&plot.cell());
        let spare = self.spare.iter().copied().filter(|it| it.template() == template).find(is_free);
        let free = spare.or_else(|| Plot::all(template, content).find(is_free));
        free.filter(|_| self.open.len() < settings.most.into()).ok_or(Refusal::new(
            "This world has no room for more just now (the setting `instances.most`).",
        ))
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Instances>()
        .declare_state_resource::<Instances>("instances.open")
        .declare_settings::<InstanceSettings>("instances")
        .declare_content::<InstanceTemplate>("instances")
        .declare_fields::<InstanceTemplate>()
        .declare_fields::<InstanceInfo>()
        .add_plugins((visits::plugin, closing::plugin, words::plugin));
}
