//! Takes a selector's code to assembly, and measures each function.

use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::hand_off::{LlcBackEnd, as_strs, machine_arguments};
use super::{Driver, Input};
use crate::error::{Error, Result};
use crate::llvm::mir::{Document, IrModule, Module};
use crate::rules::lang::Tables;
use crate::select::pipeline::FunctionStats;
use crate::select::target::{self, Assembly, FunctionSize};
use crate::{Selection, Selector};

macro_rules! measures {
    ($($name:ident),*) => {
        /// Each is absent where the target or the selector has no such figure.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
        pub struct Measures {
            $(#[serde(default, skip_serializing_if = "Option::is_none")] pub $name: Option<u64>,)*
        }

        impl Measures {
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// In the order of the names.
            pub fn get(&self, index: usize) -> Option<u64> {
                [$(self.$name),*][index]
            }
        }
    };
}

// In order of priority: two results are ranked by the first measure that both have.
measures!(
    instructions,
    words,
    packets,
    loop_packets,
    cost,
    lower_bound,
    issue,
    loops,
    bytes,
    sgprs,
    vgprs,
    scratch,
    spills,
    occupancy
);

/// One of LLVM's selectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LlvmSelector {
    GlobalIsel,
    SelectionDag,
}

#[derive(Default)]
pub struct Measured {
    pub function: String,
    pub measures: Measures,
    pub seconds: Option<f64>,
    pub assembly: String,
    /// The lines of `assembly`, counted from 0, of the loop that weighs most in `loops`.
    pub hottest_loop: Vec<Range<usize>>,
}

impl LlvmSelector {
    pub const fn name(self) -> &'static str {
        match self {
            Self::GlobalIsel => "globalisel",
            Self::SelectionDag => "selectiondag",
        }
    }

    pub fn flags(self) -> &'static [&'static str] {
        match self {
            Self::GlobalIsel => &["-global-isel", "-global-isel-abort=1"],
            Self::SelectionDag => &[],
        }
    }

    /// Words in the names of the passes that do the work that eggsel does.
    fn passes(self) -> &'static [&'static str] {
        match self {
            Self::GlobalIsel => {
                &["Combiner", "Localizer", "Legalizer", "divergence lowering", "RegBank", "InstructionSelect"]
            }
            Self::SelectionDag => &["DAG->DAG"],
        }
    }

    /// SelectionDAG starts from IR, so it cannot take generic MIR.
    pub fn can_compile(self, input: &Input, cpu: &str) -> bool {
        target::for_processor(cpu).is_ok_and(|target| target.uses_llc())
            && (self == Self::GlobalIsel || input.is_mir().is_ok_and(|is_mir| !is_mir))
    }

    /// `module` is the text of `input`, which may be bitcode.
    pub fn measure(
        self,
        input: &Input,
        module: &str,
        tables: &Tables,
        driver: &Driver,
    ) -> Result<Vec<Measured>> {
        let times = tempfile::NamedTempFile::new()
            .map_err(|error| Error::invalid(format!("cannot make a temporary file: {error}")))?;
        let timing = ["-time-passes".to_owned(), format!("-info-output-file={}", times.path().display())];
        let own = [
            machine_arguments(driver.cpu_for(input).unwrap_or(&tables.processor), module)?,
            timing.into(),
            driver.settings.options(),
        ]
        .concat();
        let start = if input.is_mir()? { &["-x", "mir", "-start-after=irtranslator"][..] } else { &[] };
        let assembly = driver
            .llc()?
            .run(&[&as_strs(&own), self.flags(), start].concat(), &input.bytes)
            .map_err(|failure| Error::unsupported(failure.text))?;
        let mut measured =
            (LlcBackEnd::of(&tables.processor)?.measure)(&String::from_utf8_lossy(&assembly), tables);
        // llc times a pass over the whole file.
        if let [only] = &mut measured[..] {
            only.seconds = self.seconds(times.path());
        }
        Ok(measured)
    }

    fn seconds(self, report: &Path) -> Option<f64> {
        let report = std::fs::read_to_string(report).ok()?;
        let own = report.lines().filter(|line| self.passes().iter().any(|pass| line.contains(pass)));
        // The last column of times is the elapsed one, followed by its share in brackets.
        let elapsed = |line: &str| {
            line.rsplit_once("%)")?.0.rsplit_once('(')?.0.split_whitespace().last()?.parse::<f64>().ok()
        };
        own.filter_map(elapsed).reduce(|sum, seconds| sum + seconds)
    }
}

impl Driver {
    /// In the order of the selection's functions. If llc is needed and missing, only the costs are known,
    /// and the code shown is the selected MIR.
    pub fn measure(&self, selection: &Selection, selector: &Selector) -> Result<Vec<Measured>> {
        let tables = selector.plain_tables(&IrModule::parse(selection.mir()))?;
        let mut finished = if target::for_processor(&tables.processor)?.uses_llc() && self.llc().is_err() {
            let body = |document: &Document<'_>| {
                let fields = document.fields();
                let assembly = fields.get("body")?.text.split_once('\n')?.1.to_owned();
                Some(Measured { function: fields.function_name()?, assembly, ..Measured::default() })
            };
            Module::parse(selection.mir())?.functions.iter().filter_map(body).collect()
        } else {
            measure_assembly(self.assemble(selection, selector)?, &tables)
        };
        let with_figures = |stats: &FunctionStats| {
            let position = finished.iter().position(|each| each.function == stats.name);
            let missing = || Error::unsupported("the assembly has no such function").in_function(&stats.name);
            let mut measured = finished.remove(position.ok_or_else(missing)?);
            (measured.measures.cost, measured.measures.lower_bound) =
                (Some(stats.figures.cost), stats.figures.lower_bound);
            Ok(Measured { seconds: Some(stats.times.selecting().as_secs_f64()), ..measured })
        };
        selection.stats().functions.iter().map(with_figures).collect()
    }
}

fn measure_assembly(Assembly { text, sizes }: Assembly, tables: &Tables) -> Vec<Measured> {
    let measured = |size: &FunctionSize| Measured {
        function: size.name.clone(),
        measures: Measures {
            words: Some(size.words as u64),
            packets: Some(size.packets as u64),
            loop_packets: size.loop_packets.map(|packets| packets as u64),
            ..Measures::default()
        },
        assembly: text[size.listing.clone()].to_owned(),
        ..Measured::default()
    };
    match LlcBackEnd::of(&tables.processor) {
        Ok(back_end) => (back_end.measure)(&text, tables),
        Err(_) => sizes.iter().map(measured).collect(),
    }
}
