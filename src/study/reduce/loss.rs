//! Whether a function comes out longer than LLVM makes it, and smaller IR that still does.

use std::ffi::OsString;
use std::fs;
use std::process::{Command, Stdio};

use super::{Reduced, Reducer};
use crate::compile::{Driver, Input, LlvmSelector, Measured};
use crate::error::{Error, Result};
use crate::llvm::mir::IrModule;
use crate::study::catching_panics;
use crate::verify::shrink::{instruction_count, shrink};

/// Those of llvm-reduce's passes that remove code, and leave the target's attributes alone.
const PASSES: &str = "--delta-passes=basic-blocks,simplify-cfg,unreachable-basic-blocks,instructions,\
                      operands-skip,global-variables";

impl Reducer<'_> {
    /// The goal that the code is longer than GlobalISel's.
    pub fn loss_to_global_isel(&self, input: &Input) -> Result<Option<Reduced>> {
        let (generic, cpu) = self.selectable(input)?;
        // Shrinking may remove the IR that names the processor.
        let as_input =
            |text: &str| Input { name: "reduced.mir".into(), bytes: format!("# cpu: {cpu}\n{text}").into() };
        let still_loses = |text: &str| loses(&as_input(text), LlvmSelector::GlobalIsel, self.driver);
        if !still_loses(&generic.text) {
            return Ok(None);
        }
        let (text, instructions) = shrink(&generic.text, &still_loses)?;
        let finding = describe_loss(&as_input(&text), LlvmSelector::GlobalIsel, self.driver)?;
        Ok(Some(Reduced { text, instructions, finding }))
    }

    /// The goal that the code is longer than SelectionDAG's. The result is generic MIR unless the caller `wants_ir`.
    pub fn loss_to_selection_dag(&self, input: &Input, wants_ir: bool) -> Result<Option<Reduced>> {
        let (_, cpu) = self.selectable(input)?;
        if !loses(input, LlvmSelector::SelectionDag, self.driver) {
            return Ok(None);
        }
        let small = reduce_ir(input, &cpu, &self.probe_arguments)?;
        let mir = self.driver.translate(&small)?.text;
        let instructions = instruction_count(&mir)?;
        let finding = describe_loss(&small, LlvmSelector::SelectionDag, self.driver)?;
        Ok(Some(Reduced {
            text: if wants_ir { small.text()?.to_owned() } else { mir },
            instructions,
            finding,
        }))
    }
}

/// Answers llvm-reduce: whether its `attempt` still loses to SelectionDAG.
pub fn probe(attempt: &Input, cpu: &str, driver: &Driver) -> bool {
    loses(&with_cpu_comment("the attempt", &attempt.bytes, cpu), LlvmSelector::SelectionDag, driver)
}

fn describe_loss(input: &Input, rival: LlvmSelector, driver: &Driver) -> Result<String> {
    let (ours, theirs) = counts(input, rival, driver)?.unwrap_or_default();
    Ok(format!("its code has {ours} instructions, and that of {} has {theirs}", rival.name()))
}

/// The number of instructions in eggsel's code and in the rival's. `None` if the rival cannot compile this input.
fn counts(input: &Input, rival: LlvmSelector, driver: &Driver) -> Result<Option<(u64, u64)>> {
    let generic = driver.translate(input)?;
    let selection = catching_panics(|| generic.selector.select(&generic.name, &generic.text))?;
    let tables = generic.selector.plain_tables(&IrModule::parse(&generic.text))?;
    if !rival.can_compile(input, &tables.processor) {
        return Ok(None);
    }
    let total = |measured: Vec<Measured>| measured.iter().filter_map(|each| each.measures.instructions).sum();
    driver.llc()?;
    let Ok(theirs) = rival.measure(input, &generic.text, &tables, driver) else { return Ok(None) };
    Ok(Some((total(driver.measure(&selection, &generic.selector)?), total(theirs))))
}

fn loses(input: &Input, rival: LlvmSelector, driver: &Driver) -> bool {
    counts(input, rival, driver).is_ok_and(|counts| counts.is_some_and(|(ours, theirs)| ours > theirs))
}

/// SelectionDAG takes only IR, so llvm-reduce shrinks that, and runs this program to [`probe`] each attempt.
fn reduce_ir(input: &Input, cpu: &str, probe_arguments: &[OsString]) -> Result<Input> {
    let cannot = |error: std::io::Error| Error::invalid(format!("cannot run llvm-reduce: {error}"));
    let folder = tempfile::tempdir().map_err(cannot)?;
    let [before, after] = ["before.ll", "after.ll"].map(|name| folder.path().join(name));
    fs::write(&before, &input.bytes).map_err(cannot)?;
    let flag = |name: &str, value: OsString| OsString::from_iter([name.into(), value]);
    let own = probe_arguments.iter().cloned().chain([cpu.into()]);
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
    Ok(with_cpu_comment(&input.name, &fs::read(after).unwrap_or_else(|_| input.bytes.clone()), cpu))
}

/// llvm-reduce drops comments, and a `; cpu:` line with them.
fn with_cpu_comment(name: &str, ir: &[u8], cpu: &str) -> Input {
    Input { name: name.to_owned(), bytes: [format!("; cpu: {cpu}\n").as_bytes(), ir].concat() }
}
