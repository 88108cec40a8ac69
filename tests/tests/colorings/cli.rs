//! `rapidmix colorings`, as a user runs it.

use std::fs;
use std::path::Path;

use rapidmix_tests::{Graph, Outcome};
use serde_json::json;

const PETERSEN: &str = "data/graphs/petersen.col";

fn run(command: &str, file: impl AsRef<Path>, options: &str) -> Outcome {
    Outcome::of(
        env!("CARGO_BIN_EXE_rapidmix-under-test"),
        &format!("colorings {command}"),
        file.as_ref(),
        options,
    )
}

fn run_on(text: &str, command: &str, options: &str) -> Outcome {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    run(command, file, options)
}

#[test]
fn a_count_prints_for_people_and_as_json() {
    assert!(run("count", PETERSEN, "-k 7").stdout.starts_with("count      27767880 (exact)\n"));
    let exact = run("count", PETERSEN, "-k 7 --json --seed 3").json();
    assert_eq!(
        [&exact["status"], &exact["guarantee"], &exact["count"], &exact["seed"]],
        [&json!("ok"), &json!("exact"), &json!("27767880"), &json!(3)]
    );
    let estimated =
        run("count", PETERSEN, "-k 7 --json --seed 3 --method estimate --confidence 0.999999")
            .json();
    let [low, high] = [0, 1].map(|end| estimated["ln_interval"][end].as_f64().unwrap());
    assert!((low..high).contains(&exact["ln_count"].as_f64().unwrap()));
    assert!(estimated["guarantee"] == "estimated" && estimated["count"].is_null());
}

#[test]
fn a_loop_is_named_and_may_be_ignored() {
    let text = "a b\nb c\nc c\n";
    let zero = run_on(text, "count", "-k 3 --json");
    assert!(zero.status == 0 && zero.json()["count"] == "0" && zero.json()["ln_count"].is_null());
    assert!(run_on(text, "count", "-k 3").stdout.contains("vertex c has a loop; --ignore-loops"));
    assert_eq!(run_on(text, "count", "-k 3 --ignore-loops --json").json()["count"], "12");
    let empty = run_on(text, "sample", "-k 3 --json");
    assert!(empty.status == 1 && empty.json()["status"] == "empty");
}

#[test]
fn lists_count_from_one_in_a_file_and_from_zero_in_draws() {
    let text = "p edge 2 1\ne 1 2\nf 1 3\nf 2 1 3 9\n";
    assert_eq!(run_on(text, "sample", "-k 3 --json").json()["colorings"], json!([[2, 0]]));
    assert!(run_on(text, "count", "-k 3").stdout.contains("colours past the first 3"));
}

#[test]
fn jerrums_method_tells_its_cost_or_refuses() {
    let proved = run("count", PETERSEN, "-k 7 --method jerrum --error 1 --json");
    assert!(proved.stderr.starts_with("cost") && proved.json()["guarantee"] == "proved");
    let refused = run("count", PETERSEN, "-k 6 --method jerrum");
    assert!(refused.status == 2 && refused.stderr.contains("k > 2Δ"), "{refused:?}");
}

#[test]
fn each_graph_of_a_file_gets_a_result() {
    let results = run_on("Bw\nBg\nB?\n", "count", "-k 3 --json").json()["results"].take();
    assert_eq!([0, 1, 2].map(|i| results[i]["count"].clone()), ["6", "12", "27"]);
    let folder = tempfile::tempdir().unwrap();
    let mixed = run_on(
        "Bw\nBg\n",
        "sample",
        &format!("-k 2 --json --out {}/d.csv", folder.path().display()),
    );
    assert!(mixed.status == 1 && mixed.json()["results"][1]["status"] == "ok");
    assert_eq!(["d-1.csv", "d-2.csv"].map(|name| folder.path().join(name).exists()), [false, true]);
}

#[test]
fn the_draws_of_several_graphs_share_a_stream() {
    let piped = run_on("Bw\nBg\n", "sample", "-k 3 --draws 2 --out -");
    let lines: Vec<&str> = piped.stdout.lines().collect();
    assert!(piped.status == 0 && lines.len() == 6 && lines[0] == lines[3], "{piped:?}");
    assert!(!Path::new(env!("CARGO_MANIFEST_DIR")).join("--1").exists());
}

#[test]
fn every_output_holds_the_same_proper_draws() {
    let folder = tempfile::tempdir().unwrap();
    let options = "-k 3 --draws 50 --seed 1";
    let [csv, npy] = ["d.csv", "d.npy"].map(|name| {
        let path = folder.path().join(name);
        assert_eq!(
            run("sample", PETERSEN, &format!("{options} --out {}", path.display())).status,
            0
        );
        fs::read(path).unwrap()
    });
    let printed = run("sample", PETERSEN, &format!("{options} --json")).json();
    let draws: Vec<Vec<u32>> = serde_json::from_value(printed["colorings"].clone()).unwrap();
    assert!(
        printed["draws"] == 50
            && draws.iter().all(|draw| Graph::petersen().with_colors(3).is_proper(draw))
    );
    let rows: String =
        draws.iter().map(|draw| format!("{}\n", json!(draw)).replace(['[', ']'], "")).collect();
    assert_eq!(String::from_utf8(csv).unwrap(), format!("1,2,3,4,5,6,7,8,9,10\n{rows}"));
    let bytes: Vec<u8> = draws.concat().into_iter().flat_map(u32::to_ne_bytes).collect();
    assert!(npy.ends_with(&bytes) && String::from_utf8_lossy(&npy).contains("(50, 10"));
}

#[test]
fn names_stay_text_and_files_are_never_lost() {
    let folder = tempfile::tempdir().unwrap();
    let [input, output] = ["edges.csv", "draws.csv"].map(|name| folder.path().join(name));
    fs::write(&input, "source,target\n=1+1,\"a,b\"\n").unwrap();
    let to = |path: &Path, more: &str| {
        run("sample", &input, &format!("-k 2 --out {} {more}", path.display()))
    };
    assert_eq!(to(&output, "").status, 0);
    let written = fs::read_to_string(&output).unwrap();
    assert!(written.starts_with("'=1+1,\"a,b\"\n"), "{written}");

    assert_eq!(to(&input, "").status, 2);
    let stopped = to(&output, "--draws 100000000000 --time-limit 0.05 --json");
    assert!(stopped.status == 1 && stopped.json()["status"] == "unconverged");
    assert_eq!(fs::read_to_string(&output).unwrap(), written);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn a_doubtful_header_needs_a_flag() {
    let text = "person,friend\na,b\nb,c\n";
    let doubt = run_on(text, "count", "-k 2");
    assert!(
        doubt.status == 2 && doubt.stderr.contains("line 1") && doubt.stderr.contains("--header")
    );
    assert_eq!(
        ["--header", "--no-header"].map(|flag| run_on(
            text,
            "count",
            &format!("-k 2 --json {flag}")
        )
        .json()["count"]
            .take()),
        ["2", "4"]
    );
}
