//! Fighting styles, prayers and spells.

use bevy::prelude::*;
use bevy_egui::egui::Ui;
use tickrealm_combat::{formulas, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;

use crate::{
    prelude::*,
    theme::*,
    widgets::{list_amounts, row},
};

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::tab("ui.combat", "Offers the weapon's styles.", "Fight").order(-30),
        show_styles,
    )
    .declare_panel(
        Panel::tab("ui.prayers", "Turns prayers on and off.", "Prayer").order(-20),
        show_prayers,
    )
    .declare_panel(
        Panel::tab("ui.spells", "Shows the spell book.", "Magic").order(-10),
        show_spells,
    );
}

fn show_styles(ui: &mut Ui, hud: &mut Hud, options: &CombatOptions) {
    let Some(equipment) = hud.player.get::<Equipment>() else { return };
    let weapon = WeaponType::of(equipment, hud.content);
    ui.label(heading(
        equipment.worn(Slot::Weapon).map_or("Unarmed", |it| Item::name_of(it.item, hud.content)),
    ));
    let level = hud.player.get::<CombatLevel>().map_or(0, |level| level.0);
    let seconds = hud.world.resource::<Clocks>().tick().as_secs_f32() * weapon.interval as f32;
    ui.label(caption(format!("Combat level {level}. Attacks every {seconds:.1} s.")));
    ui.separator();
    for (number, style) in (0..).zip(weapon.styles.iter()) {
        let is_chosen = options.spell.is_none() && std::ptr::eq(style, weapon.style(options.style));
        let button =
            row(ui, &style.name, format!("{:?}, {:?}", style.stance, style.hits), is_chosen, true);
        if button.on_hover_text(style_tooltip(style.stance, style.hits)).clicked() {
            hud.act(CombatAction::Style(number));
        }
    }
    ui.separator();
    let mut retaliates = options.retaliates;
    if ui.checkbox(&mut retaliates, "Hit back when attacked").changed() {
        hud.act(CombatAction::Retaliate(retaliates));
    }
}

fn style_tooltip(stance: Stance, kind: DamageKind) -> &'static str {
    match (stance, kind) {
        (Stance::Rapid, DamageKind::Ranged) => "Shoots sooner. Trains ranged.",
        (Stance::Longrange, _) => "Shoots further. Trains ranged and defence.",
        (_, DamageKind::Ranged) => "Shoots truer. Trains ranged.",
        (Stance::Rapid, _) => "Strikes sooner. Trains attack.",
        (Stance::Aggressive, _) => "Hits harder. Trains strength.",
        (Stance::Defensive, _) => "Takes fewer hits. Trains defence.",
        (Stance::Controlled, _) => "Trains attack, strength and defence alike.",
        _ => "Hits more often. Trains attack.",
    }
}

fn show_prayers(ui: &mut Ui, hud: &mut Hud, active: &ActivePrayers) {
    let level = hud.level(hud.world.resource::<CombatSettings>().skills.prayer);
    let bonus = hud.player.get().map_or(0, |worn| Bonuses::of(worn, hud.content).prayer);
    let tick = hud.world.resource::<Clocks>().tick();
    let resistance = hud.world.resource::<CombatSettings>().prayer_resistance;
    ui.label(caption(
        match formulas::prayer_ticks(
            level.current,
            bonus.into(),
            active.drain(hud.content),
            resistance,
        ) {
            Some(ticks) => {
                format!("Your points will last about {} s.", tick.saturating_mul(ticks).as_secs())
            }
            None => "Prayers use up points. An altar refills them.".to_owned(),
        },
    ));
    let mut prayers: Vec<_> = hud.content.iter::<Prayer>().collect();
    prayers.sort_by_key(|(_, prayer)| prayer.level);
    for (id, prayer) in prayers {
        let button = row(
            ui,
            &prayer.name,
            format!("Level {}", prayer.level),
            active.contains(id),
            level.base >= prayer.level,
        );
        if button.on_hover_text(&prayer.description).clicked() {
            hud.act(SetPrayer(id, !active.contains(id)));
        }
    }
}

fn show_spells(ui: &mut Ui, hud: &mut Hud, options: &CombatOptions) {
    ui.label(caption("Choose a spell to attack with it."));
    let level = hud.level(hud.world.resource::<CombatSettings>().skills.magic).current;
    let mut spells: Vec<_> = hud.content.iter::<Spell>().collect();
    spells.sort_by_key(|(_, spell)| spell.level);
    for (id, spell) in spells {
        let is_chosen = options.spell == Some(id);
        let button =
            row(ui, &spell.name, format!("Level {}", spell.level), is_chosen, level >= spell.level)
                .on_hover_ui(|ui| {
                    ui.label(format!("Hits up to {}. Each cast uses:", spell.max_hit));
                    list_amounts(ui, hud, spell.cost.iter().copied());
                });
        if button.clicked() {
            hud.act(CombatAction::Cast((!is_chosen).then_some(id)));
        }
    }
    let mut defensively = options.casts_defensively;
    if ui.checkbox(&mut defensively, "Train defence too").changed() {
        hud.act(CombatAction::CastDefensively(defensively));
    }
}
