//! Finds and runs llc.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt};

use crate::error::{Error, Result};

/// Opcodes, operands and register classes change between releases.
const LLVM_VERSION: &str = "22";
const VERSIONED_NAME: &str = "llc-22";
const HOW_TO_INSTALL: &str =
    "install LLVM 22 (on Debian or Ubuntu, `apt-get install llvm-22`), or give its llc with --llc PATH";
/// After these, llc prints a stack dump that helps nobody.
const MAX_COMPLAINT_LINES: usize = 12;
/// Has glibc give llc its heap in huge pages, and keep it. A short run otherwise spends up to a fifth of its time on
/// page faults and on merging freed blocks.
const MALLOC_SETTINGS: (&str, &str) = (
    "GLIBC_TUNABLES",
    "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x1000000:glibc.malloc.mxfast=0:\
     glibc.malloc.mmap_threshold=0x2000000:glibc.malloc.trim_threshold=0x10000000",
);

pub struct Llc(PathBuf);

/// What llc said when it failed.
#[derive(Debug)]
pub struct LlcFailure {
    pub text: String,
    /// Whether llc crashed, as opposed to rejecting its input.
    pub is_crash: bool,
}

impl fmt::Display for LlcFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl<E: std::error::Error> From<E> for LlcFailure {
    fn from(error: E) -> Self {
        Self { text: error.to_string(), is_crash: false }
    }
}

/// The IR in what [`Llc::print_module`] returns.
pub fn printed_ir(printed: &str) -> String {
    let indented = printed.lines().take_while(|&line| line != "...");
    indented.filter_map(|line| line.strip_prefix("  ")).flat_map(|line| [line, "\n"]).collect()
}

impl Llc {
    pub fn find(given: Option<&Path>) -> Result<Self> {
        // This name gives the version. To ask for it would add a quarter to a short compilation.
        let search = env::var_os("PATH").unwrap_or_default();
        if given.is_none() && env::split_paths(&search).any(|folder| folder.join(VERSIONED_NAME).is_file()) {
            return Ok(Self(VERSIONED_NAME.into()));
        }
        let name = given.unwrap_or(Path::new("llc"));
        let failure = match Command::new(name).arg("--version").stdin(Stdio::null()).output() {
            Err(_) => format!("cannot run {}", given.unwrap_or(Path::new(VERSIONED_NAME)).display()),
            Ok(output) => {
                let banner = String::from_utf8_lossy(&output.stdout);
                match banner.split_once("LLVM version ").and_then(|(_, rest)| rest.split_whitespace().next())
                {
                    Some(version) if version.split('.').next() == Some(LLVM_VERSION) => {
                        return Ok(Self(name.to_owned()));
                    }
                    Some(version) => format!(
                        "{} is from LLVM {version}, and eggsel needs LLVM {LLVM_VERSION}",
                        name.display()
                    ),
                    None => format!("{} is not llc", name.display()),
                }
            }
        };
        Err(Error::invalid(failure).help(HOW_TO_INSTALL))
    }

    /// The path that `program` would have in this llc's folder, if llc was given by a path.
    pub fn sibling(&self, program: &str) -> Option<PathBuf> {
        Some(self.0.parent().filter(|folder| !folder.as_os_str().is_empty())?.join(program))
    }

    /// LLVM's opt, which is named like this llc and takes its input in the same way.
    pub fn optimizer(&self) -> Self {
        Self(self.0.with_file_name(
            self.0.file_name().unwrap_or_default().to_string_lossy().replacen("llc", "opt", 1),
        ))
    }

    pub fn knows_processor(&self, triple: &str, processor: &str) -> bool {
        let listing = Command::new(&self.0)
            .args([&format!("-mtriple={triple}"), "-mcpu=help"])
            .stdin(Stdio::null())
            .output();
        let entry = format!("- Select the {processor} processor.");
        listing.is_ok_and(|listing| String::from_utf8_lossy(&listing.stderr).contains(&entry))
    }

    /// The module in `bitcode` as text: a MIR file with no functions, whose first document is the indented IR.
    pub fn print_module(&self, bitcode: &[u8]) -> Result<String, LlcFailure> {
        // That is the first pass, so the module is not changed.
        let printed = self.run(&["-stop-before=pre-isel-intrinsic-lowering"], bitcode)?;
        Ok(String::from_utf8_lossy(&printed).into_owned())
    }

    /// Runs llc on `input`, and returns its output. Its warnings go to standard error.
    pub fn run(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, LlcFailure> {
        let _span = tracing::info_span!("llc", ?arguments).entered();
        let mut command = Command::new(&self.0);
        command
            .args(arguments)
            .args(["-o", "-"])
            .env(
                MALLOC_SETTINGS.0,
                env::var_os(MALLOC_SETTINGS.0).unwrap_or_else(|| MALLOC_SETTINGS.1.into()),
            )
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn()?;
        let stdin = child.stdin.take();
        let output = std::thread::scope(|scope| {
            // If llc stops reading, its exit status says why.
            scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input)));
            child.wait_with_output()
        });
        let output = output?;
        let messages = String::from_utf8_lossy(&output.stderr);
        if output.status.success() {
            _ = std::io::stderr().write_all(messages.as_bytes());
            return Ok(output.stdout);
        }
        // The verifier prints the whole function before it says what is wrong.
        let messages = &messages[messages.find("*** Bad machine code").unwrap_or(0)..];
        let (said, stack_dump) = messages.split_once("PLEASE submit").unwrap_or((messages, ""));
        let is_crash =
            (output.status.code().is_none() || !stack_dump.is_empty()) && !said.contains("LLVM ERROR");
        let mut lines: Vec<&str> =
            said.lines().filter(|line| !line.is_empty()).take(MAX_COMPLAINT_LINES).collect();
        let status = output.status.to_string();
        if is_crash || lines.is_empty() {
            lines.push(&status);
            lines.extend(
                stack_dump.lines().filter_map(|line| Some(&line[line.find("Running pass")?..])).next_back(),
            );
        }
        Err(LlcFailure { text: lines.join("\n"), is_crash })
    }
}
