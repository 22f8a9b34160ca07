//! An input file, and what it says about itself: its format and its processor.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use crate::error::{Error, Result};
use crate::llvm::bitcode;
use crate::llvm::mir::IrModule;

/// About five million instructions.
const MAX_INPUT_BYTES: u64 = 512 << 20;
/// The room that is reserved for standard input. What is not written to takes no memory.
const PIPE_BYTES: u64 = 32 << 20;

pub struct Input {
    pub name: String,
    pub bytes: Vec<u8>,
}

pub fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// The bytes of a file or of standard input, if there are at most `limit`.
pub fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let read_up_to_limit = || {
        let (source, size): (Box<dyn Read>, u64) = match path == Path::new("-") {
            true => (Box::new(io::stdin().lock()), PIPE_BYTES.min(limit)),
            false => fs::File::open(path)
                .and_then(|file| Ok((file.metadata()?.len(), file)))
                .map(|(size, file)| (Box::new(file) as _, size))?,
        };
        if size > limit {
            return Ok(None);
        }
        let (mut bytes, mut source) = (Vec::with_capacity(size as usize), source.take(limit));
        source.read_to_end(&mut bytes)?;
        Ok::<_, io::Error>((source.into_inner().read(&mut [0])? == 0).then_some(bytes))
    };
    let name = name_of(path);
    let bytes = read_up_to_limit().map_err(|error| Error::invalid(format!("cannot read {name}: {error}")))?;
    bytes.ok_or_else(|| {
        Error::invalid(format!("{name} is larger than the limit of {} MiB", limit >> 20))
            .help("split it into smaller files")
    })
}

/// Replaces tabs outside quotes by spaces. In a file without line feeds, carriage returns become line feeds.
fn normalize_white_space(text: &mut [u8]) {
    if memchr::memchr(b'\n', text).is_none() {
        text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    if memchr::memchr(b'\t', text).is_some() {
        let mut is_quoted = false;
        for byte in text {
            is_quoted = *byte != b'\n' && is_quoted != (*byte == b'"');
            *byte = if *byte == b'\t' && !is_quoted { b' ' } else { *byte };
        }
    }
}

impl Input {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::new(name_of(path), read_file(path, MAX_INPUT_BYTES)?))
    }

    /// Text loses its byte-order mark, and has its white space normalized.
    pub fn new(name: String, bytes: Vec<u8>) -> Self {
        let mut input = Self { name, bytes };
        if input.bytes.starts_with("\u{feff}".as_bytes()) {
            input.bytes.drain(..'\u{feff}'.len_utf8());
        }
        if !input.is_bitcode() {
            normalize_white_space(&mut input.bytes);
        }
        input
    }

    pub fn is_bitcode(&self) -> bool {
        bitcode::is_bitcode(&self.bytes)
    }

    /// By its name, or by how it starts.
    pub fn is_assembly(&self) -> bool {
        let code = self
            .text()
            .unwrap_or("")
            .lines()
            .map(str::trim)
            .find(|line| !line.is_empty() && !line.starts_with([';', '#', '/']));
        [".s", ".S", ".amdgcn"].iter().any(|kind| self.name.ends_with(kind))
            || code.is_some_and(|line| line.starts_with('.') && !line.starts_with("..."))
    }

    pub fn is_mir(&self) -> Result<bool> {
        Ok(!self.is_bitcode()
            && (self.name.ends_with(".mir")
                || self.text()?.lines().any(|line| line.starts_with("---") || line.starts_with("name: "))))
    }

    /// The processor that a `; cpu:` line names.
    pub fn cpu_comment(&self) -> Option<&str> {
        header(self.text().ok()?, "cpu")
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

/// The value of a comment such as `; cpu: gfx1100` among the first lines of a file.
pub fn header<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    let mut comments = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .map_while(|line| line.strip_prefix([';', '#']));
    comments.find_map(|comment| Some(comment.trim_start().strip_prefix(key)?.strip_prefix(':')?.trim()))
}

/// The processor that a file of MIR or IR names.
pub fn processor_of(text: &str) -> Option<&str> {
    header(text, "cpu").or_else(|| IrModule::parse(text).processor())
}
