//! Reads a client's action, however deeply it is nested.
//!
//! Postcard has no limit of depth, and does not say when it descends. But a type that holds itself reads at
//! least a byte at each level, so each read looks at how far the stack has grown.

use postcard::{
    Deserializer, Error, Result,
    de_flavors::{Flavor, Slice},
};
use serde::de::DeserializeOwned;

/// A sixteenth of a thread's usual stack, which leaves room for a handler to walk what was read.
const MOST_STACK_BYTES: usize = 128 << 10;

pub(super) fn decode<A: DeserializeOwned>(bytes: &[u8]) -> Result<A> {
    let shallow = Shallow { bytes: Slice::new(bytes), stack_start: stack_address() };
    A::deserialize(&mut Deserializer::from_flavor(shallow))
}

fn stack_address() -> usize {
    let marker = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

struct Shallow<'de> {
    bytes: Slice<'de>,
    stack_start: usize,
}

impl Shallow<'_> {
    fn check_depth(&self) -> Result<()> {
        let taken = stack_address().abs_diff(self.stack_start);
        if taken > MOST_STACK_BYTES { Err(Error::DeserializeBadEncoding) } else { Ok(()) }
    }
}

impl<'de> Flavor<'de> for Shallow<'de> {
    type Remainder = &'de [u8];
    type Source = &'de [u8];

    fn pop(&mut self) -> Result<u8> {
        self.check_depth()?;
        self.bytes.pop()
    }

    fn size_hint(&self) -> Option<usize> {
        self.bytes.size_hint()
    }

    fn try_take_n(&mut self, count: usize) -> Result<&'de [u8]> {
        self.check_depth()?;
        self.bytes.try_take_n(count)
    }

    fn finalize(self) -> Result<&'de [u8]> {
        self.bytes.finalize()
    }
}
