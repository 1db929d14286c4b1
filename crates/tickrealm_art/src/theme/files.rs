//! Reads a theme's pictures and fonts. An error follows the file's path, as in "is empty".

use std::io::Cursor;

use image::{ImageReader, Limits, RgbaImage};
use tickrealm_content::{Review, prelude::*};
use tickrealm_core::Id;

use ttf_parser::{Face, RawFace};

use super::Theme;

/// The pixels of a PNG or JPEG file that has at most `max_side` on each side.
pub fn decode_picture(bytes: &[u8], max_side: u32) -> Result<RgbaImage, String> {
    let mut limits = Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(max_side), Some(max_side));
    let decoded = ImageReader::new(Cursor::new(bytes))
        .with_guessed_format()
        .map_err(Into::into)
        .and_then(|mut reader| {
            reader.limits(limits);
            reader.decode()
        });
    decoded.map(|it| it.into_rgba8()).map_err(|error| match error {
        image::ImageError::Limits(_) => {
            format!("is over the limit of {max_side} pixels a side; scale it down")
        }
        error => {
            format!("is not a picture that can be read ({error}); save it again as PNG or JPEG")
        }
    })
}

/// Checks that a TrueType or OpenType file is whole. Of a collection, the first font is used.
pub fn check_font(bytes: &[u8]) -> Result<(), String> {
    let error = |why: &dyn ToString| {
        format!("is not a font that can be read ({}); use a TTF or OTF file", why.to_string())
    };
    let mut records = RawFace::parse(bytes, 0).map_err(|it| error(&it))?.table_records.into_iter();
    if records.any(|it| u64::from(it.offset) + u64::from(it.length) > bytes.len() as u64) {
        return Err(error(&"its end is missing"));
    }
    let face = Face::parse(bytes, 0).map_err(|it| error(&it))?;
    face.tables().cmap.map(drop).ok_or_else(|| error(&"it has no characters"))
}

fn check_size(theme: &Theme, id: Id<Media>, (width, height): (u32, u32)) -> Result<(), String> {
    let corner = theme.frame.filter(|it| it.picture == id).map(|it| u32::from(it.corner));
    let hotspot = theme.cursor.filter(|it| it.picture == id).map(|it| it.hotspot);
    if corner.is_some_and(|it| 2 * it > width.min(height)) {
        Err(format!("is {width} by {height} pixels, and `corner` must be at most half of that"))
    } else if hotspot.is_some_and(|(x, y)| u32::from(x) >= width || u32::from(y) >= height) {
        Err(format!("is {width} by {height} pixels, and `hotspot` must be inside it"))
    } else {
        Ok(())
    }
}

pub(super) fn review_theme(review: &mut Review) {
    let (content, theme) = (review.content(), review.world().resource::<Theme>());
    let pictures = theme.pictures().filter_map(|(id, side)| {
        let picture = decode_picture(content.media(id)?, side);
        Some((id, picture.and_then(|it| check_size(theme, id, it.dimensions())).err()?))
    });
    let fonts =
        theme.fonts.iter().filter_map(|id| Some((id, check_font(content.media(id)?).err()?)));
    for (id, error) in pictures.chain(fonts) {
        review.report_file(content.id_text(id), error);
    }
}
