//! Measures one file with one variant.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use sha2::{Digest, Sha256};

use crate::cli::compare::variant::{Kind, Variant};
use crate::cli::corpus::surviving;
use crate::compile::input::Input;
use crate::compile::driver::{Frontend, Generic};
use crate::compile::split::{function_names, isolate};
use crate::compile::measure::{Measured, measure};
use crate::compile::sniff::processor_of;
use crate::error::{Error, Result};
use crate::llvm::mir::IrModule;
use crate::rules::lang::{Source, Tables};
use crate::select::target;
use crate::study::compare::{FORMAT_VERSION, Row, RuleUse};
use crate::study::explain::{self, Usage};
use crate::{Effort, GenericMir, Selector};

/// llc can say a great deal.
const MAX_ERROR_CHARS: usize = 600;

/// Tells the features of a processor, for measuring what LLVM made.
static PLAIN: LazyLock<Selector> = LazyLock::new(Selector::new);

pub struct File<'f> {
    frontend: &'f Frontend<'f>,
    name: String,
    input: Result<Input>,
    /// Made only if some variant has work to do.
    generic: OnceCell<Result<Generic>>,
    cpu: Result<String>,
}

impl<'f> File<'f> {
    pub fn new(path: &Path, cpu: Option<&str>, frontend: &'f Frontend<'f>) -> Self {
        let (name, input) = (path.display().to_string(), Input::read(path));
        let mut file =
            Self { frontend, name, input, generic: OnceCell::new(), cpu: Err(target::no_processor()) };
        let named = |text: &str| processor_of(text).map(str::to_owned).ok_or_else(target::no_processor);
        let cpu = cpu.map_or_else(|| named(file.text()?), |cpu| Ok(cpu.to_owned()));
        file.cpu = cpu.and_then(|cpu| target::for_processor(&cpu).map(|_| cpu));
        file
    }

    fn input(&self) -> Result<&Input> {
        self.input.as_ref().map_err(Error::clone)
    }

    fn generic(&self) -> Result<&Generic> {
        self.translated(self.input()?, &self.generic)
    }

