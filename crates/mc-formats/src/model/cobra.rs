//! The JSON files of cobrapy and BiGG.

use serde_json::Value;

use super::network::Network;
use super::{Fault, Model, ModelError, bound, line_at};
use crate::text::quoted;

pub(super) fn parse(text: &str) -> Result<Model, ModelError> {
    let model: Value = serde_json::from_str(text)
        .map_err(|error| Fault::Syntax(format!("malformed JSON: {error}")).at(error.line()))?;
    // Values keep no position, so a fault points to where its reaction is first named.
    let line_of = |id: &Value| text.find(&id.to_string()).map_or(1, |at| line_at(text, at));
    let reactions = model["reactions"]
        .as_array()
        .ok_or(Fault::Expected("a list of `reactions`", "none".into()).at(1))?;
    // Early versions of cobrapy let a metabolite be left over.
    let is_unbalanced = |metabolite: &&Value| {
        metabolite["_bound"].as_f64().is_some_and(|bound| bound != 0.0)
            || metabolite["_constraint_sense"].as_str().is_some_and(|sense| sense != "E")
    };
    if let Some(metabolite) =
        model["metabolites"].as_array().into_iter().flatten().find(is_unbalanced)
    {
        return Err(Fault::Unsupported("balances other than = 0").at(line_of(&metabolite["id"])));
    }
    let mut network = Network::default();
    for reaction in reactions {
        add(&mut network, reaction).map_err(|fault| fault.at(line_of(&reaction["id"])))?;
    }
    network.finish(str::to_owned).map_err(|fault| fault.at(1))
}

fn add(network: &mut Network, reaction: &Value) -> Result<(), Fault> {
    let malformed = || {
        Fault::Expected(
            "a reaction with an `id`, `metabolites`, a `lower_bound` and an `upper_bound`",
            quoted(&reaction.to_string()),
        )
    };
    // cobrapy writes an infinity as a string.
    let digits = |value: &Value| {
        value
            .as_str()
            .map(String::from)
            .or(value.as_number().map(ToString::to_string))
            .ok_or_else(malformed)
    };
    let bounds = [
        bound(&digits(&reaction["lower_bound"])?, -1.0)?,
        bound(&digits(&reaction["upper_bound"])?, 1.0)?,
    ];
    network.add_reaction(digits(&reaction["id"])?, bounds);
    for (metabolite, coefficient) in reaction["metabolites"].as_object().ok_or_else(malformed)? {
        network.add_term(metabolite, digits(coefficient)?.parse().map_err(|_| malformed())?);
    }
    Ok(())
}
