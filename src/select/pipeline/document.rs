//! One function of a file: reads and raises its body, has that selected, and falls back to llc if it may.

use super::Selector;
use super::fields::write_function;
use super::function::{self, Observer};
use super::stats::{FunctionStats, Stage};
use super::suitability::{ALREADY_SELECTED, already_selected, check_is_input_for, has_ir, looks_selected};
use super::tuning::Processor;
use crate::error::{Error, Result};
use crate::llvm::mir::{Document, Fields, IrEdits, IrModule};
use crate::select::import::remove_unreachable_blocks;
use crate::select::target::Source;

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
        processor: &Processor,
        observer: Observer<'_>,
    ) -> Result<(Written, FunctionStats)> {
        let mut stats = FunctionStats::default();
        let fields = stats.times.measure(Stage::Read, || document.fields());
        stats.name = fields.required_name().map_err(|error| error.at_line(document.line))?;
        let _span = tracing::info_span!("function", name = stats.name).entered();
        let text = check_is_input_for(processor, &fields, module.function(&stats.name)).and_then(|()| {
            let selected = match self.rejected.get(&stats.name) {
                Some(reason) => Err(Error::unsupported(reason)),
                None => self.select_fields(&fields, module, processor, &mut stats, observer),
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
        processor: &Processor,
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
        let tables = self.tables(processor, processor.target.variants(source))?;
        let looks_selected = looks_selected(&body);
        let explain = |error| if looks_selected { already_selected() } else { error };

        raised =
            stats.times.measure(Stage::Read, || processor.target.raise(source, &tables)).map_err(explain)?;
        let mut body = raised.as_ref().map_or(Ok(body), |listing| listing.body())?;
        remove_unreachable_blocks(&mut body).map_err(explain)?;
        stats.times.measure(Stage::Read, || processor.target.simplify(&mut body, ir, fields, &tables))?;
        body.split_after(|instr| processor.target.ends_block(instr));
        let source = Source { module, ir, fields, body: &body };
        let mut lowering = processor.target.lowering(source, &tables)?;
        let text = function::select(source, &tables, &mut *lowering, &self.method, stats, observer)
            .map_err(explain)?;

        let text = stats.times.measure(Stage::Write, || write_function(source, &*lowering, text));
        Ok(Written { text, ir_edits: lowering.edit_ir() })
    }
}
