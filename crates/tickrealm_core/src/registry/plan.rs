//! Checks declarations and puts them in order. Nothing here touches a `World`.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{
    OrderWarning, Rate, RegistryError, UnknownOrder,
    spec::{SystemSpec, TieBreak},
};
use crate::{LaunchStage, Role, closest_name};

/// Pairs of indices into the specs: the first runs before the second.
type Edges = BTreeSet<(usize, usize)>;

pub(super) struct Plan {
    /// Indices into the specs, in running order.
    pub(super) order: Vec<usize>,
    pub(super) edges: Edges,
    pub(super) warnings: Vec<OrderWarning>,
}

pub(super) fn plan(specs: &[SystemSpec]) -> Result<Plan, Vec<RegistryError>> {
    let mut errors = Vec::new();
    let by_name = index_names(specs, &mut errors);
    let mut edges = requested_edges(specs, &by_name, &mut errors);
    // Systems at different positions need no edge: the requested order either holds already or is impossible.
    edges.retain(|&(first, second)| {
        let (first, second) = (&specs[first], &specs[second]);
        let possible = can_precede(first, second);
        if !possible {
            errors.push(RegistryError::PhaseViolation {
                first: first.name.to_string(),
                first_runs: first.describe_position(),
                second: second.name.to_string(),
                second_runs: second.describe_position(),
            });
        }
        possible && first.position() == second.position()
    });

    let order = sort(specs, &edges);
    if order.len() < specs.len() {
        errors.extend(cycles(specs, &by_name, &edges));
    }
    if !errors.is_empty() {
        return Err(errors);
    }

    let warnings = edges
        .iter()
        .filter(|&&(first, second)| specs[first].priority > specs[second].priority)
        .map(|&(first, second)| OrderWarning {
            first: specs[first].name.to_string(),
            second: specs[second].name.to_string(),
        })
        .collect();
    add_priority_edges(specs, &order, &mut edges);
    Ok(Plan { order, edges, warnings })
}

fn index_names<'a>(
    specs: &'a [SystemSpec],
    errors: &mut Vec<RegistryError>,
) -> BTreeMap<&'a str, usize> {
    let mut by_name = BTreeMap::new();
    for (index, spec) in specs.iter().enumerate() {
        if by_name.insert(&*spec.name, index).is_some() {
            errors.push(RegistryError::DuplicateName { name: spec.name.to_string() });
        }
    }
    by_name
}

fn requested_edges(
    specs: &[SystemSpec],
    by_name: &BTreeMap<&str, usize>,
    errors: &mut Vec<RegistryError>,
) -> Edges {
    let mut edges = Edges::new();
    for (index, spec) in specs.iter().enumerate() {
        for required in &spec.requires {
            if !by_name.contains_key(&**required) {
                errors.push(RegistryError::MissingDependency {
                    system: spec.name.to_string(),
                    required: required.to_string(),
                });
            }
        }
        let earlier = spec.after.iter().filter_map(|name| by_name.get(&**name));
        edges.extend(earlier.map(|&other| (other, index)));
        let later = spec.before.iter().filter_map(|name| by_name.get(&**name));
        edges.extend(later.map(|&other| (index, other)));
    }
    edges
}

fn can_precede(first: &SystemSpec, second: &SystemSpec) -> bool {
    let (early, late) = (first.position(), second.position());
    if early.phase != late.phase {
        return early < late;
    }
    // Systems in one phase that run at different rates have no fixed order relative to each other.
    early.rate_order == late.rate_order
        && early <= late
        && first.rate != Rate::OnDemand
        && first.tie_break != TieBreak::Last
}

/// A system that must run before another is pulled into that one's stage. Otherwise the other would wait for it, and
/// fall behind the systems of later stages.
fn launch_stages(specs: &[SystemSpec], edges: &Edges) -> Vec<LaunchStage> {
    let mut stages: Vec<_> = specs.iter().map(|it| it.launch_stage).collect();
    while let Some(&(first, second)) = edges.iter().find(|it| stages[it.0] > stages[it.1]) {
        stages[first] = stages[second];
    }
    stages
}

