use bevy::platform::collections::HashMap;

use super::Tile;

const CHUNK_BITS: u32 = 5;
const CHUNK_SIDE: i32 = 1 << CHUNK_BITS;
const CHUNK_TILES: usize = (CHUNK_SIDE * CHUNK_SIDE) as usize;

/// A value for every tile of every floor. Only chunks that were written to take memory.
#[derive(Debug, Default)]
pub(crate) struct Grid<T> {
    chunks: HashMap<(i32, i32, i16), Box<[T; CHUNK_TILES]>>,
}

fn chunk_of(tile: Tile) -> (i32, i32, i16) {
    (tile.x >> CHUNK_BITS, tile.z >> CHUNK_BITS, tile.floor)
}

fn place_in_chunk(tile: Tile) -> usize {
    ((tile.z & (CHUNK_SIDE - 1)) * CHUNK_SIDE + (tile.x & (CHUNK_SIDE - 1))) as usize
}

impl<T: Copy + Default> Grid<T> {
    pub(crate) fn get(&self, tile: Tile) -> T {
        let chunk = self.chunks.get(&chunk_of(tile));
        chunk.map_or_else(T::default, |chunk| chunk[place_in_chunk(tile)])
    }

    /// Whether the chunk of `tile` has been written to.
    pub(crate) fn covers(&self, tile: Tile) -> bool {
        self.chunks.contains_key(&chunk_of(tile))
    }

    pub(crate) fn get_mut(&mut self, tile: Tile) -> &mut T {
        let chunk = self.chunks.entry(chunk_of(tile));
        &mut chunk.or_insert_with(|| Box::new([T::default(); CHUNK_TILES]))[place_in_chunk(tile)]
    }

    /// Copies the square of `side` tiles from `corner`, row by row from the south.
    pub(crate) fn square(&self, corner: Tile, side: i32) -> Vec<T> {
        let mut values = Vec::with_capacity((side * side) as usize);
        for north in 0..side {
            let mut east = 0;
            while east < side {
                let tile = corner.offset(east, north);
                let run = (CHUNK_SIDE - (tile.x & (CHUNK_SIDE - 1))).min(side - east);
                match self.chunks.get(&chunk_of(tile)) {
                    Some(chunk) => values.extend(&chunk[place_in_chunk(tile)..][..run as usize]),
                    None => values.resize(values.len() + run as usize, T::default()),
                }
                east += run;
            }
        }
        values
    }
}
