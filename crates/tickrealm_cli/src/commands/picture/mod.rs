//! `tickrealm map`: a game's map as a picture.

mod canvas;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use bevy::{
    math::{IRect, IVec2},
    prelude::{App, World},
    time::TimeUpdateStrategy,
};
use image::{ColorType, ImageFormat};
use tickrealm::prelude::*;

use self::canvas::Canvas;
use crate::commands::{GameFactory, Result, print_line};

const MAX_PIXELS: i64 = 1 << 26;
/// The default scale aims at this many pixels along the picture's longer side.
const TARGET_PIXELS: i32 = 1600;

#[derive(clap::Args)]
pub(crate) struct Picture {
    /// The game's folder [default: the starter game]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// The file to write
    #[arg(long, short, value_name = "FILE", default_value = "map.png")]
    out: PathBuf,
    /// Replaces the file if it exists
    #[arg(long)]
    force: bool,
    /// Which floor to draw
    #[arg(long, default_value_t = 0, allow_negative_numbers = true)]
    floor: i16,
    /// Two opposite corners of the part to draw [default: all of the floor]
    #[arg(long, value_name = "X,Z,X,Z", allow_hyphen_values = true, value_parser = corners)]
    area: Option<IRect>,
    /// Pixels along a tile's side [default: by the map's size]
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(i32).range(1..=64))]
    scale: Option<i32>,
}

fn corners(text: &str) -> std::result::Result<IRect, &'static str> {
    let number =
        |it: &str| it.trim().parse().ok().filter(|it| (-1_000_000..=1_000_000).contains(it));
    match text.split(',').map(number).collect::<Vec<Option<i32>>>()[..] {
        [Some(a), Some(b), Some(c), Some(d)] => {
            let IRect { min, max } = IRect::new(a, b, c, d);
            Ok(IRect { min, max: max + 1 })
        }
        _ => Err("give four whole numbers within 1,000,000 of 0, such as -20,-20,20,20"),
    }
}

/// Builds a headless server app for the game in `folder`, or else for the starter game, in its initial state.
pub(crate) fn launch(factory: &GameFactory, folder: Option<&Path>) -> Result<App> {
    Ok(factory.server(folder).headless_app(Role::Server)?)
}

/// Where a new character appears.
fn start(world: &World) -> Option<Tile> {
    let content = world.resource::<Content>();
    let chosen = world.get_resource::<LoginSettings>().and_then(|it| it.character);
    WorldMap::start_of(chosen.or_else(|| content.id("player"))?, content)
}

impl Picture {
    pub(crate) fn run(self, factory: &GameFactory) -> Result {
        let (out, floor) = (self.out.display(), self.floor);
        if self.out.exists() && !self.force {
            return Err(format!("{out} exists already; use --force to replace it").into());
        }
        let mut app = launch(factory, self.folder.as_deref())?;
        let area = match self.area {
            Some(area) => area,
            None => WorldMap::extent(app.world().resource(), floor)
                .ok_or_else(|| format!("floor {floor} has no map or terrain"))?,
        };
        let scale = self.scale.unwrap_or((TARGET_PIXELS / area.size().max_element()).clamp(1, 16));
        let IVec2 { x: width, y: height } = area.size() * scale;
        if i64::from(width) * i64::from(height) > MAX_PIXELS {
            return Err(format!(
                "{width} by {height} is over the limit of {MAX_PIXELS} pixels; \
                 use --area, or a smaller --scale"
            )
            .into());
        }

        // Spawners fill on the first tick.
        let step = app.world().resource::<Clocks>().step();
        let first = app.world().resource::<CurrentTick>().0;
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO)).update();
        app.insert_resource(TimeUpdateStrategy::ManualDuration(step));
        while app.world().resource::<CurrentTick>().0 == first
            && !app.world().contains_resource::<Paused>()
        {
            app.update();
        }

        let mut canvas = Canvas::new(area, floor, scale);
        canvas.draw_land(app.world());
        let start = start(app.world());
        canvas.draw_spawns(app.world_mut(), start);
        let (size, format) = ((width as u32, height as u32), ImageFormat::Png);
        image::save_buffer_with_format(
            &self.out,
            canvas.bytes(),
            size.0,
            size.1,
            ColorType::Rgb8,
            format,
        )
        .map_err(|error| format!("{out}: {error}"))?;
        let (IRect { min, .. }, last) = (area, area.max - 1);
        print_line(format!(
            "Wrote {out}: floor {floor} from ({}, {}) to ({}, {}), at {scale} pixels a tile.",
            min.x, min.y, last.x, last.y
        ))?;
        print_line(canvas::LEGEND)
    }
}
