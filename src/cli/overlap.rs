//! Refuses a command whose outputs would overwrite its inputs, or each other.

use std::io;
use std::path::{Path, PathBuf};

use super::settings::{DriverOptions, Settings};
use crate::compile::{Destination, FileId, cannot_write, name_of};
use crate::error::{Error, Result};

/// The files that one command reads and writes. Each command lists them before it starts its work.
#[derive(Default)]
pub struct FileUses {
    inputs: Vec<PathBuf>,
    /// Each with the option that names it.
    outputs: Vec<(String, PathBuf)>,
    prints: bool,
}

/// An output, and the name that messages give it.
struct Output {
    name: String,
    destination: Destination,
    file: Option<FileId>,
}

impl FileUses {
    /// Starts with the files that the options of most commands name.
    pub fn of(shared: &DriverOptions) -> Self {
        Self::default().reads_settings(&shared.selecting.settings).reads(&shared.llc)
    }

    pub fn reads(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.inputs.extend(paths.into_iter().map(|path| path.as_ref().to_owned()));
        self
    }

    pub fn reads_settings(self, settings: &Settings) -> Self {
        self.reads(&settings.rules).reads(&settings.costs)
    }

    pub fn writes(mut self, option: &str, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.outputs.extend(paths.into_iter().map(|path| (option.to_owned(), path.as_ref().to_owned())));
        self
    }

    /// The command writes a report on standard output.
    pub fn prints(self) -> Self {
        Self { prints: true, ..self }
    }

    pub fn check(self) -> Result<()> {
        let outputs = self.outputs.iter().map(|(option, path)| Output::named(option, path));
        let outputs = outputs.collect::<Result<Vec<_>>>()?;
        let stdout =
            Output::standard("standard output", Destination::STDOUT, FileId::of_stream(io::stdout()));
        let stderr = Output::standard("standard error", Destination::STDERR, FileId::of_stream(io::stderr()));

        for input in &self.inputs {
            let Some(file) = file_read(input) else { continue };
            let mut written = outputs.iter().chain(self.prints.then_some(&stdout));
            if let Some(output) = written.find(|output| output.file.as_ref() == Some(&file)) {
                let message = format!("{} would overwrite the input {}", output.name, name_of(input));
                return Err(Error::invalid(message).help("write to another file"));
            }
        }
        for (position, output) in outputs.iter().enumerate() {
            // Replacing the file behind a redirection would lose all that is written there.
            let replaces = matches!(output.destination, Destination::File(_));
            let mut others =
                outputs[..position].iter().chain([&stdout, &stderr].into_iter().filter(|_| replaces));
            if let Some(other) = others.find(|other| other.meets(output)) {
                let message = format!("{} and {} would go to one place", other.name, output.name);
                return Err(Error::invalid(message).help("give each a file of its own"));
            }
        }
        Ok(())
    }
}

/// Whether writing `output` would replace the file that `input` is read from.
pub fn is_same_file(input: &Path, output: &Path) -> bool {
    matches!(Destination::of(output), Destination::File(_))
        && file_read(input).is_some_and(|file| FileId::of(output) == Some(file))
}

fn file_read(path: &Path) -> Option<FileId> {
    if path == Path::new("-") { FileId::of_stream(io::stdin()) } else { FileId::of(path) }
}

impl Output {
    fn named(option: &str, path: &Path) -> Result<Self> {
        let destination = Destination::of(path);
        let file = match destination {
            Destination::STDOUT => FileId::of_stream(io::stdout()),
            Destination::Descriptor(_) => {
                // One that is closed now may be a file of our own by the time of writing.
                path.metadata().map_err(|error| cannot_write(path, &error))?;
                FileId::of(path)
            }
            _ => FileId::of(path),
        };
        let place =
            if path == Path::new("-") { "standard output".into() } else { path.display().to_string() };
        Ok(Self { name: format!("{option} ({place})"), destination, file })
    }

    fn standard(name: &str, destination: Destination, file: Option<FileId>) -> Self {
        Self { name: name.to_owned(), destination, file }
    }

    /// Outputs may share a device, such as `/dev/null`.
    fn meets(&self, other: &Self) -> bool {
        self.destination == other.destination && self.destination != Destination::Stream
            || self.file.is_some() && self.file == other.file
    }
}
