//! Whether a function comes out longer than LLVM makes it, and smaller IR that still does.

use std::ffi::OsString;
use std::fs;
use std::process::{Command, Stdio};

use crate::cli::corpus::surviving;
use crate::compile::input::Input;
use crate::compile::driver::Frontend;
use crate::compile::measure::{Measured, Rival, measure};
use crate::error::{Error, Result};
use crate::llvm::mir::IrModule;

/// Those of llvm-reduce's passes that remove code, and leave the target's attributes alone.
const PASSES: &str = "--delta-passes=basic-blocks,simplify-cfg,unreachable-basic-blocks,instructions,\
                      operands-skip,global-variables";

/// Our instructions and the rival's; `None` if it cannot compile such an input.
pub fn counts(input: &Input, rival: Rival, frontend: &Frontend<'_>) -> Result<Option<(u64, u64)>> {
    let generic = frontend.generic(input)?;
    let selection = surviving(|| generic.selector.select(&generic.name, &generic.text))?;
    let tables = generic.selector.plain_tables(&IrModule::parse(&generic.text))?;
    if !rival.can_compile(input, &tables.processor) {
        return Ok(None);
    }
    let total = |measured: Vec<Measured>| measured.iter().filter_map(|each| each.measures.instructions).sum();
    let Ok(theirs) = rival.measure(input, &generic.text, &tables, frontend.llc()?) else { return Ok(None) };
    Ok(Some((total(measure(&selection, &generic.selector, frontend)?), total(theirs))))
}

pub fn loses(input: &Input, rival: Rival, frontend: &Frontend<'_>) -> bool {
    counts(input, rival, frontend).is_ok_and(|counts| counts.is_some_and(|(ours, theirs)| ours > theirs))
}

/// SelectionDAG takes only IR, so llvm-reduce shrinks that, and asks this same command about each attempt.
pub fn reduce_ir(input: &Input, cpu: &str) -> Result<Input> {
    let cannot = |error: std::io::Error| Error::invalid(format!("cannot run llvm-reduce: {error}"));
    let folder = tempfile::tempdir().map_err(cannot)?;
    let [before, after] = ["before.ll", "after.ll"].map(|name| folder.path().join(name));
    fs::write(&before, &input.bytes).map_err(cannot)?;
    let flag = |name: &str, value: OsString| OsString::from_iter([name.into(), value]);
    let own =
        std::env::args_os().skip(1).filter(|argument| argument != "--").chain(["--probe".into(), cpu.into()]);
    let mut arguments: Vec<_> = own.map(|argument| flag("--test-arg=", argument)).collect();
    arguments.push(flag("--test=", std::env::current_exe().map_err(cannot)?.into()));
    arguments.extend([
        PASSES.into(),
        "--max-pass-iterations=2".into(),
        "-o".into(),
        after.clone().into(),
        before.into(),
    ]);

    let run = |name| Command::new(name).args(&arguments).stdin(Stdio::null()).output();
    let output = run("llvm-reduce-22").or_else(|_| run("llvm-reduce")).map_err(|error| {
        cannot(error)
            .help("it comes with LLVM 22 (`apt-get install llvm-22`); `--goal globalisel` does without it")
    })?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(Error::unsupported(format!(
            "llvm-reduce failed: {}",
            complaint.trim().lines().last().unwrap_or("")
        )));
    }
    // It writes nothing if nothing can go.
    Ok(for_processor(&input.name, &fs::read(after).unwrap_or_else(|_| input.bytes.clone()), cpu))
}

/// llvm-reduce drops comments, and a `; cpu:` line with them.
pub fn for_processor(name: &str, ir: &[u8], cpu: &str) -> Input {
    Input { name: name.to_owned(), bytes: [format!("; cpu: {cpu}\n").as_bytes(), ir].concat() }
}
