//! The panel of definitions: the lists of them, and the one that is open.

use bevy::prelude::*;
use tickrealm_content::{ContentGroup, content_groups};
use tickrealm_tiles::prelude::*;
use tickrealm_ui::{
    egui::{self, ScrollArea, TextEdit, Ui},
    prelude::*,
};

use super::{
    form::{Document, FormView, Typing, Wishes, first_text},
    graph::{self, Target},
    link::Link,
    picker::{matches, picker},
};
use crate::{Change, DefinitionKey, EditorRequest, OpenDefinition, text_hash};

#[derive(Clone, Copy, Default, PartialEq)]
enum Page {
    #[default]
    Form,
    Graph,
    Text,
    Uses,
}

#[derive(Default)]
pub(super) struct Browser {
    groups: Vec<ContentGroup>,
    group: Option<&'static str>,
    search: String,
    focuses_search: bool,
    /// The definitions that were opened one from another. The last is the open one.
    trail: Vec<DefinitionKey>,
    /// Where the trail goes at the end of the frame, after what was being typed has been sent.
    next_trail: Option<Vec<DefinitionKey>>,
    /// What the server has sent, and its text with the patches that the server has yet to answer.
    open: Option<(OpenDefinition, Option<Document>)>,
    serial: u32,
    page: Page,
    typing: Typing,
    wishes: Wishes,
    /// The byte of the text to scroll to.
    focus: Option<usize>,
}

impl Browser {
    pub(super) fn open(&mut self, key: DefinitionKey, focus: Option<usize>) {
        (self.next_trail, self.focus) = (Some(vec![key]), focus);
    }

    fn follow(&mut self, key: DefinitionKey) {
        self.next_trail = Some(self.trail.iter().cloned().chain([key]).collect());
    }

    pub(super) fn reopen(&mut self, link: &mut Link) {
        self.serial += 1;
        link.request(EditorRequest::Open(self.trail.last().cloned(), self.serial));
    }

    pub(super) fn receive(&mut self, definition: OpenDefinition) {
        if definition.serial == self.serial {
            let document = definition.text.clone().ok().map(Document::new);
            self.open = Some((definition, document));
        }
    }

    /// Sends what was typed into fields that are no longer shown, and opens what was asked for.
    pub(super) fn finish_frame(&mut self, link: &mut Link) {
        let mut wishes = std::mem::take(&mut self.wishes);
        if let Some((_, Some(document))) = &self.open {
            self.typing.finish_frame(document, link, &mut wishes, self.next_trail.is_some());
        }
        self.grant(wishes, link);
        if let Some(trail) = self.next_trail.take() {
            (self.trail, self.open, self.page, self.typing) = (trail, None, default(), default());
            self.reopen(link);
        }
    }

    fn grant(
        &mut self,
        Wishes { mut splices, gesture, define, open, .. }: Wishes,
        link: &mut Link,
    ) {
        open.into_iter().for_each(|key| self.follow(key));
        let Some((definition, Some(document))) = self.open.as_mut().filter(|_| !splices.is_empty())
        else {
            return;
        };
        let gesture = gesture.unwrap_or_else(|| link.begin());
        if let Some((key, group)) = define.and_then(|key| {
            self.groups.iter().find(|it| it.name == key.group).map(|group| (key, group))
        }) {
            link.edit(gesture, Change::Define(key.clone(), first_text(&group.shape, &key.id)));
        }
        splices.sort_by_key(|it| std::cmp::Reverse(it.at));
        let (seen, mut text) = (text_hash(&document.text), document.text.clone());
        splices.retain(|it| it.apply(&mut text));
        (*document, self.serial) = (Document::new(text), self.serial + 1);
        link.edit(
            gesture,
            Change::Patch { key: definition.key.clone(), seen, splices, serial: self.serial },
        );
    }

