//! Buffers, and the views and accessors that name parts of them.

use std::borrow::Cow;

use gltf::{Accessor, Document, buffer::View};

use super::{GltfFile, Result};

/// The limit on the total size of a model's buffers, and separately of its accessors.
const MAX_BYTES: usize = 256 << 20;
const TYPES: [&str; 2] = ["application/octet-stream", "application/gltf-buffer"];

/// Evenly spaced values in a view.
pub(super) struct StridedValues<'a> {
    view: View<'a>,
    offset: usize,
    count: usize,
    /// Of one value, in bytes.
    size: usize,
}

impl<'a> StridedValues<'a> {
    /// An accessor's own values, and those that replace some of them if it is sparse.
    pub(super) fn of_values(accessor: &Accessor<'a>) -> Vec<Self> {
        let (offset, count, size) = (accessor.offset(), accessor.count(), accessor.size());
        let own = accessor.view().map(|view| Self { view, offset, count, size });
        let changes = accessor.sparse().map(|sparse| {
            let values = sparse.values();
            Self { view: values.view(), offset: values.offset(), count: sparse.count(), size }
        });
        own.into_iter().chain(changes).collect()
    }

    /// Reads the values as unsigned integers. They must have passed [`check_ranges`].
    pub(super) fn highest(&self, buffers: &[Cow<[u8]>]) -> usize {
        let bytes = &buffers[self.view.buffer().index()][self.view.offset() + self.offset..];
        let values = bytes.chunks(self.stride()).take(self.count).map(|value| {
            value[..self.size].iter().rfold(0_usize, |sum, &byte| (sum << 8) | usize::from(byte))
        });
        values.max().unwrap_or(0)
    }

    fn stride(&self) -> usize {
        self.view.stride().unwrap_or(self.size)
    }
}

/// Uses the buffer lengths that the file states. [`load_all`] checks that the buffers really are that long.
pub(super) fn check_ranges(document: &Document) -> Result {
    for view in document.views() {
        if view.offset().saturating_add(view.length()) > view.buffer().length() {
            return Err(format!("has a view, number {}, outside its buffer", view.index()));
        }
    }
    let mut total = 0_usize;
    for accessor in document.accessors() {
        let (number, size) = (accessor.index(), accessor.size());
        let sparse = accessor.sparse();
        if accessor.count() == 0 || sparse.as_ref().is_some_and(|it| it.count() == 0) {
            return Err(format!("has an empty accessor, number {number}"));
        }
        let mut runs = StridedValues::of_values(&accessor);
        if let Some(sparse) = sparse {
            let (indices, count) = (sparse.indices(), sparse.count());
            if count > accessor.count() {
                return Err(format!(
                    "has an accessor, number {number}, with more changes than values"
                ));
            }
            let size = indices.index_type().size();
            runs.push(StridedValues {
                view: indices.view(),
                offset: indices.offset(),
                count,
                size,
            });
        }
        for run in runs {
            let start = run.stride().saturating_mul(run.count - 1).saturating_add(run.offset);
            if start.saturating_add(run.size) > run.view.length() {
                return Err(format!("has an accessor, number {number}, outside its view"));
            } else if run.stride() < run.size {
                return Err(format!("has an accessor, number {number}, whose values overlap"));
            }
        }
        // A sparse one needs no view, and so can state any count.
        total = total.saturating_add(size.saturating_mul(accessor.count()));
        if total > MAX_BYTES {
            return Err(too_large("accessors"));
        }
    }
    Ok(())
}

pub(super) fn load_all<'a>(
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
        } else if total > MAX_BYTES {
            return Err(too_large("buffers"));
        }
        buffers.push(contents);
    }
    Ok(buffers)
}

fn too_large(parts: &str) -> String {
    format!("has {parts} that come to over the limit of {} MiB", MAX_BYTES >> 20)
}
