//! What a target needs beyond its files: the few things that cannot be data.

mod processor;

use std::sync::Arc;

use crate::error::Result;
use crate::llvm::mir::{Fields, IrFunction, IrModule, Module};
use crate::llvm::translate::Abi;
use crate::machine::{Body, Instr, Listing, Operand};
use crate::rules::lang::Tables;
use crate::select::import::Lowering;

pub use processor::{
    TargetId, check_triple, choose_processor, distinct_processors, for_processor, for_triple, no_processor,
    processors_of,
};

/// One function of the input: its module, its IR, its YAML fields and its body.
#[derive(Clone, Copy)]
pub struct Source<'s, 'a> {
    pub module: &'s IrModule<'a>,
    pub ir: Option<IrFunction<'s, 'a>>,
    pub fields: &'s Fields<'a>,
    pub body: &'s Body<'a>,
}

pub trait Target: Sync {
    /// Its folder under `targets/`.
    fn name(&self) -> &'static str;

    /// The triple for a module that names none.
    fn default_triple(&self) -> &'static str;

    /// The variants that this function turns on: features that the target's files test, beyond the processor's own.
    fn variants(&self, source: Source<'_, '_>) -> Vec<&'static str>;

    /// The variant that limits the greedy selector to what the target's usual compiler can do.
    fn greedy_variant(&self) -> Option<&'static str> {
        None
    }

    fn lowering<'s>(&self, source: Source<'s, '_>, tables: &'s Tables) -> Result<Box<dyn Lowering + 's>>;

    /// Brings legalized or handwritten MIR to the form that the IR translator writes. `None` if it has that form.
    fn raise(&self, _source: Source<'_, '_>, _tables: &Tables) -> Result<Option<Listing<'static>>> {
        Ok(None)
    }

    /// Makes the changes that reach beyond one value, such as turning branches into selects.
    fn simplify(
        &self,
        _body: &mut Body<'_>,
        _ir: Option<IrFunction<'_, '_>>,
        _fields: &Fields<'_>,
        _tables: &Tables,
    ) -> Result<()> {
        Ok(())
    }

    /// Whether `instr` changes which lanes are active, which happens only between blocks.
    fn ends_block(&self, _instr: &Instr<'_>) -> bool {
        false
    }

    /// The options without which llc makes wrong code, or none, for the processor of `tables`.
    fn llc_options(&self, _run: LlcRun, _tables: &Tables) -> Vec<String> {
        Vec::new()
    }

    /// What takes the place of llc, for a target that LLVM does not know.
    fn back_end(&self) -> Option<&dyn BackEnd> {
        None
    }

    /// Whether llc works before and after selection. If so, `--cpu` cannot override a `target-cpu`.
    fn uses_llc(&self) -> bool {
        self.back_end().is_none()
    }
}

/// One of llc's two runs.
#[derive(Clone, Copy, Debug)]
pub enum LlcRun {
    BeforeSelection,
    AfterSelection,
}

/// eggsel's replacement for llc: gives the IR translator its ABI, and turns selected MIR into assembly or an object.
pub trait BackEnd {
    fn abi(&self) -> &dyn Abi;

    fn assembly(&self, module: &Module<'_>, tables: TablesFor<'_>) -> Result<Assembly>;

    fn object(&self, module: &Module<'_>, tables: TablesFor<'_>) -> Result<Vec<u8>>;
}

/// Gives the tables for a function.
pub type TablesFor<'t> = &'t dyn Fn(Source<'_, '_>) -> Result<Arc<Tables>>;

pub struct Assembly {
    pub text: String,
    pub sizes: Vec<FunctionSize>,
}

pub struct FunctionSize {
    pub name: String,
    pub words: usize,
    pub packets: usize,
    /// Those of the innermost loop that has the most vector instructions.
    pub loop_packets: Option<usize>,
    /// Where its packets are in the text.
    pub listing: std::ops::Range<usize>,
}

impl<'a> Source<'_, 'a> {
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        self.ir?.attribute(name)
    }

    /// Whether the triple names this runtime. Without an IR module it names none.
    pub fn runs_on(&self, runtime: &str) -> bool {
        self.module
            .triple
            .is_some_and(|triple| triple.split('-').skip(1).any(|part| part.starts_with(runtime)))
    }

    /// The bank or the class that the `registers` list gives a virtual register.
    pub fn listed_class(&self, operand: &Operand<'_>) -> Option<&'a str> {
        let name = self.body.register_names[operand.register()? as usize];
        self.fields.records("registers").find(|record| record.value("id") == Some(name))?.value("class")
    }

    /// Whether llc made this function from the module's IR. Handwritten MIR has none, or only a stand-in.
    pub fn is_from_ir(&self) -> bool {
        self.ir.is_some() && self.body.blocks.iter().any(|block| block.label.is_from_ir)
    }
}
