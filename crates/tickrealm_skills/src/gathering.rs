use std::cmp::Reverse;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{DeclareStats, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_items::{prelude::*, stack_context};
use tickrealm_tiles::prelude::*;

use crate::{chance::is_time_to_roll, levels::skill_context, prelude::*};

/// The verb that gathers from a resource node.
pub const GATHER: &str = "skills.gather";
const CAUSE: Cause = Cause::new("gathering");
const GATHER_CHANCE: &str = "gather_chance";
const RNG_STREAM: &str = "skills.gathering";
const MOVE_RNG_STREAM: &str = "skills.move_nodes";

/// A sort of tool, such as an axe.
#[derive(Deserialize)]
struct ToolKind {
    /// Its name with an article, such as `"an axe"`, for the line "You need an axe."
    name: String,
}

impl ContentKind for ToolKind {
    const NAME: &str = "tool kind";
}

impl Section for ToolKind {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.translatable(&self.name);
    }
}

/// Makes an item a tool for gathering. It counts whether it is carried or worn, and the best tool that the player can
/// use is picked.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct Tool {
    /// Which kind of tool it is.
    kind: Id<ToolKind>,
    /// The level needed to use it, in the skill of the resource.
    #[serde(default)]
    level: u32,
    /// Scales the chance of success, in percent. The default is 100.
    power: Option<u16>,
    /// Replaces the resource's `period`, the ticks between rolls. At least 1.
    period: Option<u32>,
}

impl Section for Tool {
    type Of = Item;

    fn check(&self, check: &mut Check) {
        check.at_least("period", self.period.unwrap_or(1), 1);
    }
}

/// Makes a blueprint a resource that players gather from, such as a tree. While a player works it, they roll for its
/// `yields` every `period` ticks.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Gather {
    /// The word in the menu, such as `"Chop"`.
    verb: String,
    /// The skill that it needs and trains.
    skill: Id<Skill>,
    /// The kind of tool needed. Without it, none is.
    tool: Option<Id<ToolKind>>,
    /// An item that is needed. Each success uses up one.
    bait: Option<Id<Item>>,
    /// The ticks between rolls.
    #[serde(default = "default_period")]
    period: u32,
    /// What it can give, at least one entry. The entry with the highest `level` is rolled first, and the player gets
    /// the first that succeeds.
    yields: Vec<Yield>,
    /// Lets it run out for a while. Without it, it never does.
    depletes: Option<Depletion>,
    /// Makes it move now and then, as a fishing spot does.
    moves: Option<Relocation>,
}

pub(crate) fn default_period() -> u32 {
    4
}

/// One item that a resource can give.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Yield {
    /// Which item.
    item: Id<Item>,
    /// The level needed.
    #[serde(default)]
    level: u32,
    /// The experience for each success.
    xp: Xp,
    /// The chance of each roll, as `(low, high)`: about `low` out of 256 at level 1 and `high` at level 99, on a
    /// straight line.
    chance: SkillChance,
}

/// How a resource runs out and comes back.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Depletion {
    /// Each success uses up the resource with a chance of one in this many. The default is 1.
    one_in: Option<u32>,
    /// The ticks of work before a success can use it up. They count back down while nobody works it.
    #[serde(default)]
    after: u32,
    /// The least and the most ticks until it is back.
    respawn: (u32, u32),
    /// Its look while it is used up, such as a stump.
    model: Option<Id<Model>>,
}

/// Makes a resource hop now and then to a free tile of the same stretch of ground, as a fishing spot does.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Relocation {
    /// The least and the most ticks between moves.
    every: (u32, u32),
    /// How far from its home it may go, from 1 to 32 tiles.
    radius: u8,
}

impl Section for Gather {
    type Of = Blueprint;

