//! Graph files as people and programs write them.

mod seeded;

use std::io::Write;

use mc_formats::graph::{Fault, NamedGraph, parse};
use petgraph::visit::EdgeRef;
use proptest::prelude::*;

/// The number of vertices, and the edges by name.
fn summary(NamedGraph { graph, names, .. }: &NamedGraph) -> String {
    let mut edges: Vec<String> = Vec::new();
    for edge in graph.edge_references() {
        let mut ends = [edge.source(), edge.target()].map(|end| names.get(end.index()));
        ends.sort();
        edges.push(
            ends.join("-")
                + &Some(*edge.weight())
                    .filter(|&weight| weight != 1.0)
                    .map_or(String::new(), |weight| format!("×{weight}")),
        );
    }
    edges.sort();
    format!("{}: {}", graph.node_count(), edges.join(" "))
}

#[track_caller]
fn assert_reads(texts: &[&str], expected: &str) {
    for text in texts {
        assert_eq!(
            parse(text, None).map(|graphs| summary(&graphs[0])),
            Ok(expected.into()),
            "{text:?}"
        );
    }
}

#[test]
fn a_numbered_graph_reads_alike_in_every_form() {
    assert_reads(
        &[
            "c comment\np edge 4 4\ne 1 2\ne 2 3\ne 1 3\ne 3 4\n",
            "My graph\r\n\r\nP COL 4 8\r\nE 1 2 7\r\nE\t2\t3\t1\r\nE 1 3 1\r\nn 1 5\r\nE 3 4 2",
            "e 1 2\ne 2 3\ne 1 3\ne 3 4\n",
            "1 2\n2 3\n1 3\n3 4\n",
            "# FromNodeId\tToNodeId\n1\t2\n2\t3\n\n1\t3\n3\t4 # last\n",
            "\u{feff}Edges of my graph\n\nSource;Target;Weight\n1;2;0,5\n2;3;1\n;;\n1;3;1\n3;4;1\n",
            "Table of edges\nfirst, second\n1, 2\n2, 3\n1, 3\n3, 4\n",
            ",a,b\n0,1.0,2.0\n1,2.0,3.0\n2,1.0,3.0\n3,3.0,4.0\n",
            "\"from\" \"to\"\n\"1\" 1 2\n\"2\" 2 3\n\"3\" 1 3\n\"4\" 3 4\n",
            ",a,b\n0,1,2\n2,2,3\n5,1,3\n6,3,4\n",
            "\"X1\" \"X2\"\n\"2\" 1 2\n\"3\" 2 3\n\"5\" 1 3\n\"9\" 3 4\n",
            "id,source_id,target_id\n101,1,2\n102,2,3\n103,1,3\n104,3,4\n",
            "```csv\nsource,target\n1,2\n2,3\n1,3\n3,4\n4,NA\n```\n",
            "kind,target,source\nx,1,2\ny,2,3\nx,1,3\nx,3,4\n",
            "1 2 {}\n2 3 {'weight': 2}\n1 3 {}\n3 4 {}\n",
            "1 -- 2\n2 -- 3\n1 -- 3\n3 -- 4\n",
            "0,1,1,0\n1,0,1,0\n1,1,0,1\n0,0,1,0\n",
            "%%MatrixMarket matrix coordinate pattern symmetric\n4 4 4\n2 1\n3 2\n3 1\n4 3\n",
            "0,1,1,0\n1,0,1,0\n,,,\n1,1,0,1\n0,0,1,0\n,,,\n",
            "My graph\n%%MatrixMarket matrix coordinate real general\n4 4 4\n1 2 1\n3 2 1\n3 1 1\n4 3 1\n",
            "%%MatrixMarket matrix coordinate pattern general\n4 4 4\n1 2\n3 2\n3 1\n4 3\n",
        ],
        "4: 1-2 1-3 2-3 3-4",
    );
}

#[test]
fn names_are_kept() {
    assert_reads(
        &[
            "e é\né v\nv e\nu v\n",
            "Friends of mine\nFROM,TO\ne,é\né,v\nv,e\nu,v\n",
            "u v 1\nv e 2\ne é 3\né v 1\n",
        ],
        "4: e-v e-é u-v v-é",
    );
    assert_reads(
        &["New York,Boston\nBoston,\"Paris, TX\"\nOslo,\n"],
        "4: Boston-New York Boston-Paris, TX",
    );
    assert_reads(&["#a,#b\n#b,#c\n"], "3: #a-#b #b-#c");
    assert_reads(&[",x,y,z\nx,0,1,0\ny,1,0,1\nz,0,1,0\n"], "3: x-y y-z");
    assert_reads(&["s a\ns b\na 1\nb 2\n1 2\n"], "5: 1-2 1-a 2-b a-s b-s");
    assert_reads(
        &["source,target\nRoom # 1,Room\u{a0}# 2\nRoom # 2,01\n01,1\n"],
        "4: 01-1 01-Room # 2 Room # 1-Room # 2",
    );
    assert_reads(&[",0,1,2\n0,7,2,0\n1,0,0,3\n2,4,0,0\n"], "3: 0-0×7 0-1×2 0-2×4 1-2×3");
    assert_reads(&["10 900\n900 20\n"], "3: 10-900 20-900");
    assert_reads(&["# Nodes: 5 Edges: 2\n0 1\n1 4\n"], "5: 0-1 1-4");
}