    /// Returns a tile to look at, if one is asked for.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        world: &World,
        link: &mut Link,
        here: Tile,
    ) -> Option<Tile> {
        if self.groups.is_empty() {
            self.groups = content_groups(world);
        }
        let Some(key) = self.trail.last().cloned() else {
            self.show_lists(ui, link);
            return None;
        };
        self.show_heading(ui, &key, link);
        let mut wishes = Wishes::default();
        let scroll = ScrollArea::new([self.page == Page::Graph, true])
            .id_salt((&key, self.page as u8))
            .auto_shrink(false);
        scroll.show(ui, |ui| self.show_page(ui, link, here, &mut wishes));
        self.wishes = wishes;
        self.wishes.look_at
    }

    fn show_lists(&mut self, ui: &mut Ui, link: &mut Link) {
        let Some(group) = self.groups.iter().find(|it| Some(it.name) == self.group).cloned() else {
            ui.horizontal_wrapped(|ui| {
                for group in &self.groups {
                    if ui
                        .button(group.name)
                        .on_hover_text(format!("{} defined", link.ids(group.name).len()))
                        .clicked()
                    {
                        (self.group, self.search) = (Some(group.name), default());
                        self.focuses_search = true;
                    }
                }
            });
            return;
        };
        ui.horizontal(|ui| {
            ui.button("Back").clicked().then(|| self.group = None);
            ui.heading(group.name);
        });
        let search =
            ui.add(TextEdit::singleline(&mut self.search).hint_text("Search, or type a new id"));
        if std::mem::take(&mut self.focuses_search) {
            search.request_focus();
        }
        let typed = self.search.trim().to_owned();
        if !typed.is_empty()
            && !link.ids(group.name).contains(&typed)
            && ui.button(format!("Add {typed} to the {}", group.name)).clicked()
        {
            let key = DefinitionKey::new(group.name, &typed);
            link.edit_once(Change::Define(key.clone(), first_text(&group.shape, &typed)));
            self.follow(key);
        }
        let ids: Vec<_> = link.ids(group.name).iter().filter(|it| matches(it, &typed)).collect();
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            ui.spacing().interact_size.y + 4.0,
            ids.len(),
            |ui, rows| {
                for id in &ids[rows] {
                    ui.selectable_label(false, *id)
                        .clicked()
                        .then(|| self.follow(DefinitionKey::new(group.name, id)));
                }
            },
        );
    }

    fn show_heading(&mut self, ui: &mut Ui, key: &DefinitionKey, link: &mut Link) {
        let back = self.trail[..self.trail.len() - 1].to_vec();
        ui.horizontal(|ui| {
            ui.button("Back").clicked().then(|| self.next_trail = Some(back.clone()));
            ui.heading(&key.id);
            ui.add(
                egui::Label::new(
                    egui::RichText::new(format!(
                        "{}, in {}",
                        key.group,
                        self.open.as_ref().map_or("", |it| &it.0.file)
                    ))
                    .weak(),
                )
                .truncate(),
            );
        });
        let Some((definition, document)) = &self.open else { return };
        let (uses, text) = (
            format!("Uses ({})", definition.uses.len()),
            document.as_ref().map(|it| it.text.clone()),
        );
        ui.horizontal_wrapped(|ui| {
            let pages = [
                (Page::Form, "Form"),
                (Page::Graph, "Graph"),
                (Page::Text, "RON"),
                (Page::Uses, &uses),
            ];
            for (page, title) in
                pages.into_iter().filter(|it| it.0 != Page::Graph || graph::has_graph(&key.group))
            {
                ui.selectable_value(&mut self.page, page, title);
            }
            if let Some((picked, text)) = picker(ui, "Copy as", Vec::new, &[&key.group]).zip(text) {
                let copy = DefinitionKey::new(&key.group, picked.name());
                link.edit_once(Change::Define(copy.clone(), text));
                self.follow(copy);
            }
            if ui.button("Delete").clicked() {
                link.edit_once(Change::Delete(key.clone()));
                self.next_trail = Some(back);
            }
        });
        ui.separator();
    }

    fn show_page(&mut self, ui: &mut Ui, link: &Link, here: Tile, wishes: &mut Wishes) {
        let Some((definition, document)) = &self.open else { return };
        match (self.page, document) {
            (Page::Uses, _) => {
                definition.uses.is_empty().then(|| ui.label("Nothing refers to it."));
                for used in &definition.uses {
                    match &used.key {
                        Some(key)
                            if ui
                                .button(format!("{} ({}), in {}", key.id, key.group, used.within))
                                .clicked() =>
                        {
                            wishes.open = Some(key.clone())
                        }
                        Some(_) => {}
                        None => _ = ui.label(&used.within),
                    }
                }
            }
            (_, None) => {
                _ = ui.colored_label(
                    ui.palette().bad,
                    definition.text.as_ref().err().map_or("", |it| it),
                )
            }
            (Page::Graph, Some(document)) => match graph::show(ui, definition, document) {
                Some(Target::Part(at)) => (self.page, self.focus) = (Page::Form, Some(at)),
                Some(Target::Definition(key)) => wishes.open = Some(key),
                None => {}
            },
            (page, Some(document)) => {
                let Some(group) = self.groups.iter().find(|it| it.name == definition.key.group)
                else {
                    return;
                };
                let own = link.findings.iter().filter_map(|it| {
                    Some((
                        it.definition.as_ref().filter(|it| it.0 == definition.key)?.1,
                        &*it.message,
                    ))
                });
                let mut view = FormView {
                    document,
                    groups: &self.groups,
                    link,
                    typing: &mut self.typing,
                    wishes,
                    here,
                    focus: self.focus.take(),
                    findings: own.collect(),
                };
                if page == Page::Text { view.show_text(ui) } else { view.show(ui, &group.shape) }
            }
        }
    }
}
