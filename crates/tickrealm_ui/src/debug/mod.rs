//! The list of debug tools, and their windows. A tool is on exactly when its system is enabled in the registry.

mod inspector;
mod profiler;
mod statistics;

use bevy::prelude::*;
use bevy_egui::egui::{self, Context, Pos2, Ui, pos2};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;

use crate::{
    client_spec,
    layout::BLOCK_WORLD_INPUT,
    panel::{DeclaredPanel, Place},
    prelude::*,
    style::MARGIN,
    systems::VIRTUAL_KEYBOARD,
    widgets::{caption, close_button, heading, window_frame},
};

const PREFIX: &str = "debug.";
const LIST_POSITION: Pos2 = pos2(MARGIN, 140.0);
/// Where windows first open, in the order of their panels. They can be dragged from there.
const DEFAULT_POSITIONS: [Pos2; 4] =
    [pos2(170.0, 56.0), pos2(536.0, 130.0), pos2(536.0, 366.0), pos2(190.0, 96.0)];

/// The list of tools is open while this resource exists.
#[derive(Resource)]
struct ToolList;

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((profiler::plugin, statistics::plugin, inspector::plugin)).declare_system(
        client_spec(Phase::Input, "ui.debug_tools", "Opens and closes the list of debug tools.")
            .after(VIRTUAL_KEYBOARD)
            .before(BLOCK_WORLD_INPUT),
        |mut commands: Commands, controls: Res<Controls>, list: Option<Res<ToolList>>| match list {
            _ if !controls.just_pressed(Control::DebugTools) => {}
            Some(_) => commands.remove_resource::<ToolList>(),
            None => commands.insert_resource(ToolList),
        },
    );
}

/// Makes a title from a system's name: `debug.render_stats` gives "Render stats".
fn title_of(tool: &str) -> String {
    let last_part = tool.rsplit('.').next().unwrap_or(tool);
    let mut letters = last_part.chars().map(|it| if it == '_' { ' ' } else { it });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Shows a draggable window. Returns whether its close button was clicked.
fn window(context: &Context, title: &str, position: Pos2, contents: impl FnOnce(&mut Ui)) -> bool {
    let mut has_closed = false;
    egui::Area::new(egui::Id::new((PREFIX, title)))
        .default_pos(position)
        .default_size([150.0; 2])
        .fade_in(false)
        .show(context, |ui| {
            window_frame(ui, 1.0, |ui| {
                ui.label(heading(ui, Phrase::verbatim(title)));
                contents(ui);
                has_closed = close_button(ui).clicked();
            });
        });
    has_closed
}

pub(crate) fn show(context: &Context, world: &mut World, shown: &[&DeclaredPanel]) {
    if world.contains_resource::<ToolList>()
        && window(context, "Debug tools", LIST_POSITION, |ui| show_switches(ui, world.resource()))
    {
        world.remove_resource::<ToolList>();
    }
    let tools = shown.iter().filter_map(|it| match it.panel.place {
        Place::Tool(tool) => Some((tool, it)),
        _ => None,
    });
    for ((tool, panel), &position) in tools.zip(DEFAULT_POSITIONS.iter().cycle()) {
        if world.resource::<SystemRegistry>().get(tool).is_some_and(|it| it.is_enabled())
            && window(context, &title_of(tool), position, |ui| _ = panel.draw.run(world, ui))
            && let Some(tool) = world.resource::<SystemRegistry>().get(tool)
        {
            tool.set_enabled(false);
        }
    }
}

fn show_switches(ui: &mut Ui, registry: &SystemRegistry) {
    ui.set_width(134.0);
    let mut tools: Vec<_> = registry.iter().filter(|it| it.name().starts_with(PREFIX)).collect();
    tools.sort_by_key(|it| it.name());
    for tool in tools {
        let mut is_on = tool.is_enabled();
        if ui
            .checkbox(&mut is_on, title_of(tool.name()))
            .on_hover_text(tool.description())
            .changed()
        {
            tool.set_enabled(is_on);
        }
    }
}

/// A row with a name on the left and a value on the right.
fn stat_row(ui: &mut Ui, name: &str, value: impl Into<String>) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let value = egui::RichText::new(value).color(ui.palette().strong_text());
    egui::Sides::new().show(ui, |ui| _ = ui.label(name), |ui| _ = ui.label(value));
}

/// A caption that is not translated, as the debug tools are in English.
fn note(ui: &Ui, text: impl Into<String>) -> egui::RichText {
    caption(ui, Phrase::verbatim(text))
}

fn subheading(ui: &mut Ui, text: &str) {
    ui.add_space(4.0);
    ui.label(note(ui, text).color(ui.palette().accent));
}