    fn check(&self, check: &mut Check) {
        check.translatable(phrase!("verb" => &self.verb));
        check.at_least("period", self.period, 1);
        if self.yields.is_empty() {
            check.fail("yields", "`yields` needs at least one item");
        }
        if let Some(depletion) = &self.depletes {
            check.at_least("one_in", depletion.one_in.unwrap_or(1), 1);
            check.ascending("respawn", depletion.respawn);
        }
        if let Some(moves) = &self.moves {
            check.ascending("every", moves.every);
            check.within("radius", moves.radius, 1..=32);
        }
    }

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        if self.moves.is_some() {
            entity.insert(NextMove(None));
        }
    }

    fn strip(entity: &mut EntityWorldMut) {
        if entity.resource::<Content>().of_entity::<Self>(entity.as_readonly()).is_none() {
            restore_node(entity);
        }
        entity.remove::<(DepletionProgress, NextMove)>();
    }
}

/// A resource node that is depleted and waiting to respawn.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
pub struct Depleted {
    until: u64,
    whole: Option<Visual>,
}

/// Counts up while anyone works a node, and back down otherwise.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
struct DepletionProgress {
    ticks: u32,
    worked_on: u64,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct NextMove(Option<u64>);

/// A player got an item from a resource node.
#[derive(EntityEvent, Clone, Copy, Debug, Reflect)]
#[non_exhaustive]
pub struct Gathered {
    /// Who.
    pub entity: Entity,
    /// What.
    pub item: Id<Item>,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(restore_on_model_edit);
    let verb = Verb::new(GATHER, "Gathers from a resource node.", |it| {
        Some(&it.section::<Gather>().filter(|_| !it.target.contains::<Depleted>())?.verb)
    });
    app.declare_stat(GATHER_CHANCE, translatable("Gathering chance"), true)
        // Event `gather`: the subject gathered an item. The target is the resource.
        .declare_event("gather", &["item", "count", "skill"])
        .declare_content::<ToolKind>("tool_kinds")
        .declare_fields::<ToolKind>()
        .declare_section::<Tool>("tool")
        .declare_section::<Gather>("gather")
        .declare_shared_state::<Depleted>("skills.spent", Audience::Everyone)
        .declare_state::<DepletionProgress>("skills.wear")
        .declare_state::<NextMove>("skills.next_hop")
        .declare_verb(verb, gather)
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "skills.regrow",
                "Respawns depleted resource nodes.",
            )
            .skip_when_empty::<With<Depleted>>(),
            respawn_nodes,
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "skills.move_nodes",
                "Moves resource nodes that wander, such as fishing spots.",
            )
            .skip_when_empty::<With<NextMove>>(),
            move_nodes,
        );
}

fn gather(In(Attempt { actor, target, .. }): In<Attempt>, world: &mut World) -> Verdict<Progress> {
    let content = world.resource::<Content>().clone();
    let node =
        content.of_entity::<Gather>(world.entity(target)).ok_or_else(Refusal::unavailable)?;
    let easiest = node.yields.iter().map(|it| it.level).min().unwrap_or(0);
    let level = world.entity_mut(actor).require_level(node.skill, easiest)?;
    let tool =
        node.tool.map(|kind| best_tool(world.entity(actor), kind, level, &content)).transpose()?;
    let bag = world.get::<Inventory>(actor).ok_or_else(Refusal::unavailable)?;
    if let Some(bait) = node.bait.filter(|&bait| bag.count(bait) == 0) {
        let name = Item::name_of(bait, &content);
        return Err(phrase!("You need {item}.", item = phrase!(name)).into());
    }
    if node.yields.iter().all(|it| bag.room_for(Stack::new(it.item, 1), &content) == 0) {
        return Err(Refusal::new("Your inventory is full."));
    }

    let work_ticks =
        record_work(world.entity_mut(target), node.depletes.as_ref().map_or(0, |it| it.after));
    Gesture::show(world, actor, "gather");
    let period = tool.and_then(|tool| tool.period).unwrap_or(node.period);
    if !is_time_to_roll(&mut world.entity_mut(actor), period) {
        return Ok(Progress::Continue);
    }

    let power = tool.and_then(|tool| tool.power).unwrap_or(100);
    let power = with_gather_chance(world, actor, target, node.skill, power);
    let mut within_level: Vec<_> = node.yields.iter().filter(|it| it.level <= level).collect();
    within_level.sort_by_key(|it| Reverse(it.level));
    let dice = world.resource_mut::<Random>().into_inner().stream(RNG_STREAM);
    let Some(gathered) =
        within_level.into_iter().find(|it| it.chance.scaled(power).roll(level, dice))
    else {
        return Ok(Progress::Continue);
    };
    reward(world, actor, node, gathered)?;
    GameEvent::announce(world, actor, "gather", |world| {
        let mut context = stack_context(world, actor, Stack::new(gathered.item, 1));
        context.target = world.get(target).copied();
        context.with_text("skill", content.id_text(node.skill))
    });
    match &node.depletes {
        Some(depletion) if work_ticks >= depletion.after => {
            Ok(deplete(world.entity_mut(target), depletion))
        }
        _ => Ok(Progress::Continue),
    }
}

