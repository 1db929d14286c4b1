//! A filter with no branch to mispredict, which is several times as fast where the result is hard to guess.

use std::ops::Deref;

/// The items that have passed a test since it was last cleared.
#[derive(Default)]
pub(super) struct Selection<T> {
    buffer: Vec<T>,
    count: usize,
}

impl<T: Copy + Default> Selection<T> {
    #[inline]
    pub(super) fn clear(&mut self) -> &mut Self {
        self.count = 0;
        self
    }

    #[inline]
    pub(super) fn add(&mut self, items: &[T], mut test: impl FnMut(&T) -> bool) -> &[T] {
        self.buffer.resize(self.buffer.len().max(self.count + items.len()), T::default());
        let buffer = &mut self.buffer[..];
        self.count = items.iter().fold(self.count, |count, item| {
            buffer[count] = *item;
            count + usize::from(test(item))
        });
        self
    }
}

impl<T> Deref for Selection<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.buffer[..self.count]
    }
}
