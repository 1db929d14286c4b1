//! Dungeons: instances that a party shares, with bosses to beat and a reward.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_combat::prelude::*;
use tickrealm_content::{Review, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_realm::{EnteredInstance, InstanceClosing, InstanceOpened, LeftInstance, prelude::*};
use tickrealm_tiles::{InstanceTemplate, prelude::*, spawn_mentions};

use crate::{
    InParty,
    players::{announce, find, permit, show, tell},
};

/// Makes an instance a dungeon, which a party shares. `dungeon: ()` is enough. Clients are not sent it.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Dungeon {
    /// The dungeon is beaten when one entity of each of these blueprints has died in it. List a blueprint twice to need
    /// two.
    bosses: Vec<Id<Blueprint>>,
    /// How many members a party needs to open it.
    least_players: u8,
    /// How many players may be inside at once. Without this, there is no limit.
    most_players: Option<u8>,
    /// The time to beat it, counted from when it opens. When the time is up, it closes. Without this, there is no
    /// limit.
    ticks: Option<u32>,
    /// Effects on each player who is inside when it is beaten. It needs `bosses`.
    reward: Effects,
}

impl Section for Dungeon {
    type Of = InstanceTemplate;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        check.at_least(
            "most_players",
            self.most_players.unwrap_or(u8::MAX),
            self.least_players.max(1),
        );
        if self.bosses.is_empty() && !self.reward.is_empty() {
            check.fail(
                "reward",
                "a dungeon with no `bosses` is never beaten, so nobody gets its reward",
            );
        }
    }
}

/// Takes a player into their party's copy of a dungeon. A blueprint with `dungeon_door: "my_den"` has the verb Enter,
/// and the effect is `EnterDungeon("my_den")`. Both refuse if the party is too small, the dungeon is full, or a veto
/// forbids `"dungeon.enter"`.
#[derive(Deserialize)]
#[serde(transparent)]
struct EnterDungeon(Id<InstanceTemplate>);

impl Section for EnterDungeon {
    type Of = Blueprint;
}

impl Effect for EnterDungeon {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (world, template, player) = (plan.world(), self.0, plan.subject().id());
        let dungeon = world
            .resource::<Content>()
            .get::<Dungeon>(template)
            .filter(|_| plan.subject().contains::<Player>());
        let (dungeon, owner) =
            (dungeon.ok_or(Refusal::new("That leads nowhere."))?, owner_for(world, player));
        permit(world, player, "dungeon.enter", &context_of(world, template))?;
        let all = world.resource::<Instances>();
        let inside =
            all.find(template, &owner).and_then(|id| all.get(id)).map(|it| it.visitors().len());
        if inside.is_none()
            && InParty::members(world, player).len().max(1) < dungeon.least_players.into()
        {
            return Err(phrase!(
                "You need a party of at least {count}.",
                count = dungeon.least_players
            )
            .into());
        } else if let Some(most) = dungeon.most_players.filter(|&most| inside >= Some(most.into()))
        {
            return Err(phrase!("There is room for only {count} in there.", count = most).into());
        }
        Instances::check_open(world, template, &owner)?;
        plan.then(move |it| {
            it.world_scope(|world| {
                _ = Instances::open(world, template, owner)
                    .map(|id| Instances::enter(world, id, player))
            })
        });
        Ok(())
    }
}

fn owner_for(world: &World, player: Entity) -> InstanceOwner {
    world
        .get::<InParty>(player)
        .map_or(InstanceOwner::Player(EntityId::of(world, player)), |it| party_owner(*it))
}

fn party_owner(InParty(number): InParty) -> InstanceOwner {
    InstanceOwner::Group(format!("social.party {number}"))
}

fn context_of(world: &World, template: Id<InstanceTemplate>) -> EffectContext {
    EffectContext::default().with_text("instance", world.resource::<Content>().id_text(template))
}

