//! The comments in a list of edges.

use super::Fault;
use crate::text::quoted;

/// The line without its comment, and without the attributes that networkx writes.
pub(super) fn without_remarks(line: &str, follows_content: bool) -> Result<&str, Fault> {
    let (start, is_delimited) = (line.trim_start(), || line.contains([',', ';', '\t']));
    if start.starts_with(['#', '%', '`']) {
        // A hashtag is a name, but so may a comment begin.
        let is_tag = |cell: &str| {
            cell.strip_prefix('#').is_some_and(|tag| tag.starts_with(char::is_alphabetic))
        };
        let tags: Vec<bool> = start.split([',', ';', '\t', ' ']).map(is_tag).collect();
        return match tags[..] {
            [true, true, ..] => Ok(line),
            [true, _, ..] if follows_content && is_delimited() && !start.contains(' ') => {
                Err(Fault::Expected(
                    "a space after the # of a comment, or quotes around a name that starts with #",
                    quoted(start),
                ))
            }
            _ => Ok(""),
        };
    }
    let end = line.bytes().position(|byte| byte == b'{' || byte == b'#').filter(|&at| {
        let (before, rest) = line.split_at(at);
        let is_comment =
            rest.starts_with("# ") && (!is_delimited() || !before.contains(char::is_alphabetic));
        !line.contains('"')
            && before.ends_with([' ', '\t', ',', ';'])
            && (is_comment || rest.starts_with("{}") || rest.starts_with("{'"))
    });
    Ok(&line[..end.unwrap_or(line.len())])
}

/// The line and the counts of SNAP's comment `# Nodes: 131 Edges: 764`.
pub(super) fn promise<'a>(
    mut lines: impl Iterator<Item = (usize, &'a str)>,
) -> Option<(usize, [usize; 2])> {
    lines.find_map(|(at, line)| {
        match line.strip_prefix('#')?.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            ["nodes:", nodes, "edges:", edges, ..] => {
                Some((at, [nodes.parse().ok()?, edges.parse().ok()?]))
            }
            _ => None,
        }
    })
}
