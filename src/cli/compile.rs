//! `eggsel compile`: llc writes generic MIR, eggsel selects it, and llc finishes the job.

use std::mem::ManuallyDrop;

use clap::ValueEnum;

use super::overlap::FileUses;
use super::select::Files;
use super::settings::DriverOptions;
use crate::compile::{Input, Product};
use crate::error::Result;

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  eggsel compile examples/saxpy.ll --cpu gfx942 -o saxpy.s")]
pub struct Arguments {
    #[command(flatten)]
    files: Files,
    /// What to write
    #[arg(long, value_enum, default_value_t)]
    emit: Emit,
    /// Have llc's SelectionDAG select each function that eggsel cannot, and name those
    #[arg(long)]
    fallback: bool,
    #[command(flatten)]
    shared: DriverOptions,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
enum Emit {
    /// Assembly
    #[default]
    Asm,
    /// An ELF object
    Obj,
    /// A code object for AMDGPU, linked by ld.lld
    Hsaco,
    /// Selected MIR
    Mir,
}

pub fn compile(&Arguments { ref files, emit, fallback, ref shared }: &Arguments) -> Result<()> {
    files.check(FileUses::of(shared))?;
    let driver = if fallback { shared.start_with_fallback() } else { shared.start() }?;
    // Freeing the tables would take a quarter of a short run.
    let driver = ManuallyDrop::new(driver.with_greedy_cost(files.has_stats()));
    let input = Input::read(&files.input)?;
    let product = match emit {
        Emit::Asm => Product::Assembly,
        Emit::Obj => Product::Object,
        Emit::Hsaco => Product::CodeObject,
        Emit::Mir => Product::SelectedMir,
    };
    let (bytes, selection) = driver.compile(&input, product)?;
    files.write(&bytes, &selection)
}
