//! What the web page knows of a game before its program has loaded.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde_json::{Value, json};
use tickrealm_art::Rgb;
use tickrealm_content::{Template, prelude::*};
use tickrealm_core::prelude::*;

use super::published::PublicWorld;

/// The game's look and languages, as JSON.
#[doc(hidden)]
pub struct SiteDescription {
    /// For the page.
    pub game: Value,
    /// For a browser that adds the game to a home screen.
    manifest: Value,
}

/// A file's name, type and text.
#[doc(hidden)]
pub struct SiteFile(pub &'static str, pub &'static str, pub String);

impl SiteDescription {
    /// That of the game that a server's `world` runs.
    pub fn of(world: &World) -> Self {
        Self::of_public(&PublicWorld::of(world))
    }

    pub(super) fn of_public(PublicWorld { content, translation, theme, .. }: &PublicWorld) -> Self {
        let url = |id: Id<Media>| Some(format!("media/{}", content.get::<Media>(id)?.file_name()));
        let urls = |ids: &[Id<Media>]| ids.iter().copied().filter_map(url).collect::<Vec<_>>();
        let css = |Rgb([red, green, blue])| format!("#{red:02x}{green:02x}{blue:02x}");
        let language = |it: &tickrealm_content::Language| {
            let sources =
                Template::engine().used_in("tickrealm_web/page/").chain(theme.title.as_deref());
            let texts =
                sources.map(|source| (source, it.before_login.tr(Phrase::new(source.to_owned()))));
            let texts: BTreeMap<_, _> = texts.filter(|(source, text)| source != text).collect();
            json!({ "tag": it.name.tag, "name": it.name.name, "texts": texts })
        };
        let (colors, icon) = (theme.colors, theme.icon.and_then(url));
        let game = json!({
            "title": theme.title,
            "icon": icon,
            "logo": theme.logo.and_then(url),
            "picture": theme.login_picture.and_then(url),
            "fonts": { "text": urls(&theme.fonts.text), "headings": urls(&theme.fonts.headings) },
            "colors": {
                "window": css(colors.window),
                "sunken": css(colors.sunken),
                "raised": css(colors.raised),
                "border": css(colors.border),
                "outline": css(colors.outline),
                "text": css(colors.text),
                "dim-text": css(colors.dim_text),
                "accent": css(colors.accent),
                "bad": css(colors.bad),
            },
            "defaultLanguage": translation.default_language,
            "languages": content.languages().iter().map(language).collect::<Vec<_>>(),
        });
        // Browsers want an icon that is large enough, which the theme's may not be.
        let icons = icon.as_deref().into_iter().chain(["icon.svg"]);
        let manifest = json!({
            "name": theme.title.as_deref().unwrap_or("Tickrealm"),
            "start_url": ".",
            "display": "fullscreen",
            "background_color": css(colors.sunken),
            "theme_color": css(colors.sunken),
            "icons": icons.map(|src| json!({ "src": src, "sizes": "any" })).collect::<Vec<_>>(),
        });
        Self { game, manifest }
    }

    /// The files that go beside `index.html`.
    pub fn files(self) -> [SiteFile; 2] {
        [
            SiteFile("game.json", "application/json", self.game.to_string()),
            SiteFile(
                "manifest.webmanifest",
                "application/manifest+json",
                self.manifest.to_string(),
            ),
        ]
    }
}
