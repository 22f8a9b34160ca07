//! `eggsel select`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use super::note;
use super::overlap::FileUses;
use super::settings::Selecting;
use crate::compile::{Input, Outputs, fallback_notes};
use crate::error::Result;
use crate::{Selection, Selector};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  eggsel select examples/saxpy.mir -o selected.mir")]
pub struct Arguments {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    selecting: Selecting,
}

#[derive(Debug, clap::Args)]
pub struct Files {
    /// The input file, or - for standard input
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// The output file, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Write costs, graph sizes and the time of each stage as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
}

pub fn select(Arguments { files, selecting }: &Arguments) -> Result<()> {
    files.check(FileUses::default().reads_settings(&selecting.settings))?;
    // Freeing the tables would take a quarter of a short run.
    let loading = ManuallyDrop::new(selecting.start()?);
    let (input, ()) = rayon::join(|| Input::read(&files.input), || loading.load_ahead());
    let input = input?;
    let cpu = selecting.cpu.as_deref().or_else(|| input.cpu_comment());
    let selector = cpu
        .into_iter()
        .fold(Selector::clone(&loading), Selector::with_cpu)
        .with_greedy_cost(files.has_stats());
    let selection = selector.select(&input.name, input.text()?)?;
    files.write(selection.mir().as_bytes(), &selection)
}

impl Files {
    /// Refuses outputs that would overwrite each other, the input, or one of the `others`.
    pub fn check(&self, others: FileUses) -> Result<()> {
        others.reads([&self.input]).writes("-o", [&self.output]).writes("--stats", &self.stats).check()
    }

    pub fn has_stats(&self) -> bool {
        self.stats.is_some()
    }

    /// Writes the `product` and the statistics, and says what is worth knowing of `selection`.
    pub fn write(&self, product: &[u8], selection: &Selection) -> Result<()> {
        let stats = self
            .stats
            .as_ref()
            .map(|path| (path, serde_json::to_string_pretty(selection.stats()).expect("plain data") + "\n"));
        let mut outputs = Outputs::default();
        outputs.add(&self.output, product)?;
        if let Some((path, json)) = &stats {
            outputs.add(path, json.as_bytes())?;
        }
        outputs.commit()?;
        fallback_notes(selection).for_each(|line| note(&line));
        for (name, figures) in selection.functions() {
            figures.optimality().into_iter().for_each(|claim| note(&format!("`{name}`: {claim}")));
        }
        Ok(())
    }
}
