//! `eggsel cc`.

use std::ffi::OsString;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use super::note;
use super::settings::DriverOptions;
use crate::compile::launcher::{Launcher, LinkerCall};
use crate::error::{Error, Result};

#[derive(Debug, clap::Args)]
#[command(
    override_usage = "eggsel cc [OPTIONS] COMPILER [ARGUMENT]...",
    after_help = "Examples:\n  \
    eggsel cc clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O2 examples/scale.cl -o scale.hsaco\n  \
    eggsel cc --cpu hexagonv85 clang-22 -O2 -c examples/gain.c\n\n\
    eggsel's options go before COMPILER. --cpu is only for HLX, which clang cannot name."
)]
pub struct Arguments {
    /// Have LLVM select what eggsel cannot, and say so
    #[arg(long)]
    fallback: bool,
    /// Keep the IR of each module in this folder, for `check` and `compare`
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    #[command(flatten)]
    shared: DriverOptions,
    /// clang, and its arguments
    #[arg(value_name = "COMPILER", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// Returns the compiler's exit status, or with a `linker_call` the linker's.
pub fn cc(arguments: &Arguments, linker_call: Option<&LinkerCall>) -> Result<u8> {
    let Arguments { fallback, record, shared, command } = arguments;
    let driver = ManuallyDrop::new(if *fallback { shared.start_with_fallback() } else { shared.start() }?);
    if let Some(cpu) = driver.cpu().filter(|_| !driver.is_standalone()) {
        return Err(Error::invalid(format!("the compiler's options name the processor, not `--cpu {cpu}`"))
            .help(format!("give the compiler `--offload-arch={cpu}` for HIP, or `-mcpu={cpu}` for OpenCL")));
    }
    let launcher = Launcher { driver: &driver, command, record: record.as_deref(), note };
    match linker_call {
        Some(call) => launcher.stand_in(call),
        None => launcher.launch(&Vec::from_iter(std::env::args_os())),
    }
}
