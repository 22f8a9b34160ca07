//! The work of `eggsel discover`: finds missing rules by search. `docs/discover.md` has the method.
//!
//! | Module | Job |
//! |---|---|
//! | `term`, `samples` | terms apart from any graph, and values to test them on |
//! | `meanings` | input that is made of the instructions' meanings |
//! | `survey`, `windows`, `price` | cut windows out of covers, rank them, and ask what each costs |
//! | `vocabulary`, `search`, `journal` | search the instructions for something cheaper |
//! | `finds`, `formula`, `generalize`, `write` | make general rules and tiles of it |
//! | `setups`, `admit`, `report` | prove them, keep those that pay, and write them down |

mod admit;
mod finds;
mod formula;
mod generalize;
mod journal;
mod meanings;
mod price;
mod report;
mod samples;
mod search;
mod setups;
mod survey;
mod term;
mod vocabulary;
mod windows;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::compare::Shard;
use crate::Selector;
use crate::compile::{Driver, GenericFile, Input};
use crate::error::{Error, Result};
use crate::rules::lang::Modes;
use crate::select::target;
use crate::verify::prove::Prover;

pub use journal::Journal;
pub use report::Outcome;

use admit::Candidate;
use search::Found;
use setups::{Loaded, Setup};
use survey::Surveyed;
use term::Machine;
use vocabulary::{Word, vocabulary};
use windows::{Window, unit_cost};

/// The unit of [`Discoverer::limit`], in operators evaluated.
const WORK_UNIT: u64 = 1_000_000;

/// Is told of each stage of a long run, and of its steps.
pub trait Progress: Sync {
    fn start(&self, stage: &str, steps: usize);
    fn advance(&self, steps: usize);
}

pub struct Discoverer<'d> {
    pub driver: &'d Driver,
    /// That of the driver.
    pub selector: &'d Selector,
    pub prover: &'d Prover,
    pub journal: &'d Journal,
    pub progress: &'d dyn Progress,
    /// How many windows to search, over all shards.
    pub windows: usize,
    /// The work on one window.
    pub limit: u64,
    pub shard: Option<Shard>,
}

/// The tables of one setup, and its instructions in each of the modes that windows have.
struct Workbench {
    loaded: Loaded,
    words: BTreeMap<u32, Vec<Word>>,
}

