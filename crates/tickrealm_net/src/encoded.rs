//! An entity's components, stored in their wire encoding.

use std::ops::Range;

use smallvec::SmallVec;

use crate::protocol::{self, TypeNumber};

/// The `Set` record of each component, sorted by type number. Most entities fit inline with no heap allocation, which
/// avoids a cache miss.
#[derive(Default)]
pub(crate) struct EncodedComponents<const INLINE: usize>(SmallVec<[u8; INLINE]>);

impl<const INLINE: usize> EncodedComponents<INLINE> {
    pub(crate) fn records(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn get(&self, number: TypeNumber) -> Option<&[u8]> {
        self.find(number).1
    }

    /// Stores a component, or removes it for `None`. Returns whether anything changed.
    pub(crate) fn set(&mut self, number: TypeNumber, bytes: Option<&[u8]>) -> bool {
        let (place, known) = self.find(number);
        match (known, bytes) {
            _ if known == bytes => return false,
            (Some(known), Some(bytes)) if known.len() == bytes.len() => {
                self.0[place.end - bytes.len()..place.end].copy_from_slice(bytes)
            }
            _ => {
                self.0.drain(place.clone());
                if let Some(bytes) = bytes {
                    let mut buffer = [0; 16];
                    let header = protocol::change_header(number, Some(bytes), &mut buffer);
                    self.0.insert_from_slice(place.start, header);
                    self.0.insert_from_slice(place.start + header.len(), bytes);
                }
            }
        }
        true
    }

    /// Where a component's record is or would go, and its bytes if it is there.
    fn find(&self, wanted: TypeNumber) -> (Range<usize>, Option<&[u8]>) {
        let mut start = 0;
        while let Some((number, bytes, length)) = protocol::first_set_record(&self.0[start..]) {
            if number == wanted {
                return (start..start + length, Some(bytes));
            } else if number > wanted {
                break;
            }
            start += length;
        }
        (start..start, None)
    }
}
