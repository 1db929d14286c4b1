//! Triggers that fire once for the whole realm, and signals between its worlds.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_online::prelude::*;
use tickrealm_realm::prelude::*;

use crate::{
    Happening, Happenings,
    trigger::{Trigger, world_subject},
};

const JOB_PREFIX: &str = "story.trigger ";

/// Offers to fire the trigger `id` for `time`. Without a realm, this world is the only one.
pub(crate) fn offer_job(world: &mut World, id: Id<Trigger>, time: i64) {
    if world.contains_resource::<Realm>() {
        RealmJob::offer(
            world,
            format!("{JOB_PREFIX}{}", world.resource::<Content>().id_text(id)),
            time,
        );
    } else {
        fire(world, id);
    }
}

fn fire(world: &mut World, id: Id<Trigger>) {
    let (content, subject) = (world.resource::<Content>().clone(), world_subject(world));
    content.get::<Trigger>(id).inspect(|it| it.fire(world, id, subject, &default()));
}

fn do_job(job: On<RealmJob>, mut commands: Commands, content: Res<Content>) {
    if let Some(id) = job.name.strip_prefix(JOB_PREFIX).and_then(|it| content.id(it)) {
        commands.queue(move |world: &mut World| fire(world, id));
    }
}

/// Effect: reports the happening `Signal` in each running world of the realm, this one included, as in
/// `SignalRealm("paid")`. Its subject is the world, so give the trigger `who: World`. A map of formulas may follow, as
/// in `SignalRealm("paid", {"winner": "name"})`, and the trigger reads their results as `event.NAME`. A signal is not
/// saved, and can be lost.
#[derive(Deserialize)]
struct SignalRealm(String, #[serde(default)] BTreeMap<String, Formula<FormulaValue>>);

#[derive(Serialize, Deserialize)]
struct RealmSignal(String, BTreeMap<String, DataValue>);

impl Effect for SignalRealm {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let values = self
            .1
            .iter()
            .filter_map(|(name, it)| Some((name.clone(), it.get(&plan.scope()).into_data()?)));
        let signal = RealmSignal(self.0.clone(), values.collect());
        plan.then(move |subject| {
            if let Some(Err(why)) =
                subject.get_resource_mut::<WorldBus>().map(|mut it| it.send_to_realm(&signal))
            {
                warn!(signal = signal.0, "`SignalRealm` sent nothing: {why}");
            }
        });
        Ok(())
    }
}

fn hear_signal(heard: On<FromWorldBus<RealmSignal>>, mut commands: Commands) {
    let (RealmSignal(name, values), mut context) = (&heard.message, EffectContext::default());
    context.values.clone_from(values);
    let (signal, context) = (Happening::Signal(name.clone()), context);
    commands.queue(move |world: &mut World| {
        let subject = world_subject(world);
        let subject = EntityId::of(world, subject);
        world.resource_mut::<Happenings>().report_with(subject, signal, context);
    });
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_effect::<SignalRealm>("SignalRealm")
        .declare_world_message::<RealmSignal>("story.signal")
        .add_observer(do_job)
        .add_observer(hear_signal);
}
