//! Effects that happen later, or again and again. They are saved as their text, so an edit of the definition that
//! started them cannot lose them.

use std::sync::Arc;

use bevy::prelude::*;
use ron::value::RawValue;
use serde::{Deserialize, Deserializer, Serialize};
use tickrealm_core::{prelude::*, wire::SerdeContext};

use super::registry::to_serde_error;
use crate::{
    names::CurrentNames,
    outline,
    prelude::*,
    shape::{Asked, hint},
};

/// The most lists that may wait on one entity.
const MAX_WAITING: usize = 64;
/// A list that names content which is gone is tried again after this many ticks.
const RETRY_TICKS: u32 = 100;

/// Effects, with the text that they were read from.
#[derive(Clone)]
struct WrittenEffects {
    text: Arc<str>,
    effects: Effects,
}

impl<'de> Deserialize<'de> for WrittenEffects {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        hint(Asked::Effects);
        let text = outline::trim_raw(<&RawValue>::deserialize(deserializer)?);
        let effects = outline::read(text, |parser| Effects::deserialize(parser));
        Ok(Self { text: text.into(), effects: effects.map_err(|it| to_serde_error(it.0))? })
    }
}

#[derive(Component, Default, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
struct ScheduledEffects(Vec<Scheduled>);

#[derive(Clone, Serialize, Deserialize)]
struct Scheduled {
    name: Option<String>,
    #[serde(with = "deadline")]
    due: u64,
    every: u32,
    /// `None` if it goes on until it is cancelled.
    times: Option<u32>,
    text: Arc<str>,
    context: EffectContext,
    #[serde(skip)]
    effects: Option<Effects>,
}

/// How many lists a plan adds to each entity.
#[derive(Default)]
struct Additions(Vec<Entity>);

impl Command for Additions {
    type Out = ();

    fn apply(self, _: &mut World) {}
}

/// Effect: carries out a list of effects after some ticks, as in `After(5, [Say("Boom!")])`. The ticks are a formula,
/// and count as at least 1. A name may follow the list, as in `After(5, [Say("Boom!")], "fuse")`. It then replaces
/// whatever waits under that name, and `Cancel` can stop it. It refuses if 64 lists already wait on the subject.
#[derive(Deserialize)]
pub struct After(Formula<u32>, WrittenEffects, #[serde(default)] Option<String>);

impl After {
    /// Carries out `effects`, which is a list as content writes it, after `ticks`.
    pub fn new(
        ticks: u32,
        effects: &str,
        name: Option<String>,
        content: &Content,
    ) -> Result<Self, String> {
        let effects = WrittenEffects { text: effects.into(), effects: parse(effects, content)? };
        Ok(Self(ticks.into(), effects, name))
    }
}

impl Effect for After {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        schedule(plan, self.2.clone(), self.0.get(&plan.scope()), Some(1), &self.1)
    }
}

/// Carries out a list of effects again and again, as in `Repeat(every: 2, times: 3, then: [Heal(1)])`. It needs
/// `times`, a `name` or both. It refuses if 64 lists already wait on the subject.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Repeat {
    /// A name by which `Cancel` can stop it. It replaces whatever waits on the subject under that name.
    name: Option<String>,
    /// A formula for the ticks before the first time, and between one time and the next. At least 1.
    every: Formula<u32>,
    /// A formula for how many times. Without it, the effects repeat until they are cancelled.
    times: Option<Formula<u32>>,
    /// The effects that happen each time.
    then: WrittenEffects,
}

impl Effect for Repeat {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let scope = plan.scope();
        match (self.every.get(&scope), self.times.as_ref().map(|it| it.get(&scope))) {
            (_, Some(0)) => Ok(()),
            (every, times) => schedule(plan, self.name.clone(), every, times, &self.then),
        }
    }

    fn check(&self, check: &mut Check) {
        check.at_least("every", self.every.fixed().unwrap_or(1), 1);
        if self.name.is_none() && self.times.is_none() {
            check.fail("Repeat", "nothing could ever stop this `Repeat`");
            check.suggest("give it `times`, or a `name` for `Cancel`");
        }
    }
}

