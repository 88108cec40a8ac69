//! The search for phases, from the ordered side.
//!
//! A *hub* is a vertex that its neighbours could leave with fewer than two colours. Where belief
//! propagation keeps some order from a [`Start`] of the hubs, the starts next to it are tried too.

use std::cmp::Reverse;
use std::collections::HashSet;

use mc_core::{Cancelled, Observer, Stream, stream};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::error::ChartError;
use super::error::expect_room;
use super::invasion::Invasion;
use super::palette::Palette;
use super::propagation::{ALIKE, Course, Phase, Propagation};
use super::start::{MAX_GROUPS, NO_GROUP, Start, count, greedy_groups};
use crate::Problem;
use crate::smc::most_constrained_first;

/// A phase that Bethe's approximation puts this far below the best, in ln size, is not followed up.
const MARGIN: f64 = 10.0;
/// After this many leads in a row, the margin for them is halved.
const FIRST_LEADS: usize = 6;
/// The most phases and starts, past which a search is not complete.
const MAX_PHASES: usize = 200;
const MAX_STARTS: usize = 2000;
/// The most ghosts of fixed points that are kept.
const MAX_GHOSTS: usize = 8;
/// The difference in a belief that tells a ghost from a phase.
const APART: f32 = 0.3;
/// The invasions to phases beyond the margin that are tried, since a large one may lie behind them.
const DETOURS: usize = 24;
/// Random groups are tried until this many in a row bring nothing, or else this many in all.
const QUIET_SHUFFLES: usize = 3;
const MAX_SHUFFLES: usize = 16;
/// The tries for domains beside each.
const QUENCHES: usize = 2;
/// The phases that are kept however small they seem, since Bethe's approximation may be far off.
const KEPT: usize = 24;
/// The total variation from uniform beliefs at which lists alone have brought order.
const POLARISED: f32 = 0.5;
/// The total variation from disorder below which nothing is left of a start.
const FADED: f32 = 0.15;
/// A crowded hub has more than this many neighbours for each colour. Subdivided regular graphs order abruptly
/// from 5/3 on, with k = 3.
const CROWDED: f64 = 1.4;
/// A heavy hub has this many times as many neighbours as colours.
const HEAVY: usize = 2;
/// The neighbours of a hub that are searched for a triangle.
const TRIANGLE_TRIES: usize = 64;

pub(super) struct Search<'a> {
    pub(super) propagation: Propagation<'a>,
    /// Beliefs that are uniform on each list, and the fixed point that they lead to.
    pub(super) uniform: Phase,
    disorder: Phase,
    pub(super) phases: Vec<Phase>,
    ghosts: Vec<Phase>,
    /// The starts that gave new phases with their ln sizes, and those whose neighbours are not tried yet.
    sources: Vec<(Start, f64)>,
    leads: Vec<(Start, f64)>,
    starts: usize,
    bytes: usize,
    /// Whether the search is over, and if so whether it is complete.
    verdict: Option<bool>,
}

