//! Starts tasks, and takes their answers.

use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use bevy::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use tickrealm_content::prelude::*;
use tickrealm_core::{
    prelude::*,
    wire::{History, RealmLink, RealmReplies, RealmRows, encode_into},
};
use tickrealm_items::{Goods, prelude::*};
use tickrealm_online::{Rate, TokenBucket};

use crate::{
    memory::MemoryRealm,
    parcel,
    prelude::*,
    stored::{fault, serde_context},
};

/// The system that takes the answers of tasks, and delivers parcels.
pub const RECEIVE: &str = "realm.receive";

const SENT: Cause = Cause::new("sent");

type Work<A> = Box<dyn Fn(&mut RealmTransaction) -> Verdict<A> + Send + Sync>;
type Then<A> = Box<dyn FnOnce(&mut World, Option<Entity>, A) + Send + Sync>;
type Finish = Box<dyn FnOnce(&mut World, &[u8]) + Send + Sync>;

/// On a server, the world's side of its realm.
#[derive(Resource, Default)]
pub struct Realm {
    /// What to do with each answer that is due, and whether a player's action asked for it.
    waiting: VecDeque<(Finish, bool)>,
    actions_waiting: usize,
    counter: u64,
}

impl Realm {
    /// The last [number](RealmTransaction::next_number) that the realm had given out at this world's latest commit.
    /// If tasks put such a number on the records that they change, a world need only look when this has risen.
    pub fn counter(&self) -> u64 {
        self.counter
    }

    /// The name of the realm of `world`. A copy of a world has another.
    pub fn name(world: &World) -> &str {
        &world.resource::<RealmLink>().realm
    }

    /// Counts one task against the [limits](RealmSettings) of `player`, for an action that queues its own.
    pub fn count_request(world: &mut World, player: Entity) -> Verdict {
        spend_allowance(world, player).map(|limit| _ = world.entity_mut(player).insert(limit))
    }

    /// Sends `parcel` to the character `to`, with the items that `take` takes out of the world.
    pub fn post<P: Parcel>(
        world: &mut World,
        to: EntityUuid,
        parcel: P,
        take: impl FnOnce(&mut Transaction) -> Verdict<Vec<Goods>>,
    ) -> Verdict {
        let cargo = world.transact_for(SENT, |items| export(items, take))?;
        let task = RealmTask::new(move |realm| {
            let cargo = std::mem::take(realm.carried());
            realm.post(to, &parcel, cargo)
        });
        task.send(world, Sender { uuid: Some(to), ..default() }, cargo);
        Ok(())
    }
}

fn export(
    items: &mut Transaction,
    take: impl FnOnce(&mut Transaction) -> Verdict<Vec<Goods>>,
) -> Verdict<Cargo> {
    let mut cargo = Cargo::default();
    take(items)?.into_iter().for_each(|goods| cargo.add(items.export(goods)));
    // It must be able to come back.
    serde_context(items.content()).scope(|| parcel::wrap(&parcel::Plain, &cargo)).map(|_| cargo)
}

#[derive(Clone, Copy, Default)]
struct Sender {
    /// Who gets back what the task does not use.
    uuid: Option<EntityUuid>,
    /// Who is told of a refusal.
    player: Option<EntityId>,
    is_action: bool,
}

impl Sender {
    fn of(subject: EntityRef, is_action: bool) -> Self {
        let player = subject.contains::<Player>().then_some(subject);
        Self {
            uuid: player.and_then(|it| it.get().copied()),
            player: player.and_then(|it| it.get().copied()),
            is_action,
        }
    }
}

#[derive(Component)]
struct TaskLimit(TokenBucket);

/// A change to the realm, or a question about it, that has an answer of type `A`.
///
/// It happens whole or not at all, and exactly when the state that the world has now is saved. Its answer comes in a
/// later tick, unless the world crashes first. So send what must arrive in a [`Parcel`].
#[must_use = "a task does nothing until it is started"]
pub struct RealmTask<A> {
    work: Work<A>,
    then: Option<Then<A>>,
    is_urgent: bool,
    why: Cause,
}

