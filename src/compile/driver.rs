//! Chooses the tools for each input, and runs them: llc, or eggsel's own translator and back end.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::fallback::resume_or_fall_back;
use super::generic::{generic_name, translate_without_llc};
use super::hand_off::{self, LlcBackEnd, Passes, resume};
use super::link::link_code_object;
use super::{GenericFile, Input, LlcSettings};
use crate::error::{Error, Result};
use crate::llvm::llc::Llc;
use crate::llvm::mir::{IrModule, Module};
use crate::select::target::{self, Assembly, BackEnd, Source};
use crate::{Selection, Selector};

/// Shared by all the files of one command, so that rules are loaded and llc is found only once.
pub struct Driver {
    selector: Selector,
    /// The processor for every file. Without it each file names its own.
    cpu: Option<String>,
    /// A copy of `selector` for each processor.
    selectors: Mutex<BTreeMap<Option<String>, Arc<Selector>>>,
    pub settings: LlcSettings,
    llc_path: Option<PathBuf>,
    llc: Arc<OnceLock<Result<Llc>>>,
}

/// What a compilation makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Product {
    /// Selected MIR.
    SelectedMir,
    /// Assembly.
    Assembly,
    /// A relocatable ELF object.
    Object,
    /// The shared object that AMDGPU's runtimes load. It needs `ld.lld`.
    CodeObject,
}

impl Driver {
    /// Without `llc_path`, llc is looked for on the `PATH` when it is first needed.
    pub fn new(selector: Selector, cpu: Option<String>, llc_path: Option<PathBuf>) -> Self {
        Self {
            selector,
            cpu,
            selectors: Mutex::default(),
            settings: LlcSettings::default(),
            llc_path,
            llc: Arc::default(),
        }
    }

    /// Sets whether llc selects the functions that eggsel cannot.
    pub fn with_fallback(mut self, falls_back: bool) -> Self {
        self.selector.falls_back = falls_back;
        self
    }

    /// See [`Selector::with_greedy_cost`].
    pub fn with_greedy_cost(self, is_wanted: bool) -> Self {
        Self { selector: self.selector.with_greedy_cost(is_wanted), ..self }
    }

    pub fn with_llc(self, path: PathBuf) -> Self {
        Self { llc_path: Some(path), llc: Arc::default(), ..self }
    }

    pub fn falls_back(&self) -> bool {
        self.selector.falls_back
    }

    /// A driver with the same rules and the same llc, for another processor and other settings.
    pub fn retargeted(&self, cpu: Option<String>, settings: LlcSettings) -> Self {
        let new = Self::new(self.selector.clone(), cpu, self.llc_path.clone());
        Self { settings, llc: Arc::clone(&self.llc), ..new }
    }

    pub fn llc(&self) -> Result<&Llc> {
        self.llc.get_or_init(|| Llc::find(self.llc_path.as_deref())).as_ref().map_err(Error::clone)
    }

    /// The processor that was given for all files.
    pub fn cpu(&self) -> Option<&str> {
        self.cpu.as_deref()
    }

    /// Whether the processor for all files is one that needs no llc.
    pub fn is_standalone(&self) -> bool {
        self.cpu().and_then(|cpu| target::for_processor(cpu).ok()).is_some_and(|target| !target.uses_llc())
    }

