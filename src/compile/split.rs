//! The functions of a file by name, and a file with only one of them.

use std::ops::Range;

use crate::compile::input::Input;
use crate::compile::driver::Generic;
use crate::compile::sniff::{is_mir, processor_of};
use crate::GenericMir;
use crate::error::{Error, Result};
use crate::llvm::mir::{IrModule, Module, declare_others};

/// The file with blank lines in place of all functions but one, so that line numbers stay.
pub fn only_function(generic: &Generic, kept: usize) -> Result<String> {
    only_functions(generic, kept..kept + 1)
}

fn only_functions(generic: &Generic, kept: Range<usize>) -> Result<String> {
    let module = Module::parse(&generic.text)?;
    let mut text = String::new();
    for (index, document) in module.functions.iter().enumerate() {
        text += document.leader;
        text.extend(document.text.chars().filter(|&character| kept.contains(&index) || character == '\n'));
    }
    Ok(text + module.trailer)
}

/// What `work` makes of each function by itself.
pub fn each_alone<T>(generic: &Generic, work: impl Fn(&str) -> Result<T>) -> Result<Vec<Result<T>>> {
    let count = Module::parse(&generic.text)?.functions.len();
    Ok((0..count).map(|index| work(&only_function(generic, index)?)).collect())
}

/// What `work` makes of the file. If it fails, the same for each half, so that every error is of one function.
/// The IR of a part defines only the functions whose MIR it has, which llc insists on.
pub fn in_parts<T>(generic: &Generic, work: impl Fn(&str) -> Result<T>) -> Result<Vec<Result<T>>> {
    let module = Module::parse(&generic.text)?;
    let names: Vec<_> = module.functions.iter().map(|document| document.fields().function_name()).collect();
    let (mut results, mut pending) = (Vec::new(), Vec::new());
    pending.push(0..names.len());
    while let Some(part) = pending.pop() {
        let result = if part.len() == names.len() {
            work(&generic.text)
        } else {
            let is_kept = |name: &str| names[part.clone()].iter().any(|kept| kept.as_deref() == Some(name));
            work(&defining_only(&only_functions(generic, part.clone())?, is_kept))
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
        let is_kept = |document: &&crate::llvm::mir::Document<'_>| {
            document.fields().function_name().as_deref() == Some(kept)
        };
        let leader = module.functions.first().map_or("", |first| first.leader);
        let own = module.functions.iter().find(is_kept).map_or("", |document| document.text);
        text = [leader, own, "...\n"].concat();
    }
    let mut out = defining_only(&text, |name| name == kept);
    // The only function that named a processor may be gone.
    if let (None, Some(cpu)) = (processor_of(&out), processor_of(&text)) {
        out.insert_str(0, &format!("{} cpu: {cpu}\n", if is_mir(input)? { '#' } else { ';' }));
    }
    Ok(Input { name: input.name.clone(), bytes: out.into() })
}
