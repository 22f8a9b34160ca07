//! Splits a file into its functions, so that one that fails does not take the others with it.

use super::{Driver, GenericFile, Input, processor_of};
use crate::GenericMir;
use crate::error::{Error, Result};
use crate::llvm::llc::printed_ir;
use crate::llvm::mir::{Document, IrModule, Module, declare_others};

impl GenericFile {
    /// The file with blank lines in place of all functions but one, so that line numbers stay.
    pub fn only_function(&self, kept: usize) -> Result<String> {
        self.only_functions(|index, _| index == kept)
    }

    /// The same, for the functions whose names pass `is_kept`.
    pub fn only_those(&self, is_kept: impl Fn(&str) -> bool) -> Result<String> {
        self.only_functions(|_, document| {
            document.fields().function_name().is_some_and(|name| is_kept(&name))
        })
    }

    fn only_functions(&self, is_kept: impl Fn(usize, &Document<'_>) -> bool) -> Result<String> {
        let module = Module::parse(&self.text)?;
        let mut text = String::new();
        for (index, document) in module.functions.iter().enumerate() {
            let is_kept = is_kept(index, document);
            text += document.leader;
            text.extend(document.text.chars().filter(|&character| is_kept || character == '\n'));
        }
        Ok(text + module.trailer)
    }

    /// Runs `work` on each function by itself.
    pub fn each_alone<T>(&self, work: impl Fn(&str) -> Result<T>) -> Result<Vec<Result<T>>> {
        let count = Module::parse(&self.text)?.functions.len();
        Ok((0..count).map(|index| work(&self.only_function(index)?)).collect())
    }

    /// Runs `work` on the file. If that fails, it bisects the functions until each error belongs to a single one.
    /// The IR of a part defines only the functions whose MIR it has, which llc insists on.
    pub fn in_parts<T>(&self, work: impl Fn(&str) -> Result<T>) -> Result<Vec<Result<T>>> {
        let module = Module::parse(&self.text)?;
        let names: Vec<_> =
            module.functions.iter().map(|document| document.fields().function_name()).collect();
        let (mut results, mut pending) = (Vec::new(), Vec::new());
        pending.push(0..names.len());
        while let Some(part) = pending.pop() {
            let result = if part.len() == names.len() {
                work(&self.text)
            } else {
                let is_kept =
                    |name: &str| names[part.clone()].iter().any(|kept| kept.as_deref() == Some(name));
                work(&defining_only(&self.only_functions(|index, _| part.contains(&index))?, is_kept))
            };
            if result.is_err() && part.len() > 1 {
                let middle = part.start + part.len() / 2;
                pending.extend([middle..part.end, part.start..middle]);
            } else {
                results.push(result);
            }
        }
        Ok(results)
    }

    /// The generic MIR of the function called `name`, at the lines where it was.
    pub fn only_named(&self, name: &str) -> Result<String> {
        let names = GenericMir::outline(&self.name, &self.text)?.function_names();
        self.only_function(position_of(name, &names, &self.name)?)
    }
}

impl Input {
    /// The functions that a file of MIR or IR defines.
    pub fn function_names(&self) -> Result<Vec<String>> {
        let text = self.text()?;
        if self.is_mir()? {
            return Ok(GenericMir::outline(&self.name, text)?.function_names());
        }
        let module = IrModule::parse(text);
        let compiled =
            module.functions().filter(|(_, function)| !function.has_keyword("available_externally"));
        Ok(compiled.map(|(name, _)| name.to_owned()).collect())
    }

    /// A file of MIR or IR in which every function but `kept` is only declared, so that llc takes it too.
    pub fn isolate(&self, kept: &str) -> Result<Self> {
        let mut text = self.text()?.to_owned();
        if self.is_mir()? {
            let module = Module::parse(&text)?;
            let is_kept =
                |document: &&Document<'_>| document.fields().function_name().as_deref() == Some(kept);
            let leader = module.functions.first().map_or("", |first| first.leader);
            let own = module.functions.iter().find(is_kept).map_or("", |document| document.text);
            text = [leader, own, "...\n"].concat();
        }
        let mut out = defining_only(&text, |name| name == kept);
        // The only function that named a processor may be gone.
        if let (None, Some(cpu)) = (processor_of(&out), processor_of(&text)) {
            out.insert_str(0, &format!("{} cpu: {cpu}\n", if self.is_mir()? { '#' } else { ';' }));
        }
        Ok(Self { name: self.name.clone(), bytes: out.into() })
    }

    /// A file for each function. Only bitcode needs the `driver`'s llc.
    pub fn split(mut self, driver: &Driver) -> Result<Vec<Self>> {
        if self.is_bitcode() {
            let printed =
                driver.llc()?.print_module(&self.bytes).map_err(|failure| Error::invalid(failure.text))?;
            self.bytes = printed_ir(&printed).into();
        }
        self.function_names()?.iter().map(|name| self.isolate(name)).collect()
    }
}

/// `text` with the other functions only declared. Those that are kept become external, since llc would drop an
/// internal one whose callers are gone.
fn defining_only(text: &str, is_kept: impl Fn(&str) -> bool) -> String {
    let external = |line: &str| {
        let rest = line.trim_start().strip_prefix("define ");
        let linkage = ["internal ", "private "]
            .into_iter()
            .find(|word| rest.is_some_and(|rest| rest.starts_with(word)));
        linkage.map_or(line.to_owned(), |linkage| line.replacen(linkage, "", 1))
    };
    declare_others(text, |name, _| is_kept(name)).split_inclusive('\n').map(external).collect()
}

pub fn position_of(name: &str, names: &[String], file: &str) -> Result<usize> {
    names.iter().position(|known| known == name).ok_or_else(|| {
        Error::invalid(format!("{file} has no function `{name}`"))
            .suggest(name, names.iter().map(String::as_str))
            .help(format!("it has {}", names.join(", ")))
    })
}
