use bevy::prelude::*;
use bevy_egui::egui::{Align2, Shape, Ui, vec2};
use tickrealm_combat::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{
    map::MINIMAP_SIDE,
    names,
    prelude::*,
    style::{BACKDROP, MARGIN},
    widgets::{gauge_button, gauge_with_icon, icon_named, outlined_heading, outlined_text},
};

const MIN_WIDTH_FOR_REGION: f32 = 600.0;

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(Panel::status("ui.health", "Shows health.").order(-40), show_health)
        .declare_panel(
            Panel::status("ui.prayer_points", "Shows prayer points.").order(-30),
            show_prayer_points,
        )
        .declare_panel(
            Panel::status("ui.run_energy", "Shows run energy, and switches running.").order(-20),
            show_energy,
        )
        .declare_panel(
            Panel::status(
                "ui.overflow",
                "Offers to reclaim items that did not fit in the inventory.",
            )
            .order(-10),
            show_overflow,
        )
        .declare_panel(
            Panel::status("ui.jump", "Offers to jump, or to leave a vehicle.").order(-5),
            show_jump,
        )
        .declare_panel(
            Panel::overlay("ui.region", "Names the region, and its rules of combat.").order(-15),
            show_region,
        );
}

fn show_health(ui: &mut Ui, hud: &mut Hud, &Health { current, max }: &Health) {
    let value = format!("{} / {}", ui.number(current), ui.number(max));
    gauge_with_icon(
        ui,
        hud,
        (icon_named(hud, "icon_health"), false),
        phrase!("Health"),
        value,
        current as f32 / max.max(1) as f32,
        ui.palette().red,
    );
}

fn show_prayer_points(ui: &mut Ui, hud: &mut Hud, _: &ActivePrayers) {
    if let Some(skill) = hud.world.resource::<CombatSettings>().skills.prayer {
        let Level { base, current } = hud.level(skill);
        let value = format!("{} / {}", ui.number(current), ui.number(base));
        gauge_with_icon(
            ui,
            hud,
            (icon_named(hud, "icon_prayer"), false),
            phrase!("Prayer"),
            value,
            current as f32 / base.max(1) as f32,
            ui.palette().blue,
        );
    }
}

fn show_energy(ui: &mut Ui, hud: &mut Hud, energy: &RunEnergy) {
    let palette = ui.palette();
    // A character that moves freely, not by tiles, has one speed and uses no run energy.
    if hud.player.contains::<CustomMovement>() {
        return;
    }
    let fraction = energy.points as f32 / RunEnergy::FULL as f32;
    let (name, fill) = if energy.running {
        (phrase!("Running"), palette.green)
    } else {
        (phrase!("Walking"), palette.border)
    };
    let bar = gauge_with_icon(
        ui,
        hud,
        (icon_named(hud, "icon_run"), true),
        name,
        ui.tr(names::percent(fraction)),
        fraction,
        fill,
    );
    if bar.on_hover_text(ui.tr("Click to switch between walking and running")).clicked() {
        hud.act(SetRunning(!energy.running));
    }
}

fn show_overflow(ui: &mut Ui, hud: &mut Hud, overflow: &ItemOverflow) {
    if overflow.is_empty() {
        return;
    }
    let button = gauge_button(
        ui,
        "Reclaim held items",
        ui.number(overflow.stacks().count()),
        1.0,
        ui.palette().raised,
    )
    .on_hover_ui(|ui| {
        for stack in overflow.stacks() {
            let item = phrase!(Item::name_of(stack.item, hud.content));
            ui.label(ui.tr(phrase!("{item} × {count}", item = item, count = stack.count)));
        }
    });
    if button.clicked() {
        hud.act(Reclaim);
    }
}

fn show_jump(ui: &mut Ui, hud: &mut Hud, movement: &CustomMovement) {
    if !movement.can_jump {
        return;
    }
    let label =
        if hud.player.contains::<Passenger>() { phrase!("Get out") } else { phrase!("Jump") };
    if gauge_button(ui, label, String::new(), 1.0, ui.palette().raised).clicked() {
        hud.queue(|world| world.resource_mut::<Steering>().jump = true);
    }
}

pub(super) fn innermost_region(content: &Content, tile: Tile) -> Option<&Region> {
    let size = |region: &&Region| {
        i64::from(region.to.0 - region.from.x + 1) * i64::from(region.to.1 - region.from.z + 1)
    };
    Region::all_at(content, tile).map(|it| it.1).min_by_key(size)
}

fn show_region(ui: &mut Ui, hud: &mut Hud, at: &Position) {
    let Some(innermost) = innermost_region(hud.content, at.tile()) else { return };
    let palette = ui.palette().on_black();
    let rule = match CombatZone::around(hud.player, hud.content) {
        CombatZone { safe: true, .. } => Some((ui.tr("No fighting"), palette.good)),
        CombatZone { player_combat: true, .. } => {
            Some((ui.tr("Players can attack you here"), palette.bad))
        }
        CombatZone { multi_combat: true, .. } => {
            Some((ui.tr("Many can attack you at once"), palette.accent))
        }
        _ => None,
    };
    let (painter, whole) = (ui.painter(), ui.max_rect());
    // A narrow screen has no room at the top, so there it goes under the minimap.
    let (top, align, size, max_width) = match ui.is_touch_layout()
        && whole.width() < MIN_WIDTH_FOR_REGION
    {
        true => (
            whole.right_top() + vec2(-MARGIN - 12.0, 2.0 * MARGIN + MINIMAP_SIDE),
            Align2::RIGHT_TOP,
            15.0,
            MINIMAP_SIDE - 24.0,
        ),
        false => (whole.center_top() + vec2(0.0, MARGIN + 3.0), Align2::CENTER_TOP, 19.0, 260.0),
    };
    let behind = painter.add(Shape::Noop);
    let mut rect = outlined_heading(
        painter,
        top,
        align,
        ui.tr(&innermost.name),
        (size, max_width),
        palette.text,
    );
    if let Some((rule, color)) = rule {
        rect |= outlined_text(painter, top + vec2(0.0, rect.height()), align, rule, 13.0, color);
    }
    painter.set(behind, Shape::rect_filled(rect.expand2(vec2(12.0, 3.0)), 5, BACKDROP));
}
