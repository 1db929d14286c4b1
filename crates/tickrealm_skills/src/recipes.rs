use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::{prelude::*, stack_context};
use tickrealm_tiles::prelude::*;
use tickrealm_tiles::systems::ACT_PLAYERS;

use crate::{
    chance::is_time_to_roll,
    gathering::default_period,
    placing::{Placement, check_site},
    prelude::*,
};

pub(crate) const CAUSE: Cause = Cause::new("recipe");
pub(crate) const RNG_STREAM: &str = "skills.recipes";

/// A sort of workplace, such as an anvil.
#[derive(Clone, Debug, Deserialize)]
pub struct Station {
    /// The word in the menu, such as `"Smith at"`.
    verb: String,
}

impl ContentKind for Station {
    const NAME: &str = "station";
}

impl Section for Station {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.translatable(phrase!("verb" => &self.verb));
    }
}

/// Makes it a station of this kind, where players make the recipes that name it.
#[derive(Deserialize)]
#[serde(transparent)]
struct BlueprintStation(Id<Station>);

impl Section for BlueprintStation {
    type Of = Blueprint;
}

/// Scales the chance of what is made at this station, in percent, as a tool's `power` does.
#[derive(Deserialize)]
#[serde(transparent)]
struct StationPower(u16);

impl Section for StationPower {
    type Of = Blueprint;

    fn check(&self, check: &mut Check) {
        if check.sibling::<BlueprintStation>().is_none() {
            check.fail("station_power", "`station_power` needs a `station` beside it");
        }
    }
}

/// The definition of something to make.
///
/// With a station, it is offered there. Without, it is offered when two of its inputs and tools are
/// used on each other.
#[derive(Clone, Deserialize)]
#[non_exhaustive]
pub struct Recipe {
    /// The skill that it needs and trains.
    pub skill: Id<Skill>,
    /// The level needed.
    #[serde(default)]
    pub level: u32,
    /// The experience for each success.
    pub xp: Xp,
    /// What it uses up, at least one amount.
    pub inputs: Vec<Amount>,
    /// Items that must be carried, and are kept.
    #[serde(default)]
    pub tools: Vec<Id<Item>>,
    /// What a success gives. A recipe needs this or `places`.
    #[serde(default)]
    pub outputs: Vec<Amount>,
    /// Where it is offered. Without it, the recipe is offered when two of its inputs and tools are used on each other.
    pub station: Option<Id<Station>>,
    /// The ticks for each try. Default 4.
    #[serde(default = "default_period")]
    pub period: u32,
    /// It is offered, and can be made, only while these hold.
    #[serde(default)]
    when: Conditions,
    /// The chance of success, as `(low, high)`: about `low` out of 256 at level 1 and `high` at level 99. Without it,
    /// every try succeeds.
    chance: Option<SkillChance>,
    /// What a failure gives, using up the inputs. Without it a failure costs only time.
    spoils: Option<Vec<Amount>>,
    /// What a success puts where the maker stands, such as a fire.
    places: Option<Placement>,
}

impl ContentKind for Recipe {
    const NAME: &str = "recipe";
}

impl Section for Recipe {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.at_least("period", self.period, 1);
        if self.inputs.is_empty() {
            check.fail("inputs", "`inputs` needs at least one item");
        } else if self.station.is_none()
            && self.inputs.len() + self.tools.len() < 2
            && self.inputs[0].count < 2
        {
            check.fail(
                "inputs",
                "with no `station`, a recipe needs two things to use on each other",
            );
        }
        if self.outputs.is_empty() && self.places.is_none() {
            check.fail("inputs", "a recipe needs `outputs` or `places`");
        }
        if let Some(places) = self.places {
            check.ascending("lasts", places.lasts);
        }
    }
}

impl Recipe {
    /// What it makes, for a menu.
    pub fn name<'a>(&self, content: &'a Content) -> &'a str {
        let placed = self.places.and_then(|places| content.get::<Blueprint>(places.spawn));
        let made = self.outputs.first().map(|output| Item::name_of(output.item, content));
        made.or(placed.map(|it| &*it.name)).unwrap_or_default()
    }

    /// How many times the recipe can be made with the inputs in `bag`.
    pub fn batches_in(&self, bag: &Container) -> u32 {
        self.inputs.iter().map(|input| bag.count(input.item) / input.count).min().unwrap_or(0)
    }

    fn needs(&self, item: Id<Item>) -> u32 {
        let inputs = self.inputs.iter().filter(|input| input.item == item).map(|input| input.count);
        inputs.fold(self.tools.contains(&item).into(), u32::saturating_add)
    }

    /// The maker's level, if they can make it now.
    fn check_maker(&self, world: &mut World, maker: Entity) -> Verdict<u32> {
        if !self.when.hold(world, maker) {
            return Err(Refusal::new("You cannot make that now."));
        }
        let level = world.entity_mut(maker).require_level(self.skill, self.level)?;
        let bag = world.get::<Inventory>(maker).ok_or_else(Refusal::unavailable)?;
        if let Some(&tool) = self.tools.iter().find(|&&tool| bag.count(tool) == 0) {
            let name = Item::name_of(tool, world.resource());
            return Err(phrase!("You need {item}.", item = phrase!(name)).into());
        }
        Transaction::dry_run(world, |items| self.exchange(items, maker, &self.outputs))?;
        if let Some(places) = self.places {
            check_site(world, maker, places)?;
        }
        Ok(level)
    }

    fn exchange(&self, items: &mut Transaction, maker: Entity, outputs: &[Amount]) -> Verdict {
        let bag = Inventory::of(maker);
        self.inputs.iter().try_for_each(|&input| items.consume(CAUSE, bag, input))?;
        outputs.iter().try_for_each(|&output| items.produce(CAUSE, bag, output))
    }
}

