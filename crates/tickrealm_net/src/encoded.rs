//! An entity's components, kept as they cross the link.

use std::ops::Range;

use crate::protocol::{self, Number, ToClient};

/// The `Set` record of each component, in the order of their numbers.
#[derive(Default)]
pub(crate) struct EncodedComponents(Vec<u8>);

impl EncodedComponents {
    pub(crate) fn records(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn get(&self, number: Number) -> Option<&[u8]> {
        self.find(number).1
    }

    /// Whether this changes anything. `None` removes the component.
    pub(crate) fn set(&mut self, number: Number, bytes: Option<&[u8]>) -> bool {
        let (place, known) = self.find(number);
        match (known, bytes) {
            _ if known == bytes => return false,
            (Some(known), Some(bytes)) if known.len() == bytes.len() => {
                self.0[place.end - bytes.len()..place.end].copy_from_slice(bytes)
            }
            _ => {
                self.0.drain(place.clone());
                let end = self.0.len();
                bytes.inspect(|it| protocol::write(&mut self.0, &ToClient::Set(number, it)));
                self.0[place.start..].rotate_left(end - place.start);
            }
        }
        true
    }

    /// Where a component's record is or would go, and its bytes if it is there.
    fn find(&self, wanted: Number) -> (Range<usize>, Option<&[u8]>) {
        let mut start = 0;
        while let Some((number, bytes, length)) = protocol::leading_set(&self.0[start..]) {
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
