//! Measures one file with each variant.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use sha2::{Digest, Sha256};

use super::{FORMAT_VERSION, Journal, Row, RuleUse, Variant, VariantKind};
use crate::compile::{Driver, GenericFile, Input, Measured, processor_of};
use crate::error::{Error, Result};
use crate::llvm::mir::IrModule;
use crate::rules::lang::{SourceFile, Tables};
use crate::select::target;
use crate::study::catching_panics;
use crate::study::explain::{self, Usage};
use crate::{Effort, GenericMir, Selector};

/// llc's messages can be very long.
const MAX_ERROR_CHARS: usize = 600;

/// Supplies the features of a processor, which measuring LLVM's code needs.
static PLAIN: LazyLock<Selector> = LazyLock::new(Selector::new);

pub struct FileRows {
    pub rows: Vec<Row>,
    /// How many of them an earlier run had left in the journal.
    pub resumed: usize,
}

/// A row for each function of the file and each variant that can compile it. New rows are added to the `journal`.
pub fn measure_file(
    path: &Path,
    variants: &[Variant],
    driver: &Driver,
    journal: &Journal,
) -> Result<FileRows> {
    let file = CorpusFile::new(path, driver);
    let keyed = |variant| Ok((variant, file.key(variant)?));
    let keys: Vec<(&Variant, _)> =
        variants.iter().filter(|each| file.suits(each)).map(keyed).collect::<Result<_>>()?;
    let (mut rows, mut resumed) = (Vec::new(), 0);
    for (variant, key) in keys {
        if let Some(known) = journal.known.get(&key) {
            resumed += known.len();
            rows.extend_from_slice(known);
        } else {
            let new = file.rows(variant, &key);
            journal.append(&new)?;
            rows.extend(new);
        }
    }
    Ok(FileRows { rows, resumed })
}

struct CorpusFile<'f> {
    driver: &'f Driver,
    name: String,
    input: Result<Input>,
    /// Translated only if some variant has no result in the journal.
    generic: OnceCell<Result<GenericFile>>,
    cpu: Result<String>,
}

impl<'f> CorpusFile<'f> {
    fn new(path: &Path, driver: &'f Driver) -> Self {
        let (name, input) = (path.display().to_string(), Input::read(path));
        let mut file =
            Self { driver, name, input, generic: OnceCell::new(), cpu: Err(target::no_processor()) };
        let named = |text: &str| processor_of(text).map(str::to_owned).ok_or_else(target::no_processor);
        let cpu = driver.cpu().map_or_else(|| named(file.text()?), |cpu| Ok(cpu.to_owned()));
        file.cpu = cpu.and_then(|cpu| target::for_processor(&cpu).map(|_| cpu));
        file
    }

    fn input(&self) -> Result<&Input> {
        self.input.as_ref().map_err(Error::clone)
    }

    fn generic(&self) -> Result<&GenericFile> {
        self.translated(self.input()?, &self.generic)
    }

