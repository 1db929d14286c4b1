//! Widgets that several panels share.

use bevy::prelude::{Resource, World};
use bevy_egui::egui::{
    self, Align2, Color32, FontId, Painter, Pos2, Rect, Response, Sense, Ui, emath::GuiRounding,
    pos2, vec2,
};
use serde::Serialize;
use tickrealm_art::prelude::*;
use tickrealm_combat::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::prelude::*;

use crate::{
    Hud,
    icons::Icons,
    menu,
    theme::{self, *},
};

pub(crate) const SLOT: egui::Vec2 = vec2(51.0, 44.0);
const ICON: f32 = 38.0;

/// How many items a left click moves at a bank, shop or trade, or crafts from a recipe.
#[derive(Resource, Clone, Copy, PartialEq)]
pub(crate) struct Quantity(pub(crate) u32);

impl Default for Quantity {
    fn default() -> Self {
        Self(1)
    }
}

impl Quantity {
    pub(crate) const ALL: u32 = Stack::MAX;
    const PRESETS: [u32; 4] = [1, 5, 10, Self::ALL];

    fn label_of(count: u32) -> String {
        if count == Self::ALL { "All".to_owned() } else { count.to_string() }
    }

    pub(crate) fn picker(ui: &mut Ui, hud: &mut Hud) {
        let mut count = hud.world.resource::<Self>().0;
        ui.label(caption("How many"));
        for preset in Self::PRESETS {
            ui.selectable_value(&mut count, preset, Self::label_of(preset));
        }
        let field = egui::DragValue::new(&mut count)
            .range(1..=Self::ALL)
            .custom_formatter(|count, _| Self::label_of(count as u32));
        ui.add(field).on_hover_text("Click to type a number");
        hud.queue(move |world| world.insert_resource(Self(count)));
    }

    /// Menu choices for `verb`: the selected quantity first, then the other presets.
    pub(crate) fn choices<A: Serialize + Clone + Send + Sync + 'static>(
        hud: &Hud,
        verb: &str,
        stack: Stack,
        action: impl Fn(u32) -> A,
    ) -> Vec<Choice> {
        let chosen = hud.world.resource::<Self>().0;
        let counts =
            std::iter::once(chosen).chain(Self::PRESETS.into_iter().filter(|&it| it != chosen));
        let name = Item::name_of(stack.item, hud.content);
        counts
            .map(|count| {
                Choice::action(
                    format!("{verb} {}", Self::label_of(count).to_lowercase()),
                    name,
                    action(count),
                )
            })
            .collect()
    }
}

/// Formats a number with commas between thousands.
pub(crate) fn with_commas(number: impl Into<u64>) -> String {
    let mut text = number.into().to_string();
    for at in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    text
}

fn shortened(count: u32) -> String {
    match count {
        0..100_000 => count.to_string(),
        100_000..10_000_000 => format!("{}K", count / 1_000),
        _ => format!("{}M", count / 1_000_000),
    }
}

/// Paints text with a black outline, so that it can be read on any background.
pub(crate) fn outlined_text(
    painter: &Painter,
    at: Pos2,
    align: Align2,
    text: impl ToString,
    size: f32,
    color: Color32,
) -> Rect {
    let galley = painter.layout_no_wrap(text.to_string(), FontId::proportional(size), color);
    let corner =
        align.anchor_size(at, galley.size()).min.round_to_pixels(painter.pixels_per_point());
    let rect = Rect::from_min_size(corner, galley.size());
    // On a large screen a point is several pixels, and an outline that wide would detach from the text.
    let reach = (2.0 / painter.pixels_per_point()).min(1.0);
    for offset in [vec2(1.0, 1.0), vec2(-1.0, 0.0), vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0)]
    {
        painter.galley_with_override_text_color(
            rect.min + offset * reach,
            galley.clone(),
            Color32::from_black_alpha(color.a()),
        );
    }
    // The font is thin, so the text is painted twice. On a large screen the offset also widens the strokes.
    for offset in [vec2(0.0, 0.0), vec2(0.4, 0.0)] {
        painter.galley(rect.min + offset, galley.clone(), color);
    }
    rect
}

pub(crate) fn paint_bar(
    painter: &Painter,
    rect: Rect,
    fraction: f32,
    fill: Color32,
    background: Color32,
) {
    painter.rect_filled(rect, 3, background);
    if fraction > 0.0 {
        let full = rect.with_max_x(rect.left() + rect.width() * fraction.min(1.0));
        let gloss = egui::CornerRadius { nw: 3, ne: 3, ..Default::default() };
        painter.rect_filled(full, 3, fill);
        painter.rect_filled(
            full.with_max_y(full.center().y),
            gloss,
            fill.lerp_to_gamma(Color32::WHITE, 0.12),
        );
    }
}

