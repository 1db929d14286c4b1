//! Bevy's loader recurses through nodes, and builds one again for each parent and each scene that it has. So
//! a small file could use up the stack or the memory.

use std::{collections::BTreeSet, iter::successors};

use gltf::json::{Node, Root, validation::Checked};

use super::Result;

const MAX_DEPTH: usize = 256;
const MAX_NODES: usize = 10_000;
/// Bevy's shaders have room for no more.
const MAX_JOINTS: usize = 256;

/// `json` must have been validated, so that each index is in range.
pub(super) fn check(json: &Root) -> Result {
    check_trees(&json.nodes)?;
    if let Some(joints) = json.skins.iter().map(|it| it.joints.len()).find(|&it| it > MAX_JOINTS) {
        return Err(format!("has a skin of {joints} joints, over the limit of {MAX_JOINTS}"));
    }
    check_scenes(json)?;
    check_targets(json)
}

/// The `gltf` crate's validation leaves these out, and its readers panic at them.
fn check_targets(json: &Root) -> Result {
    for channel in json.animations.iter().flat_map(|it| &it.channels) {
        let node = channel.target.node.value();
        if node >= json.nodes.len() {
            return Err(format!("animates a node, number {node}, that is not there"));
        } else if matches!(channel.target.path, Checked::Invalid) {
            return Err(format!("animates an unknown property of its node {node}"));
        }
    }
    Ok(())
}

/// Bevy looks for a mesh's joints among the nodes of its scene alone.
fn check_joints(json: &Root, scene: &BTreeSet<usize>) -> Result {
    let meshes = scene.iter().map(|&it| &json.nodes[it]).filter(|it| it.mesh.is_some());
    let skins = meshes.filter_map(|it| it.skin).map(|it| &json.skins[it.value()]);
    match skins.flat_map(|it| &it.joints).map(|it| it.value()).find(|it| !scene.contains(it)) {
        Some(joint) => Err(format!("has a joint, node {joint}, outside the scene of its mesh")),
        None => Ok(()),
    }
}

fn children(node: &Node) -> impl Iterator<Item = usize> {
    node.children.iter().flatten().map(|it| it.value())
}

fn check_trees(nodes: &[Node]) -> Result {
    let mut parents: Vec<Option<usize>> = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        for child in children(node) {
            if parents[child].replace(parent).is_some() {
                return Err(format!("gives its node {child} two parents"));
            }
        }
    }
    let is_too_deep =
        |&parent: &Option<usize>| successors(parent, |&it| parents[it]).nth(MAX_DEPTH).is_some();
    if parents.iter().any(is_too_deep) {
        return Err(format!("has nodes that are nested past the limit of {MAX_DEPTH}"));
    }
    Ok(())
}

fn check_scenes(json: &Root) -> Result {
    let too_many = || format!("has more than the limit of {MAX_NODES} nodes");
    if json.nodes.len() > MAX_NODES {
        return Err(too_many());
    }
    let mut built = 0;
    for scene in &json.scenes {
        let mut next: Vec<usize> = scene.nodes.iter().map(|it| it.value()).collect();
        let mut seen = BTreeSet::new();
        while let Some(node) = next.pop() {
            if !seen.insert(node) {
                return Err(format!("has its node {node} in a scene twice"));
            }
            next.extend(children(&json.nodes[node]));
        }
        check_joints(json, &seen)?;
        // Even an empty scene is built.
        built += seen.len().max(1);
        if built > MAX_NODES {
            return Err(format!("{} in its scenes together", too_many()));
        }
    }
    Ok(())
}