impl<'a> Search<'a> {
    /// Tries a few starts, and is `None` if they show no order.
    ///
    /// Belief propagation sees a graph as a tree, where k > Δ leaves one phase (Jonasson 2002). So nothing
    /// is tried if every vertex has more colours than neighbours.
    pub(super) fn begin(
        problem: &'a Problem,
        bytes: usize,
        observer: &'a dyn Observer,
    ) -> Result<Option<Self>, ChartError> {
        let mut hubs = hubs(problem);
        let is_tight = |&v: &u32| problem.degree(v as usize) >= problem.list(v as usize).len();
        if !hubs.iter().any(is_tight) {
            return Ok(None);
        }
        let kinds = Palette::new(problem);
        expect_room(
            problem,
            (problem.colors() as usize).min(kinds.classes() * (MAX_GROUPS + 1)),
            bytes,
        )?;
        let propagation = Propagation::new(problem, observer);
        let uniform = propagation.announced(propagation.start(kinds, |_, _| false));
        let Some(disorder) = propagation.settle(uniform.clone(), None)?.end else {
            return Ok(None);
        };
        let disorder = propagation.measured(disorder);
        let (phases, ghosts, sources, leads) = Default::default();
        let mut search = Self {
            propagation,
            uniform,
            disorder,
            phases,
            ghosts,
            sources,
            leads,
            starts: 0,
            bytes,
            verdict: None,
        };

        let among_hubs = problem.induced(&hubs, false);
        let connected = most_constrained_first(&among_hubs, observer)?.into_iter();
        let connected = greedy_groups(problem, connected.map(|place| hubs[place as usize]));
        hubs.sort_by_key(|&v| Reverse(problem.degree(v as usize)));
        let by_degree = greedy_groups(problem, hubs.iter().copied());
        search.try_groups(&by_degree)?;
        if connected != by_degree {
            search.try_groups(&connected)?;
        }
        if search.phases.is_empty() {
            hubs.retain(|&v| problem.degree(v as usize) >= HEAVY * problem.list(v as usize).len());
            search.try_fading_order(&hubs)?;
        }
        let has_order =
            !search.phases.is_empty() || search.disorder.distance(&search.uniform) > POLARISED;
        if has_order && problem.has_lists() {
            search.phases.push(search.disorder.clone());
        }
        Ok(has_order.then_some(search))
    }

    /// Keeps an order of the heavy hubs that is no fixed point, if it may hold many colourings anyway: it
    /// nearly is one, or triangles bind the hubs more tightly than belief propagation sees.
    fn try_fading_order(&mut self, heavy: &[u32]) -> Result<(), Cancelled> {
        let problem = self.propagation.problem;
        let groups = greedy_groups(problem, heavy.iter().copied());
        if heavy.len() < 2 || 2 * count(&groups) > problem.colors() as usize {
            return Ok(());
        }
        let start = Start::sparing(problem, groups);
        // Clusters that shun each other's colour may keep no order while they share one.
        self.try_domains(&start, &mut stream(0, 2))?;
        // Or they may only linger apart.
        if self.phases.is_empty() && count(&start.groups) == 1 {
            self.ghosts
                .retain(|ghost| ghost.palette.classes() > self.disorder.palette.classes() + 1);
            self.raise_ghosts(self.disorder.ln_size - MARGIN / 2.0);
        }
        if !self.phases.is_empty() {
            return Ok(());
        }
        let phase =
            self.propagation.glance(start.beliefs(&self.propagation, &self.uniform.palette))?;
        let is_in_triangle = |&v: &u32| {
            let around = problem.neighbours(v as usize).filter(|&u| start.groups[u] == NO_GROUP);
            let mut two_steps = around.take(TRIANGLE_TRIES).flat_map(|u| problem.neighbours(u));
            two_steps.any(|w| start.groups[w] == NO_GROUP && problem.are_adjacent(v as usize, w))
        };
        if phase.distance(&self.disorder) > FADED
            && (phase.ln_size > self.disorder.ln_size - MARGIN || heavy.iter().any(is_in_triangle))
        {
            self.phases.push(phase);
            // With lists, a colour of each kind has an order of its own.
            let kinds = &self.uniform.palette;
            let is_complete = count(&start.groups) == 1 && kinds.classes() <= KEPT;
            let is_new = |&&color: &&usize| is_complete && start.deal[color] == NO_GROUP;
            for &color in kinds.firsts.iter().filter(is_new) {
                let mut deal = vec![NO_GROUP; start.deal.len()];
                deal[color] = 0;
                let other = Start { groups: start.groups.clone(), deal };
                self.phases.push(self.propagation.glance(other.beliefs(&self.propagation, kinds))?);
            }
            self.verdict = Some(is_complete);
        }
        Ok(())
    }

    /// Whether no hub is crowded, so that order can only set in gradually.
    pub(super) fn is_gradual(&self) -> bool {
        let problem = self.propagation.problem;
        (0..problem.vertices())
            .all(|v| problem.degree(v) as f64 <= CROWDED * problem.list(v).len() as f64)
    }

