//! Validates a glTF file before Bevy's loader gets it: on a client, and for `check` and `import model`.
//!
//! Each error says what is wrong in words that follow the file's name, such as "has no scene".

mod accessors;
mod buffers;
mod clips;
mod extensions;
mod nodes;
mod skin;
mod textures;
mod uri;

use std::{borrow::Cow, collections::BTreeMap, fmt::Display};

use gltf::{Document, Gltf};

type Result<T = ()> = std::result::Result<T, String>;

/// A glTF file whose JSON has been validated. [`check_data`](Self::check_data) validates the rest.
pub struct GltfFile {
    /// The parsed JSON.
    pub document: Document,
    /// The buffer inside a binary file.
    blob: Option<Vec<u8>>,
    /// For each URI that names another file, its path from this one's folder.
    references: BTreeMap<String, String>,
}

impl GltfFile {
    /// Reads a `.glb` or `.gltf` file.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let damaged = |error: &dyn Display| format!("is not valid glTF 2: {error}");
        // The `gltf` crate panics at a length shorter than the header, and at a missing accessor.
        if let [b'g', b'l', b'T', b'F', _, _, _, _, a, b, c, d, ..] = *bytes {
            let length = u32::from_le_bytes([a, b, c, d]) as usize;
            if length < 12 {
                return Err(damaged(&"its header is damaged"));
            } else if length > bytes.len() {
                return Err(damaged(&"it is cut short"));
            }
        }
        let Gltf { document, blob } =
            Gltf::from_slice_without_validation(bytes).map_err(|error| damaged(&error))?;
        let json = document.into_json();
        extensions::check(&json)?;
        let primitives = json.meshes.iter().flat_map(|it| &it.primitives);
        let mut accessors = primitives.flat_map(|it| it.attributes.values());
        if accessors.any(|it| it.value() >= json.accessors.len()) {
            return Err(damaged(&"a mesh names an accessor that is not there"));
        } else if json.scenes.is_empty() {
            return Err("has no scene".to_owned());
        }
        // Some exporters do not say that they require what they use.
        let compression_error = extensions::compression_error(&json.extensions_used);
        let document = Document::from_json(json)
            .map_err(|error| compression_error.unwrap_or(damaged(&error)))?;
        nodes::check(document.as_json())?;
        buffers::check_ranges(&document)?;
        accessors::check_uses(&document)?;
        let references = uri::references(document.as_json())?;
        Ok(Self { document, blob, references })
    }

    /// The files that it needs, by their paths from its folder.
    pub fn references(&self) -> impl Iterator<Item = &str> {
        self.references.values().map(String::as_str)
    }

    /// Validates its buffers, indices and textures, and returns the buffers. `read` gives the contents of each of its
    /// [`references`](Self::references).
    pub fn check_data<'a>(
        &'a self,
        read: impl Fn(&str) -> Option<&'a [u8]>,
    ) -> Result<Vec<Cow<'a, [u8]>>> {
        self.check(&read, false)
    }

    /// Like [`check_data`](Self::check_data), but also decodes each texture. A client leaves that to Bevy, which does
    /// it on another thread.
    pub fn check_data_and_pixels<'a>(
        &'a self,
        read: impl Fn(&str) -> Option<&'a [u8]>,
    ) -> Result<Vec<Cow<'a, [u8]>>> {
        self.check(&read, true)
    }

    fn check<'a>(
        &'a self,
        read: &impl Fn(&str) -> Option<&'a [u8]>,
        with_pixels: bool,
    ) -> Result<Vec<Cow<'a, [u8]>>> {
        let buffers = buffers::load_all(self, read)?;
        accessors::check_indices(&self.document, &buffers)?;
        // Every header comes first, so that a file past the limits is refused quickly.
        textures::check(self, &buffers, read, false)?;
        if with_pixels {
            textures::check(self, &buffers, read, true)?;
        }
        Ok(buffers)
    }

    /// The type and the contents of what a buffer or an image names.
    fn fetch<'a>(
        &self,
        name: &str,
        read: &impl Fn(&str) -> Option<&'a [u8]>,
    ) -> Result<(String, Cow<'a, [u8]>)> {
        let Some(path) = self.references.get(name) else {
            return uri::decode(name).map(|(kind, bytes)| (kind, Cow::Owned(bytes)));
        };
        let bytes = read(path).ok_or_else(|| format!("needs `{path}`, which is not there"))?;
        let kind = uri::type_of(path).unwrap_or_default();
        Ok((kind.to_owned(), Cow::Borrowed(bytes)))
    }
}