#[test]
fn loops_repeats_and_multiplicities_are_kept() {
    assert_reads(&["p edge 3 3\ne 1 2\ne 2 1\ne 2 2\n"], "3: 1-2 1-2 2-2");
    assert_reads(
        &["%%MatrixMarket matrix coordinate integer symmetric\n2 2 2\n1 1 4\n2 1 3\n"],
        "2: 1-1×2 1-2×3",
    );
}

#[test]
fn dimacs_lists_count_from_zero_once_read() {
    assert_eq!(parse("p edges 2 1\ne 1 2\nf 2 3 1 \n", None).unwrap()[0].lists, [(1, vec![2, 0])]);
}

#[test]
fn graph6_follows_its_specification() {
    assert_reads(&["DQc", ">>graph6<<DQc\r\n"], "5: 0-2 0-4 1-3 3-4");
    assert_reads(&[&format!("~??~_{}", "?".repeat(325))], "63: 0-1");
    assert_eq!(
        parse("?\n@\nA_\n", None).unwrap().iter().map(summary).collect::<Vec<_>>(),
        ["0: ", "1: ", "2: 0-1"]
    );
}

#[test]
fn a_name_that_happens_to_be_graph6_is_a_vertex() {
    assert_reads(&["Ann Bob\nBob Eve\nCy\n"], "4: Ann-Bob Bob-Eve");
    assert_reads(&["Ann,Bob\nDan\n"], "3: Ann-Bob");
    assert_reads(&["My small graphs\nfrom 2024\nDQc\n"], "5: 0-2 0-4 1-3 3-4");
}

#[test]
fn a_first_row_that_may_count_the_rest_is_left_to_the_user() {
    let text = "5 3\n0 1\n1 2\n2 3\n";
    assert!(matches!(parse(text, None).unwrap_err().fault, Fault::Header(_)));
    assert_eq!(
        [true, false].map(|header| summary(&parse(text, Some(header)).unwrap()[0])),
        ["5: 0-1 1-2 2-3", "5: 0-1 1-2 2-3 3-5"]
    );
}

#[test]
fn faults_name_their_line_and_cause() {
    for (text, expected) in [
        ("", "line 1: no graph"),
        (">>graph6<<", "line 1: no graph"),
        ("DQc\nDQ\n", "line 2: expected a whole graph"),
        ("DQ\n", "line 1: expected edges with commas"),
        ("a|b\nb|c\n", "line 1: expected edges with commas"),
        ("source,target\n-,-\n1,2\n2,3\n", "line 2: expected numbers under the header"),
        (",a,b,c\na,0,1,1\nb,1,0,n/a\nc,1,1,0\n", "line 3: `n/a` is not a finite number"),
        ("p edge 9\ne 1 2\n", "line 1: expected `p edge`, then"),
        ("p edge 3 5\ne 1 2\n", "line 1: the header promises 5"),
        ("p edge 3 1\ne 1 4\n", "line 2: there is no vertex 4"),
        ("p edge 3 1\ne 1\n", "line 2: expected `e`, then two"),
        ("p edge 3 1\ne 1 2\nf 1 0\n", "line 3: expected `f`"),
        ("p edge 4000000000 0\n", "line 1: the graph has more than the limit"),
        ("1 2\n2 3 4\n3 4\n4 1\n", "line 2: expected rows alike"),
        ("a b c\nb c d\n", "line 1: expected rows alike"),
        ("Table 1\n1 2\n2 3\n", "line 1: `Table 1` may be a header"),
        ("0,1\na,b\nb,c\n", "line 1: `0 1` may be a header"),
        ("5 4\n1 2\n1 3\n1 4\n1 5\n", "line 1: `5 4` may be a header"),
        ("key,a,b\n7,1,2\n8,2,3\n", "line 2: the first column may number"),
        ("source,target\nM\u{fffd}ller,a\n", "line 2: expected names in UTF-8"),
        ("source,target\n\"a,b\nb,c\nc,d\n", "line 2: expected a name on one line"),
        ("source,target\n#rust,ada\n", "line 2: expected a space after"),
        ("0 1 2\n1 3 4\n2\n", "line 3: expected rows alike"),
        ("#x\n# GMT Sat\n# \n0 1\n", "line 1: this looks like a networkx"),
        ("# Nodes: 4 Edges: 5\n1 2\n", "line 1: the header promises 5"),
        ("p edge 1 0\nf 1 1\nf 1 2\n", "line 3: expected one `f` line"),
        ("graph G {\na -- b\n}\n", "line 1: this looks like DOT"),
        ("<?xml version=\"1.0\"?>", "line 1: this looks like XML"),
    ] {
        let message = parse(text, None).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{text:?}: {message}");
    }
}

#[test]
fn gzipped_files_are_unpacked() {
    let file = tempfile::Builder::new().suffix(".txt.gz").tempfile().unwrap();
    let mut packer = flate2::write::GzEncoder::new(&file, flate2::Compression::fast());
    packer.write_all(b"1 2\n").unwrap();
    packer.finish().unwrap();
    assert_eq!(summary(&mc_formats::read_graphs(file.path(), None).unwrap()[0]), "2: 1-2");
}

proptest! {
    #![proptest_config(seeded::cases(256))]

    #[test]
    fn no_text_causes_a_panic(text in "(p edge |e |f |from|to|[0-3]|[a-c]|[ ,;\t\n\n\"#~?{]|é){0,40}", header: Option<bool>) {
        if let Err(error) = parse(&text, header) {
            prop_assert!(error.line <= text.lines().count().max(1));
        }
    }
}
