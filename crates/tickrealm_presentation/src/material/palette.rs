//! The colours of dyed parts. Each outfit in use has a slot in one texture, and its wearers have the slot's index as
//! their `MeshTag`. Tag 0 recolours nothing.

use bevy::{
    asset::RenderAssetUsages,
    ecs::system::SystemParam,
    mesh::MeshTag,
    platform::collections::{HashMap, HashSet},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use tickrealm_art::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;

use crate::client_spec;

// These two are in `shape.wgsl` too.
const SIDE: u32 = 256;
const TEXELS_PER_OUTFIT: usize = 8;
const SLOTS: u32 = SIDE * SIDE / TEXELS_PER_OUTFIT as u32;
/// After this many new outfits, the slots of those that nobody wears are freed.
const SWEEP_AFTER: usize = 256;

/// A texel for each dye, which is transparent if that dye is not set. The last tints the whole model.
type Outfit = [[u8; 4]; TEXELS_PER_OUTFIT];

#[derive(Resource)]
pub(super) struct Outfits {
    pub(super) texture: Handle<Image>,
    slots: HashMap<Outfit, u32>,
    free: Vec<u32>,
    new_since_sweep: usize,
}

impl FromWorld for Outfits {
    fn from_world(world: &mut World) -> Self {
        let size = Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };
        let (format, usage) = (TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::default());
        let texture =
            world.add_asset(Image::new_fill(size, TextureDimension::D2, &[0; 4], format, usage));
        let slots = HashMap::from_iter([(Outfit::default(), 0)]);
        Self { texture, slots, free: (1..SLOTS).rev().collect(), new_since_sweep: 0 }
    }
}

#[derive(SystemParam)]
pub(crate) struct Palette<'w> {
    outfits: ResMut<'w, Outfits>,
    images: ResMut<'w, Assets<Image>>,
}

impl Palette<'_> {
    /// The items that recolour their wearer.
    pub(crate) const CLOTHES: [(EquipmentSlot, Dye); 4] = [
        (EquipmentSlot::Body, Dye::Top),
        (EquipmentSlot::Legs, Dye::Legs),
        (EquipmentSlot::Hands, Dye::Hands),
        (EquipmentSlot::Feet, Dye::Feet),
    ];

    /// The tag that shows these colours, and `tint` over all of them. If every slot is taken, it returns tag 0, which recolours nothing.
    pub(crate) fn tag(
        &mut self,
        colors: impl IntoIterator<Item = (Dye, Rgb)>,
        tint: Option<Rgb>,
    ) -> MeshTag {
        let mut outfit = Outfit::default();
        let dyes = colors.into_iter().map(|(dye, color)| (dye as usize, color));
        for (texel, Rgb([red, green, blue])) in
            dyes.chain(tint.map(|it| (TEXELS_PER_OUTFIT - 1, it)))
        {
            outfit[texel] = [red, green, blue, u8::MAX];
        }
        if let Some(&slot) = self.outfits.slots.get(&outfit) {
            return MeshTag(slot);
        }
        self.outfits.new_since_sweep += 1;
        let Some(slot) = self.outfits.free.pop() else { return MeshTag(0) };
        self.outfits.slots.insert(outfit, slot);
        if let Some(mut texture) = self.images.get_mut(&self.outfits.texture)
            && let Some(bytes) = &mut texture.data
        {
            let start = slot as usize * size_of::<Outfit>();
            bytes[start..][..size_of::<Outfit>()].copy_from_slice(outfit.as_flattened());
        }
        MeshTag(slot)
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Outfits>().declare_system(
        client_spec(Phase::Logic, "presentation.palette", "Frees the outfits that nobody wears."),
        sweep,
    );
}

fn sweep(mut outfits: ResMut<Outfits>, tags: Query<&MeshTag>) {
    if outfits.new_since_sweep < SWEEP_AFTER {
        return;
    }
    let worn: HashSet<_> = tags.iter().map(|it| it.0).chain([0]).collect();
    let Outfits { slots, free, new_since_sweep, .. } = &mut *outfits;
    free.extend(slots.extract_if(|_, slot| !worn.contains(slot)).map(|it| it.1));
    *new_since_sweep = 0;
}
