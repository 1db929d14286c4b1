//! Turns a picture into the heights of a map.

use std::{io::Cursor, path::PathBuf};

use image::{ImageReader, Limits};
use serde_json::json;
use tickrealm::{editor::height_column, tiles::MAX_HEIGHT};

use super::{
    Destination, file_error, read_bytes,
    staging::{IfEdited, StagedFiles, holds_game},
};
use crate::commands::{GameFactory, Result};

/// A map of this side fits in a file.
const MAX_SIDE: u32 = 1_024;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct ImportHeightmap {
    /// A PNG or JPEG, with a pixel for each tile and north at the top
    #[arg(value_name = "PICTURE")]
    file: PathBuf,
    #[command(flatten)]
    to: Destination,
    /// Its south-west tile [default: the picture is centred on 0 0]
    #[arg(long, num_args = 2, value_names = ["X", "Z"])]
    origin: Option<Vec<i32>>,
    /// The height of black, in tiles
    #[arg(long, default_value_t = 0.0)]
    low: f32,
    /// The height of white
    #[arg(long, default_value_t = 8.0)]
    high: f32,
    /// Covers it with this ground [default: it shapes the ground that is there]
    #[arg(long, value_name = "ID")]
    ground: Option<String>,
    /// Its order among maps. At the default, maps that level their own ground stay level
    #[arg(long, default_value_t = -1)]
    layer: i32,
}

impl ImportHeightmap {
    pub(super) fn run(self, factory: &GameFactory) -> Result {
        let id = self.to.id(&self.file)?;
        if ![self.low, self.high].iter().all(|it| it.abs() <= MAX_HEIGHT) {
            return Err(
                format!("--low and --high must be from -{MAX_HEIGHT} to {MAX_HEIGHT}").into()
            );
        } else if !holds_game(&self.to.folder) {
            return Err(file_error(&self.to.folder, "holds no game; `new` makes one"));
        }
        let mut reader =
            ImageReader::new(Cursor::new(read_bytes(&self.file)?)).with_guessed_format()?;
        let mut limits = Limits::default();
        (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
        reader.limits(limits);
        let wanted = format!("a heightmap is a PNG or JPEG of at most {MAX_SIDE} pixels each way");
        let picture = reader
            .decode()
            .map_err(|error| file_error(&self.file, format!("{wanted}: {error}")))?
            .into_luma_alpha16();

        let (width, length) = picture.dimensions();
        let (x, z) = self
            .origin
            .as_ref()
            .map_or((-(width as i32) / 2, -(length as i32) / 2), |it| (it[0], it[1]));
        let height = |&image::LumaA([light, opacity]): &_| {
            (opacity > 0_u16)
                .then(|| self.low + (self.high - self.low) * f32::from(light) / f32::from(u16::MAX))
        };
        let lines = |cell: &dyn Fn(Option<f32>) -> String| -> String {
            let rows = picture.rows().map(|row| row.map(|it| cell(height(it))).collect::<String>());
            rows.map(|it| format!("                \"{it}\",\n")).collect()
        };
        let rows =
            lines(&|it| if it.is_some() && self.ground.is_some() { "." } else { " " }.to_owned());
        let (heights, layer) = (lines(&height_column), self.layer);
        let tiles =
            self.ground.as_ref().map(|it| format!("'.': (ground: {it:?})")).unwrap_or_default();
        let text = format!(
            "(
    maps: {{
        {id:?}: (
            origin: ({x}, {z}), legend: {id:?}, layer: {layer},
            rows: [\n{rows}            ],
            heights: [\n{heights}            ],
        ),
    }},
    legends: {{{id:?}: (tiles: {{{tiles}}})}},
)
"
        );
        let mut files = StagedFiles::default();
        files.add(format!("maps/{id}.ron"), text, IfEdited::Refuse);
        let committed = files.commit(&self.to, factory)?;
        let summary = format!("Imported {id}: {width} by {length} tiles, from ({x}, {z}).");
        self.to.report(
            json!({"id": id, "size": [width, length], "origin": [x, z]}),
            &[summary],
            committed,
        )
    }
}
