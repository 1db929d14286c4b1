//! Puts the game's [`Theme`] into effect: its title, pictures, cursor, colours and fonts.

use std::sync::Arc;

use bevy::{
    asset::RenderAssetUsages,
    platform::collections::HashMap,
    prelude::*,
    window::{CursorIcon, CustomCursor, CustomCursorImage, PrimaryWindow},
    winit::WINIT_WINDOWS,
};
use bevy_egui::{
    EguiGlobalSettings,
    egui::{ColorImage, Context, FontData, FontDefinitions, TextureHandle, TextureOptions},
};
use image::{DynamicImage, RgbaImage};
use tickrealm_art::theme::{Theme, ThemeFonts, check_font, decode_picture};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;

use crate::{
    context::{Palette, store},
    fonts, style,
};

/// The theme's pictures that the HUD draws. They are kept in egui's context.
#[derive(Clone, Default)]
pub(crate) struct ThemeTextures {
    pub(crate) logo: Option<TextureHandle>,
    pub(crate) login_picture: Option<TextureHandle>,
    /// With the size of a corner, in pixels.
    pub(crate) frame: Option<(TextureHandle, u16)>,
}

enum Decoded {
    Picture(RgbaImage),
    Font(Arc<FontData>),
    Broken,
}

/// What has been put into effect in one egui context.
#[derive(Default)]
pub(crate) struct Branding {
    /// By the hash of the file.
    files: HashMap<u64, Decoded>,
    /// The colours, and whether there is a font for headings and a layout for touch.
    style: Option<(Palette, bool, bool)>,
    /// The hashes of the fonts for text, for headings and to fall back on.
    fonts: Option<[Vec<u64>; 3]>,
    /// Whether fonts were set in the last frame, and so take effect in this one.
    has_new_fonts: bool,
    has_cursor: bool,
    /// The window's title before the theme replaced it.
    own_title: Option<String>,
    is_started: bool,
}

impl Branding {
    /// Call it each frame. It returns whether the fonts have changed.
    pub(crate) fn update(&mut self, context: &Context, world: &mut World, is_touch: bool) -> bool {
        let has_new_fonts = std::mem::take(&mut self.has_new_fonts);
        let is_edited =
            world.is_resource_changed::<Content>() || world.is_resource_changed::<Theme>();
        let is_stale = !std::mem::replace(&mut self.is_started, true) || is_edited;
        let (theme, content) = (
            world.get_resource::<Theme>().cloned().unwrap_or_default(),
            world.resource::<Content>().clone(),
        );
        let window = world.query_filtered::<Entity, With<PrimaryWindow>>().single(world).ok();

        store(context, world.resource::<Catalog>().clone());
        if let Some(window) = window {
            self.set_title(world, window, &theme);
        }
        if self.decode_arrivals(world, &theme, &content) || is_stale {
            self.set_fonts(context, &theme.fonts, &content);
            self.set_textures(context, &theme, &content);
            if let Some(window) = window {
                self.set_icon(window, &theme, &content);
                self.set_cursor(world, window, &theme, &content);
            }
        }

        // Fonts take effect a frame after they are set, and egui panics at a family that it does not have yet.
        let has_headings =
            context.fonts(|it| it.definitions().families.contains_key(&fonts::headings()));
        let wanted = (Palette::from(theme.colors), has_headings, is_touch);
        let is_restyled = self.style.replace(wanted) != Some(wanted);
        if is_restyled {
            store(context, wanted.0);
            style::apply(context, wanted.0, has_headings, is_touch);
        }
        is_restyled || has_new_fonts
    }

    /// Returns whether any file has arrived.
    fn decode_arrivals(&mut self, world: &mut World, theme: &Theme, content: &Content) -> bool {
        let pictures = theme.pictures().map(|(id, max_side)| (id, Some(max_side)));
        let wanted: Vec<_> = pictures.chain(theme.fonts.iter().map(|id| (id, None))).collect();
        self.files.retain(|&known, _| wanted.iter().any(|it| hash(it.0, content) == known));

        let (is_playing, before) =
            (*world.resource::<ConnectionStatus>() == ConnectionStatus::Playing, self.files.len());
        for (id, max_side) in wanted {
            if self.files.contains_key(&hash(id, content)) {
                continue;
            }
            let mut library = world.resource_mut::<MediaLibrary>();
            let bytes =
                if is_playing { library.get(id, content) } else { library.cached(id, content) };
            let Some(bytes) = bytes else { continue };
            let decoded = match max_side {
                Some(max_side) => decode_picture(&bytes, max_side).map(Decoded::Picture),
                None => check_font(&bytes)
                    .map(|()| Decoded::Font(Arc::new(FontData::from_owned(bytes.to_vec())))),
            };
            let decoded = decoded.unwrap_or_else(|why| {
                let file = printable(content.id_text(id));
                error!("{file} {why}");
                let text = phrase!(
                    "The file {file} cannot be used, so the default is shown.",
                    file = file
                );
                world.write_message(Notice(world.resource::<Catalog>().tr(text)));
                Decoded::Broken
            });
            self.files.insert(hash(id, content), decoded);
        }
        self.files.len() > before
    }

