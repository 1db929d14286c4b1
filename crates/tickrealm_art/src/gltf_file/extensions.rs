//! A file that requires an extension may be valid and still unreadable, so its refusal names the remedy.

use gltf::json::{Root, extensions::ENABLED_EXTENSIONS};

use super::Result;

/// The end of an extension's name, what it does to a file, and the `gltf-transform` command that undoes it.
const PACKINGS: [(&str, &str, &str); 5] = [
    ("_draco_mesh_compression", "is compressed with Draco", "copy"),
    ("_meshopt_compression", "is compressed with meshopt", "dequantize"),
    ("_mesh_quantization", "has quantized meshes", "dequantize"),
    ("_texture_basisu", "has KTX2 textures", "ktxdecompress"),
    ("_texture_webp", "has WebP textures", "png --formats webp"),
];

pub(super) fn check(json: &Root) -> Result {
    let required = || json.extensions_required.iter();
    for (suffix, cause, command) in PACKINGS {
        if let Some(name) = required().find(|it| it.ends_with(suffix)) {
            return Err(format!(
                "{cause} ({name:.60}), which a client cannot read. Export it again without that, \
                 or convert it with `npx @gltf-transform/cli {command} IN.glb OUT.glb`"
            ));
        }
    }
    match required().find(|it| !ENABLED_EXTENSIONS.contains(&it.as_str())) {
        Some(name) => Err(format!(
            "requires the extension {name:.60}, which a client cannot read. Export it again without that"
        )),
        None => Ok(()),
    }
}
