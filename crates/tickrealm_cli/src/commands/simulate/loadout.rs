//! The levels, gear, food, statuses and abilities of the simulated character.

use std::sync::Arc;

use bevy::prelude::EntityRef;
use tickrealm::{
    mechanics::{AbilityBar, Aim, Casting, Cooldowns},
    prelude::*,
};

use crate::commands::Result;

const CONSUME: &str = "combat.consume";

/// How it differs from a new character.
#[derive(clap::Args)]
pub(super) struct Loadout {
    /// The level in one skill, or in all; may be repeated [default: a new character's]
    #[arg(long = "level", value_name = "[SKILL=]LEVEL")]
    levels: Vec<String>,
    /// Something to wear or wield; may be repeated
    #[arg(long = "wear", value_name = "ITEM[=COUNT]")]
    worn: Vec<String>,
    /// Something to carry, such as a tool, bait or runes; may be repeated
    #[arg(long = "carry", value_name = "ITEM[=COUNT]")]
    carried: Vec<String>,
    /// Food for each fight, eaten at half health or less
    #[arg(long = "eat", value_name = "ITEM[=COUNT]")]
    food: Option<String>,
    /// Which of the weapon's styles [default: 1]
    #[arg(long, value_name = "NUMBER", value_parser = clap::value_parser!(u8).range(1..))]
    style: Option<u8>,
    /// A spell to attack with
    #[arg(long, value_name = "ID", conflicts_with = "style")]
    spell: Option<String>,
    /// A status that the character has at the start of each round; may be repeated
    #[arg(long = "status", value_name = "ID[=STACKS]")]
    statuses: Vec<String>,
    /// An ability to use in fights whenever it is ready and affordable; may be repeated
    #[arg(long = "use", value_name = "ID")]
    abilities: Vec<String>,
}

impl Loadout {
    /// Gives the character this loadout. Returns its food, if there is any.
    pub(super) fn apply(&self, game: &mut Harness, player: TestClient) -> Result<Option<Id<Item>>> {
        let content = game.server().resource::<Content>().clone();
        self.set_levels(game, player, &content)?;
        for text in &self.worn {
            let item = give(game, player, text, &content)?;
            if content.get::<Equippable>(item).is_none() {
                return Err(format!("`{text}` has no `equip`, so it cannot be worn").into());
            }
            let wear = use_carried(game, player, item, "items.equip");
            act_or_fail(game, player, wear.ok_or("it was not given")?, text)?;
        }
        for text in &self.carried {
            give(game, player, text, &content)?;
        }
        if let Some(style) = self.style {
            act_or_fail(game, player, CombatAction::Style(style - 1), "--style")?;
        }
        if let Some(spell) = &self.spell {
            act_or_fail(game, player, CombatAction::Cast(Some(content.find(spell)?)), spell)?;
        }
        let Some(text) = &self.food else { return Ok(None) };
        let food = give(game, player, text, &content)?;
        let offers = game.server().resource::<ItemVerbs>().offers(Stack::new(food, 1), &content);
        if offers.iter().all(|it| it.verb != CONSUME) {
            return Err(format!("`{text}` has no `consume`, so it cannot be eaten").into());
        }
        Ok(Some(food))
    }

    /// The effects that give the character its statuses.
    pub(super) fn statuses(&self, content: &Content) -> Result<Vec<Arc<dyn Effect>>> {
        let effect = |text: &String| {
            let (id, stacks) = text.rsplit_once('=').unwrap_or((text, "1"));
            content.find::<Status>(id)?;
            Ok(content.effect("AddStatus", &[id.into(), number(stacks, u32::MAX, text)?.into()])?)
        };
        self.statuses.iter().map(effect).collect()
    }

    /// The abilities to use, each of which must be on the character's bar.
    pub(super) fn abilities(
        &self,
        character: EntityRef,
        content: &Content,
    ) -> Result<Vec<Id<Ability>>> {
        let find = |text: &String| {
            let id = content.find::<Ability>(text)?;
            if !character
                .get::<AbilityBar>()
                .is_some_and(|bar| bar.iter().any(|it| it.ability == id))
            {
                return Err(
                    format!("`{text}` is not on this character's bar; see its `on_bar`").into()
                );
            }
            Ok(id)
        };
        self.abilities.iter().map(find).collect()
    }

