//! Perfect samples from the tables: colouring in the reverse order of elimination, each colour in
//! proportion to its completions.

use mc_core::self_reducible::{SelfReducible, sample_from_exact_counts};
use mc_core::{Stream, stream};
use mc_graph::elimination::Step;
use num_bigint::BigUint;
use rand::Rng;

use super::limbs::to_big;
use super::tables::Tables;
use super::trie::{Trie, layout};
use crate::problem::NONE;
use crate::{Color, Problem};

pub(super) fn sample(problem: &Problem, tables: &Tables, rng: &mut Stream) -> Vec<Color> {
    let descent = Descent { problem, tables, seed: rng.next_u64() };
    let solution = sample_from_exact_counts(
        &descent,
        |partial, choice| descent.completions(partial, choice),
        rng,
    );
    solution.expect("the count is not zero").coloring
}

struct Descent<'a> {
    problem: &'a Problem,
    tables: &'a Tables,
    seed: u64,
}

struct Partial {
    coloring: Vec<Color>,
    uncolored: usize,
    /// Picks among colours that have equally many completions.
    rng: Stream,
}

/// A colour of the scope, or one that stands for all others of its class, so that k costs nothing.
struct Choice {
    color: Color,
    stands_for: usize,
}

impl Descent<'_> {
    fn step(&self, partial: &Partial) -> &Step {
        &self.tables.steps[partial.uncolored - 1]
    }

    fn scope_colors(&self, partial: &Partial) -> Vec<Color> {
        self.step(partial).scope.iter().map(|&u| partial.coloring[u as usize]).collect()
    }

    /// The completions below this vertex. Those elsewhere do not depend on its colour.
    fn completions(&self, partial: &Partial, choice: &Choice) -> BigUint {
        let classes = &self.tables.classes;
        let look_up = |(made_by, trie): &(usize, Trie)| {
            let scope = &self.tables.steps[*made_by].scope;
            let mut node = trie.root?;
            let mut met = Vec::new();
            let mut slot = |depth: usize, color: Color| {
                met.extend((!met.contains(&color)).then_some(color));
                let earlier = met.iter().take_while(|&&other| other != color);
                let rank = earlier.filter(|&&other| classes.of(other) == classes.of(color)).count();
                let mut firsts = layout(classes, self.problem.list(scope[depth] as usize), depth);
                firsts.find(|&(class, _)| class == classes.of(color)).map(|(_, first)| first + rank)
            };
            for (depth, &u) in scope[..scope.len() - 1].iter().enumerate() {
                node = trie.child(node, slot(depth, partial.coloring[u as usize])?)?;
            }
            Some(to_big(trie.value(node, slot(scope.len() - 1, choice.color)?)))
        };
        let inputs = &self.tables.inputs[self.step(partial).vertex];
        inputs
            .iter()
            .try_fold(BigUint::from(choice.stands_for), |product, input| {
                Some(look_up(input)? * product)
            })
            .unwrap_or_default()
    }
}

impl SelfReducible for Descent<'_> {
    type Partial = Partial;
    type Choice = Choice;

    fn depth(&self) -> usize {
        self.problem.vertices()
    }

    fn start(&self) -> Partial {
        Partial {
            coloring: vec![NONE; self.depth()],
            uncolored: self.depth(),
            rng: stream(self.seed, 0),
        }
    }

    fn choices(&self, partial: &Partial) -> Vec<Choice> {
        let v = self.step(partial).vertex;
        let classes = &self.tables.classes;
        let list = self.problem.list(v);
        let mut used = self.scope_colors(partial);
        list.restrict(&mut used);
        let others = classes.within(list).filter_map(|class| {
            let members = classes.members(class);
            let stands_for =
                members.len() - used.iter().filter(|&&color| members.contains(color)).count();
            Some(Choice { color: members.iter().find(|color| !used.contains(color))?, stands_for })
        });
        let free =
            used.iter().filter(|&&color| !self.problem.is_blocked(v, color, &partial.coloring));
        free.map(|&color| Choice { color, stands_for: 1 }).chain(others).collect()
    }

    fn choose(&self, partial: &mut Partial, &Choice { color, stands_for }: &Choice) {
        let v = self.step(partial).vertex;
        let classes = &self.tables.classes;
        partial.coloring[v] = match stands_for {
            1 => color,
            _ => classes.fresh(classes.of(color), self.scope_colors(partial), &mut partial.rng),
        };
        partial.uncolored -= 1;
    }
}
