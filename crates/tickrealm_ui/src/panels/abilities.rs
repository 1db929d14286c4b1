//! The bar of abilities, its hotkeys, and picking what one is aimed at.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, Sense, StrokeKind, Ui, vec2};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::{DeviceButton, prelude::*};
use tickrealm_items::prelude::*;
use tickrealm_mechanics::{AbilityBar, Aim, BarEntry, Cooldowns, prelude::*};
use tickrealm_tiles::prelude::*;

use super::{inventory::INVENTORY, log::LOG_AREA};
use crate::{
    client_spec,
    prelude::*,
    style::{BACKDROP, FINGER, GAP, MARGIN},
    systems::USE_ON,
    touch_layout::{OpenSheet, TouchAreas},
    widgets::{caption, outlined_text, paint_badge, seconds_until, short_time},
};

const HOTKEYS: [(&str, &str, KeyCode); 8] = [
    ("abilities.slot_1", translatable("Ability 1"), KeyCode::Digit1),
    ("abilities.slot_2", translatable("Ability 2"), KeyCode::Digit2),
    ("abilities.slot_3", translatable("Ability 3"), KeyCode::Digit3),
    ("abilities.slot_4", translatable("Ability 4"), KeyCode::Digit4),
    ("abilities.slot_5", translatable("Ability 5"), KeyCode::Digit5),
    ("abilities.slot_6", translatable("Ability 6"), KeyCode::Digit6),
    ("abilities.slot_7", translatable("Ability 7"), KeyCode::Digit7),
    ("abilities.slot_8", translatable("Ability 8"), KeyCode::Digit8),
];
const PER_ROW: usize = 9;
/// On a phone the bar is a column, of at most this share of the free height.
const COLUMN_SHARE: f32 = 0.6;

/// The ability that the next click aims.
#[derive(Resource, Clone, Copy, PartialEq)]
pub(super) struct Aiming(Id<Ability>);

pub(super) fn plugin(app: &mut App) {
    for (name, label, key) in HOTKEYS {
        app.declare_control(name, label, &[DeviceButton::Key(key)]);
    }
    app.declare_panel(Panel::overlay("ui.abilities", "Shows the bar of abilities.").order(1), show)
        .declare_system(
            client_spec(
                Phase::Input,
                "ui.aim_ability",
                "Reads the hotkeys of abilities, and offers to aim the picked one.",
            )
            .after(USE_ON)
            .before(TAKE_CHOICE),
            read_input,
        );
}

/// Uses `id` at once if it needs no aiming. Otherwise the next click aims it.
fn pick(world: &mut World, player: Entity, id: Id<Ability>) {
    let Some(aim) = world.resource::<Content>().get::<Ability>(id).map(Ability::aim) else {
        return;
    };
    let was_picked = world.remove_resource::<Aiming>() == Some(Aiming(id));
    let focus =
        world.get::<Focus>(player).and_then(|it| world.resource::<EntityIndex>().get(it.0?));
    let has_foe = focus.is_some_and(|it| world.get::<Health>(it).is_some())
        && world.get::<InCombat>(player).is_some();
    if aim == Aim::Me || (aim == Aim::Enemy && has_foe) || (aim == Aim::Friend && was_picked) {
        world.act(UseAbility::new(id, AbilityTarget::None));
    } else if !was_picked {
        world.insert_resource(Aiming(id));
        world.resource_mut::<OpenSheet>().0 = (aim == Aim::Item).then_some(INVENTORY);
    }
}