/// How the dungeon that a player is in is going.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
#[non_exhaustive]
pub struct DungeonView {
    /// Each boss, and whether it is dead.
    pub bosses: Vec<(Id<Blueprint>, bool)>,
    /// The tick on which time runs out.
    pub ends_on: Option<u64>,
    began_on: u64,
}

impl DungeonView {
    /// Whether it has bosses, and all are dead.
    pub fn is_beaten(&self) -> bool {
        !self.bosses.is_empty() && self.bosses.iter().all(|it| it.1)
    }
}

#[derive(Resource, Default)]
struct Runs(BTreeMap<InstanceId, DungeonView>);

pub(crate) fn plugin(app: &mut App) {
    let verb = Verb::new("social.enter_dungeon", "Goes into a dungeon.", |it| {
        it.section::<EnterDungeon>().map(|_| translatable_verb("Enter"))
    });
    let spec = SystemSpec::tick(
        TickStage::Expiry,
        "social.end_dungeons",
        "Closes the dungeons whose time is up, or that are beaten and empty.",
    );
    app.init_resource::<Runs>()
        .declare_section::<Dungeon>("dungeon")
        .declare_section::<EnterDungeon>("dungeon_door")
        .declare_effect::<EnterDungeon>("EnterDungeon")
        .replicate::<DungeonView>("social.dungeon", Audience::Owner)
        .declare_verb(verb, use_door)
        .declare_guarded(&["dungeon.enter"])
        // Event `dungeon_complete`: the subject was inside a dungeon when its last boss died. `instance` is the
        //   dungeon's id, and `ticks` is the time since it opened.
        .declare_event("dungeon_complete", &["instance", "ticks"])
        // Event `dungeon_fail`: the subject was inside a dungeon when its time ran out. `instance` is the dungeon's id.
        .declare_event("dungeon_fail", &["instance"])
        .declare_review("dungeons", |review| {
            review_doors(review);
            review_bosses(review);
        })
        .declare_system(spec.priority(20), end_runs)
        .add_observer(begin_run)
        .add_observer(count_boss)
        .add_observer(put_out_leaver)
        .add_observer(|it: On<InstanceClosing>, mut runs: ResMut<Runs>| _ = runs.0.remove(&it.0))
        .add_observer(|it: On<LeftInstance>, mut commands: Commands| {
            _ = commands.entity(it.entity).try_remove::<DungeonView>()
        })
        .add_observer(|it: On<EnteredInstance>, mut commands: Commands, runs: Res<Runs>| {
            runs.0
                .get(&it.instance)
                .inspect(|&run| _ = commands.entity(it.entity).insert(run.clone()));
        });
}

fn use_door(
    In(Attempt { actor, target, .. }): In<Attempt>,
    world: &mut World,
) -> Verdict<Progress> {
    let door = world
        .resource::<Content>()
        .of_entity::<EnterDungeon>(world.entity(target))
        .ok_or_else(Refusal::unavailable)?
        .0;
    Plan::carry_out(world, actor, |plan| EnterDungeon(door).stage(plan)).map(|()| Progress::Done)
}

fn review_doors(review: &mut Review) {
    let content = review.content();
    for mention in ["dungeon_door", "EnterDungeon"]
        .into_iter()
        .flat_map(|it| review.mentions(it))
        .collect::<Vec<_>>()
    {
        if let Some(name) = mention
            .string
            .filter(|it| content.id(it).is_some_and(|id| content.get::<Dungeon>(id).is_none()))
        {
            review.report(
                mention.place,
                format!("the instance `{name}` is no dungeon"),
                "give it `dungeon: ()`, or use `EnterInstance`",
            );
        }
    }
}

fn review_bosses(review: &mut Review) {
    let (world, content, spawns) = (review.world(), review.content(), spawn_mentions(review));
    let mut placed = world.try_query::<(&FromBlueprint, &Position)>();
    for (id, dungeon) in content.iter::<Dungeon>() {
        let Some(template) = content.get::<InstanceTemplate>(id) else { continue };
        for (number, &boss) in dungeon.bosses.iter().enumerate() {
            let name = content.id_text(boss);
            let is_placed = (placed.iter_mut().flat_map(|it| it.iter(world)))
                .any(|(from, at)| from.0 == boss && template.contains(at.tile()));
            if !is_placed && !spawns.iter().any(|it| it.may_name(name)) {
                review.report(
                    review.place(id, &["dungeon", "bosses", &number.to_string()]),
                    format!("the boss `{name}` is never in the dungeon, so nobody can beat it"),
                    "put it on the dungeon's map, or have something summon it",
                );
            }
        }
    }
}