    /// Whether some phase seems to dwarf disorder.
    pub(super) fn gains_much(&self) -> bool {
        self.least_size() > self.disorder.ln_size
    }

    /// Looks for the remaining phases, and says whether it ran out of them.
    pub(super) fn finish(&mut self) -> Result<bool, Cancelled> {
        let is_complete = match self.verdict {
            Some(is_complete) => is_complete,
            None => self.explore()? && self.invade()?,
        };
        let least = self.least_size();
        self.raise_ghosts(least + MARGIN / 2.0);
        self.phases.sort_by(|a, b| b.ln_size.total_cmp(&a.ln_size));
        // A sample of the phases is enough to show whether free particles miss any.
        let near = self.phases.partition_point(|phase| phase.ln_size > least && is_complete);
        self.phases.truncate(KEPT.max(near));
        Ok(is_complete)
    }

    /// Takes as phases the ghosts that are larger than this and like no other.
    fn raise_ghosts(&mut self, ln_least: f64) {
        for ghost in std::mem::take(&mut self.ghosts) {
            if self.is_new(&ghost, APART) {
                let ghost = self.propagation.measured(ghost);
                self.phases.extend((ghost.ln_size > ln_least).then_some(ghost));
            }
        }
    }

    fn explore(&mut self) -> Result<bool, Cancelled> {
        let problem = self.propagation.problem;
        let (mut hubs, mut rng) = (hubs(problem), stream(0, 0));
        // Adjacent hubs may share a few colours in more ways than could be listed.
        let groups = greedy_groups(problem, hubs.iter().copied());
        let together: Vec<usize> =
            groups.iter().map(|&group| if group == NO_GROUP { group } else { 0 }).collect();
        for colors in 2..=count(&groups) {
            let group = |color| if color < colors { 0 } else { NO_GROUP };
            let deal = (0..problem.colors() as usize).map(group).collect();
            self.try_start(Start { groups: together.clone(), deal })?;
        }
        let (mut quiet, mut tried) = (0, HashSet::from([groups]));
        for _ in 0..MAX_SHUFFLES {
            if !self.follow_leads()? {
                return Ok(false);
            }
            let mut noisy = |v: u32| rng.random_range(8..16) * problem.degree(v as usize);
            hubs.sort_by_cached_key(|&v| (Reverse(noisy(v)), noisy(v)));
            let groups = greedy_groups(problem, hubs.iter().copied());
            if tried.insert(groups.clone()) {
                self.try_groups(&groups)?;
            }
            let least = self.least_size();
            self.sources.retain(|(_, size)| *size > least);
            for _ in 0..QUENCHES {
                if let Some((source, _)) = self.sources.choose(&mut rng).cloned() {
                    self.try_domains(&source, &mut rng)?;
                }
            }
            quiet = if self.leads.iter().any(|(_, size)| *size > least) { 0 } else { quiet + 1 };
            if quiet == QUIET_SHUFFLES {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Tries the invasions of each phase, the largest first, and says whether it ran out of them.
    fn invade(&mut self) -> Result<bool, Cancelled> {
        let hubs = hubs(self.propagation.problem);
        let (mut waiting, mut seen, mut detours) = (Vec::new(), 0, 0);
        loop {
            for (source, phase) in self.phases.iter().enumerate().skip(seen) {
                let invasions = Invasion::all(&self.propagation, phase, &hubs)?;
                waiting.extend(invasions.into_iter().map(|invasion| (source, invasion)));
            }
            seen = self.phases.len();
            waiting.sort_by(|a, b| a.1.ln_size.total_cmp(&b.1.ln_size));
            let Some((source, invasion)) = waiting.pop() else { return Ok(true) };
            let is_detour = invasion.ln_size < self.least_size();
            if is_detour && (detours == DETOURS || self.is_full()) {
                return Ok(true);
            } else if self.is_full() {
                return Ok(false);
            }
            let outcome = invasion.outcome(&self.propagation, &self.phases[source]);
            if let Some(phase) = self.follow(outcome)? {
                self.phases.push(phase);
            }
            detours += usize::from(is_detour);
        }
    }

    fn is_full(&self) -> bool {
        let held = self.phases.iter().chain(&self.ghosts);
        held.map(|phase| size_of_val(&phase.messages[..])).sum::<usize>() > self.bytes / 4
            || self.phases.len() >= MAX_PHASES
            || self.starts >= MAX_STARTS
    }

    fn is_new(&self, phase: &Phase, within: f32) -> bool {
        !self.phases.iter().chain([&self.disorder]).any(|known| known.is_like(phase, within))
    }

    fn least_size(&self) -> f64 {
        self.phases.iter().map(|phase| phase.ln_size).fold(f64::NEG_INFINITY, f64::max) - MARGIN
    }

    /// Deals all colours in turn, and then one to each group.
    fn try_groups(&mut self, groups: &[usize]) -> Result<(), Cancelled> {
        let (sparing, count) =
            (Start::sparing(self.propagation.problem, groups.to_vec()), count(groups));
        let lavish: Vec<usize> = (0..sparing.deal.len()).map(|color| color % count).collect();
        if count > 1 && lavish != sparing.deal {
            self.try_start(Start { groups: groups.to_vec(), deal: lavish })?;
        }
        self.try_start(sparing)
    }

    /// Tries the start in which the group of a random hub has fallen into domains, if it does.
    fn try_domains(&mut self, start: &Start, rng: &mut Stream) -> Result<(), Cancelled> {
        let split = start.quenched(&self.propagation, &self.uniform.palette, rng)?;
        split.map_or(Ok(()), |split| self.try_start(split))
    }

    /// The phase that some beliefs lead to, if it is new.
    fn follow(&mut self, beliefs: Phase) -> Result<Option<Phase>, Cancelled> {
        if !self.is_new(&beliefs, ALIKE) {
            return Ok(None);
        }
        self.starts += 1;
        let Course { end, ghost } = self.propagation.settle(beliefs, Some(&self.disorder))?;
        if self.ghosts.len() < MAX_GHOSTS {
            self.ghosts.extend(ghost);
        }
        Ok(end.filter(|end| self.is_new(end, ALIKE)).map(|end| self.propagation.measured(end)))
    }

    fn try_start(&mut self, start: Start) -> Result<(), Cancelled> {
        if let Some(phase) = self.follow(start.beliefs(&self.propagation, &self.uniform.palette))? {
            let has_lists = self.propagation.problem.has_lists();
            let lead = if has_lists { start } else { Start::of(&phase, &start.groups) };
            self.sources.push((lead.clone(), phase.ln_size));
            self.leads.push((lead, phase.ln_size));
            self.phases.push(phase);
        }
        Ok(())
    }

    /// Tries the deals next to each lead that is not far below the best, unless there are too many.
    fn follow_leads(&mut self) -> Result<bool, Cancelled> {
        let (mut tried, mut followed) = (HashSet::new(), 0);
        loop {
            self.leads.sort_by(|a, b| a.1.total_cmp(&b.1));
            let least = self.least_size() + if followed < FIRST_LEADS { 0.0 } else { MARGIN / 2.0 };
            followed += 1;
            let Some((lead, _)) = self.leads.pop().filter(|(_, size)| *size > least) else {
                self.leads.clear();
                return Ok(true);
            };
            for deal in lead.neighbouring_deals(&self.uniform.palette) {
                if self.is_full() {
                    return Ok(false);
                }
                let mut hands: Vec<_> = self.uniform.palette.kind_of.iter().zip(&deal).collect();
                hands.sort_unstable();
                let hands: Vec<usize> = hands.into_iter().map(|(_, &group)| group).collect();
                if tried.insert((lead.groups.clone(), hands)) {
                    self.try_start(Start { groups: lead.groups.clone(), deal })?;
                }
            }
        }
    }
}

fn hubs(problem: &Problem) -> Vec<u32> {
    let is_hub = |&v: &u32| problem.list(v as usize).len() < problem.degree(v as usize) + 2;
    (0..problem.vertices() as u32).filter(is_hub).collect()
}
