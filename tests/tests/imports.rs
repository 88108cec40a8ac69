//! No modules of a crate import each other, directly or in a ring.
//!
//! A module depends on the one that defines a name which it uses. Passing a name on is no use of it.

#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, as tests do")]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;

type Name = Vec<String>;

/// The paths that a module imports, and the words and paths of the rest of its code.
struct Module {
    imports: Vec<Name>,
    words: BTreeSet<Name>,
}

impl Module {
    fn parse(text: &str) -> Self {
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let mut lines = code.lines().map(|line| line.split("//").next().unwrap().trim());
        let mut module = Self { imports: Vec::new(), words: BTreeSet::new() };
        while let Some(line) = lines.next() {
            let bare = line.split_once(' ').filter(|(first, _)| first.starts_with("pub"));
            let bare = bare.map_or(line, |(_, rest)| rest);
            if let Some(tree) = bare.strip_prefix("use ") {
                let mut tree = tree.to_owned();
                while !tree.ends_with(';') {
                    tree += lines.next().unwrap();
                }
                module.imports.extend(leaves(&tree));
            } else if !bare.starts_with("mod ") {
                // What follows a single dot is a field or a method.
                let line = line.replace("..", " ");
                let words = line.split(|c: char| !c.is_alphanumeric() && !"_:.".contains(c));
                let words = words.filter_map(|word| word.split('.').next());
                module.words.extend(words.map(segments).filter(|word| !word.is_empty()));
            }
        }
        module
    }

    fn uses(&self) -> impl Iterator<Item = &Name> {
        let is_used = |import: &&Name| self.words.iter().any(|word| word.first() == import.last());
        self.imports.iter().filter(is_used).chain(self.words.iter().filter(|word| word.len() > 1))
    }
}

fn segments(path: &str) -> Name {
    let parts = path.split(':').map(|part| part.trim().split(' ').next().unwrap());
    parts.filter(|part| !["", "self"].contains(part)).map(String::from).collect()
}

/// The paths in a tree such as `a::{b, c::{d, e}};`.
fn leaves(tree: &str) -> Vec<Name> {
    let mut prefixes: Vec<Name> = Vec::new();
    let mut leaves = Vec::new();
    for piece in tree.split_inclusive(['{', ',', '}', ';']) {
        let (path, mark) = piece.split_at(piece.len() - 1);
        if mark == "{" {
            prefixes.push(segments(path));
        } else if !path.trim().is_empty() {
            leaves.push([prefixes.concat(), segments(path)].concat());
        }
        if mark == "}" {
            prefixes.pop();
        }
    }
    leaves
}

struct Crate(BTreeMap<Name, Module>);

impl Crate {
    fn read(&mut self, folder: &Path, name: &Name) {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let stem = path.file_stem().unwrap().to_str().unwrap();
            let child = [name.clone(), vec![stem.into()]].concat();
            let is_root = stem == "lib" || (stem == "main" && !folder.join("lib.rs").exists());
            if path.is_dir() {
                self.read(&path, &child);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let own = if is_root || stem == "mod" { name.clone() } else { child };
                self.0.insert(own, Module::parse(&fs::read_to_string(&path).unwrap()));
            }
        }
    }

    /// The module that defines what a path names, if this crate does.
    fn home(&self, from: &Name, path: &[String]) -> Option<Name> {
        let mut at = from.clone();
        for (index, segment) in path.iter().enumerate() {
            let child = [at.clone(), vec![segment.clone()]].concat();
            match segment.as_str() {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                _ if self.0.contains_key(&child) => at = child,
                _ if index == 0 => return None,
                _ => {
                    let import = self
                        .0
                        .get(&at)?
                        .imports
                        .iter()
                        .find(|import| import.last() == Some(segment));
                    return import.map_or(Some(at.clone()), |import| self.home(&at, import));
                }
            }
        }
        Some(at)
    }

    fn rings(&self) -> Vec<Vec<String>> {
        let mut graph = DiGraph::<String, ()>::new();
        let nodes: BTreeMap<&Name, _> =
            self.0.keys().map(|name| (name, graph.add_node(name.join("::")))).collect();
        for (name, module) in &self.0 {
            for home in module.uses().filter_map(|path| self.home(name, path)) {
                graph.add_edge(nodes[name], nodes[&home], ());
            }
        }
        let rings = tarjan_scc(&graph).into_iter().filter(|ring| ring.len() > 1);
        rings.map(|ring| ring.into_iter().map(|node| graph[node].clone()).collect()).collect()
    }
}

#[test]
fn no_modules_import_each_other() {
    let crates = Path::new("../crates").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut rings = BTreeMap::new();
    for folder in crates.chain(["../xtask".into(), ".".into()]) {
        let mut modules = Crate(BTreeMap::new());
        modules.read(&folder.join("src"), &Vec::new());
        rings.insert(folder, modules.rings());
    }
    rings.retain(|_, rings| !rings.is_empty());
    assert!(rings.is_empty(), "{rings:?}");
}

#[test]
fn a_ring_is_seen_through_a_name_that_is_passed_on() {
    let rings = |b: &str| {
        let root = "mod a;\nmod b;\npub use a::{A, Other};\npub use b::B;";
        let a = "use crate::{\n    B,\n};\npub struct A(B);";
        let modules = [("", root), ("a", a), ("b", b)];
        Crate(modules.map(|(name, text)| (segments(name), Module::parse(text))).into())
            .rings()
            .len()
    };
    assert_eq!(["pub struct B;", "pub struct B(Box<super::A>);"].map(rings), [0, 1]);
}
