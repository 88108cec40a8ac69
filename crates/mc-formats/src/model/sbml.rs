//! SBML, with bounds from any version of the fbc package or from kinetic laws.

use std::collections::{HashMap, HashSet};

use mc_volume::Number;
use roxmltree::{Document, Node};

use super::identifier::{reaction_name, species_name};
use super::network::{Network, flux_bound};
use super::xml::{attribute, children, expect_shallow, flag, id, listed};
use super::{Bounds, Fault, Model, ModelError};
use crate::text::quoted;

/// Lists whose elements would change the body, and what to call them.
const UNSUPPORTED: [[&str; 3]; 2] = [
    ["listOfUserDefinedConstraints", "userDefinedConstraint", "user-defined constraints"],
    ["listOfSubmodels", "submodel", "submodels"],
];

/// Lists whose elements override a value, and the attribute that says whose.
const FORMULAS: [[&str; 3]; 3] = [
    ["listOfInitialAssignments", "initialAssignment", "symbol"],
    ["listOfRules", "assignmentRule", "variable"],
    ["listOfRules", "rateRule", "variable"],
];

pub(super) fn parse(text: &str) -> Result<Model, ModelError> {
    expect_shallow(text)?;
    let skipped = text[..text.len() - text.trim_start().len()].matches('\n').count();
    let document = Document::parse(text.trim_start()).map_err(|error| {
        Fault::Syntax(format!("malformed XML: {error}")).at(skipped + error.pos().row as usize)
    })?;
    read(document.root_element()).map_err(|(node, fault)| {
        fault.at(skipped + document.text_pos_at(node.range().start).row as usize)
    })
}

/// The error comes with the element where it shows.
fn read<'a, 'b>(root: Node<'a, 'b>) -> Result<Model, (Node<'a, 'b>, Fault)> {
    let model = children(root, "model")
        .next()
        .ok_or((root, Fault::Expected("an SBML <model>", "none".into())))?;
    let level = attribute(root, "level");
    // It spells its elements and its fractions in other ways.
    if level == Some("1") {
        return Err((root, Fault::Expected("SBML of level 2 or 3", "level 1".into())));
    }
    for [list, name, feature] in UNSUPPORTED {
        if let Some(node) = listed(model, list, name).next() {
            return Err((node, Fault::Unsupported(feature)));
        }
    }
    let assigned = FORMULAS.into_iter().flat_map(|[list, name, target]| {
        listed(model, list, name).filter_map(move |node| attribute(node, target))
    });
    let mut reader = Reader {
        parameters: listed(model, "listOfParameters", "parameter")
            .filter_map(|node| Some((id(node), attribute(node, "value")?)))
            .collect(),
        species: HashMap::new(),
        assigned: assigned.collect(),
        default_amount: (level != Some("3")).then_some("1"),
        flux_bounds: HashMap::new(),
        network: Network::default(),
    };
    for node in listed(model, "listOfSpecies", "species") {
        let is_boundary = flag(node, "boundaryCondition").map_err(|fault| (node, fault))?;
        reader.species.insert(id(node), is_boundary != Some(true));
    }
    let reactions = || listed(model, "listOfReactions", "reaction");
    reader.flux_bounds.extend(reactions().map(|reaction| (id(reaction), Vec::new())));
    for node in listed(model, "listOfFluxBounds", "fluxBound") {
        reader.add_flux_bound(node).map_err(|fault| (node, fault))?;
    }
    for reaction in reactions() {
        reader.add(reaction).map_err(|fault| (reaction, fault))?;
    }
    reader.network.finish(species_name).map_err(|fault| (model, fault))
}

struct Reader<'a, 'b> {
    parameters: HashMap<&'a str, &'a str>,
    /// Whether each species must balance.
    species: HashMap<&'a str, bool>,
    /// The symbols whose values come from formulas.
    assigned: HashSet<&'a str>,
    /// Level 3 leaves a stoichiometry unknown if it is not given.
    default_amount: Option<&'a str>,
    /// The bounds of fbc 1 on each reaction, with their side.
    flux_bounds: HashMap<&'a str, Vec<(usize, Node<'a, 'b>)>>,
    network: Network,
}

