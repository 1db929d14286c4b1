//! Lets keys and gamepads work the HUD: a cursor hops from widget to widget, and egui takes it for a mouse.

use bevy::prelude::*;
use bevy_egui::{
    EguiContext, EguiInput, PrimaryEguiContext,
    egui::{self, Context, Event, LayerId, Order, PointerButton, Pos2, Rect},
};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{
    client_spec,
    layout::{SCREEN_OFFSET, SHIELD},
    settings::SettingsPage,
    theme::{BRASS, INK},
};

/// The seconds before a held direction hops again, and between later hops.
const REPEAT: (f32, f32) = (0.35, 0.12);
const PIXELS_PER_NOTCH: f32 = 50.0;
/// Anything thinner is a scroll bar, or nearly out of view.
const THINNEST: f32 = 12.0;

#[derive(Resource, Default)]
pub(crate) struct Cursor {
    /// Whether the player has asked for it. It also comes by itself with a menu or a screen.
    is_asked_for: bool,
    on: Option<Rect>,
    /// Where it was before a menu took it.
    return_to: Option<Rect>,
    /// A menu may be shifted to fit after it opens, so the cursor keeps to its first line until it hops.
    has_hopped: bool,
    had_screen: bool,
    is_pressing: bool,
    /// The direction that is held, and the seconds until it hops again.
    held: (IVec2, f32),
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Cursor>().declare_system(
        client_spec(Phase::Input, "ui.cursor", "Works the HUD by keys or a gamepad.")
            .after("ui.close_settings")
            .after(READ_DEVICES)
            .before(SHIELD),
        work_hud,
    );
}

