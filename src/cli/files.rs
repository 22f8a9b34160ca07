//! Reading inputs, and writing outputs whole or not at all.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

pub struct Input {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Input {
    pub fn read(path: &Path) -> Result<Self> {
        let (name, bytes) = if path == Path::new("-") {
            let mut bytes = Vec::new();
            ("<stdin>".to_owned(), io::stdin().lock().read_to_end(&mut bytes).map(|_| bytes))
        } else {
            (path.display().to_string(), fs::read(path))
        };
        let bytes = bytes.map_err(|error| Error::invalid(format!("cannot read {name}: {error}")))?;
        Ok(Self { name, bytes })
    }

    pub fn is_bitcode(&self) -> bool {
        self.bytes.starts_with(b"BC\xc0\xde") || self.bytes.starts_with(b"\xde\xc0\x17\x0b")
    }

    pub fn text(&self) -> Result<&str> {
        str::from_utf8(&self.bytes).map_err(|error| {
            let line = memchr::memchr_iter(b'\n', &self.bytes[..error.valid_up_to()]).count() as u32 + 1;
            let error = match self.is_bitcode() {
                true => {
                    Error::invalid("this is LLVM bitcode, not text").help("`eggsel compile` takes bitcode")
                }
                false => Error::invalid("this is not UTF-8 text").at_line(line).help("save it as UTF-8"),
            };
            error.in_file(&self.name, "")
        })
    }
}

/// Files are written beside their destinations, and moved there only once all are complete.
#[derive(Default)]
pub struct Outputs<'o> {
    staged: Vec<(NamedTempFile, PathBuf)>,
    /// Standard output, pipes and devices, which cannot be replaced.
    streams: Vec<(&'o Path, &'o [u8])>,
}

impl<'o> Outputs<'o> {
    pub fn add(&mut self, path: &'o Path, bytes: &'o [u8]) -> Result<()> {
        let existing = fs::metadata(path).ok();
        if path == Path::new("-") || existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            self.streams.push((path, bytes));
            return Ok(());
        }
        // Through a symbolic link, replace the file and not the link.
        let destination = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let stage = || {
            let folder = destination
                .parent()
                .filter(|folder| !folder.as_os_str().is_empty())
                .unwrap_or(Path::new("."));
            let mut file = tempfile::Builder::new()
                .prefix(".eggsel")
                .make_in(folder, |path| fs::File::create_new(path))?;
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
            let mut stdout = io::stdout().lock();
            match if path == Path::new("-") {
                stdout.write_all(bytes).and_then(|()| stdout.flush())
            } else {
                fs::write(path, bytes)
            } {
                // The reader has all that it wants, as with `| head`.
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
                written => written.map_err(|error| cannot_write(path, &error))?,
            }
        }
        self.staged.into_iter().try_for_each(|(file, path)| {
            file.persist(&path).map(drop).map_err(|failure| cannot_write(&path, &failure.error))
        })
    }
}

pub fn print(text: &str) -> Result<()> {
    write(Path::new("-"), text)
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    let mut outputs = Outputs::default();
    outputs.add(path, text.as_bytes())?;
    outputs.commit()
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::invalid(format!("cannot write {}: {}", path.display(), error.kind()))
}
