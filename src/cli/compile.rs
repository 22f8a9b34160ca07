//! `eggsel compile`: llc writes generic MIR, eggsel selects it, and llc finishes the job.

use std::path::Path;

use super::arguments::{Emit, Options};
use super::files::Input;
use super::hand_off::{resume, translate_or_mark};
use super::llc::Llc;
use super::origin::{Origin, generic_name};
use super::sniff::{back_end, is_mir};
use crate::error::{Error, Result};
use crate::mir::Module;
use crate::target::Source;
use crate::{Selection, Selector};

pub fn compile(
    input: &Input,
    options: &Options,
    selector: &Selector,
    emit: Emit,
    llc: Option<&Path>,
) -> Result<(Vec<u8>, Selection)> {
    let is_mir = is_mir(input)?;
    if let Some(back_end) = back_end(options.cpu.as_deref(), input) {
        if selector.falls_back {
            return Err(Error::invalid(
                "--fallback needs llc's own selector, and llc has none for this processor",
            )
            .help("leave it out"));
        }
        let (name, text, origin) = match is_mir {
            true => (input.name.clone(), input.text()?.to_owned(), None),
            false => Origin::translate(input, back_end, || Llc::find(llc))?,
        };
        let selection = selector.select(&name, &text);
        let selection =
            selection.map_err(|error| origin.iter().fold(error, |error, origin| origin.trace(error)))?;
        let (module, tables) =
            (Module::parse(selection.mir())?, |source: Source<'_, '_>| Ok(selector.tables_for(source)?.0));
        let product = match emit {
            Emit::Asm => back_end.assembly(&module, &tables).map(|assembly| assembly.text.into()),
            Emit::Obj => back_end.object(&module, &tables),
            _ => Ok(selection.mir().into()),
        };
        return Ok((product.map_err(|error| error.in_file(&input.name, ""))?, selection));
    }
    if is_mir && emit == Emit::Mir {
        return selector
            .select(&input.name, input.text()?)
            .map(|selection| (selection.mir().into(), selection));
    }
    let llc = Llc::find(llc)?;
    let selection = match is_mir {
        true => selector.select(&input.name, input.text()?)?,
        false => selector.select(
            &generic_name(&input.name),
            &translate_or_mark(input, options.cpu.as_deref(), &llc, selector.falls_back)?,
        )?,
    };
    let filetype = match emit {
        Emit::Mir => return Ok((selection.mir().into(), selection)),
        Emit::Asm => "-filetype=asm",
        Emit::Obj => "-filetype=obj",
    };
    let product = resume(&llc, &selection, &[filetype]).map_err(|complaint| {
        Error::unsupported(format!("llc turned down the selected code of {}:\n{complaint}", input.name))
            .help("this may be a fault in eggsel; `--emit mir` shows what llc was given")
    })?;
    Ok((product, selection))
}