fn read_input(
    world: &mut World,
    players: &mut QueryState<(Entity, Option<&AbilityBar>, Has<OpenScreen>), With<LocalPlayer>>,
) {
    let Ok((player, bar, has_screen)) = players.single(world) else { return };
    let (bar, controls) = (bar.map_or(&[][..], |it| it), world.resource::<Controls>());
    // In a conversation the same keys pick answers.
    let mut keyed = bar.iter().zip(HOTKEYS).filter(|_| !has_screen);
    let pressed =
        keyed.find(|(_, key)| controls.just_pressed(Control::Custom(key.0))).map(|it| it.0.ability);
    let aiming = world
        .get_resource::<Aiming>()
        .filter(|it| bar.iter().any(|entry| entry.ability == it.0))
        .copied();
    match (pressed, aiming.filter(|_| !controls.just_pressed(Control::Cancel))) {
        (Some(id), _) => pick(world, player, id),
        (None, Some(aiming)) if world.resource::<PointerTarget>().at.is_some() => {
            let choices = aiming.choices_in_world(world);
            world.insert_resource(Choices(choices));
        }
        (None, Some(_)) => {}
        (None, None) => _ = world.remove_resource::<Aiming>(),
    }
}

impl Aiming {
    fn choice(self, ability: &Ability, subject: Phrase, target: AbilityTarget) -> Choice {
        Choice::new(&ability.name, subject, move |world| {
            world.remove_resource::<Self>();
            world.act(UseAbility::new(self.0, target));
        })
    }

    fn choices_in_world(self, world: &World) -> Vec<Choice> {
        let cancel = Choice::new("Cancel", "", |world| _ = world.remove_resource::<Self>());
        let Some(ability) = world.resource::<Content>().get::<Ability>(self.0) else {
            return vec![cancel];
        };
        let pointed = world.resource::<PointerTarget>();
        let things = pointed.entities.iter().filter_map(|&it| world.get_entity(it).ok());
        let mut choices: Vec<_> = match ability.aim() {
            Aim::Tile => {
                // Keys and gamepads point only at entities.
                let tile =
                    pointed.tile.or_else(|| things.filter_map(area_of).map(|it| it.corner).next());
                tile.map(|it| self.choice(ability, default(), AbilityTarget::Tile(it)))
                    .into_iter()
                    .collect()
            }
            aim if aim.is_at_entity() => things
                .filter(|&it| {
                    ability.accepts_thing(it) && (aim == Aim::Thing || it.contains::<Health>())
                })
                .filter_map(|it| {
                    Some(self.choice(
                        ability,
                        Phrase::name_of(it),
                        AbilityTarget::Entity(*it.get()?),
                    ))
                })
                .collect(),
            _ => Vec::new(),
        };
        choices.push(cancel);
        choices
    }

    /// The choice that aims it at an item, if it is aimed at those.
    pub(super) fn choice_for_item(self, held: InventoryItem, content: &Content) -> Option<Choice> {
        let ability = content.get::<Ability>(self.0).filter(|it| it.aim() == Aim::Item)?;
        Some(self.choice(
            ability,
            phrase!(Item::name_of(held.item, content)),
            AbilityTarget::Item(held),
        ))
    }
}

fn show(ui: &mut Ui, hud: &mut Hud, bar: &AbilityBar) {
    let (context, entries): (_, Vec<_>) = (ui.ctx(), bar.iter().copied().enumerate().collect());
    let area = egui::Area::new("abilities".into()).fade_in(false);
    let shown = match TouchAreas::get(context) {
        Some(TouchAreas { has_window: true, .. }) => return,
        Some(TouchAreas { free, .. }) => {
            let per_column = ((free.height() * COLUMN_SHARE / (FINGER + GAP)) as usize).max(1);
            area.pivot(Align2::RIGHT_BOTTOM).fixed_pos(free.right_bottom()).show(context, |ui| {
                ui.horizontal_top(|ui| {
                    for column in entries.chunks(per_column) {
                        ui.vertical(|ui| column.iter().for_each(|&it| show_entry(ui, hud, it)));
                    }
                });
            })
        }
        None => {
            let log = context.memory(|it| it.area_rect(egui::Id::new(LOG_AREA)));
            let corner = log.map_or(ui.max_rect().shrink(MARGIN).left_bottom(), |it| {
                it.left_top() - vec2(0.0, GAP)
            });
            area.pivot(Align2::LEFT_BOTTOM).fixed_pos(corner).show(context, |ui| {
                for row in entries.chunks(PER_ROW) {
                    ui.horizontal(|ui| row.iter().for_each(|&it| show_entry(ui, hud, it)));
                }
            })
        }
    };
    let aiming = hud.world.get_resource::<Aiming>().and_then(|it| hud.content.get::<Ability>(it.0));
    if let Some(ability) = aiming {
        let (align, at) = match ui.is_touch_layout() {
            true => (Align2::RIGHT_BOTTOM, shown.response.rect.right_top()),
            false => (Align2::LEFT_BOTTOM, shown.response.rect.left_top()),
        };
        let (painter, text) = (ui.painter(), ui.tr(instruction(ability)));
        let behind = painter.add(egui::Shape::Noop);
        let rect = outlined_text(
            painter,
            at - vec2(0.0, GAP),
            align,
            text,
            14.0,
            ui.palette().on_black().accent,
        );
        painter.set(behind, egui::Shape::rect_filled(rect.expand(2.0), 3, BACKDROP));
    }
}

