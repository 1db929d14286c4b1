//! Lays out the panels, and stops clicks on them from reaching the world.

use bevy::prelude::*;
use bevy_egui::{
    EguiContext, EguiPrimaryContextPass, PrimaryEguiContext,
    egui::{self, Align2, Context, Ui, vec2},
};
use tickrealm_core::{LaunchError, prelude::*};
use tickrealm_input::prelude::*;
use tickrealm_net::prelude::*;
use tickrealm_tiles::prelude::CloseScreen;

use crate::{
    InterfacePreferences, PlatformUi,
    branding::Branding,
    client_spec, cursor, debug,
    input_method::InputMethod,
    interface,
    map::{MINIMAP, MINIMAP_SIDE, WorldMapWindow},
    menu::from_window,
    panel::{DeclaredPanel, Panels, Place},
    scaled_world, settings,
    style::{self, MARGIN},
    tabs::Tab,
    touch_layout::{self, OpenSheet, TouchAreas},
    virtual_keyboard,
    widgets::{self, anchored_window, close_button},
};

pub(crate) const BLOCK_WORLD_INPUT: &str = "ui.shield";
/// The offset from the window's centre to the centre of a screen, such as the bank.
pub(crate) const SCREEN_OFFSET: egui::Vec2 = vec2(-SIDE_WIDTH / 2.0, -40.0);
pub(crate) const SIDE_WIDTH: f32 = 216.0;
pub(crate) const STATUS: &str = "status";
pub(crate) const STATUS_WIDTH: f32 = 156.0;
const SIDE_HEIGHT: f32 = 333.0;
const TABS_PER_ROW: usize = 4;

#[derive(Default)]
struct Layout {
    /// The egui context that the theme was applied to. A new camera brings a new context.
    context: Option<Context>,
    branding: Branding,
    input_method: InputMethod,
    /// The pixels per point at which glyphs were last preloaded.
    glyph_scale: f32,
    tab: usize,
    had_screen: bool,
    /// Whether a screen or the settings were open.
    had_window: bool,
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Panels>()
        .init_resource::<OpenSheet>()
        .add_systems(
            EguiPrimaryContextPass,
            (interface::apply_scale, lay_out, virtual_keyboard::show, cursor::show, track_typing)
                .chain()
                .run_if(not(resource_exists::<LaunchError>)),
        )
        .declare_system(
            client_spec(
                Phase::Input,
                BLOCK_WORLD_INPUT,
                "Stops clicks on the HUD from reaching the world.",
            )
            .after(READ_DEVICES)
            .before(FIND_POINTED),
            block_world_input,
        );
}

/// Works out whether the pointer is over the HUD. Egui's own answer is a frame old, which would let a quick
/// click through.
fn block_world_input(
    mut focus: ResMut<HudFocus>,
    mut egui: Single<&mut EguiContext, With<PrimaryEguiContext>>,
    controls: Res<Controls>,
) {
    let context = egui.get_mut();
    let layer = controls.pointer.and_then(|at| context.layer_id_at(from_window(at, context)));
    focus.pointer = focus.buttons
        || context.dragged_id().is_some()
        || layer.is_some_and(|it| it.order != egui::Order::Background);
}

fn track_typing(
    mut focus: ResMut<HudFocus>,
    mut egui: Single<&mut EguiContext, With<PrimaryEguiContext>>,
) {
    focus.keyboard = egui.get_mut().egui_wants_keyboard_input();
}

