//! `eggsel explain`.

use std::path::{Path, PathBuf};

use super::overlap::FileUses;
use super::settings::DriverOptions;
use crate::GenericMir;
use crate::compile::{Input, Outputs, write_file};
use crate::error::{Error, Result};
use crate::machine::{Block, Label};
use crate::select::pipeline::Solved;
use crate::select::ssa::BlockId;
use crate::study::explain;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  eggsel explain examples/saxpy.mir\n  \
                        eggsel explain examples/saxpy.mir --block update --dot | dot -Tsvg -o saxpy.svg")]
pub struct Arguments {
    /// A file of generic MIR, LLVM IR or bitcode, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The output file, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Only this block, by its number or name [default for --dot: the one with the most classes]
    #[arg(long, value_name = "BLOCK")]
    block: Option<String>,
    /// Draw a block's e-graph for Graphviz; without FILE, in place of the explanation
    #[arg(long, value_name = "FILE")]
    dot: Option<Option<PathBuf>>,
    /// Write the cover problem in extraction-gym's JSON; without FILE, in place of the explanation
    #[arg(long, value_name = "FILE")]
    export: Option<Option<PathBuf>>,
    /// Write only the generic MIR, whose lines an explanation cites
    #[arg(long, conflicts_with_all = ["dot", "export", "block"])]
    generic: bool,
    #[command(flatten)]
    shared: DriverOptions,
}

pub fn explain(arguments: &Arguments) -> Result<()> {
    let [dot, export] = [&arguments.dot, &arguments.export]
        .map(|option| option.as_ref().map(|path| path.as_deref().unwrap_or(&arguments.output)));
    let words = Some(&*arguments.output).filter(|&output| ![dot, export].contains(&Some(output)));
    let uses = FileUses::of(&arguments.shared).reads([&arguments.input]);
    uses.writes("-o", words).writes("--dot", dot).writes("--export", export).check()?;
    let driver = arguments.shared.start()?.with_greedy_cost(true);
    let generic = driver.translate(&Input::read(&arguments.input)?)?;
    let text = match &arguments.function {
        Some(name) => generic.only_named(name)?,
        None => generic.text.clone(),
    };
    if arguments.generic {
        return write_file(&arguments.output, &text);
    }
    let names = GenericMir::outline(&generic.name, &text)?.function_names();
    if names.len() != 1 && (dot.or(export).is_some() || arguments.block.is_some()) {
        return Err(Error::invalid(format!("{} has {} functions", generic.name, names.len()))
            .help("choose one with --function"));
    }

    let (_, products) = generic.selector.inspect(&generic.name, &text, |solved| {
        let only = arguments.block.as_deref().map(|name| block_named(solved, name)).transpose()?;
        let classes = |block: &BlockId| solved.selected.linked.blocks[block.index()].graph.class_count();
        let drawn = only.or(solved.selected.function.block_ids().max_by_key(classes));
        Ok([
            words.map(|_| explain::explain(solved, only)),
            dot.and(drawn).map(|block| explain::draw(solved, block)),
            export.map(|_| explain::export(solved.selected)),
        ])
    })?;
    let products = products.into_iter().collect::<Result<Vec<_>>>()?;
    let joined = |index: usize| {
        products.iter().filter_map(|each| each[index].as_deref()).collect::<Vec<_>>().join("\n")
    };
    let texts: Vec<(Option<&Path>, String)> =
        [words, dot, export].into_iter().zip((0..).map(joined)).collect();
    let mut outputs = Outputs::default();
    for (path, text) in &texts {
        path.map_or(Ok(()), |path| outputs.add(path, text.as_bytes()))?;
    }
    outputs.commit()
}

/// `2`, `bb.2`, `update` and `bb.2.update` all name `bb.2.update:`.
fn block_named(solved: Solved<'_, '_>, name: &str) -> Result<BlockId> {
    let wanted = name.trim_start_matches('%').trim_start_matches("bb.");
    let short = |block: &Block<'_>| Label { attributes: None, ..block.label }.to_string();
    let is_named = |block: &Block<'_>| {
        wanted == block.number().to_string()
            || Some(wanted) == block.label.name
            || short(block) == format!("bb.{wanted}")
    };
    let blocks = &solved.body.blocks;
    blocks.iter().position(is_named).map(BlockId::new).ok_or_else(|| {
        Error::invalid(format!("there is no block `{name}`"))
            .in_function(&solved.stats.name)
            .help(format!("its blocks are {}", Vec::from_iter(blocks.iter().map(short)).join(", ")))
    })
}