fn begin_run(
    opened: On<InstanceOpened>,
    mut runs: ResMut<Runs>,
    all: Res<Instances>,
    content: Res<Content>,
    now: Res<CurrentTick>,
) {
    if let Some(dungeon) = all.get(opened.0).and_then(|it| content.get::<Dungeon>(it.template())) {
        let (bosses, ends_on) = (
            dungeon.bosses.iter().map(|&it| (it, false)).collect(),
            dungeon.ticks.map(|it| now.after(it)),
        );
        runs.0.insert(opened.0, DungeonView { bosses, ends_on, began_on: now.0 });
    }
}

fn visitors(world: &World, id: InstanceId) -> Vec<Entity> {
    world
        .resource::<Instances>()
        .get(id)
        .into_iter()
        .flat_map(|it| it.visitors())
        .filter_map(|it| find(world, it))
        .collect()
}

fn count_boss(death: On<Died>, world: &World, mut commands: Commands) {
    let fallen = world.entity(death.entity);
    if let Some((id, &FromBlueprint(blueprint))) =
        world.resource::<Instances>().around(fallen).zip(fallen.get())
    {
        commands.queue(move |world: &mut World| _ = record_boss(world, id, blueprint));
    }
}

fn record_boss(world: &mut World, id: InstanceId, blueprint: Id<Blueprint>) -> Option<()> {
    let (content, template) =
        (world.resource::<Content>().clone(), world.resource::<Instances>().get(id)?.template());
    let run = world.resource_mut::<Runs>().into_inner().0.get_mut(&id)?;
    run.bosses.iter_mut().find(|it| **it == (blueprint, false))?.1 = true;
    run.ends_on = run.ends_on.filter(|_| !run.is_beaten());
    let run = run.clone();
    let context = context_of(world, template)
        .with_number("ticks", (world.resource::<CurrentTick>().0 - run.began_on).cast_signed());
    for player in visitors(world, id) {
        show(world, player, run.clone());
        if run.is_beaten() {
            tell(world, player, phrase!("The dungeon is beaten."));
            _ = content.get::<Dungeon>(template)?.reward.run(world, player, &context);
            announce(world, player, "dungeon_complete", context.clone());
        }
    }
    Some(())
}

fn put_out_leaver(
    left: On<Remove, InParty>,
    mut commands: Commands,
    members: Query<(&InParty, &InInstance)>,
    all: Res<Instances>,
) {
    let player = left.entity;
    if members.get(player).is_ok_and(|(&party, inside)| {
        all.get(inside.id).is_some_and(|it| *it.owner() == party_owner(party))
    }) {
        commands.queue(move |world: &mut World| Instances::leave(world, player));
    }
}

fn end_runs(world: &mut World) {
    let (now, all) = (world.resource::<CurrentTick>().0, world.resource::<Instances>());
    // One that is beaten makes way for the next as soon as it is empty.
    let is_over = |id, run: &DungeonView| {
        run.ends_on.is_some_and(|it| it <= now)
            || (run.is_beaten() && visitors(world, id).is_empty())
    };
    let over = world.resource::<Runs>().0.iter().filter(|(id, run)| is_over(**id, run));
    for (id, template) in
        over.filter_map(|(&id, _)| Some((id, all.get(id)?.template()))).collect::<Vec<_>>()
    {
        for player in visitors(world, id) {
            tell(world, player, phrase!("Your time in the dungeon is up."));
            announce(world, player, "dungeon_fail", context_of(world, template));
        }
        world.resource_mut::<Instances>().close(id);
    }
}
