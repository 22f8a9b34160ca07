//! Runs one function on arguments that the user gives: the part of `eggsel run` that all targets share.

use super::LoadedFunction;
use crate::compile::{GenericFile, position_of, read_file};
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
    /// The position of `input` in `file`.
    position: usize,
}

pub fn run(file: &GenericFile, options: &RunOptions<'_>) -> Result<RunOutput> {
    let in_file = |error: Error| error.in_file(&file.name, &file.text);
    let module = Module::parse(&file.text).map_err(in_file)?;
    let position = choose_function(&module, options.function)?;
    let input =
        LoadedFunction::parse(&module, &module.functions[position], &file.selector).map_err(in_file)?;
    input.harness().run(&Run { options, input: &input, file, position })
}

/// The position of the function to run.
fn choose_function(module: &Module<'_>, wanted: Option<&str>) -> Result<usize> {
    let names: Vec<String> = module
        .functions
        .iter()
        .map(|document| document.fields().function_name().unwrap_or_default())
        .collect();
    match (wanted, names.len()) {
        (_, 0) => Err(Error::invalid("the input defines no function")),
        (None, 1) => Ok(0),
        (None, _) => Err(Error::invalid("the input has several functions")
            .help(format!("choose with --function from: {}", names.join(", ")))),
        (Some(wanted), _) => position_of(wanted, &names, "the input"),
    }
}

impl<'r> Run<'r, '_> {
    /// The user's value for each argument. `names` are all the arguments that the function has.
    pub fn values_of<'n>(&self, names: impl Iterator<Item = &'n str>) -> Result<Vec<&'r str>> {
        let (function, values) = (&self.input.name, self.options.values);
        let names: Vec<&str> = names.collect();
        let listed = format!("give each of these with --arg NAME=VALUE: {}", names.join(", "));
        if let Some((name, _)) = values.iter().find(|(name, _)| !names.contains(&name.as_str())) {
            return Err(Error::invalid(format!("`{function}` has no argument `{name}`")).help(listed));
        }
        let value = |wanted: &&str| {
            let given = values.iter().rfind(|(name, _)| name == wanted).map(|(_, text)| text.as_str());
            given.ok_or_else(|| Error::invalid(format!("the argument `{wanted}` has no value")).help(&listed))
        };
        names.iter().map(value).collect()
    }

    /// Calls `simulate` on the selected form of the function. A generic function is selected first.
    pub fn with_selected<T>(&self, simulate: impl Fn(&LoadedFunction<'_>) -> Result<T>) -> Result<T> {
        if self.input.is_selected() {
            return simulate(self.input);
        }
        let GenericFile { name, selector, .. } = self.file;
        let selection = selector.select(name, &self.file.only_function(self.position)?)?;
        let selected = Module::parse(selection.mir())?;
        simulate(&LoadedFunction::parse(&selected, &selected.functions[0], selector)?)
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
