//! Files as people have them, the mistakes that they make, the limits, and the commands in the manual.

#[path = "../common/mod.rs"]
mod common;
mod forms;
mod late;
mod limits;
mod manual;
mod mistakes;
mod output;

/// The text of a file in `stages/`.
fn stage(name: &str) -> String {
    std::fs::read_to_string(stage_path(name)).unwrap()
}

fn stage_path(name: &str) -> String {
    format!("{}/tests/inputs/stages/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// `eggsel select` for gfx1100.
fn select(input: &str) -> common::Run {
    common::eggsel(&["select", "-", "--cpu", "gfx1100"], input)
}

#[track_caller]
fn assert_passes(options: &[&str], input: &str, functions: usize) {
    let report = common::eggsel(&[&["check", "-", "--trials", "4"], options].concat(), input).succeeded();
    assert!(report.starts_with(&format!("{functions} passed, 0 mismatched, 0 not checked")), "{report}");
}

fn file_of(text: &str) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

fn path_of(file: &tempfile::NamedTempFile) -> &str {
    file.path().to_str().unwrap()
}
