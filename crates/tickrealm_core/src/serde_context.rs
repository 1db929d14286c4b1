//! How content handles, entity ids and ticks are serialized in text formats, where their raw numbers would
//! mean nothing.

use std::{cell::RefCell, sync::Arc};

use crate::entity::EntityNames;

/// Turns the handles of content into the ids that files use, and back.
pub trait ContentNames: Send + Sync {
    /// The index of the definition of this `kind` whose id is `name`.
    fn index(&self, kind: &'static str, name: &str) -> Option<u32>;
    /// The id of the definition of this `kind` at `index`.
    fn name(&self, kind: &'static str, index: u32) -> Option<String>;
}

/// The context that serde needs to write state as text, or to read it.
#[derive(Clone, Default)]
pub struct SerdeContext {
    /// Converts content handles. Without it, they cannot be read or written.
    pub content: Option<Arc<dyn ContentNames>>,
    /// Converts entity ids to UUIDs. Without it, they are written as numbers.
    pub entities: Option<EntityNames>,
    /// Added to each [`deadline`] that is read.
    pub tick_shift: i64,
}

thread_local! {
    // A thread-local, because serde cannot pass context to a value nested in a plugin's type.
    static IN_USE: RefCell<SerdeContext> = RefCell::default();
}

impl SerdeContext {
    /// Makes this the current context on this thread while `work` runs.
    pub fn scope<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = IN_USE.replace(self.clone());
        let value = work();
        IN_USE.set(outer);
        value
    }

    pub(crate) fn current<T>(read: impl FnOnce(&Self) -> T) -> T {
        IN_USE.with_borrow(read)
    }
}

/// Marks a `u64` or `Option<u64>` of a character's state as the number of a tick:
/// `#[serde(with = "deadline")]`.
///
/// The tick is shifted when the character is loaded, so the time left does not run down while they are
/// offline and stays the same in another world.
pub mod deadline {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::SerdeContext;

    /// The types that can hold a tick.
    #[doc(hidden)]
    pub trait Ticks {
        /// This tick, moved `shift` ticks later.
        fn shifted(self, shift: i64) -> Self;
    }

    impl Ticks for u64 {
        fn shifted(self, shift: i64) -> Self {
            self.saturating_add_signed(shift)
        }
    }

    impl Ticks for Option<u64> {
        fn shifted(self, shift: i64) -> Self {
            self.map(|tick| tick.shifted(shift))
        }
    }

    /// For serde.
    pub fn serialize<T: Ticks + Serialize, S: Serializer>(
        tick: &T,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        tick.serialize(serializer)
    }

    /// For serde.
    pub fn deserialize<'de, T: Ticks + Deserialize<'de>, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        let shift = if deserializer.is_human_readable() {
            SerdeContext::current(|it| it.tick_shift)
        } else {
            0
        };
        T::deserialize(deserializer).map(|tick| tick.shifted(shift))
    }
}
