use crate::prelude::*;

/// Items in the middle of a transaction. It fails unless all are put somewhere or destroyed.
#[derive(Debug)]
#[must_use = "goods must be put somewhere or destroyed"]
pub struct Goods {
    pub(crate) stack: Stack,
    /// One entry for each of the items that has data of its own.
    pub(crate) data: Vec<ItemData>,
}

impl Goods {
    /// What they are.
    pub fn stack(&self) -> Stack {
        self.stack
    }

    /// The data of those that have any.
    pub fn data(&self) -> impl Iterator<Item = &ItemData> {
        self.data.iter()
    }

    /// Splits off up to `count`, starting with those that have no data.
    pub fn split(&mut self, count: u32) -> Self {
        let count = count.min(self.stack.count);
        let with_data = count.saturating_sub(self.plain_count()) as usize;
        self.stack.count -= count;
        Self { stack: self.stack.with_count(count), data: self.data.drain(..with_data).collect() }
    }

    /// The same goods as notes, or as the item itself. One that has data never becomes a note.
    pub fn noted(self, noted: bool) -> Self {
        Self { stack: Stack { noted, ..self.stack }, ..self }
    }

    /// The same goods, with `data` on each of them.
    ///
    /// # Panics
    /// If there are over 65,535, which no container could hold.
    pub fn with_data(self, data: ItemData) -> Self {
        let count = if data.is_empty() { 0 } else { self.stack.count };
        let count = u16::try_from(count).expect("items with data are made a few at a time");
        Self { data: vec![data; count.into()], ..self }
    }

    pub(crate) fn plain_count(&self) -> u32 {
        self.stack.count - self.data.len() as u32
    }
}