impl Discoverer<'_> {
    /// Searches the windows of the files at `paths`, and with a processor in `meanings_of`, of its instructions' meanings.
    pub fn discover(&self, paths: &[PathBuf], meanings_of: Option<&str>) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        let exercises = meanings_of.map(|cpu| self.exercises(cpu)).transpose()?;
        self.progress.start("selecting", paths.len());
        let read = paths
            .par_iter()
            .map(|path| self.driver.translate(&Input::read(path)?))
            .inspect(|_| self.progress.advance(1));
        let mut files = Vec::new();
        for file in read.collect::<Vec<_>>() {
            match file {
                Err(error) if error.kind() == crate::error::ErrorKind::Invalid => return Err(error),
                Err(_) => outcome.unread_files += 1,
                Ok(file) => files.push(file),
            }
        }
        let (exercises, generated) = exercises.unzip();
        files.extend(generated);

        let mut functions: Vec<Vec<Option<Surveyed>>> =
            files.par_iter().map(survey::survey).collect::<Result<_>>()?;
        let mut weights = FxHashMap::<(Setup, Window), u64>::default();
        for function in functions.iter_mut().flatten().flatten() {
            for (window, weight) in std::mem::take(&mut function.windows) {
                *weights.entry((function.setup.clone(), window)).or_default() += weight;
            }
        }
        outcome.windows = weights.len();
        let mut ranked = survey::rank(weights);
        ranked.truncate(self.windows);
        let ranked = Shard::part_of(self.shard, ranked);

        let gaps = self.setups_with_gaps(&files, &functions)?;
        let wanted =
            ranked.iter().map(|(setup, window)| (setup.clone(), window.modes)).chain(gaps.iter().cloned());
        let benches = self.workbenches(wanted)?;
        let found = self.search_all(&ranked, &benches)?;
        (outcome.searched, outcome.cheaper) = (ranked.len(), found.iter().flatten().count());

        let mut candidates = Vec::new();
        let sources = ranked.iter().zip(&found).filter_map(|((setup, window), found)| {
            Some((setup, window.modes, Some((window, found.as_ref()?))))
        });
        for (setup, modes, found) in gaps.iter().map(|(setup, modes)| (setup, *modes, None)).chain(sources) {
            let (loaded, words) = (&benches[setup].loaded, &benches[setup].words[&modes][..]);
            let machine = Machine::new(&loaded.tables, Modes::known(modes));
            let finds = match found {
                Some((window, found)) => finds::finds_of(window, found, &machine, words),
                None => finds::tiles_for_gaps(&machine, words),
            };
            candidates.extend(finds.into_iter().map(|find| Candidate { find, loaded, words }));
        }
        // A small window gives the more general rule.
        candidates
            .sort_by_key(|candidate| (candidate.find.tile.is_none(), candidate.find.window.term.size()));
        self.progress.start("proving", candidates.len());
        outcome.admitted = admit::admit(&candidates, self.prover, |steps| self.progress.advance(steps))?;

        self.progress.start("measuring", files.len());
        outcome.measure(&files, &functions, self.progress)?;
        if let (Some(exercises), Some(functions)) = (exercises, functions.last()) {
            outcome.note_missed(
                &exercises,
                functions,
                benches.values().map(|bench| unit_cost(&bench.loaded.tables)).min(),
            );
        }
        for (setup, bench) in &benches {
            let own = functions.iter().flatten().flatten().filter(|function| function.setup.cpu == setup.cpu);
            let chosen: BTreeSet<&String> = own.flat_map(|function| &function.instructions).collect();
            let names =
                bench.words.values().flatten().map(|word| &word.name).filter(|name| !chosen.contains(name));
            outcome.never_chosen.entry(setup.cpu.clone()).or_default().extend(names.cloned());
        }
        Ok(outcome)
    }

    /// The meanings of the processor's instructions, and the generic MIR of what LLVM's optimizer makes of them.
    fn exercises(&self, cpu: &str) -> Result<(Vec<meanings::Exercise>, GenericFile)> {
        let tables = Setup { cpu: cpu.to_owned(), variants: Vec::new() }.load(self.selector)?.tables;
        let machine = Machine::new(&tables, tables.modes_where(|_| true));
        let exercises = meanings::exercises(&machine, &vocabulary(&machine));
        let header = format!("target triple = \"{}\"\n", target::for_processor(cpu)?.default_triple());
        let ir: String = [&header]
            .into_iter()
            .chain(exercises.iter().map(|exercise| &exercise.ir))
            .map(String::as_str)
            .collect();
        let optimized = self
            .driver
            .llc()?
            .optimizer()
            .run(&["-S", "-passes=instcombine<no-verify-fixpoint>,early-cse"], ir.as_bytes());
        let bytes = optimized.map_err(|failure| {
            Error::invalid(format!("cannot run LLVM's opt: {failure}")).help("--meanings needs it beside llc")
        })?;
        Ok((exercises, self.driver.translate(&Input { name: "<meanings>".into(), bytes })?))
    }

    /// For each file with a function that is not selected: its plain setup, with all modes on.
    fn setups_with_gaps(
        &self,
        files: &[GenericFile],
        functions: &[Vec<Option<Surveyed>>],
    ) -> Result<BTreeSet<(Setup, u32)>> {
        let failing =
            files.iter().zip(functions).filter(|(_, functions)| functions.iter().any(Option::is_none));
        let setup = |(file, _): (&GenericFile, _)| {
            let tables = file.selector.plain_tables(&crate::llvm::mir::Module::parse(&file.text)?.ir)?;
            Ok((Setup::of(&tables), tables.modes_where(|_| true).on))
        };
        failing.map(setup).collect()
    }

    fn workbenches(&self, wanted: impl Iterator<Item = (Setup, u32)>) -> Result<BTreeMap<Setup, Workbench>> {
        let mut modes_of = BTreeMap::<Setup, BTreeSet<u32>>::new();
        for (setup, modes) in wanted {
            modes_of.entry(setup).or_default().insert(modes);
        }
        let load = |(setup, all_modes): (Setup, BTreeSet<u32>)| {
            let loaded = setup.load(self.selector)?;
            let words = |modes: u32| (modes, vocabulary(&Machine::new(&loaded.tables, Modes::known(modes))));
            Ok((setup, Workbench { words: all_modes.into_iter().map(words).collect(), loaded }))
        };
        modes_of.into_par_iter().map(load).collect()
    }

    fn search_all(
        &self,
        ranked: &[(Setup, Window)],
        benches: &BTreeMap<Setup, Workbench>,
    ) -> Result<Vec<Option<Found>>> {
        self.progress.start("searching", ranked.len());
        let of_tables = |(setup, bench): (&Setup, &Workbench)| {
            let tables = &bench.loaded.tables;
            (
                setup.clone(),
                journal::key(&(
                    env!("CARGO_PKG_VERSION"),
                    &tables.instructions,
                    &tables.tile_index,
                    &tables.combine,
                )),
            )
        };
        let digests: BTreeMap<Setup, journal::Key> = benches.iter().map(of_tables).collect();
        let search = |(setup, window): &(Setup, Window)| {
            let Workbench { loaded, words } = &benches[setup];
            let key = journal::key(&(digests[setup], window, window.price(&loaded.tables), self.limit));
            let found = match self.journal.known.get(&key) {
                Some(known) => known.clone(),
                None => {
                    let limit = self.limit.saturating_mul(WORK_UNIT);
                    let found =
                        search::search(window, &window.machine(&loaded.tables), &words[&window.modes], limit);
                    self.journal.append(key, found.as_ref())?;
                    found
                }
            };
            self.progress.advance(1);
            Ok(found)
        };
        ranked.par_iter().with_max_len(1).map(search).collect()
    }
}
