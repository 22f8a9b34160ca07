//! A device link, in which lld would generate code for its bitcode inputs.
//!
//! lld joins and optimizes the bitcode, eggsel compiles the result, and lld links that in the bitcode's place.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Output, Stdio};

use object::read::archive::ArchiveFile;

use super::forward::Forwarded;
use super::job::{Job, JobKind};
use super::{Launcher, cannot_run, exit_code, run};
use crate::compile::cleanup::{Scratch, run_to_end};
use crate::compile::hand_off::ir_text;
use crate::compile::{Input, Product};
use crate::error::{Error, ErrorKind, Result};
use crate::llvm::bitcode;
use crate::llvm::mir::IrModule;
use crate::select::target;

impl Launcher<'_> {
    /// Returns the exit status. `launch_folder` is the scratch folder of the whole command.
    pub(super) fn link(&self, job: &Job, launch_folder: &Path) -> Result<u8> {
        if job.kind() == JobKind::DeviceLink {
            match self.link_own_code(job, launch_folder) {
                Ok(Some(status)) => return Ok(status),
                Ok(None) => {}
                Err(error) if error.kind() == ErrorKind::Unsupported => self.leave_to_llvm(error)?,
                Err(error) => return Err(error),
            }
        }
        run(&mut job.command()).map(exit_code)
    }

    /// `None` if the link generates no device code.
    fn link_own_code(&self, job: &Job, launch_folder: &Path) -> Result<Option<u8>> {
        let optimized = optimize(job)?;
        let modules = bitcode::files_in(&optimized.stdout);
        if !optimized.status.success() || !modules.is_empty() {
            _ = io::stderr().write_all(&optimized.stderr);
        }
        if !optimized.status.success() || modules.is_empty() {
            return Ok((!optimized.status.success()).then(|| exit_code(optimized.status)));
        }
        let (scratch, mut native) = (Scratch::new()?, job.clone());
        native.arguments.retain(|argument| Some(&**argument) == job.output() || !is_all_bitcode(argument));
        for (index, bytes) in modules.into_iter().enumerate() {
            let mut module =
                Input { name: format!("{} (as linked LLVM IR)", self.product_name()), bytes: bytes.to_vec() };
            let text = ir_text(&module, self.driver.llc()?)?;
            let Some(target) = IrModule::parse(&text).triple.and_then(target::for_triple) else {
                return Ok(None);
            };
            module.bytes = text.into();
            let object =
                self.compile(&module, target, Forwarded::of_linker(job), Product::Object, launch_folder)?;
            native.arguments.push(scratch.write(&format!("eggsel-{index}.o"), &object)?.into());
        }
        // Bitcode that is still there gives a module, or defines a symbol twice.
        let rest = optimize(&native)?;
        if !rest.status.success() || !bitcode::files_in(&rest.stdout).is_empty() {
            return Err(Error::unsupported(
                "the link takes bitcode from a library that eggsel cannot replace",
            )
            .help("name the library by its path, with only bitcode in it; or pass --fallback to eggsel"));
        }
        run(&mut native.command()).map(|status| Some(exit_code(status)))
    }

    /// What the user calls the result of the whole command.
    fn product_name(&self) -> String {
        let whole = Job { program: self.command[0].clone(), arguments: self.arguments() };
        Path::new(whole.output().unwrap_or(OsStr::new("a.out")))
            .file_name()
            .unwrap_or_default()
            .display()
            .to_string()
    }
}

/// Has lld write each module that it would generate code for to standard output, and nothing else.
fn optimize(job: &Job) -> Result<Output> {
    let mut command = job.command_without(|argument| {
        argument.to_string_lossy().trim_start_matches('-').starts_with("save-temps")
    });
    command.args(["--plugin-opt=emit-llvm", "--lto-partitions=1", "--thinlto-jobs=1", "-o", "-"]);
    run_to_end(command.stdout(Stdio::piped()).stderr(Stdio::piped()))
        .map_err(|error| cannot_run(&job.program, &error))
}

/// Whether `path` is a bitcode file, or an archive of nothing else.
fn is_all_bitcode(path: &OsStr) -> bool {
    let Some(bytes) = Path::new(path).is_file().then(|| fs::read(path).ok()).flatten() else { return false };
    let has_only_bitcode = |archive: ArchiveFile<'_>| {
        archive
            .members()
            .all(|member| member.and_then(|member| member.data(&*bytes)).is_ok_and(bitcode::is_bitcode))
    };
    bitcode::is_bitcode(&bytes) || ArchiveFile::parse(&*bytes).is_ok_and(has_only_bitcode)
}
