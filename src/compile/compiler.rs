//! `eggsel compile`, for users of the library.

use std::path::PathBuf;

use super::{Contraction, Driver, Input, LlcSettings, Product};
use crate::error::Result;
use crate::{Selection, Selector};

/// Compiles LLVM IR, bitcode or generic MIR as `eggsel compile` does, with every remedy of the hand-off.
///
/// For AMDGPU it runs llc 22 before and after selection, and llc's warnings go to standard error.
///
/// ```no_run
/// use eggsel::{Compiler, Product, Selector};
///
/// let compiler = Compiler::new(Selector::new().with_cpu("gfx942")).with_level(3);
/// let compiled = compiler.compile("saxpy.ll", include_str!("../../examples/saxpy.ll"), Product::Assembly)?;
/// println!("{}", String::from_utf8_lossy(&compiled.bytes));
/// # Ok::<(), eggsel::Error>(())
/// ```
pub struct Compiler(Driver);

/// The result of [`Compiler::compile`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The product.
    pub bytes: Vec<u8>,
    /// What it was made from.
    pub selection: Selection,
}

impl Compiler {
    /// A compiler that selects with `selector`. It loads the rules and finds llc once, so reuse it.
    pub fn new(selector: Selector) -> Self {
        let cpu = selector.cpu().map(str::to_owned);
        Self(Driver::new(selector, cpu, None))
    }

    /// Runs this llc, and not `llc-22` or `llc` from the `PATH`.
    #[must_use]
    pub fn with_llc(self, path: impl Into<PathBuf>) -> Self {
        Self(self.0.with_llc(path.into()))
    }

    /// Sets llc's optimization level, from 0 to 3. The default is 2.
    #[must_use]
    pub fn with_level(self, level: u8) -> Self {
        self.with(|settings| settings.level = Some(level))
    }

    /// Turns one of LLVM's target features on or off, as `+wavefrontsize64` and `-real-true16` do.
    #[must_use]
    pub fn with_feature(self, feature: impl Into<String>) -> Self {
        self.with(|settings| settings.features.push(feature.into()))
    }

    /// Gives llc one more argument, before selection and after it.
    #[must_use]
    pub fn with_llc_argument(self, argument: impl Into<String>) -> Self {
        self.with(|settings| settings.arguments.push(argument.into()))
    }

    /// Sets which products may be fused with a sum.
    #[must_use]
    pub fn with_contraction(self, contraction: Contraction) -> Self {
        self.with(|settings| settings.contraction = contraction)
    }

    /// Runs LLVM's verifier after each of llc's passes.
    #[must_use]
    pub fn with_verifier(self) -> Self {
        self.with(|settings| settings.verifies = true)
    }

    /// Has llc's SelectionDAG select what eggsel cannot. [`Selection::fallbacks`] names those functions.
    #[must_use]
    pub fn with_fallback(self) -> Self {
        Self(self.0.with_fallback(true))
    }

    fn with(mut self, change: impl FnOnce(&mut LlcSettings)) -> Self {
        change(&mut self.0.settings);
        self
    }

    /// Takes `input` to `product`. Errors call it `name`.
    ///
    /// # Errors
    ///
    /// If the input or a setting is malformed, a function cannot be selected, or llc is missing or fails.
    pub fn compile(&self, name: &str, input: impl Into<Vec<u8>>, product: Product) -> Result<Compiled> {
        let (bytes, selection) = self.0.compile(&Input::new(name.to_owned(), input.into()), product)?;
        Ok(Compiled { bytes, selection })
    }
}
