//! Buffers, and the views and accessors that name parts of them.

use std::borrow::Cow;

use gltf::Document;

use super::{GltfFile, Result};

/// Of a model's buffers together, and of its accessors together.
const MOST_BYTES: usize = 256 << 20;
const TYPES: [&str; 2] = ["application/octet-stream", "application/gltf-buffer"];

/// Goes by the lengths that the file states, to which [`gather`] holds the buffers.
pub(super) fn check_ranges(document: &Document) -> Result {
    for view in document.views() {
        if view.offset().saturating_add(view.length()) > view.buffer().length() {
            return Err(format!("has a view, number {}, outside its buffer", view.index()));
        }
    }
    let mut total = 0_usize;
    for accessor in document.accessors() {
        let (number, size) = (accessor.index(), accessor.size());
        let Some(last) = accessor.count().checked_sub(1) else {
            return Err(format!("has an empty accessor, number {number}"));
        };
        if let Some(view) = accessor.view() {
            let start = view.stride().unwrap_or(size).saturating_mul(last);
            if start.saturating_add(accessor.offset()).saturating_add(size) > view.length() {
                return Err(format!("has an accessor, number {number}, outside its view"));
            }
        }
        // A sparse one needs no view, and so can state any count.
        total = total.saturating_add(size.saturating_mul(accessor.count()));
        if total > MOST_BYTES {
            return Err(too_large("accessors"));
        }
    }
    Ok(())
}

pub(super) fn gather<'a>(
    file: &'a GltfFile,
    read: &impl Fn(&str) -> Option<&'a [u8]>,
) -> Result<Vec<Cow<'a, [u8]>>> {
    let (mut buffers, mut total) = (Vec::new(), 0);
    for (number, buffer) in file.document.as_json().buffers.iter().enumerate() {
        let contents = match &buffer.uri {
            None => Cow::Borrowed(file.blob.as_deref().unwrap_or_default()),
            Some(uri) => {
                let (kind, contents) = file.fetch(uri, read)?;
                if !TYPES.contains(&kind.as_str()) {
                    return Err(format!("has a buffer of type {kind:.40}; use {}", TYPES[0]));
                }
                contents
            }
        };
        total += contents.len();
        if (contents.len() as u64) < buffer.byte_length.0 {
            return Err(format!("has a buffer, number {number}, that is cut short"));
        } else if total > MOST_BYTES {
            return Err(too_large("buffers"));
        }
        buffers.push(contents);
    }
    Ok(buffers)
}

fn too_large(parts: &str) -> String {
    format!("has {parts} that come to over the limit of {} MiB", MOST_BYTES >> 20)
}