/// A full-width progress bar, with a name on the left and a value on the right.
pub(crate) fn gauge(
    ui: &mut Ui,
    name: &str,
    figure: String,
    fraction: f32,
    fill: Color32,
) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 20.0), Sense::click());
    paint_bar(ui.painter(), rect, fraction, fill, SUNKEN_FILL);
    ui.painter().rect_stroke(rect, 3, (1.0, OUTLINE), egui::StrokeKind::Inside);
    let inner = rect.shrink2(vec2(6.0, 0.0));
    outlined_text(
        ui.painter(),
        inner.left_center(),
        Align2::LEFT_CENTER,
        name,
        13.0,
        Color32::WHITE,
    );
    outlined_text(
        ui.painter(),
        inner.right_center(),
        Align2::RIGHT_CENTER,
        figure,
        13.0,
        Color32::WHITE,
    );
    response
}

pub(crate) fn paint_icon(painter: &Painter, hud: &Hud, look: Look, rect: Rect, tint: Color32) {
    let icons = hud.world.resource::<Icons>();
    let Some(texture) = icons.get(look, hud.world, painter.ctx()) else { return };
    painter.image(texture, rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), tint);
}

pub(crate) fn paint_stack(painter: &Painter, hud: &Hud, stack: Stack, centre: Pos2) {
    let mut rect = Rect::from_center_size(centre, vec2(ICON, ICON));
    let corner = rect.left_top() - vec2(4.0, 2.0);
    if stack.noted {
        painter.rect_filled(rect.shrink(2.0), 3, TEXT.gamma_multiply(0.8));
        rect = rect.shrink(6.0);
    }
    let tint = Color32::WHITE.gamma_multiply(if stack.count == 0 { 0.3 } else { 1.0 });
    paint_icon(painter, hud, ItemLook::of(stack.item, hud.content), rect, tint);
    if stack.count != 1 || stack.stacks(hud.content) {
        outlined_text(painter, corner, Align2::LEFT_TOP, shortened(stack.count), 12.0, ACCENT);
    }
}

/// Draws an item slot. The caller decides what clicking or dragging it does.
pub(crate) fn slot(ui: &mut Ui, hud: &Hud, stack: Option<Stack>, sense: Sense) -> Response {
    let (rect, response) = ui.allocate_exact_size(SLOT, sense);
    if ui.is_rect_visible(rect) {
        let fill = if stack.is_some() && response.hovered() { BORDER } else { RAISED_FILL };
        let (fill, rim) = if stack.is_some() { (fill, BORDER) } else { (SUNKEN_FILL, RAISED_FILL) };
        ui.painter().rect(rect, 3, fill, (1.0, rim.gamma_multiply(0.6)), egui::StrokeKind::Inside);
        if let Some(stack) = stack {
            paint_stack(ui.painter(), hud, stack, rect.center());
        }
    }
    response
}

/// Lets a slot be dragged, carrying `payload`.
pub(crate) fn drag(slot: &Response, hud: &Hud, stack: Stack, payload: impl Send + Sync + 'static) {
    if let Some(at) =
        slot.interact_pointer_pos().filter(|_| slot.dragged_by(egui::PointerButton::Primary))
    {
        slot.dnd_set_drag_payload(payload);
        paint_stack(
            &slot.ctx.layer_painter(egui::LayerId::new(egui::Order::Tooltip, slot.id)),
            hud,
            stack,
            at,
        );
    }
}

/// Gives a slot that holds `stack` a tooltip, a click that takes the first of `choices`, and a menu.
pub(crate) fn item_actions(
    slot: &Response,
    hud: &mut Hud,
    stack: Stack,
    remark: Option<String>,
    choices: impl FnOnce(&Hud) -> Vec<Choice>,
) {
    if !slot.hovered() && !slot.clicked() {
        return;
    }
    let mut choices = choices(hud);
    choices.extend(examine(stack, hud.content));
    slot.clone().on_hover_ui_at_pointer(|ui| {
        ui.set_max_width(220.0);
        describe(ui, hud.content, stack);
        if let Some(remark) = remark {
            ui.label(remark);
        }
    });
    if let Some(first) = choices.first().cloned().filter(|_| slot.clicked()) {
        hud.queue(move |world| {
            world.remove_resource::<Menu>();
            first.take(world);
        });
    } else if let Some(at) = slot.interact_pointer_pos().filter(|_| slot.secondary_clicked()) {
        let at = menu::to_window(at, &slot.ctx);
        hud.queue(move |world| world.insert_resource(Menu::new(at, choices)));
    } else {
        hud.queue(move |world: &mut World| world.insert_resource(Choices(choices)));
    }
}

pub(crate) fn examine(stack: Stack, content: &Content) -> Option<Choice> {
    content.get::<Item>(stack.item).map(|item| Choice::examine(&item.name, &item.examine))
}