impl<'a, 'b> Reader<'a, 'b> {
    fn add_flux_bound(&mut self, node: Node<'a, 'b>) -> Result<(), Fault> {
        let [reaction, operation] =
            ["reaction", "operation"].map(|name| attribute(node, name).unwrap_or(""));
        let sides = match &*operation.to_ascii_lowercase() {
            "greaterequal" | "greater" => 0..1,
            "lessequal" | "less" => 1..2,
            "equal" => 0..2,
            _ => {
                let known = "`lessEqual`, `greaterEqual` or `equal`";
                return Err(Fault::Expected(known, quoted(operation)));
            }
        };
        if self.assigned.contains(id(node)) {
            return Err(Fault::Unsupported("bounds given by formulas"));
        }
        self.flux_bounds
            .get_mut(reaction)
            .ok_or_else(|| Fault::Expected("a reaction of the model", quoted(reaction)))?
            .extend(sides.map(|side| (side, node)));
        Ok(())
    }

    fn add(&mut self, reaction: Node) -> Result<(), Fault> {
        self.network.add_reaction(reaction_name(id(reaction)), self.bounds(reaction)?);
        for (list, is_product) in [("listOfReactants", false), ("listOfProducts", true)] {
            for reference in listed(reaction, list, "speciesReference") {
                if children(reference, "stoichiometryMath").next().is_some()
                    || self.assigned.contains(id(reference))
                {
                    return Err(Fault::Unsupported("stoichiometries given by formulas"));
                }
                let species = attribute(reference, "species").unwrap_or("");
                let &must_balance = self
                    .species
                    .get(species)
                    .ok_or_else(|| Fault::Expected("a species of the model", quoted(species)))?;
                let amount = attribute(reference, "stoichiometry")
                    .or(self.default_amount)
                    .ok_or_else(|| Fault::Expected("a `stoichiometry`", "none".into()))?;
                let amount: Number = amount
                    .parse()
                    .map_err(|_| Fault::Expected("a finite stoichiometry", quoted(amount)))?;
                if must_balance {
                    self.network.add_term(species, if is_product { amount } else { -amount });
                }
            }
        }
        Ok(())
    }

    /// With none given, an irreversible reaction is at least 0, and nothing else is bounded.
    fn bounds(&self, reaction: Node) -> Result<Bounds, Fault> {
        let is_reversible = flag(reaction, "reversible")? != Some(false);
        let mut bounds = [(!is_reversible).then_some(0.0.into()), None];
        for (side, sign, fbc, kinetic) in
            [(0, -1.0, "lowerFluxBound", "LOWER_BOUND"), (1, 1.0, "upperFluxBound", "UPPER_BOUND")]
        {
            if let Some(name) = attribute(reaction, fbc) {
                if self.assigned.contains(name) {
                    return Err(Fault::Unsupported("bounds given by formulas"));
                }
                bounds[side] = flux_bound(
                    self.parameters
                        .get(name)
                        .ok_or(Fault::Expected("a parameter with a value", quoted(name)))?,
                    sign,
                )?;
                continue;
            }
            let first_version = self.flux_bounds.get(id(reaction)).into_iter().flatten();
            let first_version = first_version.filter(|own| own.0 == side).map(|own| own.1);
            let local = children(reaction, "kineticLaw")
                .flat_map(|law| law.descendants())
                .filter(|node| id(*node).eq_ignore_ascii_case(kinetic));
            let given = first_version
                .chain(local)
                .map(|node| flux_bound(attribute(node, "value").unwrap_or(""), sign))
                .collect::<Result<Vec<_>, _>>()?;
            let tightness =
                |bound: &Option<Number>| bound.map_or(f64::INFINITY, |bound| sign * bound.to_f64());
            bounds[side] = given
                .into_iter()
                .min_by(|a, b| tightness(a).total_cmp(&tightness(b)))
                .unwrap_or(bounds[side]);
        }
        Ok(bounds)
    }
}
