//! Checks accessors. The `gltf` crate reads an accessor as the type that its use calls for, and panics on any other.
//! Bevy looks up each of a mesh's indices in each of its attributes, so they must be in range.

use std::{borrow::Cow, collections::BTreeMap};

use gltf::{
    Accessor, Document, Primitive, Semantic,
    accessor::{
        DataType::{self, F32, I8, I16, U8, U16, U32},
        Dimensions::{self, Mat4, Scalar, Vec3, Vec4},
    },
    animation::Property,
};

use super::{Result, buffers::StridedValues};

/// Floats, and the integers that may stand for them in an animation.
const FRACTIONS: [DataType; 5] = [F32, I8, U8, I16, U16];

/// The target of each animation's channels must have been checked.
pub(super) fn check_uses(document: &Document) -> Result {
    for primitive in document.meshes().flat_map(|it| it.primitives()) {
        check_primitive(&primitive)?;
    }
    for matrices in document.skins().filter_map(|it| it.inverse_bind_matrices()) {
        check_type(&matrices, "a skin's matrices", Mat4, &[F32])?;
    }
    for channel in document.animations().flat_map(|it| it.channels()) {
        let (times, values) = (channel.sampler().input(), channel.sampler().output());
        check_type(&times, "an animation's times", Scalar, &[F32])?;
        let (shape, kinds) = match channel.target().property() {
            Property::Translation | Property::Scale => (Vec3, &[F32][..]),
            Property::Rotation => (Vec4, &FRACTIONS[..]),
            Property::MorphTargetWeights => (Scalar, &FRACTIONS[..]),
        };
        check_type(&values, "an animation's values", shape, kinds)?;
    }
    Ok(())
}

fn check_primitive(primitive: &Primitive) -> Result {
    if let Some(indices) = primitive.indices() {
        check_type(&indices, "a mesh's indices", Scalar, &[U8, U16, U32])?;
    }
    let vertices = vertices(primitive);
    let check_count = |accessor: &Accessor| -> Result {
        let (number, count) = (accessor.index(), accessor.count());
        if count == vertices {
            return Ok(());
        }
        Err(format!("has an accessor, number {number}, of {count} values for {vertices} vertices"))
    };
    for (semantic, accessor) in primitive.attributes() {
        match semantic {
            // Bevy drops such positions, and then panics because they are missing.
            Semantic::Positions if accessor.normalized() => {
                return Err("has a mesh whose positions are marked as normalized".to_owned());
            }
            Semantic::Positions => check_type(&accessor, "a mesh's positions", Vec3, &[F32])?,
            Semantic::Joints(_) => check_type(&accessor, "a mesh's joints", Vec4, &[U8, U16])?,
            Semantic::Weights(_) => {
                check_type(&accessor, "a mesh's weights", Vec4, &[F32, U8, U16])?;
            }
            Semantic::Extras(_) => continue,
            // Bevy ignores any other attribute that has the wrong type.
            _ => {}
        }
        check_count(&accessor)?;
    }
    for target in primitive.morph_targets() {
        for offsets in [target.positions(), target.normals(), target.tangents()].iter().flatten() {
            check_type(offsets, "a morph target", Vec3, &[F32])?;
            check_count(offsets)?;
        }
    }
    Ok(())
}

fn check_type(accessor: &Accessor, purpose: &str, shape: Dimensions, kinds: &[DataType]) -> Result {
    if accessor.dimensions() == shape && kinds.contains(&accessor.data_type()) {
        return Ok(());
    }
    Err(format!("has an accessor, number {}, of the wrong type for {purpose}", accessor.index()))
}

fn vertices(primitive: &Primitive) -> usize {
    primitive.get(&Semantic::Positions).map_or(0, |it| it.count())
}

pub(super) fn check_indices(document: &Document, buffers: &[Cow<[u8]>]) -> Result {
    // Any number of meshes may share an accessor, so each is read once.
    let mut highest = BTreeMap::new();
    for primitive in document.meshes().flat_map(|it| it.primitives()) {
        let Some(indices) = primitive.indices() else { continue };
        let index = *highest.entry(indices.index()).or_insert_with(|| {
            StridedValues::of_values(&indices)
                .iter()
                .map(|it| it.highest(buffers))
                .max()
                .unwrap_or(0)
        });
        let vertices = vertices(&primitive);
        if index >= vertices {
            return Err(format!("has a mesh of {vertices} vertices with an index of {index}"));
        }
    }
    Ok(())
}
