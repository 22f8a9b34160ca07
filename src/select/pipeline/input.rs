//! A file of generic MIR that has been read, and not yet selected.

use crate::error::{Error, Result};
use crate::llvm::mir::{Document, Module};

/// A file of generic MIR, known to be well formed. It borrows its text.
///
/// ```
/// use eggsel::{GenericMir, Selector, Strategy};
///
/// let mir = GenericMir::parse("saxpy.mir", include_str!("../../../examples/saxpy.mir"))?;
/// assert_eq!(mir.function_names(), ["saxpy"]);
/// let greedy = Selector::new().with_strategy(Strategy::Greedy).select_parsed(&mir)?;
/// assert!(Selector::new().select_parsed(&mir)?.cost() <= greedy.cost());
/// # Ok::<(), eggsel::Error>(())
/// ```
#[derive(Debug)]
pub struct GenericMir<'a> {
    pub(super) name: &'a str,
    pub(super) text: &'a str,
    pub(super) module: Module<'a>,
}

impl<'a> GenericMir<'a> {
    /// Reads the MIR file `text`. Errors call it `name`.
    ///
    /// # Errors
    ///
    /// If the text is not MIR, or a function's body is malformed.
    pub fn parse(name: &'a str, text: &'a str) -> Result<Self> {
        let mir = Self::outline(name, text)?;
        let fault = |document: &Document<'_>| document.read().err();
        Error::join(mir.module.functions.iter().filter_map(fault))
            .map_or(Ok(mir), |error| Err(error.in_file(name, text)))
    }

    /// Finds the functions, and leaves their bodies to be read in parallel.
    pub(crate) fn outline(name: &'a str, text: &'a str) -> Result<Self> {
        let module = Module::parse(text).map_err(|error| error.in_file(name, text))?;
        Ok(Self { name, text, module })
    }

    /// The names of its functions, in order.
    pub fn function_names(&self) -> Vec<String> {
        let name = |document: &Document<'_>| document.fields().function_name().unwrap_or_default();
        self.module.functions.iter().map(name).collect()
    }
}
