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
    /// What players are told that it does.
    #[serde(default)]
    pub description: String,
    /// How it is pictured.
    #[serde(default)]
    pub icon: Icon,
    /// Lower comes first on the bar.
    #[serde(default)]
    pub order: i32,
    aim: Option<Aim>,
    /// The blueprints in whose menu it is.
    #[serde(default)]
    on_things: Vec<Id<Blueprint>>,
    /// The items in whose menu it is.
    #[serde(default)]
    on_items: Vec<Id<Item>>,
    /// Using one of these on something sets it off. The two fields above then only say on what.
    #[serde(default)]
    using: Vec<Id<Item>>,
    #[serde(default)]
    tags: Vec<String>,
}

/// What an ability is aimed at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum Aim {
    /// Nothing: it is just used.
    Me,
    /// A fighter whom its user may attack.
    Enemy,
    /// Its user, or a fighter on their side.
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
    /// It is on the bar of each player for whom these hold.
    on_bar: Option<Conditions>,
    when: Conditions,
    /// The refusal when `when` does not hold.
    says: Option<ContentText>,
    cost: Effects,
    range: Option<u8>,
    cast: Formula<u32>,
    cooldown: Formula<u32>,
    cooldown_group: Option<String>,
    /// It takes the place of an attack.
    attack: bool,
    repeats: bool,
    /// The radius of the warning that marks the aimed tile during the cast.
    warning: Option<u8>,
    on_start: Effects,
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