    fn picture(&self, id: Option<Id<Media>>, content: &Content) -> Option<&RgbaImage> {
        match self.files.get(&hash(id?, content))? {
            Decoded::Picture(picture) => Some(picture),
            _ => None,
        }
    }

    /// A window that starts with no title gets the engine's name, once it is known that the game has none.
    fn set_title(&mut self, world: &mut World, window: Entity, theme: &Theme) {
        let title = theme.title.as_ref().map(|it| world.resource::<Catalog>().tr(it));
        let is_known = world.resource::<Content>().is_loaded();
        let Some(window) = world.get_mut::<Window>(window) else { return };
        let title = match title {
            Some(title) => {
                self.own_title.get_or_insert_with(|| window.title.clone());
                Some(title)
            }
            None if is_known && window.title.is_empty() => Some("Tickrealm".to_owned()),
            None => self.own_title.take(),
        };
        if let Some(title) = title {
            window.map_unchanged(|it| &mut it.title).set_if_neq(title);
        }
    }

    fn set_fonts(&mut self, context: &Context, fonts: &ThemeFonts, content: &Content) {
        let font = |hash: &u64| match self.files.get(hash)? {
            Decoded::Font(font) => Some(font.clone()),
            _ => None,
        };
        let usable = |ids: &Vec<_>| {
            ids.iter()
                .map(|&id| hash(id, content))
                .filter(|it| font(it).is_some())
                .collect::<Vec<_>>()
        };
        let wanted = [&fonts.text, &fonts.headings, &fonts.fallback].map(usable);
        // An app with egui of its own may have set fonts, which a theme without any leaves alone.
        let has_own = self.fonts.is_none()
            && wanted.iter().all(Vec::is_empty)
            && context.fonts(|it| it.definitions().families != FontDefinitions::default().families);
        if has_own || self.fonts.as_ref() == Some(&wanted) {
            return;
        }
        let named = |hashes: &Vec<u64>| {
            hashes.iter().filter_map(|it| Some((it.to_string(), font(it)?))).collect()
        };
        context.set_fonts(fonts::definitions(wanted.each_ref().map(named)));
        (self.fonts, self.has_new_fonts) = (Some(wanted), true);
    }

    fn set_textures(&self, context: &Context, theme: &Theme, content: &Content) {
        let max_side = context.input(|it| it.max_texture_side) as u32;
        let texture = |id| {
            let mut picture = DynamicImage::from(self.picture(id, content)?.clone());
            if picture.width().max(picture.height()) > max_side {
                picture = picture.thumbnail(max_side, max_side);
            }
            let size = [picture.width() as usize, picture.height() as usize];
            let image = ColorImage::from_rgba_unmultiplied(size, picture.as_bytes());
            Some(context.load_texture("theme", image, TextureOptions::LINEAR))
        };
        let frame = theme.frame.and_then(|it| Some((texture(Some(it.picture))?, it.corner)));
        store(
            context,
            ThemeTextures {
                logo: texture(theme.logo),
                login_picture: texture(theme.login_picture),
                frame,
            },
        );
    }

    /// Bevy has no setting for this. It works on Windows and X11; other systems take the icon from the app's package.
    fn set_icon(&self, window: Entity, theme: &Theme, content: &Content) {
        let Some(picture) = self.picture(theme.icon, content) else { return };
        let icon =
            winit::window::Icon::from_rgba(picture.to_vec(), picture.width(), picture.height());
        WINIT_WINDOWS
            .with_borrow(|all| all.get_window(window).map(|it| it.set_window_icon(icon.ok())));
    }

    fn set_cursor(&mut self, world: &mut World, window: Entity, theme: &Theme, content: &Content) {
        let cursor = theme
            .cursor
            .and_then(|it| Some((self.picture(Some(it.picture), content)?, it.hotspot)));
        let cursor = cursor.map(|(picture, (x, y))| {
            let hotspot = (x.min(picture.width() as u16 - 1), y.min(picture.height() as u16 - 1));
            let image =
                Image::from_dynamic(picture.clone().into(), true, RenderAssetUsages::MAIN_WORLD);
            let handle = world.resource_mut::<Assets<Image>>().add(image);
            CursorIcon::Custom(CustomCursor::Image(CustomCursorImage {
                handle,
                hotspot,
                ..default()
            }))
        });
        if std::mem::replace(&mut self.has_cursor, cursor.is_some()) || self.has_cursor {
            // Egui would put the system's pointer back over each text field.
            world.resource_mut::<EguiGlobalSettings>().enable_cursor_icon_updates =
                !self.has_cursor;
            world.entity_mut(window).insert(cursor.unwrap_or_default());
        }
    }
}

fn hash(id: Id<Media>, content: &Content) -> u64 {
    content.get::<Media>(id).map_or(0, |it| it.hash)
}
