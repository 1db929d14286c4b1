//! The small pictures of skills, spells, prayers, statuses and abilities.

use std::marker::PhantomData;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_combat::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::Item;

use crate::prelude::*;

/// How something is pictured in the HUD, as in `(model: "icon_health")` or `(item: "bronze_axe")`.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Icon {
    /// The background, for a status or an ability.
    pub color: Option<Rgb>,
    /// A model to draw.
    pub model: Option<Id<Model>>,
    /// An item to draw, if there is no model.
    pub item: Option<Id<Item>>,
}

impl Icon {
    /// What is drawn, if it names a model or an item.
    pub fn look(self, content: &Content) -> Option<Look> {
        self.model.map(Look::of).or(self.item.map(|it| ItemLook::of(it, content)))
    }

    /// What is drawn for a skill, a spell or a prayer, if it has an `icon`.
    pub fn look_of<K: ContentKind>(id: Id<K>, content: &Content) -> Option<Look> {
        content.get::<IconOf<K>>(id)?.icon.look(content)
    }
}

/// Its picture in the HUD.
#[derive(Deserialize)]
#[serde(transparent, bound = "")]
struct IconOf<K> {
    icon: Icon,
    #[serde(skip)]
    kind: PhantomData<fn() -> K>,
}

impl<K: ContentKind> Section for IconOf<K> {
    type Of = K;
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_section::<IconOf<Skill>>("icon")
        .declare_section::<IconOf<Spell>>("icon")
        .declare_section::<IconOf<Prayer>>("icon")
        .declare_standard_content("the standard icons", include_str!("icons.ron"));
}
