//! The editor in the window. It is in English, as the debug tools are.

mod bars;
mod camera;
mod definitions;
mod form;
mod graph;
mod link;
mod options;
mod overlays;
mod picker;
mod pointer;
mod problems;
mod shortcuts;
mod tools;
mod viewport;

use std::sync::{Mutex, PoisonError};

use bevy::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::{FreeCamera, prelude::*};
use tickrealm_tiles::prelude::*;
use tickrealm_ui::{
    egui::{self, Ui},
    prelude::*,
    systems::VIRTUAL_KEYBOARD,
};

use self::{
    camera::EditorCamera,
    definitions::Browser,
    link::Link,
    overlays::Overlays,
    tools::{Tool, Tools},
    viewport::Viewport,
};
use crate::{Builder, EditorUpdate};

/// While a client has this resource and its player is a [`Builder`], the editor takes the place of the HUD.
#[derive(Resource, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct EditorOpen;

/// Adds the editor's tools and forms to the window. Only builders see any of it.
#[derive(Debug, Default)]
pub struct EditorUiPlugin;

/// A panel is given the world only to read.
#[derive(Resource, Default)]
struct SharedWorkspace(Mutex<Workspace>);

#[derive(Default)]
struct Workspace {
    link: Link,
    camera: EditorCamera,
    tools: Tools,
    overlays: Overlays,
    browser: Browser,
    side: Option<SidePanel>,
    /// False in the frame in which it opens, so that the key which has opened it does not close it.
    is_settled: bool,
    is_closing: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum SidePanel {
    Definitions,
    Problems,
    Files,
    Help,
}

impl Plugin for EditorUiPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<HudPlugin>() {
            return;
        }
        let spec = |phase, name, description| {
            SystemSpec::frame(phase, name, description).only_on(Role::Client)
        };
        app.init_resource::<SharedWorkspace>()
            .add_message::<EditorUpdate>()
            .declare_system(
                spec(
                    Phase::Input,
                    "editor.switch",
                    "Opens the editor, and keeps its input from the game.",
                )
                .after(READ_DEVICES)
                .before(VIRTUAL_KEYBOARD),
                switch,
            )
            .declare_system(
                spec(
                    Phase::Logic,
                    "editor.listen",
                    "Takes in what the server says about the draft.",
                ),
                listen,
            )
            .declare_panel(
                Panel::status("editor.button", "Opens the editor.").order(100),
                show_button,
            )
            .declare_panel(
                Panel::workspace("editor.workspace", "Shows the editor.").only_with::<FreeCamera>(),
                show,
            );
    }
}

impl SharedWorkspace {
    fn get(&mut self) -> &mut Workspace {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

fn switch(
    mut commands: Commands,
    (mut workspace, mut controls): (ResMut<SharedWorkspace>, ResMut<Controls>),
    (open, keys): (Option<Res<EditorOpen>>, Res<ButtonInput<KeyCode>>),
    builder: Query<(Ref<Builder>, &Position), With<LocalPlayer>>,
    mut orbit: Single<&mut OrbitCamera>,
    (map, content): (Res<WorldMap>, Res<tickrealm_content::Content>),
) {
    let workspace = workspace.get();
    let Some((builder, at)) =
        builder.single().ok().filter(|_| open.is_some() || keys.just_pressed(KeyCode::F2))
    else {
        if workspace.camera.give_back(&mut orbit) {
            commands.remove_resource::<FreeCamera>();
        }
        return;
    };
    if workspace.camera.take_over(&mut orbit) {
        workspace.camera.go_to(Plot::original(at.tile(), &content), &map);
        workspace.is_settled = false;
        commands.insert_resource(EditorOpen);
        commands.insert_resource(workspace.camera.free);
        commands.remove_resource::<Menu>();
    }
    if builder.is_added() {
        // After a new login the server knows nothing of what was open.
        workspace.camera.forget_report();
        workspace.browser.reopen(&mut workspace.link);
    }
    let pointer = controls.pointer;
    *controls = default();
    controls.pointer = pointer;
}

fn listen(mut updates: MessageReader<EditorUpdate>, mut workspace: ResMut<SharedWorkspace>) {
    for update in updates.read() {
        let Workspace { link, browser, side, .. } = workspace.get();
        match update {
            EditorUpdate::Definition(definition) => browser.receive(definition.clone()),
            EditorUpdate::Status(status)
                if status.conflicts.len() > link.status.conflicts.len() =>
            {
                *side = Some(SidePanel::Files)
            }
            _ => {}
        }
        link.receive(update);
    }
}

fn show_button(ui: &mut Ui, hud: &mut Hud, _: &Builder) {
    if ui.button("Edit (F2)").clicked() {
        hud.queue(|world| world.insert_resource(EditorOpen));
    }
}

fn show(ui: &mut Ui, hud: &mut Hud, _: &Builder) {
    let world = hud.world;
    let mut workspace =
        world.resource::<SharedWorkspace>().0.lock().unwrap_or_else(PoisonError::into_inner);
    let had_popup = egui::Popup::is_any_open(ui.ctx());
    if std::mem::replace(&mut workspace.is_settled, true) {
        workspace.read_shortcuts(ui, world);
    }
    workspace.show_panels(ui, hud);

    let Workspace { link, camera, tools, overlays, browser, side, is_closing, .. } =
        &mut *workspace;
    if let Some(view) = Viewport::new(ui, world, camera.free.floor) {
        overlays.paint(&view, tools.current, link);
        if let Some(key) = tools.use_pointer(&view, link, had_popup) {
            browser.open(key, None);
            *side = Some(SidePanel::Definitions);
        }
        camera.steer(&view, tools.current == Tool::Roof, link, hud);
    }
    browser.finish_frame(link);
    if std::mem::take(is_closing) {
        hud.queue(|world| _ = world.remove_resource::<EditorOpen>());
    }
    link.send(hud);
}

impl Workspace {
    fn show_panels(&mut self, ui: &mut Ui, hud: &Hud) {
        let frame = egui::Frame::new().fill(ui.palette().window).inner_margin(6);
        egui::Panel::top("editor_top").frame(frame).show(ui, |ui| self.show_top_bar(ui, hud.world));
        egui::Panel::bottom("editor_bottom").frame(frame).show(ui, |ui| self.show_status_bar(ui));
        egui::Panel::left("editor_tools").frame(frame).resizable(false).exact_size(212.0).show(
            ui,
            |ui| {
                if let Some(key) = self.tools.show(ui, hud, &mut self.link) {
                    self.browser.open(key, None);
                    self.side = Some(SidePanel::Definitions);
                }
            },
        );
        let Some(side) = self.side else { return };
        let width = (0.42 * ui.max_rect().width()).clamp(320.0, 520.0);
        egui::Panel::right("editor_side").frame(frame).resizable(false).exact_size(width).show(
            ui,
            |ui| match side {
                SidePanel::Definitions => {
                    let wanted =
                        self.browser.show(ui, hud.world, &mut self.link, self.camera.tile());
                    wanted.inspect(|&tile| self.camera.go_to(tile, hud.world.resource()));
                }
                SidePanel::Problems => self.show_problems(ui, hud.world),
                SidePanel::Files => self.show_files(ui),
                SidePanel::Help => shortcuts::show_list(ui),
            },
        );
    }
}