fn work_hud(
    mut cursor: ResMut<Cursor>,
    (mut focus, mut controls): (ResMut<HudFocus>, ResMut<Controls>),
    egui: Single<(&mut EguiContext, &mut EguiInput), With<PrimaryEguiContext>>,
    players: Query<Has<Attending>, With<LocalPlayer>>,
    (menu, settings): (Option<Res<Menu>>, Option<Res<SettingsPage>>),
    time: Res<Time<Real>>,
) {
    let (mut context, mut input) = egui.into_inner();
    let (context, events) = (&*context.get_mut(), &mut input.0.events);
    if !players.is_empty() && !focus.keyboard {
        // Egui would give a button the keyboard, and the world would get no more keys.
        events.retain(|event| !matches!(event, Event::Key { key: egui::Key::Tab, .. }));
    }
    let is_gamepad = controls.device == Device::Gamepad;
    let has_popup = menu.is_some() || (is_gamepad && focus.keyboard);
    let has_screen = settings.is_some() || players.single().unwrap_or(is_gamepad);
    cursor.is_asked_for ^= controls.just_pressed(Control::UseHud);
    if cursor.is_asked_for && !has_popup && !has_screen && controls.take(Control::Cancel) {
        cursor.is_asked_for = false;
    }
    let has_buttons = is_gamepad || controls.device == Device::Keyboard;
    focus.buttons = has_buttons && (cursor.is_asked_for || has_popup || has_screen);
    if !focus.buttons {
        cursor.press(false, events);
        events.extend(cursor.on.filter(|_| has_buttons).map(|_| Event::PointerGone));
        *cursor = default();
        return;
    }

    cursor.settle(context, has_popup, has_screen);
    let direction = cursor.hop_direction(controls.travel, time.delta_secs());
    if let Some((from, direction)) = cursor.on.zip(direction) {
        cursor.has_hopped = true;
        cursor.on = next_toward(from, direction, &widgets(context, has_popup)).or(cursor.on);
    }
    let Some(pos) = cursor.on.map(|it| it.center()) else { return };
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

impl Cursor {
    fn press(&mut self, is_down: bool, events: &mut Vec<Event>) {
        if let Some(on) = self.on.filter(|_| is_down != self.is_pressing) {
            self.is_pressing = is_down;
            events.push(button(PointerButton::Primary, on.center(), is_down));
        }
    }

    /// Keeps it on a widget, and takes it to the first one of a menu or a screen that has opened.
    fn settle(&mut self, context: &Context, has_popup: bool, has_screen: bool) {
        let all = widgets(context, has_popup);
        if has_popup && self.return_to.is_none() {
            (self.return_to, self.has_hopped) = (self.on.or(Some(Rect::ZERO)), false);
        } else if let Some(before) = self.return_to.take_if(|_| !has_popup) {
            // The menu still hides it in the last pass.
            return self.on = Some(before).filter(Rect::is_positive);
        }
        let middle = context.layer_id_at(context.content_rect().center() + SCREEN_OFFSET);
        let screen = middle.filter(|layer| has_screen && layer.order == Order::Middle);
        let first_in = |layer| all.iter().find(|it| Some(it.1) == layer).map(|it| it.0);
        if std::mem::replace(&mut self.had_screen, first_in(screen).is_some()) != self.had_screen
            && !has_popup
        {
            self.on = None;
        }
        let under = self.on.and_then(|on| all.iter().find(|it| it.0.contains(on.center())));
        self.on = match (under, self.on) {
            (Some(&(widget, _)), _) if self.has_hopped || !has_popup => Some(widget),
            _ if has_popup => all.first().map(|it| it.0),
            (_, Some(was)) => all
                .iter()
                .map(|it| it.0)
                .min_by_key(|it| it.distance_sq_to_pos(was.center()) as u32),
            (_, None) if has_screen => first_in(screen),
            (_, None) => first_in(Some(LayerId::new(Order::Middle, "side".into()))),
        };
    }

    fn hop_direction(&mut self, travel: Vec2, seconds: f32) -> Option<egui::Vec2> {
        let along = if travel.x.abs() > travel.y.abs() { Vec2::X } else { Vec2::Y };
        let direction = (travel * along).round().as_ivec2();
        self.held.1 -= seconds;
        if direction == self.held.0 && self.held.1 > 0.0 {
            return None;
        }
        self.held = (direction, if direction == self.held.0 { REPEAT.1 } else { REPEAT.0 });
        (direction != IVec2::ZERO).then(|| egui::vec2(direction.x as f32, -direction.y as f32))
    }
}

/// What can be clicked, in the order drawn. Windows and scroll areas, which hold others, are left out.
fn widgets(context: &Context, only_popups: bool) -> Vec<(Rect, LayerId)> {
    let order = if only_popups { Order::Foreground } else { Order::Middle };
    // Egui lists them from the bottom up, each window before what it holds, and does not say whose they are.
    let (mut all, mut windows_met) = (Vec::new(), Vec::new());
    for rect in context.interactive_rects_last_pass() {
        let Some(layer) = context.layer_id_at(rect.center()).filter(|it| it.order == order) else {
            continue;
        };
        let window = context.memory(|memory| memory.area_rect(layer.id));
        if window
            .is_some_and(|it| rect.expand(1.0).contains_rect(it.intersect(context.content_rect())))
        {
            windows_met.push(layer);
        } else if windows_met.contains(&layer) && rect.size().min_elem() >= THINNEST {
            all.push((rect, layer));
        }
    }
    let holds_another =
        |outer: Rect| all.iter().any(|&(it, _)| it != outer && outer.contains_rect(it));
    all.iter().copied().filter(|&(it, _)| !holds_another(it)).collect()
}

/// The nearest in `direction`, with a liking for what is straight ahead.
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
    cursor: Res<Cursor>,
    mut egui: Single<&mut EguiContext, With<PrimaryEguiContext>>,
) {
    if let Some(on) = cursor.on {
        let painter = egui.get_mut().layer_painter(LayerId::new(Order::Tooltip, "cursor".into()));
        painter.rect_stroke(on, 4, (3.5, INK), egui::StrokeKind::Outside);
        painter.rect_stroke(on, 4, (2.5, BRASS), egui::StrokeKind::Outside);
    }
}
