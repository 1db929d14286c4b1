//! The tabs of the side panel, each with one page or several.

use bevy::prelude::*;
use bevy_egui::egui::Ui;
use tickrealm_core::Phrase;

use crate::{
    guidance::Hints,
    panel::{DeclaredPanel, Place},
    widgets::{self, TabButton},
};

const PAGES_PER_ROW: usize = 5;
const MIN_PAGE_WIDTH: f32 = 60.0;

pub(crate) struct Tab<'a> {
    pub(crate) title: &'static str,
    /// There is at least one.
    pub(crate) pages: Vec<&'a DeclaredPanel>,
}

impl<'a> Tab<'a> {
    pub(crate) fn all(shown: &[&'a DeclaredPanel]) -> Vec<Self> {
        let mut tabs = Vec::<Self>::new();
        for &panel in shown {
            let Place::Tab(title) = panel.panel.place else { continue };
            match tabs.iter_mut().find(|it| it.title == title && panel.panel.page.is_some()) {
                Some(tab) => tab.pages.push(panel),
                None => tabs.push(Self { title, pages: vec![panel] }),
            }
        }
        tabs
    }

    /// That of its first page.
    pub(crate) fn name(&self) -> &'static str {
        self.pages[0].panel.name
    }

    /// Shows a button for each of `tabs`, and returns the index of the clicked one.
    pub(crate) fn show_buttons(
        tabs: &[Self],
        ui: &mut Ui,
        world: &World,
        max_per_row: usize,
        open: usize,
    ) -> Option<usize> {
        let pointed_at = Hints::tab_pointed_at(world);
        let button = |tab: &Self| TabButton {
            title: Phrase::new(tab.title),
            icon: tab.pages.iter().find_map(|it| it.panel.icon),
            is_pointed_at: tab.pages.iter().any(|it| Some(it.panel.name) == pointed_at),
        };
        widgets::icon_tabs(
            ui,
            world,
            &tabs.iter().map(button).collect::<Vec<_>>(),
            max_per_row,
            open,
        )
    }

    pub(crate) fn show(&self, ui: &mut Ui, world: &mut World) {
        let key = bevy_egui::egui::Id::new(("page", self.title));
        let chosen = ui.data(|it| it.get_temp::<&'static str>(key));
        let mut open = self.pages.iter().position(|it| Some(it.panel.name) == chosen).unwrap_or(0);
        if self.pages.len() > 1 {
            let titles = self.pages.iter().map(|it| it.panel.page.unwrap_or(self.title));
            let per_row = ((ui.available_width() / MIN_PAGE_WIDTH) as usize).min(PAGES_PER_ROW);
            open = widgets::tabs(ui, titles, per_row, open).unwrap_or(open);
            ui.data_mut(|it| it.insert_temp(key, self.pages[open].panel.name));
            ui.separator();
        }
        ui.push_id(self.pages[open].panel.name, |ui| self.pages[open].draw.run(world, ui));
    }
}