impl<A: Serialize + DeserializeOwned + 'static> RealmTask<A> {
    /// `work` runs on another thread, and runs again if a commit fails. If it refuses or panics, it has changed nothing.
    pub fn new(work: impl Fn(&mut RealmTransaction) -> Verdict<A> + Send + Sync + 'static) -> Self {
        Self { work: Box::new(work), then: None, is_urgent: true, why: SENT }
    }

    /// Says what to do with the answer, unless the task refuses. It gets the task's player, if they are still there.
    pub fn then(
        self,
        then: impl FnOnce(&mut World, Option<Entity>, A) + Send + Sync + 'static,
    ) -> Self {
        Self { then: Some(Box::new(then)), ..self }
    }

    /// Like [`then`](Self::then), for an answer that matters only while the task's player is in the world.
    pub fn then_with_player(
        self,
        then: impl FnOnce(&mut EntityWorldMut, A) + Send + Sync + 'static,
    ) -> Self {
        self.then(|world, player, answer| {
            _ = player.map(|it| then(&mut world.entity_mut(it), answer))
        })
    }

    /// Gives the history a reason for the moves of items that it makes.
    pub fn because(self, why: Cause) -> Self {
        Self { why, ..self }
    }

    /// Lets it wait for the next regular commit. Otherwise the world commits early for it.
    pub fn unhurried(self) -> Self {
        Self { is_urgent: false, ..self }
    }

    /// Starts it for the world itself. No limit applies, so the caller must have one.
    pub fn queue(self, world: &mut World) {
        self.send(world, default(), default());
    }

    /// Like [`queue`](Self::queue), for a task that is about `player` but that they did not ask for.
    pub fn queue_for(self, world: &mut World, player: Entity) {
        self.send(world, Sender::of(world.entity(player), false), default());
    }

    /// Starts it for an action of `player`, within the [limits](RealmSettings). They are told if it refuses.
    pub fn start(self, world: &mut World, player: Entity) -> Verdict {
        Realm::count_request(world, player)?;
        self.send(world, Sender::of(world.entity(player), true), default());
        Ok(())
    }

    /// Like [`start`](Self::start), and it [carries](RealmTransaction::carried) the items that `take` takes.
    pub fn start_with(
        self,
        world: &mut World,
        player: Entity,
        take: impl FnOnce(&mut Transaction) -> Verdict<Vec<Goods>>,
    ) -> Verdict {
        let (limit, cargo) = (
            spend_allowance(world, player)?,
            world.transact_for(self.why.clone(), |items| export(items, take))?,
        );
        world.entity_mut(player).insert(limit);
        self.send(world, Sender::of(world.entity(player), true), cargo);
        Ok(())
    }

    /// Starts it as an effect of `plan`, whose subject need not be a player.
    pub fn stage(self, plan: &mut Plan) -> Verdict {
        self.stage_carrying(plan, default())
    }

    /// Like [`stage`](Self::stage), with the items that `take` takes. The subject must be a player.
    pub fn stage_with(
        self,
        plan: &mut Plan,
        take: impl FnOnce(&mut Transaction) -> Verdict<Vec<Goods>>,
    ) -> Verdict {
        plan.subject().get::<Player>().ok_or_else(Refusal::unavailable)?;
        check_room_for_effect(plan.world())?;
        let cargo = plan.transact_for(self.why.clone(), |items| export(items, take))?;
        self.stage_carrying(plan, cargo)
    }

    fn stage_carrying(self, plan: &mut Plan, cargo: Cargo) -> Verdict {
        check_room_for_effect(plan.world())?;
        let sender = Sender::of(plan.subject(), false);
        // A step would be skipped if an earlier one had despawned the subject, and the cargo would be lost.
        plan.draft::<Staged>().0.push(Box::new(move |world| self.send(world, sender, cargo)));
        Ok(())
    }

    fn send(self, world: &mut World, sender: Sender, cargo: Cargo) {
        let (Self { work, then, is_urgent, why }, context, now) =
            (self, serde_context(world.resource()), world.resource::<RealTime>().0);
        let keeps_moves = world.get_resource::<History>().is_some_and(|it| it.keeps_moves);
        let history = keeps_moves.then(|| (why, world.resource::<Content>().clone()));
        let run = move |rows: &mut dyn RealmRows| {
            let answer =
                context.scope(|| attempt(rows, &work, sender.uuid, &cargo, now, history.as_ref()));
            let mut bytes = Vec::new();
            encode_into(&answer.map_err(|it| it.phrase().clone()), &mut bytes);
            bytes
        };
        let mut link = world.resource_mut::<RealmLink>();
        link.requests.work.push(Arc::new(run));
        link.is_urgent |= is_urgent;

        let finish = move |world: &mut World, bytes: &[u8]| {
            let player = sender.player.and_then(|id| world.resource::<EntityIndex>().get(id));
            match postcard::from_bytes::<Result<A, Phrase>>(bytes) {
                Ok(Ok(answer)) => _ = then.map(|then| then(world, player, answer)),
                Ok(Err(reason)) => player
                    .into_iter()
                    .for_each(|it| world.resource_mut::<Outbox>().tell(it, &reason)),
                Err(why) => {
                    error!("a realm task's answer does not decode from its own encoding: {why}")
                }
            }
        };
        let mut realm = world.resource_mut::<Realm>();
        realm.waiting.push_back((Box::new(finish), sender.is_action));
        realm.actions_waiting += usize::from(sender.is_action);
    }
}

