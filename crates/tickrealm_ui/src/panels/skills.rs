use bevy::prelude::*;
use bevy_egui::egui::{Align2, Color32, FontId, Sense, Ui, vec2};
use tickrealm_art::Icon;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_skills::prelude::*;

use crate::{
    prelude::*,
    widgets::{caption, paint_bar, paint_icon, truncated_text},
};

const ICON: f32 = 26.0;

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::tab("ui.skills", "Shows levels and experience.", "Skills")
            .icon("icon_skills")
            .order(-50),
        show,
    );
}

fn show(ui: &mut Ui, hud: &mut Hud, experience: &Experience) {
    let mut skills: Vec<_> = hud.content.iter::<SkillInfo>().collect();
    skills.sort_by_key(|(_, info)| info.order);
    let width = (ui.available_width() - ui.spacing().item_spacing.x) / 2.0;
    for pair in skills.chunks(2) {
        ui.horizontal(|ui| {
            for &(skill, info) in pair {
                show_skill(ui, hud, width, (skill, &info.name), experience.get(skill));
            }
        });
    }
    let total: u64 = skills.iter().map(|&(skill, _)| u64::from(hud.level(skill).base)).sum();
    ui.vertical_centered(|ui| ui.label(caption(ui, phrase!("Total level {total}", total = total))));
}

fn show_skill(ui: &mut Ui, hud: &Hud, width: f32, (skill, name): (Id<Skill>, &str), xp: Xp) {
    let Level { base, current } = hud.level(skill);
    let is_highest = base >= hud.world.resource::<SkillSettings>().highest_level;
    // A finger that rests on it shows the tooltip only if it can be pressed.
    let sense = if ui.is_touch_layout() { Sense::click() } else { Sense::hover() };
    let (rect, response) = ui.allocate_exact_size(vec2(width, ui.target_height(35.0)), sense);
    let (painter, palette, mut inner) = (ui.painter(), ui.palette(), rect.shrink2(vec2(3.0, 2.0)));
    let next_level = base.saturating_add(1);
    let [xp, start, next] =
        [xp, Xp::for_level(base), Xp::for_level(next_level)].map(|xp| xp.in_tenths() / 10);
    let (level, color) = match current.cmp(&base) {
        std::cmp::Ordering::Equal => (ui.number(base), palette.accent),
        order => (
            format!("{}/{}", ui.number(current), ui.number(base)),
            if order.is_gt() { palette.good } else { palette.bad },
        ),
    };
    let fraction = if is_highest {
        1.0
    } else {
        xp.saturating_sub(start) as f32 / (next - start).max(1) as f32
    };

    painter.rect_filled(rect, 4, palette.raised);
    if let Some(icon) = Icon::look_of(skill, hud.content) {
        let place =
            Align2::LEFT_CENTER.anchor_size(rect.left_center() + vec2(1.0, 0.0), vec2(ICON, ICON));
        paint_icon(painter, hud, icon, place, Color32::WHITE);
        inner.min.x = place.right() + 2.0;
    }
    let title = truncated_text(painter, ui.tr(name), 11.0, palette.text, inner.width());
    painter.galley(inner.left_top(), title, palette.text);
    let figure = painter.text(
        inner.right_bottom() + vec2(-1.0, 2.0),
        Align2::RIGHT_BOTTOM,
        level,
        FontId::proportional(15.0),
        color,
    );
    paint_bar(
        painter,
        inner
            .with_min_y(inner.bottom() - 10.0)
            .with_max_y(inner.bottom() - 4.0)
            .with_max_x(figure.left().min(inner.right() - 18.0) - 5.0),
        fraction,
        palette.green,
        palette.sunken,
    );
    response.on_hover_ui(|ui| {
        let title = phrase!("{skill}: {points} XP", skill = phrase!(name), points = xp);
        ui.colored_label(palette.accent, ui.tr(title));
        if !is_highest {
            ui.label(ui.tr(phrase!(
                "{count} more to level {level}",
                count = next.saturating_sub(xp),
                level = next_level
            )));
        }
    });
}