fn instruction(ability: &Ability) -> Phrase {
    let text = match ability.aim() {
        Aim::Tile => phrase!("{ability}: pick a place"),
        Aim::Item => phrase!("{ability}: pick an item in your pack"),
        Aim::Friend => phrase!("{ability}: pick a friend, or press again for yourself"),
        _ => phrase!("{ability}: pick a target"),
    };
    text.with("ability", phrase!(&ability.name))
}

fn show_entry(ui: &mut Ui, hud: &mut Hud, (number, entry): (usize, BarEntry)) {
    let Some(ability) = hud.content.get::<Ability>(entry.ability) else { return };
    let (rect, response) = ui.allocate_exact_size(vec2(FINGER, FINGER), Sense::click());
    let (painter, palette) = (ui.painter(), ui.palette().on_black());
    paint_badge(painter, hud, ability.icon, &ability.name, rect);
    if !entry.is_affordable {
        painter.rect_filled(rect, 4, Color32::from_black_alpha(150));
    }
    let cooldown = hud.player.get::<Cooldowns>().and_then(|it| it.get(&entry.ability));
    if let Some((cooldown, left @ 0.01..)) = cooldown.map(|it| (it, seconds_until(hud, it.until))) {
        let whole = cooldown.ticks as f32 * hud.world.resource::<Clocks>().tick().as_secs_f32();
        painter.rect_filled(
            rect.with_min_y(rect.bottom() - FINGER * (left / whole).min(1.0)),
            4,
            BACKDROP,
        );
        outlined_text(
            painter,
            rect.center_bottom(),
            Align2::CENTER_BOTTOM,
            ui.tr(short_time(left)),
            12.0,
            Color32::WHITE,
        );
    }
    let key = HOTKEYS.get(number).and_then(|it| {
        hud.world.resource::<Bindings>().get(Control::Custom(it.0)).on(Device::Keyboard)
    });
    if let Some(key) = key.filter(|_| !ui.is_touch_layout()) {
        let label: String = key.to_string().chars().take(3).collect();
        outlined_text(
            painter,
            rect.left_top() + vec2(3.0, 1.0),
            Align2::LEFT_TOP,
            label,
            11.0,
            palette.text,
        );
    }
    if hud.world.get_resource() == Some(&Aiming(entry.ability)) || response.hovered() {
        painter.rect_stroke(rect, 4, (2.0, palette.accent), StrokeKind::Inside);
    }
    response.widget_info(|| {
        egui::WidgetInfo::labeled(egui::WidgetType::Button, true, ui.tr(&ability.name))
    });
    let describe = |ui: &mut Ui| {
        ui.set_max_width(220.0);
        ui.colored_label(ui.palette().accent, ui.tr(&ability.name));
        if !ability.description.is_empty() {
            ui.label(caption(ui, &ability.description));
        }
    };
    if response.clicked() {
        let player = hud.player.id();
        hud.queue(move |world| pick(world, player, entry.ability));
    }
    // A finger cannot hover, so it holds the button instead.
    match ui.is_touch_layout() {
        true => _ = response.context_menu(describe),
        false => _ = response.on_hover_ui(describe),
    }
}
