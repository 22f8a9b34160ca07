//! Runs one function on arguments that the user gives: the part of `eggsel run` that all targets share.

use std::collections::BTreeSet;

use super::{LoadedFunction, read_assembly};
use crate::GenericMir;
use crate::compile::{Driver, GenericFile, Input, position_of, read_file};
use crate::error::{Error, Result};
use crate::llvm::mir::Module;
use crate::verify::execute::{MAX_MEMORY_BYTES, Stop};

pub struct RunOptions<'o> {
    /// `None` for the only function of the file.
    pub function: Option<&'o str>,
    /// Whether to interpret the input instead of simulating its selected code.
    pub interprets: bool,
    /// The name of each argument, and its value as the user wrote it.
    pub values: &'o [(String, String)],
    /// The names of the buffers to return.
    pub saved: Vec<&'o str>,
    pub grid: [u32; 3],
    pub block: Option<[u32; 3]>,
}

pub struct RunOutput {
    /// The lines that show what the function returned.
    pub text: String,
    /// The contents of each of [`RunOptions::saved`].
    pub buffers: Vec<Vec<u8>>,
}

/// What a [`super::Harness`] is asked to run.
pub struct Run<'r, 'a> {
    pub options: &'r RunOptions<'r>,
    pub input: &'r LoadedFunction<'a>,
    file: &'r GenericFile,
}

/// `assembly` is the final code of `file`, if that is what is to be run.
pub fn run(file: &GenericFile, assembly: Option<&Input>, options: &RunOptions<'_>) -> Result<RunOutput> {
    let in_file = |error: Error| error.in_file(&file.name, &file.text);
    let module = Module::parse(&file.text).map_err(in_file)?;
    let names = module.functions.iter().map(|document| document.fields().function_name().unwrap_or_default());
    let position = match options.position_among(&names.collect::<Vec<_>>()) {
        Err(error) if options.function.is_none() => {
            position_by_arguments(&module, file, options).ok_or(error)?
        }
        position => position?,
    };
    let input =
        LoadedFunction::parse(&module, &module.functions[position], &file.selector).map_err(in_file)?;
    match assembly {
        Some(assembly) => read_assembly(&assembly.name, assembly.text()?)?.run(&input, options),
        None => input.harness().run(&Run { options, input: &input, file }),
    }
}

/// The position of the one function that has just the arguments that the user gave, and that no other such calls.
fn position_by_arguments(module: &Module<'_>, file: &GenericFile, options: &RunOptions<'_>) -> Option<usize> {
    let given: BTreeSet<_> = options.values.iter().map(|(name, _)| name).collect();
    let functions =
        module.functions.iter().map(|document| LoadedFunction::parse(module, document, &file.selector).ok());
    let mut suited: Vec<_> =
        functions.enumerate().filter_map(|(position, function)| Some((position, function?))).collect();
    suited.retain(|(_, it)| {
        it.harness().argument_names(it).is_some_and(|names| BTreeSet::from_iter(&names) == given)
    });
    let callees = |(_, caller): &(usize, LoadedFunction<'_>)| {
        let names = caller.reachable().functions.into_iter().map(|(_, callee)| callee.name);
        names.filter(|name| *name != caller.name).collect::<Vec<_>>()
    };
    let called: BTreeSet<_> = suited.iter().flat_map(callees).collect();
    suited.retain(|(_, function)| !called.contains(&function.name));
    if let [(position, _)] = suited[..] { Some(position) } else { None }
}

/// llc's assembly for the function to run. It has the others too, unless some of those are refused.
pub fn final_code_of(driver: &Driver, file: &GenericFile, options: &RunOptions<'_>) -> Result<Input> {
    let names_in = |text: &str| GenericMir::outline(&file.name, text).map(|mir| mir.function_names());
    let names = names_in(&file.text)?;
    let wanted = &names[options.position_among(&names)?];
    let parts = file.in_parts(|text| match names_in(text)?.contains(wanted) {
        true => driver.finish(&file.selector.select(&file.name, text)?).map(Some),
        false => Ok(None),
    });
    let assembly = parts?.into_iter().find_map(Result::transpose).transpose()?;
    Ok(Input { name: "llc's assembly".into(), bytes: assembly.unwrap_or_default().into() })
}