/// The `after` and `before` names of the systems that run on `role`, which no system on either side has. A name is
/// not reported if its plugin is merely left out.
pub(super) fn unknown_orders(specs: &[SystemSpec], role: Role) -> Vec<UnknownOrder> {
    let known: Vec<&str> = specs.iter().map(|it| &*it.name).collect();
    let prefix = |name: &str| name.split_once('.').map(|it| it.0.to_owned());
    let mut unknown = Vec::new();
    for spec in specs.iter().filter(|it| it.runs_on(role)) {
        for name in spec.after.iter().chain(&spec.before).filter(|it| !known.contains(&&***it)) {
            let has_plugin = known.iter().any(|it| prefix(it) == prefix(name));
            let meant = closest_name(name, &known);
            let is_slip = |it: &str| strsim::osa_distance(it, name) <= 2;
            if has_plugin || meant.is_some_and(is_slip) {
                let (system, name) = (spec.name.to_string(), name.to_string());
                unknown.push(UnknownOrder { system, name, suggestion: meant.map(str::to_owned) });
            }
        }
    }
    unknown
}

fn successors(edges: &Edges, index: usize) -> impl Iterator<Item = usize> {
    edges.range((index, 0)..(index + 1, 0)).map(|edge| edge.1)
}

/// A topological sort that always takes the earliest system with no pending predecessor. It leaves out
/// systems that are in a cycle or ordered after one.
fn sort(specs: &[SystemSpec], edges: &Edges) -> Vec<usize> {
    let stages = launch_stages(specs, edges);
    let key = |index: usize| {
        let spec = &specs[index];
        (spec.position(), spec.rank(), stages[index], &spec.name, index)
    };
    let mut waiting_for = vec![0_usize; specs.len()];
    for &(_, second) in edges {
        waiting_for[second] += 1;
    }
    let mut free: BTreeSet<_> =
        (0..specs.len()).filter(|&index| waiting_for[index] == 0).map(key).collect();
    let mut order = Vec::new();
    while let Some((.., index)) = free.pop_first() {
        order.push(index);
        for next in successors(edges, index) {
            waiting_for[next] -= 1;
            if waiting_for[next] == 0 {
                free.insert(key(next));
            }
        }
    }
    order
}

/// Reports enough cycles to name every system that is part of one.
fn cycles(
    specs: &[SystemSpec],
    by_name: &BTreeMap<&str, usize>,
    edges: &Edges,
) -> Vec<RegistryError> {
    let mut named = BTreeSet::new();
    let mut errors = Vec::new();
    for &start in by_name.values() {
        if !named.contains(&start)
            && let Some(path) = shortest_cycle(edges, start)
        {
            named.extend(path.iter().copied());
            let path = path.iter().map(|&index| specs[index].name.to_string());
            errors.push(RegistryError::Cycle { path: path.collect() });
        }
    }
    errors
}

fn shortest_cycle(edges: &Edges, start: usize) -> Option<Vec<usize>> {
    let mut seen = BTreeSet::new();
    let mut paths = VecDeque::from([vec![start]]);
    while let Some(path) = paths.pop_front() {
        for next in successors(edges, *path.last()?) {
            let longer = [&path[..], &[next]].concat();
            if next == start {
                return Some(longer);
            }
            if seen.insert(next) {
                paths.push_back(longer);
            }
        }
    }
    None
}

/// Groups the systems at each position by rank, and orders each group before the next. In the tick and at
/// launch every system is its own group, which makes the order total.
fn add_priority_edges(specs: &[SystemSpec], order: &[usize], edges: &mut Edges) {
    for position in order.chunk_by(|&a, &b| specs[a].position() == specs[b].position()) {
        let total = match specs[position[0]].rate {
            Rate::OnDemand => continue,
            Rate::Once | Rate::Tick { .. } => true,
            Rate::Frame | Rate::Step => false,
        };
        let runs: Vec<_> =
            position.chunk_by(|&a, &b| !total && specs[a].rank() == specs[b].rank()).collect();
        for pair in runs.windows(2) {
            for &first in pair[0] {
                edges.extend(pair[1].iter().map(|&second| (first, second)));
            }
        }
    }
}
