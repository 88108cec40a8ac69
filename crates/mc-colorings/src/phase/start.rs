//! Ordered starts for belief propagation.
//!
//! A start puts the hubs in few groups, and *deals* each colour to one group or to none.

use std::cmp::Reverse;
use std::collections::HashSet;

use mc_core::{Cancelled, Stream};
use rand::RngExt;
use rand::seq::IteratorRandom;

use super::palette::Palette;
use super::propagation::{Phase, Propagation};
use crate::{Color, Problem};

pub(super) const NO_GROUP: usize = usize::MAX;
pub(super) const MAX_GROUPS: usize = 32;
/// The sweeps in which domains form, and how sure of its colour a hub in one is on average.
const QUENCH_SWEEPS: usize = 4;
const DECIDED: f32 = 0.8;
/// The times that the hubs are first sorted into two equal halves.
const BALANCINGS: usize = 2;

/// The group of each vertex, and of each colour.
#[derive(Clone)]
pub(super) struct Start {
    pub(super) groups: Vec<usize>,
    pub(super) deal: Vec<usize>,
}

impl Start {
    /// One colour for each group: the free one that the most of its lists have.
    pub(super) fn sparing(problem: &Problem, groups: Vec<usize>) -> Self {
        let count = count(&groups);
        let mut sparing = vec![NO_GROUP; problem.colors() as usize];
        let mut demand = vec![vec![0; sparing.len()]; count];
        for v in (0..groups.len()).filter(|&v| groups[v] != NO_GROUP && problem.has_lists()) {
            problem.list(v).iter().for_each(|color| demand[groups[v]][color as usize] += 1);
        }
        for (group, demand) in demand.iter().enumerate() {
            let free = (0..sparing.len()).filter(|&color| sparing[color] == NO_GROUP);
            if let Some(color) = free.min_by_key(|&color| Reverse(demand[color])) {
                sparing[color] = group;
            }
        }
        Self { groups, deal: sparing }
    }

    /// The start that groups the hubs by the class that they like best. It is tidier than a greedy one.
    pub(super) fn of(phase: &Phase, groups: &[usize]) -> Self {
        let favourite = |(v, &group): (usize, &usize)| {
            let classes = (0..phase.palette.classes()).filter(|_| group != NO_GROUP);
            classes
                .max_by(|&a, &b| phase.belief(v)[a].total_cmp(&phase.belief(v)[b]))
                .unwrap_or(NO_GROUP)
        };
        let groups: Vec<usize> = groups.iter().enumerate().map(favourite).collect();
        let liked: HashSet<usize> = groups.iter().copied().collect();
        let group_of = |class: &usize| if liked.contains(class) { *class } else { NO_GROUP };
        Self { deal: phase.palette.class_of.iter().map(group_of).collect(), groups }
    }

    /// The deals that move one colour to another group, exchange two of different kinds, or leave a group
    /// with one.
    pub(super) fn neighbouring_deals(&self, kinds: &Palette) -> Vec<Vec<usize>> {
        let deal = &self.deal;
        let colors = kinds.labelled(|color| deal[color]).firsts;
        let mut groups: Vec<usize> = deal.iter().copied().chain([NO_GROUP]).collect();
        groups.sort_unstable();
        groups.dedup();
        let mut deals = Vec::new();
        for &color in &colors {
            for &group in groups.iter().filter(|&&group| group != deal[color]) {
                let mut moved = deal.clone();
                moved[color] = group;
                deals.push(moved);
            }
            for &other in colors.iter().filter(|&&other| other < color) {
                if deal[other] != deal[color] && kinds.kind_of[other] != kinds.kind_of[color] {
                    let mut exchanged = deal.clone();
                    exchanged.swap(color, other);
                    deals.push(exchanged);
                }
            }
        }
        // A group with many colours may also order, and keep only one.
        for &color in colors.iter().filter(|&&color| deal[color] != NO_GROUP) {
            let is_spare = |other: usize| other != color && deal[other] == deal[color];
            if (0..deal.len()).filter(|&other| is_spare(other)).count() > 1 {
                let group = |other| if is_spare(other) { NO_GROUP } else { deal[other] };
                deals.push((0..deal.len()).map(group).collect());
            }
        }
        deals
    }

