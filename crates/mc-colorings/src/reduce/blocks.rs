//! Splitting a graph into components, and those at their cut vertices (Hopcroft and Tarjan).

use mc_core::Observer;

use crate::{Problem, STRETCH};

/// A vertex on the path of the depth-first search.
struct Visit {
    vertex: u32,
    /// How many of its neighbours have been tried.
    tried: u32,
    /// The earliest vertex that its subtree has an edge to.
    low: u32,
    /// Whether its subtree has a list, which breaks the symmetry that a split needs.
    has_list: bool,
}

/// The sorted vertices of each piece, and the place of the one that it shares with an earlier piece.
/// A cancellation leaves none.
pub(super) fn split(
    problem: &Problem,
    is_left: &[bool],
    observer: &dyn Observer,
) -> Vec<(Vec<u32>, Option<usize>)> {
    let mut times = vec![0_u32; problem.vertices()];
    let (mut pieces, mut open, mut path, mut clock) = (Vec::new(), Vec::new(), Vec::new(), 0);
    let left = || (0..problem.vertices()).filter(|&v| is_left[v]);
    // From a root with a list, whatever has none hangs below.
    for root in left().filter(|&v| problem.has_list(v)).chain(left()) {
        let (mut next, earlier) = ((times[root] == 0).then_some(root), pieces.len());
        while next.is_some() || !path.is_empty() {
            if let Some(v) = next.take() {
                if (clock as usize).is_multiple_of(STRETCH) && observer.cancelled() {
                    return Vec::new();
                }
                clock += 1;
                times[v] = clock;
                open.push(v as u32);
                path.push(Visit {
                    vertex: v as u32,
                    tried: 0,
                    low: clock,
                    has_list: problem.has_list(v),
                });
            }
            let Some(visit) = path.last_mut() else { break };
            if let Some(&u) = problem.adjacency(visit.vertex as usize).get(visit.tried as usize) {
                visit.tried += 1;
                match times[u as usize] {
                    0 => next = is_left[u as usize].then_some(u as usize),
                    time => visit.low = visit.low.min(time),
                }
                continue;
            }
            let Some(child) = path.pop() else { break };
            let mut close = |joint: Option<u32>| {
                let first =
                    open.partition_point(|&v| times[v as usize] < times[child.vertex as usize]);
                let mut members: Vec<u32> = open.drain(first..).chain(joint).collect();
                members.sort_unstable();
                let place = joint.and_then(|joint| members.binary_search(&joint).ok());
                (members, place)
            };
            match path.last_mut() {
                Some(parent) => {
                    parent.low = parent.low.min(child.low);
                    parent.has_list |= child.has_list;
                    if child.low >= times[parent.vertex as usize] && !child.has_list {
                        pieces.push(close(Some(parent.vertex)));
                    }
                }
                None => match (close(None), pieces[earlier..].last_mut()) {
                    // A bare root is coloured by the last of its blocks.
                    (_, Some((_, joint))) if !child.has_list => *joint = None,
                    (piece, _) => pieces.push(piece),
                },
            }
        }
    }
    pieces.reverse();
    pieces
}
