use std::sync::Arc;

use bevy::prelude::*;
use bevy_egui::egui::Ui;
use tickrealm_core::{Handler, prelude::*};
use tickrealm_input::prelude::*;
use tickrealm_items::prelude::*;

use crate::Hud;

/// Names a part of the HUD, and says where it goes.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Panel {
    pub(crate) name: &'static str,
    description: &'static str,
    pub(crate) place: Place,
    order: i32,
    pub(crate) page: Option<&'static str>,
    pub(crate) icon: Option<&'static str>,
    pub(crate) uses_inventory: bool,
    pub(crate) has_resource: fn(&World) -> bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Tab(&'static str),
    Settings(&'static str),
    Status,
    Screen,
    Overlay,
    Workspace,
    /// A debug window. Holds the name of the system that switches it on.
    Tool(&'static str),
}

impl Panel {
    fn new(name: &'static str, description: &'static str, place: Place) -> Self {
        Self {
            name,
            description,
            place,
            order: 0,
            page: None,
            icon: None,
            uses_inventory: false,
            has_resource: |_| true,
        }
    }

    /// A page of the side panel, behind a button that says `title`.
    pub fn tab(name: &'static str, description: &'static str, title: &'static str) -> Self {
        Self::new(name, description, Place::Tab(title))
    }

    /// A page of the settings window, behind a button that says `title`.
    pub fn settings(name: &'static str, description: &'static str, title: &'static str) -> Self {
        Self::new(name, description, Place::Settings(title))
    }

    /// A row among the bars at the top right.
    pub fn status(name: &'static str, description: &'static str) -> Self {
        Self::new(name, description, Place::Status)
    }

    /// A window in the middle, for a component declared with `declare_screen`. It gets a button that closes it.
    pub fn screen(name: &'static str, description: &'static str) -> Self {
        Self::new(name, description, Place::Screen)
    }

    /// A panel that positions its own contents. Its `Ui` spans the window, behind everything else.
    pub fn overlay(name: &'static str, description: &'static str) -> Self {
        Self::new(name, description, Place::Overlay)
    }

    /// Like an [`overlay`](Self::overlay), but it takes the place of the whole HUD while it shows, as the editor does.
    pub fn workspace(name: &'static str, description: &'static str) -> Self {
        Self::new(name, description, Place::Workspace)
    }

    /// A window that shows while the system called `tool` is switched on. Closing it switches that off.
    ///
    /// The list of debug tools has a switch for each system whose name starts with `debug.`.
    pub fn tool(name: &'static str, description: &'static str, tool: &'static str) -> Self {
        Self::new(name, description, Place::Tool(tool))
    }

    /// Lower comes first. The default is 0, which is after the built-in tabs and settings pages.
    pub fn order(mut self, order: i32) -> Self {
        self.order = order;
        self
    }

    /// Tabs that have the same title share one button, behind which each is a page called `title`.
    pub fn page(mut self, title: &'static str) -> Self {
        self.page = Some(title);
        self
    }

    /// Gives a tab's button a picture of the model with this id.
    pub fn icon(mut self, model: &'static str) -> Self {
        self.icon = Some(model);
        self
    }

    /// Marks a screen that is used together with the inventory, as a bank is. A phone then shows both.
    pub fn with_inventory(mut self) -> Self {
        self.uses_inventory = true;
        self
    }

    /// Shows the panel only while the client has the resource `R`. Use it when `R` comes from an optional plugin.
    pub fn only_with<R: Resource>(mut self) -> Self {
        self.has_resource = World::contains_resource::<R>;
        self
    }
}

/// Adds panels to the HUD. In an app without a HUD, such as a server, the declaration does nothing.
pub trait DeclarePanel {
    /// Shows `draw` while the player's character has a `C`. The panel is listed in the system registry, which
    /// times it and can disable it.
    fn declare_panel<C: Component>(
        &mut self,
        panel: Panel,
        draw: fn(&mut Ui, &mut Hud, &C),
    ) -> &mut Self;

    /// While the player's character has a `C`, a carried item offers only these `choices`, as it does at a bank.
    fn declare_item_choices<C: Component>(&mut self, choices: ItemChoices) -> &mut Self;
}

type ItemChoices = fn(&Hud, InventoryItem, Stack) -> Vec<Choice>;

#[derive(Resource, Default)]
pub(crate) struct DeclaredItemChoices(pub(crate) Vec<(fn(EntityRef) -> bool, ItemChoices)>);

#[derive(Clone)]
pub(crate) struct DeclaredPanel {
    pub(crate) panel: Panel,
    pub(crate) applies: fn(EntityRef) -> bool,
    pub(crate) draw: Handler<InMut<'static, Ui>, ()>,
}

#[derive(Resource, Clone, Default)]
pub(crate) struct Panels(pub(crate) Arc<Vec<DeclaredPanel>>);

impl DeclarePanel for App {
    fn declare_item_choices<C: Component>(&mut self, choices: ItemChoices) -> &mut Self {
        self.world_mut()
            .get_resource_or_init::<DeclaredItemChoices>()
            .0
            .push((|player| player.contains::<C>(), choices));
        self
    }

    fn declare_panel<C: Component>(
        &mut self,
        panel: Panel,
        draw: fn(&mut Ui, &mut Hud, &C),
    ) -> &mut Self {
        let spec = SystemSpec::on_demand(Phase::Render, panel.name, panel.description)
            .only_on(Role::Client);
        let system =
            move |InMut(ui): InMut<Ui>,
                  world: &mut World,
                  players: &mut QueryState<Entity, With<LocalPlayer>>| {
                Hud::run(world, players, |hud| {
                    if let Some(component) = hud.player.get() {
                        draw(ui, hud, component);
                    }
                });
            };
        let declared = DeclaredPanel {
            panel,
            applies: |player| player.contains::<C>(),
            draw: self.declare_handler(spec, system),
        };
        let mut panels = self.world_mut().get_resource_or_init::<Panels>();
        let panels = Arc::make_mut(&mut panels.0);
        panels.push(declared);
        panels.sort_by_key(|it| (it.panel.order, it.panel.name));
        self
    }
}
