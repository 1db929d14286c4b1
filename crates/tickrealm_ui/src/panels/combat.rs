//! Fighting styles, prayers and spells.

use bevy::prelude::*;
use bevy_egui::egui::Ui;
use tickrealm_art::Icon;
use tickrealm_combat::{formulas, prelude::*};
use tickrealm_core::{PhraseValue, prelude::*};
use tickrealm_items::prelude::*;

use crate::{
    names,
    prelude::*,
    widgets::{caption, heading, list_amounts, row, row_with_icon},
};

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::tab("ui.combat", "Offers the weapon's styles.", "Fight")
            .icon("icon_fight")
            .order(-30),
        show_styles,
    )
    .declare_panel(
        Panel::tab("ui.prayers", "Turns prayers on and off.", "Prayer")
            .icon("icon_prayer")
            .order(-20),
        show_prayers,
    )
    .declare_panel(
        Panel::tab("ui.spells", "Shows the spell book.", "Magic").icon("icon_magic").order(-10),
        show_spells,
    );
}

fn show_styles(ui: &mut Ui, hud: &mut Hud, options: &CombatOptions) {
    let Some(equipment) = hud.player.get::<Equipment>() else { return };
    let weapon = WeaponType::of(equipment, hud.content);
    ui.label(heading(
        ui,
        equipment
            .worn(EquipmentSlot::Weapon)
            .map_or("Unarmed", |it| Item::name_of(it.item, hud.content)),
    ));
    let level = hud.player.get::<CombatLevel>().map_or(0, |level| level.0);
    let seconds = hud.world.resource::<Clocks>().tick().as_secs_f32() * weapon.interval as f32;
    let seconds = PhraseValue::Number(format!("{seconds:.1}"));
    ui.label(caption(
        ui,
        phrase!(
            "Combat level {level}. Attacks every {seconds} s.",
            level = level,
            seconds = seconds
        ),
    ));
    ui.separator();
    for (number, style) in (0..).zip(weapon.styles.iter()) {
        let is_chosen = options.spell.is_none() && std::ptr::eq(style, weapon.style(options.style));
        let remark = phrase!(
            "{stance}, {damage}",
            stance = stance_name(style.stance),
            damage = names::damage_kind(style.hits)
        );
        let button = row(ui, &style.name, remark, is_chosen, true);
        if button.on_hover_text(ui.tr(style_tooltip(style.stance, style.hits))).clicked() {
            hud.act(CombatAction::Style(number));
        }
    }
    ui.separator();
    let mut retaliates = options.retaliates;
    if ui.checkbox(&mut retaliates, ui.tr("Hit back when attacked")).changed() {
        hud.act(CombatAction::Retaliate(retaliates));
    }
}

fn stance_name(stance: Stance) -> Phrase {
    match stance {
        Stance::Accurate => phrase!("stance" => "Accurate"),
        Stance::Aggressive => phrase!("stance" => "Aggressive"),
        Stance::Defensive => phrase!("stance" => "Defensive"),
        Stance::Controlled => phrase!("stance" => "Controlled"),
        Stance::Rapid => phrase!("stance" => "Rapid"),
        Stance::Longrange => phrase!("stance" => "Longrange"),
        Stance::Spell => phrase!("stance" => "Spell"),
        Stance::DefensiveSpell => phrase!("stance" => "Defensive spell"),
        _ => phrase!("Other"),
    }
}

fn style_tooltip(stance: Stance, kind: DamageKind) -> Phrase {
    match (stance, kind) {
        (Stance::Rapid, DamageKind::Ranged) => phrase!("Shoots sooner. Trains ranged."),
        (Stance::Longrange, _) => phrase!("Shoots further. Trains ranged and defence."),
        (_, DamageKind::Ranged) => phrase!("Shoots truer. Trains ranged."),
        (Stance::Rapid, _) => phrase!("Strikes sooner. Trains attack."),
        (Stance::Aggressive, _) => phrase!("Hits harder. Trains strength."),
        (Stance::Defensive, _) => phrase!("Takes fewer hits. Trains defence."),
        (Stance::Controlled, _) => phrase!("Trains attack, strength and defence alike."),
        _ => phrase!("Hits more often. Trains attack."),
    }
}

fn show_prayers(ui: &mut Ui, hud: &mut Hud, active: &ActivePrayers) {
    let level = hud.level(hud.world.resource::<CombatSettings>().skills.prayer);
    let bonus = hud.player.get().map_or(0, |worn| Bonuses::of(worn, hud.content).prayer);
    let tick = hud.world.resource::<Clocks>().tick();
    let resistance = hud.world.resource::<CombatSettings>().prayer_resistance;
    ui.label(caption(
        ui,
        match formulas::prayer_ticks(
            level.current,
            bonus.into(),
            active.drain(hud.content),
            resistance,
        ) {
            Some(ticks) => {
                phrase!(
                    "Your points will last about {seconds} s.",
                    seconds = tick.saturating_mul(ticks).as_secs()
                )
            }
            None => phrase!("Prayers use up points. An altar refills them."),
        },
    ));
    let mut prayers: Vec<_> = hud.content.iter::<Prayer>().collect();
    prayers.sort_by_key(|(_, prayer)| prayer.level);
    for (id, prayer) in prayers {
        let button = row_with_icon(
            ui,
            hud,
            Icon::look_of(id, hud.content),
            &prayer.name,
            phrase!("Level {level}", level = prayer.level),
            active.contains(id),
            level.base >= prayer.level,
        );
        if button.on_hover_text(ui.tr(&prayer.description)).clicked() {
            hud.act(SetPrayer(id, !active.contains(id)));
        }
    }
}

fn show_spells(ui: &mut Ui, hud: &mut Hud, options: &CombatOptions) {
    ui.label(caption(ui, "Choose a spell to attack with it."));
    let level = hud.level(hud.world.resource::<CombatSettings>().skills.magic).current;
    let mut spells: Vec<_> = hud.content.iter::<Spell>().collect();
    spells.sort_by_key(|(_, spell)| spell.level);
    for (id, spell) in spells {
        let is_chosen = options.spell == Some(id);
        let button = row_with_icon(
            ui,
            hud,
            Icon::look_of(id, hud.content),
            &spell.name,
            phrase!("Level {level}", level = spell.level),
            is_chosen,
            level >= spell.level,
        )
        .on_hover_ui(|ui| {
            ui.label(
                ui.tr(phrase!("Hits up to {damage}. Each cast uses:", damage = spell.max_hit)),
            );
            list_amounts(ui, hud, spell.cost.iter().copied());
        });
        if button.clicked() {
            hud.act(CombatAction::Cast((!is_chosen).then_some(id)));
        }
    }
    let mut defensively = options.casts_defensively;
    if ui.checkbox(&mut defensively, ui.tr("Train defence too")).changed() {
        hud.act(CombatAction::CastDefensively(defensively));
    }
}
