//! What a player sees and may do, as JSON.

use bevy::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value, json};
use tickrealm::{
    content::GameJson,
    core::DeclaredActions,
    items::ItemProperty,
    mechanics::{AbilityBar, Aim, ContentScreen, ShownScreens, Widget},
    prelude::*,
};

use super::social;

/// Components that a view leaves out, since they add nothing to its other fields.
const OMITTED_COMPONENTS: [&str; 8] = [
    "core.name",
    "core.visual",
    "core.prop",
    "tiles.position",
    "tiles.trail",
    "tiles.facing",
    "tiles.blocks",
    "items.inventory",
];

fn components(world: &World, entity: EntityRef) -> Map<String, Value> {
    let mut components = GameJson::new(world).components(entity);
    components.retain(|name, _| !OMITTED_COMPONENTS.contains(&name.as_str()));
    components
}

pub(crate) fn offer<A: Serialize + 'static>(world: &World, label: &str, action: A) -> Value {
    json!({"label": label, "action": world.resource::<DeclaredActions>().name_of::<A>(), "args": GameJson::new(world).value(&action).ok()})
}

fn entity_json(world: &World, entity: EntityRef, offers: Vec<Value>) -> Value {
    let (name, at) = (entity.get::<Name>().map(Name::as_str), entity.get::<Position>());
    json!({"id": entity.get::<EntityId>(), "name": name, "at": at, "components": components(world, entity), "offers": offers})
}

pub(crate) fn describe(world: &World, character: EntityRef, max_entities: usize) -> Value {
    let content = world.resource::<Content>();
    let mut nearby = Vec::new();
    for (id, entity) in
        world.resource::<EntityIndex>().iter().filter(|&(_, it)| it != character.id())
    {
        let target = world.entity(entity);
        // Other floors are sent to be drawn, and nothing on them can be reached.
        if area_of(character)
            .zip(area_of(target))
            .is_some_and(|(here, there)| here.corner.floor != there.corner.floor)
        {
            continue;
        }
        let verbs = world
            .get_resource::<Verbs>()
            .map(|it| it.offers(VerbContext::new(character, target, content)))
            .unwrap_or_default();
        let joined = use_on_offers(world, character, UseTarget::Entity(id), |it, item| {
            it.joins_thing(item, target)
        });
        if !verbs.is_empty() || !joined.is_empty() || !target.contains::<Scenery>() {
            nearby.push((
                area_of(character).zip(area_of(target)).map(|(here, there)| here.distance(there)),
                id,
                target,
                verbs,
                joined,
            ));
        }
    }
    nearby.sort_by_key(|&(distance, id, ..)| (distance, id));
    let entities = nearby.into_iter().take(max_entities).map(|(_, id, target, verbs, joined)| {
        entity_json(
            world,
            target,
            verbs
                .iter()
                .map(|it| offer(world, it.label, Interact::new(it.verb, id)))
                .chain(ability_offers(world, character, AbilityTarget::Entity(id), |it| {
                    suits(it, target)
                }))
                .chain(joined)
                .chain(social::player_offers(world, character, target))
                .collect(),
        )
    });

    let inventory = character.get::<Inventory>().into_iter().flat_map(|it| it.iter()).map(|(slot, stack)| {
        let (held, verbs) = (InventoryItem { slot, item: stack.item }, world.resource::<ItemVerbs>().offers(stack, content));
        let aimed = ability_offers(world, character, AbilityTarget::Item(held), |it| it.aim() == Aim::Item);
        let joined = use_on_offers(world, character, UseTarget::Item(held), |it, item| it.joins_items(item, stack.item));
        let offers: Vec<_> = verbs.iter().map(|it| offer(world, it.label, UseItem::new(held, it.verb))).chain(aimed).chain(joined).chain(social::item_offers(world, character, held, stack)).collect();
        let name = Item::name_of(stack.item, content);
        let mut entry = json!({"slot": slot, "item": content.id_text(stack.item), "name": name, "count": stack.count, "noted": stack.noted, "offers": offers});
        let properties = properties(content, stack.item, character.get::<Inventory>().and_then(|it| it.data(slot)));
        if !properties.is_empty() {
            entry["properties"] = properties.into();
        }
        entry
    });
    json!({
        "type": "view",
        "tick": world.resource::<CurrentTick>(),
        "me": entity_json(world, character, screen_offers(world, character)),
        "inventory": inventory.collect::<Vec<_>>(),
        "entities": entities.collect::<Vec<_>>(),
    })
}

fn properties(content: &Content, item: Id<Item>, data: Option<&ItemData>) -> Map<String, Value> {
    let value = |id| match data.unwrap_or(&default()).get(item, id, content).into_data()? {
        DataValue::Bool(truth) => Some(json!(truth)),
        DataValue::Int(number) => Some(json!(number)),
        DataValue::Float(number) => Some(json!(number)),
        DataValue::Text(text) => Some(json!(text)),
        _ => None,
    };
    content
        .iter::<ItemProperty>()
        .filter_map(|(id, _)| Some((content.id_text(id).to_owned(), value(id)?)))
        .collect()
}

/// The name of an item that has data, with its properties.
pub(super) fn unique_name(content: &Content, item: Id<Item>, data: &ItemData) -> String {
    let lines: Vec<_> = data.describe(item, content).iter().map(Phrase::untranslated).collect();
    let name = Item::name_of(item, content);
    if lines.is_empty() { name.to_owned() } else { format!("{name} ({})", lines.join(", ")) }
}

