//! Geometry and the rules of space, as plain functions with no ECS in them.

mod chunks;
mod collision;
mod entrances;
mod geometry;
mod grid;
mod nearby;
mod reach;
mod rect;
mod route;
mod sight;
mod step;

pub(crate) use self::{collision::Flags, grid::Grid};
pub use self::{
    collision::{Blocks, Collision},
    geometry::{Area, Edge, Edges, Footprint, Heading, Tile},
    reach::{Goal, Reach},
    rect::TileRect,
    route::Route,
};
