//! What the commands that work through many functions share.

use std::panic::{AssertUnwindSafe, catch_unwind};

use indicatif::{ProgressBar, ProgressStyle};

use super::check::only_function;
use super::compile::{header, is_mir};
use super::files::Input;
use super::frontend::Generic;
use crate::GenericMir;
use crate::error::{Error, Result};
use crate::mir::{IrModule, Module, declare_others};

/// On standard error, and only if that is a terminal.
pub fn progress_bar(files: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {eta} left {msg}");
    ProgressBar::new(files as u64).with_style(style.expect("a valid template"))
}

/// A fault in eggsel on one function must not lose a long run.
pub fn surviving<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::unsupported("eggsel itself failed")))
}

/// The generic MIR of the function called `name`, at the lines where it was.
pub fn only_named(generic: &Generic, name: &str) -> Result<String> {
    let names = GenericMir::outline(&generic.name, &generic.text)?.function_names();
    only_function(generic, position_of(name, &names, &generic.name)?)
}

pub fn position_of(name: &str, names: &[String], file: &str) -> Result<usize> {
    names.iter().position(|known| known == name).ok_or_else(|| {
        Error::invalid(format!("{file} has no function `{name}`"))
            .suggest(name, names.iter().map(String::as_str))
            .help(format!("it has {}", names.join(", ")))
    })
}

/// The functions that a file of MIR or IR defines.
pub fn function_names(input: &Input) -> Result<Vec<String>> {
    let text = input.text()?;
    if is_mir(input)? {
        return Ok(GenericMir::outline(&input.name, text)?.function_names());
    }
    let module = IrModule::parse(text);
    let compiled = module.functions().filter(|(_, function)| !function.has_keyword("available_externally"));
    Ok(compiled.map(|(name, _)| name.to_owned()).collect())
}

/// A file of MIR or IR in which every function but `kept` is only declared, so that llc takes it too.
pub fn isolate(input: &Input, kept: &str) -> Result<Input> {
    let mut text = input.text()?.to_owned();
    if is_mir(input)? {
        let module = Module::parse(&text)?;
        let is_kept =
            |document: &&crate::mir::Document<'_>| document.fields().function_name().as_deref() == Some(kept);
        let leader = module.functions.first().map_or("", |first| first.leader);
        let own = module.functions.iter().find(is_kept).map_or("", |document| document.text);
        text = [leader, own, "...\n"].concat();
    }
    let mut out = declare_others(&text, |name, _| name == kept);
    // The only function that named a processor may be gone.
    if let (None, Some(cpu)) = (processor_of(&out), processor_of(&text)) {
        out.insert_str(0, &format!("{} cpu: {cpu}\n", if is_mir(input)? { '#' } else { ';' }));
    }
    Ok(Input { name: input.name.clone(), bytes: out.into() })
}

/// The processor that a file of MIR or IR names.
pub fn processor_of(text: &str) -> Option<&str> {
    header(text, "cpu").or_else(|| IrModule::parse(text).processor())
}
