//! Components and sides, which fix the eigenvalues ±1 exactly.

use super::measurable::Measurable;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Structure {
    pub(super) components: usize,
    /// A side for each vertex. The first of each component is on the left.
    pub(super) is_right: Vec<bool>,
    /// The vertices of the component of least weight, if there are several.
    pub(super) lightest: Vec<usize>,
    /// Whether every edge joins the two sides, and whether that is so in some component with an edge.
    pub(super) is_bipartite: bool,
    pub(super) has_period: bool,
}

impl Structure {
    pub(super) fn of(graph: &impl Measurable) -> Self {
        let n = graph.size();
        let (mut sides, mut queue) = (vec![None; n], Vec::<u32>::new());
        let (mut components, mut is_bipartite, mut has_period) = (0, true, false);
        let (mut lightest, mut least) = (Vec::new(), f64::INFINITY);
        for root in 0..n {
            if sides[root].is_some() {
                continue;
            }
            sides[root] = Some(false);
            queue.clear();
            queue.push(root as u32);
            let (mut done, mut alternates) = (0, true);
            while let Some(&v) = queue.get(done) {
                let side = sides[v as usize];
                graph.for_each_edge(v as usize, |u, _| {
                    alternates &= sides[u] != side;
                    if sides[u].is_none() {
                        sides[u] = side.map(|is_right| !is_right);
                        queue.push(u as u32);
                    }
                });
                done += 1;
            }
            components += 1;
            is_bipartite &= alternates;
            has_period |= alternates && done > 1;
            let weight: f64 = queue.iter().map(|&v| graph.weight(v as usize)).sum();
            if weight < least && done < n {
                (lightest, least) = (queue.iter().map(|&v| v as usize).collect(), weight);
            }
        }
        lightest.sort_unstable();
        Self {
            components,
            is_right: sides.into_iter().flatten().collect(),
            lightest,
            is_bipartite,
            has_period,
        }
    }
}
