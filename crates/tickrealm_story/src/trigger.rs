//! Effects that follow from a happening or from the clock.

use std::collections::BTreeSet;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{Review, prelude::*};
use tickrealm_core::prelude::*;

use crate::{
    Happening,
    reachable::Reachable,
    timetable::{TimesKept, Timetable},
};

#[derive(Deserialize)]
pub(crate) struct Trigger {
    /// The happening that fires it. A trigger has exactly one of `on`, `every` and `at`.
    on: Option<Happening>,
    /// It fires on each tick whose number is a multiple of this. At least 1.
    every: Option<u32>,
    /// The real times of the day or the week at which it fires.
    at: Option<Timetable>,
    /// Whom it fires for. Without it, a trigger on a `Signal` fires for any subject, and any other trigger for players.
    /// With `on`, anything but `Players` needs an `Event` or a `Signal`.
    who: Option<Subjects>,
    /// It fires only if these conditions hold.
    #[serde(default)]
    when: Conditions,
    /// The effects that happen when it fires. If they refuse, the player is not told.
    then: Effects,
    /// Whether it fires at most once for each subject, such as each character.
    #[serde(default)]
    once: bool,
    /// Whether it fires straight after its event, before the next one is worked out, and not at the end of the tick.
    /// Only a trigger on the event `hurt` or `xp` can.
    #[serde(default)]
    immediate: bool,
}

/// The events whose amounts come from stats. The code that announces them expects any effect to follow at once.
pub(crate) const IMMEDIATE_EVENTS: [&str; 2] = ["hurt", "xp"];

/// Which of a happening's triggers are to fire.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Timing {
    Usual,
    Immediate,
}

/// Whom a trigger fires for.
#[derive(PartialEq, Deserialize)]
enum Subjects {
    /// Each player.
    Players,
    /// Players and all other entities. With `every` or `at`, mobs and NPCs count only while they are awake, and scenery
    /// never does.
    Anyone,
    /// Entities of these blueprints, as in `Only(["goblin"])`.
    Only(Vec<Id<Blueprint>>),
    /// The world itself, once, with `every`, `at` or a signal from `SignalRealm`. The subject has no place, so aim its
    /// effects with `OnEach`, `OnTile` or the `at` of `Summon`.
    World,
    /// The same as `World`, but in only one of the realm's worlds. It needs `at`.
    Realm,
}

/// The subject of the triggers that fire for the world. It has no place, and nobody sees it.
#[derive(Component, Serialize, Deserialize)]
#[require(EntityId, Private)]
struct WorldSubject;

pub(crate) fn world_subject(world: &mut World) -> Entity {
    let found = world.query_filtered::<Entity, With<WorldSubject>>().iter(world).next();
    found.unwrap_or_else(|| world.spawn(WorldSubject).id())
}

impl ContentKind for Trigger {
    const NAME: &str = "trigger";
}

impl Section for Trigger {
    type Of = Self;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        check.at_least("every", self.every.unwrap_or(1), 1);
        if [self.on.is_some(), self.every.is_some(), self.at.is_some()]
            .iter()
            .filter(|&&it| it)
            .count()
            != 1
        {
            check.fail("then", "a trigger needs either `on`, `every` or `at`");
        }
        self.on.iter().for_each(|it| it.check(check));
        self.at.iter().for_each(|it| it.check(check));
        if self.who == Some(Subjects::Realm) && self.at.is_none() {
            check.fail("who", "a trigger for the realm needs `at`, since each world has ticks and events of its own");
        }
        let may_be_immediate =
            matches!(&self.on, Some(Happening::Event(name)) if IMMEDIATE_EVENTS.contains(&&**name));
        if self.immediate && !may_be_immediate {
            check.fail("immediate", "only a trigger on the event `hurt` or `xp` can be immediate");
        }
        let is_for_others = self.who.as_ref().is_some_and(|it| *it != Subjects::Players);
        if is_for_others && self.on.as_ref().is_some_and(|it| !it.may_be_of_anyone()) {
            check.fail("who", "only players have this happening");
            check.suggest("wait for an `Event`, such as `Event(\"death\")`");
        }
    }
}

impl Trigger {
    fn is_for(&self, subject: EntityRef) -> bool {
        match &self.who {
            // A mob can signal too.
            None if matches!(self.on, Some(Happening::Signal(_))) => true,
            None | Some(Subjects::Players) => subject.contains::<Player>(),
            Some(Subjects::Anyone) => true,
            Some(Subjects::Only(all)) => {
                subject.get::<FromBlueprint>().is_some_and(|it| all.contains(&it.0))
            }
            Some(Subjects::World | Subjects::Realm) => subject.contains::<WorldSubject>(),
        }
    }

    pub(crate) fn fire(
        &self,
        world: &mut World,
        id: Id<Self>,
        subject: Entity,
        context: &EffectContext,
    ) {
        let Ok(entity) = world.get_entity(subject) else { return };
        let has_fired = entity.get::<FiredOnce>().is_some_and(|fired| fired.0.contains(&id));
        if has_fired || !self.when.holds_in(&Scope::new(world, entity).with_context(context)) {
            return;
        }
        // The player did not ask for this, so they are not told of a refusal.
        _ = Plan::carry_out_nested(world, subject, |plan| {
            if self.once {
                plan.then(move |it| {
                    _ = it.entry::<FiredOnce>().or_default().get_mut().0.insert(id)
                });
            }
            plan.with_context(context.clone(), |plan| self.then.stage(plan))
        });
    }
}

#[derive(Component, Default, Serialize, Deserialize)]
struct FiredOnce(BTreeSet<Id<Trigger>>);

