//! `rapidmix volume`, as a user runs it.

use std::path::Path;

use rapidmix_tests::Outcome;
use serde_json::{Value, json};

fn run(file: &Path, options: &str) -> Outcome {
    Outcome::of(env!("CARGO_BIN_EXE_rapidmix-under-test"), "volume", file, options)
}

fn on_sample(name: &str, options: &str) -> Outcome {
    run(&Path::new("data").join(name), options)
}

fn on_bytes(bytes: impl AsRef<[u8]>, options: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("body.ine");
    std::fs::write(&path, bytes).unwrap();
    run(&path, options)
}

#[test]
fn every_method_covers_a_sample_file() {
    for (method, guarantee) in
        [("auto", "estimated"), ("nested-balls", "estimated"), ("rejection", "proved")]
    {
        let outcome = on_sample(
            "octahedron.ine",
            &format!("--json --seed 1 --confidence 0.999999 --method {method}"),
        );
        let json = outcome.json();
        assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
        let keys = ["status", "guarantee", "dimension", "ambient_dimension", "seed"];
        assert_eq!(json!(keys.map(|key| &json[key])), json!(["ok", guarantee, 3, 3, 1]));
        let [low, high] = [0, 1].map(|end| json["ln_interval"][end].as_f64().unwrap());
        assert!(
            (low..high).contains(&(4.0_f64 / 3.0).ln())
                && (low..high).contains(&json["ln_volume"].as_f64().unwrap())
        );
    }
}

#[test]
fn the_printed_seed_repeats_the_run_on_any_threads() {
    let first = on_sample("birkhoff10.ine", "--threads 2");
    let seed = first.stdout.lines().find_map(|line| line.strip_prefix("seed")).unwrap();
    assert_eq!(
        on_sample("birkhoff10.ine", &format!("--threads 1 --quiet --seed {seed}")).stdout,
        first.stdout
    );
    assert!(
        first.stdout.contains("81 of 100, measured within the affine hull"),
        "{}",
        first.stdout
    );
}

#[test]
fn a_volume_past_f64_is_still_printed() {
    let text = "begin 4 3 real  0 1 0  0 0 1  2e200 -1 0  2e200 0 -1 end";
    assert!(on_bytes(text, "").stdout.contains("e400 ±"));
    assert_eq!(on_bytes(text, "--json").json()["volume"], Value::Null);
}

#[test]
fn bodies_without_a_volume_exit_with_one() {
    for status in ["empty", "unbounded"] {
        let outcome = on_sample(&format!("{status}.ine"), "--json");
        assert_eq!(
            (outcome.status, &outcome.json()["status"], &outcome.json()["ln_volume"]),
            (1, &json!(status), &Value::Null)
        );
        assert!(on_sample(&format!("{status}.ine"), "").stdout.contains(status));
    }
}

#[test]
fn unmet_requests_exit_with_one_and_say_why() {
    for (options, cause) in [
        ("--error 0.001 --time-limit 0.2", "stopped"),
        ("--error 1e-9", "out of reach"),
        ("--method rejection", "too rare"),
    ] {
        let outcome = on_sample("birkhoff10.ine", &format!("--json {options}"));
        assert_eq!((outcome.status, &outcome.json()["status"]), (1, &json!("unconverged")));
        assert!(outcome.json()["message"].as_str().unwrap().contains(cause), "{}", outcome.stdout);
    }
}

#[test]
fn bad_usage_exits_with_two() {
    for options in [
        "--error 10",
        "--error -1",
        "--error nan",
        "--confidence 95",
        "--threads 0",
        "--time-limit -1",
        "--method x",
    ] {
        let outcome = on_sample("octahedron.ine", options);
        assert!(
            outcome.status == 2 && outcome.stdout.is_empty() && outcome.stderr.starts_with("error"),
            "{options}"
        );
    }
}

#[test]
fn unreadable_input_names_file_line_and_cause() {
    for (outcome, message) in [
        (
            on_bytes("begin\n2 2 real\n1 1\nNaN -1\nend", ""),
            "body.ine: line 4: `NaN` is not a finite number",
        ),
        (
            on_bytes("begin\n1000000000 3 real\n1 1 1\nend", ""),
            "body.ine: line 2: the header promises 1000000000 rows",
        ),
        (on_bytes([0xff, 0, 0x80, 7], ""), "body.ine: this is a binary file"),
        (on_bytes("begin 0 20000 real end", ""), "past the limit"),
        (on_sample("missing.ine", ""), "missing.ine: "),
    ] {
        assert!(outcome.status == 2 && outcome.stderr.contains(message), "{}", outcome.stderr);
    }
}

#[test]
fn encodings_do_not_matter() {
    let text = "\u{feff}Créé à la main\r\nbegin\r\n2 2 integer\r\n1 1\r\n2 -1\r\nend\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = text.chars().skip(1).map(|c| c as u8).collect();
    for bytes in [text.as_bytes(), &utf16, &latin1] {
        assert!(on_bytes(bytes, "").stdout.contains("3.000000 (exact)"));
    }
}
