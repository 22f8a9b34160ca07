//! Writing outputs whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::cleanup::leftovers;
use super::destination::Destination;
use crate::error::{Error, Result};

/// Files are written beside their destinations, and moved there only once all are complete.
#[derive(Default)]
pub struct Outputs<'o> {
    staged: Vec<(NamedTempFile, PathBuf)>,
    /// Open descriptors, pipes and devices, which cannot be replaced.
    streams: Vec<(&'o Path, &'o [u8])>,
}

impl<'o> Outputs<'o> {
    pub fn add(&mut self, path: &'o Path, bytes: &'o [u8]) -> Result<()> {
        let Destination::File(destination) = Destination::of(path) else {
            self.streams.push((path, bytes));
            return Ok(());
        };
        let existing = fs::metadata(path).ok();
        let stage = || {
            let folder = destination
                .parent()
                .filter(|folder| !folder.as_os_str().is_empty())
                .unwrap_or(Path::new("."));
            let mut file = tempfile::Builder::new().prefix(".eggsel").make_in(folder, |path| {
                let mut leftovers = leftovers();
                fs::File::create_new(path).inspect(|_| leftovers.paths.push(path.to_owned()))
            })?;
            if let Some(existing) = existing {
                file.as_file().set_permissions(existing.permissions())?;
            }
            file.as_file_mut().write_all(bytes).map(|()| file)
        };
        self.staged.push((stage().map_err(|error| cannot_write(path, &error))?, destination));
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        for (path, bytes) in self.streams {
            match write_stream(path, bytes) {
                // The reader has all that it wants, as with `| head`.
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
                written => written.map_err(|error| cannot_write(path, &error))?,
            }
        }
        let _all_or_none = leftovers();
        self.staged.into_iter().try_for_each(|(file, path)| {
            file.persist(&path).map(drop).map_err(|failure| cannot_write(&path, &failure.error))
        })
    }
}

/// Never empties what is there: `/dev/stdout` may be a log that the shell opened with `>>`.
fn write_stream(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut stream: Box<dyn Write> = match Destination::of(path) {
        Destination::STDOUT => Box::new(io::stdout().lock()),
        Destination::STDERR => Box::new(io::stderr().lock()),
        _ => Box::new(fs::File::options().append(true).open(path)?),
    };
    stream.write_all(bytes).and_then(|()| stream.flush())
}

pub fn write_file(path: &Path, text: &str) -> Result<()> {
    let mut outputs = Outputs::default();
    outputs.add(path, text.as_bytes())?;
    outputs.commit()
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Error {
    use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};

    let name = if path == Path::new("-") { "standard output".into() } else { path.display().to_string() };
    Error::invalid(format!("cannot write {name}: {}", error.kind())).help(match error.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => "make room, or write somewhere else",
        _ => "name a file in a folder that exists and that you may write to",
    })
}
