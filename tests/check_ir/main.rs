//! `eggsel check`, `run` and `reduce` on what llc makes of LLVM IR: no false alarm, and no false pass.

mod arguments;
#[path = "../common/mod.rs"]
mod common;
mod floats;
mod launches;
mod memory;
mod modules;

use common::{Run, eggsel, llc};

const HSA: &str = "target triple = \"amdgcn-amd-amdhsa\"\n";

fn check(ir: &str, cpu: &str, more: &[&str]) -> Run {
    eggsel(&[&["check", "-", "--cpu", cpu], more].concat(), ir)
}

/// Every function of `ir` is run and passes, as final assembly and as selected MIR.
#[track_caller]
fn passes(ir: &str, cpu: &str) {
    let totals =
        format!("{} passed, 0 mismatched, 0 not checked, 0 not selected", ir.matches("define ").count());
    let generic = llc(&[&format!("-mcpu={cpu}"), "-global-isel", "-stop-after=irtranslator"], ir);
    for run in [check(ir, cpu, &[]), check(&generic, cpu, &[])] {
        assert!(run.stdout.starts_with(&totals), "{cpu}\n{}{}", run.stdout, run.stderr);
    }
}

/// What `check` prints for `ir` against `selected`.
fn check_against(ir: &str, cpu: &str, selected: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, selected).unwrap();
    let run = check(ir, cpu, &["--selected", file.path().to_str().unwrap()]);
    run.stdout + &run.stderr
}

fn select(ir: &str, cpu: &str) -> String {
    eggsel(&["compile", "-", "--emit=mir", "--cpu", cpu], ir).succeeded()
}

fn selectiondag(ir: &str, cpu: &str) -> String {
    common::llc(&[&format!("-mcpu={cpu}"), "-stop-after=finalize-isel"], ir)
}
