use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

/// The rules of fighting in a region. Outside all regions, fights are one on one and against mobs only.
///
/// As a component, it holds for that fighter in place of the rules of their regions. It is not saved.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
#[serde(default)]
#[non_exhaustive]
pub struct CombatZone {
    /// Nobody attacks or is attacked here, and a hit that is on its way does not land. It overrules `multi_combat` and
    /// `player_combat`.
    pub safe: bool,
    /// Several attackers may fight one victim at once.
    pub multi_combat: bool,
    /// Players may attack each other while both are in such a region, and aggressive mobs attack players of any level.
    /// A player who dies here leaves their items on the ground, not in a headstone.
    pub player_combat: bool,
    /// A player who dies here keeps all their items, and attacking a player here gives no skull. A skull that they
    /// already had stays.
    pub safe_death: bool,
}

impl Section for CombatZone {
    type Of = Region;
}

impl CombatZone {
    /// The rules where `entity` is: those of all its regions together.
    pub fn around(entity: EntityRef, content: &Content) -> Self {
        if let Some(&own) = entity.get() {
            return own;
        }
        let mut sum = Self::default();
        let Some(at) = entity.get::<Position>() else { return sum };
        for zone in Region::all_at(content, at.tile()).filter_map(|(id, _)| content.get::<Self>(id))
        {
            sum.safe |= zone.safe;
            sum.multi_combat |= zone.multi_combat;
            sum.player_combat |= zone.player_combat;
            sum.safe_death |= zone.safe_death;
        }
        sum.player_combat &= !sum.safe;
        sum
    }
}

/// Fighters with the same number may all attack one victim, even outside multi-combat zones. It is not saved.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component)]
pub struct Allies(pub u64);

pub(crate) fn plugin(app: &mut App) {
    app.declare_fields::<CombatZone>()
        .replicate::<CombatZone>("combat.zone", Audience::Everyone)
        .declare_guard("combat.no_reclaiming", forbid_reclaiming);
}

/// Held items take no room and survive death, so they would be a second pack at no risk.
fn forbid_reclaiming(world: &World, deed: GuardContext) -> Verdict {
    let is_at_risk =
        || CombatZone::around(world.entity(deed.actor), world.resource()).player_combat;
    match deed.name == "items.reclaim" && is_at_risk() {
        true => Err(Refusal::new("You cannot reclaim items where players may fight.")),
        false => Ok(()),
    }
}
