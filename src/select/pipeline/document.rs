//! One function of a file, from its text to the text of its selected form.

use super::Selector;
use super::function::{self, Observer};
use super::stats::{FunctionStats, Stage};
use super::tuning::Machine;
use crate::error::{Error, Result};
use crate::llvm::mir::{Body, Document, Edits, Fields, Instr, IrEdits, IrFunction, IrModule};
use crate::select::import::remove_unreachable_blocks;
use crate::select::target::{Source, names_ir_block};

const ALREADY_SELECTED: &str = "the input is already selected";

#[derive(Default)]
pub struct Written {
    /// Empty for a function that is left to llc.
    pub text: String,
    pub ir_edits: IrEdits,
}

impl Selector {
    pub(super) fn select_document<'a>(
        &self,
        document: &Document<'a>,
        module: &IrModule<'a>,
        machine: &Machine,
        observer: Observer<'_>,
    ) -> Result<(Written, FunctionStats)> {
        let mut stats = FunctionStats::default();
        let fields = stats.times.measure(Stage::Read, || document.fields());
        stats.name = fields.required_name().map_err(|error| error.at_line(document.line))?;
        let _span = tracing::info_span!("function", name = stats.name).entered();
        let text = check_is_input_for(machine, &fields, module.function(&stats.name)).and_then(|()| {
            let selected = match self.rejected.get(&stats.name) {
                Some(reason) => Err(Error::unsupported(reason)),
                None => self.select_fields(&fields, module, machine, &mut stats, observer),
            };
            match selected {
                Err(refusal)
                    if self.falls_back && refusal.reason() != ALREADY_SELECTED && has_ir(&fields, module) =>
                {
                    stats.fallback = Some(refusal.reason().to_owned());
                    Ok(Written::default())
                }
                selected => selected,
            }
        });
        let text = text.map_err(|error| error.at_line(document.line).in_function(&stats.name))?;
        tracing::info!(cost = stats.figures.cost, instructions = stats.figures.instructions, "selected");
        Ok((text, stats))
    }

    fn select_fields<'a>(
        &self,
        fields: &Fields<'a>,
        module: &IrModule<'a>,
        machine: &Machine,
        stats: &mut FunctionStats,
        observer: Observer<'_>,
    ) -> Result<Written> {
        if fields.boolean("failedISel") == Some(true) {
            return Err(Error::unsupported("llc could not translate this to generic MIR")
                .help("`-global-isel-abort=1` makes it say why"));
        }
        #[allow(clippy::needless_late_init, reason = "the body may come to borrow from this")]
        let raised;
        let body = stats.times.measure(Stage::Read, || fields.body())?;
        let ir = module.function(&stats.name);
        let source = Source { module, ir, fields, body: &body };
        let tables = self.tables(machine, machine.target.variants(source))?;
        let looks_selected = looks_selected(&body);
        let explain = |error| if looks_selected { already_selected() } else { error };

        raised =
            stats.times.measure(Stage::Read, || machine.target.raise(source, &tables)).map_err(explain)?;
        let mut body = raised.as_ref().map_or(Ok(body), |listing| listing.body())?;
        remove_unreachable_blocks(&mut body).map_err(explain)?;
        body.split_after(|instr| machine.target.ends_block(instr));
        let source = Source { module, ir, fields, body: &body };
        let mut lowering = machine.target.lowering(source, &tables)?;
        let text = function::select(source, &tables, &mut *lowering, &self.method, stats, observer)
            .map_err(explain)?;

        Ok(stats.times.measure(Stage::Write, || {
            let (mut edits, mut out) = (Edits::default(), String::with_capacity(text.len() + 4096));
            ["legalized", "regBankSelected", "selected"]
                .into_iter()
                .for_each(|key| edits.set(&[key], "true"));
            // Only the entry block's: llc takes any other live-in for used, and may reserve flat scratch for it.
            let (listed, reads) = (&body.blocks[0].live_ins, lowering.live_ins());
            let added = reads.iter().map(String::as_str).filter(|register| !listed.contains(register));
            edits
                .forget_registers(listed.iter().filter_map(|live_in| live_in.split(':').next()).chain(added));
            update_old_fields(fields, &mut edits);
            lowering.edit_fields(&mut edits);
            edits.set(&["body"], text);
            edits.apply(fields, &mut out);
            Written { text: out, ir_edits: lowering.edit_ir() }
        }))
    }
}

/// The mistakes that llc's selector could not make up for either.
fn check_is_input_for(machine: &Machine, fields: &Fields<'_>, ir: Option<IrFunction<'_, '_>>) -> Result<()> {
    if fields.boolean("selected") == Some(true) {
        return Err(already_selected());
    }
    match ir.and_then(|ir| ir.attribute("target-cpu")) {
        Some(own) if own != machine.cpu && machine.target.uses_llc() => {
            Err(Error::invalid(format!("the input was written for {own}, not {}", machine.cpu)).help(
                "its arguments, its wave size and its `target-cpu` attribute depend on that; write it again for one processor",
            ))
        }
        _ => Ok(()),
    }
}

/// llc 22 no longer reads these as LLVM 19 writes them.
fn update_old_fields(fields: &Fields<'_>, edits: &mut Edits) {
    if fields.get("hasEHCatchret").is_some() {
        edits.remove("hasEHCatchret");
        let frame = fields.nested("frameInfo");
        let points = ["savePoint", "restorePoint"].into_iter().filter(|key| frame.get(key).is_some());
        points.for_each(|key| edits.set(&["frameInfo", key], "[]"));
    }
}

fn already_selected() -> Error {
    Error::invalid(ALREADY_SELECTED).help(
        "give it to `llc-22 -start-before=finalize-isel`, or write generic MIR with `-global-isel -stop-after=irtranslator`",
    )
}

/// SelectionDAG does not set `selected:`, but it leaves no type and no generic instruction.
fn looks_selected(body: &Body<'_>) -> bool {
    let computes = |instr: &Instr<'_>| instr.opcode != "COPY" && !instr.defs().is_empty();
    body.register_types.iter().all(Option::is_none)
        && !body.instrs().any(|instr| instr.opcode.starts_with("G_"))
        && body.instrs().any(computes)
}

/// Whether llc made the function from the module's IR. This works on a body that cannot be read.
fn has_ir(fields: &Fields<'_>, module: &IrModule<'_>) -> bool {
    let lines = fields.get("body").into_iter().flat_map(|body| body.text.lines());
    let mut labels = lines.map(str::trim_ascii).filter(|line| line.starts_with("bb."));
    fields.function_name().is_some_and(|name| module.function(&name).is_some())
        && (fields.boolean("failedISel") == Some(true) || labels.any(names_ir_block))
}