    fn translated<'g>(&self, input: &Input, kept: &'g OnceCell<Result<Generic>>) -> Result<&'g Generic> {
        kept.get_or_init(|| surviving(|| self.frontend.generic(input))).as_ref().map_err(Error::clone)
    }

    /// Bitcode is read by way of its generic MIR.
    fn text(&self) -> Result<&str> {
        if self.input()?.is_bitcode() { Ok(&self.generic()?.text) } else { self.input()?.text() }
    }

    pub fn suits(&self, variant: &Variant) -> bool {
        match (&variant.kind, &self.input, &self.cpu) {
            (Kind::Own(_), ..) => true,
            (Kind::Llvm(rival), Ok(input), Ok(cpu)) => rival.can_compile(input, cpu),
            (Kind::Llvm(_), ..) => false,
        }
    }

    fn tables(&self, selector: &Selector) -> Result<Arc<Tables>> {
        selector.clone().with_cpu(self.cpu.clone()?).plain_tables(&IrModule::default())
    }

    /// Changes with anything that could change the rows. An error is a mistake in the variant's own files.
    pub fn key(&self, variant: &Variant) -> Result<String> {
        static BUILD: LazyLock<String> = LazyLock::new(|| {
            let program = std::env::current_exe().and_then(std::fs::metadata);
            format!("{:?}", program.and_then(|program| Ok((program.len(), program.modified()?))).ok())
        });
        let mut digest = Sha256::new();
        let Variant { name, options, kind, .. } = variant;
        digest.update(format!("{:?}", (&self.name, name, options, self.cpu.as_ref().ok())));
        digest.update(self.input.as_ref().map_or(&[][..], |input| &input.bytes));
        if let (Kind::Own(selector), Ok(_)) = (kind, &self.cpu) {
            digest.update(format!("{:?}", (&*BUILD, self.frontend.llc().is_ok(), selector)));
            let tables = self.tables(selector)?;
            let sources = tables.files.iter().filter_map(|file| Source::builtin(file));
            sources.for_each(|source| digest.update(source.text.as_bytes()));
        }
        Ok(digest.finalize()[..12].iter().map(|byte| format!("{byte:02x}")).collect())
    }

    /// A row for each function.
    pub fn rows(&self, variant: &Variant, key: &str) -> Vec<Row> {
        let whole = surviving(|| self.measure(self.input()?, &self.generic, variant));
        let outcomes: Vec<_> = match whole {
            Ok(all) => all.into_iter().map(|each| (each.0.function.clone(), Ok(each))).collect(),
            Err(error) => self.one_by_one(variant, &error),
        };
        let blank = Row {
            version: FORMAT_VERSION,
            file: self.name.clone(),
            cpu: self.cpu.clone().unwrap_or_default(),
            variant: variant.name.clone(),
            options: variant.options.clone(),
            key: key.to_owned(),
            functions_in_file: outcomes.len(),
            ..Row::default()
        };
        let row = |(function, outcome): (String, Result<(Measured, Usage)>)| match outcome {
            Ok((Measured { measures, seconds, assembly, .. }, usage)) => {
                let used = usage.into_iter().map(|(rule, counts)| RuleUse { rule, chosen: counts.chosen });
                let rules = used.filter(|used| used.chosen > 0).collect();
                Row { function, measures, seconds, assembly, rules, ..blank.clone() }
            }
            Err(error) => {
                let error =
                    error.to_string().trim_start_matches("error: ").chars().take(MAX_ERROR_CHARS).collect();
                Row { function, error: Some(error), ..blank.clone() }
            }
        };
        outcomes.into_iter().map(row).collect()
    }

    /// After the whole file has failed with `error`, finds out which of its functions do.
    fn one_by_one(&self, variant: &Variant, error: &Error) -> Vec<(String, Result<(Measured, Usage)>)> {
        let names = self.input().and_then(function_names).or_else(|_| {
            self.generic().and_then(|own| Ok(GenericMir::outline(&own.name, &own.text)?.function_names()))
        });
        let names = names.ok().filter(|names| !names.is_empty()).unwrap_or(vec![String::new()]);
        let alone = |name: &str| {
            let input = self.input().ok().filter(|_| names.len() > 1).ok_or_else(|| error.clone())?;
            let input = match (input.is_bitcode(), &variant.kind) {
                (true, Kind::Llvm(_)) => return Err(error.clone()),
                (true, Kind::Own(_)) => {
                    isolate(&Input { name: self.name.clone(), bytes: self.text()?.into() }, name)?
                }
                (false, _) => isolate(input, name)?,
            };
            let measured = self.measure(&input, &OnceCell::new(), variant)?;
            measured.into_iter().next().ok_or_else(|| error.clone())
        };
        names.iter().map(|name| (name.clone(), surviving(|| alone(name)))).collect()
    }

    fn measure(
        &self,
        input: &Input,
        generic: &OnceCell<Result<Generic>>,
        variant: &Variant,
    ) -> Result<Vec<(Measured, Usage)>> {
        match &variant.kind {
            Kind::Llvm(rival) => {
                let tables = self.tables(&PLAIN)?;
                let measured = rival.measure(input, self.text()?, &tables, self.frontend.llc()?)?;
                Ok(measured.into_iter().map(|each| (each, Usage::new())).collect())
            }
            Kind::Own(selector) => {
                let selector = selector.clone().with_cpu(self.cpu.clone()?);
                let Generic { name, text, .. } = self.translated(input, generic)?;
                let (mut selection, usage) =
                    selector.inspect(name, text, |solved| explain::usage(solved.selected))?;
                // Keeping a history takes time, which only the exact solver's dwarfs.
                if selector.method.effort != Effort::Exact {
                    selection = selector.select(name, text)?;
                }
                Ok(measure(&selection, &selector, self.frontend)?.into_iter().zip(usage).collect())
            }
        }
    }
}