pub(crate) fn fire_on(
    world: &mut World,
    subject: Entity,
    happening: &Happening,
    context: &EffectContext,
    content: &Content,
    timing: Timing,
) {
    let is_due = |it: &Trigger| {
        it.on.as_ref() == Some(happening) && it.immediate == (timing == Timing::Immediate)
    };
    for (id, trigger) in content.iter::<Trigger>().filter(|it| is_due(it.1)) {
        if world.get_entity(subject).is_ok_and(|it| trigger.is_for(it)) {
            trigger.fire(world, id, subject, context);
        }
    }
}

/// The triggers that go by the clock and may be due in this tick, each with the latest time of its timetable.
pub(crate) struct Timed<'a>(Vec<(Id<Trigger>, &'a Trigger, Option<i64>)>);

impl<'a> Timed<'a> {
    pub(crate) fn find(world: &World, content: &'a Content) -> Self {
        let now = world.resource::<CurrentTick>().0;
        let is_due = |it: &Trigger| {
            it.at.is_some() || it.every.is_some_and(|ticks| now.is_multiple_of(ticks.into()))
        };
        let due = content.iter::<Trigger>().filter(|it| is_due(it.1));
        Self(due.map(|(id, it)| (id, it, it.at.map(|at| at.latest(world)))).collect())
    }

    pub(crate) fn fire_for(&self, world: &mut World, subject: Entity) {
        for &(id, trigger, time) in &self.0 {
            if world.get_entity(subject).is_ok_and(|it| trigger.is_for(it))
                && time.is_none_or(|time| TimesKept::note(world, subject, id, time))
            {
                match time.filter(|_| trigger.who == Some(Subjects::Realm)) {
                    Some(time) => crate::realm::offer_job(world, id, time),
                    None => trigger.fire(world, id, subject, &default()),
                }
            }
        }
    }

    /// Fires them for the world, and for the actors that are awake and are no players.
    pub(crate) fn fire_for_others(&self, world: &mut World) {
        let any = |wanted: fn(&Subjects) -> bool| {
            self.0.iter().any(|it| it.1.who.as_ref().is_some_and(wanted))
        };
        if any(|it| matches!(it, Subjects::World | Subjects::Realm)) {
            let subject = world_subject(world);
            self.fire_for(world, subject);
        }
        if any(|it| matches!(it, Subjects::Anyone | Subjects::Only(_))) {
            let actors: Vec<_> = world.resource::<TurnOrder>().of(Side::Mobs).collect();
            actors.into_iter().for_each(|actor| self.fire_for(world, actor));
        }
    }
}

/// The happenings that triggers wait for.
pub(crate) fn awaited(content: &Content) -> impl Iterator<Item = &Happening> {
    content.iter::<Trigger>().filter_map(|it| it.1.on.as_ref())
}

/// The ids of the triggers that `happening` sets off.
pub(crate) fn listeners<'a>(happening: &Happening, content: &'a Content) -> Vec<&'a str> {
    let triggers = content.iter::<Trigger>().filter(|(_, it)| it.on.as_ref() == Some(happening));
    triggers.map(|(id, _)| content.id_text(id)).collect()
}

fn review_triggers(review: &mut Review) {
    let (content, possible) = (review.content(), Reachable::new(review));
    for (id, trigger) in content.iter::<Trigger>() {
        if let Some((why, help)) =
            trigger.on.as_ref().and_then(|on| possible.why_impossible(review, on, None))
        {
            let message = format!("trigger `{}` never fires: {why}", content.id_text(id));
            review.report(review.place(id, &["on"]), message, help);
        }
        // A press also has what was typed.
        if let Some(Happening::Event(event)) = &trigger.on
            && event != "press"
        {
            review_event_values(review, review.place(id, &[]), event);
        }
    }
}

/// Finds each `event.NAME` in the `text` of a trigger that its `event` does not have.
fn review_event_values<'a>(review: &mut Review<'a>, text: &'a str, event: &str) {
    let mut known = review.content().event_values(event).to_vec();
    known.extend(text.contains("Strike").then_some("damage"));
    let paths = text.split(|it: char| !it.is_alphanumeric() && !"_.".contains(it));
    for name in paths.filter_map(|it| it.strip_prefix("event.")?.split('.').next()) {
        if !name.is_empty() && !known.contains(&name) {
            let listed = format!("its values are: {}", known.join(", "));
            let help = review.suggestion(
                name,
                &known,
                if known.is_empty() { "it has none" } else { &listed },
            );
            review.report(name, format!("the event `{event}` has no value `{name}`"), help);
        }
    }
}

/// Effect: starts a timer with a label and a number of ticks, as in `StartTimer("nudge", 150)`. When it runs out, the
/// subject has the happening `Timer("nudge")`. It replaces a running timer with the same label.
#[derive(Clone, Deserialize)]
struct StartTimer(String, u32);

impl Effect for StartTimer {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (Self(label, ticks), now) = (self.clone(), *plan.world().resource::<CurrentTick>());
        plan.then(move |subject| {
            subject.entry::<Timers>().or_default().get_mut().start(label, now, ticks)
        });
        Ok(())
    }

    fn new_key(&self, subject: EntityRef) -> Option<&str> {
        let mut labels = subject.get::<Timers>().into_iter().flat_map(Timers::labels);
        labels.all(|label| label != self.0).then_some(self.0.as_str())
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_content::<Trigger>("triggers")
        .declare_fields::<Trigger>()
        .declare_review("triggers", review_triggers)
        .declare_state::<FiredOnce>("story.fired_once")
        .declare_state::<TimesKept>("story.times_kept")
        .declare_state::<WorldSubject>("story.world_subject")
        .declare_effect::<StartTimer>("StartTimer");
}
