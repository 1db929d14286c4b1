use bevy::platform::collections::HashMap;

/// The `x`, `z` and floor of a chunk, counted in chunks.
pub(super) type Key = (i32, i32, i16);

/// The pieces of a map that may be vast and mostly empty.
///
/// Chunks are stored in a square table whose coordinates wrap around, so a lookup needs no hashing. The table grows
/// with the number of chunks, not with the distance between them.
#[derive(Debug)]
pub(super) struct Chunks<T> {
    /// The table has `1 << side_bits` slots a side.
    side_bits: u32,
    table: Vec<Option<(Key, Box<T>)>>,
    /// The chunks whose slot in the table was already taken.
    displaced: HashMap<Key, Box<T>>,
    count: usize,
}

impl<T> Default for Chunks<T> {
    fn default() -> Self {
        Self::with_side_bits(2)
    }
}

impl<T> Chunks<T> {
    fn with_side_bits(side_bits: u32) -> Self {
        let table = (0..1 << (2 * side_bits)).map(|_| None).collect();
        Self { side_bits, table, displaced: HashMap::new(), count: 0 }
    }

    fn slot(&self, (x, z, floor): Key) -> usize {
        // Each floor is shifted by three eighths of the table, so that adjacent floors use different slots.
        let shift = i64::from(floor) * (self.table.len() as i64 * 3 / 8);
        ((i64::from(z) << self.side_bits) + i64::from(x) + shift) as usize & (self.table.len() - 1)
    }

    #[inline]
    pub(super) fn get(&self, key: Key) -> Option<&T> {
        let (holder, chunk) = self.table[self.slot(key)].as_ref()?;
        if *holder == key { Some(chunk) } else { self.get_displaced(key) }
    }

    #[cold]
    fn get_displaced(&self, key: Key) -> Option<&T> {
        self.displaced.get(&key).map(Box::as_ref)
    }

    pub(super) fn get_or_insert_with(&mut self, key: Key, new: impl FnOnce() -> Box<T>) -> &mut T {
        if self.count > self.table.len() / 2 {
            self.grow();
        }
        let slot = self.slot(key);
        let new = || {
            self.count += 1;
            new()
        };
        match &mut self.table[slot] {
            Some((holder, _)) if *holder != key => self.displaced.entry(key).or_insert_with(new),
            slot => &mut slot.get_or_insert_with(|| (key, new())).1,
        }
    }

    #[cold]
    fn grow(&mut self) {
        let old = std::mem::replace(self, Self::with_side_bits(self.side_bits + 1));
        for (key, chunk) in old.table.into_iter().flatten().chain(old.displaced) {
            self.get_or_insert_with(key, || chunk);
        }
    }
}