    fn set_levels(&self, game: &mut Harness, player: TestClient, content: &Content) -> Result {
        let highest = game.server().resource::<SkillSettings>().highest_level;
        let mut levels = game.character(player).get::<Levels>().cloned().unwrap_or_default();
        // A level for one skill overrides a level for all skills, whichever is given first.
        let (single, general): (Vec<_>, Vec<_>) =
            self.levels.iter().partition(|it| it.contains('='));
        for text in general.into_iter().chain(single) {
            let (skills, level) = match text.rsplit_once('=') {
                Some((skill, level)) => (vec![content.find(skill)?], level),
                None => (content.iter::<SkillInfo>().map(|it| it.0).collect(), text.as_str()),
            };
            let level = Level::new(number(level, highest, text)?);
            skills.into_iter().for_each(|skill| levels.set(skill, level));
        }
        game.character(player).insert(levels);
        Ok(())
    }
}

/// Has the character eat one `food`, if it has any left.
pub(super) fn eat(game: &mut Harness, player: TestClient, food: Id<Item>) {
    if let Some(action) = use_carried(game, player, food, CONSUME) {
        game.act(player, action);
    }
}

/// Has the character use the first of `abilities` that is ready and that it can afford, on `foe` if that takes aiming.
pub(super) fn use_ability(
    game: &mut Harness,
    player: TestClient,
    abilities: &[Id<Ability>],
    foe: EntityId,
) {
    let (me, now) = (game.replica(player), game.now().0);
    let is_possible = |&&id: &&Id<Ability>| {
        me.get::<AbilityBar>()
            .is_some_and(|bar| bar.iter().any(|it| it.ability == id && it.is_affordable))
            && me.get::<Cooldowns>().and_then(|it| it.get(&id)).is_none_or(|it| it.until <= now + 1)
    };
    let Some(&id) = abilities.iter().find(is_possible).filter(|_| !me.contains::<Casting>()) else {
        return;
    };
    let world = game.server();
    let tile = world.resource::<EntityIndex>().get(foe).and_then(|it| world.get::<Position>(it));
    let target = match world.resource::<Content>().get::<Ability>(id).map(Ability::aim) {
        Some(Aim::Enemy | Aim::Thing) => AbilityTarget::Entity(foe),
        Some(Aim::Tile) => tile.map_or(AbilityTarget::None, |at| AbilityTarget::Tile(at.tile())),
        _ => AbilityTarget::None,
    };
    game.act(player, UseAbility::new(id, target));
}

fn number(text: &str, most: u32, within: &str) -> Result<u32> {
    let number = text.parse().ok().filter(|it| (1..=most).contains(it));
    Ok(number.ok_or_else(|| format!("`{within}` needs a whole number from 1 to {most}"))?)
}

fn give(game: &mut Harness, player: TestClient, text: &str, content: &Content) -> Result<Id<Item>> {
    let (item, count) = text.rsplit_once('=').unwrap_or((text, "1"));
    let stack = Stack::new(content.find(item)?, number(count, Stack::MAX, text)?);
    let bag = Inventory::of(game.character(player).id());
    let given =
        game.server_mut().transact(|items| items.produce(Cause::new("simulation"), bag, stack));
    given.map_err(|refusal| format!("{text}: {refusal}"))?;
    Ok(stack.item)
}

fn use_carried(
    game: &mut Harness,
    player: TestClient,
    item: Id<Item>,
    verb: &'static str,
) -> Option<UseItem> {
    let slot = game.character(player).get::<Inventory>()?.find(Stack::new(item, 1))?;
    Some(UseItem::new(InventoryItem { slot, item }, verb))
}

/// Sends an action as a player would. If it is refused, the error holds the game's notice.
fn act_or_fail(
    game: &mut Harness,
    player: TestClient,
    action: impl serde::Serialize + Send + 'static,
    about: &str,
) -> Result {
    game.act(player, action);
    game.tick();
    if game.messages::<ActionAnswered>(player).iter().any(|it| !it.accepted) {
        return Err(format!("{about}: {}", game.last_notice(player)).into());
    }
    Ok(())
}