fn suits(ability: &Ability, target: EntityRef) -> bool {
    ability.accepts_thing(target)
        && match ability.aim() {
            Aim::Enemy => target.contains::<Health>(),
            Aim::Friend => target.contains::<Player>() || target.contains::<Owner>(),
            aim => aim == Aim::Thing,
        }
}

/// The abilities of the bar that `is_wanted` accepts, aimed at `target`.
fn ability_offers(
    world: &World,
    character: EntityRef,
    target: AbilityTarget,
    is_wanted: impl Fn(&Ability) -> bool,
) -> Vec<Value> {
    let bar = character.get::<AbilityBar>().into_iter().flat_map(|it| it.iter());
    let known = bar.filter_map(|it| {
        Some((it.ability, world.resource::<Content>().get::<Ability>(it.ability)?))
    });
    known
        .filter(|it| is_wanted(it.1))
        .map(|(id, it)| offer(world, &it.name, UseAbility::new(id, target)))
        .collect()
}

/// The abilities that using a carried item on `target` would set off.
fn use_on_offers(
    world: &World,
    character: EntityRef,
    target: UseTarget,
    joins: impl Fn(&Ability, Id<Item>) -> bool,
) -> Vec<Value> {
    let offer_of = |(_, ability): (_, &Ability)| {
        let carried = character.get::<Inventory>()?.iter().filter(|it| !it.1.noted);
        let mut held = carried.map(|(slot, stack)| InventoryItem { slot, item: stack.item });
        let held = held.find(|&it| joins(ability, it.item) && target != UseTarget::Item(it))?;
        Some(offer(world, &ability.name, UseItemOn::new(held, target)))
    };
    world.resource::<Content>().iter::<Ability>().filter_map(offer_of).collect()
}

/// The buttons of the screens that content lays out.
fn button_offers(world: &World, character: EntityRef) -> Vec<Value> {
    let standing = character.get::<ShownScreens>().into_iter().flat_map(|it| it.iter());
    let mut offers = Vec::new();
    for view in character.get::<ContentScreen>().map(|it| &**it).into_iter().chain(standing) {
        let fields = view.rows.iter().flatten().filter_map(|widget| match widget {
            Widget::Number { name, start, .. } => Some((name.clone(), start.to_string())),
            Widget::Field { name, start, .. } => Some((name.clone(), start.clone())),
            _ => None,
        });
        for widget in view.rows.iter().flatten() {
            let (label, button) = match widget {
                Widget::Button { label, button: Some(button) } => (label.clone(), button),
                Widget::Item { stack, data, button: Some(button) } => {
                    (format!("Choose {}", unique_name(world.resource(), stack.item, data)), button)
                }
                _ => continue,
            };
            let mut press = PressButton::new(view, *button);
            press.fields.extend(fields.clone());
            offers.push(offer(world, &label, press));
        }
    }
    offers
}

/// The actions offered by whatever is open, and the abilities that need no target.
pub(crate) fn screen_offers(world: &World, character: EntityRef) -> Vec<Value> {
    let (content, mut offers) = (world.resource::<Content>(), button_offers(world, character));
    if let Some(Conversation { responses, serial, .. }) = character.get() {
        let labels =
            responses.iter().map(String::as_str).chain(responses.is_empty().then_some("Continue"));
        offers.extend(
            labels
                .enumerate()
                .map(|(choice, label)| offer(world, label, Respond::new(*serial, choice))),
        );
    }
    for &id in character.get::<RecipeMenu>().iter().flat_map(|it| &it.recipes) {
        offers.extend(
            content
                .get::<Recipe>(id)
                .map(|recipe| offer(world, &format!("Make {}", recipe.name(content)), Make(id, 1))),
        );
    }
    for (stack, unique) in character.get::<ShopScreen>().into_iter().flat_map(ShopScreen::lines) {
        offers.push(match unique {
            Some(it) => offer(
                world,
                &format!("Buy {}", unique_name(content, it.item, &it.data)),
                ShopAction::BuyUnique(it.key()),
            ),
            None => offer(
                world,
                &format!("Buy {}", Item::name_of(stack.item, content)),
                ShopAction::Buy(stack.item, 1),
            ),
        });
    }
    if let Some(bank) = character.get::<BankScreen>().and(character.get::<Bank>()) {
        offers.push(offer(world, "Deposit pack", BankAction::DepositCarried));
        offers.extend(bank.unique_items().map(|(_, it)| {
            offer(
                world,
                &format!("Withdraw {}", unique_name(content, it.item, &it.data)),
                BankAction::WithdrawUnique(it.key()),
            )
        }));
        offers.extend(bank.iter_plain().map(|(_, it)| {
            offer(
                world,
                &format!("Withdraw {}", Item::name_of(it.item, content)),
                BankAction::Withdraw(it),
            )
        }));
    }
    offers.extend(
        character
            .get::<Trading>()
            .map(|trade| offer(world, "Accept", TradeAction::Accept(trade.revision))),
    );
    let held = character.get::<ItemOverflow>().filter(|it| !it.is_empty());
    offers.extend(held.map(|_| offer(world, "Reclaim", Reclaim)));
    offers.extend(social::own_offers(world, character));
    offers.extend(character.get::<OpenScreen>().map(|_| offer(world, "Close", CloseScreen)));
    offers.extend(ability_offers(world, character, AbilityTarget::None, |it| {
        matches!(it.aim(), Aim::Me | Aim::Friend)
    }));
    offers
}
