//! The places on the body where things are worn.

use std::sync::LazyLock;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

/// Where on the body something is worn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EquipmentSlot {
    /// For helmets and hats.
    Head,
    /// For capes.
    Cape,
    /// For amulets.
    Neck,
    /// The main hand.
    Weapon,
    /// For body armour and shirts.
    Body,
    /// The off hand, which a two-handed weapon keeps empty.
    Shield,
    /// For leg armour and trousers.
    Legs,
    /// For gloves.
    Hands,
    /// For boots.
    Feet,
    /// For rings.
    Ring,
    /// For what a ranged weapon fires.
    Ammunition,
    /// A slot that the game defines under `slots`, as in `Custom("belt")`.
    Custom(Id<SlotInfo>),
}

/// The standard slots in the order in which they are saved, each with its id, its name and its order on screen.
const STANDARD: [(EquipmentSlot, &str, &str, i32); 11] = [
    (EquipmentSlot::Head, "head", translatable("Head"), 10),
    (EquipmentSlot::Cape, "cape", translatable("Cape"), 20),
    (EquipmentSlot::Neck, "neck", translatable("Neck"), 30),
    (EquipmentSlot::Weapon, "weapon", translatable("Weapon"), 50),
    (EquipmentSlot::Body, "body", translatable("Body"), 60),
    (EquipmentSlot::Shield, "shield", translatable("Shield"), 70),
    (EquipmentSlot::Legs, "legs", translatable("Legs"), 100),
    (EquipmentSlot::Hands, "hands", translatable("Hands"), 90),
    (EquipmentSlot::Feet, "feet", translatable("Feet"), 110),
    (EquipmentSlot::Ring, "ring", translatable("Ring"), 80),
    (EquipmentSlot::Ammunition, "ammunition", translatable("Ammo"), 40),
];

impl EquipmentSlot {
    pub(crate) const STANDARD_COUNT: usize = STANDARD.len();

    /// Its place in the container of [`Equipment`](crate::Equipment). That of a custom slot may differ from one
    /// launch to the next.
    #[inline]
    pub fn index(self) -> usize {
        match self {
            Self::Custom(id) => Self::STANDARD_COUNT + id.index(),
            standard => STANDARD.iter().position(|it| it.0 == standard).unwrap_or_default(),
        }
    }

    /// The slots that players are shown, in order, each with its name.
    pub fn shown(content: &Content) -> Vec<(Self, &str)> {
        let mut slots: Vec<_> = content.iter::<SlotInfo>().filter(|it| !it.1.hidden).collect();
        let place = |id, info: &SlotInfo| info.order.or(standard(id, content).map(|it| it.3));
        slots.sort_by_key(|&(id, info)| place(id, info).unwrap_or(i32::MAX));
        let slot = |id| standard(id, content).map_or(Self::Custom(id), |it| it.0);
        slots.into_iter().map(|(id, info)| (slot(id), info.name.as_str())).collect()
    }

    /// Reports a slot that no player could take an item out of.
    pub(crate) fn check(self, check: &mut Check) {
        let content = check.content();
        let id = match self {
            Self::Custom(id) => Some(id),
            _ => content.id(STANDARD[self.index()].1),
        };
        if let Some((slot, ..)) = id.and_then(|id| standard(id, content)).filter(|it| it.0 != self)
        {
            check.fail("Custom", "this is a standard slot");
            check.suggest(format!("write `{slot:?}`"));
        } else if id.and_then(|id| content.get::<SlotInfo>(id)).is_some_and(|it| it.hidden) {
            check.fail("slot", "this slot is `hidden`");
        }
    }
}

fn standard(
    id: Id<SlotInfo>,
    content: &Content,
) -> Option<(EquipmentSlot, &'static str, &'static str, i32)> {
    STANDARD.into_iter().find(|it| it.1 == content.id_text(id))
}

/// The definition of an [`EquipmentSlot`].
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct SlotInfo {
    /// What players see it called.
    pub name: String,
    /// Lower comes first in the Gear tab. The standard slots have 10 to 110. Without it, a standard slot keeps its
    /// place and a new slot comes last.
    order: Option<i32>,
    /// Hides a standard slot that the game has no use for. No item may name a hidden slot.
    #[serde(default)]
    hidden: bool,
}

impl ContentKind for SlotInfo {
    const NAME: &str = "slot";
}

impl Section for SlotInfo {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.translatable(&self.name);
    }
}

pub(crate) fn plugin(app: &mut App) {
    static STANDARD_RON: LazyLock<String> = LazyLock::new(|| {
        let slots = STANDARD.map(|(_, id, name, _)| format!("{id:?}: (name: {name:?}),"));
        format!("(slots: {{{}}})", slots.concat())
    });
    app.declare_content::<SlotInfo>("slots")
        .declare_fields::<SlotInfo>()
        .declare_standard_content("the standard slots", &STANDARD_RON);
}
