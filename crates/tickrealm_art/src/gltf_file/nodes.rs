//! Bevy's loader recurses through nodes, and builds one again for each parent and each scene that it has. So
//! a small file could use up the stack or the memory.

use std::{collections::BTreeSet, iter::successors};

use gltf::json::{Node, Root};

use super::Result;

const DEEPEST: usize = 256;
const MOST_NODES: usize = 10_000;
/// Bevy's shaders have room for no more.
const MOST_JOINTS: usize = 256;

/// `json` must have been validated, so that each index is in range.
pub(super) fn check(json: &Root) -> Result {
    check_trees(&json.nodes)?;
    check_scenes(json)?;
    match json.skins.iter().map(|it| it.joints.len()).find(|&it| it > MOST_JOINTS) {
        Some(joints) => {
            Err(format!("has a skin of {joints} joints, over the limit of {MOST_JOINTS}"))
        }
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
        |&parent: &Option<usize>| successors(parent, |&it| parents[it]).nth(DEEPEST).is_some();
    if parents.iter().any(is_too_deep) {
        return Err(format!("has nodes that are nested past the limit of {DEEPEST}"));
    }
    Ok(())
}

fn check_scenes(json: &Root) -> Result {
    let too_many = || format!("has more than the limit of {MOST_NODES} nodes");
    if json.nodes.len() > MOST_NODES {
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
        // Even an empty scene is built.
        built += seen.len().max(1);
        if built > MOST_NODES {
            return Err(format!("{} in its scenes together", too_many()));
        }
    }
    Ok(())
}
