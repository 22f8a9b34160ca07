//! What the commands that work through many functions share.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};

use super::files::Input;
use super::frontend::Generic;
use super::sniff::{is_mir, processor_of};
use crate::GenericMir;
use crate::error::{Error, Result};
use crate::mir::{IrModule, Module, declare_others};

/// A file to work on, and its name below the folder that it was found in.
pub struct Job {
    pub path: PathBuf,
    pub relative: Option<PathBuf>,
}

/// The files among `inputs`, and those in the folders among them.
pub fn jobs(inputs: &[PathBuf]) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for input in inputs {
        let before = jobs.len();
        collect(input, input, &mut jobs)?;
        if jobs.len() == before {
            return Err(Error::invalid(format!("{} holds no .mir, .ll or .bc file", input.display())));
        }
    }
    Ok(jobs)
}

/// In the order of their names. Links to folders are not followed below `root`, since they may form a loop.
fn collect(root: &Path, path: &Path, jobs: &mut Vec<Job>) -> Result<()> {
    if path.is_dir() && (path == root || !path.is_symlink()) {
        let entries = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<PathBuf> =
            entries.map_err(|error| Error::invalid(format!("cannot read {}: {error}", path.display())))?;
        entries.sort();
        return entries.iter().try_for_each(|entry| collect(root, entry, jobs));
    }
    if path == root
        || path.is_file()
            && path.extension().is_some_and(|kind| kind == "mir" || kind == "ll" || kind == "bc")
    {
        jobs.push(Job {
            path: path.to_owned(),
            relative: path.strip_prefix(root).ok().filter(|_| path != root).map(Path::to_owned),
        });
    }
    Ok(())
}

/// On standard error, and only if that is a terminal.
pub fn progress_bar(files: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {eta} left {msg}");
    ProgressBar::new(files as u64).with_style(style.expect("a valid template"))
}

/// A fault in eggsel on one function must not lose a long run.
pub fn surviving<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::unsupported("eggsel itself failed")))
}

/// The file with blank lines in place of all functions but one, so that line numbers stay.
pub fn only_function(generic: &Generic, kept: usize) -> Result<String> {
    let module = Module::parse(&generic.text)?;
    let mut text = String::new();
    for (index, document) in module.functions.iter().enumerate() {
        text += document.leader;
        text.extend(document.text.chars().filter(|&character| index == kept || character == '\n'));
    }
    Ok(text + module.trailer)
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
