//! The JSON files of cobrapy and BiGG, with the `Infinity` and `NaN` that Python writes.

use std::collections::BTreeMap;

use jiter::JsonValue;

use super::network::{Network, flux_bound};
use super::{Fault, Model, ModelError, line_at};
use crate::text::quoted;

pub(super) fn parse(text: &str) -> Result<Model, ModelError> {
    let model = JsonValue::parse(text.as_bytes(), true).map_err(|error| {
        let place = error.get_position(text.as_bytes());
        Fault::Syntax(format!("malformed JSON: {} at column {}", error.error_type, place.column))
            .at(place.line)
    })?;
    // Values keep no position, so a fault points to where its reaction is first named.
    let line_of =
        |item: &JsonValue| text.find(&written(field(item, "id"))).map_or(1, |at| line_at(text, at));
    let JsonValue::Array(reactions) = field(&model, "reactions") else {
        return Err(Fault::Expected("a list of `reactions`", "none".into()).at(1));
    };
    if let JsonValue::Array(metabolites) = field(&model, "metabolites")
        && let Some(metabolite) = metabolites.iter().find(|metabolite| is_unbalanced(metabolite))
    {
        return Err(Fault::Unsupported("balances other than = 0").at(line_of(metabolite)));
    }
    let mut network = Network::default();
    for reaction in reactions.iter() {
        add(&mut network, reaction).map_err(|fault| fault.at(line_of(reaction)))?;
    }
    network.finish(str::to_owned).map_err(|fault| fault.at(1))
}

/// Early versions of cobrapy let a metabolite be left over.
fn is_unbalanced(metabolite: &JsonValue) -> bool {
    word(field(metabolite, "_bound")).is_some_and(|bound| bound.parse() != Ok(0.0))
        || word(field(metabolite, "_constraint_sense")).is_some_and(|sense| sense != "E")
}

fn add(network: &mut Network, reaction: &JsonValue) -> Result<(), Fault> {
    let malformed = || {
        Fault::Expected(
            "a reaction with an `id`, `metabolites`, a `lower_bound` and an `upper_bound`",
            quoted(&written(reaction)),
        )
    };
    let given = |key: &str| word(field(reaction, key)).ok_or_else(malformed);
    let bounds =
        [flux_bound(&given("lower_bound")?, -1.0)?, flux_bound(&given("upper_bound")?, 1.0)?];
    network.add_reaction(given("id")?, bounds);
    let JsonValue::Object(terms) = field(reaction, "metabolites") else { return Err(malformed()) };
    // The order of the keys means nothing, and the last of a repeated key holds.
    let terms: BTreeMap<_, _> = terms.iter().map(|(key, value)| (key, value)).collect();
    for (metabolite, amount) in terms {
        let number = word(amount).and_then(|word| word.parse().ok());
        let unreadable = || Fault::Expected("a finite stoichiometry", quoted(&written(amount)));
        network.add_term(metabolite, number.ok_or_else(unreadable)?);
    }
    Ok(())
}

/// The value under a key, or else null.
fn field<'a, 'b>(object: &'a JsonValue<'b>, key: &str) -> &'a JsonValue<'b> {
    let JsonValue::Object(fields) = object else { return &JsonValue::Null };
    fields.iter().rfind(|(own, _)| own == key).map_or(&JsonValue::Null, |(_, value)| value)
}

/// A string or a number, as text. cobrapy writes an infinity as a string.
fn word(value: &JsonValue) -> Option<String> {
    match value {
        JsonValue::Str(text) => Some(text.to_string()),
        JsonValue::Float(number) => Some(format!("{number:?}")),
        JsonValue::Int(_) | JsonValue::BigInt(_) => Some(written(value)),
        _ => None,
    }
}

fn written(value: &JsonValue) -> String {
    String::from_utf8_lossy(&value.to_json()).into()
}