    /// eggsel's own back end for the processor of `input`, if it has one.
    pub fn back_end(&self, input: &Input) -> Option<&'static dyn BackEnd> {
        let target_cpu = || IrModule::parse(input.text().ok()?).processor();
        target::for_processor(self.cpu_for(input).or_else(target_cpu)?).ok()?.back_end()
    }

    /// `None` leaves it to the `target-cpu` of the input.
    pub(super) fn cpu_for<'c>(&'c self, input: &'c Input) -> Option<&'c str> {
        self.cpu().or_else(|| input.cpu_comment())
    }

    /// Brings LLVM IR, bitcode or generic MIR to generic MIR.
    pub fn translate(&self, input: &Input) -> Result<GenericFile> {
        self.translate_for(input, None)
    }

    /// The processor of `input`, or `default` if it names none.
    fn cpu_or<'c>(&'c self, input: &'c Input, default: Option<&'c str>) -> Option<&'c str> {
        let names_none = || input.text().ok().and_then(|text| IrModule::parse(text).processor()).is_none();
        self.cpu_for(input).or(default.filter(|_| names_none()))
    }

    /// The same, for `default_cpu` if nothing else names a processor.
    pub fn translate_for(&self, input: &Input, default_cpu: Option<&str>) -> Result<GenericFile> {
        if input.is_assembly() {
            return Err(Error::invalid("this is assembly").in_file(&input.name, "").help(
                "give LLVM IR, bitcode or generic MIR; `eggsel check IR --selected ASSEMBLY` and `eggsel run` take assembly",
            ));
        }
        let cpu = self.cpu_or(input, default_cpu);
        if let Some(Err(unknown)) = cpu.map(target::for_processor) {
            return Err(unknown.into_refusal().in_file(&input.name, ""));
        }
        self.check_settings_apply(input)?;
        let (name, text, origin) = if input.is_mir()? {
            (input.name.clone(), input.text()?.to_owned(), None)
        } else if let Some(back_end) = self.back_end(input) {
            let (text, origin) = translate_without_llc(input, back_end, || self.llc())?;
            (generic_name(&input.name), text, Some(origin))
        } else {
            let text =
                hand_off::translate(input, cpu, self.llc()?, &self.selector, &self.settings, Passes::Usual)?;
            (generic_name(&input.name), text, None)
        };
        let text = self.settings.flagged(text);
        Module::parse(&text).map_err(|error| error.in_file(&name, &text))?;
        Ok(GenericFile { name, text, selector: self.selector_for(cpu), origin })
    }

    /// Refuses a setting that would have no effect, since that would silently spoil an experiment.
    fn check_settings_apply(&self, input: &Input) -> Result<()> {
        let LlcSettings { features, arguments, .. } = &self.settings;
        let error = if features.is_empty() && arguments.is_empty() {
            return Ok(());
        } else if self.back_end(input).is_some() {
            Error::invalid("llc does not compile for this processor").help("leave out --mattr and --llc-arg")
        } else if features.is_empty() || !input.is_mir()? {
            return self.settings.check(&[]);
        } else {
            Error::invalid("generic MIR has its features already")
                .help("give the IR, or leave out --mattr and pass it to the llc that writes the MIR")
        };
        Err(error.in_file(&input.name, ""))
    }

    /// What `input` means: its generic MIR, with none of llc's optional passes. `None` if llc does not translate it.
    pub fn translate_plainly(&self, input: &Input, default_cpu: Option<&str>) -> Result<Option<String>> {
        if input.is_mir()? || self.back_end(input).is_some() {
            return Ok(None);
        }
        hand_off::translate(
            input,
            self.cpu_or(input, default_cpu),
            self.llc()?,
            &self.selector,
            &self.settings,
            Passes::Required,
        )
        .map(|plain| Some(self.settings.flagged(plain)))
    }

    pub fn selector_for(&self, cpu: Option<&str>) -> Arc<Selector> {
        let new = || Arc::new(cpu.into_iter().fold(self.selector.clone(), Selector::with_cpu));
        let mut selectors = self.selectors.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(selectors.entry(cpu.map(str::to_owned)).or_insert_with(new))
    }

    /// Takes `input` all the way to `product`. Also returns the selection that this was made from.
    pub fn compile(&self, input: &Input, product: Product) -> Result<(Vec<u8>, Selection)> {
        self.check_product(input, product)?;
        if product == Product::CodeObject {
            let (object, selection) = self.compile(input, Product::Object)?;
            return Ok((link_code_object(&object, self.llc()?)?, selection));
        }
        if self.selector.falls_back
            && let Some(whole) = self.left_to_llc(input, product)?
        {
            return Ok(whole);
        }
        let generic = self.translate(input)?;
        let mut selection =
            generic.selector.select(&generic.name, &generic.text).map_err(|error| generic.trace(error))?;
        let bytes = match (product, target::for_processor(&selection.stats().cpu)?.back_end()) {
            (Product::SelectedMir, _) => selection.mir().into(),
            (_, None) => {
                let (llc, options) = (self.llc()?, self.llc_options(product));
                let resume = |selection: &Selection| resume(llc, selection, &options);
                resume_or_fall_back(&generic, &mut selection, &input.name, resume)?
            }
            (_, Some(back_end)) => {
                let module = Module::parse(selection.mir())?;
                let tables = |source: Source<'_, '_>| Ok(generic.selector.tables_for(source)?.0);
                let bytes = match product {
                    Product::Object => back_end.object(&module, &tables),
                    _ => back_end.assembly(&module, &tables).map(|assembly| assembly.text.into()),
                };
                bytes.map_err(|error| error.in_file(&input.name, ""))?
            }
        };
        Ok((bytes, selection))
    }

    fn check_product(&self, input: &Input, product: Product) -> Result<()> {
        let is_standalone = || self.back_end(input).is_some();
        let (message, help) = match (self.falls_back(), product) {
            (true, Product::SelectedMir) => {
                ("--fallback cannot write MIR", "llc selects only on its way to assembly or an object")
            }
            (true, _) if is_standalone() => {
                ("--fallback needs llc's own selector, and llc has none for this processor", "leave it out")
            }
            (_, Product::CodeObject) if is_standalone() => {
                ("this processor has no code objects", "use `--emit obj`, and link that")
            }
            _ => return Ok(()),
        };
        Err(Error::invalid(message).help(help))
    }

    /// The options of llc's last run.
    pub(super) fn llc_options(&self, product: Product) -> Vec<String> {
        let filetype = if product == Product::Object { "-filetype=obj" } else { "-filetype=asm" };
        [vec![filetype.to_owned()], self.settings.options()].concat()
    }

    /// The assembly of `selection`. Only eggsel's own back ends give the sizes of its functions.
    pub fn assemble(&self, selection: &Selection, selector: &Selector) -> Result<Assembly> {
        if let Some(back_end) = target::for_processor(&selection.stats().cpu)?.back_end() {
            let tables = |source: Source<'_, '_>| Ok(selector.tables_for(source)?.0);
            return back_end.assembly(&Module::parse(selection.mir())?, &tables);
        }
        let text = resume(self.llc()?, selection, &self.llc_options(Product::Assembly))
            .map_err(|failure| Error::unsupported(failure.text))?;
        Ok(Assembly { text: String::from_utf8_lossy(&text).into_owned(), sizes: Vec::new() })
    }

    /// llc's assembly for `selection`, to be checked.
    pub fn finish(&self, selection: &Selection) -> Result<String> {
        LlcBackEnd::of(&selection.stats().cpu)
            .map_err(|error| error.help("leave out --after-llc: the check runs the final packets"))?;
        let output = resume(self.llc()?, selection, &self.llc_options(Product::Assembly));
        let output = output
            .map_err(|failure| Error::refuted(format!("llc turned down the selected code:\n{failure}")))?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }
}