    pub(super) fn beliefs(&self, propagation: &Propagation, kinds: &Palette) -> Phase {
        let palette = kinds.labelled(|color| self.deal[color]);
        let favours = |v: usize, color: usize| {
            self.groups[v] != NO_GROUP && self.groups[v] == self.deal[color]
        };
        propagation.start(palette, favours)
    }

    /// Splits the group of a random hub, if it falls into domains when held to two colours that it starts
    /// with at random. Hubs that are bound together end alike, and others need not.
    pub(super) fn quenched(
        &self,
        propagation: &Propagation,
        kinds: &Palette,
        rng: &mut Stream,
    ) -> Result<Option<Self>, Cancelled> {
        let Some(&old) = self.groups.iter().filter(|&&group| group != NO_GROUP).choose(rng) else {
            return Ok(None);
        };
        let hand =
            |group: usize| (0..self.deal.len()).filter(move |&color| self.deal[color] == group);
        let mut colors = hand(old).chain(hand(NO_GROUP));
        let (Some(first), Some(second)) = (colors.next(), colors.next()) else { return Ok(None) };
        let (mut split, new) = (self.clone(), count(&self.groups).max(count(&self.deal)));
        hand(old).for_each(|color| split.deal[color] = NO_GROUP);
        (split.deal[first], split.deal[second]) = (old, new);

        let mut held = propagation.problem.clone();
        let may_choose = |v: usize| {
            [first, second]
                .iter()
                .all(|&color| propagation.problem.list(v).contains(color as Color))
        };
        let mut members: Vec<usize> =
            (0..self.groups.len()).filter(|&v| self.groups[v] == old && may_choose(v)).collect();
        for &v in &members {
            held.set_list(v, vec![first as Color, second as Color]);
            split.groups[v] = if rng.random() { old } else { new };
        }
        let quench = Propagation::new(&held, propagation.observer);
        let swept = |start: &Self, sweeps: usize| {
            let mut phase = quench.announced(start.beliefs(&quench, kinds));
            (0..sweeps).try_for_each(|_| quench.sweep(&mut phase).map(drop)).map(|()| phase)
        };
        // Domains often start with the same majority, so the half that leans most to each colour gets it.
        for _ in 0..BALANCINGS {
            let phase = swept(&split, 1)?;
            let leaning = |v: usize| phase.belief(v)[phase.palette.class_of[second]];
            members.sort_by(|&u, &v| leaning(u).total_cmp(&leaning(v)));
            for (place, &v) in members.iter().enumerate() {
                split.groups[v] = if 2 * place < members.len() { old } else { new };
            }
        }
        let phase = swept(&split, QUENCH_SWEEPS)?;
        let (mut sureness, mut sizes) = (0.0, [0, 0]);
        for &v in &members {
            let belief = phase.belief(v)[phase.palette.class_of[second]];
            sureness += belief.max(1.0 - belief);
            sizes[usize::from(belief > 0.5)] += 1;
            split.groups[v] = if belief > 0.5 { new } else { old };
        }
        Ok((!sizes.contains(&0) && sureness > DECIDED * members.len() as f32).then_some(split))
    }
}

/// One more than the last group.
pub(super) fn count(groups: &[usize]) -> usize {
    groups.iter().filter(|&&group| group != NO_GROUP).max().map_or(0, |last| last + 1)
}

/// Puts each of these vertices in the first group that has none of its neighbours.
pub(super) fn greedy_groups(problem: &Problem, order: impl Iterator<Item = u32>) -> Vec<usize> {
    let most = MAX_GROUPS.min(problem.colors() as usize);
    let mut groups = vec![NO_GROUP; problem.vertices()];
    for v in order.map(|v| v as usize) {
        let taken = problem.neighbours(v).fold(0_u64, |bits, u| bits | 1 << groups[u].min(most));
        let first = taken.trailing_ones() as usize;
        groups[v] = if first < most { first } else { NO_GROUP };
    }
    groups
}
