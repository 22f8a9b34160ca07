//! Which files `--save` may write.

use std::path::Path;

use super::Arguments;
use crate::cli::overlap::{FileUses, is_same_file};
use crate::error::Result;

/// A buffer may be saved to the file that it came from, but to no other input.
pub fn check_files(arguments: &Arguments) -> Result<()> {
    let is_saved_back = |file: &Path| {
        arguments.save.iter().any(|(name, saved)| {
            let saved = Path::new(saved);
            is_same_file(file, saved) && source(arguments, name).is_some_and(|own| is_same_file(own, saved))
        })
    };
    let buffers = arguments.values.iter().filter_map(|(_, value)| value.strip_prefix('@')).map(Path::new);
    let uses = FileUses::of(&arguments.shared).reads([&arguments.input]).prints();
    let uses = uses.reads(buffers.filter(|file| !is_saved_back(file)));
    let saves = arguments.save.iter();
    saves.fold(uses, |uses, (name, file)| uses.writes(&format!("--save {name}"), [file])).check()
}

/// The file that the buffer of the argument `name` is read from. `--arg out=x` shares the buffer of `x`.
fn source<'a>(arguments: &'a Arguments, name: &'a str) -> Option<&'a Path> {
    let value = |name: &&str| arguments.values.iter().rfind(|given| given.0 == *name).map(|given| &*given.1);
    let mut chain = std::iter::successors(value(&name), value).take(arguments.values.len());
    chain.find_map(|value| value.strip_prefix('@')).map(Path::new)
}
