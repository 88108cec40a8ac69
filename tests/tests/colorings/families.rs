//! Graphs with competing phases, whose counts are sums over the sizes of the colour classes.

use std::collections::BTreeMap;

use mc_colorings::Problem;
use rapidmix_tests::Graph;

pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) problem: Problem,
    pub(crate) ln_count: f64,
}

fn ln_add(a: f64, b: f64) -> f64 {
    if a.min(b).is_finite() { a.max(b) + (-(a - b).abs()).exp().ln_1p() } else { a.max(b) }
}

fn ln_factorial(n: usize) -> f64 {
    (2..=n).map(|factor| (factor as f64).ln()).sum()
}

fn pairs(n: usize) -> f64 {
    (n * n.saturating_sub(1) / 2) as f64
}

/// ln Σ Π weight over all ways to colour some groups of hubs. The weight of a colour depends on how many
/// of each group have it, and is `None` where that is not allowed.
fn ln_sum_over_classes(
    groups: &[usize],
    k: u32,
    ln_weight: impl Fn(u32, &[usize]) -> Option<f64>,
) -> f64 {
    let extend = |classes: Vec<Vec<usize>>, &size: &usize| {
        classes
            .iter()
            .flat_map(|class| (0..=size).map(|more| [class, &[more][..]].concat()))
            .collect()
    };
    let classes = groups.iter().fold(vec![Vec::new()], extend);
    let ln_orders = |sizes: &[usize]| sizes.iter().map(|&size| ln_factorial(size)).sum::<f64>();
    let mut sums = BTreeMap::from([(vec![0; groups.len()], ln_orders(groups))]);
    for color in 0..k {
        let term = |class| Some((class, ln_weight(color, class)? - ln_orders(class)));
        let terms: Vec<_> = classes.iter().map(Vec::as_slice).filter_map(term).collect();
        for (placed, ln_sum) in std::mem::take(&mut sums) {
            for (class, ln_term) in &terms {
                let next: Vec<usize> = placed.iter().zip(*class).map(|(a, b)| a + b).collect();
                if next.iter().zip(groups).all(|(placed, size)| placed <= size) {
                    let entry = sums.entry(next).or_insert(f64::NEG_INFINITY);
                    *entry = ln_add(*entry, ln_sum + ln_term);
                }
            }
        }
    }
    sums[groups]
}

/// The first vertices are hubs. Between every two hangs a clique, all of which is joined to both.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hubs {
    pub(crate) hubs: usize,
    pub(crate) clique: usize,
    pub(crate) k: u32,
}

impl Hubs {
    /// A complete graph with every edge subdivided.
    pub(crate) fn subdivided(hubs: usize, k: u32) -> Self {
        Self { hubs, clique: 1, k }
    }

    pub(crate) fn graph(self) -> Graph {
        let mut graph = Graph { name: format!("{self:?}"), vertices: self.hubs, edges: Vec::new() };
        for (u, v) in Graph::complete(self.hubs).edges {
            let first = graph.vertices;
            graph.vertices += self.clique;
            for w in first..graph.vertices {
                graph.edges.extend([u, v].into_iter().chain(first..w).map(|end| (end, w)));
            }
        }
        graph
    }

    /// What the cliques give if all hubs differ.
    fn ln_base(self) -> f64 {
        let free = self.k as usize - 2;
        pairs(self.hubs) * (ln_factorial(free) - ln_factorial(free - self.clique))
    }

    /// What the cliques gain where this many hubs share a colour.
    fn ln_gain(self, class: usize) -> f64 {
        let free = f64::from(self.k - 1);
        pairs(class) * (free / (free - self.clique as f64)).ln()
    }

    /// The colourings in which no colour has more than this many hubs.
    pub(crate) fn ln_count_up_to(self, most: usize) -> f64 {
        let weight = |_, class: &[usize]| (class[0] <= most).then(|| self.ln_gain(class[0]));
        self.ln_base() + ln_sum_over_classes(&[self.hubs], self.k, weight)
    }

    pub(crate) fn alone(self) -> Case {
        let graph = self.graph();
        let ln_count = self.ln_count_up_to(self.hubs);
        Case { problem: graph.with_colors(self.k), name: graph.name, ln_count }
    }

    /// Two hubs lack colour 0 and two others lack 1 and 2, so each colour has a phase of its own size.
    pub(crate) fn with_lists(self) -> Case {
        let allows = |group: usize, color: u32| !matches!((group, color), (0, 0) | (1, 1 | 2));
        let restrict = |problem: Problem, v: usize| {
            problem.with_list(v, (0..self.k).filter(|&color| allows(v / 2, color))).unwrap()
        };
        let weight = |color, class: &[usize]| {
            let is_allowed = (0..2).all(|group| class[group] == 0 || allows(group, color));
            is_allowed.then(|| self.ln_gain(class.iter().sum()))
        };
        Case {
            name: format!("{self:?} with lists"),
            problem: (0..4).fold(self.graph().with_colors(self.k), restrict),
            ln_count: self.ln_base() + ln_sum_over_classes(&[2, 2, self.hubs - 4], self.k, weight),
        }
    }

    /// Two copies, with every hub of one joined to every hub of the other. Each may be ordered or not.
    pub(crate) fn joined(self) -> Case {
        let mut graph = copies(&self.graph(), 2);
        let second = graph.vertices / 2;
        graph
            .edges
            .extend((0..self.hubs).flat_map(|u| (0..self.hubs).map(move |v| (u, second + v))));
        let weight =
            |_, class: &[usize]| class.contains(&0).then(|| self.ln_gain(class[0] + class[1]));
        Case {
            name: format!("{self:?} joined to a copy"),
            problem: graph.with_colors(self.k),
            ln_count: 2.0 * self.ln_base() + ln_sum_over_classes(&[self.hubs; 2], self.k, weight),
        }
    }

