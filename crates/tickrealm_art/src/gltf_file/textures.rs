//! Limits the size of textures, because Bevy decodes an image of any size and hands it to the GPU.

use std::{borrow::Cow, collections::BTreeMap, io::Cursor};

use image::{ImageFormat, ImageReader};

use super::{GltfFile, Result};

/// The largest size that Vulkan requires every GPU to support. Metal and Direct3D 12 require more.
const MAX_SIDE: u32 = 4_096;
/// The limit for all of a model's textures together.
const MAX_PIXELS: u64 = 1 << 28;

pub(super) fn check<'a>(
    file: &GltfFile,
    buffers: &[Cow<'a, [u8]>],
    read: &impl Fn(&str) -> Option<&'a [u8]>,
    with_pixels: bool,
) -> Result {
    let measure = |number, kind: &str, bytes: &[u8]| measure(number, kind, bytes, with_pixels);
    let json = file.document.as_json();
    // An image that only an extension names is never decoded.
    let mut uses = BTreeMap::<usize, u64>::new();
    for texture in &json.textures {
        *uses.entry(texture.source.value()).or_default() += 1;
    }
    let mut pixels = 0;
    for (number, image) in json.images.iter().enumerate() {
        let Some(&count) = uses.get(&number) else { continue };
        let stated = image.mime_type.as_ref().map(|it| it.0.as_str());
        let view = image.buffer_view.and_then(|it| file.document.views().nth(it.value()));
        // A file is decoded once, and any other image once for each texture.
        pixels += match (view, &image.uri) {
            (Some(view), _) => {
                let bytes = &buffers[view.buffer().index()][view.offset()..][..view.length()];
                count * measure(number, stated.ok_or("has a texture with no type")?, bytes)?
            }
            (None, Some(uri)) => {
                let (kind, bytes) = file.fetch(uri, read)?;
                if file.references.contains_key(uri) {
                    measure(number, &kind, &bytes)?
                } else {
                    count * measure(number, stated.unwrap_or(kind.as_str()), &bytes)?
                }
            }
            (None, None) => return Err("has a texture with no data".to_owned()),
        };
        if pixels > MAX_PIXELS {
            return Err(format!("has textures of over the limit of {MAX_PIXELS} pixels in all"));
        }
    }
    Ok(())
}

/// The count of an image's pixels, by its header.
fn measure(number: usize, kind: &str, bytes: &[u8], with_pixels: bool) -> Result<u64> {
    let format = match kind {
        "image/png" => ImageFormat::Png,
        "image/jpeg" => ImageFormat::Jpeg,
        _ => return Err(format!("has a texture of type {kind:.40}; use PNG or JPEG")),
    };
    let (width, height) = ImageReader::with_format(Cursor::new(bytes), format)
        .into_dimensions()
        .map_err(|error| format!("has an image, number {number}, that is not {kind}: {error}"))?;
    if width.max(height) > MAX_SIDE {
        return Err(format!(
            "has an image, number {number}, of {width} by {height} pixels, \
             over the limit of {MAX_SIDE} a side"
        ));
    }
    if with_pixels && let Err(error) = image::load_from_memory_with_format(bytes, format) {
        return Err(format!("has an image, number {number}, that is damaged: {error}"));
    }
    Ok(u64::from(width) * u64::from(height))
}
