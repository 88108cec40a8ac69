//! Users of the light crates compile nothing heavy.

use std::process::Command;

#[test]
fn light_crates_need_no_solver_and_no_parser() -> Result<(), Box<dyn std::error::Error>> {
    for package in
        ["mc-core", "mc-coupling", "mc-graph", "mc-colorings", "mc-expander", "mc-amplify"]
    {
        let arguments =
            ["tree", "--offline", "--edges", "normal", "--prefix", "none", "--package", package];
        let tree = String::from_utf8(Command::new(env!("CARGO")).args(arguments).output()?.stdout)?;
        let names: Vec<&str> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
        assert!(names.contains(&"rayon"), "{tree}");
        for heavy in ["faer", "nalgebra", "csv", "clap", "serde"] {
            assert!(!names.contains(&heavy), "{package} depends on {heavy}");
        }
    }
    Ok(())
}
