//! Flat-coloured triangles, from which every mesh is made.

use std::sync::LazyLock;

use bevy::{asset::RenderAssetUsages, mesh::PrimitiveTopology, prelude::*};
use tickrealm_art::prelude::*;

use crate::material::{SurfaceEffect, linear};

const SIDES: u32 = 8;
/// A ball under this size gets 20 faces, where a larger one has 80.
const SMALL_BALL: f32 = 0.45;

/// One triangle of a model, anticlockwise from outside.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ModelTriangle {
    /// Its corners.
    pub corners: [Vec3; 3],
    /// Its colour.
    pub color: Rgb,
}

impl ModelTriangle {
    /// The way it faces.
    pub fn normal(&self) -> Vec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a).normalize_or(Vec3::Y)
    }
}

/// The triangles of `part`, in its model's space.
pub fn facets(part: &ModelPart) -> impl Iterator<Item = ModelTriangle> + use<> {
    let (place, color) = (part.transform(), part.color.unwrap_or_default());
    unit_shape(part)
        .iter()
        .map(move |it| ModelTriangle { corners: it.vertices.map(|corner| place * corner), color })
}

const SPIKE: [Triangle3d; 3] = {
    let tip = vec3(0.0, 0.5, 0.0);
    let [a, b, c] = [vec3(0.0, -0.5, 0.5), vec3(0.5, -0.5, -0.5), vec3(-0.5, -0.5, -0.5)];
    [Triangle3d::new(a, b, tip), Triangle3d::new(b, c, tip), Triangle3d::new(c, a, tip)]
};

fn unit_shape(part: &ModelPart) -> &'static [Triangle3d] {
    static SHAPES: LazyLock<[Vec<Triangle3d>; 6]> = LazyLock::new(|| {
        let gable = Triangle2d::new(vec2(0.0, 0.5), vec2(-0.5, -0.5), vec2(0.5, -0.5));
        let meshes = [
            Cuboid::from_length(1.0).into(),
            Sphere::new(0.5).mesh().ico(1).expect("one subdivision is within the limit"),
            Cylinder::new(0.5, 1.0).mesh().resolution(SIDES).build(),
            Cone::new(0.5, 1.0).mesh().resolution(SIDES).build(),
            Extrusion::new(gable, 1.0).into(),
            Sphere::new(0.55).mesh().ico(0).expect("no subdivision is within the limit"),
        ];
        meshes.map(|mesh: Mesh| mesh.triangles().into_iter().flatten().collect())
    });
    &SHAPES[match part.shape {
        PartShape::Spike => return &SPIKE,
        PartShape::Ball if Vec3::from(part.size).max_element() < SMALL_BALL => 5,
        PartShape::Ball => 1,
        PartShape::Cylinder => 2,
        PartShape::Cone => 3,
        PartShape::Wedge => 4,
        _ => 0,
    }]
}

/// Collects triangles into a flat-shaded mesh with a colour at each corner.
#[derive(Default)]
pub(crate) struct Triangles {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    colors: Vec<[f32; 4]>,
}

impl Triangles {
    /// Each colour must have a [`SurfaceEffect`] encoded in its alpha.
    pub(crate) fn add(&mut self, corners: [(Vec3, LinearRgba); 3]) {
        let facet = ModelTriangle { corners: corners.map(|it| it.0), color: default() };
        self.add_facing(facet.normal(), corners);
    }

    /// Lit as if it faced along `normal`.
    pub(crate) fn add_facing(&mut self, normal: Vec3, corners: [(Vec3, LinearRgba); 3]) {
        for (position, color) in corners {
            self.positions.push(position);
            self.normals.push(normal);
            self.colors.push(color.to_f32_array());
        }
    }

    pub(crate) fn add_part(&mut self, part: &ModelPart, place: impl Fn(Vec3) -> Vec3) {
        let color = SurfaceEffect::of(part).encode_in(linear(part.color.unwrap_or_default()));
        for facet in facets(part) {
            self.add(facet.corners.map(|corner| (place(corner), color)));
        }
    }

    /// `None` if there are no triangles.
    pub(crate) fn into_mesh(self) -> Option<Mesh> {
        (!self.positions.is_empty()).then(|| {
            Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
                .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, self.positions)
                .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, self.normals)
                .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, self.colors)
        })
    }
}
