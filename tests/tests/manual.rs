//! The commands in `README.md` and `docs/` work, and print what is shown.
//!
//! Those of `cargo xtask` are parsed by a test of its own.

#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, as tests do")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const BINARY: &str = env!("CARGO_BIN_EXE_rapidmix-under-test");
/// A line of output that stands for any number of lines.
const OMISSION: &str = "…";
/// The lines of a sampled result whose numbers are the same on every processor.
const SETTLED: [&str; 2] = ["dimension", "seed"];

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn pages() -> Vec<String> {
    let docs = workspace().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.filter(|path| path.is_file()).chain([workspace().join("README.md")]);
    paths.map(|path| fs::read_to_string(path).unwrap()).collect()
}

/// The examples of the last release, which must keep working.
fn released_page() -> String {
    fs::read_to_string(workspace().join("tests/data/release/commands.md")).unwrap()
}

/// The fenced blocks in a language.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// Each command of a page, with its output if that is shown.
fn examples(page: &str) -> Vec<(String, Option<&str>)> {
    let mut examples = Vec::new();
    for block in blocks(page, "console") {
        for session in block.strip_prefix("$ ").expect("a prompt opens the block").split("\n$ ") {
            let (command, output) = session.split_once('\n').unwrap_or((session, ""));
            examples.push((command.into(), Some(output)));
        }
    }
    for block in blocks(page, "sh") {
        let joined = block.replace("\\\n", " ");
        let commands = joined.lines().flat_map(|line| line.split(" && "));
        examples.extend(commands.map(|command| (command.into(), None)));
    }
    examples
}

fn copy(from: &Path, to: &Path) {
    if from.is_file() {
        fs::copy(from, to).unwrap();
        return;
    }
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        copy(&entry.path(), &to.join(entry.file_name()));
    }
}

/// Standard output, of a command that must succeed.
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Each word with its digits hidden, the spaces before it, and the column where it ends.
fn outline(line: &str) -> Vec<(String, usize, usize)> {
    let (mut words, mut gap, mut column) = (Vec::new(), 0, 0);
    for word in line.split(' ') {
        column += word.chars().count() + 1;
        gap += 1;
        if !word.is_empty() {
            let number = word.trim_end_matches(['%', ',']);
            let is_number = number.parse().is_ok_and(f64::is_finite);
            let word = if is_number { word.replacen(number, "#", 1) } else { word.into() };
            words.push((word, std::mem::take(&mut gap), column));
        }
    }
    words
}

/// A sampled number may differ. The words after it then move along, or keep their right edges.
fn is_alike(shown: &str, printed: &str, is_sampled: bool) -> bool {
    if !is_sampled || SETTLED.iter().any(|label| shown.starts_with(label)) {
        return shown == printed;
    }
    let (shown, printed) = (outline(shown), outline(printed));
    shown.len() == printed.len()
        && shown.iter().zip(&printed).all(|(a, b)| a.0 == b.0 && (a.1 == b.1 || a.2 == b.2))
}

fn agrees(shown: &[&str], printed: &[&str], is_sampled: bool) -> bool {
    match (shown, printed) {
        ([OMISSION, rest @ ..], _) => {
            (1..=printed.len()).any(|skipped| agrees(rest, &printed[skipped..], is_sampled))
        }
        ([first, shown @ ..], [line, printed @ ..]) => {
            is_alike(first, line, is_sampled) && agrees(shown, printed, is_sampled)
        }
        _ => shown.is_empty() && printed.is_empty(),
    }
}

fn rapidmix(arguments: &[&str], shown: Option<&str>, folder: &Path) {
    let printed = output(Command::new(BINARY).args(arguments).current_dir(folder));
    for file in
        arguments.windows(2).filter(|pair| ["--out", "--report", "--plot"].contains(&pair[0]))
    {
        assert!(folder.join(file[1]).is_file(), "{arguments:?} did not write {}", file[1]);
    }
    let Some(shown) = shown else { return };
    let is_sampled = arguments[0] == "sample" || shown.contains("% confidence");
    let [shown_lines, printed_lines] =
        [shown, &printed].map(|text| text.lines().collect::<Vec<_>>());
    assert!(
        agrees(&shown_lines, &printed_lines, is_sampled),
        "{arguments:?} printed\n{printed}\nbut the manual shows\n{shown}"
    );
}

/// Whether a file exists, or with `*.ext` some file of its folder.
fn exists(path: &str) -> bool {
    let Some((folder, ending)) = path.split_once('*') else {
        return workspace().join(path).exists();
    };
    let mut entries = workspace().join(folder).read_dir().unwrap().map(Result::unwrap);
    entries.any(|entry| entry.file_name().to_string_lossy().ends_with(ending))
}

