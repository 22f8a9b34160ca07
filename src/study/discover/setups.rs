//! The tables of each processor and variant, to which rules can be added one at a time.

use rayon::prelude::*;

use crate::Selector;
use crate::error::Result;
use crate::rules::lang::{SourceFile, Tables};
use crate::select::pipeline::Extensible;
use crate::select::target;
use crate::verify::prove::{self, Prover, Verdict};

/// What the rules that are being tried are called in the tables.
const TRIAL_FILE: &str = "<discovered>";

/// A processor, and the variants that are on.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
pub struct Setup {
    pub cpu: String,
    pub variants: Vec<String>,
}

pub struct Loaded {
    extensible: Extensible,
    pub tables: Tables,
}

/// Every setup that `prove` would load a rule file for.
pub struct AllSetups(Vec<Loaded>);

impl Setup {
    pub fn of(tables: &Tables) -> Self {
        Self {
            cpu: tables.processor.clone(),
            variants: tables.variants_with("").into_iter().map(str::to_owned).collect(),
        }
    }

    pub fn load(&self, selector: &Selector) -> Result<Loaded> {
        let extensible =
            selector.extensible(&self.cpu, &Vec::from_iter(self.variants.iter().map(String::as_str)))?;
        Ok(Loaded { tables: extensible.with(None)?, extensible })
    }
}

impl Loaded {
    pub fn with(&self, declarations: &str) -> Result<Tables> {
        self.extensible.with(Some(SourceFile {
            name: TRIAL_FILE.into(),
            text: format!("(version 1)\n{declarations}").into(),
        }))
    }
}

/// Whether the declarations that [`Loaded::with`] added hold for all of `tables`.
pub fn is_proved(tables: &[Tables], prover: &Prover) -> bool {
    let findings = prove::prove(tables, prover, |_, file| file == TRIAL_FILE);
    !findings.is_empty()
        && findings.iter().all(|finding| matches!(finding.verdict, Verdict::Proved | Verdict::Exhausted))
}

impl AllSetups {
    /// Without the user's own files, which need not suit them all.
    pub fn load() -> Result<Self> {
        let configurations =
            target::distinct_processors().into_par_iter().map(|cpu| prove::configurations(&[cpu], &[]));
        let configurations: Vec<Vec<Tables>> = configurations.collect::<Result<_>>()?;
        let loaded =
            configurations.par_iter().flatten().map(|tables| Setup::of(tables).load(&Selector::new()));
        Ok(Self(loaded.collect::<Result<_>>()?))
    }

    /// The condition for a `when` under which `declarations` load and are proved, as they are for `origin`. It is empty if
    /// that is everywhere.
    pub fn condition(&self, declarations: &str, origin: &Tables, prover: &Prover) -> Vec<String> {
        let (mut fitting, mut failing) = (Vec::new(), Vec::new());
        for loaded in &self.0 {
            match loaded.with(declarations) {
                Ok(tables) if tables.target == origin.target => fitting.push(tables),
                _ => failing.push(&loaded.tables.features),
            }
        }
        if !is_proved(&fitting, prover) {
            let is_wrong = |tables: &mut Tables| !is_proved(std::slice::from_ref(tables), prover);
            for wrong in Vec::from_iter(fitting.extract_if(.., is_wrong)) {
                failing.extend(
                    self.0.iter().map(|loaded| &loaded.tables.features).find(|it| **it == wrong.features),
                );
            }
        }

        // Tests of features that `origin` passes, until no failing setup is left. A processor's name is the last resort.
        let own_target = self.0.iter().filter(|loaded| loaded.tables.target == origin.target);
        let names = own_target.flat_map(|loaded| {
            loaded.tables.features.iter().filter(|&name| *name != loaded.tables.processor)
        });
        let names = Vec::from_iter(names.chain([&origin.processor]));
        let passes =
            |features: &[String], name: &String| features.contains(name) == origin.features.contains(name);
        let mut tests = Vec::new();
        while !failing.is_empty() {
            let left = |name: &String| failing.iter().filter(|features| passes(features, name)).count();
            let losses =
                |name: &String| fitting.iter().filter(|tables| !passes(&tables.features, name)).count();
            let useful = names.iter().filter(|name| left(name) < failing.len());
            let Some(&name) = useful.min_by_key(|name| (losses(name), left(name), ***name != origin.target))
            else {
                break;
            };
            failing.retain(|features| passes(features, name));
            tests.push(if origin.features.contains(name) { name.clone() } else { format!("(not {name})") });
        }
        tests
    }
}