fn lay_out(
    world: &mut World,
    contexts: &mut QueryState<&mut EguiContext, With<PrimaryEguiContext>>,
    players: &mut QueryState<Entity, With<LocalPlayer>>,
    mut layout: Local<Layout>,
) {
    let Ok(context) = contexts.single_mut(world).map(|mut it| it.get_mut().clone()) else { return };
    if layout.context.as_ref() != Some(&context) {
        *layout = Layout { context: Some(context.clone()), ..default() };
    }
    scaled_world::paint(&context, world);
    let is_touch = world.resource::<InterfacePreferences>().layout.is_touch(*world.resource());
    TouchAreas::set(&context, is_touch.then(|| TouchAreas::new(&context, 0, false)));
    let has_new_fonts = layout.branding.update(&context, world, is_touch);
    let scale = context.pixels_per_point();
    if std::mem::replace(&mut layout.glyph_scale, scale) != scale || has_new_fonts {
        style::preload_glyphs(&context);
    }
    layout.input_method.hide_its_enter(&context);
    let status = world.resource::<ConnectionStatus>();
    let Some(player) = players.single(world).ok().filter(|_| *status == ConnectionStatus::Playing)
    else {
        if !world.resource::<PlatformUi>().has_login_screen {
            crate::login::show(&context, world);
        }
        return;
    };

    let (panels, registry) =
        (world.resource::<Panels>().clone(), world.resource::<SystemRegistry>());
    let is_on = |it: &&DeclaredPanel| {
        (it.applies)(world.entity(player))
            && (it.panel.has_resource)(world)
            && registry.get(it.panel.name).is_some_and(|it| it.is_enabled())
    };
    let shown: Vec<_> = panels.0.iter().filter(is_on).collect();
    let placed = |place| shown.iter().filter(move |it| it.panel.place == place);

    let whole = egui::UiBuilder::new()
        .layer_id(egui::LayerId::background())
        .max_rect(context.content_rect());
    let mut backdrop = Ui::new(context.clone(), "backdrop".into(), whole);
    if let Some(workspace) = placed(Place::Workspace).next() {
        workspace.draw.run(world, &mut backdrop);
        return;
    }

    let screen = placed(Place::Screen).next().copied();
    // A bank, shop or trade is used together with the inventory, which is the first tab.
    if !std::mem::replace(&mut layout.had_screen, screen.is_some()) && screen.is_some() {
        layout.tab = 0;
    }
    let has_window = screen.is_some() || settings::is_open(world);
    if std::mem::replace(&mut layout.had_window, has_window) != has_window {
        world.resource_mut::<OpenSheet>().0 = None;
    }
    let screen = screen
        .filter(|_| !settings::is_open(world) && !world.contains_resource::<WorldMapWindow>());
    if is_touch {
        touch_layout::arrange(&context, world, &shown, screen, has_window);
    }

    for overlay in placed(Place::Overlay) {
        overlay.draw.run(world, &mut backdrop);
    }
    let has_minimap = shown.iter().any(|it| it.panel.name == MINIMAP);
    let inset = MARGIN + if has_minimap { MINIMAP_SIDE + 4.0 } else { 0.0 };
    if placed(Place::Status).next().is_some() {
        let (corner, x) =
            if is_touch { (Align2::LEFT_TOP, MARGIN) } else { (Align2::RIGHT_TOP, -inset) };
        anchored_window(&context, STATUS, corner, vec2(x, MARGIN), |ui| {
            ui.set_width(STATUS_WIDTH);
            for row in placed(Place::Status) {
                row.draw.run(world, ui);
            }
        });
    }
    match TouchAreas::get(&context) {
        Some(areas) => touch_layout::show_tabs(&context, world, &shown, areas),
        None => show_side_panel(&context, world, &shown, &mut layout.tab),
    }
    if let Some(screen) = screen
        && central_window(&context, screen.panel.name, |ui| _ = screen.draw.run(world, ui))
    {
        world.act(CloseScreen);
    }
    settings::show(&context, world, &shown);
    debug::show(&context, world, &shown);
}

fn show_side_panel(
    context: &Context,
    world: &mut World,
    shown: &[&DeclaredPanel],
    chosen: &mut usize,
) {
    let tabs = Tab::all(shown);
    let open = if *chosen < tabs.len() { *chosen } else { 0 };
    let Some(tab) = tabs.get(open) else { return };
    anchored_window(context, "side", Align2::RIGHT_BOTTOM, vec2(-MARGIN, -MARGIN), |ui| {
        ui.set_width(SIDE_WIDTH);
        *chosen = Tab::show_buttons(&tabs, ui, world, TABS_PER_ROW, open).unwrap_or(*chosen);
        let scroll = egui::ScrollArea::vertical().id_salt(tab.name()).auto_shrink(false);
        scroll
            .min_scrolled_height(SIDE_HEIGHT)
            .max_height(SIDE_HEIGHT)
            .show(ui, |ui| tab.show(ui, world));
    });
}

/// Shows the window of a screen or the settings. Returns whether the player has closed it.
pub(crate) fn central_window(
    context: &Context,
    name: &str,
    contents: impl FnOnce(&mut Ui),
) -> bool {
    let mut is_closed = false;
    central_window_with(context, name, contents, |ui| is_closed = close_button(ui).clicked());
    is_closed
}

/// The same window, in which `on_top` draws over the contents and does not scroll with them.
pub(crate) fn central_window_with(
    context: &Context,
    name: &str,
    contents: impl FnOnce(&mut Ui),
    on_top: impl FnOnce(&mut Ui),
) {
    let Some(TouchAreas { window, .. }) = TouchAreas::get(context) else {
        anchored_window(context, name, Align2::CENTER_CENTER, SCREEN_OFFSET, |ui| {
            contents(ui);
            on_top(ui);
        });
        return;
    };
    let room = window.shrink(widgets::window_padding(context)).size();
    let area = egui::Area::new(egui::Id::new(name)).pivot(Align2::CENTER_BOTTOM).fade_in(false);
    // At the bottom it is near the thumb, and a short one leaves the character in view.
    let shown = area.fixed_pos(window.center_bottom()).show(context, |ui| {
        widgets::window_frame(ui, 1.0, |ui| {
            let scroll = egui::ScrollArea::both().min_scrolled_width(room.x).max_width(room.x);
            widgets::show_scrolling(
                ui,
                scroll.min_scrolled_height(room.y).max_height(room.y),
                contents,
            );
            on_top(ui);
        });
    });
    context.move_to_top(shown.response.layer_id);
}
