//! Input past the limits is refused, within 300 MB of address space and ten seconds of work.

use std::fs;

use crate::shell;

const COUNT: &str = "colorings count -k 3";

#[track_caller]
fn assert_refused(command: &str, name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    let script =
        format!("ulimit -v 300000; ulimit -t 10; exec \"$0\" {command} {name} --threads 1");
    let output = shell(folder.path(), &script).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && message.contains(cause), "{name}: {output:?}");
}

#[test]
fn an_archive_that_unpacks_past_the_limit() {
    let member = shell(".".as_ref(), "head -c 16777216 /dev/zero | gzip").output().unwrap().stdout;
    assert_refused("volume", "zeros.gz", member.repeat(65), "the limit of 1 GiB");
}

#[test]
fn nesting_and_entities() {
    let levels: String = (0..50_000).map(|k| format!("<a xmlns:n{k}=\"u\">")).collect();
    assert_refused("volume", "deep.xml", levels, "the limit of 1000 levels");
    assert_refused("volume", "deep.json", "{\"a\":".repeat(100_000), "recursion limit");
    assert_refused("volume", "entity.xml", "<!DOCTYPE a [<!ENTITY b \"c\">]><a>&b;</a>", "DTD");
}

#[test]
fn counts_in_headers() {
    let market = "%%MatrixMarket matrix coordinate pattern general\n@ @ 1\n1 1\n";
    for (command, text, cause) in [
        ("volume", "begin @ 3 real 1 2 3 end", "far too short"),
        ("volume", "begin 3 @ real 1 2 3 end", "50000 variables"),
        ("chain", market, "sums to 0"),
        (COUNT, market, "20000000 vertices"),
        (COUNT, "p edge @ @\n", "20000000 vertices"),
        (COUNT, "# Nodes: @ Edges: 1\n1 2\n", "20000000 vertices"),
    ] {
        assert_refused(command, "counts", text.replace('@', "999999999999"), cause);
    }
}

#[test]
fn one_enormous_row() {
    for command in ["volume", "chain", COUNT] {
        assert_refused(command, "row.csv", "1,".repeat(10_000_000), "the limit of 4 MiB");
    }
}

#[test]
fn one_wide_row_among_many_short_ones() {
    let (padding, short) = (",".repeat(200_000), "1,1\n".repeat(200_000));
    assert_refused("chain", "ragged.csv", format!("{short}1{padding}\n"), "200001 cells");
    assert_refused("volume", "ragged.csv", format!("{padding}1,<=,1\n{short}"), "line 2");
}

#[test]
fn a_graph6_file_of_too_many_edges() {
    // The complete graph on 6 × 64² vertices.
    let text = format!("~E??{}", "~".repeat(24_576 * 24_575 / 12));
    assert_refused(COUNT, "complete.g6", text, "200000000 edges");
}
