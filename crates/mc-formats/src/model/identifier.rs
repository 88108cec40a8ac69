//! The names behind the identifiers of SBML.

pub(super) fn reaction_name(id: &str) -> String {
    unescaped(id.strip_prefix("R_").unwrap_or(id))
}

pub(super) fn species_name(id: &str) -> String {
    unescaped(id.strip_prefix("M_").unwrap_or(id))
}

/// COBRA tools write a character that SBML forbids as its code between double underscores.
fn unescaped(mut id: &str) -> String {
    let mut name = String::new();
    while let Some((before, after)) = id.split_once("__") {
        let code = after.split_once("__").and_then(|(code, rest)| {
            Some((char::from_u32(code.parse().ok()?).filter(|c| !c.is_control())?, rest))
        });
        let (character, rest) = code.unwrap_or(('_', &id[before.len() + 1..]));
        name.extend(before.chars().chain([character]));
        id = rest;
    }
    name + id
}
