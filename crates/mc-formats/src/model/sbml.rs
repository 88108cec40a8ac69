//! SBML, with bounds from either version of the fbc package or from kinetic laws.

use std::collections::{HashMap, HashSet};

use mc_volume::Number;
use roxmltree::{Document, Node};

use super::network::{Network, reaction_name, unescaped};
use super::{Bounds, Fault, Model, ModelError, bound};
use crate::text::quoted;

/// Packages put their attributes in namespaces, under any prefix.
fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes()
        .find(|attribute| attribute.name() == name)
        .map(|attribute| attribute.value().trim())
}

fn children<'a, 'b>(node: Node<'a, 'b>, name: &str) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

/// The elements in a `listOf…`.
fn listed<'a, 'b>(
    node: Node<'a, 'b>,
    list: &str,
    name: &str,
) -> impl Iterator<Item = Node<'a, 'b>> {
    children(node, list).flat_map(move |list| children(list, name))
}

fn id<'a>(node: Node<'a, '_>) -> &'a str {
    attribute(node, "id").or(attribute(node, "name")).unwrap_or("")
}

pub(super) fn parse(text: &str) -> Result<Model, ModelError> {
    let skipped = text[..text.len() - text.trim_start().len()].matches('\n').count();
    let document = Document::parse(text.trim_start()).map_err(|error| {
        Fault::Syntax(format!("malformed XML: {error}")).at(skipped + error.pos().row as usize)
    })?;
    let locate = |node: Node, fault: Fault| {
        fault.at(skipped + document.text_pos_at(node.range().start).row as usize)
    };
    let root = document.root_element();
    let model = children(root, "model")
        .next()
        .ok_or_else(|| locate(root, Fault::Expected("an SBML <model>", "none".into())))?;
    if let Some(node) =
        listed(model, "listOfUserDefinedConstraints", "userDefinedConstraint").next()
    {
        return Err(locate(node, Fault::Unsupported("user-defined constraints")));
    }
    let is_boundary =
        |species: &Node| matches!(attribute(*species, "boundaryCondition"), Some("true" | "1"));
    let mut reader = Reader {
        parameters: listed(model, "listOfParameters", "parameter")
            .filter_map(|node| Some((id(node), attribute(node, "value")?)))
            .collect(),
        boundary: listed(model, "listOfSpecies", "species").filter(is_boundary).map(id).collect(),
        assigned: HashSet::new(),
        flux_bounds: HashMap::new(),
        network: Network::default(),
    };
    reader.assigned.extend(
        listed(model, "listOfInitialAssignments", "initialAssignment")
            .filter_map(|node| attribute(node, "symbol")),
    );
    for node in listed(model, "listOfFluxBounds", "fluxBound") {
        reader.flux_bounds.entry(attribute(node, "reaction").unwrap_or("")).or_default().push(node);
    }
    for reaction in listed(model, "listOfReactions", "reaction") {
        reader.add(reaction).map_err(|fault| locate(reaction, fault))?;
    }
    reader.network.finish().map_err(|fault| locate(model, fault))
}

struct Reader<'a, 'b> {
    parameters: HashMap<&'a str, &'a str>,
    /// The species that need not balance.
    boundary: HashSet<&'a str>,
    /// The symbols whose values come from formulas.
    assigned: HashSet<&'a str>,
    flux_bounds: HashMap<&'a str, Vec<Node<'a, 'b>>>,
    network: Network,
}

impl Reader<'_, '_> {
    fn add(&mut self, reaction: Node) -> Result<(), Fault> {
        self.network.add_reaction(reaction_name(id(reaction)), self.bounds(reaction)?);
        for (list, is_product) in [("listOfReactants", false), ("listOfProducts", true)] {
            for reference in listed(reaction, list, "speciesReference") {
                if children(reference, "stoichiometryMath").next().is_some()
                    || self.assigned.contains(id(reference))
                {
                    return Err(Fault::Unsupported("stoichiometries given by formulas"));
                }
                let species = attribute(reference, "species")
                    .ok_or(Fault::Expected("a `species`", "none".into()))?;
                let amount = attribute(reference, "stoichiometry").unwrap_or("1");
                let amount: Number = amount
                    .parse()
                    .map_err(|_| Fault::Expected("a finite stoichiometry", quoted(amount)))?;
                if !self.boundary.contains(species) {
                    self.network.add_term(
                        &unescaped(species.strip_prefix("M_").unwrap_or(species)),
                        if is_product { amount } else { -amount },
                    );
                }
            }
        }
        Ok(())
    }

    /// With none given, an irreversible reaction is at least 0, and nothing else is bounded.
    fn bounds(&self, reaction: Node) -> Result<Bounds, Fault> {
        let is_reversible = !matches!(attribute(reaction, "reversible"), Some("false" | "0"));
        let mut bounds = [(!is_reversible).then_some(0.0.into()), None];
        for (side, sign, fbc, kinetic, operation) in [
            (0, -1.0, "lowerFluxBound", "LOWER_BOUND", "greater"),
            (1, 1.0, "upperFluxBound", "UPPER_BOUND", "less"),
        ] {
            if let Some(name) = attribute(reaction, fbc) {
                if self.assigned.contains(name) {
                    return Err(Fault::Unsupported("bounds given by formulas"));
                }
                bounds[side] = bound(
                    self.parameters
                        .get(name)
                        .ok_or(Fault::Expected("a parameter with a value", quoted(name)))?,
                    sign,
                )?;
                continue;
            }
            let applies = |node: &Node| {
                attribute(*node, "operation")
                    .is_some_and(|own| own == "equal" || own.starts_with(operation))
            };
            let first_version =
                self.flux_bounds.get(id(reaction)).into_iter().flatten().copied().filter(applies);
            let local = children(reaction, "kineticLaw")
                .flat_map(|law| law.descendants())
                .filter(|node| id(*node).eq_ignore_ascii_case(kinetic));
            let given = first_version
                .chain(local)
                .map(|node| bound(attribute(node, "value").unwrap_or(""), sign))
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