/// Whether a command that is too slow to run, or needs the network, names only what exists.
fn is_sound(words: &[&str], page: &str) -> bool {
    match words {
        ["cargo", "xtask", ..]
        | ["cargo", "test", "--workspace"]
        | ["cargo", "install", "--locked", "cargo-fuzz"]
        | ["mkdir", "-p", _] => true,
        ["cargo", "test", "-p", package] => {
            exists(&format!("crates/{package}"))
                || page.contains(&package.replacen("mc-", "new-chain ", 1))
        }
        ["cargo", "install", "--path", folder] => exists(&format!("{folder}/src/main.rs")),
        ["pip", "install", source] => source
            .trim_matches('"')
            .rsplit("#subdirectory=")
            .next()
            .is_some_and(|folder| exists(&format!("{folder}/pyproject.toml"))),
        ["cp", sources @ .., _] => sources.iter().all(|source| exists(source)),
        [format, "cargo", "fuzz", "run", target, _, "--fuzz-dir", folder, ..] => {
            let source = fs::read_to_string(workspace().join(folder).join(format!("{target}.rs")));
            source.is_ok_and(|source| {
                source.contains(&format!("\"{}\"", format.trim_start_matches("FORMAT=")))
            })
        }
        _ => false,
    }
}

#[test]
fn every_command_works_and_prints_what_is_shown() {
    let mut compared = 0;
    for page in pages().into_iter().chain([released_page()]) {
        let scratch = tempfile::tempdir().unwrap();
        copy(&workspace().join("tests/data"), &scratch.path().join("tests/data"));
        for (command, shown) in examples(&page) {
            let words: Vec<&str> =
                command.split_whitespace().take_while(|&word| word != "#").collect();
            match &words[..] {
                [] => {}
                ["rapidmix", arguments @ ..]
                | ["cargo", "run", "--release", "-p", "mc-cli", "--", arguments @ ..] => {
                    rapidmix(arguments, shown, scratch.path());
                    compared += usize::from(shown.is_some());
                }
                ["cargo", "run", "--release", "-p", package, "--example", example] => {
                    assert!(
                        exists(&format!("crates/{package}/examples/{example}.rs")),
                        "{command}"
                    );
                    // With no package named, it shares its features and its build with the tests.
                    let arguments = ["run", "--offline", "--quiet", "--example", example];
                    let printed = output(
                        Command::new(env!("CARGO")).args(arguments).current_dir(workspace()),
                    );
                    assert!(!printed.is_empty(), "{command}");
                }
                _ => assert!(
                    is_sound(&words, &page),
                    "`{command}` is unknown, or names what is not there"
                ),
            }
        }
    }
    assert!(compared > 0);
}

#[test]
fn every_option_in_a_synopsis_exists() {
    let pages = pages();
    let synopses = pages.iter().flat_map(|page| blocks(page, ""));
    let synopses: Vec<&str> =
        synopses.filter_map(|block| block.strip_prefix("rapidmix ")).collect();
    assert!(!synopses.is_empty());
    for synopsis in synopses {
        let command = synopsis.split(' ').take_while(|word| word.starts_with(char::is_lowercase));
        let help = output(Command::new(BINARY).args(command).arg("--help"));
        for option in synopsis.split(['[', ']', ' ', '\n']).filter(|word| word.starts_with("--")) {
            assert!(help.split_whitespace().any(|word| word == option), "{option} in {synopsis}");
        }
    }
}

#[test]
fn only_sampled_numbers_may_differ() {
    let shown = ["volume     9.1e-46 ± 8.0%", OMISSION, "x      7.475   1.9", "seed       1"];
    let agrees_with = |at: usize, line: &str, is_sampled| {
        let mut printed = shown;
        printed[at] = line;
        agrees(&shown, &printed, is_sampled)
    };
    for (at, line) in [(0, "volume     8.75e-46 ± 10%"), (2, "x        7.5  1.88")] {
        assert!(agrees_with(at, line, true) && !agrees_with(at, line, false), "{line}");
    }
    for (at, line) in [
        (0, "size       9.1e-46 ± 8.0%"),
        (0, "volume 9.1e-46 ± 8.0%"),
        (0, "volume     NaN ± 8.0%"),
        (2, "x      7.475"),
        (3, "seed       2"),
    ] {
        assert!(!agrees_with(at, line, true), "{line}");
    }
}
