//! HUD navigation by keyboard or gamepad. A cursor moves from widget to widget, and is fed to egui as a mouse.

use bevy::prelude::*;
use bevy_egui::{
    EguiContext, EguiInput, PrimaryEguiContext,
    egui::{self, Context, Event, LayerId, Order, PointerButton, Pos2, Rect},
};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::systems::CLOSE_SETTINGS;
use crate::{
    client_spec,
    layout::{BLOCK_WORLD_INPUT, SCREEN_OFFSET},
    prelude::*,
    settings::SettingsPage,
};

/// Key repeat for a held direction, in seconds: the first delay, then the interval.
const REPEAT_SECONDS: (f32, f32) = (0.35, 0.12);
const PIXELS_PER_NOTCH: f32 = 50.0;
/// Anything thinner is a scroll bar, or nearly out of view.
const MIN_WIDGET_SIZE: f32 = 12.0;

#[derive(Resource, Default)]
pub(crate) struct HudCursor {
    /// Whether the player has switched the cursor on. It also appears automatically with a menu or a screen.
    is_requested: bool,
    focused: Option<Rect>,
    /// The widget to go back to when the open menu closes.
    return_to: Option<Rect>,
    /// A menu may shift to fit the window after it opens, so the cursor sticks to its first line until the
    /// player moves it.
    has_moved: bool,
    had_screen: bool,
    is_pressing: bool,
    /// The direction that is held, and the seconds until it repeats.
    held: (IVec2, f32),
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<HudCursor>().declare_system(
        client_spec(Phase::Input, "ui.cursor", "Navigates the HUD by keyboard or gamepad.")
            .after(CLOSE_SETTINGS)
            .after(READ_DEVICES)
            .before(BLOCK_WORLD_INPUT),
        navigate_hud,
    );
}

fn navigate_hud(
    mut cursor: ResMut<HudCursor>,
    (mut focus, mut controls): (ResMut<HudFocus>, ResMut<Controls>),
    egui: Single<(&mut EguiContext, &mut EguiInput), With<PrimaryEguiContext>>,
    players: Query<Has<OpenScreen>, With<LocalPlayer>>,
    (menu, settings): (Option<Res<Menu>>, Option<Res<SettingsPage>>),
    time: Res<Time<Real>>,
) {
    let (mut context, mut input) = egui.into_inner();
    let (context, events) = (&*context.get_mut(), &mut input.0.events);
    if !players.is_empty() && !focus.keyboard {
        // On `Tab`, egui would give keyboard focus to a button, and the world would get no more keys.
        events.retain(|event| !matches!(event, Event::Key { key: egui::Key::Tab, .. }));
    }
    let is_gamepad = controls.device == Device::Gamepad;
    let has_popup = menu.is_some() || (is_gamepad && focus.keyboard);
    let has_screen = settings.is_some() || players.single().unwrap_or(is_gamepad);
    cursor.is_requested ^= controls.just_pressed(Control::UseHud);
    if cursor.is_requested && !has_popup && !has_screen && controls.take(Control::Cancel) {
        cursor.is_requested = false;
    }
    let has_buttons = is_gamepad || controls.device == Device::Keyboard;
    focus.buttons = has_buttons && (cursor.is_requested || has_popup || has_screen);
    if !focus.buttons {
        cursor.press(false, events);
        events.extend(cursor.focused.filter(|_| has_buttons).map(|_| Event::PointerGone));
        *cursor = default();
        return;
    }

    cursor.snap_to_widget(context, has_popup, has_screen);
    let direction = cursor.step_direction(controls.travel, time.delta_secs());
    if let Some((from, direction)) = cursor.focused.zip(direction) {
        cursor.has_moved = true;
        cursor.focused =
            next_toward(from, direction, &clickable_widgets(context, has_popup)).or(cursor.focused);
    }
    let Some(pos) = cursor.focused.map(|it| it.center()) else { return };
    events.push(Event::PointerMoved(pos));
    let is_still_down = cursor.is_pressing && controls.pressed(Control::Choose);
    cursor.press(controls.just_pressed(Control::Choose) || is_still_down, events);
    if controls.just_pressed(Control::OpenMenu) {
        events.extend([true, false].map(|pressed| button(PointerButton::Secondary, pos, pressed)));
    }
    if controls.zoom != 0.0 {
        events.push(Event::MouseWheel {
            unit: egui::MouseWheelUnit::Point,
            delta: egui::vec2(0.0, controls.zoom * PIXELS_PER_NOTCH),
            phase: egui::TouchPhase::Move,
            modifiers: default(),
        });
    }
}

fn button(button: PointerButton, pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button, pressed, modifiers: default() }
}

impl HudCursor {
    fn press(&mut self, is_down: bool, events: &mut Vec<Event>) {
        if let Some(focused) = self.focused.filter(|_| is_down != self.is_pressing) {
            self.is_pressing = is_down;
            events.push(button(PointerButton::Primary, focused.center(), is_down));
        }
    }

