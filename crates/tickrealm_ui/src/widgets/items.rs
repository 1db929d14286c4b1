//! Item slots, and what clicking and dragging them does.

use bevy::prelude::World;
use bevy_egui::egui::{
    self, Align2, Color32, Painter, Pos2, Rect, Response, Sense, Ui, style::ScrollAnimation, vec2,
};
use tickrealm_art::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::{Phrase, phrase};
use tickrealm_input::prelude::*;
use tickrealm_items::prelude::*;

use super::{containers::Overflows, icon::paint_icon, item_tooltip::MenuItem, text::outlined_text};
use crate::{
    Hud, HudContext,
    context::{store, stored},
    menu,
};

/// The size of a [`slot`], in points.
pub const SLOT_SIZE: egui::Vec2 = vec2(51.0, 44.0);
const ICON: f32 = 38.0;

/// Paints the icon and the count of `stack` around `centre`, as a [`slot`] does.
pub fn paint_stack(painter: &Painter, hud: &Hud, stack: Stack, centre: Pos2) {
    let palette = painter.palette().on_black();
    let mut rect = Rect::from_center_size(centre, vec2(ICON, ICON));
    let corner = rect.left_top() - vec2(4.0, 2.0);
    if stack.noted {
        painter.rect_filled(rect.shrink(2.0), 3, palette.text.gamma_multiply(0.8));
        rect = rect.shrink(6.0);
    }
    let tint = Color32::WHITE.gamma_multiply(if stack.count == 0 { 0.3 } else { 1.0 });
    paint_icon(painter, hud, ItemLook::of(stack.item, hud.content), rect, tint);
    if stack.count != 1 || stack.stacks(hud.content) {
        let count = shortened(painter, stack.count);
        outlined_text(painter, corner, Align2::LEFT_TOP, count, 12.0, palette.accent);
    }
}

fn shortened(painter: &Painter, count: u32) -> String {
    match count {
        0..100_000 => painter.number(count),
        100_000..10_000_000 => painter.tr(phrase!("{thousands}K", thousands = count / 1_000)),
        _ => painter.tr(phrase!("{millions}M", millions = count / 1_000_000)),
    }
}

/// Draws an item slot, which is empty if `stack` is `None`. Give it a use with [`item_actions`] and [`drag`].
pub fn slot(ui: &mut Ui, hud: &Hud, stack: Option<Stack>, sense: Sense) -> Response {
    let (rect, response) = ui.allocate_exact_size(SLOT_SIZE, sense);
    if ui.is_touch_layout() {
        scroll_on_swipe(ui, &response);
    }
    if ui.is_rect_visible(rect) {
        let palette = ui.palette();
        let (fill, rim) = match stack {
            Some(_) if response.hovered() => (palette.border, palette.border),
            Some(_) => (palette.raised, palette.border),
            None => (palette.sunken, palette.raised),
        };
        ui.painter().rect(rect, 3, fill, (1.0, rim.gamma_multiply(0.6)), egui::StrokeKind::Inside);
        if let Some(stack) = stack {
            paint_stack(ui.painter(), hud, stack, rect.center());
        }
    }
    response
}

/// Whether the current drag of a slot scrolls, and does not move the item.
#[derive(Clone, Copy)]
struct IsSwipe(bool);

/// A finger has no wheel, so a drag that starts up or down scrolls, if there is more to see.
fn scroll_on_swipe(ui: &Ui, slot: &Response) {
    if slot.drag_started() {
        let way = ui.input(|it| Some(it.pointer.latest_pos()? - it.pointer.press_origin()?));
        let overflows = stored(ui.ctx()).is_some_and(|Overflows(it)| it);
        store(ui.ctx(), IsSwipe(overflows && way.is_some_and(|it| it.y.abs() > it.x.abs())));
    }
    if slot.dragged() && is_swipe(ui.ctx()) {
        ui.scroll_with_delta_animation(vec2(0.0, slot.drag_delta().y), ScrollAnimation::none());
    }
}

fn is_swipe(context: &egui::Context) -> bool {
    context.is_touch_layout() && stored(context).is_some_and(|IsSwipe(it)| it)
}

/// Lets a [`slot`] that senses drags be dragged. The widget that it is dropped on gets `payload` from
/// [`Response::dnd_release_payload`].
pub fn drag(slot: &Response, hud: &Hud, stack: Stack, payload: impl Send + Sync + 'static) {
    if let Some(at) = slot
        .interact_pointer_pos()
        .filter(|_| slot.dragged_by(egui::PointerButton::Primary) && !is_swipe(&slot.ctx))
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

/// Gives a [`slot`] that holds `stack` a tooltip, a click that takes the first of `choices`, and a menu of them all.
/// It adds "Examine" to them. It translates `remark`, which ends the tooltip.
pub fn item_actions(
    slot: &Response,
    hud: &mut Hud,
    stack: Stack,
    remark: Option<Phrase>,
    choices: impl FnOnce(&Hud) -> Vec<Choice>,
) {
    unique_item_actions(slot, hud, stack, None, remark, choices);
}

/// [`item_actions`] for an item that may have `data`, which the tooltip lists.
pub fn unique_item_actions(
    slot: &Response,
    hud: &mut Hud,
    stack: Stack,
    data: Option<&ItemData>,
    remark: Option<Phrase>,
    choices: impl FnOnce(&Hud) -> Vec<Choice>,
) {
    if !slot.hovered() && !slot.clicked() && !slot.secondary_clicked() {
        return;
    }
    let mut choices = choices(hud);
    choices.extend(examine(stack, hud.content));
    let about = MenuItem { stack, data: data.cloned().unwrap_or_default(), remark };
    if !slot.ctx.is_touch_layout() {
        slot.clone().on_hover_ui_at_pointer(|ui| about.describe(ui, hud));
    }
    if let Some(first) = choices.first().cloned().filter(|_| slot.clicked()) {
        hud.queue(move |world| {
            world.remove_resource::<Menu>();
            first.take(world);
        });
    } else if let Some(at) = slot.interact_pointer_pos().filter(|_| slot.secondary_clicked()) {
        let at = menu::to_window(at, &slot.ctx);
        store(&slot.ctx, (at, about));
        hud.queue(move |world| world.insert_resource(Menu::new(at, choices)));
    } else {
        hud.queue(move |world: &mut World| world.insert_resource(Choices(choices)));
    }
}

pub(crate) fn examine(stack: Stack, content: &Content) -> Option<Choice> {
    content.get::<Item>(stack.item).map(|item| Choice::examine(&item.name, &item.examine))
}

/// Lists required items, one per line, in red if the player carries too few. It translates their names.
pub fn list_amounts(ui: &mut Ui, hud: &Hud, amounts: impl IntoIterator<Item = Amount>) {
    let palette = ui.palette();
    for Amount { item, count } in amounts {
        let carried = hud.player.get::<Inventory>().map_or(0, |bag| bag.count(item));
        let text = phrase!(
            "{count} × {item} (you have {carried})",
            count = count,
            item = phrase!(Item::name_of(item, hud.content)),
            carried = carried
        );
        ui.colored_label(if carried >= count { palette.good } else { palette.bad }, ui.tr(text));
    }
}
