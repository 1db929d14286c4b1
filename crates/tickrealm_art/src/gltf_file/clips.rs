//! How a mapping names a clip, and how a clip from one file finds the bones of another.

use std::collections::BTreeSet;

use gltf::Node;

use super::GltfFile;

impl GltfFile {
    /// The name of each clip, with the names of the nodes that it moves. Unnamed ones get the names that Bevy gives
    /// them.
    pub fn clips(&self) -> Vec<(String, BTreeSet<String>)> {
        let clips = self.document.animations().map(|clip| {
            let name = clip.name().map_or_else(|| Self::unnamed_clip(clip.index()), Into::into);
            (name, clip.channels().map(|it| node_name(&it.target().node())).collect())
        });
        clips.collect()
    }

    /// What a mapping calls the clip at `index` if that has no name.
    pub fn unnamed_clip(index: usize) -> String {
        format!("Animation{index}")
    }

    /// A name for `clip` that matches only the file at `path`, such as `Walking.glb#mixamo.com`.
    pub fn qualified_clip(path: &str, clip: &str) -> String {
        format!("{}#{clip}", path.rsplit('/').next().unwrap_or(path))
    }

    /// What the file at `path` would call the clip that a mapping calls `name`.
    pub fn unqualified_clip<'a>(path: &str, name: &'a str) -> &'a str {
        name.strip_prefix(&Self::qualified_clip(path, "")).unwrap_or(name)
    }

    /// The [`bone_key`](Self::bone_key) of each node.
    pub fn bone_keys(&self) -> BTreeSet<String> {
        self.document.nodes().map(|it| Self::bone_key(&node_name(&it))).collect()
    }

    /// A node's name without what exporters change: its namespace, letter case and punctuation.
    pub fn bone_key(name: &str) -> String {
        let name = name.rsplit([':', '|']).next().unwrap_or(name).to_lowercase();
        let bare = name.strip_prefix("mixamorig").map(|it| it.trim_start_matches(char::is_numeric));
        bare.unwrap_or(&name).chars().filter(|it| it.is_alphanumeric()).collect()
    }
}

fn node_name(node: &Node) -> String {
    node.name().map_or_else(|| format!("GltfNode{}", node.index()), Into::into)
}
