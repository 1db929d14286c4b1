use std::sync::{Mutex, PoisonError};

use bevy::prelude::*;
use tickrealm_core::{Dice, prelude::*};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{context::MovedItems, plan::Draft};
use crate::{ContextItem, prelude::*, stats::StatsInProgress};

static NO_CONTEXT: EffectContext = EffectContext {
    source: None,
    target: None,
    tile: None,
    item: None,
    values: std::collections::BTreeMap::new(),
};

/// All that a condition or a formula can see: the world, a subject, and an [`EffectContext`].
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    world: &'a World,
    subject: EntityRef<'a>,
    /// The subject before any was put in its place. It is the source, unless the context names one.
    first_subject: Entity,
    context: &'a EffectContext,
    pub(super) drafts: &'a [Draft],
    pub(crate) stats: StatsInProgress,
    depth: u8,
}

/// Finds the target of effects whose context names none, given their subject.
#[derive(Resource, Clone, Copy)]
pub struct DefaultTarget(pub fn(EntityRef) -> Option<EntityId>);

/// How many dice have been handed out, and in which tick.
#[derive(Resource, Default)]
pub(super) struct DiceCount(Mutex<(u64, u64)>);

impl<'a> Scope<'a> {
    /// About `subject`, with an empty context.
    pub fn new(world: &'a World, subject: EntityRef<'a>) -> Self {
        let (first_subject, context) = (subject.id(), &NO_CONTEXT);
        Self { world, subject, first_subject, context, drafts: &[], stats: default(), depth: 0 }
    }

    /// The same, with another context.
    #[must_use]
    pub fn with_context(self, context: &'a EffectContext) -> Self {
        Self { context, ..self }
    }

    /// The same, about another subject.
    #[must_use]
    pub fn about(self, subject: EntityRef<'a>) -> Self {
        Self { subject, ..self }
    }

    /// The same, for a term that works out formulas of its own. `None` if that is nested too deep, as when such a
    /// formula reads the term itself.
    pub fn nested(self) -> Option<Self> {
        const MAX_DEPTH: u8 = 3;
        (self.depth < MAX_DEPTH).then_some(Self { depth: self.depth + 1, ..self })
    }

    /// The world.
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// The game's definitions.
    pub fn content(&self) -> &'a Content {
        self.world.resource()
    }

    /// What it is about.
    pub fn subject(&self) -> EntityRef<'a> {
        self.subject
    }

    /// The context.
    pub fn context(&self) -> &'a EffectContext {
        self.context
    }

    /// A copy of the context, whose item is [where the plan leaves it](Self::item).
    pub fn current_context(&self) -> EffectContext {
        self.context.clone().with_item(self.item().cloned())
    }

    /// The same, with its source and target filled in, for effects that go on with another subject or at a later time.
    pub fn handed_on(&self) -> EffectContext {
        let source = self.context.source.or_else(|| self.world.get(self.first_subject).copied());
        EffectContext { source, target: self.target_id(), ..self.current_context() }
    }

    /// The context's item, wherever the plan has [moved](Plan::follow_item) it.
    pub fn item(&self) -> Option<&'a ContextItem> {
        let moves = self.draft::<MovedItems>().into_iter().flat_map(|it| &it.0);
        Some(
            moves.fold(
                self.context.item.as_ref()?,
                |at, (from, to)| if at == from { to } else { at },
            ),
        )
    }

    /// Who caused this, if they are still in the world.
    pub fn source(&self) -> Option<EntityRef<'a>> {
        match self.context.source {
            Some(id) => self.find(id),
            None => self.world.get_entity(self.first_subject).ok(),
        }
    }

    /// The other party, if there is one and it is still in the world.
    pub fn target(&self) -> Option<EntityRef<'a>> {
        self.find(self.target_id()?)
    }

    /// Whom the subject belongs to, if they are in the world.
    pub fn owner(&self) -> Option<EntityRef<'a>> {
        self.find(self.subject.get::<Owner>()?.0)
    }

    /// The tile that was aimed at, or else the subject's.
    pub fn tile(&self) -> Option<Location> {
        self.context.tile.or_else(|| self.subject.get().copied())
    }

    /// The [draft](Plan::draft) `D` of the plan that is being made, if there is one.
    pub fn draft<D: 'static>(&self) -> Option<&'a D> {
        self.drafts.iter().find_map(|(draft, _)| draft.downcast_ref())
    }

    /// Fresh dice. They follow from the world's seed, the tick, and how many were taken before in that tick.
    pub fn dice(&self) -> Dice {
        let now = self.world.resource::<CurrentTick>().0;
        let count = self.world.resource::<DiceCount>().0.lock();
        let mut count = count.unwrap_or_else(PoisonError::into_inner);
        *count = (now, if count.0 == now { count.1 + 1 } else { 1 });
        // The third number keeps these dice apart from those of scripts.
        let moment = [now, count.1, 1].map(u64::to_le_bytes);
        Dice::new(xxh3_64_with_seed(moment.as_flattened(), self.world.resource::<Random>().seed()))
    }

    fn target_id(&self) -> Option<EntityId> {
        let usual = || {
            self.world.get_resource::<DefaultTarget>()?.0(
                self.world.get_entity(self.first_subject).ok()?,
            )
        };
        self.context.target.or_else(usual)
    }

    fn find(&self, id: EntityId) -> Option<EntityRef<'a>> {
        self.world.get_entity(self.world.resource::<EntityIndex>().get(id)?).ok()
    }
}
