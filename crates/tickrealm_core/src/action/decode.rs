//! Decodes a client's action without overflowing the stack, however deeply it is nested.
//!
//! Postcard has no depth limit, and no hook for entering a nested value. But a recursive type reads at
//! least one byte at each level, so each read checks how far the stack has grown.

use postcard::{
    Deserializer, Error, Result,
    de_flavors::{Flavor, Slice},
};
use serde::de::DeserializeOwned;

/// A sixteenth of a thread's usual stack, which leaves room for a handler to recurse through the decoded value.
const MAX_STACK_BYTES: usize = 128 << 10;

pub(super) fn decode<A: DeserializeOwned>(bytes: &[u8]) -> Result<A> {
    let limited = DepthLimited { bytes: Slice::new(bytes), stack_start: stack_address() };
    A::deserialize(&mut Deserializer::from_flavor(limited))
}

fn stack_address() -> usize {
    let marker = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

struct DepthLimited<'de> {
    bytes: Slice<'de>,
    stack_start: usize,
}

impl DepthLimited<'_> {
    fn check_depth(&self) -> Result<()> {
        let taken = stack_address().abs_diff(self.stack_start);
        if taken > MAX_STACK_BYTES { Err(Error::DeserializeBadEncoding) } else { Ok(()) }
    }
}

impl<'de> Flavor<'de> for DepthLimited<'de> {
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