/// The stat's formulas can tell nodes apart by `target` and `event.skill`.
fn with_gather_chance(
    world: &World,
    actor: Entity,
    node: Entity,
    skill: Id<Skill>,
    power: u16,
) -> u16 {
    if !Stat::is_in_use(world, GATHER_CHANCE) {
        return power;
    }
    let mut context = skill_context(world, skill);
    context.target = world.get(node).copied();
    let scope = Scope::new(world, world.entity(actor)).with_context(&context);
    u16::try_from(scope.scaled(GATHER_CHANCE, power.into())).unwrap_or(u16::MAX)
}

fn best_tool(actor: EntityRef, kind: Id<ToolKind>, level: u32, content: &Content) -> Verdict<Tool> {
    let containers = [actor.get().map(Inventory::container), actor.get().map(Equipment::container)];
    let stacks = containers.into_iter().flatten().flat_map(Container::stacks);
    stacks
        .filter(|stack| !stack.noted)
        .filter_map(|stack| content.get::<Tool>(stack.item).copied())
        .filter(|tool| tool.kind == kind && tool.level <= level)
        .max_by_key(|tool| (tool.power, Reverse(tool.period.unwrap_or(u32::MAX))))
        .ok_or_else(|| {
            let name =
                content.get::<ToolKind>(kind).map_or(translatable("a tool"), |kind| &kind.name);
            Refusal::from(phrase!(
                "You need {tool} that you have the level to use.",
                tool = phrase!(name)
            ))
        })
}

/// Counts this tick as work on the node, and returns its ticks of progress toward depletion.
fn record_work(mut node: EntityWorldMut, limit: u32) -> u32 {
    let now = node.resource::<CurrentTick>().0;
    let mut progress = node.get::<DepletionProgress>().copied().unwrap_or_default();
    if limit > 0 && progress.worked_on < now {
        let rested = u32::try_from(now - progress.worked_on - 1).unwrap_or(u32::MAX);
        let ticks = progress.ticks.saturating_sub(rested).saturating_add(1);
        progress = DepletionProgress { ticks: limit.min(ticks), worked_on: now };
        node.insert(progress);
    }
    progress.ticks
}

fn reward(world: &mut World, entity: Entity, node: &Gather, gathered: &Yield) -> Verdict {
    let (bag, item) = (Inventory::of(entity), gathered.item);
    world.transact(|items| {
        if let Some(bait) = node.bait {
            items.consume(CAUSE, bag, Stack::new(bait, 1))?;
        }
        items.produce(CAUSE, bag, Stack::new(item, 1))
    })?;
    let name = Item::name_of(item, world.resource());
    let text = phrase!("You get: {item}.", item = phrase!(name));
    world.resource_mut::<Outbox>().tell(entity, text);
    world.entity_mut(entity).earn(XpSource::Gathering, node.skill, gathered.xp);
    world.trigger(Gathered { entity, item });
    Ok(())
}

