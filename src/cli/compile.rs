//! `eggsel compile`: llc writes generic MIR, eggsel selects it, and llc finishes the job.

use std::mem::ManuallyDrop;

use clap::ValueEnum;

use crate::compile::fallback::finish;
use crate::compile::input::Input;
use crate::compile::driver::{Frontend, Shared};
use crate::compile::hand_off::resume;
use super::overlap::FileUses;
use super::select::Files;
use crate::compile::sniff::back_end;
use crate::error::{Error, Result};
use crate::llvm::mir::Module;
use crate::select::target::{self, Source};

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
    shared: Shared,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
enum Emit {
    /// Assembly
    #[default]
    Asm,
    /// An ELF object
    Obj,
    /// Selected MIR
    Mir,
}

pub fn compile(&Arguments { ref files, emit, fallback, ref shared }: &Arguments) -> Result<()> {
    files.check(FileUses::of(shared))?;
    // Freeing the tables would take a quarter of a short run.
    let frontend = ManuallyDrop::new(Frontend::new(shared)?.falling_back(fallback));
    let input = Input::read(&files.input)?;
    if fallback && emit == Emit::Mir {
        return Err(Error::invalid("--fallback cannot write MIR")
            .help("llc selects only on its way to assembly or an object"));
    }
    if fallback && back_end(shared.selecting.cpu_for(&input), &input).is_some() {
        return Err(Error::invalid(
            "--fallback needs llc's own selector, and llc has none for this processor",
        )
        .help("leave it out"));
    }
    let generic = frontend.generic(&input)?;
    let mut selection =
        generic.selector.select(&generic.name, &generic.text).map_err(|error| generic.trace(error))?;
    let product = match (emit, target::for_processor(&selection.stats().cpu)?.back_end()) {
        (Emit::Mir, _) => selection.mir().into(),
        (_, None) => {
            let filetype = if emit == Emit::Obj { "-filetype=obj" } else { "-filetype=asm" };
            let llc = frontend.llc()?;
            finish(&generic, &mut selection, &input.name, |selection| resume(llc, selection, &[filetype]))?
        }
        (_, Some(back_end)) => {
            let module = Module::parse(selection.mir())?;
            let tables = |source: Source<'_, '_>| Ok(generic.selector.tables_for(source)?.0);
            let product = match emit {
                Emit::Obj => back_end.object(&module, &tables),
                _ => back_end.assembly(&module, &tables).map(|assembly| assembly.text.into()),
            };
            product.map_err(|error| error.in_file(&input.name, ""))?
        }
    };
    files.write(&product, &selection)
}