/// The tasks that a plan starts.
#[derive(Default)]
struct Staged(Vec<Box<dyn FnOnce(&mut World) + Send>>);

impl Command for Staged {
    type Out = ();

    fn apply(self, world: &mut World) {
        self.0.into_iter().for_each(|send| send(world));
    }
}

fn attempt<A>(
    rows: &mut dyn RealmRows,
    work: &Work<A>,
    sender: Option<EntityUuid>,
    cargo: &Cargo,
    now: u64,
    history: Option<&(Cause, Content)>,
) -> Verdict<A> {
    let mut realm = RealmTransaction::new(rows, sender, cargo, now);
    let answer = catch_unwind(AssertUnwindSafe(|| work(&mut realm)))
        .unwrap_or_else(|_| Err(fault("", "a realm task panicked, and was undone")));
    let answer = answer.and_then(|it| realm.finish(sender, history).map(|()| it));
    if answer.is_err() {
        RealmTransaction::new(rows, sender, cargo, now).finish(sender, history)?;
    }
    answer
}

fn busy() -> Refusal {
    Refusal::new("The server is busy.")
}

fn check_room_for_effect(world: &World) -> Verdict {
    let limit = 10 * usize::from(world.resource::<RealmSettings>().waiting);
    if world.resource::<Realm>().waiting.len() < limit { Ok(()) } else { Err(busy()) }
}

/// What is left of the allowance of `player` after one more task.
fn spend_allowance(world: &World, player: Entity) -> Verdict<TaskLimit> {
    let (settings, in_ticks) = (world.resource::<RealmSettings>(), Duration::from_secs);
    if world.resource::<Realm>().actions_waiting >= settings.waiting.into() {
        return Err(busy());
    }
    let mut bucket = world.get::<TaskLimit>(player).map(|it| it.0).unwrap_or_default();
    let rate =
        Rate { burst: settings.burst.into(), every: in_ticks(settings.ticks_per_task.into()) };
    match bucket.spend(in_ticks(world.resource::<CurrentTick>().0), rate) {
        true => Ok(TaskLimit(bucket)),
        false => Err(Refusal::new("You are asking too fast (the setting `realm.burst`).")),
    }
}

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::tick(
        TickStage::World,
        RECEIVE,
        "Takes the realm's answers, and delivers parcels.",
    );
    // Characters come and go in a paused world too, and a parcel must not outlast its recipient's stay.
    app.init_resource::<Realm>()
        .init_resource::<RealmLink>()
        .declare_system(spec.priority(-200).essential().even_when_paused(), receive);
}

fn receive(world: &mut World, mut memory: Local<MemoryRealm>) {
    let RealmReplies { answers, parcels, counter } =
        match world.resource::<RealmLink>().world.is_empty() {
            true => memory.serve(world),
            false => std::mem::take(&mut world.resource_mut::<RealmLink>().replies),
        };
    let mut realm = world.resource_mut::<Realm>();
    realm.counter = realm.counter.max(counter);
    for answer in answers {
        let mut realm = world.resource_mut::<Realm>();
        let Some((finish, is_action)) = realm.waiting.pop_front() else { break };
        realm.actions_waiting -= usize::from(is_action);
        finish(world, &answer);
        world.flush();
    }
    parcel::deliver_all(world, parcels);
}
