//! Unpacks the tiles of a layer.

use std::io::Read;

use base64::{Engine, prelude::BASE64_STANDARD};
use bevy::math::I64Vec2;
use flate2::read::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::{
    document::{Data, Layer},
    graphic::FLIP_BITS,
};
use crate::commands::Result;

impl Layer {
    /// The corner, width and height of each block of cells, with its data.
    fn blocks(&self, infinite: bool) -> impl Iterator<Item = (I64Vec2, u32, u32, &Data)> {
        let whole = self.data.iter().filter(move |_| !infinite && self.chunks.is_empty());
        let chunks = self.chunks.iter();
        let chunks = chunks
            .map(|it| (I64Vec2::new(it.x.into(), it.y.into()), it.width, it.height, &it.data));
        whole.map(|data| (I64Vec2::ZERO, self.width, self.height, data)).chain(chunks)
    }

    /// The number of cells that the layer declares, without unpacking them.
    pub(crate) fn cell_count(&self, infinite: bool) -> u64 {
        let counts = self.blocks(infinite).map(|it| u64::from(it.1) * u64::from(it.2));
        counts.fold(0, u64::saturating_add)
    }

    /// Each cell that holds a tile, with the tile's number and the bits that flip it.
    pub(crate) fn cells(&self, infinite: bool) -> Result<Vec<(I64Vec2, u32)>> {
        let mut cells = Vec::new();
        for (corner, width, height, data) in self.blocks(infinite) {
            let gids = self.unpack(data, width as usize * height as usize);
            let gids = gids.map_err(|error| format!("layer `{}`: {error}", self.name))?;
            let placed = (0_i64..).zip(gids).map(|(index, gid)| {
                let width = i64::from(width);
                (corner + I64Vec2::new(index % width, index / width), gid)
            });
            cells.extend(placed.filter(|it| it.1 & !FLIP_BITS != 0));
        }
        Ok(cells)
    }

    fn unpack(&self, Data(text): &Data, count: usize) -> Result<Vec<u32>> {
        let gids: Vec<u32> = match self.encoding.as_str() {
            "" | "csv" => {
                let numbers = text.split(',').map(str::trim).filter(|it| !it.is_empty());
                let parse = |it: &str| it.parse().map_err(|_| format!("`{it:.20}` is no tile"));
                numbers.take(count + 1).map(parse).collect::<std::result::Result<_, _>>()?
            }
            "base64" => {
                let packed = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>());
                let packed = packed.map_err(|error| format!("its Base64 is damaged: {error}"))?;
                let bytes = self.inflate(&packed, (count as u64 + 1) * 4).map_err(|error| {
                    format!("its `{}` data cannot be unpacked: {error}", self.compression)
                })?;
                bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
            }
            other => return Err(format!("the encoding `{other}` is unknown").into()),
        };
        match gids.len() {
            found if found < count => Err(format!("has {found} of its {count} cells").into()),
            found if found > count => Err(format!("has more than its {count} cells").into()),
            _ => Ok(gids),
        }
    }

    fn inflate(&self, packed: &[u8], most: u64) -> Result<Vec<u8>> {
        let stream: Box<dyn Read> = match self.compression.as_str() {
            "" => Box::new(packed),
            "zlib" => Box::new(ZlibDecoder::new(packed)),
            "gzip" => Box::new(GzDecoder::new(packed)),
            "zstd" => return inflate_zstd(packed, most as usize),
            _ => return Err("only zlib, gzip and zstd are known".into()),
        };
        let mut bytes = Vec::new();
        stream.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// Avoids the streaming decoder, which would first fill a window of whatever size the data asks for.
fn inflate_zstd(mut packed: &[u8], most: usize) -> Result<Vec<u8>> {
    let mut decoder = FrameDecoder::new();
    decoder.reset(&mut packed)?;
    if !decoder.decode_blocks(&mut packed, BlockDecodingStrategy::UptoBytes(most))? {
        return Err("it holds more than its cells".into());
    }
    Ok(decoder.collect().unwrap_or_default())
}
