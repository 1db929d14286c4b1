//! Abilities: things that a player or a mob does on purpose, with a cost, a cooldown, a cast time and an aim.

mod bar;
mod casting;
mod cooldown;
mod mobs;
mod offers;
mod order;
mod warning;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_art::Icon;
use tickrealm_content::{ContentText, Review, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;

pub use self::{
    bar::{AbilityBar, AbilityTarget, BarEntry, UseAbility},
    casting::Casting,
    cooldown::{Cooldown, Cooldowns},
    warning::GroundWarning,
};

const MAX_RANGE: u8 = 32;

/// What players can know of the definition of an ability.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Ability {
    /// What players see it called, on the bar and in menus.
    pub name: String,
    /// The text of its tooltip.
    #[serde(default)]
    pub description: String,
    /// Its picture. With no model or item, it shows the first letters of its name.
    #[serde(default)]
    pub icon: Icon,
    /// Abilities with a lower number come first, on the bar and in menus.
    #[serde(default)]
    pub order: i32,
    /// What it is aimed at. The default is `Item` if it has both `using` and `on_items`, `Thing` if it otherwise has
    /// `using` or `on_things`, and `Me` in any other case.
    aim: Option<Aim>,
    /// The blueprints whose menus offer it, under its name. With `"player"` it is in the menu of other players. A menu
    /// has room for four abilities.
    #[serde(default)]
    on_things: Vec<Id<Blueprint>>,
    /// The items whose menus offer it. A menu has room for four abilities.
    #[serde(default)]
    on_items: Vec<Id<Item>>,
    /// Using one of these items on something starts the ability. `on_things` or `on_items` then says what the item can
    /// be used on, and adds nothing to menus.
    #[serde(default)]
    using: Vec<Id<Item>>,
    /// Names of your own for groups of abilities. A veto or a status that forbids `"ability.fire"` forbids each ability
    /// with the tag `"fire"`.
    #[serde(default)]
    tags: Vec<String>,
}

/// What an ability is aimed at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum Aim {
    /// Nothing. It takes effect where its user stands.
    Me,
    /// A fighter whom its user may attack.
    Enemy,
    /// Its user, or a fighter on their side. All players and their summons are one side.
    Friend,
    /// Any entity.
    Thing,
    /// A tile.
    Tile,
    /// An item in its user's inventory.
    Item,
}

impl Ability {
    /// What it is aimed at.
    pub fn aim(&self) -> Aim {
        self.aim.unwrap_or(match (&self.using[..], &self.on_items[..], &self.on_things[..]) {
            ([], _, []) => Aim::Me,
            ([_, ..], [_, ..], _) => Aim::Item,
            _ => Aim::Thing,
        })
    }

    /// The names under which guards are asked about it.
    pub(crate) fn guard_names<'a>(
        &'a self,
        id: Id<Self>,
        content: &'a Content,
    ) -> impl Iterator<Item = String> {
        let names =
            std::iter::once(content.id_text(id)).chain(self.tags.iter().map(String::as_str));
        names.map(|name| format!("ability.{name}"))
    }
}

impl ContentKind for Ability {
    const NAME: &str = "ability";
}

impl Section for Ability {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.translatable(&self.name);
        check.translatable(&self.description);
        let aim = self.aim();
        let item_aim = if self.using.is_empty() { Aim::Me } else { Aim::Item };
        if !self.on_things.is_empty() && !aim.is_at_entity() {
            check.fail("on_things", "with `on_things`, `aim` must be `Thing`, `Enemy` or `Friend`");
        } else if !self.on_items.is_empty() && aim != item_aim {
            check.fail("on_items", format!("with `on_items`, `aim` must be `{item_aim:?}` here"));
            check.suggest("to aim an item at something, list it under `using`");
        } else if !self.using.is_empty() && matches!(aim, Aim::Me | Aim::Tile) {
            check.fail("using", "with `using`, `aim` must be an entity or an item");
        }
        offers::check_menus(self, check);
    }
}

