//! How handles, entities and ticks are written in text, where their numbers would mean nothing.

use std::{cell::RefCell, sync::Arc};

use crate::entity::EntityNames;

/// Turns the handles of content into the ids that files use, and back.
pub trait ContentNames: Send + Sync {
    /// The handle of the definition of this `kind` that is called `name`.
    fn index(&self, kind: &'static str, name: &str) -> Option<u32>;
    /// What the definition is called.
    fn name(&self, kind: &'static str, index: u32) -> Option<String>;
}

/// What serde needs to know to write state as text, or to read it.
#[derive(Clone, Default)]
pub struct Spelling {
    /// Without it, handles cannot be read or written.
    pub content: Option<Arc<dyn ContentNames>>,
    /// With it entities are UUIDs, and without it numbers.
    pub entities: Option<EntityNames>,
    /// Added to each [`deadline`] that is read.
    pub tick_shift: i64,
}

thread_local! {
    // Serde has no other way to reach a value nested in a plugin's type.
    static IN_USE: RefCell<Spelling> = RefCell::default();
}

impl Spelling {
    /// Uses this spelling on this thread while `work` runs.
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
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
/// It then stands still while the character is away, and keeps its meaning in another world.
pub mod deadline {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Spelling;

    /// The types that can hold a tick.
    #[doc(hidden)]
    pub trait Ticks {
        /// It, `shift` ticks later.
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
            Spelling::current(|it| it.tick_shift)
        } else {
            0
        };
        T::deserialize(deserializer).map(|tick| tick.shifted(shift))
    }
}
