//! The flux polytope of a metabolic network: Sv = 0, within bounds.

use std::collections::HashMap;

use mc_volume::{Number, Polytope, Relation};

use super::{Bounds, Fault, Model, bound};
use crate::text::quoted;

/// Solvers spell "no bound" as the largest float, and a copied cobra model has it in place of ∞.
const NO_BOUND: f64 = 1e308;

/// Reactions as they are read. Each is one variable, reversible or not.
#[derive(Default)]
pub(super) struct Network {
    pub(super) names: Vec<String>,
    pub(super) bounds: Vec<Bounds>,
    places: HashMap<String, usize>,
    /// Each metabolite, and what each reaction makes of it.
    balances: Vec<(String, Vec<(usize, Number)>)>,
}

impl Network {
    pub(super) fn add_reaction(&mut self, name: String, bounds: Bounds) {
        self.names.push(name);
        self.bounds.push(bounds);
    }

    /// To the latest reaction.
    pub(super) fn add_term(&mut self, metabolite: &str, coefficient: Number) {
        let place = *self.places.entry(metabolite.into()).or_insert(self.balances.len());
        if place == self.balances.len() {
            self.balances.push((metabolite.into(), Vec::new()));
        }
        self.balances[place].1.push((self.names.len() - 1, coefficient));
    }

    /// Older models mark the outside of each exchange, as in `glc_e ⇌ glc_b`, by that suffix alone. This is
    /// the first such metabolite, if all that have the suffix are dead ends.
    fn sealed_boundary(&self) -> Option<&str> {
        let mut members = vec![Vec::new(); self.names.len()];
        for (metabolite, terms) in &self.balances {
            terms.iter().for_each(|&(reaction, _)| members[reaction].push(metabolite));
        }
        let mut first = None;
        for (metabolite, terms) in &self.balances {
            let Some(stem) = metabolite.strip_suffix("_b") else { continue };
            let [(reaction, _)] = terms[..] else { return None };
            if let [one, other] = members[reaction][..]
                && one.starts_with(stem)
                && other.starts_with(stem)
            {
                first.get_or_insert(metabolite.as_str());
            }
        }
        first
    }

    /// Metabolites are told apart by their ids, and `name` gives what to call each.
    pub(super) fn finish(self, name: fn(&str) -> String) -> Result<Model, Fault> {
        if self.names.is_empty() {
            return Err(Fault::Expected("a reaction", "none".into()));
        }
        if let Some(metabolite) = self.sealed_boundary() {
            return Err(Fault::Expected(
                "metabolites that end in `_b` to be left out, or to have boundaryCondition=\"true\"",
                format!(
                    "that every flux across the boundary is blocked because {} is balanced",
                    quoted(metabolite)
                ),
            ));
        }
        let (mut polytope, mut labels) = (Polytope::whole_space(self.names.len())?, Vec::new());
        for (metabolite, terms) in self.balances {
            polytope.constrain(terms, Relation::Equal, 0.0.into())?;
            labels.push(format!("the balance of {}", name(&metabolite)));
        }
        Ok(Model {
            bounds: self.bounds,
            ..Model::new(self.names, polytope.into(), [Vec::new(), labels])?
        })
    }
}

/// A [`bound`] on a flux.
pub(super) fn flux_bound(text: &str, sign: f64) -> Result<Option<Number>, Fault> {
    let is_open = text.trim().parse().is_ok_and(|value: f64| sign * value >= NO_BOUND);
    if is_open { Ok(None) } else { bound(text, sign) }
}
