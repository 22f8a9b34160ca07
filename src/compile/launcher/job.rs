//! One of the programs that clang's driver runs for a command.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::Command;

use crate::compile::Product;
use crate::registry;
use crate::select::target;

/// The front end's options that say what it writes. The last one counts.
pub const ACTIONS: [&str; 7] =
    ["-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc", "-emit-llvm-only", "-E", "-fsyntax-only"];
/// Response files may name others, and even themselves.
const MAX_RESPONSE_DEPTH: usize = 16;

#[derive(Clone, Debug)]
pub struct Job {
    pub program: OsString,
    pub arguments: Vec<OsString>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobKind {
    /// The front end, which also generates device code.
    DeviceCode(Product),
    /// The front end, which leaves the device code to the link.
    DeferredCode,
    /// lld, whose inputs may be bitcode.
    DeviceLink,
    /// The new offload driver's wrapper, which runs a device link for each processor that its inputs have code for.
    OffloadLink,
    Other,
}

impl Job {
    /// Reads what the driver writes to `CC_PRINT_OPTIONS_FILE`: a line for each job, with every word in quotes.
    pub fn read_log(log: &[u8]) -> Vec<Self> {
        let (mut jobs, mut text) = (Vec::new(), Vec::new());
        for line in log.split_inclusive(|&byte| byte == b'\n') {
            if text.is_empty() && !line.starts_with(b" \"") {
                continue;
            }
            // An argument may hold a line feed.
            text.extend_from_slice(line);
            if let Some(mut words) = split_words(&text) {
                jobs.push(Self { program: words.remove(0), arguments: words });
                text.clear();
            }
        }
        jobs
    }

    pub fn command(&self) -> Command {
        self.command_without(|_| false)
    }

    pub fn command_without(&self, is_dropped: impl Fn(&OsStr) -> bool) -> Command {
        let mut command = Command::new(&self.program);
        command.args(self.arguments.iter().filter(|argument| !is_dropped(argument)));
        command
    }

    /// The arguments, with an empty one for each that is not UTF-8. No option is such.
    pub fn texts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.arguments.iter().map(|argument| argument.to_str().unwrap_or(""))
    }

    pub fn has(&self, option: &str) -> bool {
        self.texts().any(|text| text == option)
    }

    /// The argument after the last `option`.
    pub fn value(&self, option: &str) -> Option<&OsStr> {
        self.arguments.windows(2).rfind(|pair| pair[0] == option).map(|pair| &*pair[1])
    }

    pub fn text(&self, option: &str) -> Option<&str> {
        self.value(option)?.to_str()
    }

    pub fn output(&self) -> Option<&OsStr> {
        self.value("-o")
    }

    fn name(&self) -> &str {
        Path::new(&self.program).file_name().and_then(OsStr::to_str).unwrap_or("")
    }

    pub fn kind(&self) -> JobKind {
        if self.has("-cc1") {
            let defers = |text: &str| {
                ["-fgpu-rdc", "-flto", "-fopenmp-is-target-device"]
                    .iter()
                    .any(|start| text.starts_with(start))
            };
            let Some(triple) = self.text("-triple") else { return JobKind::Other };
            return match (self.texts().rfind(|text| ACTIONS.contains(text)), target::for_triple(triple)) {
                (Some("-emit-obj"), Some(_)) => JobKind::DeviceCode(Product::Object),
                (Some("-S"), Some(_)) => JobKind::DeviceCode(Product::Assembly),
                (Some("-emit-llvm-bc"), Some(_)) if self.texts().any(defers) => JobKind::DeferredCode,
                (Some("-emit-obj" | "-S" | "-emit-llvm-bc"), None) if is_related(triple) => {
                    JobKind::DeviceCode(Product::Object)
                }
                _ => JobKind::Other,
            };
        }
        if self.name().contains("clang-linker-wrapper") {
            return JobKind::OffloadLink;
        }
        // A link for the host names its emulation. One for a device need not.
        let is_device_link = match self.text("-m") {
            Some(emulation) => {
                registry::llc_back_ends().any(|back_end| back_end.linker_emulation == emulation)
            }
            None => {
                let mut processors = self.texts().filter_map(|text| text.strip_prefix("-plugin-opt=mcpu="));
                self.name().contains("lld") || processors.any(|cpu| registry::for_processor(cpu).is_some())
            }
        };
        if is_device_link { JobKind::DeviceLink } else { JobKind::Other }
    }

    /// What the driver calls this job when it fails. It says nothing of its own front end and assembler.
    pub fn tool_name(&self) -> Option<&str> {
        Some(match self.kind() {
            _ if self.has("-cc1") || self.has("-cc1as") => return None,
            JobKind::DeviceLink if self.has("-flavor") => "amdgcn-link",
            JobKind::DeviceLink => "ld.lld",
            _ if self.name().contains("offload") => self.name(),
            _ => "linker",
        })
    }
}

fn is_related(triple: &str) -> bool {
    registry::llc_back_ends()
        .flat_map(|back_end| back_end.related_triples)
        .any(|start| triple.starts_with(start))
}

fn split_words(text: &[u8]) -> Option<Vec<OsString>> {
    Some(shlex::bytes::split(text)?.into_iter().map(OsString::from_vec).collect())
}

/// Replaces each `@FILE` by the words in that file. One that cannot be read stays, for the program to report.
pub fn expand_response_files(arguments: &[OsString]) -> Vec<OsString> {
    let mut arguments = arguments.to_vec();
    for _ in 0..MAX_RESPONSE_DEPTH {
        let expand = |argument: OsString| {
            let text = argument
                .as_bytes()
                .strip_prefix(b"@")
                .and_then(|path| fs::read(OsStr::from_bytes(path)).ok());
            let words = text.and_then(|text| split_words(text.trim_ascii_end()));
            words.unwrap_or_else(|| vec![argument])
        };
        arguments = arguments.into_iter().flat_map(expand).collect();
    }
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_keeps_quotes_dollars_and_line_feeds() {
        let log =
            b"[Logging clang options]\n (in-process)\n \"/a b/clang\" \"-cc1\" \"A=\\\"\\$x\\\\\n \\\"\"\n\
            [Logging clang options]\n \"ld\" \"#\xff\"\n";
        let [front_end, linker] = &Job::read_log(log)[..] else { panic!("not two jobs") };
        assert_eq!(front_end.program, "/a b/clang");
        assert_eq!(front_end.arguments, ["-cc1", "A=\"$x\\\n \""]);
        assert_eq!(linker.arguments, [OsStr::from_bytes(b"#\xff")]);
    }
}
