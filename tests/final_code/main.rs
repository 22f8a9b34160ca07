//! The simulator of final assembly, through `eggsel run` and `eggsel check`.

#[path = "../common/mod.rs"]
mod common;
mod compilers;
mod hidden_faults;
mod known_answers;
mod models;
mod reader;

use common::{Run, eggsel};

/// A file with one exported function `f`, whose first instruction is on line 5.
fn function(cpu: &str, code: &str) -> String {
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{cpu}\"\n.text\n.globl f\nf:\n{code}\ns_setpc_b64 s[30:31]\n"
    )
}

fn run(assembly: &str, arguments: &[&str]) -> Run {
    eggsel(&[&["run", "-"], arguments].concat(), assembly)
}

/// `eggsel check` on IR or MIR against `assembly`.
fn check_against(input: &str, assembly: &str, more: &[&str]) -> Run {
    let file = tempfile::Builder::new().suffix(".s").tempfile().unwrap();
    std::fs::write(&file, assembly).unwrap();
    eggsel(&[&["check", "-", "--selected", file.path().to_str().unwrap()], more].concat(), input)
}

#[track_caller]
fn assert_mismatch(run: Run, mentions: &[&str]) {
    assert_eq!(run.status, 1, "{}{}", run.stdout, run.stderr);
    for words in [&["mismatch: "], mentions].concat() {
        assert!(run.stdout.contains(words), "no `{words}` in:\n{}", run.stdout);
    }
}
