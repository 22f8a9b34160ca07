//! One function of a file, from its text to the text of its selected form.

use super::Selector;
use super::function::{self, Observer};
use super::stats::{FunctionStats, Stage};
use super::tuning::Machine;
use crate::error::{Error, ErrorKind, Result};
use crate::mir::{Body, Document, Edits, Fields, Instr, IrModule, find_outside};
use crate::target::Source;

#[derive(Default)]
pub struct Written {
    /// Empty for a function that is left to llc.
    pub text: String,
    /// To be added to the function's IR.
    pub attributes: Vec<&'static str>,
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
        let text = match self.select_fields(&fields, module, machine, &mut stats, observer) {
            Err(refusal)
                if self.falls_back && refusal.kind() == ErrorKind::Unsupported && has_ir(&fields, module) =>
            {
                stats.fallback = Some(refusal.reason().to_owned());
                Ok(Written::default())
            }
            selected => selected,
        };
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
        if fields.boolean("selected") == Some(true) {
            return Err(already_selected());
        }
        #[allow(clippy::needless_late_init, reason = "the body may come to borrow from this")]
        let raised;
        let body = stats.times.measure(Stage::Read, || fields.body())?;
        let ir = module.function(&stats.name);
        let source = Source { module, ir, fields, body: &body };
        if let Some(own) =
            source.attribute("target-cpu").filter(|&own| own != machine.cpu && machine.target.uses_llc())
        {
            return Err(Error::invalid(format!("the input was written for {own}, not {}", machine.cpu)).help(
                "its arguments, its wave size and its `target-cpu` attribute depend on that; write it again for one processor",
            ));
        }
        let tables = self.tables(machine, machine.target.variants(source))?;
        let looks_selected = looks_selected(&body);
        let explain = |error| if looks_selected { already_selected() } else { error };

        raised =
            stats.times.measure(Stage::Read, || machine.target.raise(source, &tables)).map_err(explain)?;
        let mut body = raised.as_ref().map_or(Ok(body), |listing| listing.body())?;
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
            edits.forget_registers(fields, &lowering.live_ins());
            update_old_fields(fields, &mut edits);
            lowering.edit_fields(&mut edits);
            edits.set(&["body"], text);
            edits.apply(fields, &mut out);
            Written { text: out, attributes: machine.target.missing_attributes(source, &tables) }
        }))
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

/// Gives each named function's IR its attributes. `mir` starts as `input`, the text of `module`, does.
pub fn add_attributes<'w>(
    mir: &mut String,
    input: &str,
    module: &IrModule<'_>,
    added: impl Iterator<Item = (&'w str, &'w Written)>,
) {
    let insertion = |(name, written): (&str, &Written)| {
        let header = module.function(name).filter(|_| !written.attributes.is_empty())?.header;
        let (start, name_at) =
            (header.as_ptr().addr().checked_sub(input.as_ptr().addr())?, header.find('@')?);
        let followers = [" #", " section ", " comdat", " align ", " !", " {"];
        let ends = |at: usize, _| {
            at > name_at
                && header.get(at..).is_some_and(|rest| followers.iter().any(|word| rest.starts_with(word)))
        };
        let at = start + find_outside(header, ends).unwrap_or(header.len());
        let text: String = written.attributes.iter().map(|attribute| format!(" \"{attribute}\"")).collect();
        (mir.get(start..start + header.len()) == Some(header)).then_some((at, text))
    };
    let mut insertions: Vec<_> = added.filter_map(insertion).collect();
    insertions.sort_unstable();
    insertions.into_iter().rev().for_each(|(at, text)| mir.insert_str(at, &text));
}

fn already_selected() -> Error {
    Error::invalid("the input is already selected").help(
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

fn has_ir(fields: &Fields<'_>, module: &IrModule<'_>) -> bool {
    let ir = fields.function_name().and_then(|name| module.function(&name));
    ir.is_some() && fields.boolean("failedISel") == Some(true)
        || fields.body().is_ok_and(|body| Source { module, ir, fields, body: &body }.is_from_ir())
}
