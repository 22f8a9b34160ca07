//! What a target needs beyond its files: the few things that cannot be data.

mod amdgpu;
pub mod hlx;

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::import::Lowering;
use crate::lang::{self, Tables};
use crate::mir::{Body, Fields, Instr, IrFunction, IrModule, Listing, Module};
use crate::translate::Abi;

/// All that the input says about one function.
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

    /// For a module that names none.
    fn default_triple(&self) -> &'static str;

    /// The features that the files test, beyond those of the processor, which this function turns on.
    fn variants(&self, source: Source<'_, '_>) -> Vec<&'static str>;

    /// The variant that holds the greedy selector to what the target's usual compiler can do.
    fn greedy_variant(&self) -> Option<&'static str> {
        None
    }

    fn lowering<'s>(&self, source: Source<'s, '_>, tables: &'s Tables) -> Result<Box<dyn Lowering + 's>>;

    /// The body in the form that the IR translator writes, if the input has another.
    fn raise(&self, _source: Source<'_, '_>, _tables: &Tables) -> Result<Option<Listing>> {
        Ok(None)
    }

    /// What the function's IR must say besides, for llc to read the input as it was meant.
    fn missing_attributes(&self, _source: Source<'_, '_>, _tables: &Tables) -> Vec<&'static str> {
        Vec::new()
    }

    /// Whether `instr` changes which lanes are active, which happens only between blocks.
    fn ends_block(&self, _instr: &Instr<'_>) -> bool {
        false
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

/// Finishes a module of selected MIR.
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
    /// Where its packets are in the text.
    pub listing: std::ops::Range<usize>,
}

static TARGETS: [&dyn Target; 2] = [&amdgpu::Amdgpu, &hlx::Hlx];

/// The target whose files describe `processor`.
pub fn for_processor(processor: &str) -> Result<&'static dyn Target> {
    let describes =
        |target: &&dyn Target| lang::processors(target.name()).iter().any(|known| known == processor);
    TARGETS.iter().copied().find(describes).ok_or_else(|| {
        let known = processors();
        let nearest =
            known.iter().min_by_key(|name| strsim::damerau_levenshtein(&processor.to_lowercase(), name));
        Error::invalid(format!("unknown processor `{processor}`")).help(format!(
            "did you mean `{}`? eggsel knows {}",
            nearest.map_or("", String::as_str),
            known.join(", ")
        ))
    })
}

pub fn no_processor() -> Error {
    Error::invalid("the input names no processor")
        .help(format!("pass --cpu with one of {}", processors().join(", ")))
}

/// The processor that `wanted` or else the module names, if the module is for its architecture.
pub fn choose_processor<'n>(wanted: Option<&'n str>, module: &IrModule<'n>) -> Result<&'n str> {
    if let Some(triple) = module.triple.filter(|triple| !TARGETS.iter().any(|target| takes(*target, triple)))
    {
        let triples: Vec<_> = TARGETS.iter().map(|target| format!("`{}`", target.default_triple())).collect();
        return Err(Error::invalid(format!("the input is for another architecture, `{triple}`"))
            .help(format!("compile the source again for {}", triples.join(" or "))));
    }
    let processor = wanted.or_else(|| module.processor()).ok_or_else(no_processor)?;
    let target = for_processor(processor)?;
    module.triple.map_or(Ok(()), |triple| check_triple(target, processor, triple)).map(|()| processor)
}

fn takes(target: &dyn Target, triple: &str) -> bool {
    triple.split('-').next() == target.default_triple().split('-').next()
}

pub fn check_triple(target: &dyn Target, processor: &str, triple: &str) -> Result<()> {
    if takes(target, triple) {
        return Ok(());
    }
    Err(Error::invalid(format!("the input is for `{triple}`, and {processor} is of another architecture"))
        .help(format!(
            "choose another processor, or compile the source again for `{}`",
            target.default_triple()
        )))
}

pub fn processors() -> Vec<String> {
    TARGETS.iter().flat_map(|target| lang::processors(target.name())).collect()
}

impl<'a> Source<'_, 'a> {
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        self.ir?.attribute(name)
    }

    /// Whether llc made this function from the module's IR. Handwritten MIR has none, or only a stand-in.
    pub fn is_from_ir(&self) -> bool {
        self.ir.is_some() && self.body.blocks.iter().any(|block| block.label.matches('.').count() != 1)
    }
}
