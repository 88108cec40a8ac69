//! Feeds the parser that the variable `FORMAT` names. docs/limits.md has the command.

#![no_main]

use std::sync::LazyLock;

use mc_formats::{graph, matrix, model};
use mc_volume::Number;

#[path = "../../crates/mc-cli/src/amplify/numbers.rs"]
mod numbers;

/// A format, the start that steers any text to its parser, and the check of that parser.
type Target = (&'static str, &'static str, fn(&str));

const TARGETS: [Target; 11] = [
    ("number", "", number),
    ("argument", "", argument),
    ("cdd", "", body),
    ("constraints", "", body),
    ("sbml", "<sbml", body),
    ("cobra", "{", body),
    ("table", "", square),
    ("market", "%%MatrixMarket ", square),
    ("edges", "", graphs),
    ("dimacs", "p edge ", graphs),
    ("graph6", ">>graph6<<", graphs),
];

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let format = std::env::var("FORMAT").unwrap_or_default();
    let target = TARGETS.into_iter().find(|target| target.0 == format);
    target.unwrap_or_else(|| panic!("set FORMAT to one of {:?}", TARGETS.map(|target| target.0)))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let ((_, start, check), text) = (*TARGET, String::from_utf8_lossy(bytes));
    check(&format!("{start}{}", text.strip_prefix(start).unwrap_or(&text)));
});

fn number(text: &str) {
    let Ok(ours) = text.parse().map(Number::to_f64) else { return };
    assert!(ours.is_finite());
    if let Ok(float) = text.parse::<f64>() {
        assert!((ours - float).abs() <= 1e-15 * float.abs(), "{ours:e} is not {float:e}");
    }
}

fn argument(text: &str) {
    assert!(!numbers::rate(text).is_ok_and(f64::is_nan));
    assert!(numbers::target(text).ok().is_none_or(|target| target.log2() <= 0.0));
    if let Ok(integer) = numbers::integer(text) {
        assert_eq!(numbers::integer(&format!("{integer:#x}")).ok(), Some(integer));
    }
}

fn body(text: &str) {
    if let Ok(model) = model::parse(text) {
        assert!(model.body().is_ok_and(|body| body.variables() == model.names().len()));
    }
}

fn square(text: &str) {
    if let Ok(matrix::Matrix { size, entries, labels, .. }) = matrix::parse(text) {
        assert!(entries.iter().all(|&(i, j, value)| i.max(j) < size && value.is_finite()));
        assert!(labels.is_none_or(|labels| labels.len() == size));
    }
}

fn graphs(text: &str) {
    let header = [None, Some(true), Some(false)][text.len() % 3];
    for mut named in graph::parse(text, header).into_iter().flatten() {
        named.merge_directions();
        let vertices = named.graph.node_count();
        assert!(named.lists.iter().all(|&(vertex, _)| vertex < vertices));
        assert!(vertices == 0 || !named.names.get(vertices - 1).is_empty());
    }
}
