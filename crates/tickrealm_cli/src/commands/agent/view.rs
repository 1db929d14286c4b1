//! What a player sees and may do, as JSON.

use bevy::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value, json};
use tickrealm::{content::GameJson, core::DeclaredActions, prelude::*};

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

fn offer<A: Serialize + 'static>(world: &World, label: &str, action: A) -> Value {
    json!({"label": label, "action": world.resource::<DeclaredActions>().name_of::<A>(), "args": GameJson::new(world).value(&action).ok()})
}

fn entity_json(world: &World, entity: EntityRef, offers: Vec<Value>) -> Value {
    let (name, at) = (entity.get::<Name>().map(Name::as_str), entity.get::<Position>());
    json!({"id": entity.get::<EntityId>(), "name": name, "at": at, "components": components(world, entity), "offers": offers})
}

pub(super) fn describe(world: &World, character: EntityRef, max_entities: usize) -> Value {
    let content = world.resource::<Content>();
    let mut nearby = Vec::new();
    for (id, entity) in
        world.resource::<EntityIndex>().iter().filter(|&(_, it)| it != character.id())
    {
        let target = world.entity(entity);
        let verbs = world
            .get_resource::<Verbs>()
            .map(|it| it.offers(VerbContext::new(character, target, content)))
            .unwrap_or_default();
        if !verbs.is_empty() || !target.contains::<Scenery>() {
            nearby.push((
                area_of(character).zip(area_of(target)).map(|(here, there)| here.distance(there)),
                id,
                target,
                verbs,
            ));
        }
    }
    nearby.sort_by_key(|&(distance, id, ..)| (distance, id));
    let entities = nearby.into_iter().take(max_entities).map(|(_, id, target, verbs)| {
        entity_json(
            world,
            target,
            verbs.iter().map(|it| offer(world, it.label, Interact::new(it.verb, id))).collect(),
        )
    });

    let inventory = character.get::<Inventory>().into_iter().flat_map(|it| it.iter()).map(|(slot, stack)| {
        let (held, verbs) = (InventoryItem { slot, item: stack.item }, world.resource::<ItemVerbs>().offers(stack, content));
        let offers: Vec<_> = verbs.iter().map(|it| offer(world, it.label, UseItem::new(held, it.verb))).collect();
        let name = Item::name_of(stack.item, content);
        json!({"slot": slot, "item": content.id_text(stack.item), "name": name, "count": stack.count, "noted": stack.noted, "offers": offers})
    });
    json!({
        "type": "view",
        "tick": world.resource::<CurrentTick>(),
        "me": entity_json(world, character, screen_offers(world, character)),
        "inventory": inventory.collect::<Vec<_>>(),
        "entities": entities.collect::<Vec<_>>(),
    })
}

/// The actions offered by the open dialogue, menu, shop, bank or trade.
fn screen_offers(world: &World, character: EntityRef) -> Vec<Value> {
    let (content, mut offers) = (world.resource::<Content>(), Vec::new());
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
    for stack in character.get::<ShopScreen>().iter().flat_map(|it| &it.stock) {
        offers.push(offer(
            world,
            &format!("Buy {}", Item::name_of(stack.item, content)),
            ShopAction::Buy(stack.item, 1),
        ));
    }
    if let Some(bank) = character.get::<BankScreen>().and(character.get::<Bank>()) {
        offers.push(offer(world, "Deposit pack", BankAction::DepositCarried));
        offers.extend(bank.stacks().map(|it| {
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
    offers.extend(character.get::<OpenScreen>().map(|_| offer(world, "Close", CloseScreen)));
    offers
}
