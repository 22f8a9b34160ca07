//! AMDGPU. llc does the work before and after selection.
//!
//! | Modules | Serve |
//! |---|---|
//! | `prepare` | the hand-off, before llc translates the IR |
//! | `raise`, `branches`, `stack_words`, `lowering` | selection |
//! | `measure` | `compare`, which measures llc's assembly |
//! | `models` | the prover and the checkers |
//! | `wave`, `launch`, `assembly`, `dialect`, `simulator`, `check` | the checkers |
//! | `generate` | the fuzzers |

mod assembly;
mod branches;
mod check;
mod dialect;
#[cfg(any(test, feature = "fuzzing"))]
pub mod generate;
mod launch;
mod lowering;
mod measure;
mod models;
mod prepare;
mod raise;
mod register_class;
mod simulator;
mod stack_words;
mod wave;

use crate::compile::LlcBackEnd;
use crate::error::Result;
use crate::llvm::mir::{Fields, IrFunction};
use crate::machine::{Body, Instr, Listing};
use crate::rules::lang::Tables;
use crate::select::import::Lowering;
use crate::select::target::{LlcRun, Source, Target};

pub use models::OPERATORS;
#[cfg(test)]
pub use {check::Launcher, launch::Launch};

pub const LLC_BACK_END: LlcBackEnd = LlcBackEnd {
    prepare_ir: prepare::prepare_ir,
    bfloat_intrinsic: prepare::bfloat_intrinsic,
    selection_dag_pass: "amdgpu-isel",
    linker_emulation: "elf64_amdgpu",
    related_triples: &["r600", "spirv64-amd"],
    measure: measure::measure_functions,
};

pub struct Amdgpu;

impl Target for Amdgpu {
    fn name(&self) -> &'static str {
        "amdgpu"
    }

    fn default_triple(&self) -> &'static str {
        "amdgcn-amd-amdhsa"
    }

    fn variants(&self, source: Source<'_, '_>) -> Vec<&'static str> {
        lowering::features::variants(source)
    }

    fn raise(&self, source: Source<'_, '_>, tables: &Tables) -> Result<Option<Listing<'static>>> {
        raise::raise(source, tables)
    }

    fn llc_options(&self, run: LlcRun, tables: &Tables) -> Vec<String> {
        let key = match run {
            LlcRun::BeforeSelection => "llc.before-selection",
            LlcRun::AfterSelection => "llc.after-selection",
        };
        tables.direct.list(key).unwrap_or_default().to_vec()
    }

    fn simplify(
        &self,
        body: &mut Body<'_>,
        ir: Option<IrFunction<'_, '_>>,
        fields: &Fields<'_>,
        tables: &Tables,
    ) -> Result<()> {
        if !tables.has_feature("buffer-scratch") {
            stack_words::join_stack_words(body, fields);
        }
        branches::simplify(body, ir, tables)
    }

    fn ends_block(&self, instr: &Instr<'_>) -> bool {
        instr.opcode == "G_INTRINSIC_W_SIDE_EFFECTS"
            && matches!(instr.name(), "llvm.amdgcn.kill" | "llvm.amdgcn.wqm.demote")
    }

    fn lowering<'s>(&self, source: Source<'s, '_>, tables: &'s Tables) -> Result<Box<dyn Lowering + 's>> {
        lowering::lowering(source, tables)
    }
}
