use super::{
    Tile,
    chunks::{Chunks, Key},
};

const CHUNK_BITS: u32 = 5;
const CHUNK_SIDE: i32 = 1 << CHUNK_BITS;
const CHUNK_TILES: usize = (CHUNK_SIDE * CHUNK_SIDE) as usize;

/// A value for every tile of every floor. Only chunks that were written to take memory.
#[derive(Debug, Default)]
pub(crate) struct Grid<T> {
    chunks: Chunks<[T; CHUNK_TILES]>,
}

fn chunk_of(tile: Tile) -> Key {
    (tile.x >> CHUNK_BITS, tile.z >> CHUNK_BITS, tile.floor)
}

fn place_in_chunk(tile: Tile) -> usize {
    ((tile.z & (CHUNK_SIDE - 1)) * CHUNK_SIDE + (tile.x & (CHUNK_SIDE - 1))) as usize
}

impl<T: Copy + Default> Grid<T> {
    #[inline]
    pub(crate) fn get(&self, tile: Tile) -> T {
        let chunk = self.chunks.get(chunk_of(tile));
        chunk.map_or_else(T::default, |chunk| chunk[place_in_chunk(tile)])
    }

    /// Whether the chunk of `tile` has been written to.
    pub(crate) fn covers(&self, tile: Tile) -> bool {
        self.chunks.get(chunk_of(tile)).is_some()
    }

    pub(crate) fn get_mut(&mut self, tile: Tile) -> &mut T {
        let blank = || Box::new([T::default(); CHUNK_TILES]);
        &mut self.chunks.get_or_insert_with(chunk_of(tile), blank)[place_in_chunk(tile)]
    }
}
