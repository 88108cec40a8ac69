//! `rapidmix sample`, as a user runs it.

use std::fs;
use std::path::Path;

use rapidmix_tests::Outcome;
use serde_json::{Value, json};

const MODEL: &str = "data/models/fermentation.json";

fn run(file: impl AsRef<Path>, options: &str) -> Outcome {
    Outcome::of(
        env!("CARGO_BIN_EXE_rapidmix-under-test"),
        "sample",
        file.as_ref(),
        &format!("--seed 1 {options}"),
    )
}

/// It misses by 5.5 standard errors once in 10⁷ calls.
#[track_caller]
fn assert_mean(found: &Value, variable: usize, mean: f64) {
    let [own, error] =
        ["mean", "mcse_mean"].map(|key| found["summaries"][variable][key].as_f64().unwrap());
    assert!((own - mean).abs() <= 5.5 * error, "{own} against {mean}");
}

#[test]
fn a_model_is_sampled_uniformly_whatever_its_objective() {
    let found = run(MODEL, "--json").json();
    assert_eq!(
        [&found["status"], &found["dimension"], &found["variables"][4]],
        [&json!("ok"), &json!(3), &json!("growth")]
    );
    assert!(
        found["min_ess"].as_f64().unwrap() >= 1000.0 && found["max_rhat"].as_f64().unwrap() <= 1.01
    );
    [(0, 7.5), (4, 0.5), (5, 0.0)]
        .into_iter()
        .for_each(|(variable, mean)| assert_mean(&found, variable, mean));
}

#[test]
fn bounds_and_laws_may_be_changed() {
    let knockout = run(MODEL, "--json --bound ethanol=0:0 --bound R_GROWTH=1:").json();
    assert_eq!(knockout["dimension"], 2);
    assert_mean(&knockout, 4, 4.0 / 3.0);
    // Without its cap, uptake is the sum of three exponentials.
    assert_mean(
        &run(MODEL, "--json --bound uptake=:inf --bound glycolysis=:inf --exponential uptake=2")
            .json(),
        0,
        1.5,
    );
    assert_mean(&run(MODEL, "--json --gaussian lactate=3:0.001").json(), 2, 3.0);
    let unknown = run(MODEL, "--bound eth=0:0");
    assert!(unknown.status == 2 && unknown.stderr.contains("there are ethanol"), "{unknown:?}");
}

#[test]
fn models_without_draws_are_explained() {
    let empty = run(MODEL, "--json --bound growth=3:");
    assert!(empty.status == 1 && empty.json()["status"] == "empty");
    let conflict = empty.json()["conflict"].to_string();
    assert!(
        conflict.contains("growth ≥ 3")
            && conflict.contains("uptake ≤ 10")
            && !conflict.contains("1000"),
        "{conflict}"
    );
    let unbounded = run(MODEL, "--bound lactate=-inf:inf --bound ethanol=0:inf");
    assert!(
        unbounded.status == 1 && unbounded.stdout.contains("escapes    lactate"),
        "{unbounded:?}"
    );
}

#[test]
fn both_formats_hold_the_draws_that_were_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let [csv, npy] = ["d.csv", "d.npy"].map(|name| {
        let path = folder.path().join(name);
        assert_eq!(
            run(MODEL, &format!("--draws 30 --json --out {}", path.display())).json()["draws"],
            30
        );
        fs::read(path).unwrap()
    });
    let text = String::from_utf8(csv).unwrap();
    let (header, rows) = text.split_once('\n').unwrap();
    let values: Vec<f64> =
        rows.split_terminator([',', '\n']).map(|cell| cell.parse().unwrap()).collect();
    assert!(header == "uptake,glycolysis,lactate,ethanol,growth,citrate" && values.len() == 180);
    assert!(
        values
            .chunks(6)
            .all(|v| (2.0 * v[1] - v[2] - v[3] - 10.0 * v[4]).abs() < 1e-12 && v[5] == 0.0)
    );
    assert!(
        String::from_utf8_lossy(&npy[..128]).contains("(5, 6, 6, )")
            && npy[128..].iter().copied().eq(values.iter().flat_map(|value| value.to_le_bytes()))
    );
    assert_eq!(run(MODEL, "--draws 30 --chains 4").status, 2);
}

#[test]
fn a_long_run_is_written_in_instalments() {
    let file = tempfile::Builder::new().suffix(".npy").tempfile().unwrap();
    let found =
        run("data/pyramid.ext", &format!("--draws 1200000 --json --out {}", file.path().display()))
            .json();
    let bytes = fs::read(&file).unwrap();
    let heights: Vec<f64> = bytes[128..]
        .as_chunks()
        .0
        .iter()
        .skip(2)
        .step_by(3)
        .map(|&bytes| f64::from_le_bytes(bytes))
        .collect();
    assert!(heights.len() == 1_200_000 && heights.iter().all(|&height| height > 0.0));
    approx::assert_relative_eq!(
        heights.iter().sum::<f64>() / 1.2e6,
        found["summaries"][2]["mean"].as_f64().unwrap(),
        epsilon = 1e-9
    );
    assert_mean(&found, 2, 0.75);
}

#[test]
fn names_stay_text_and_a_stopped_run_leaves_old_files() {
    let folder = tempfile::tempdir().unwrap();
    let [table, out, page] = ["t.csv", "d.csv", "r.html"].map(|name| folder.path().join(name));
    fs::write(&table, "=cmd(),<script>,<b>,,\n1,1,0,<=,1\n1,0,0,>=,0\n0,1,0,>=,0\n0,0,1,=,0\n")
        .unwrap();
    let options = format!("--out {} --report {}", out.display(), page.display());
    assert_eq!(run(&table, &options).status, 0);
    let [draws, html] = [&out, &page].map(|path| fs::read_to_string(path).unwrap());
    assert!(
        draws.starts_with("'=cmd(),<script>,<b>\n")
            && html.contains("&lt;script&gt;")
            && html.contains("Blocked (1)")
    );
    assert!(!html.contains("<script") && !html.contains("<b>"));

    for stop in ["--ess 5e6", "--draws 10000000000"] {
        let stopped =
            run(&table, &format!("--out {} {stop} --time-limit 0.02 --json", out.display()));
        assert!(
            stopped.status == 1
                && stopped.json()["status"] == "unconverged"
                && fs::read_to_string(&out).unwrap() == draws
        );
    }
    assert_eq!(run(&table, &format!("--out {}", table.display())).status, 2);
}