fn schedule(
    plan: &mut Plan,
    name: Option<String>,
    ticks: u32,
    times: Option<u32>,
    written: &WrittenEffects,
) -> Verdict {
    let subject = plan.subject();
    let waiting = subject.get::<ScheduledEffects>().map_or(&[][..], |it| &it.0);
    let kept = waiting.iter().filter(|it| name.is_none() || it.name != name).count();
    let added = &mut plan.draft::<Additions>().0;
    if kept + added.iter().filter(|&&it| it == subject.id()).count() >= MAX_WAITING {
        return Err(Refusal::new("Too much is going on already."));
    }
    added.push(subject.id());
    let every = ticks.max(1);
    let mut scheduled = Scheduled {
        name,
        due: plan.world().resource::<CurrentTick>().after(every),
        every,
        times,
        text: written.text.clone(),
        context: plan.scope().handed_on(),
        effects: Some(written.effects.clone()),
    };
    plan.then(move |subject| {
        scheduled.context.suspend(subject.world());
        let all = &mut subject.entry::<ScheduledEffects>().or_default().into_mut().into_inner().0;
        all.retain(|it| it.name.is_none() || it.name != scheduled.name);
        all.push(scheduled);
    });
    Ok(())
}

/// Stops the `After` or `Repeat` that waits on the subject under this name, as in `Cancel("fuse")`.
#[derive(Deserialize)]
#[serde(transparent)]
struct Cancel(String);

impl Effect for Cancel {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let name = Some(self.0.clone());
        plan.then(move |subject| {
            if let Some(mut all) = subject.get_mut::<ScheduledEffects>() {
                all.0.retain(|it| it.name != name);
            }
        });
        Ok(())
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_state::<ScheduledEffects>("content.scheduled")
        .declare_effect::<After>("After")
        .declare_effect::<Repeat>("Repeat")
        .declare_effect::<Cancel>("Cancel")
        .declare_system(
            SystemSpec::tick(
                TickStage::World,
                "content.scheduled_effects",
                "Carries out delayed and repeated effects that are due.",
            )
            .priority(-40)
            .skip_when_empty::<With<ScheduledEffects>>(),
            run_due,
        );
}

fn parse(text: &str, content: &Content) -> Result<Effects, String> {
    let _words = content.schema.logic.enter();
    let names =
        SerdeContext { content: Some(Arc::new(CurrentNames(content.clone()))), ..default() };
    let effects = names.scope(|| outline::read(text, |parser| Effects::deserialize(parser)));
    effects.map_err(|(error, _)| outline::describe(&error))
}

fn run_due(world: &mut World, waiting: &mut QueryState<(&EntityId, Entity, &ScheduledEffects)>) {
    let now = *world.resource::<CurrentTick>();
    let has_work =
        |all: &ScheduledEffects| all.0.is_empty() || all.0.iter().any(|it| it.due <= now.0);
    let due = waiting.iter(world).filter(|it| has_work(it.2));
    let mut due: Vec<_> = due.map(|(&id, entity, _)| (id, entity)).collect();
    due.sort_unstable();
    for (_, entity) in due {
        // One at a time, since a list may cancel those after it.
        while let Some((effects, kept)) = take_due(world, entity, now) {
            let mut context = kept.clone();
            context.resume(world);
            _ = effects.run(world, entity, &context);
            // The list may have changed its item, and must still know it the next time.
            context.suspend(world);
            if let Some(mut all) =
                world.get_mut::<ScheduledEffects>(entity).filter(|_| context.item != kept.item)
            {
                all.0
                    .iter_mut()
                    .filter(|it| it.context.item == kept.item)
                    .for_each(|it| it.context.item.clone_from(&context.item));
            }
        }
        if world.get::<ScheduledEffects>(entity).is_some_and(|it| it.0.is_empty()) {
            world.entity_mut(entity).remove::<ScheduledEffects>();
        }
    }
}

fn take_due(
    world: &mut World,
    entity: Entity,
    now: CurrentTick,
) -> Option<(Effects, EffectContext)> {
    let at = world.get::<ScheduledEffects>(entity)?.0.iter().position(|it| it.due <= now.0)?;
    let next = &world.get::<ScheduledEffects>(entity)?.0[at];
    let effects = next.effects.clone().map_or_else(|| parse(&next.text, world.resource()), Ok);
    let all = &mut world.get_mut::<ScheduledEffects>(entity)?.into_inner().0;
    let next = &mut all[at];
    let effects = match effects {
        Ok(effects) => effects,
        Err(why) => {
            warn!("delayed effects are kept until they can be carried out: {}", printable(&why));
            next.due = now.after(RETRY_TICKS);
            return Some(default());
        }
    };
    (next.due, next.effects) = (now.after(next.every), Some(effects.clone()));
    next.times = next.times.map(|times| times.saturating_sub(1));
    let context = if next.times == Some(0) { all.remove(at).context } else { next.context.clone() };
    Some((effects, context))
}
