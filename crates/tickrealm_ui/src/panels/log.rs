//! The message log, the line in which to chat, and speech overhead.

use std::{collections::VecDeque, time::Duration};

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, Key, Ui, vec2};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_online::{ChatGroups, prelude::*};

use super::moderation::ReportForm;
use crate::{
    client_spec,
    prelude::*,
    style::{BACKDROP, FINGER, GAP, MARGIN},
    touch_layout::{OpenSheet, TouchAreas, show_sheet},
    widgets::{for_each_on_screen, outlined_text, text_field, window_frame},
};

pub(crate) const LOG: &str = "ui.log";
pub(super) const LOG_AREA: &str = "log";
const SIZE: egui::Vec2 = vec2(440.0, 104.0);
/// In a short window the log shrinks, to leave this much height for a screen such as the bank.
const RESERVED_HEIGHT: f32 = 540.0;
const MAX_LINES: usize = 100;
/// In the layout for touch, this many of the latest lines show over the world, for this long.
const RECENT: (usize, Duration) = (3, Duration::from_secs(8));
const SPEECH_TIME: Duration = Duration::from_secs(5);
const NEARBY: Color32 = Color32::from_rgb(0xff, 0xee, 0x88);
const WORLD: Color32 = Color32::from_rgb(0x9c, 0xcf, 0xff);
const PRIVATE: Color32 = Color32::from_rgb(0xe6, 0xa8, 0xf0);
const GROUP: Color32 = Color32::from_rgb(0x9c, 0xe8, 0xb0);

#[derive(Resource, Default)]
pub(super) struct Log {
    /// Each line with the colour of its chat channel. A notice has none.
    lines: VecDeque<(String, Option<Color32>)>,
    /// When each of the latest lines came.
    recent: VecDeque<Duration>,
    typed: String,
    wants_focus: bool,
}

impl Log {
    /// Starts a private message to `name`.
    pub(super) fn start_private_message(world: &mut World, name: &str) {
        Self::start_line(world, format!("/to {} ", name.replace(' ', "_")));
    }

    /// Lets the player type on from `start`.
    pub(super) fn start_line(world: &mut World, start: String) {
        let mut log = world.resource_mut::<Self>();
        (log.typed, log.wants_focus) = (start, true);
    }
}

/// What a character last said, and the time until which it shows.
#[derive(Component)]
struct Speech(String, Duration);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Log>()
        .add_message::<ChatLine>()
        .declare_system(
            client_spec(Phase::Logic, "ui.keep_log", "Keeps notices and chat for the log."),
            keep_log,
        )
        .declare_panel(
            Panel::overlay(LOG, "Shows the message log and the chat input.")
                .icon("icon_chat")
                .order(-5),
            show,
        )
        .declare_panel(
            Panel::overlay("ui.speech", "Shows what is said nearby over the speaker.").order(-19),
            show_speech,
        );
}

fn keep_log(
    mut commands: Commands,
    mut log: ResMut<Log>,
    mut notices: MessageReader<Notice>,
    mut chat: MessageReader<ChatLine>,
    mut remarks: MessageReader<OverheadSpeech>,
    own_name: Query<&Name, With<LocalPlayer>>,
    index: Res<EntityIndex>,
    (catalog, groups): (Res<Catalog>, Res<ChatGroups>),
    time: Res<Time<Real>>,
) {
    let before = log.lines.len();
    log.lines.extend(notices.read().map(|notice| (notice.0.clone(), None)));
    for ChatLine { channel, from, speaker, text, .. } in chat.read() {
        let (line, name, color) = match channel {
            Channel::World => (phrase!("[World] {name}: {text}"), from, WORLD),
            Channel::Private(to) if own_name.iter().any(|it| it.as_str() == from) => {
                (phrase!("[To {name}] {text}"), to, PRIVATE)
            }
            Channel::Private(_) => (phrase!("[From {name}] {text}"), from, PRIVATE),
            Channel::Group(group) => {
                let title = phrase!(groups.title(group).unwrap_or_default());
                (phrase!("[{group}] {name}: {text}", group = title), from, GROUP)
            }
            _ => (phrase!("{name}: {text}"), from, NEARBY),
        };
        let line = line.with("name", name).with("text", text);
        log.lines.push_back((catalog.tr(line), Some(color)));
        if let Some(speaker) = speaker.and_then(|id| index.get(id)) {
            commands.entity(speaker).insert(Speech(text.clone(), time.elapsed() + SPEECH_TIME));
        }
    }
    for OverheadSpeech { speaker, text, .. } in remarks.read() {
        if let Some(speaker) = index.get(*speaker) {
            commands.entity(speaker).insert(Speech(text.clone(), time.elapsed() + SPEECH_TIME));
        }
    }
    let (added, now) = (log.lines.len() - before, time.elapsed());
    log.recent.extend(std::iter::repeat_n(now, added));
    while log.recent.len() > RECENT.0 || log.recent.front().is_some_and(|&it| now > it + RECENT.1) {
        log.recent.pop_front();
    }
    let surplus = log.lines.len().saturating_sub(MAX_LINES);
    log.lines.drain(..surplus);
}

