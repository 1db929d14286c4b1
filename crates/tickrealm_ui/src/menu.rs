//! The hover text that says what a click would do, and the right-click menu.

use bevy::prelude::*;
use bevy_egui::egui::{
    self, Align2, Color32, Context, Pos2, TextFormat, Ui, pos2, text::LayoutJob,
};
use tickrealm_combat::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::prelude::*;

use crate::systems::EXAMINE_PILES;
use crate::{
    Palette, client_spec,
    context::stored,
    prelude::*,
    style::MARGIN,
    widgets::{self, MenuItem, outlined_text, popup_frame},
};

/// The menu closes when the pointer is this far from it.
const CLOSE_DISTANCE: f32 = 40.0;
const MAX_LINES: usize = 24;

pub(crate) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::overlay("ui.menu", "Shows the right-click menu.").order(-1),
        show_menu,
    )
    .declare_panel(
        Panel::overlay("ui.hover_text", "Says what a click would do.").order(-2),
        show_hover_text,
    )
    .init_resource::<HoveredChoices>()
    .declare_system(
        client_spec(
            Phase::PostRender,
            "ui.note_hovered",
            "Keeps the hovered choices for the next frame's hover text.",
        ),
        keep_hovered_choices,
    )
    .declare_system(
        client_spec(Phase::Input, EXAMINE_PILES, "Offers to examine ground items.")
            .after(LIST_CHOICES)
            .before(TAKE_CHOICE),
        examine_piles,
    );
}

/// The choices of the last frame. Panels add theirs after the hover text is drawn, so it runs a frame behind.
#[derive(Resource, Default)]
struct HoveredChoices(Vec<Choice>);

fn keep_hovered_choices(choices: Res<Choices>, mut hovered: ResMut<HoveredChoices>) {
    hovered.0.clone_from(&choices);
}

pub(crate) fn to_window(at: Pos2, context: &Context) -> Vec2 {
    vec2(at.x, at.y) * context.zoom_factor()
}

pub(crate) fn from_window(at: Vec2, context: &Context) -> Pos2 {
    pos2(at.x, at.y) / context.zoom_factor()
}

fn examine_piles(
    mut choices: ResMut<Choices>,
    pointed: Res<PointerTarget>,
    piles: Query<&Pile>,
    content: Res<tickrealm_content::Content>,
) {
    choices.extend(
        piles
            .iter_many(&pointed.entities)
            .filter_map(|pile| widgets::examine(pile.stack()?, &content)),
    );
}

fn text_sections(choice: &Choice, hud: &Hud, palette: Palette) -> [(String, Color32); 4] {
    let catalog = hud.world.resource::<Catalog>();
    let spaced = |text: Phrase| format!(" {}", catalog.tr(text));
    let about = choice.about.and_then(|it| hud.world.get_entity(it).ok());
    let own_level = hud.player.get::<CombatLevel>().map_or(0, |level| level.0);
    let count = about.and_then(|it| it.get::<Pile>()?.stack()).map_or(1, |stack| stack.count);
    let detail = match about.and_then(|it| it.get()) {
        Some(&CombatLevel(level)) => (
            spaced(phrase!("(level {level})", level = level)),
            if level > own_level { palette.bad } else { palette.good },
        ),
        None if count > 1 => (spaced(phrase!("× {count}", count = count)), palette.text),
        None => default(),
    };
    // A translation may put `…` where the subject goes. Otherwise that follows the verb.
    let verb = catalog.tr(choice.verb_phrase());
    let (before, after) =
        verb.split_once('…').map_or((format!("{verb} "), ""), |it| (it.0.to_owned(), it.1));
    [
        (before, palette.strong_text()),
        (catalog.tr(choice.subject_phrase()), palette.accent),
        detail,
        (after.to_owned(), palette.strong_text()),
    ]
}

fn show_hover_text(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let choices = &hud.world.resource::<HoveredChoices>().0;
    let is_wanted = !hud.world.contains_resource::<Menu>() && !ui.is_touch_layout();
    let Some(first) = choices.first().filter(|_| is_wanted) else {
        return;
    };
    let (palette, others) = (ui.palette().on_black(), choices.len() - 1);
    let more = (others > 0)
        .then(|| (format!("  {}", ui.tr(phrase!("+{count} more", count = others))), palette.text));
    let mut at = ui.max_rect().min + egui::vec2(MARGIN + 2.0, MARGIN);
    for (text, color) in text_sections(first, hud, palette).into_iter().chain(more) {
        at = outlined_text(ui.painter(), at, Align2::LEFT_TOP, text, 16.0, color).right_top();
    }
}

fn show_menu(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let Some(menu) = hud.world.get_resource::<Menu>() else { return };
    let at = from_window(menu.at, ui.ctx());
    // A new id for each menu, so that none starts at the size of the last.
    let id = egui::Id::new(("menu", at.x.to_bits(), at.y.to_bits(), menu.choices.len()));
    let area = egui::Area::new(id)
        .order(egui::Order::Foreground)
        .fixed_pos(at - egui::vec2(24.0, 10.0))
        .fade_in(false);
    let mut taken = None;
    let shown = area.show(ui.ctx(), |ui| {
        popup_frame(ui).show(ui, |ui| {
            let height = ui.ctx().content_rect().height() - 2.0 * MARGIN;
            let scroll =
                egui::ScrollArea::vertical().min_scrolled_height(height).max_height(height);
            scroll.show(ui, |ui| taken = show_choices(ui, hud, menu));
        });
    });
    let near = shown.response.rect.union(egui::Rect::from_pos(at)).expand(CLOSE_DISTANCE);
    let is_touch = ui.is_touch_layout();
    let is_dismissed = !hud.world.resource::<HudFocus>().buttons
        && ui.input(|input| match is_touch {
            true => {
                input.pointer.any_pressed()
                    && input
                        .pointer
                        .interact_pos()
                        .is_some_and(|it| !shown.response.rect.contains(it))
            }
            false => input.pointer.latest_pos().is_some_and(|it| !near.contains(it)),
        });
    if is_dismissed || taken.is_some() {
        hud.queue(|world| {
            world.remove_resource::<Menu>();
            taken.inspect(|choice| choice.take(world));
        });
    }
}

/// Returns the choice that was clicked.
fn show_choices(ui: &mut Ui, hud: &Hud, menu: &Menu) -> Option<Choice> {
    // A finger cannot hover, so the menu says what a tooltip would.
    if let Some((at, item)) = stored::<(Vec2, MenuItem)>(ui.ctx())
        && at == menu.at
        && ui.is_touch_layout()
    {
        egui::Frame::new().inner_margin(8).show(ui, |ui| item.describe(ui, hud));
    }
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut taken = None;
    ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
        for choice in menu.choices.iter().take(MAX_LINES) {
            let mut line = LayoutJob::default();
            for (text, color) in text_sections(choice, hud, ui.palette()) {
                line.append(
                    &text,
                    0.0,
                    TextFormat::simple(egui::FontId::proportional(14.0), color),
                );
            }
            let button =
                egui::Button::selectable(false, line).wrap_mode(egui::TextWrapMode::Extend);
            if ui.add(button).clicked() {
                taken = Some(choice.clone());
            }
        }
    });
    taken
}