/// A player who is choosing what to make.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct RecipeMenu {
    /// The choices, easiest first.
    pub recipes: Vec<Id<Recipe>>,
}

/// Action: make a recipe of the open [`RecipeMenu`] this many times, or until the inputs run out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Make(pub Id<Recipe>, pub u32);

/// A player succeeded at a recipe.
#[derive(EntityEvent, Clone, Copy, Debug, Reflect)]
#[non_exhaustive]
pub struct Made {
    /// Who.
    pub entity: Entity,
    /// What.
    pub recipe: Id<Recipe>,
}

/// A recipe in progress. It is declared as a screen, so that anything that closes screens also stops the work.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Making {
    recipe: Id<Recipe>,
    left: u32,
}

pub(crate) fn plugin(app: &mut App) {
    let verb = Verb::new("skills.use_station", "Offers what can be made at a station.", |it| {
        Some(&it.content.get::<Station>(it.section::<BlueprintStation>()?.0)?.verb)
    });
    app.declare_content::<Station>("stations")
        .declare_fields::<Station>()
        // Event `craft`: the subject succeeded at a recipe. `item` and `count` are those of its first output.
        .declare_event("craft", &["recipe", "skill", "item", "count"])
        .declare_section::<BlueprintStation>("station")
        .declare_section::<StationPower>("station_power")
        .declare_content::<Recipe>("recipes")
        .declare_fields::<Recipe>()
        .declare_screen::<RecipeMenu>("skills.recipe_menu")
        .declare_screen::<Making>("skills.making")
        .declare_verb(verb, use_station)
        .declare_combination(
            "skills.combine",
            "Offers the recipes that match an item and what it is used on.",
            combine,
        )
        .declare_action("skills.make", "Starts making a recipe from the open menu.", make)
        .declare_system(
            SystemSpec::tick(
                TickStage::PlayerAct,
                "skills.work",
                "Advances the recipes that players are making.",
            )
            .after(ACT_PLAYERS)
            .skip_when_empty::<With<Making>>(),
            advance_recipes,
        );
}

fn menu(world: &World, maker: Entity, fits: impl Fn(&Recipe) -> bool) -> Option<RecipeMenu> {
    let all = world.resource::<Content>().iter::<Recipe>();
    let mut recipes: Vec<_> =
        all.filter(|(_, it)| fits(it) && it.when.hold(world, maker)).collect();
    recipes.sort_by_key(|(_, recipe)| recipe.level);
    let recipes: Vec<_> = recipes.into_iter().map(|(id, _)| id).collect();
    (!recipes.is_empty()).then_some(RecipeMenu { recipes })
}

fn station_of(world: &World, entity: Entity) -> Option<Id<Station>> {
    Some(world.resource::<Content>().of_entity::<BlueprintStation>(world.entity(entity))?.0)
}

/// The `station_power` of the station at which `maker` works.
fn station_power(world: &World, maker: Entity) -> Option<u16> {
    let station = world.resource::<EntityIndex>().get(world.get::<OpenScreen>(maker)?.anchor?)?;
    Some(world.resource::<Content>().of_entity::<StationPower>(world.entity(station))?.0)
}

fn use_station(
    In(Attempt { actor, target, .. }): In<Attempt>,
    world: &mut World,
) -> Verdict<Progress> {
    let (station, bag) = (station_of(world, target), world.get::<Inventory>(actor));
    let is_carried = |input: &Amount| bag.is_some_and(|bag| bag.count(input.item) > 0);
    let menu = menu(world, actor, |it| it.station == station && it.inputs.iter().any(is_carried));
    let (menu, anchor) =
        (menu.ok_or(Refusal::new("You have nothing to use there."))?, world.get(target).copied());
    world.entity_mut(actor).open_screen(menu, anchor);
    Ok(Progress::Done)
}

