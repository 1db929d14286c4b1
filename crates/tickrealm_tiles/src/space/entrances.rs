use std::array;

use super::{Edge, Tile, chunks::Chunks};

const CHUNK_BITS: u32 = 6;
const CHUNK_SIDE: i32 = 1 << CHUNK_BITS;

/// One bit per tile, for each row and each [`Edge`]. The lowest bit is the westernmost tile.
type Rows = [[u64; 4]; CHUNK_SIDE as usize];

const ALL_CLOSED: &Rows = &[[0; 4]; CHUNK_SIDE as usize];

/// Whether the map is viewed as it is, or transposed so that `x` and `z` swap and its columns become rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Orientation {
    Plain,
    Transposed,
}

impl Orientation {
    /// Converts an `(x, z)` pair to this orientation. Applying it again converts back.
    pub(super) fn apply<T>(self, (x, z): (T, T)) -> (T, T) {
        if self == Self::Plain { (x, z) } else { (z, x) }
    }
}

/// The edges through which each tile can be entered, stored as rows of bits in both [`Orientation`]s.
#[derive(Debug, Default)]
pub(super) struct Entrances(Chunks<[Rows; 2]>);

/// The chunk that holds a coordinate, and the offset within that chunk.
fn split(coordinate: i32) -> (i32, usize) {
    (coordinate >> CHUNK_BITS, (coordinate & (CHUNK_SIDE - 1)) as usize)
}

impl Entrances {
    pub(super) fn set(&mut self, tile: Tile, is_open: impl Fn(Edge) -> bool) {
        let ((x, column), (z, row)) = (split(tile.x), split(tile.z));
        let [plain, transposed] =
            self.0.get_or_insert_with((x, z, tile.floor), || Box::new([*ALL_CLOSED; 2]));
        let write = |words: &mut [u64; 4], bit: usize, edges: [Edge; 4]| {
            for (word, edge) in words.iter_mut().zip(edges) {
                *word = (*word & !(1 << bit)) | (u64::from(is_open(edge)) << bit);
            }
        };
        write(&mut plain[row], column, Edge::ALL);
        write(&mut transposed[column], row, [Edge::West, Edge::South, Edge::East, Edge::North]);
    }

    /// The square of 128 tiles a side whose south-west tile is `corner`.
    pub(super) fn square(&self, corner: Tile, orientation: Orientation) -> Square<'_> {
        let ((x, column), (z, row)) = (split(corner.x), split(corner.z));
        let chunk = |along: usize, up: usize| {
            let (east, north) = orientation.apply((along as i32, up as i32));
            self.0
                .get((x + east, z + north, corner.floor))
                .map_or(ALL_CLOSED, |it| &it[orientation as usize])
        };
        let chunks = array::from_fn(|up| array::from_fn(|along| chunk(along, up)));
        let (column, row) = orientation.apply((column, row));
        Square { chunks, column, row }
    }
}

/// A view of the [`Entrances`] of 128 by 128 tiles.
pub(super) struct Square<'a> {
    chunks: [[&'a Rows; 3]; 3],
    /// Where it begins in the first chunk.
    column: usize,
    row: usize,
}

impl Square<'_> {
    /// The tiles of `row` that can be entered by `edge`. Outside the square there are none.
    #[inline]
    pub(super) fn open(&self, row: usize, edge: Edge) -> u128 {
        if row >= u128::BITS as usize {
            return 0;
        }
        let (chunk, row) = split((self.row + row) as i32);
        let word =
            |along: usize| u128::from(self.chunks[chunk as usize][along][row][edge as usize]);
        let half = |west| ((word(west) | (word(west + 1) << 64)) >> (self.column % 64)) as u64;
        u128::from(half(0)) | (u128::from(half(1)) << 64)
    }
}