    /// Keeps the cursor on a widget, and moves it to the first widget of a newly opened menu or screen.
    fn snap_to_widget(&mut self, context: &Context, has_popup: bool, has_screen: bool) {
        let all = clickable_widgets(context, has_popup);
        if has_popup && self.return_to.is_none() {
            (self.return_to, self.has_moved) = (self.focused.or(Some(Rect::ZERO)), false);
        } else if let Some(before) = self.return_to.take_if(|_| !has_popup) {
            // Return early: in egui's last pass the menu still covered that widget, so it would not be found.
            return self.focused = Some(before).filter(Rect::is_positive);
        }
        let middle = context.layer_id_at(context.content_rect().center() + SCREEN_OFFSET);
        let screen = middle.filter(|layer| has_screen && layer.order == Order::Middle);
        let first_in = |layer| all.iter().find(|it| Some(it.1) == layer).map(|it| it.0);
        if std::mem::replace(&mut self.had_screen, first_in(screen).is_some()) != self.had_screen
            && !has_popup
        {
            self.focused = None;
        }
        let under =
            self.focused.and_then(|focused| all.iter().find(|it| it.0.contains(focused.center())));
        self.focused = match (under, self.focused) {
            (Some(&(widget, _)), _) if self.has_moved || !has_popup => Some(widget),
            _ if has_popup => all.first().map(|it| it.0),
            (_, Some(was)) => all
                .iter()
                .map(|it| it.0)
                .min_by_key(|it| it.distance_sq_to_pos(was.center()) as u32),
            (_, None) if has_screen => first_in(screen),
            (_, None) => first_in(Some(LayerId::new(Order::Middle, "side".into()))),
        };
    }

    fn step_direction(&mut self, travel: Vec2, seconds: f32) -> Option<egui::Vec2> {
        let along = if travel.x.abs() > travel.y.abs() { Vec2::X } else { Vec2::Y };
        let direction = (travel * along).round().as_ivec2();
        self.held.1 -= seconds;
        if direction == self.held.0 && self.held.1 > 0.0 {
            return None;
        }
        self.held =
            (direction, if direction == self.held.0 { REPEAT_SECONDS.1 } else { REPEAT_SECONDS.0 });
        (direction != IVec2::ZERO).then(|| egui::vec2(direction.x as f32, -direction.y as f32))
    }
}

/// The clickable widgets, in drawing order. Containers, such as windows and scroll areas, are left out.
fn clickable_widgets(context: &Context, only_popups: bool) -> Vec<(Rect, LayerId)> {
    let order = if only_popups { Order::Foreground } else { Order::Middle };
    // Egui lists rects from back to front, each window before its contents. It does not say which window a rect
    // belongs to.
    let (mut all, mut seen_windows) = (Vec::new(), Vec::new());
    for rect in context.interactive_rects_last_pass() {
        let Some(layer) = context.layer_id_at(rect.center()).filter(|it| it.order == order) else {
            continue;
        };
        let window = context.memory(|memory| memory.area_rect(layer.id));
        if window
            .is_some_and(|it| rect.expand(1.0).contains_rect(it.intersect(context.content_rect())))
        {
            seen_windows.push(layer);
        } else if seen_windows.contains(&layer) && rect.size().min_elem() >= MIN_WIDGET_SIZE {
            all.push((rect, layer));
        }
    }
    let holds_another =
        |outer: Rect| all.iter().any(|&(it, _)| it != outer && outer.contains_rect(it));
    all.iter().copied().filter(|&(it, _)| !holds_another(it)).collect()
}

/// The nearest widget in `direction`, preferring those straight ahead.
fn next_toward(from: Rect, direction: egui::Vec2, all: &[(Rect, LayerId)]) -> Option<Rect> {
    let cost = |to: Rect| {
        let gap = to.clamp(from.center()) - from.center();
        let (ahead, aside) = (gap.dot(direction), gap.dot(direction.rot90()).abs());
        (ahead >= from.size().dot(direction.abs()) / 2.0 - 1.0)
            .then_some((ahead + 3.0 * aside) as u32)
    };
    all.iter().filter_map(|&(to, _)| Some((cost(to)?, to))).min_by_key(|it| it.0).map(|it| it.1)
}

pub(crate) fn show(
    cursor: Res<HudCursor>,
    mut egui: Single<&mut EguiContext, With<PrimaryEguiContext>>,
) {
    if let Some(focused) = cursor.focused {
        let painter = egui.get_mut().layer_painter(LayerId::new(Order::Tooltip, "cursor".into()));
        let palette = painter.palette();
        painter.rect_stroke(focused, 4, (3.5, palette.outline), egui::StrokeKind::Outside);
        painter.rect_stroke(focused, 4, (2.5, palette.accent), egui::StrokeKind::Outside);
    }
}
