//! `rapidmix chain`, on the sample files.

use std::path::Path;

use approx::assert_relative_eq;
use mc_formats::{ChainOptions, read_chain};
use rapidmix_tests::Outcome;
use serde_json::{Value, json};

fn run(name: impl AsRef<Path>, options: &str) -> Outcome {
    Outcome::of(
        env!("CARGO_BIN_EXE_rapidmix-under-test"),
        "chain",
        &Path::new("data/chains").join(name),
        options,
    )
}

fn analysis(name: &str) -> Value {
    let outcome = run(name, "--json");
    assert_eq!((outcome.status, &outcome.json()["status"]), (0, &json!("ok")), "{outcome:?}");
    outcome.json()
}

#[track_caller]
fn assert_law(analysis: &Value, exact: &[f64]) {
    let laws: Vec<Vec<f64>> = serde_json::from_value(analysis["stationary"].clone()).unwrap();
    assert_relative_eq!(&laws.concat()[..], exact, max_relative = 1e-12);
}

#[test]
fn a_chain_that_is_nearly_split() {
    let analysis = analysis("nearly_split.csv");
    assert_law(&analysis, &[1.0 / 3.0, 1.0 / 3.0, 1.0 / 6.0, 1.0 / 6.0]);
    assert_relative_eq!(
        analysis["spectral_gap"].as_f64().unwrap() * 1e17,
        1.5,
        max_relative = 1e-8
    );
    assert_relative_eq!(
        analysis["mixing_time"].as_f64().unwrap(),
        (8.0_f64 / 3.0).ln() / 1.5e-17,
        max_relative = 1e-9
    );
}

#[test]
fn a_rare_state() {
    assert_relative_eq!(
        analysis("birth_death.csv")["stationary"][0][19].as_f64().unwrap() * 1e19,
        6.58,
        epsilon = 0.005
    );
    let chain =
        read_chain("data/chains/birth_death.csv".as_ref(), ChainOptions::default()).unwrap().chain;
    assert_relative_eq!(
        chain.hitting_times(&[19], &()).unwrap()[0],
        1.8996e18,
        max_relative = 3e-5
    );
}

#[test]
fn a_slow_flip() {
    assert_eq!(analysis("slow_flip.csv")["mixing_time"], 347);
    assert_eq!(
        run("slow_flip.csv", "--json --distance rpd --epsilon 0.5").json()["mixing_time"],
        347
    );
}

#[test]
fn chains_that_never_mix() {
    for (name, laws, period) in [
        ("two_traps.csv", &[1.0, 0.0, 0.0, 0.0, 0.0, 1.0][..], 1),
        ("period_two.csv", &[0.0, 0.5, 0.5], 2),
        ("stored_zeros.mtx", &[1.0, 0.0, 0.0, 1.0], 1),
    ] {
        let analysis = analysis(name);
        assert_law(&analysis, laws);
        assert_eq!(
            json!(["period", "spectral_gap", "mixing_time"].map(|key| &analysis[key])),
            json!([period, 0.0, null])
        );
    }
    assert!(run("period_two.csv", "").stdout.contains("transient states {0}"));
}

#[test]
fn typed_thirds_are_rescaled_with_a_line_that_says_so() {
    assert_law(&analysis("rounded.csv"), &[1.0 / 3.0; 3]);
    assert!(
        run("rounded.csv", "").stdout.contains("rescaled")
            && !run("weather.csv", "").stdout.contains("rescaled")
    );
}

#[test]
fn a_transposed_matrix_names_its_flag() {
    let Outcome { status, stderr, .. } = run("by_columns.csv", "");
    assert!(
        status == 2 && stderr.contains("columns sum to 1") && stderr.contains("--transpose"),
        "{stderr}"
    );
    assert_law(&run("by_columns.csv", "--transpose --json").json(), &[5.0 / 6.0, 1.0 / 6.0]);
}

#[test]
fn counts_name_their_line_and_their_flag() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("counts.csv");
    std::fs::write(&path, "Counts\n\n3,1\n2,2\n").unwrap();
    let Outcome { status, stderr, .. } = run(&path, "");
    assert!(
        status == 2 && stderr.contains("counts.csv: line 3") && stderr.contains("--normalize"),
        "{stderr}"
    );
    assert_law(&run(&path, "--normalize --json").json(), &[2.0 / 3.0, 1.0 / 3.0]);
}

#[test]
fn the_plot_has_the_curve_and_both_bounds() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plot.svg");
    assert_eq!(run("birth_death.csv", &format!("--plot {}", path.display())).status, 0);
    let svg = std::fs::read_to_string(&path).unwrap();
    assert!(
        svg.matches("<circle").count() > 20
            && svg.contains("upper bound")
            && svg.contains("lower bound")
    );

    // A chain with no one limit has no such curve, and the old file stays.
    assert_eq!(run("two_traps.csv", &format!("--plot {}", path.display())).status, 1);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), svg);
}
