//! The standard stats of combat.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{DeclareStats, StalePlayers, prelude::*};
use tickrealm_core::prelude::*;

use crate::{fighter::Fighter, prelude::*};

/// The stats for accuracy, in the order of [`DamageKind`].
pub(crate) const ATTACK_STATS: [&str; 5] =
    ["attack_stab", "attack_slash", "attack_crush", "attack_ranged", "attack_magic"];
pub(crate) const DEFENCE_STATS: [&str; 5] =
    ["defence_stab", "defence_slash", "defence_crush", "defence_ranged", "defence_magic"];
const MAX_HEALTH: &str = "max_health";

/// Each stat that is one of the [`Bonuses`].
const BONUSES: [(&str, &str, fn(&mut Bonuses) -> &mut i16); 14] = [
    (ATTACK_STATS[0], translatable("Stab attack"), |it| &mut it.attack.stab),
    (ATTACK_STATS[1], translatable("Slash attack"), |it| &mut it.attack.slash),
    (ATTACK_STATS[2], translatable("Crush attack"), |it| &mut it.attack.crush),
    (ATTACK_STATS[3], translatable("Ranged attack"), |it| &mut it.attack.ranged),
    (ATTACK_STATS[4], translatable("Magic attack"), |it| &mut it.attack.magic),
    (DEFENCE_STATS[0], translatable("Stab defence"), |it| &mut it.defence.stab),
    (DEFENCE_STATS[1], translatable("Slash defence"), |it| &mut it.defence.slash),
    (DEFENCE_STATS[2], translatable("Crush defence"), |it| &mut it.defence.crush),
    (DEFENCE_STATS[3], translatable("Ranged defence"), |it| &mut it.defence.ranged),
    (DEFENCE_STATS[4], translatable("Magic defence"), |it| &mut it.defence.magic),
    ("strength", translatable("Melee strength"), |it| &mut it.strength),
    ("ranged_strength", translatable("Ranged strength"), |it| &mut it.ranged_strength),
    ("magic_damage", translatable("Magic damage"), |it| &mut it.magic_damage),
    ("prayer", translatable("Prayer bonus"), |it| &mut it.prayer),
];

impl Bonuses {
    /// The bonus that is the standard stat `id`, if one is.
    pub fn stat_mut(&mut self, id: &str) -> Option<&mut i16> {
        BONUSES.iter().find(|it| it.0 == id).map(|it| it.2(self))
    }
}

pub(crate) fn plugin(app: &mut App) {
    for (id, name, _) in BONUSES {
        app.declare_stat(id, name, false);
    }
    app.declare_stat("accuracy", translatable("Accuracy"), true)
        .declare_stat("attack_speed", translatable("Attack speed"), true)
        .declare_stat("damage_dealt", translatable("Damage dealt"), true)
        .declare_stat("damage_taken", translatable("Damage taken"), true)
        .declare_stat("healing_taken", translatable("Healing taken"), true)
        .declare_stat(MAX_HEALTH, translatable("Extra health"), false)
        .declare_stat("least_health", translatable("Protected health"), false)
        .declare_stat("notice_range", translatable("Noticed from"), false)
        .declare_state::<ExtraHealth>("combat.extra_health")
        .declare_innate_stats(|scope, id| {
            Fighter::new(scope.subject(), scope.world())
                .bonuses()
                .stat_mut(id)
                .map_or(0.0, |it| f64::from(*it))
        })
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "combat.max_health",
                "Adds the stat `max_health` to players' health.",
            )
            .priority(110),
            apply_max_health,
        );
}

/// How much of a player's `Health::max` comes from the stat.
#[derive(Component, Serialize, Deserialize)]
pub(crate) struct ExtraHealth(pub(crate) i32);

/// More room for health heals nobody, or putting gear on and off would.
fn apply_max_health(world: &mut World, raised: &mut QueryState<Entity, With<ExtraHealth>>) {
    let players = match Stat::is_in_use(world, MAX_HEALTH) {
        true => StalePlayers::find(world),
        // A reload may have removed the last modifier.
        false => raised.iter(world).collect(),
    };
    for &player in players.iter() {
        let wanted = Scope::new(world, world.entity(player)).stat(MAX_HEALTH) as i32;
        let mut player = world.entity_mut(player);
        let applied = player.get::<ExtraHealth>().map_or(0, |it| it.0);
        let Some(mut health) = player.get_mut::<Health>() else { continue };
        let own = health.max.saturating_sub_signed(applied);
        let max = own.saturating_add_signed(wanted).max(1);
        health.set_if_neq(Health { current: health.current.min(max), max });
        match max.wrapping_sub(own).cast_signed() {
            extra if extra == applied => {}
            0 => _ = player.remove::<ExtraHealth>(),
            extra => _ = player.insert(ExtraHealth(extra)),
        }
    }
}