    /// Two copies, with a path of three edges from every hub of one to every hub of the other. Its ends
    /// slightly prefer to differ.
    pub(crate) fn entwined(self) -> Case {
        let mut graph = copies(&self.graph(), 2);
        let second = graph.vertices / 2;
        for (u, v) in (0..self.hubs).flat_map(|u| (0..self.hubs).map(move |v| (u, second + v))) {
            let inner = graph.vertices;
            graph.edges.extend([(u, inner), (inner, inner + 1), (inner + 1, v)]);
            graph.vertices += 2;
        }
        let ways = f64::from((self.k - 1) * (self.k - 2));
        let weight = |_, class: &[usize]| {
            let ln_loss = (class[0] * class[1]) as f64 * ways.recip().ln_1p();
            Some(self.ln_gain(class[0]) + self.ln_gain(class[1]) - ln_loss)
        };
        let ln_base = 2.0 * self.ln_base() + self.hubs.pow(2) as f64 * (ways + 1.0).ln();
        Case {
            name: format!("{self:?} entwined with a copy"),
            problem: graph.with_colors(self.k),
            ln_count: ln_base + ln_sum_over_classes(&[self.hubs; 2], self.k, weight),
        }
    }

    /// Copies in a ring, with an edge from hub 0 of each to hub 1 of the next. Each picks its own phase.
    pub(crate) fn ring(self, length: usize) -> Case {
        let mut graph = copies(&self.graph(), length);
        let size = graph.vertices / length;
        graph.edges.extend((0..length).map(|copy| (copy * size, (copy + 1) % length * size + 1)));
        // The transfer matrix has two eigenvalues, which follow from the chance that two hubs agree.
        let weight = |_, class: &[usize]| Some(self.ln_gain(class[0] + 2 * class[1]));
        let ln_agreeing = self.ln_base() + ln_sum_over_classes(&[self.hubs - 2, 1], self.k, weight);
        let (ln_one, k) = (self.ln_count_up_to(self.hubs), f64::from(self.k));
        let second = (1.0 - k * (ln_agreeing - ln_one).exp()) / (k - 1.0);
        let trace = (k - 1.0).powi(length as i32) + (k - 1.0) * second.powi(length as i32);
        Case {
            name: format!("ring of {length} {self:?}"),
            problem: graph.with_colors(self.k),
            ln_count: length as f64 * (ln_one - k.ln()) + trace.ln(),
        }
    }
}

fn copies(graph: &Graph, count: usize) -> Graph {
    let shifts = (0..count).map(|copy| copy * graph.vertices);
    let edges = shifts.flat_map(|by| graph.edges.iter().map(move |&(u, v)| (u + by, v + by)));
    Graph { name: graph.name.clone(), vertices: count * graph.vertices, edges: edges.collect() }
}

/// A complete multipartite graph, which has a phase for each way to share out the colours.
pub(crate) fn multipartite(parts: &[usize], k: u32) -> Case {
    let labels: Vec<usize> = (0..parts.len()).flat_map(|part| vec![part; parts[part]]).collect();
    let graph = Graph::by_rule(format!("K{parts:?}"), labels.len(), |u, v| labels[u] != labels[v]);
    let weight =
        |_, class: &[usize]| (class.iter().filter(|&&size| size > 0).count() < 2).then_some(0.0);
    let ln_count = ln_sum_over_classes(parts, k, weight);
    Case { problem: graph.with_colors(k), name: format!("{}, k = {k}", graph.name), ln_count }
}

/// A cycle with each vertex blown up into an independent set. It has a phase for each way to give the
/// parts sets of colours, and the count is the trace of a product of matrices over those sets.
pub(crate) fn blown_up_cycle(parts: &[usize], k: u32) -> Case {
    let labels: Vec<usize> = (0..parts.len()).flat_map(|part| vec![part; parts[part]]).collect();
    let is_edge =
        |u: usize, v: usize| [1, parts.len() - 1].contains(&labels[u].abs_diff(labels[v]));
    let graph = Graph::by_rule(format!("cycle of {parts:?}"), labels.len(), is_edge);
    // The ways for a part to use every colour of a set, by the size of the set.
    let onto = |part: &usize| -> Vec<f64> {
        let weight = |_, class: &[usize]| (class[0] > 0).then_some(0.0);
        let ln_ways = |colors| ln_sum_over_classes(&[*part], colors, weight);
        let is_possible = |colors: u32| (1..=*part).contains(&(colors as usize));
        (0..=k)
            .map(|colors| if is_possible(colors) { ln_ways(colors).exp() } else { 0.0 })
            .collect()
    };
    let (ways, sets): (Vec<_>, _) = (parts.iter().map(onto).collect(), 0..1_usize << k);
    let step = |before: Vec<f64>, ways: &Vec<f64>| {
        let arrivals = |set: usize| {
            sets.clone().filter(|last| last & set == 0).map(|last| before[last]).sum::<f64>()
        };
        sets.clone().map(|set| ways[set.count_ones() as usize] * arrivals(set)).collect()
    };
    let returns = |first: usize| {
        ways.iter().fold(sets.clone().map(|set| f64::from(set == first)).collect(), step)[first]
    };
    let ln_count = sets.clone().map(returns).sum::<f64>().ln();
    Case { problem: graph.with_colors(k), name: graph.name, ln_count }
}
