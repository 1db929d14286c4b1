//! What content says about weapons, armour, ammunition and spells.

use std::{borrow::Cow, ops::Add};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_skills::prelude::*;

/// The most that content may give as a reach. The setting `longest_reach` caps it further.
pub(crate) const REACH_LIMIT: u8 = 32;

/// An attack's damage type, which selects both the attacker's accuracy bonus and the victim's defence bonus.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum DamageKind {
    /// A melee thrust.
    Stab,
    /// A melee cut.
    Slash,
    /// A melee blow.
    #[default]
    Crush,
    /// A shot or a thrown weapon.
    Ranged,
    /// A spell.
    Magic,
}

/// How a player fights, which decides a small bonus and the skills that are trained. The figures are in the setting
/// `combat`. A style that hits `Ranged` trains ranged instead, unless it is `Longrange`. All damage also trains
/// hitpoints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum Stance {
    /// Hits more often. Trains attack.
    Accurate,
    /// Hits harder. Trains strength.
    Aggressive,
    /// Is hit less often. Trains defence.
    Defensive,
    /// A small bonus to attack, strength and defence. Trains all three.
    Controlled,
    /// Attacks sooner, by 1 tick by default. Trains attack, or ranged with a ranged weapon.
    Rapid,
    /// Reaches further, by 2 tiles by default, and is hit less often. Trains ranged and defence.
    Longrange,
    /// The stance of casting a spell. Trains magic.
    Spell,
    /// The stance of casting a spell defensively. Trains magic and defence.
    DefensiveSpell,
}

/// A bonus for each damage kind, as in `(stab: 4, slash: 6)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DamageKindBonuses {
    /// For `Stab` attacks.
    pub stab: i16,
    /// For `Slash` attacks.
    pub slash: i16,
    /// For `Crush` attacks.
    pub crush: i16,
    /// For `Ranged` attacks.
    pub ranged: i16,
    /// For `Magic` attacks.
    pub magic: i16,
}

impl DamageKindBonuses {
    /// The bonus for `kind`.
    pub fn against(self, kind: DamageKind) -> i32 {
        [self.stab, self.slash, self.crush, self.ranged, self.magic][kind as usize].into()
    }
}

impl Add for DamageKindBonuses {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            stab: self.stab.saturating_add(other.stab),
            slash: self.slash.saturating_add(other.slash),
            crush: self.crush.saturating_add(other.crush),
            ranged: self.ranged.saturating_add(other.ranged),
            magic: self.magic.saturating_add(other.magic),
        }
    }
}

/// Combat bonuses, which an item adds while it is worn, or which a mob has of its own. Ammunition counts only with a
/// weapon that fires it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Bonuses {
    /// Adds to accuracy, by the damage kind of the attack.
    pub attack: DamageKindBonuses,
    /// Adds to defence, by the damage kind of the incoming attack.
    pub defence: DamageKindBonuses,
    /// Adds to melee damage.
    pub strength: i16,
    /// Adds to ranged damage.
    pub ranged_strength: i16,
    /// Adds to spell damage, in thousandths.
    pub magic_damage: i16,
    /// Makes prayer points last longer.
    pub prayer: i16,
}

impl Section for Bonuses {
    type Of = Item;
}

impl Add for Bonuses {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            attack: self.attack + other.attack,
            defence: self.defence + other.defence,
            strength: self.strength.saturating_add(other.strength),
            ranged_strength: self.ranged_strength.saturating_add(other.ranged_strength),
            magic_damage: self.magic_damage.saturating_add(other.magic_damage),
            prayer: self.prayer.saturating_add(other.prayer),
        }
    }
}

impl Bonuses {
    /// The sum over everything worn. Ammunition counts only with a weapon that fires it.
    pub fn of(equipment: &Equipment, content: &Content) -> Self {
        let is_loaded = ammunition_slot(equipment, content) == Some(EquipmentSlot::Ammunition);
        let counted = equipment
            .iter()
            .filter(|&(slot, _)| is_loaded || slot != EquipmentSlot::Ammunition.index());
        let bonuses = counted.filter_map(|(_, stack)| content.get::<Self>(stack.item).copied());
        bonuses.fold(Self::default(), Add::add)
    }
}

/// A family of weapons, such as swords. The one with the id `"unarmed"`, if any, is for empty hands.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct WeaponType {
    /// The ticks between attacks.
    pub interval: u32,
    /// How far it attacks, in tiles. The setting `combat.longest_reach` caps it. Default 1.
    #[serde(default = "default_reach")]
    pub reach: u8,
    /// The 1 to 8 fighting styles that a player chooses from.
    pub styles: Cow<'static, [FightingStyle]>,
    /// Whether the weapon itself is the ammunition.
    #[serde(default)]
    pub thrown: bool,
}

pub(crate) fn default_reach() -> u8 {
    1
}

/// One way to use a weapon.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FightingStyle {
    /// What players see it called.
    pub name: Cow<'static, str>,
    /// Decides the style's bonus and the skills that it trains.
    pub stance: Stance,
    /// Its damage kind, which may be any but `Magic`.
    pub hits: DamageKind,
}

impl ContentKind for WeaponType {
    const NAME: &str = "weapon type";
}