    fn translated<'g>(
        &self,
        input: &Input,
        kept: &'g OnceCell<Result<GenericFile>>,
    ) -> Result<&'g GenericFile> {
        kept.get_or_init(|| catching_panics(|| self.driver.translate(input))).as_ref().map_err(Error::clone)
    }

    /// Bitcode is read by way of its generic MIR.
    fn text(&self) -> Result<&str> {
        if self.input()?.is_bitcode() { Ok(&self.generic()?.text) } else { self.input()?.text() }
    }

    fn suits(&self, variant: &Variant) -> bool {
        match (&variant.kind, &self.input, &self.cpu) {
            (VariantKind::Own(_), ..) => true,
            (VariantKind::Llvm(rival), Ok(input), Ok(cpu)) => rival.can_compile(input, cpu),
            (VariantKind::Llvm(_), ..) => false,
        }
    }

    fn tables(&self, selector: &Selector) -> Result<Arc<Tables>> {
        selector.clone().with_cpu(self.cpu.clone()?).plain_tables(&IrModule::default())
    }

    /// A digest of everything that the rows depend on. An error is a mistake in the variant's own files.
    fn key(&self, variant: &Variant) -> Result<String> {
        static BUILD: LazyLock<String> = LazyLock::new(|| {
            let program = std::env::current_exe().and_then(std::fs::metadata);
            format!("{:?}", program.and_then(|program| Ok((program.len(), program.modified()?))).ok())
        });
        let mut digest = Sha256::new();
        let Variant { name, options, kind, .. } = variant;
        digest.update(format!(
            "{:?}",
            (&self.name, name, options, self.cpu.as_ref().ok(), &self.driver.settings)
        ));
        digest.update(self.input.as_ref().map_or(&[][..], |input| &input.bytes));
        if let (VariantKind::Own(selector), Ok(_)) = (kind, &self.cpu) {
            digest.update(format!("{:?}", (&*BUILD, self.driver.llc().is_ok(), selector)));
            let tables = self.tables(selector)?;
            let sources = tables.files.iter().filter_map(|file| SourceFile::builtin(file));
            sources.for_each(|source| digest.update(source.text.as_bytes()));
        }
        Ok(digest.finalize()[..12].iter().map(|byte| format!("{byte:02x}")).collect())
    }

    /// A row for each function.
    fn rows(&self, variant: &Variant, key: &str) -> Vec<Row> {
        let whole = catching_panics(|| self.measure(self.input()?, &self.generic, variant));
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
            Ok((Measured { measures, seconds, assembly, hottest_loop, .. }, usage)) => {
                let used = usage.into_iter().map(|(rule, counts)| RuleUse { rule, chosen: counts.chosen });
                let rules = used.filter(|used| used.chosen > 0).collect();
                Row { function, measures, seconds, assembly, hottest_loop, rules, ..blank.clone() }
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
        let names = self.input().and_then(Input::function_names).or_else(|_| {
            self.generic().and_then(|own| Ok(GenericMir::outline(&own.name, &own.text)?.function_names()))
        });
        let names = names.ok().filter(|names| !names.is_empty()).unwrap_or(vec![String::new()]);
        let alone = |name: &str| {
            let input = self.input().ok().filter(|_| names.len() > 1).ok_or_else(|| error.clone())?;
            let input = match (input.is_bitcode(), &variant.kind) {
                (true, VariantKind::Llvm(_)) => return Err(error.clone()),
                (true, VariantKind::Own(_)) => {
                    Input { name: self.name.clone(), bytes: self.text()?.into() }.isolate(name)?
                }
                (false, _) => input.isolate(name)?,
            };
            let measured = self.measure(&input, &OnceCell::new(), variant)?;
            measured.into_iter().next().ok_or_else(|| error.clone())
        };
        names.iter().map(|name| (name.clone(), catching_panics(|| alone(name)))).collect()
    }

    fn measure(
        &self,
        input: &Input,
        generic: &OnceCell<Result<GenericFile>>,
        variant: &Variant,
    ) -> Result<Vec<(Measured, Usage)>> {
        match &variant.kind {
            VariantKind::Llvm(rival) => {
                let tables = self.tables(&PLAIN)?;
                let measured = rival.measure(input, self.text()?, &tables, self.driver)?;
                Ok(measured.into_iter().map(|each| (each, Usage::new())).collect())
            }
            VariantKind::Own(selector) => {
                let selector = selector.clone().with_cpu(self.cpu.clone()?);
                let GenericFile { name, text, .. } = self.translated(input, generic)?;
                let (mut selection, usage) =
                    selector.inspect(name, text, |solved| explain::usage(solved.selected))?;
                // Recording the history slows selection, so time a second run without it.
                // Beside the exact solver the difference is negligible.
                if selector.method.effort != Effort::Exact {
                    selection = selector.select(name, text)?;
                }
                Ok(self.driver.measure(&selection, &selector)?.into_iter().zip(usage).collect())
            }
        }
    }
}
