//! The built-in typefaces, and the order in which a theme's own join them.

use std::sync::Arc;

use bevy_egui::egui::{FontData, FontDefinitions, FontFamily};

/// The licence of both is in `fonts/OFL.txt`.
const TEXT: &[u8] = include_bytes!("../fonts/Nunito-Bold.ttf");
const HEADINGS: &[u8] = include_bytes!("../fonts/AlegreyaSC-Bold.ttf");

/// Fonts with the names by which egui knows them.
pub(crate) type Named = Vec<(String, Arc<FontData>)>;

/// The family for headings.
pub(crate) fn headings() -> FontFamily {
    FontFamily::Name("headings".into())
}

/// Egui's fonts with ours and a theme's: those for text, for headings and to fall back on.
pub(crate) fn definitions([mut text, mut for_headings, fallback]: [Named; 3]) -> FontDefinitions {
    let built_in = |name: &str, bytes| (name.to_owned(), Arc::new(FontData::from_static(bytes)));
    let names = |fonts: &Named| fonts.iter().map(|it| it.0.clone()).collect::<Vec<_>>();
    let mut all = FontDefinitions::default();
    all.families
        .entry(FontFamily::Monospace)
        .or_default()
        .extend([names(&text), names(&fallback)].concat());

    // A theme's font for text is for its headings too.
    if text.is_empty() {
        for_headings.push(built_in("Alegreya SC", HEADINGS));
    }
    text.push(built_in("Nunito", TEXT));
    // Egui's symbol fonts come last, since they have some Japanese punctuation in a heavier style.
    let (latin, symbols) = all.families[&FontFamily::Proportional].split_at(1);
    let proportional = [&names(&text), latin, &names(&fallback), symbols].concat();
    all.families.insert(headings(), [names(&for_headings), proportional.clone()].concat());
    all.families.insert(FontFamily::Proportional, proportional);
    all.font_data.extend([text, for_headings, fallback].concat());
    all
}
