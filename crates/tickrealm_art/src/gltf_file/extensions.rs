//! Refuses files that require extensions a client cannot read. They may be valid glTF, so the error says how to
//! convert.

use gltf::json::{Root, extensions::ENABLED_EXTENSIONS};

use super::Result;

/// The end of an extension's name, what it does to a file, and the `gltf-transform` command that undoes it.
const COMPRESSIONS: [(&str, &str, &str); 5] = [
    ("_draco_mesh_compression", "is compressed with Draco", "copy"),
    ("_meshopt_compression", "is compressed with meshopt", "dequantize"),
    ("_mesh_quantization", "has quantized meshes", "dequantize"),
    ("_texture_basisu", "has KTX2 textures", "ktxdecompress"),
    ("_texture_webp", "has WebP textures", "png --formats webp"),
];

/// Why a file that needs one of these `extensions` is refused.
pub(super) fn compression_error(extensions: &[String]) -> Option<String> {
    COMPRESSIONS.into_iter().find_map(|(suffix, cause, command)| {
        let name = extensions.iter().find(|it| it.ends_with(suffix))?;
        Some(format!(
            "{cause} ({name:.60}), which a client cannot read. Export it again without that, \
             or convert it with `npx @gltf-transform/cli {command} IN.glb OUT.glb`"
        ))
    })
}

pub(super) fn check(json: &Root) -> Result {
    compression_error(&json.extensions_required).map_or(Ok(()), Err)?;
    match json.extensions_required.iter().find(|it| !ENABLED_EXTENSIONS.contains(&it.as_str())) {
        Some(name) => Err(format!(
            "requires the extension {name:.60}, which a client cannot read. Export it again without that"
        )),
        None => Ok(()),
    }
}
