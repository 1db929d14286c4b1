//! What the HUD calls things that several panels show.

use tickrealm_combat::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_tiles::prelude::*;

/// Each kind of damage, with the names of its attack bonus and its defence bonus.
pub(crate) const DAMAGE_KINDS: [(DamageKind, &str, &str); 5] = [
    (DamageKind::Stab, translatable("Stab attack"), translatable("Stab defence")),
    (DamageKind::Slash, translatable("Slash attack"), translatable("Slash defence")),
    (DamageKind::Crush, translatable("Crush attack"), translatable("Crush defence")),
    (DamageKind::Ranged, translatable("Ranged attack"), translatable("Ranged defence")),
    (DamageKind::Magic, translatable("Magic attack"), translatable("Magic defence")),
];

pub(crate) fn damage_kind(kind: DamageKind) -> Phrase {
    match kind {
        DamageKind::Stab => phrase!("damage" => "Stab"),
        DamageKind::Slash => phrase!("damage" => "Slash"),
        DamageKind::Crush => phrase!("damage" => "Crush"),
        DamageKind::Ranged => phrase!("damage" => "Ranged"),
        DamageKind::Magic => phrase!("damage" => "Magic"),
        _ => phrase!("Other"),
    }
}

pub(crate) fn all_bonuses(bonuses: &Bonuses) -> Vec<(Phrase, i32)> {
    let attack = DAMAGE_KINDS.map(|(kind, name, _)| (phrase!(name), bonuses.attack.against(kind)));
    let defence =
        DAMAGE_KINDS.map(|(kind, _, name)| (phrase!(name), bonuses.defence.against(kind)));
    attack.into_iter().chain(defence).chain(other_bonuses(bonuses)).collect()
}

/// The bonuses that do not depend on a kind of damage.
pub(crate) fn other_bonuses(bonuses: &Bonuses) -> [(Phrase, i32); 4] {
    [
        (phrase!("Strength"), bonuses.strength),
        (phrase!("Ranged strength"), bonuses.ranged_strength),
        (phrase!("Magic damage %"), bonuses.magic_damage / 10),
        (phrase!("Prayer"), bonuses.prayer),
    ]
    .map(|(name, bonus)| (name, bonus.into()))
}

/// The item of `stack`, and whether it is a note.
pub(crate) fn item(stack: Stack, content: &Content) -> Phrase {
    let name = phrase!(Item::name_of(stack.item, content));
    if stack.noted { phrase!("{item} (note)", item = name) } else { name }
}

pub(crate) fn counted(stack: Stack, content: &Content) -> Phrase {
    phrase!("{item} × {count}", item = item(stack, content), count = stack.count)
}

pub(crate) fn requirement(skill: Id<Skill>, level: u32, content: &Content) -> Phrase {
    let skill = phrase!(SkillInfo::name_of(skill, content));
    phrase!("Needs level {level} {skill}", level = level, skill = skill)
}

/// How far `to` is, and which way.
pub(crate) fn directions(from: Tile, to: Tile) -> Phrase {
    let eighths =
        ((to.x - from.x) as f32).atan2((to.z - from.z) as f32) / std::f32::consts::FRAC_PI_4;
    let way = match (eighths.round() as i32).rem_euclid(8) {
        0 => phrase!("north"),
        1 => phrase!("north-east"),
        2 => phrase!("east"),
        3 => phrase!("south-east"),
        4 => phrase!("south"),
        5 => phrase!("south-west"),
        6 => phrase!("west"),
        _ => phrase!("north-west"),
    };
    phrase!("{count} tile {way}" | "{count} tiles {way}", count = from.distance(to), way = way)
}

/// `fraction` in whole percent.
pub(crate) fn percent(fraction: f32) -> Phrase {
    phrase!("{percent}%", percent = (fraction * 100.0).round() as u32)
}
