//! What is written in each format reads back as it was.

#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, as tests do")]

mod seeded;

use std::collections::BTreeSet;
use std::io::Cursor;

use mc_expander::{Family, Modulus, Numbered, Torus};
use mc_formats::draws::{DrawWriter, Format};
use mc_formats::{expander, graph, matrix, model};
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;

type Rows = Vec<Vec<f64>>;

/// A separator, a decimal mark and a line ending.
#[derive(Clone, Copy, Debug)]
struct Dialect(&'static str, &'static str, &'static str);

impl Dialect {
    fn any() -> impl Strategy<Value = Self> {
        let marks = vec![(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), (" ", ".")];
        (prop::sample::select(marks), prop::sample::select(vec!["\n", "\r\n", "\r"]))
            .prop_map(|((separator, mark), end)| Self(separator, mark, end))
    }

    fn line(self, cells: impl IntoIterator<Item = impl ToString>) -> String {
        let cells: Vec<String> = cells.into_iter().map(|cell| cell.to_string()).collect();
        cells.join(self.0).replace('.', self.1) + self.2
    }
}

const PLAIN: Dialect = Dialect(" ", ".", "\n");

/// Quarters, which every format spells exactly.
fn rows(height: usize, width: usize) -> impl Strategy<Value = Rows> {
    vec(vec((-9000..9000).prop_map(|k| f64::from(k) / 4.0), width), height)
}

fn wide_rows() -> impl Strategy<Value = Rows> {
    (1..6_usize, 3..7_usize).prop_flat_map(|(height, width)| rows(height, width))
}

fn names(count: usize) -> Vec<String> {
    (0..count).map(|j| format!("é{j}")).collect()
}

/// The equalities of a model, each with its right-hand side last.
fn equalities(text: &str) -> Rows {
    let (a, b) = model::parse(text).unwrap().body().unwrap().polytope().equalities();
    a.row_iter().zip(&b).map(|(row, &b)| row.iter().copied().chain([b]).collect()).collect()
}

fn dense(text: &str) -> Rows {
    let matrix = matrix::parse(text).unwrap();
    let mut rows = vec![vec![0.0; matrix.size]; matrix.size];
    matrix.entries.iter().for_each(|&(i, j, value)| rows[i][j] += value);
    rows
}

/// The edges by the numbers in their names, counted from `first`.
fn edges(text: &str, first: usize) -> BTreeSet<(usize, usize)> {
    let graph::NamedGraph { graph, names, .. } = graph::parse(text, None).unwrap().remove(0);
    let ends = graph.raw_edges().iter().map(|edge| {
        [edge.source(), edge.target()].map(|end| {
            names.get(end.index()).trim_start_matches('é').parse::<usize>().unwrap() - first
        })
    });
    ends.map(|[u, v]| (u.min(v), u.max(v))).collect()
}

fn written(format: Format, draws: &Rows) -> Vec<u8> {
    let (mut file, width) = (Cursor::new(Vec::new()), draws[0].len());
    let shape = [draws.len() as u64, width as u64];
    let mut writer = DrawWriter::new(&mut file, format, names(width).iter(), &shape).unwrap();
    draws.iter().for_each(|draw| writer.push(draw).unwrap());
    file.into_inner()
}

proptest! {
    #![proptest_config(seeded::cases(256))]

    #[test]
    fn constraints(rows in wide_rows(), dialect in Dialect::any()) {
        let n = rows[0].len() - 1;
        let all = PLAIN.line(1..=rows.len());
        let mut cdd = format!("linearity {0} {all}begin {0} {1} real\n", rows.len(), n + 1);
        let mut table = dialect.line(names(n).into_iter().chain(["sense".into(), "rhs".into()]));
        for row in &rows {
            cdd += &PLAIN.line([-row[n]].iter().chain(&row[..n]));
            let terms = row[..n].iter().map(f64::to_string);
            table += &dialect.line(terms.chain(["=".into(), row[n].to_string()]));
        }
        prop_assert_eq!(&equalities(&(cdd + "end")), &rows);
        prop_assert_eq!(&equalities(&table), &rows);
    }

    #[test]
    fn generators(points in rows(5, 1)) {
        let listed: String = points.iter().map(|point| PLAIN.line([1.0, point[0]])).collect();
        let model = model::parse(&format!("V-representation\nbegin 5 2 real\n{listed}end")).unwrap();
        let (a, b) = model.body().unwrap().polytope().inequalities();
        let [mut ends, mut points] = [b.iter().zip(&a).map(|(b, a)| b / a).collect(), points.concat()];
        ends.sort_by(f64::total_cmp);
        points.sort_by(f64::total_cmp);
        prop_assert!((ends[0] - points[0]).abs() + (ends[1] - points[4]).abs() < 1e-9);
    }

    #[test]
    fn networks(rows in wide_rows()) {
        let (mut reactions, mut xml) = (Vec::new(), String::new());
        for (j, name) in names(rows[0].len()).into_iter().enumerate() {
            let terms = rows.iter().enumerate().map(|(i, row)| (format!("m{i}"), json!(row[j])));
            let products: String = terms.clone().map(|(species, amount)| {
                format!(r#"<speciesReference species="{species}" stoichiometry="{amount}"/>"#)
            }).collect();
            xml += &format!(r#"<reaction id="{name}"><listOfProducts>{products}</listOfProducts></reaction>"#);
            let terms: serde_json::Map<_, _> = terms.collect();
            reactions.push(json!({"id": name, "metabolites": terms, "lower_bound": 0, "upper_bound": 1}));
        }
        let species: String = (0..rows.len()).map(|i| format!(r#"<species id="m{i}"/>"#)).collect();
        let xml = format!(
            "<sbml><model><listOfSpecies>{species}</listOfSpecies><listOfReactions>{xml}</listOfReactions></model></sbml>"
        );
        let balances: Rows = rows.iter().map(|row| [row, &[0.0][..]].concat()).collect();
        prop_assert_eq!(&equalities(&xml), &balances);
        prop_assert_eq!(&equalities(&json!({"reactions": reactions}).to_string()), &balances);
    }

    #[test]
    fn matrices(rows in (2..7_usize).prop_flat_map(|n| rows(n, n)), dialect in Dialect::any()) {
        let n = rows.len();
        let table: String = rows.iter().map(|row| dialect.line(row)).collect();
        let places = || (0..n).flat_map(|j| (0..n).map(move |i| (i, j)));
        let array: String = places().map(|(i, j)| PLAIN.line([rows[i][j]])).collect();
        let listed: String = places().map(|(i, j)| format!("{} {} {:e}\n", i + 1, j + 1, rows[i][j])).collect();
        for text in [
            dialect.line(names(n)) + &table,
            table,
            format!("%%MatrixMarket matrix array real general\n{n} {n}\n{array}"),
            format!("%%MatrixMarket matrix coordinate real general\n{n} {n} {}\n{listed}", n * n),
        ] {
            prop_assert_eq!(&dense(&text), &rows, "{}", text);
        }
    }

    #[test]
    fn graphs(n in 3..12_usize, bits in vec(any::<bool>(), 55), dialect in Dialect::any()) {
        let bits = &bits[..n * (n - 1) / 2];
        let pairs = (0..n).flat_map(|v| (0..v).map(move |u| (u, v)));
        let truth: BTreeSet<_> = pairs.zip(bits).filter(|(_, bit)| **bit).map(|(pair, _)| pair).collect();
        prop_assume!(!truth.is_empty());
        let six = |bits: &[bool]| (0..bits.len()).map(|k| u8::from(bits[k]) << (5 - k)).sum::<u8>();
        let graph6 = [n as u8].into_iter().chain(bits.chunks(6).map(six)).map(|six| char::from(63 + six));
        let list = |prefix: &str| {
            let rows = truth.iter().map(|&(u, v)| dialect.line([u, v].map(|end| format!("{prefix}{end}"))));
            dialect.line(["source", "target"]) + &rows.collect::<String>()
        };
        let dimacs: String = truth.iter().map(|(u, v)| format!("e {} {}\n", u + 1, v + 1)).collect();
        let row = |u: usize| dialect.line((0..n).map(|v| u8::from(truth.contains(&(u.min(v), u.max(v))))));
        for (text, first) in [
            (graph6.collect(), 0),
            (list(""), 0),
            (list("é"), 0),
            (format!("p edge {n} {}\n{dimacs}", truth.len()), 1),
            (dialect.line(names(n)) + &(0..n).map(row).collect::<String>(), 0),
        ] {
            prop_assert_eq!(&edges(&text, first), &truth, "{}", text);
        }
    }

    #[test]
    fn expanders(side in 2..7_u64) {
        let (graph, mut file) = (Torus::new(Family::Margulis, Modulus::new(side).unwrap()), Vec::new());
        expander::write_market(&graph, "two\nlines", &mut file).unwrap();
        let mut truth = vec![vec![0.0; graph.vertices()]; graph.vertices()];
        (0..truth.len()).for_each(|v| graph.for_each_neighbour(v, |u| truth[v][u] += 1.0));
        prop_assert_eq!(dense(str::from_utf8(&file).unwrap()), truth);
    }

    #[test]
    fn draws(draws in (1..9_usize).prop_flat_map(|n| vec(vec(prop::num::f64::NORMAL | prop::num::f64::ZERO, n), 1..5))) {
        let table = written(Format::Csv, &draws);
        let read: Result<Rows, _> = csv::Reader::from_reader(&table[..]).deserialize().collect();
        prop_assert_eq!(&read.unwrap(), &draws);

        let array = written(Format::Npy, &draws);
        let start = 10 + usize::from(u16::from_le_bytes([array[8], array[9]]));
        let shape = format!("'shape': ({}, {}, )", draws.len(), draws[0].len());
        prop_assert!(start % 64 == 0 && str::from_utf8(&array[10..start]).unwrap().contains(&shape));
        let read: Vec<f64> = array[start..].as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect();
        prop_assert_eq!(read, draws.concat());
    }
}
