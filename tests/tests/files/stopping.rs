//! A time limit or Ctrl-C ends every command, in whatever phase it finds it.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Output, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rand::RngExt;

use crate::shell;

/// Commands that would take minutes, or for ever. `silent` is a pipe with nobody at its other end.
const ENDLESS: &[&str] = &[
    "volume silent",
    "volume cube.ine --error 0.0003",
    "volume points.ext",
    "sample silent",
    "sample cube.ine --ess 1e5 --gaussian 3:0.001",
    "sample cube.ine --draws 100000000 --out new.npy",
    "sample small.ine --out silent",
    "colorings count silent -k 3",
    "colorings count torus.mtx -k 12 --ignore-loops --error 0.0001",
    "colorings sample torus.mtx -k 12 --ignore-loops --draws 100000000 --out new.csv",
    "chain silent",
    "expander check silent",
    "expander build random -n 5000000 -d 3 --out new.mtx",
    "expander build margulis -m 3 --out silent",
    "amplify prime 2^23209-1",
    "amplify prime 97 --random-bits silent",
];
/// When the command is told to stop.
const LIMIT: Duration = Duration::from_millis(300);
/// The promise is two seconds. This allows for a busy machine, and still tells that from not stopping.
const PATIENCE: Duration = Duration::from_secs(10);

fn cube(dimension: usize) -> String {
    let side = |j: usize, sign: i8| {
        format!("1 {}{sign}{}\n", "0 ".repeat(j), " 0".repeat(dimension - 1 - j))
    };
    let sides: String = (0..dimension).flat_map(|j| [side(j, 1), side(j, -1)]).collect();
    format!("begin\n{} {} integer\n{sides}end\n", 2 * dimension, dimension + 1)
}

/// Scattered points, whose hull has far too many facets to list.
fn points(count: usize, dimension: usize) -> String {
    let mut rng = mc_core::stream(1, 0);
    let point = |_| {
        let coordinates: String =
            (0..dimension).map(|_| format!(" {}", rng.random::<u8>())).collect();
        format!("1{coordinates}\n")
    };
    let rows: String = (0..count).map(point).collect();
    format!("V-representation\nbegin\n{count} {} integer\n{rows}end\n", dimension + 1)
}

fn start(folder: &Path, command: &str, options: &str) -> Child {
    // A shell that runs the tests in the background has them ignore interrupts.
    let script = format!("exec env --default-signal=INT \"$0\" {command} --seed 1 {options}");
    shell(folder, &script).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn finish(mut child: Child, command: &str) -> Output {
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() {
        if start.elapsed() > PATIENCE {
            child.kill().unwrap();
            panic!("`{command}` did not stop");
        }
        sleep(Duration::from_millis(10));
    }
    child.wait_with_output().unwrap()
}

fn stop_in_both_ways(command: &str) {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("cube.ine"), cube(500)).unwrap();
    fs::write(folder.join("small.ine"), cube(2)).unwrap();
    fs::write(folder.join("points.ext"), points(1000, 200)).unwrap();
    let script = "mkfifo silent && \"$0\" expander build margulis -m 30 --out torus.mtx";
    assert!(shell(folder, script).output().unwrap().status.success());
    let files = fs::read_dir(folder).unwrap().count();

    let limit = format!("--time-limit {} --json > report", LIMIT.as_secs_f64());
    let limited = finish(start(folder, command, &limit), command);
    let report = fs::read_to_string(folder.join("report")).unwrap();
    assert_eq!(limited.status.code(), Some(1), "{command}: {limited:?}");
    assert!(report.starts_with(r#"{"status":"unconverged""#), "{command}: {report}");
    assert_eq!(report.lines().count(), 1, "{command}: {report}");

    let child = start(folder, command, "> report");
    sleep(LIMIT);
    shell(folder, &format!("kill -INT {}", child.id())).status().unwrap();
    assert_eq!(finish(child, command).status.signal(), Some(2), "{command}");
    assert_eq!(fs::read_dir(folder).unwrap().count(), files + 1, "{command} left a file");
}

#[test]
fn every_command_stops() {
    for some in ENDLESS.chunks(5) {
        std::thread::scope(|scope| {
            some.iter().for_each(|command| _ = scope.spawn(|| stop_in_both_ways(command)));
        });
    }
}