fn describe(ui: &mut Ui, content: &Content, stack: Stack) {
    let name = Item::name_of(stack.item, content);
    let noted = if stack.noted { " (note)" } else { "" };
    let count =
        if stack.count > 1 { format!(" × {}", with_commas(stack.count)) } else { String::new() };
    ui.colored_label(ACCENT, format!("{name}{noted}{count}"));
    for (&skill, level) in content.get::<Equippable>(stack.item).iter().flat_map(|it| &it.requires)
    {
        ui.label(theme::caption(format!(
            "Needs level {level} {}",
            SkillInfo::name_of(skill, content)
        )));
    }
    for (name, bonus) in content.get::<Bonuses>(stack.item).into_iter().flat_map(list_bonuses) {
        if bonus != 0 {
            ui.label(
                egui::RichText::new(format!("{bonus:+} {name}")).small().color(if bonus > 0 {
                    GOOD
                } else {
                    BAD
                }),
            );
        }
    }
}

pub(crate) const DAMAGE_KINDS: [DamageKind; 5] =
    [DamageKind::Stab, DamageKind::Slash, DamageKind::Crush, DamageKind::Ranged, DamageKind::Magic];

fn list_bonuses(bonuses: &Bonuses) -> Vec<(String, i32)> {
    let attack =
        DAMAGE_KINDS.map(|kind| (format!("{kind:?} attack"), bonuses.attack.against(kind)));
    let defence =
        DAMAGE_KINDS.map(|kind| (format!("{kind:?} defence"), bonuses.defence.against(kind)));
    let others = other_bonuses(bonuses).map(|(name, bonus)| (name.to_owned(), bonus));
    attack.into_iter().chain(defence).chain(others).collect()
}

pub(crate) fn other_bonuses(bonuses: &Bonuses) -> [(&'static str, i32); 4] {
    [
        ("Strength", bonuses.strength),
        ("Ranged strength", bonuses.ranged_strength),
        ("Magic damage %", bonuses.magic_damage / 10),
        ("Prayer", bonuses.prayer),
    ]
    .map(|(name, bonus)| (name, bonus.into()))
}

/// Lists required items, one per line, in red if the player carries too few.
pub(crate) fn list_amounts(ui: &mut Ui, hud: &Hud, amounts: impl IntoIterator<Item = Amount>) {
    for Amount { item, count } in amounts {
        let carried = hud.player.get::<Inventory>().map_or(0, |bag| bag.count(item));
        let text = format!(
            "{count} × {} (you have {})",
            Item::name_of(item, hud.content),
            with_commas(carried)
        );
        ui.colored_label(if carried >= count { GOOD } else { BAD }, text);
    }
}

/// Lays `cells` out in rows of `columns` slots.
pub(crate) fn grid<T>(
    ui: &mut Ui,
    columns: usize,
    cells: impl IntoIterator<Item = T>,
    mut cell: impl FnMut(&mut Ui, T),
) {
    ui.set_min_width(
        columns as f32 * (SLOT.x + ui.spacing().item_spacing.x) - ui.spacing().item_spacing.x,
    );
    let mut cells = cells.into_iter().peekable();
    while cells.peek().is_some() {
        ui.horizontal(|ui| cells.by_ref().take(columns).for_each(|it| cell(ui, it)));
    }
}

/// Tab buttons of equal width, in even rows of at most `max_per_row`. Returns the index of the clicked one.
pub(crate) fn tabs(ui: &mut Ui, titles: &[&str], max_per_row: usize, open: usize) -> Option<usize> {
    let per_row = titles.len().div_ceil(titles.len().div_ceil(max_per_row).max(1)).max(1);
    let (span, gap) = (ui.available_width(), ui.spacing().item_spacing.x);
    let mut clicked = None;
    for (first, row) in (0..).step_by(per_row).zip(titles.chunks(per_row)) {
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding.x = 0.0;
            let width = (span + gap) / row.len() as f32 - gap;
            for (at, &title) in (first..).zip(row) {
                let button = egui::Button::new(title).selected(at == open).truncate();
                clicked = ui.add_sized([width, 24.0], button).clicked().then_some(at).or(clicked);
            }
        });
    }
    clicked
}

/// A region of a fixed height that scrolls.
pub(crate) fn scroll_area(ui: &mut Ui, name: &str, height: f32, contents: impl FnOnce(&mut Ui)) {
    let area = egui::ScrollArea::vertical().id_salt(name).auto_shrink(false);
    area.min_scrolled_height(height).max_height(height).show(ui, contents);
}

/// A full-width button, with a name on the left and a remark on the right.
pub(crate) fn row(
    ui: &mut Ui,
    name: &str,
    remark: String,
    is_chosen: bool,
    is_available: bool,
) -> Response {
    let name = egui::RichText::new(name).color(if is_available { TEXT } else { DIM_TEXT });
    let remark = caption(remark).color(if is_chosen { TEXT } else { DIM_TEXT });
    let button = egui::Button::new(name).right_text(remark).selected(is_chosen).truncate();
    ui.add(button.min_size(vec2(ui.available_width(), 24.0)))
}