impl Aim {
    /// Whether it is aimed at an entity.
    pub fn is_at_entity(self) -> bool {
        matches!(self, Self::Enemy | Self::Friend | Self::Thing)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AbilityRules {
    /// It is on the ability bar of each player for whom these conditions hold, so `[]` gives it to everyone. Without
    /// this field, it is on nobody's bar.
    on_bar: Option<Conditions>,
    /// It can be used only while these conditions hold for its user.
    when: Conditions,
    /// The reason that a player is given when `when` does not hold.
    says: Option<ContentText>,
    /// Effects that pay for it, such as `Spend` and `TakeItem`. If they would refuse, it does not start. They are
    /// carried out when the cast ends.
    cost: Effects,
    /// How far it reaches, from 1 to 32 tiles. It needs a line of sight, and a player walks into range of an entity.
    /// The default is 10 with `aim: Tile`, or else the weapon's range with `attack`. In any other case the user must
    /// stand beside the target.
    range: Option<u8>,
    /// The ticks until it takes effect, as a formula. Without it, it takes effect at once.
    cast: Formula<u32>,
    /// The ticks from when it takes effect until it can be used again, as a formula. Without it, there is no wait.
    cooldown: Formula<u32>,
    /// A name of your own. Using an ability starts its cooldown for all abilities with the same group.
    cooldown_group: Option<String>,
    /// Whether it takes the place of an attack. It waits until the user's next attack is due, and the fight then goes
    /// on.
    attack: bool,
    /// Whether it is used on its target again and again, until the player does something else. It must be aimed at an
    /// entity.
    repeats: bool,
    /// The radius of a square that marks the aimed tile during the cast, from 0 to 32 tiles. Everyone sees the mark,
    /// and the ability lands there even if its target has moved. It needs a `cast`.
    warning: Option<u8>,
    /// Effects that happen as the cast starts. If they refuse, it does not start.
    on_start: Effects,
    /// Effects that happen as the cast ends, with the user as their subject. They happen together with the `cost`, or
    /// neither does.
    then: Effects,
}

impl Section for AbilityRules {
    type Of = Ability;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        check.within("range", self.range.unwrap_or(1), 1..=MAX_RANGE);
        check.within("warning", self.warning.unwrap_or(0), 0..=MAX_RANGE);
        self.says.iter().for_each(|text| text.check(check));
        if self.warning.is_some() && self.cast.fixed() == Some(0) {
            check.fail("warning", "a `warning` shows during the `cast`, and this has none");
            check.suggest("add one, such as `cast: 3`");
        }
        if self.repeats && check.sibling::<Ability>().is_some_and(|it| !it.aim().is_at_entity()) {
            check.fail("repeats", "only an ability that is aimed at an entity repeats");
        }
    }
}

fn review_abilities(review: &mut Review) {
    let (content, uses) = (review.content(), review.mentions("UseAbility"));
    for (id, ability) in content.iter::<Ability>() {
        let name = content.id_text(id);
        let is_used = !(ability.on_things.is_empty()
            && ability.on_items.is_empty()
            && ability.using.is_empty())
            || content.get::<AbilityRules>(id).is_some_and(|it| it.on_bar.is_some())
            || content.iter::<mobs::MobAbilities>().any(|it| it.1.0.contains(&id))
            || uses.iter().any(|it| it.may_name(name));
        if !is_used {
            let help = "give it `on_bar: []`, or list it in a mob's `abilities`";
            review.report(
                review.place(id, &[]),
                format!("nobody can use the ability `{name}`"),
                help,
            );
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_content::<Ability>("abilities")
        .declare_fields::<Ability>()
        .declare_fields::<AbilityRules>()
        // Event `ability`: the subject used an ability. The target is what it was aimed at, and `ability` is its id.
        .declare_event("ability", &["ability"])
        .declare_review("abilities", review_abilities)
        .add_plugins((
            bar::plugin,
            casting::plugin,
            cooldown::plugin,
            mobs::plugin,
            offers::plugin,
            order::plugin,
            warning::plugin,
        ));
}
