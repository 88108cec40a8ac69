//! Outputs that are links, pipes, open descriptors and `-`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use tempfile::TempDir;

use crate::shell;

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data");
const DRAWS: &str = "sample \"$DATA/octahedron.ine\" --draws 40 --out";
/// Each option that writes, but for its file.
const WRITERS: [&str; 5] = [
    DRAWS,
    "sample \"$DATA/octahedron.ine\" --draws 40 --report",
    "colorings sample \"$DATA/graphs/petersen.col\" -k 3 --out",
    "chain \"$DATA/chains/weather.csv\" --plot",
    "expander build margulis -m 3 --out",
];

/// Runs a script in which `w FILE` writes, and gives its folder.
#[track_caller]
fn after(writer: &str, script: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let script = format!("set -e; w() {{ \"$0\" --seed 1 {writer} \"$@\"; }}; {script}");
    let output = shell(folder.path(), &script).env("DATA", DATA).output().unwrap();
    assert!(output.status.success(), "{script}: {output:?}");
    folder
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn a_dash_is_standard_output_and_the_summary_keeps_out() {
    for writer in WRITERS {
        let folder = after(writer, "w plain; w - --json 2> summary | cat > piped; test ! -e ./-");
        assert_eq!(read(&folder, "piped"), read(&folder, "plain"), "{writer}");
        assert!(read(&folder, "summary").starts_with(r#"{"status":"ok""#), "{writer}");
    }
}

#[test]
fn a_link_to_a_descriptor_adds_to_its_file_and_stays_a_link() {
    for descriptor in [1, 2, 7] {
        let folder = after(
            DRAWS,
            &format!(
                "w plain; ln -s /proc/self/fd/{descriptor} link; echo old > log; \
                 {{ w link; w link; }} {descriptor}>> log; test -L link"
            ),
        );
        assert_eq!(read(&folder, "log"), format!("old\n{}", read(&folder, "plain").repeat(2)));
    }
}

#[test]
fn data_take_their_turn_among_other_output() {
    let script = "w plain; ln -s /proc/self/fd/1 link; { echo before; w link; echo after; } > log";
    let folder = after(DRAWS, script);
    assert_eq!(read(&folder, "log"), format!("before\n{}after\n", read(&folder, "plain")));
}

#[test]
fn dangling_links_lead_to_a_new_file_with_the_usual_mode() {
    let script =
        "umask 022; mkdir sub; ln -s sub/next link; ln -s ../new sub/next; w plain; w link";
    let folder = after(DRAWS, &format!("{script}; test -L link; test -L sub/next"));
    assert_eq!(read(&folder, "new"), read(&folder, "plain"));
    assert_eq!(folder.path().join("new").metadata().unwrap().permissions().mode() & 0o777, 0o644);
}

#[test]
fn an_array_that_comes_by_instalments_passes_through_a_pipe() {
    // One instalment holds 2²⁰ draws.
    let writer = "sample \"$DATA/octahedron.ine\" --draws 1100000 --out";
    let script = "w plain.npy; mkfifo pipe.npy; timeout 100 cat pipe.npy > copy & w pipe.npy; wait";
    after(writer, &format!("{script}; test -p pipe.npy; cmp plain.npy copy"));
}

#[test]
fn a_reader_that_has_had_enough_is_no_fault() {
    let script = "{ w - 2> errors; echo $? > status; } | head -n 1";
    let folder = after("expander build margulis -m 300 --out", script);
    assert_eq!([read(&folder, "status"), read(&folder, "errors")], ["0\n", ""]);
}

#[test]
fn places_that_cannot_take_an_output_are_named() {
    for (script, cause) in [
        ("ln -s missing/file link; w link", "there is no such folder"),
        ("ln -s link link; w link", "go round in a circle"),
        ("mkdir folder; w folder", "is a directory"),
        ("w - --report -", "lead to the same place"),
    ] {
        let folder = after(DRAWS, &format!("({script}) 2> errors || test $? = 2"));
        assert!(read(&folder, "errors").contains(cause), "{}", read(&folder, "errors"));
    }
}
