//! A write that fails or is interrupted leaves the old file, and nothing else.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::shell;

const SAMPLE: &str =
    concat!("\"$0\" sample '", env!("CARGO_MANIFEST_DIR"), "/data/octahedron.ine'");
const BUILD: &str = "\"$0\" expander build margulis --m 1000";
const OLD: [&str; 3] = ["old.csv", "old.html", "old.mtx"];

fn with_old_files() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    OLD.iter().for_each(|name| fs::write(folder.path().join(name), "old").unwrap());
    folder
}

#[track_caller]
fn assert_untouched(folder: &TempDir) {
    let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    assert_eq!(files.map(|file| fs::read(file).unwrap()).collect::<Vec<_>>(), [b"old"; OLD.len()]);
}

#[test]
fn a_full_disk_is_named() {
    for (script, cause) in [
        (format!("trap '' XFSZ; ulimit -f 1; {SAMPLE} --out old.csv"), "cannot write old.csv"),
        (format!("trap '' XFSZ; ulimit -f 1; {SAMPLE} --report old.html"), "cannot write old.html"),
        (format!("{SAMPLE} --out /dev/full"), "No space left"),
        (format!("{SAMPLE} > /dev/full"), "No space left"),
    ] {
        let folder = with_old_files();
        let output = shell(folder.path(), &script).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(cause), "{script}: {output:?}");
        assert_untouched(&folder);
    }
}

#[test]
fn an_interrupt_in_mid_write_leaves_no_trace() {
    let folder = with_old_files();
    // A shell that runs the tests in the background has them ignore interrupts.
    let script = format!("exec env --default-signal=INT {BUILD} --out old.mtx");
    let mut child = shell(folder.path(), &script).spawn().unwrap();
    let (start, process) = (Instant::now(), child.id());
    let has_written = || {
        let files = fs::read_dir(format!("/proc/{process}/fd")).unwrap().flatten();
        files.map(|file| file.path()).any(|file| {
            file.read_link().is_ok_and(|target| target.starts_with(&folder))
                && file.metadata().is_ok_and(|file| file.len() > 0)
        })
    };
    while !has_written() && start.elapsed() < Duration::from_secs(30) {
        std::thread::sleep(Duration::from_millis(2));
    }
    shell(folder.path(), &format!("kill -INT {process}")).status().unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_untouched(&folder);
}

#[test]
fn a_closed_pipe_is_no_fault() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = shell(".".as_ref(), SAMPLE).stdout(Stdio::from(writer)).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_link_is_written_through() {
    let folder = with_old_files();
    let script = format!("ln -s old.csv link.csv && {SAMPLE} --out link.csv");
    assert!(shell(folder.path(), &script).output().unwrap().status.success());
    assert!(folder.path().join("link.csv").is_symlink());
    assert!(fs::read_to_string(folder.path().join("old.csv")).unwrap().starts_with("x1,x2,x3\n"));
}
