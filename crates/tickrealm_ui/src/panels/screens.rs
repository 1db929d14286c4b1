//! The screens that content lays out, and the fade to black.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, RichText, Sense, Ui};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_mechanics::{
    ContentScreen, ScreenFade, ScreenPlace, ScreenView, ShownScreens, Widget, prelude::*,
};
use tickrealm_tiles::prelude::*;

use crate::{
    layout::central_window_with,
    prelude::*,
    widgets::{self, gauge, heading},
};

const WIDTH: f32 = 400.0;
/// A window scrolls once it would take more than this share of the height.
const MAX_HEIGHT_SHARE: f32 = 0.6;
const FADE_SECONDS: f32 = 0.5;

/// What is typed in a screen's fields, and the frame in which it was last shown.
#[derive(Clone, Default)]
struct Typed(BTreeMap<String, String>, u64);

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::screen("ui.content_screen", "Shows the open screen that content has laid out."),
        |ui, hud, open: &ContentScreen| show_window(ui, hud, open),
    )
    .declare_panel(
        Panel::overlay("ui.standing_screen", "Shows a screen that cannot be closed.").order(2),
        show_standing,
    )
    .declare_panel(
        Panel::status("ui.corner_screens", "Shows the small screens that content keeps in view.")
            .order(-3),
        show_corner,
    )
    .declare_panel(Panel::overlay("ui.fade", "Fades the picture to black.").order(-3), show_fade);
}

fn show_fade(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let darkness = ui.ctx().animate_bool_with_time(
        "fade".into(),
        hud.player.contains::<ScreenFade>(),
        FADE_SECONDS,
    );
    if darkness > 0.0 {
        ui.painter().rect_filled(
            ui.ctx().viewport_rect(),
            0,
            Color32::BLACK.gamma_multiply(darkness),
        );
    }
}

fn show_standing(ui: &mut Ui, hud: &mut Hud, shown: &ShownScreens) {
    let first = shown.iter().find(|it| it.place == ScreenPlace::Window);
    if let Some(view) = first
        .filter(|_| !hud.player.contains::<OpenScreen>() && !crate::settings::is_open(hud.world))
    {
        central_window_with(ui.ctx(), "standing_screen", |ui| show_window(ui, hud, view), |_| {});
    }
}

fn show_corner(ui: &mut Ui, hud: &mut Hud, shown: &ShownScreens) {
    for view in shown.iter().filter(|it| it.place == ScreenPlace::Corner) {
        ui.separator();
        if !view.title.is_empty() {
            ui.colored_label(ui.palette().accent, &view.title);
        }
        show_rows(ui, hud, view);
    }
}

fn show_window(ui: &mut Ui, hud: &mut Hud, view: &ScreenView) {
    ui.set_width(ui.screen_width(WIDTH));
    ui.label(heading(ui, Phrase::verbatim(&view.title)));
    // On a phone the whole window scrolls.
    if ui.is_touch_layout() {
        return show_rows(ui, hud, view);
    }
    let height = ui.ctx().content_rect().height() * MAX_HEIGHT_SHARE;
    egui::ScrollArea::vertical()
        .min_scrolled_height(height)
        .max_height(height)
        .show(ui, |ui| show_rows(ui, hud, view));
}

fn show_rows(ui: &mut Ui, hud: &mut Hud, view: &ScreenView) {
    let (id, frame) =
        (egui::Id::new(("typed", view.screen.index())), ui.ctx().cumulative_frame_nr());
    // A screen that is opened again starts afresh.
    let kept = ui.data(|it| it.get_temp::<Typed>(id)).filter(|it| it.1 + 1 >= frame);
    let mut form = Form { view, typed: kept.unwrap_or_default().0 };
    for row in &view.rows {
        match &row[..] {
            [only] => form.show(ui, hud, only, true),
            all => {
                _ = ui.horizontal_wrapped(|ui| {
                    all.iter().for_each(|it| form.show(ui, hud, it, false))
                })
            }
        }
    }
    ui.data_mut(|it| it.insert_temp(id, Typed(form.typed, frame)));
}

struct Form<'a> {
    view: &'a ScreenView,
    typed: BTreeMap<String, String>,
}

impl Form<'_> {
    fn press(&self, button: u32) -> PressButton {
        let mut press = PressButton::new(self.view, button);
        press.fields.clone_from(&self.typed);
        press
    }

    fn show(&mut self, ui: &mut Ui, hud: &mut Hud, widget: &Widget, is_alone: bool) {
        match widget {
            Widget::Text(text) => _ = ui.label(text),
            Widget::Heading(text) => {
                _ = ui.label(RichText::new(text).size(15.0).color(ui.palette().accent))
            }
            &Widget::Bar { ref label, value, max, color } => {
                let fill = color.map_or(ui.palette().green, |[red, green, blue]| {
                    Color32::from_rgb(red, green, blue)
                });
                let figures = format!("{} / {}", ui.number(value.floor()), ui.number(max.floor()));
                gauge(
                    ui,
                    Phrase::verbatim(label),
                    figures,
                    if max > 0.0 { value / max } else { 0.0 },
                    fill,
                );
            }
            &Widget::Item { stack, ref data, button } => {
                let slot = widgets::slot(ui, hud, Some(stack), Sense::click());
                let name = Item::name_of(stack.item, hud.content);
                let choose = button
                    .map(|it| Choice::action(phrase!("verb" => "Choose"), name, self.press(it)));
                widgets::unique_item_actions(&slot, hud, stack, Some(data), None, |_| {
                    choose.into_iter().collect()
                });
            }
            Widget::Number { name, label, start, .. } => {
                self.field(ui, name, label, &start.to_string(), 11)
            }
            Widget::Field { name, label, longest, start } => {
                self.field(ui, name, label, start, (*longest).into())
            }
            Widget::Button { label, button } => {
                let size = egui::vec2(
                    if is_alone { ui.available_width() } else { 0.0 },
                    ui.target_height(26.0),
                );
                let text = (egui::Atom::grow(), label.as_str(), egui::Atom::grow());
                let shown = if is_alone {
                    egui::Button::new(text).wrap()
                } else {
                    egui::Button::new(label.as_str())
                };
                let is_clicked = ui.add_enabled(button.is_some(), shown.min_size(size)).clicked();
                button.filter(|_| is_clicked).inspect(|&it| hud.act(self.press(it)));
            }
            _ => {}
        }
    }

    fn field(&mut self, ui: &mut Ui, name: &str, label: &str, start: &str, longest: usize) {
        let mut text = self.typed.get(name).map_or(start, String::as_str).to_owned();
        ui.horizontal(|ui| {
            ui.label(label);
            let width = (longest as f32 * 8.0).clamp(60.0, ui.available_width().max(60.0));
            let field = widgets::text_field(ui, &mut text)
                .id_salt(name)
                .char_limit(longest)
                .desired_width(width);
            if ui.add(field).changed() {
                self.typed.insert(name.to_owned(), text);
            }
        });
    }
}
