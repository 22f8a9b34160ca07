//! A job of the front end that would generate device code.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use super::forward::Forwarded;
use super::job::{ACTIONS, Job};
use super::{Launcher, exit_code, run};
use crate::compile::cleanup::Scratch;
use crate::compile::{Input, Outputs, Product};
use crate::error::{Error, ErrorKind, Result};
use crate::select::target::{self, Target};

impl Launcher<'_> {
    /// Has `job` write IR, compiles that, and writes what the job would have. Returns the exit status.
    pub(super) fn generate(&self, job: &Job, product: Product, scratch: &Scratch) -> Result<u8> {
        let triple = job.text("-triple").unwrap_or_default();
        let unknown = || {
            Error::unsupported(format!("eggsel does not compile for {triple}"))
                .help("leave that target out, or pass --fallback to eggsel")
        };
        let generated = target::for_triple(triple).ok_or_else(unknown);
        match generated.and_then(|target| self.generate_for(target, job, product, scratch)) {
            // LLVM cannot compile for a processor that only eggsel knows.
            Err(error) if error.kind() == ErrorKind::Unsupported && !self.driver.is_standalone() => {
                self.leave_to_llvm(error)?;
                run(&mut job.command()).map(exit_code)
            }
            status => status,
        }
    }

    fn generate_for(
        &self,
        target: &dyn Target,
        job: &Job,
        product: Product,
        scratch: &Scratch,
    ) -> Result<u8> {
        let ir = scratch.path().join("module");
        let mut to_ir = job.command_without(|argument| ACTIONS.iter().any(|action| argument == *action));
        // llc reads the bitcode of an older clang, but not always its text. eggsel's own translator reads only text.
        to_ir.arg(if target.uses_llc() { "-emit-llvm-bc" } else { "-emit-llvm" }).arg("-o").arg(&ir);
        let status = run(&mut to_ir)?;
        if !status.success() {
            return Ok(exit_code(status));
        }
        let source = job.value("-main-file-name").unwrap_or(OsStr::new("a"));
        let module = Input { name: format!("{} (as LLVM IR)", source.display()), ..Input::read(&ir)? };
        _ = fs::remove_file(ir);
        let bytes = self.compile(&module, target, Forwarded::of_front_end(job), product, scratch.path())?;
        let mut outputs = Outputs::default();
        outputs.add(Path::new(job.output().unwrap_or(OsStr::new("-"))), &bytes)?;
        outputs.commit().map(|()| 0)
    }
}