fn combine(
    In(Combination { player, item, target, .. }): In<Combination>,
    world: &mut World,
) -> Option<Verdict> {
    let content = world.resource::<Content>().clone();
    let (menu, anchor) = match target {
        UseTarget::Item(InventoryItem { item: other, .. }) => {
            let least = if other == item { 2 } else { 1 };
            let fits = |it: &Recipe| {
                it.station.is_none() && it.needs(item) >= least && it.needs(other) > 0
            };
            (menu(world, player, fits)?, None)
        }
        UseTarget::Entity(id) => {
            let station = station_of(world, world.resource::<EntityIndex>().get(id)?)?;
            (menu(world, player, |it| it.station == Some(station) && it.needs(item) > 0)?, Some(id))
        }
        _ => return None,
    };
    // A single recipe that places an object, such as a fire, skips the menu, since only one fits on the tile.
    if let [only] = menu.recipes[..]
        && content.get::<Recipe>(only)?.places.is_some()
    {
        return Some(start(world, player, Make(only, 1), anchor));
    }
    world.entity_mut(player).insert(Intent::Idle).open_screen(menu, anchor);
    Some(Ok(()))
}

fn make(In(Request { player, action, .. }): In<Request<Make>>, world: &mut World) -> Verdict {
    let is_offered =
        world.get::<RecipeMenu>(player).is_some_and(|menu| menu.recipes.contains(&action.0));
    if !is_offered || action.1 == 0 {
        return Err(Refusal::new("You cannot make that here."));
    }
    let anchor = world.entity_mut(player).anchor();
    start(world, player, action, anchor)
}

fn start(
    world: &mut World,
    player: Entity,
    Make(recipe, left): Make,
    anchor: Option<EntityId>,
) -> Verdict {
    let content = world.resource::<Content>().clone();
    content.get::<Recipe>(recipe).ok_or_else(Refusal::unavailable)?.check_maker(world, player)?;
    world.entity_mut(player).insert(Intent::Idle).open_screen(Making { recipe, left }, anchor);
    Ok(())
}

fn advance_recipes(world: &mut World) {
    let content = world.resource::<Content>().clone();
    let is_making = |&player: &Entity| world.get::<Making>(player).is_some();
    let makers: Vec<_> =
        world.resource::<TurnOrder>().of(Side::Players).filter(is_making).collect();
    for maker in makers {
        if let Err(refusal) = advance_recipe(world, maker, &content) {
            world.resource_mut::<Outbox>().tell(maker, refusal.phrase());
            world.entity_mut(maker).close_screen();
        }
    }
}

fn advance_recipe(world: &mut World, entity: Entity, content: &Content) -> Verdict {
    let Making { recipe: id, left } = *world.get(entity).ok_or_else(Refusal::unavailable)?;
    let recipe = content.get::<Recipe>(id).ok_or_else(Refusal::unavailable)?;
    Gesture::show(world, entity, "make");
    if !is_time_to_roll(&mut world.entity_mut(entity), recipe.period) {
        return Ok(());
    }
    let level = recipe.check_maker(world, entity)?;
    let power = station_power(world, entity).unwrap_or(100);
    let dice = world.resource_mut::<Random>().into_inner().stream(RNG_STREAM);
    let succeeds = recipe.chance.is_none_or(|chance| chance.scaled(power).roll(level, dice));
    let Some(outputs) = succeeds.then_some(&recipe.outputs).or(recipe.spoils.as_ref()) else {
        return Ok(());
    };
    world.transact(|items| recipe.exchange(items, entity, outputs))?;

    let has_inputs = world.get::<Inventory>(entity).is_some_and(|bag| recipe.batches_in(bag) > 0);
    let mut maker = world.entity_mut(entity);
    maker.insert(Making { recipe: id, left: left.saturating_sub(1) });
    if left <= 1 || !has_inputs || (succeeds && recipe.places.is_some()) {
        maker.close_screen();
    }
    if !succeeds {
        maker.resource_mut::<Outbox>().tell(entity, "It goes wrong.");
        return Ok(());
    }
    let text = phrase!("You make: {item}.", item = phrase!(recipe.name(content)));
    maker.resource_mut::<Outbox>().tell(entity, text);
    maker.earn(XpSource::Crafting, recipe.skill, recipe.xp);
    if let Some(places) = recipe.places {
        places.place(world, entity);
    }
    world.trigger(Made { entity, recipe: id });
    GameEvent::announce(world, entity, "craft", |world| {
        let made = recipe.outputs.first().map(|&it| stack_context(world, entity, it.into()));
        made.unwrap_or_default()
            .with_text("recipe", content.id_text(id))
            .with_text("skill", content.id_text(recipe.skill))
    });
    Ok(())
}
