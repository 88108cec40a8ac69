//! The elements and attributes of an SBML document.

use roxmltree::Node;

use super::{Fault, ModelError, line_at};
use crate::text::quoted;

/// The parser copies the namespaces in force at each level, so its memory can grow as the square.
const MAX_DEPTH: usize = 1000;

/// Counts the open tags, before the text is parsed.
pub(super) fn expect_shallow(text: &str) -> Result<(), ModelError> {
    let mut depth = 0_usize;
    for (at, _) in text.match_indices('<') {
        let tag = text[at + 1..].split('<').next().unwrap_or("");
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['!', '?']) && !tag.contains("/>") {
            depth += 1;
        }
        if depth > MAX_DEPTH {
            let fault =
                Fault::Syntax(format!("XML is nested past the limit of {MAX_DEPTH} levels"));
            return Err(fault.at(line_at(text, at)));
        }
    }
    Ok(())
}

/// Packages put their attributes in namespaces, under any prefix.
pub(super) fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes()
        .find(|attribute| attribute.name() == name)
        .map(|attribute| attribute.value().trim())
}

pub(super) fn children<'a, 'b>(
    node: Node<'a, 'b>,
    name: &str,
) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

/// The elements in a `listOf…`.
pub(super) fn listed<'a, 'b>(
    node: Node<'a, 'b>,
    list: &str,
    name: &str,
) -> impl Iterator<Item = Node<'a, 'b>> {
    children(node, list).flat_map(move |list| children(list, name))
}

pub(super) fn id<'a>(node: Node<'a, '_>) -> &'a str {
    attribute(node, "id").or(attribute(node, "name")).unwrap_or("")
}

/// An attribute that is true or false, if it is there.
pub(super) fn flag(node: Node, name: &str) -> Result<Option<bool>, Fault> {
    let read = |value: &str| match &*value.to_ascii_lowercase() {
        "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err(Fault::Expected("`true` or `false`", quoted(value))),
    };
    attribute(node, name).map(read).transpose()
}
