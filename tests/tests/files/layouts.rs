//! `--format` and `--columns` settle how a file is read, or say why they cannot.

use std::fs;

use rapidmix_tests::Outcome;

use crate::BINARY;

const COUNT: [&str; 2] = ["colorings count", "-k 3"];
const CHAIN: [&str; 2] = ["chain", ""];
const VOLUME: [&str; 2] = ["volume", "--error 0.3"];

const TRADES: &str = "Trades\ndate,note,seller,price,buyer\n\
    2024,-,Ada,5,Kurt\n2024,,Kurt,7,Emmy\n2025,late,Emmy,1,Ada\n2025,-,Emmy,2,Sofia\n";
const WEATHER: &str = "days,state,sun,rain,rank\n200,sun,0.9,0.1,1\n165,rain,0.5,0.5,2\n";
const TRIANGLE: &str = "limit;kind;x;cost;y\n1;<=;1;7;1\n0;>=;1;8;0\n0;>=;0;9;1\n";

fn run([command, options]: [&str; 2], text: &str, layout: &str) -> Outcome {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    Outcome::of(BINARY, command, file.path(), &format!("{options} {layout} --json --seed 1"))
}

#[track_caller]
fn assert_read_as(command: [&str; 2], text: &str, layouts: &[&str], clean: &str) {
    let expected = run(command, clean, "").json();
    assert_eq!(expected["status"], "ok");
    for layout in layouts {
        let outcome = run(command, text, layout);
        assert!(outcome.status == 0 && outcome.json() == expected, "{layout}: {outcome:?}");
    }
}

#[test]
fn columns_pick_the_ends_of_edges() {
    let clean = "from,to\nAda,Kurt\nKurt,Emmy\nEmmy,Ada\nEmmy,Sofia\n";
    let layouts = [
        "--columns seller,buyer",
        "--columns Seller,5 --header",
        "--columns 3,5 --header --format EDGES",
    ];
    assert_read_as(COUNT, TRADES, &layouts, clean);
    let saved = format!("\u{feff}{}", TRADES.replace(',', "\t").replace('\n', "\r\n"));
    assert_read_as(COUNT, &saved, &layouts, clean);
    // Without the option, the numbers of the rows would be taken for ends.
    assert_read_as(COUNT, "1 5 6\n2 6 7\n3 7 5\n4 7 8\n", &["--columns 2-3"], clean);
}

#[test]
fn columns_pick_a_matrix_or_constraints_out_of_a_wider_table() {
    let layouts = ["--columns state,sun,rain", "--columns 2-4", "--columns state,rain,3"];
    assert_read_as(CHAIN, WEATHER, &layouts, ",sun,rain\nsun,0.9,0.1\nrain,0.5,0.5\n");
    let layouts = ["--columns x,y,kind,limit", "--format table --columns 3,5,2,1"];
    assert_read_as(VOLUME, TRIANGLE, &layouts, "x,y,,\n1,1,<=,1\n1,0,>=,0\n0,1,>=,0\n");
    let path = "size,a,b,c\n9,0,1,0\n8,1,0,1\n7,0,1,0\n";
    assert_read_as(COUNT, path, &["--format table --columns a,b,c"], "1 2\n2 3\n");
}

#[test]
fn a_format_overrules_the_contents() {
    // As a matrix this is a triangle. As a list with weights it is two separate edges.
    let both = "0 1 2\n1 0 2\n2 3 0\n";
    assert_eq!(run(COUNT, both, "--format table").json()["count"], "6");
    assert_eq!(run(COUNT, both, "--format edges").json()["count"], "36");
    // These names pass for graph6 and for DIMACS.
    assert_eq!(run(COUNT, "Cy\n", "--format edges --no-header").json()["count"], "3");
    assert_eq!(run(COUNT, "e 1 2\ne 2 3\n", "--format edges --no-header").json()["count"], "12");
    let titled = "{draft}\nx,,\n1,<=,1\n1,>=,0\n";
    assert_eq!(run(VOLUME, titled, "").status, 2);
    assert_read_as(VOLUME, titled, &["--format table"], "x,,\n1,<=,1\n1,>=,0\n");
}

#[test]
fn naming_the_format_that_a_file_has_changes_nothing() {
    for (command, format, text) in [
        (COUNT, "dimacs", include_str!("../../data/graphs/petersen.col")),
        (COUNT, "edges", include_str!("../../data/graphs/australia.csv")),
        (COUNT, "graph6", "Cl\n"),
        (COUNT, "mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 1\n2 1\n"),
        (CHAIN, "table", include_str!("../../data/chains/weather.csv")),
        (CHAIN, "mtx", include_str!("../../data/chains/stored_zeros.mtx")),
        (VOLUME, "cdd", include_str!("../../data/octahedron.ine")),
        (VOLUME, "cobra", include_str!("../../data/models/fermentation.json")),
        (VOLUME, "sbml", include_str!("../../data/models/uptake.xml")),
    ] {
        assert_read_as(command, text, &[&format!("--format {format}")], text);
    }
}

#[test]
fn a_layout_that_does_not_fit_is_refused_with_its_cause() {
    let from_r = "\"a\" \"b\"\n\"a\" 0.5 0.5\n\"b\" 0.5 0.5\n";
    for (command, text, layout, cause) in [
        (COUNT, TRADES, "--format csv", "possible values: dimacs, graph6, mtx, edges, table"),
        (COUNT, TRADES, "--columns seller,byer", "no header with `byer`"),
        (COUNT, TRADES, "--columns 1-3", "two columns, not 3"),
        (COUNT, TRADES, "--columns 3,5", "add --header or --no-header"),
        (COUNT, TRADES, "--columns 3,seller", "chosen twice"),
        (COUNT, TRADES, "--columns 0,1", "a number from 1"),
        (COUNT, TRADES, "--columns 5-3", "a range such as"),
        (COUNT, TRADES, "--columns 3,", "expected a heading"),
        (COUNT, TRADES, "--format dimacs", "no graph was found"),
        (COUNT, TRADES, "--format graph6", "a whole graph in graph6"),
        (COUNT, "p edge 2 1\ne 1 2\n", "--columns 2,3", "read as dimacs"),
        (COUNT, "id,id,to\n1,2,3\n", "--columns id,to", "two columns are headed `id`"),
        (CHAIN, WEATHER, "--columns 2-18446744073709551615", "the table has 5"),
        (CHAIN, WEATHER, "--format mtx", "expected `%%MatrixMarket"),
        (CHAIN, from_r, "--columns a,b", "one cell shorter"),
        (CHAIN, from_r, "--columns 2-3", "one cell shorter"),
        (VOLUME, TRIANGLE, "--format cdd", "begin"),
        (VOLUME, TRIANGLE, "--format sbml --columns x,y", "read as sbml"),
        (VOLUME, TRIANGLE, "--format sbml", "line 1"),
        (VOLUME, TRIANGLE, "--format cobra", "line 1"),
    ] {
        let outcome = run(command, text, layout);
        assert!(outcome.status == 2 && outcome.stderr.contains(cause), "{layout}: {outcome:?}");
    }
}