fn deplete(mut node: EntityWorldMut, depletion: &Depletion) -> Progress {
    let (now, whole) = (*node.resource::<CurrentTick>(), node.get().copied());
    let dice = node.resource_mut::<Random>().into_inner().stream(RNG_STREAM);
    if !dice.chance(1, depletion.one_in.unwrap_or(1)) {
        return Progress::Continue;
    }
    let until = now.after(dice.roll(depletion.respawn.0..=depletion.respawn.1));
    node.remove::<DepletionProgress>().insert(Depleted { until, whole });
    if let Some(model) = depletion.model {
        node.insert(Visual(model));
    }
    Progress::Done
}

fn respawn_nodes(mut commands: Commands, nodes: Query<(Entity, &Depleted)>, now: Res<CurrentTick>) {
    for (node, _) in nodes.iter().filter(|(_, spent)| spent.until <= now.0) {
        commands.entity(node).queue_silenced(|mut node: EntityWorldMut| restore_node(&mut node));
    }
}

fn restore_node(node: &mut EntityWorldMut) {
    if let Some(spent) = node.take::<Depleted>() {
        node.remove::<Visual>();
        spent.whole.into_iter().for_each(|whole| _ = node.insert(whole));
    }
}

/// Restores a depleted node when its `model` is edited. Otherwise it would respawn with the old model.
fn restore_on_model_edit(
    gone: On<Remove, Visual>,
    mut commands: Commands,
    spent: Query<(), With<Depleted>>,
) {
    if spent.contains(gone.entity) {
        commands.entity(gone.entity).try_remove::<Depleted>();
    }
}

fn move_nodes(
    mut commands: Commands,
    mut nodes: Query<(Entity, &EntityId, &FromBlueprint, &Home, &mut NextMove)>,
    mut random: ResMut<Random>,
    content: Res<Content>,
    now: Res<CurrentTick>,
) {
    let dice = random.stream(MOVE_RNG_STREAM);
    for (node, _, blueprint, &Home(home), mut next) in nodes.iter_mut().sort::<&EntityId>() {
        let moves = content.get::<Gather>(blueprint.0).and_then(|it| it.moves.as_ref());
        let Some(moves) = moves.filter(|_| next.0.is_none_or(|tick| tick <= now.0)) else {
            continue;
        };
        if next.0.replace(now.after(dice.roll(moves.every.0..=moves.every.1))).is_none() {
            continue;
        }
        let radius = moves.radius;
        // Queued, so that each node sees where the one before it landed.
        commands.queue(move |world: &mut World| move_node(world, node, home, radius));
    }
}

/// Moves `node` to a random free spot near `home`. If there is none, it stays.
fn move_node(world: &mut World, node: Entity, home: Tile, radius: u8) {
    let (map, collision) = (world.resource::<WorldMap>(), world.resource::<Collision>());
    let size = world.get(node).copied().unwrap_or_default();
    let ground = |tile| map.surface(tile).map(|surface| surface.ground);
    let is_free = |tile| {
        ground(tile) == ground(home) && !collision.has_scenery(tile) && !collision.has_actor(tile)
    };
    let is_reachable = |spot: Area| {
        let mut neighbours = spot.tiles().flat_map(|tile| Edge::ALL.map(|edge| tile.step(edge)));
        let goal = Goal::new(spot, Reach::default());
        neighbours.any(|tile| collision.is_walkable(tile) && collision.reaches(tile.into(), goal))
    };
    let spots: Vec<_> =
        (collision.connected(home.into(), radius, |tile| ground(tile) == ground(home)).into_iter())
            .map(|corner| Area::new(corner, size))
            .filter(|&spot| {
                spot.tiles().all(is_free) && !collision.has_wall_through(spot) && is_reachable(spot)
            })
            .collect();

    let Some(spot) = world.resource_mut::<Random>().stream(MOVE_RNG_STREAM).pick(&spots) else {
        return;
    };
    world.entity_mut(node).insert(Position::new(spot.corner));
    let id = Some(EntityId::of(world, node));
    for mut intent in world.query::<&mut Intent>().iter_mut(world).filter(|it| it.target() == id) {
        *intent = Intent::Idle;
    }
}