fn show_speech(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let now = hud.world.resource::<Time<Real>>().elapsed();
    for_each_on_screen(ui, hud.world, |_, Speech(text, until), head, _| {
        if now < *until {
            outlined_text(
                ui.painter(),
                head - vec2(0.0, 26.0),
                Align2::CENTER_BOTTOM,
                text,
                15.0,
                NEARBY,
            );
        }
    });
}

fn show(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let Some(areas) = TouchAreas::get(ui.ctx()) else {
        let height = (ui.max_rect().height() - RESERVED_HEIGHT).clamp(SIZE.y / 2.0, SIZE.y);
        let area =
            egui::Area::new(LOG_AREA.into()).anchor(Align2::LEFT_BOTTOM, vec2(MARGIN, -MARGIN));
        area.fade_in(false).show(ui.ctx(), |ui| {
            window_frame(ui, 0.96, |ui| {
                ui.set_width(SIZE.x);
                show_log(ui, hud, height);
            });
        });
        return;
    };
    if wants_focus(hud) || hud.world.resource::<OpenSheet>().0 == Some(LOG) {
        hud.queue(|world| world.resource_mut::<OpenSheet>().0 = Some(LOG));
        show_sheet(ui.ctx(), areas, |ui, height| {
            show_log(ui, hud, (height - FINGER - GAP).max(0.0))
        });
    } else {
        paint_recent_lines(ui, hud.world.resource(), areas);
    }
}

/// With a window open, only the last line shows. It is at the top, over the window's heading.
fn paint_recent_lines(ui: &Ui, log: &Log, TouchAreas { free, has_window, .. }: TouchAreas) {
    let (order, align, count) = match has_window {
        true => (egui::Order::Tooltip, Align2::LEFT_TOP, log.recent.len().min(1)),
        false => (egui::Order::Background, Align2::LEFT_BOTTOM, log.recent.len()),
    };
    let painter = ui.ctx().layer_painter(egui::LayerId::new(order, LOG.into()));
    let (palette, mut corner) = (ui.palette().on_black(), align.pos_in_rect(&free));
    let (padding, width) = (vec2(6.0, 2.0), (free.width() - FINGER).min(SIZE.x));
    for (line, color) in log.lines.iter().rev().take(count) {
        let (font, color) = (egui::FontId::proportional(14.0), color.unwrap_or(palette.text));
        let text = painter.layout(line.clone(), font, color, width - 2.0 * padding.x);
        let rect = align.anchor_size(corner, text.size() + 2.0 * padding);
        painter.rect_filled(rect, 3, BACKDROP);
        painter.galley(rect.min + padding, text, color);
        corner.y = rect.top() - 1.0;
    }
}

fn show_log(ui: &mut Ui, hud: &mut Hud, height: f32) {
    let scroll =
        egui::ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).animated(false);
    scroll.min_scrolled_height(height).max_height(height).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        let palette = ui.palette();
        for (line, color) in &hud.world.resource::<Log>().lines {
            ui.colored_label(color.map_or(palette.text, |it| palette.on_window(it)), line);
        }
    });
    if hud.player.contains::<Contacts>() {
        show_chat_input(ui, hud);
    }
}

fn wants_focus(hud: &Hud) -> bool {
    hud.world.resource::<Log>().wants_focus
        || hud.world.resource::<Controls>().just_pressed(Control::Chat)
}

fn show_chat_input(ui: &mut Ui, hud: &mut Hud) {
    let log = hud.world.resource::<Log>();
    let mut typed = log.typed.clone();
    let key = hud.world.resource::<Bindings>().get(Control::Chat).on(Device::Keyboard);
    let hint = ui.tr(match key {
        _ if ui.is_touch_layout() => phrase!("Tap to chat.  /all TEXT   /to NAME TEXT"),
        Some(key) => phrase!("{key} to chat.  /all TEXT   /to NAME TEXT", key = key.name()),
        None => phrase!("Click to chat.  /all TEXT   /to NAME TEXT"),
    });
    let field = ui.add(
        text_field(ui, &mut typed).hint_text(hint).char_limit(300).desired_width(f32::INFINITY),
    );
    let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
    if is_entered && field.lost_focus() {
        send(hud, std::mem::take(&mut typed).trim());
    } else if wants_focus(hud) {
        field.request_focus();
        // Resetting the field's state puts the text cursor at the end.
        egui::TextEdit::store_state(ui.ctx(), field.id, default());
    }
    hud.queue(|world| {
        let mut log = world.resource_mut::<Log>();
        (log.typed, log.wants_focus) = (typed, false);
    });
}

fn send(hud: &mut Hud, line: &str) {
    let split = |text: &str| {
        text.split_once(' ').map_or((text.to_owned(), String::new()), |(word, rest)| {
            (word.to_owned(), rest.trim_start().to_owned())
        })
    };
    let Some(command) = line.strip_prefix('/') else {
        return if !line.is_empty() {
            hud.act(Say(Channel::Nearby, line.to_owned()))
        };
    };
    let (word, rest) = split(command);
    match &*word {
        "all" => hud.act(Say(Channel::World, rest)),
        "report" => hud.queue(move |world| ReportForm::open(world, &rest)),
        "to" => hud.act(Say(Channel::Private(split(&rest).0), split(&rest).1)),
        _ if hud.world.resource::<ChatGroups>().title(&word).is_some() => {
            hud.act(Say(Channel::Group(word), rest))
        }
        _ => hud.act(RunCommand(command.to_owned())),
    }
}