impl Section for WeaponType {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.at_least("interval", self.interval, 1);
        check.within("reach", self.reach, 1..=REACH_LIMIT);
        check.within("styles", self.styles.len(), 1..=8);
        if self.styles.iter().any(|style| style.hits == DamageKind::Magic) {
            check.fail("Magic", "magic comes from spells, which any weapon can cast");
        }
        for style in self.styles.iter() {
            check.translatable(&style.name);
            if matches!(style.stance, Stance::Spell | Stance::DefensiveSpell) {
                let stance = format!("{:?}", style.stance);
                check
                    .fail(&stance, format!("`{stance}` is a stance for casting, not for a weapon"));
            }
        }
    }
}

const fn bare_handed(name: &'static str, stance: Stance) -> FightingStyle {
    FightingStyle { name: Cow::Borrowed(name), stance, hits: DamageKind::Crush }
}

static FIST_STYLES: [FightingStyle; 3] = [
    bare_handed(translatable("Punch"), Stance::Accurate),
    bare_handed(translatable("Kick"), Stance::Aggressive),
    bare_handed(translatable("Block"), Stance::Defensive),
];
static FISTS: WeaponType =
    WeaponType { interval: 4, reach: 1, styles: Cow::Borrowed(&FIST_STYLES), thrown: false };

impl WeaponType {
    /// The type of what is wielded.
    pub fn of<'a>(equipment: &Equipment, content: &'a Content) -> &'a Self {
        let id = wielded(equipment, content).or_else(|| content.id("unarmed"));
        id.and_then(|id| content.get::<Self>(id)).unwrap_or(&FISTS)
    }

    /// The style with this number, or the last if there are fewer.
    pub fn style(&self, number: u8) -> &FightingStyle {
        self.styles.get(usize::from(number)).or(self.styles.last()).unwrap_or(&FIST_STYLES[0])
    }
}

/// The fields that make an item a weapon or ammunition.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct WeaponFields {
    /// Makes it a weapon of this type. It needs `equip: (slot: Weapon)`.
    weapon: Option<Id<WeaponType>>,
    /// Makes it ammunition for these weapon types. It needs `equip: (slot: Ammunition)`.
    ammunition_for: Vec<Id<WeaponType>>,
    /// The model that flies when it is shot or thrown.
    pub(crate) projectile: Option<Id<Model>>,
    /// Items that spells do not use up while this one is worn.
    pub(crate) supplies: Vec<Id<Item>>,
}

impl Section for WeaponFields {
    type Of = Item;

    fn check(&self, check: &mut Check) {
        let slot = check.sibling::<Equippable>().map(|it| it.slot);
        if self.weapon.is_some() && slot != Some(EquipmentSlot::Weapon) {
            check.fail("weapon", "a weapon needs `equip: (slot: Weapon)`");
        }
        if !self.ammunition_for.is_empty() && slot != Some(EquipmentSlot::Ammunition) {
            check.fail("ammunition_for", "ammunition needs `equip: (slot: Ammunition)`");
        }
    }
}

fn wielded(equipment: &Equipment, content: &Content) -> Option<Id<WeaponType>> {
    content.get::<WeaponFields>(equipment.worn(EquipmentSlot::Weapon)?.item)?.weapon
}

/// The slot from which the wielded weapon would shoot, if it has anything to shoot.
pub(crate) fn ammunition_slot(equipment: &Equipment, content: &Content) -> Option<EquipmentSlot> {
    let weapon = wielded(equipment, content)?;
    if content.get::<WeaponType>(weapon)?.thrown {
        return Some(EquipmentSlot::Weapon);
    }
    let ammunition =
        content.get::<WeaponFields>(equipment.worn(EquipmentSlot::Ammunition)?.item)?;
    ammunition.ammunition_for.contains(&weapon).then_some(EquipmentSlot::Ammunition)
}

/// The definition of an attack spell.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Spell {
    /// What players see it called.
    pub name: String,
    /// The magic level needed.
    pub level: u32,
    /// The most damage, before bonuses.
    pub max_hit: u16,
    /// The experience for each cast, hit or miss.
    pub xp: Xp,
    /// What a cast uses up.
    pub cost: Vec<Amount>,
    /// The ticks between casts. Default 5.
    #[serde(default = "default_spell_interval")]
    pub interval: u32,
    /// How far it can be cast, in tiles. The setting `combat.longest_reach` caps it. Default 10.
    #[serde(default = "default_spell_reach")]
    pub reach: u8,
    /// The model of the projectile.
    pub projectile: Option<Id<Model>>,
}

fn default_spell_interval() -> u32 {
    5
}

fn default_spell_reach() -> u8 {
    10
}

impl ContentKind for Spell {
    const NAME: &str = "spell";
}

impl Section for Spell {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.translatable(&self.name);
        check.at_least("interval", self.interval, 1);
        check.within("reach", self.reach, 1..=REACH_LIMIT);
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_section::<Bonuses>("bonuses")
        .declare_fields::<WeaponFields>()
        .declare_content::<WeaponType>("weapon_types")
        .declare_fields::<WeaponType>()
        .declare_content::<Spell>("spells")
        .declare_fields::<Spell>();
}
