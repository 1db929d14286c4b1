//! A button that opens a list with a search.

use tickrealm_ui::egui::{
    self, Key, Popup, PopupCloseBehavior, ScrollArea, TextEdit, Ui, WidgetText,
};

pub(super) enum Picked {
    Listed(String),
    /// What was typed, and the number of the sort of thing that is to be made with that name.
    New(String, usize),
}

impl Picked {
    pub(super) fn name(&self) -> &str {
        match self {
            Self::Listed(name) | Self::New(name, _) => name,
        }
    }
}

pub(super) fn matches(text: &str, search: &str) -> bool {
    text.to_lowercase().contains(&search.trim().to_lowercase())
}

/// A name that is typed and not among `options` is offered as a new one of each of `sorts`. Enter takes the first line.
pub(super) fn picker<'a>(
    ui: &mut Ui,
    label: impl Into<WidgetText>,
    options: impl FnOnce() -> Vec<&'a str>,
    sorts: &[&str],
) -> Option<Picked> {
    let button = ui.button(label);
    if button.clicked() {
        ui.data_mut(|it| it.remove_temp::<String>(button.id));
    }
    let popup =
        Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).width(240.0);
    let shown = popup.show(|ui| {
        let mut search: String = ui.data(|it| it.get_temp(button.id)).unwrap_or_default();
        let is_entered = ui.input(|it| it.key_pressed(Key::Enter));
        ui.add(TextEdit::singleline(&mut search).hint_text(if sorts.is_empty() {
            "Search"
        } else {
            "Search, or type a new id"
        }))
        .request_focus();
        ui.data_mut(|it| it.insert_temp(button.id, search.clone()));

        let (mut options, typed) = (options(), search.trim());
        options.retain(|it| matches(it, typed));
        options.sort_by_key(|it| {
            (!it.eq_ignore_ascii_case(typed), !it.to_lowercase().starts_with(&typed.to_lowercase()))
        });
        let is_new = !typed.is_empty() && !options.contains(&typed);
        let listed = options.iter().map(|&it| (it.to_owned(), Picked::Listed(it.to_owned())));
        let new = sorts.iter().enumerate().filter(|_| is_new).map(|(number, sort)| {
            (format!("Add {typed} to the {sort}"), Picked::New(typed.to_owned(), number))
        });
        let mut lines: Vec<_> = listed.chain(new).collect();

        let (mut chosen, height) =
            ((is_entered && !lines.is_empty()).then_some(0), ui.spacing().interact_size.y + 4.0);
        ScrollArea::vertical()
            .min_scrolled_height(220.0)
            .max_height(220.0)
            .auto_shrink(false)
            .show_rows(ui, height, lines.len(), |ui, rows| {
                for row in rows {
                    if ui
                        .add(
                            egui::Button::new(&lines[row].0)
                                .truncate()
                                .min_size(egui::vec2(0.0, height)),
                        )
                        .clicked()
                    {
                        chosen = Some(row);
                    }
                }
            });
        chosen.inspect(|_| ui.close()).map(|row| lines.swap_remove(row).1)
    });
    shown?.inner
}