/// Runs a function of a file of assembly that comes with no IR.
pub fn run_assembly(driver: &Driver, assembly: &Input, options: &RunOptions<'_>) -> Result<RunOutput> {
    let text = assembly.text()?;
    let code = read_assembly(&assembly.name, text)?;
    let selector = driver.selector_for(driver.cpu().or(code.processor()));
    code.run_alone(&selector, options).map_err(|error| error.in_file(&assembly.name, text))
}

impl<'o> RunOptions<'o> {
    /// The position of the function to run among the `names` of all.
    pub fn position_among(&self, names: &[String]) -> Result<usize> {
        match (self.function, names.len()) {
            (_, 0) => Err(Error::invalid("the input defines no function")),
            (None, 1) => Ok(0),
            (None, _) => Err(Error::invalid("the input has several functions")
                .help(format!("choose with --function from: {}", names.join(", ")))),
            (Some(wanted), _) => position_of(wanted, names, "the input"),
        }
    }

    /// The user's value for each argument. `names` are all the arguments that `function` has.
    pub fn values_of<'n>(
        &self,
        function: &str,
        names: impl Iterator<Item = &'n str>,
    ) -> Result<Vec<&'o str>> {
        let names: Vec<&str> = names.collect();
        let listed = format!("give each of these with --arg NAME=VALUE: {}", names.join(", "));
        if let Some((name, _)) = self.values.iter().find(|(name, _)| !names.contains(&name.as_str())) {
            return Err(Error::invalid(format!("`{function}` has no argument `{name}`")).help(listed));
        }
        let value = |wanted: &&str| {
            let given = self.values.iter().rfind(|(name, _)| name == wanted).map(|(_, text)| text.as_str());
            given.ok_or_else(|| Error::invalid(format!("the argument `{wanted}` has no value")).help(&listed))
        };
        names.iter().map(value).collect()
    }
}

impl Run<'_, '_> {
    /// Calls `simulate` on the selected form of the function. A generic function is selected first, with those that it may call.
    pub fn with_selected<T>(&self, simulate: impl Fn(&LoadedFunction<'_>) -> Result<T>) -> Result<T> {
        if self.input.is_selected() {
            return simulate(self.input);
        }
        let GenericFile { name, selector, .. } = self.file;
        let callees = self.input.reachable().functions;
        let is_needed =
            |name: &str| name == self.input.name || callees.iter().any(|(_, callee)| callee.name == name);
        let selection = selector
            .select(name, &self.file.only_those(is_needed)?)
            .map_err(|error| self.file.trace(error))?;
        let selected = Module::parse(selection.mir())?;
        let names: Vec<_> =
            selected.functions.iter().filter_map(|document| document.fields().function_name()).collect();
        let position = position_of(&self.input.name, &names, "the selected code")?;
        simulate(&LoadedFunction::parse(&selected, &selected.functions[position], selector)?)
    }

    /// The error for an interpreter that stopped, with the line of the input that it stopped at.
    pub fn interpreter_stopped(&self, stop: Stop) -> Error {
        input_stopped(stop).in_file(&self.file.name, &self.file.text)
    }
}

pub fn read_buffer(path: &str) -> Result<Vec<u8>> {
    read_file(path.as_ref(), MAX_MEMORY_BYTES)
}

pub fn no_buffer(name: &str) -> Error {
    Error::invalid(format!("`{name}` has no buffer to save"))
        .help(format!("give it one with --arg {name}=@FILE"))
}

pub fn input_stopped(stop: Stop) -> Error {
    let error = Error::unsupported(format!("the input stopped: {}", stop.reason));
    stop.line.into_iter().fold(error, Error::at_line)
}

pub fn selected_stopped(stop: Stop) -> Error {
    Error::unsupported(format!("the selected code stopped: {stop}"))
        .help("`--generic` says whether the input has undefined behaviour")
}
